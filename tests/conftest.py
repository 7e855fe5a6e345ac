import os
import shutil
from pathlib import Path
from unittest import mock

import hypothesis
import pytest

from tokenlaws import corpora

hypothesis.settings.register_profile("quick", max_examples=120, deadline=None, derandomize=True)
hypothesis.settings.load_profile("quick")


@pytest.fixture(scope="session", autouse=True)
def isolated(tmp_path_factory):
    """No test reads or fills the user's cache."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("TOKENLAWS_CACHE", str(tmp_path_factory.mktemp("cache")))
        patch.setenv("TOKENLAWS_PROGRESS", "0")
        patch.setenv("TOKENLAWS_DEVICE", os.environ.get("TOKENLAWS_DEVICE") or "cpu")
        yield


@pytest.fixture(autouse=True)
def environment(isolated):
    """No test leaves a variable behind. A Dask cluster, for one, sets the number of threads."""
    with mock.patch.dict(os.environ):
        yield


@pytest.fixture(scope="module")
def browser():
    """Chromium. It reaches files and this machine, and nothing else."""
    from playwright.sync_api import expect, sync_playwright

    found = (shutil.which(name) for name in ("chromium", "chromium-browser", "google-chrome"))
    if not (program := next(filter(None, found), None)):
        assert not os.environ.get("TOKENLAWS_REQUIRE_BROWSER"), "no Chromium on the PATH"
        pytest.skip("no Chromium on the PATH")
    quiet = ["background-networking", "component-update", "sync", "quic"]
    flags = [f"--disable-{name}" for name in quiet]
    flags += ["--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"]
    expect.set_options(timeout=60_000)
    with sync_playwright() as driver:
        yield driver.chromium.launch(executable_path=program, args=flags)


@pytest.fixture
def cache(tmp_path, monkeypatch):
    """An empty cache for one test."""
    monkeypatch.setenv("TOKENLAWS_CACHE", str(tmp_path / "cache"))
    return tmp_path / "cache"


@pytest.fixture(scope="session")
def root():
    return Path(__file__).parents[1]


@pytest.fixture(scope="session")
def data():
    if not os.environ.get("TOKENLAWS_DATA"):
        pytest.skip("TOKENLAWS_DATA is not set, so the papers' corpora are not at hand")
    return Path(os.environ["TOKENLAWS_DATA"])


@pytest.fixture(scope="session")
def speeches():
    return corpora.load("sotu", limit=600, seed=0)
