import contextlib
import io
from types import SimpleNamespace

import pytest
from hypothesis import HealthCheck, settings

from onda_sim import agent
from onda_sim.cli.main import main

pytest.register_assert_rewrite("reference", "helpers")
settings.register_profile(
    "seeded", derandomize=True, deadline=None, database=None, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")


def run_onda(*words, status=0):
    out, err = io.StringIO(), io.StringIO()
    with contextlib.redirect_stdout(out), contextlib.redirect_stderr(err):
        found = main([str(word) for word in words])
    assert found == status, err.getvalue()
    return SimpleNamespace(out=out.getvalue(), err=err.getvalue())


@pytest.fixture(scope="session")
def onda():
    """The command, in this process."""
    return run_onda


@pytest.fixture(scope="session", autouse=True)
def brief_adapting():
    """Under other rules, most tests need a player that has adapted, but not a strong one. See `ADAPTED`."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(agent, "GENERATIONS", 1)
        yield


@pytest.fixture
def write(tmp_path, monkeypatch):
    """Works in an empty folder, and writes files there."""
    monkeypatch.chdir(tmp_path)

    def write_file(name, content):
        path = tmp_path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return name

    return write_file
