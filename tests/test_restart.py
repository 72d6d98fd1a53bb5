"""The same command continues a run, whatever ended the job before."""

import os
import random
import resource
import shutil
import signal
import time
from pathlib import Path

import h5py
import numpy as np
import pytest

from harness import (
    LQCD,
    NO_LANES,
    ROOT,
    array,
    assert_same_chain,
    attributes,
    finish,
    flip_bit,
    lqcd,
    only_error,
    overrides,
    ranks_of,
    snapshot,
    start,
    wait_for_line,
    wait_for_trajectory,
)


def test_twelve_jobs_equal_one():
    lqcd("hmc", "run.cfg", settings={"hmc.trajectories": 12, "output.directory": "whole"})
    for total in range(1, 13):
        lqcd("hmc", "run.cfg", settings={"hmc.trajectories": total})
    assert_same_chain(Path("whole"), 12)
    assert [path.name for path in Path("run").glob("checkpoint*")] == ["checkpoint.000011.h5"]


@pytest.mark.parametrize(
    ("action", "quark"),
    [
        ("wilson", "flavours = 4;"),
        ("iwasaki", "mu = 0.1; hasenbusch = [0.5];"),
        ("dbw2", "flavours = 3;"),
        ("symanzik", "csw = 1.2; mu = 0.2;"),
    ],
)
def test_every_action_restarts_exactly(action, quark):
    settings = {"gauge.action": action, "gauge.beta": 1, "quarks": f"({{ kappa = 0.1; {quark} }})"}
    settings |= {"hmc.trajectories": 2, "hmc.steps": 1, "hmc.length": 0.2}
    lqcd("hmc", "run.cfg", settings={**settings, "output.directory": "whole"})
    lqcd("hmc", "run.cfg", settings={**settings, "hmc.trajectories": 1})
    lqcd("hmc", "run.cfg", settings=settings)
    assert_same_chain(Path("whole"), 2)


def test_checkpoints_have_their_own_interval():
    settings = {"hmc.trajectories": 99, "output.save_every": 50, "output.checkpoint_every": 3}
    process = start(LQCD, "hmc", "run.cfg", *overrides(settings))
    wait_for_trajectory(process, 10)
    process.kill()
    finish(process)
    saved = sorted(int(path.name.split(".")[1]) for path in Path("run").glob("c*.h5"))
    assert len(saved) <= 3 and saved[-1] >= 9 and not any(number % 3 for number in saved)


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


def kill_at_random(chance, settings, ranks):
    """While it starts, while it resumes, or in the next trajectories and their saves."""
    began = time.monotonic()
    process = start(LQCD, "hmc", "run.cfg", *overrides(settings), ranks=ranks)
    wait_for_line(process, "rank 0")
    if chance.random() < 0.8:
        wait_for_line(process, "trajectory")
        began = time.monotonic()
        wait_for_line(process, "   ")
    time.sleep(chance.random() ** 3 * (time.monotonic() - began))
    os.kill(chance.choice(ranks_of(process)) if ranks > 1 else process.pid, signal.SIGKILL)
    assert finish(process).returncode != 0


@pytest.mark.parametrize(("ranks", "kills"), [(1, 50), (2, 8)])
def test_random_kills_lose_nothing(ranks, kills):
    settings = {"quarks[0].kappa": 0.03, "hmc.steps": 1, "hmc.length": 0.1}
    settings |= {"hmc.trajectories": 10**6, "output.checkpoint_every": 1}
    chance = random.Random(ranks)
    for _ in range(kills):
        kill_at_random(chance, settings, ranks)
        for path in Path("run").glob("[!.]*.h5"):
            assert array(path, "dH" if path.name == "history.h5" else "links").size
    settings["hmc.trajectories"] = total = len(array("run/history.h5", "dH")) // 2 * 2 + 2
    for directory in ("run", "whole"):
        lqcd("hmc", "run.cfg", settings={**settings, "output.directory": directory}, ranks=ranks)
    assert_same_chain(Path("whole"), total)
    assert snapshot().keys() == {path.name for path in Path("whole").iterdir()}
    lqcd("info", *Path("run").glob("*.h5"))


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
    assert "would continue run after trajectory 4" in lqcd("hmc", "run.cfg", "--dry-run").stdout
    result = lqcd("hmc", "run.cfg")
    (notice,) = (line for line in result.stderr.splitlines() if "conf.000006.h5" in line)
    assert "falls back to the one before" in notice
    assert Path("run/conf.000006.h5.damaged").read_bytes() == bad
    assert_same_chain(finished_run)


def test_a_checkpoint_out_of_reach_is_not_taken_for_damage(finished_run):
    shutil.copytree(finished_run, "run")
    Path("run/conf.000006.h5").unlink()
    Path("run/conf.000006.h5").symlink_to("an archive that is not mounted")
    assert "conf.000006.h5: cannot read" in only_error(lqcd("hmc", "run.cfg", code=4))
    assert not list(Path("run").glob("*.damaged"))


def test_a_run_without_a_sound_state_keeps_its_physics_and_does_not_start_over(finished_run):
    shutil.copytree(finished_run, "run")
    for path in Path("run").glob("conf.*"):
        path.write_bytes(b"")
    assert "beta was" in only_error(lqcd("hmc", "run.cfg", settings={"gauge.beta": 5}, code=2))
    before = snapshot()
    for options in ([], ["--dry-run"]):
        assert "no sound configuration" in only_error(lqcd("hmc", "run.cfg", *options, code=4))
    assert snapshot() == before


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


def test_a_failed_save_leaves_the_last_one_intact(finished_run):
    lqcd("hmc", "run.cfg", settings={"hmc.trajectories": 2})
    process = start(LQCD, "hmc", "run.cfg")
    wait_for_line(process, "continuing")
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
    lqcd("hmc", stored / "run.cfg", settings={"hmc.trajectories": 4, **NO_LANES})
    expected = np.loadtxt(stored / "continued.txt")
    assert array("run/history.h5", "plaquette") == pytest.approx(expected, abs=1e-7)
