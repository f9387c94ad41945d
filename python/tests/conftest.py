"""ctest runs these tests on each device, with the build's package on PYTHONPATH."""

from pathlib import Path

import brook
import pytest


@pytest.fixture(scope="session")
def m() -> brook.Module:
    return brook.load(Path(__file__).with_name("kernels.br"))


@pytest.fixture
def scratch(tmp_path: Path, monkeypatch: pytest.MonkeyPatch) -> Path:
    """An empty current folder, with a cache of its own."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    return tmp_path
