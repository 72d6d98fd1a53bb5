import pytest

from harness import PROP_CFG, RUN_CFG, lqcd


@pytest.fixture(autouse=True)
def workplace(tmp_path, monkeypatch):
    """Each test runs in a directory of its own, with a run.cfg and a prop.cfg."""
    (tmp_path / "run.cfg").write_text(RUN_CFG)
    (tmp_path / "prop.cfg").write_text(PROP_CFG)
    monkeypatch.chdir(tmp_path)


@pytest.fixture(scope="session")
def finished_run(tmp_path_factory):
    """The directory of an undisturbed run of run.cfg. Tests only read it."""
    directory = tmp_path_factory.mktemp("finished")
    (directory / "run.cfg").write_text(RUN_CFG)
    lqcd("hmc", "run.cfg", cwd=directory)
    return directory / "run"
