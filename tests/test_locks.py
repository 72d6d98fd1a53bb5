"""A directory has one writer, and a job writes only into the directory that it locked."""

import fcntl
import shutil
import signal
import time
from contextlib import contextmanager
from pathlib import Path

import pytest

import reference
from harness import (
    BUILD,
    LQCD,
    SIZE,
    array,
    assert_same_chain,
    failing,
    finish,
    lqcd,
    only_error,
    overrides,
    snapshot,
    start,
    wait_for_line,
    wait_for_trajectory,
)

ENDLESS = {"hmc.trajectories": 10**6, "output.save_every": 1}
NO_LOCKS = {"environment": {"LD_PRELOAD": str(BUILD / "no_locks.so")}}


@contextmanager
def job(*arguments, **options):
    process = start(LQCD, *arguments, **options)
    try:
        yield process
    finally:
        process.kill()
        process.wait()


@contextmanager
def held(process):
    """It stands still meanwhile."""
    process.send_signal(signal.SIGSTOP)
    try:
        yield
    finally:
        process.send_signal(signal.SIGCONT)


def test_a_run_has_one_writer():
    with job("hmc", "run.cfg", *overrides(ENDLESS)) as first:
        wait_for_trajectory(first, 1)
        message = only_error(lqcd("hmc", "run.cfg", code=4))
        assert f"another job is running in this directory, as process {first.pid} on" in message
        assert "another job is running" in lqcd("hmc", "run.cfg", "--dry-run").stderr
        assert Path("run/state").read_text() == "running\n"
        for take in (fcntl.lockf, fcntl.flock):
            with Path("run/.lock").open("r+") as lock, pytest.raises(BlockingIOError):
                take(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
    lqcd("hmc", "run.cfg", settings={"hmc.trajectories": 1})


@pytest.mark.parametrize("take", [fcntl.lockf, fcntl.flock])
def test_either_kind_of_lock_keeps_a_job_out(finished_run, take):
    shutil.copytree(finished_run, "run")
    with Path("run/.lock").open("r+") as lock:
        take(lock, fcntl.LOCK_EX)
        assert "another job is running" in only_error(lqcd("hmc", "run.cfg", code=4))
        assert "job alive            yes" in lqcd("status", "run").stdout


def test_a_file_system_without_locks(finished_run):
    lqcd("hmc", "run.cfg", settings={"hmc.trajectories": 3}, **NO_LOCKS)
    assert "cannot be locked" in lqcd("hmc", "run.cfg", **NO_LOCKS).stderr
    assert_same_chain(finished_run)
    assert "job alive" not in lqcd("status", "run", **NO_LOCKS).stdout
    lqcd("invert", "prop.cfg", "--set=configurations=run/conf.000002.h5", **NO_LOCKS)


def test_where_locks_do_not_reach_the_later_job_takes_over(finished_run):
    settings = {"hmc.trajectories": 10**6}
    with job("hmc", "run.cfg", *overrides(settings), **NO_LOCKS) as first:
        wait_for_trajectory(first, 1)
        while "\n         1 " not in Path("run/hmc.log").read_text():  # it is printed first
            time.sleep(0.001)
        with held(first):
            lqcd("hmc", "run.cfg", **NO_LOCKS)
        result = finish(first)
    assert result.returncode == 4 and "passed to another job" in only_error(result)
    assert_same_chain(finished_run)


def test_a_run_that_is_moved_leaves_its_successor_alone(finished_run):
    with job("hmc", "run.cfg", *overrides({**ENDLESS, "hmc.seed": 5})) as old:
        wait_for_trajectory(old, 2)
        with held(old):
            Path("run").rename("run.old")
            lqcd("hmc", "run.cfg")
            before = snapshot()
        result = finish(old)
    assert result.returncode == 4 and "it was moved or removed" in only_error(result)
    assert snapshot() == before
    assert_same_chain(finished_run)
    lqcd("hmc", "run.cfg", settings={"hmc.seed": 5, "output.directory": "run.old"})
    assert list(array("run.old/history.h5", "trajectory")) == [1, 2, 3, 4, 5, 6]


def test_results_that_are_moved_leave_their_successors_alone():
    reference.write_hdf5("conf.1.h5", reference.random_links(SIZE, 1))
    with job("invert", "prop.cfg", f"--set=sources=({'{},' * 99} {{}})") as old:
        wait_for_line(old, "  quark light, source 0")
        with held(old):
            Path("props").rename("props.old")
            lqcd("invert", "prop.cfg")
            before = snapshot("props")
        result = finish(old)
    assert result.returncode == 4 and "it was moved or removed" in only_error(result)
    assert snapshot("props") == before


def test_a_job_on_other_links_is_not_taken_for_one_on_the_same():
    for name in (1, 2):
        Path(f"r{name}").mkdir()
        reference.write_hdf5(f"r{name}/conf.1.h5", reference.random_links(SIZE, name))
    first, second = ("--set=configurations=r1/conf.*", "--set=configurations=r2/conf.*")
    with job("invert", "prop.cfg", first, f"--set=sources=({'{},' * 99} {{}})") as running:
        wait_for_line(running, "configuration 1")
        with held(running):
            assert "is left to another job" in lqcd("invert", "prop.cfg", first).stderr
            assert "of other links" in only_error(lqcd("invert", "prop.cfg", second, code=4))


def test_a_parent_that_refuses_mkdir_is_no_obstacle():
    Path("scratch").mkdir()
    settings = {"hmc.trajectories": 1, "output.directory": "scratch/new/run"}
    lqcd("hmc", "run.cfg", settings=settings, **failing("mkdir,mkdirat", "EACCES", "scratch"))
    assert Path("scratch/new/run/checkpoint.000001.h5").exists()


def test_a_run_removes_only_its_own_drafts():
    Path("run").mkdir()
    for name in ("conf.000002.h5", "conf.2.ildg", "corr.000002.h5"):
        Path(f"run/.{name}.0-1.draft").touch()
    lqcd("hmc", "run.cfg", settings={"hmc.trajectories": 1})
    assert sorted(path.name[1:-10] for path in Path("run").glob(".*draft")) == [
        "conf.2.ildg",
        "corr.000002.h5",
    ]
