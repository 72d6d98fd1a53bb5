"""A run never loses what it has: its states, history, log and online results."""

import json
import re
import resource
import shutil
import signal
from pathlib import Path

import h5py
import numpy as np
import pytest

from harness import (
    LQCD,
    RUN_CFG,
    array,
    assert_same_chain,
    failing,
    finish,
    lqcd,
    only_error,
    overrides,
    snapshot,
    start,
    wait_for_trajectory,
)

FLOW = {"flow": "{ every = 1; time = 0.02; }"}
ENDLESS = {"hmc.trajectories": 10**6}


@pytest.fixture(scope="module")
def measured_run(tmp_path_factory):
    directory = tmp_path_factory.mktemp("measured")
    (directory / "run.cfg").write_text(RUN_CFG)
    lqcd("hmc", "run.cfg", settings=FLOW, cwd=directory)
    return directory / "run"


@pytest.fixture
def run(measured_run):
    shutil.copytree(measured_run, "run")
    return measured_run


def move(*numbers, to):
    Path(to).mkdir(exist_ok=True)
    for number in numbers:
        next(Path().glob(f"*/conf.{number:06}.h5")).rename(f"{to}/conf.{number:06}.h5")


def trajectories():
    return list(array("run/history.h5", "trajectory"))


@pytest.mark.parametrize("name", ["conf.000006.h5", "history.h5", "hmc.log", "online"])
@pytest.mark.parametrize("ranks", [1, 2])
def test_a_read_error_is_no_damage(run, name, ranks):
    before = snapshot()
    fault = failing("pread64,read,getdents64", "EIO", f"run/{name}")
    reads_it = ranks == 1 or name.startswith("conf")  # only the last rank meets the error
    result = lqcd("hmc", "run.cfg", ranks=ranks, code=4 * reads_it, **fault)
    assert (f"{name}: cannot read: Input/output error" in result.stderr) == reads_it
    assert snapshot() == before or not reads_it
    assert_same_chain(run)


def test_too_few_descriptors_harm_nothing(run):
    before = snapshot()
    for limit in range(8, 26):
        limited = lambda n=limit: resource.setrlimit(resource.RLIMIT_NOFILE, (n, n))  # noqa: E731
        assert "damaged" not in finish(start(LQCD, "hmc", "run.cfg", preexec_fn=limited)).stderr
        assert snapshot().keys() == before.keys()
    lqcd("hmc", "run.cfg")
    assert_same_chain(run)


@pytest.mark.parametrize("name", ["history.h5", "conf.000006.h5"])
def test_a_file_that_is_open_for_writing_is_not_damaged(run, name):
    with h5py.File(f"run/{name}", "a"):
        before = snapshot()
        message = only_error(lqcd("hmc", "run.cfg", code=4))
        assert f"{name}: another program has it open for writing" in message
        assert snapshot() == before
    lqcd("hmc", "run.cfg")
    assert_same_chain(run)


@pytest.mark.parametrize("ranks", [1, 2])
def test_what_is_cut_is_kept_and_returns_with_the_files(run, ranks):
    move(4, 6, to="archive")
    assert "state of trajectory 6 is no longer" in lqcd("status", "run").stdout
    before = snapshot()
    brief = {"hmc.trajectories": 2}
    assert re.search(
        "reach trajectory 6, but it goes on from 2.*would be set aside",
        lqcd("hmc", "run.cfg", "--dry-run", settings=brief, ranks=ranks).stderr,
    )
    assert snapshot() == before
    result = lqcd("hmc", "run.cfg", settings=brief, ranks=ranks)
    assert re.search("reach trajectory 6, but it goes on from 2.*run/aside/1", result.stderr)
    assert trajectories() == [1, 2] and len(snapshot("run/online")) == 2
    assert set(before.values()) <= set(snapshot().values())
    move(4, to="run")
    assert "3 to 4 come back" in lqcd("hmc", "run.cfg", settings=brief, ranks=ranks).stderr
    assert trajectories() == [1, 2, 3, 4] and len(snapshot("run/online")) == 4
    move(6, to="run")
    lqcd("hmc", "run.cfg", ranks=ranks)
    assert_same_chain(run)
    assert snapshot("run/online") == snapshot(run / "online")
    assert not Path("run/aside").exists()


def test_what_is_cut_returns_when_the_chain_is_computed_again(run):
    move(4, 6, to="archive")
    lqcd("hmc", "run.cfg")
    assert_same_chain(run)
    assert snapshot("run/online") == snapshot(run / "online")
    assert not Path("run/aside").exists()


def test_a_result_does_not_return_in_place_of_one_with_other_settings(run):
    move(4, 6, to="archive")
    lqcd("hmc", "run.cfg", settings={"flow": "{ every = 1; time = 0.04; }"})
    assert array("run/online/gauge.000005.h5", "flow/t")[-1] == 0.04
    assert array("run/aside/1/online/gauge.000005.h5", "flow/t")[-1] == 0.02


def test_the_history_of_another_replica_is_not_adopted(run):
    lqcd(
        "hmc",
        "run.cfg",
        settings={"hmc.replica": 1, "hmc.trajectories": 2, "output.directory": "b"},
    )
    shutil.copy("b/history.h5", "run")
    assert (
        "would be set aside, since it is of another" in lqcd("hmc", "run.cfg", "--dry-run").stderr
    )
    lqcd("hmc", "run.cfg", settings={"hmc.trajectories": 7})
    assert trajectories() == [7]
    assert snapshot("run/aside") == {"1/history.h5": Path("b/history.h5").read_bytes()}


def test_a_journal_fills_the_hole_that_an_earlier_release_left(run):
    with h5py.File(run / "history.h5") as old, h5py.File("run/history.h5", "w") as new:
        new.attrs.update(old.attrs)
        new.update({name: old[name][[0, 1, 4, 5]] for name in ("trajectory", "plaquette")})
    values = array(run / "history.h5", "plaquette")
    lines = (f"{n} plaquette 4 {values[n - 1].hex()}\n" for n in (3, 4, 5))
    Path("run/history.journal").write_text("".join(lines))
    lqcd("hmc", "run.cfg")
    assert list(array("run/history.h5", "plaquette")) == list(values)


def test_a_journal_without_its_history_is_kept(run):
    Path("run/history.h5").unlink()
    Path("run/history.journal").write_text("7 dH 4 0x1p0\n")
    lqcd("hmc", "run.cfg")
    assert snapshot("run/aside") == {"1/history.journal": b"7 dH 4 0x1p0\n"}


def test_a_branch_gives_way_to_the_files_that_return_and_is_kept(run):
    move(4, 6, to="archive")
    lqcd("hmc", "run.cfg", settings={**FLOW, "hmc.steps": 3, "hmc.trajectories": 3})
    branch = [Path("run", name).read_bytes() for name in ("history.h5", "online/gauge.000003.h5")]
    assert branch[1] != (run / "online/gauge.000003.h5").read_bytes()
    move(4, 6, to="run")
    assert "3 to 3 do not lead to the saved state 6" in lqcd("hmc", "run.cfg").stderr
    assert_same_chain(run)
    assert snapshot("run/online") == snapshot(run / "online")
    assert set(branch) <= set(snapshot("run/aside").values())


def test_holes_in_the_history_are_named(run):
    move(4, 6, to="archive")
    lqcd("hmc", "run.cfg", settings={"hmc.trajectories": 2})
    shutil.rmtree("run/aside")
    move(4, to="run")
    assert "lacks the trajectories 3 to 4" in lqcd("hmc", "run.cfg").stderr
    found = json.loads(lqcd("status", "run", "--json").stdout)
    assert found["holes"] == "3 to 4" and "holes" in found["verdict"]


def test_files_in_the_way_are_set_aside(finished_run):
    Path("run").mkdir()
    own = {"state": b"Texas", "hmc.log": b"2024 was a good year\n"}
    for name, content in own.items():
        Path("run", name).write_bytes(content)
    process = start(LQCD, "hmc", "run.cfg")
    wait_for_trajectory(process, 1)
    process.send_signal(signal.SIGSTOP)
    own |= {"conf.000006.h5": b"arrives while the job runs"}
    Path("run/conf.000006.h5").write_bytes(own["conf.000006.h5"])
    process.send_signal(signal.SIGCONT)
    assert "conf.000006.h5 is kept as run/aside/1/conf.000006.h5" in finish(process).stderr
    assert_same_chain(finished_run)
    assert snapshot("run/aside/1") == own


def test_only_the_runs_own_checkpoints_are_superseded(run):
    Path("run/checkpoint.000001.h5").write_text("another's")
    lqcd("hmc", "run.cfg", settings={"hmc.trajectories": 7})
    assert snapshot("run/aside") == {"1/checkpoint.000001.h5": b"another's"}


def test_a_failed_solve_leaves_a_checkpoint_of_the_trajectory_before():
    # As the links grow smooth from a hot start, each trajectory needs more iterations.
    settings = {"output.save_every": 100, "quarks[0].kappa": 0.15, "solver.method": "cg"}
    settings |= {"hmc.thermalise": 6, "hmc.steps": 4, "hmc.length": 1.0}
    result = lqcd("hmc", "run.cfg", settings={**settings, "solver.max_iterations": 42}, code=3)
    failed = int(re.search(r"trajectory (\d+): term", only_error(result))[1])
    assert failed > 1 and Path(f"run/checkpoint.{failed - 1:06}.h5").exists()
    assert f"saved at trajectory {failed - 1}, and the same input would fail" in result.stderr
    assert "raise solver.max_iterations" in lqcd("status", "run").stdout
    assert f"after trajectory {failed - 1} " in lqcd("hmc", "run.cfg", settings=settings).stdout


def lengthen(rows):
    """Makes the run's last trajectory the one with this number."""
    with h5py.File("run/history.h5") as old, h5py.File("long.h5", "w") as new:
        new.attrs.update(old.attrs)
        names = []
        old.visit(names.append)
        for name in (name for name in names if isinstance(old[name], h5py.Dataset)):
            new[name] = np.full(rows, old[name][-1])
        new["trajectory"][:] = np.arange(rows) + 1
    Path("long.h5").rename("run/history.h5")
    with h5py.File("run/conf.000006.h5", "r+") as file:
        file.attrs["trajectory"] = rows
    Path("run/conf.000006.h5").rename(f"run/conf.{rows:06}.h5")


def test_a_long_history_is_not_rewritten_at_each_checkpoint(run):
    rows, settings = 500000, {"output.save_every": 1}
    lengthen(rows)
    shutil.copytree("run", "whole")
    process = start(LQCD, "hmc", "run.cfg", *overrides({**ENDLESS, **settings}))
    wait_for_trajectory(process, rows + 3)
    process.kill()
    finish(process)
    assert trajectories()[-1] == rows
    assert json.loads(lqcd("status", "run", "--json").stdout)["trajectories"] >= rows + 2
    with Path("run/history.journal").open("a") as journal:
        journal.write(f"{rows + 9} plaquette 4 0x1.")
    for directory in ("run", "whole"):
        own = {"hmc.trajectories": rows + 6, "output.directory": directory}
        lqcd("hmc", "run.cfg", settings={**settings, **own})
    # Records are set aside if the kill fell between a trajectory and its checkpoint.
    assert {name for name in snapshot() if not name.startswith("aside/")} == set(snapshot("whole"))
    for name in ("trajectory", "dH", "accepted", "plaquette", "terms/light.0/iterations"):
        found, expected = (array(f"{d}/history.h5", name) for d in ("run", "whole"))
        assert found.dtype == expected.dtype and (found == expected).all()
