import os
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings
from support.browser import browser, page  # noqa: F401
from support.plugins import own_registry  # noqa: F401

os.environ |= {
    "HF_HUB_DISABLE_TELEMETRY": "1",
    "HF_HUB_DISABLE_UPDATE_CHECK": "1",
    "ORT_DISABLE_TELEMETRY": "1",
    "IVEKIT_PRECISION": "float32",  # The same numbers on every CPU. Tests of bfloat16 ask for it.
}
if "PYTEST_XDIST_WORKER" in os.environ:  # Networks that each take every core slow each other several times.
    os.environ.setdefault("OMP_NUM_THREADS", "1")
# Seeded, so that a failure repeats. IVEKIT_EXAMPLES=2000 searches further.
settings.register_profile(
    "seeded",
    derandomize=True,
    deadline=None,
    database=None,
    max_examples=int(os.environ.get("IVEKIT_EXAMPLES", 60)),
    suppress_health_check=[HealthCheck.function_scoped_fixture, HealthCheck.too_slow],
)
settings.load_profile("seeded")


@pytest.fixture(autouse=True)
def private_cache(tmp_path_factory, monkeypatch):
    monkeypatch.setenv("IVEKIT_CACHE", str(tmp_path_factory.mktemp("cache")))


@pytest.fixture(scope="session")
def test_data():
    if not (folder := os.environ.get("IVEKIT_TEST_DATA")):
        pytest.skip("set IVEKIT_TEST_DATA to a folder with footage/, samples/ and golden/")
    return Path(folder).resolve()
