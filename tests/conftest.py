import os
from pathlib import Path

import pytest
from support.browser import browser, page  # noqa: F401

os.environ |= {
    "HF_HUB_DISABLE_TELEMETRY": "1",
    "HF_HUB_DISABLE_UPDATE_CHECK": "1",
    "ORT_DISABLE_TELEMETRY": "1",
}


@pytest.fixture(autouse=True)
def private_cache(tmp_path_factory, monkeypatch):
    monkeypatch.setenv("IVEKIT_CACHE", str(tmp_path_factory.mktemp("cache")))


@pytest.fixture(scope="session")
def test_data():
    if not (folder := os.environ.get("IVEKIT_TEST_DATA")):
        pytest.skip("set IVEKIT_TEST_DATA to a folder with footage/, samples/ and golden/")
    return Path(folder).resolve()
