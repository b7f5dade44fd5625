import pytest
from support.execution.inline import InlineExecutor


@pytest.fixture(autouse=True)
def without_workers(monkeypatch):
    """Starting them takes longer than curating these few frames."""
    for module in ("_building.curate", "_datasets"):
        monkeypatch.setattr(f"ivekit.api.{module}.open_executor", lambda *_: InlineExecutor())


@pytest.fixture
def expect(browser):
    from playwright.sync_api import expect

    expect.set_options(timeout=30_000)
    return expect
