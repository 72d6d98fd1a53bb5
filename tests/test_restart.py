"""The same command continues a run, whatever ended the job before."""

import resource
import shutil
from pathlib import Path

import h5py
import numpy as np
import pytest

from harness import LQCD, ROOT, array, attributes, finish, flip_bit, lqcd, only_error, start


def assert_same_chain(expected):
    assert (
        array("run/conf.000006.h5", "links") == array(expected / "conf.000006.h5", "links")
    ).all()
    for name in ("trajectory", "dH", "accepted", "plaquette", "terms/light.0/iterations"):
        assert list(array("run/history.h5", name)) == list(array(expected / "history.h5", name))
    assert list(np.loadtxt("run/hmc.log", usecols=0)) == [1, 2, 3, 4, 5, 6]
    assert Path("run/state").read_text() == "done\n"
    assert not list(Path("run").glob(".*draft*"))


def snapshot():
    return {path.name: path.read_bytes() for path in Path("run").iterdir()}


def wait_for_trajectory(process, number):
    assert any(line.split()[:1] == [str(number)] for line in process.stdout)


def test_many_jobs_equal_one(finished_run):
    for total in range(1, 7):
        lqcd("hmc", "run.cfg", settings={"hmc.trajectories": total})
    assert_same_chain(finished_run)
    assert [path.name for path in Path("run").glob("checkpoint*")] == ["checkpoint.000005.h5"]


def test_a_finished_run_is_left_as_it_is(finished_run):
    shutil.copytree(finished_run, "run")
    lqcd("hmc", "run.cfg", settings={"hmc.trajectories": 3})
    assert_same_chain(finished_run)


def test_killed_jobs_lose_nothing(finished_run):
    for number in (1, 3, 4, 5):
        process = start(LQCD, "hmc", "run.cfg")
        wait_for_trajectory(process, number)
        process.kill()
        finish(process)
    Path("run/.conf.000006.h5.0-1.draft").write_text("half a file")
    with Path("run/hmc.log").open("a") as log:
        log.write("         1   0.5")
    lqcd("hmc", "run.cfg")
    assert_same_chain(finished_run)


DAMAGE = {
    "halved": lambda path: path.write_bytes(path.read_bytes()[:200000]),
    "emptied": lambda path: path.write_bytes(b""),
    "bit in the links": lambda path: flip_bit(path, 200000),
    "bit in the header": lambda path: flip_bit(path, 100),
}


@pytest.mark.parametrize("damage", DAMAGE)
def test_a_damaged_checkpoint_is_kept_and_passed_over(finished_run, damage):
    shutil.copytree(finished_run, "run")
    DAMAGE[damage](Path("run/conf.000006.h5"))
    bad = Path("run/conf.000006.h5").read_bytes()
    result = lqcd("hmc", "run.cfg")
    (notice,) = (line for line in result.stderr.splitlines() if "conf.000006.h5" in line)
    assert "falls back to the one before" in notice
    assert Path("run/conf.000006.h5.damaged").read_bytes() == bad
    assert_same_chain(finished_run)


def test_a_damaged_history_is_kept(finished_run):
    shutil.copytree(finished_run, "run")
    Path("run/history.h5").write_text("rubbish")
    assert "history.h5.damaged" in lqcd("hmc", "run.cfg", settings={"hmc.trajectories": 7}).stderr
    assert list(array("run/history.h5", "trajectory")) == [7]


def test_a_run_whose_configurations_were_moved_away_does_not_start_over(finished_run):
    shutil.copytree(finished_run, "run", ignore=shutil.ignore_patterns("conf.*"))
    before = snapshot()
    assert "had reached trajectory 6" in only_error(lqcd("hmc", "run.cfg", code=4))
    assert snapshot() == before


@pytest.mark.parametrize(
    ("settings", "words"),
    [
        ({"gauge.beta": 4}, "gauge.beta was 3.9 and is now 4.0"),
        ({"gauge.action": "wilson"}, "gauge.c1 was -0.0833"),
        ({"quarks[0].kappa": 0.13}, "quarks[0].kappa was 0.12 and is now 0.13"),
        ({"quarks": "()"}, "quarks was"),
        ({"lattice.size": [4, 4, 4, 4]}, "lattice.size was [4, 6, 4, 8]"),
        ({"boundary": [0, 0, 0, 0]}, "boundary was"),
        ({"hmc.seed": 12}, "hmc.seed was 11"),
    ],
)
def test_other_physics_is_refused(finished_run, settings, words):
    shutil.copytree(finished_run, "run")
    before = snapshot()
    assert words in only_error(lqcd("hmc", "run.cfg", settings=settings, code=2))
    assert snapshot() == before


def test_other_steps_are_allowed_and_recorded(finished_run):
    shutil.copytree(finished_run, "run")
    changes = {"hmc.trajectories": 8, "hmc.steps": 3, "hmc.start": "a file that is long gone"}
    with h5py.File("run/history.h5") as held_open:
        lqcd("hmc", "run.cfg", settings=changes)
        assert len(held_open["dH"]) == 6
    assert list(array("run/history.h5", "steps")) == [2] * 6 + [3] * 2
    assert "steps = 3" in attributes("run/conf.000008.h5")["settings"]


def test_a_run_has_one_writer():
    endless = ["--set", "hmc.trajectories=1000000", "--set", "output.save_every=1000000"]
    first = start(LQCD, "hmc", "run.cfg", *endless)
    try:
        wait_for_trajectory(first, 1)
        assert "another job is running" in only_error(lqcd("hmc", "run.cfg", code=4))
        assert Path("run/state").read_text() == "running\n"
    finally:
        first.kill()
        finish(first)
    lqcd("hmc", "run.cfg", settings={"hmc.trajectories": 1})


def test_a_failed_save_leaves_the_last_one_intact(finished_run):
    lqcd("hmc", "run.cfg", settings={"hmc.trajectories": 2})
    process = start(LQCD, "hmc", "run.cfg")
    assert any(line.startswith("continuing") for line in process.stdout)
    resource.prlimit(process.pid, resource.RLIMIT_FSIZE, (400000, 400000))
    result = finish(process)
    assert result.returncode == 4
    assert "cannot write: File too large" in only_error(result)
    assert not list(Path("run").glob(".*draft*"))
    lqcd("hmc", "run.cfg")
    assert_same_chain(finished_run)


def test_a_run_of_format_version_1_goes_on():
    stored = ROOT / "tests/formats/1"
    shutil.copytree(stored / "run", "run")
    lqcd("hmc", stored / "run.cfg", settings={"hmc.trajectories": 4})
    expected = np.loadtxt(stored / "continued.txt")
    assert array("run/history.h5", "plaquette") == pytest.approx(expected, abs=1e-7)
