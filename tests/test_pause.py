"""Wall times, signals and the stop file end a job cleanly, and the same command goes on."""

import os
import signal
import time
from pathlib import Path

import pytest

from harness import (
    LQCD,
    array,
    assert_same_chain,
    finish,
    lqcd,
    only_error,
    overrides,
    ranks_of,
    start,
    wait_for_trajectory,
)

ENDLESS = {"hmc.trajectories": 10**6, "output.save_every": 10**6}


def assert_paused(out, cause):
    """Returns how far the run got."""
    done = len(array("run/history.h5", "trajectory"))
    assert out.splitlines()[-1] == f"paused ({cause}): run has {done} trajectories"
    assert Path("run/state").read_text() == "paused\n"
    assert Path(f"run/checkpoint.{done:06}.h5").exists()
    return done


def assert_goes_on_as_if_undisturbed(done, ranks=1, **changes):
    settings = {**changes, "hmc.trajectories": done + 1, "output.save_every": done + 1}
    out = lqcd("hmc", "run.cfg", settings=settings, ranks=ranks).stdout
    assert f"continuing run after trajectory {done} " in out
    lqcd("hmc", "run.cfg", settings={**settings, "output.directory": "whole"}, ranks=ranks)
    assert_same_chain(Path("whole"), done + 1)


@pytest.mark.parametrize("source", ["walltime", "slurm"])
def test_a_wall_time(finished_run, source):
    own = {"hmc.walltime": "00:00:06" if source == "walltime" else "1-00:00:00"}
    end = {"SLURM_JOB_END_TIME": str(int(time.time()) + (7 if source == "slurm" else 10**6))}
    result = lqcd("hmc", "run.cfg", settings={**ENDLESS, **own}, environment=end)
    assert_goes_on_as_if_undisturbed(assert_paused(result.stdout, "wall time"))


def test_a_trajectory_that_outlasts_the_wall_time_is_given_up(finished_run):
    out = lqcd("hmc", "run.cfg", settings={"hmc.walltime": 3, "hmc.steps": 10**6}).stdout
    assert out.endswith("paused (wall time, with no progress): run has 0 trajectories\n")
    lqcd("hmc", "run.cfg")
    assert_same_chain(finished_run)


@pytest.mark.parametrize(
    ("name", "ranks", "target"),
    [
        ("SIGTERM", 1, "launcher"),
        ("SIGUSR1", 1, "launcher"),
        ("SIGUSR1", 2, "launcher"),
        ("SIGTERM", 2, "launcher"),
        ("SIGTERM", 2, "rank"),
        ("SIGUSR1", 2, "rank"),
    ],
)
def test_a_signal(name, ranks, target):
    # After SIGTERM, mpirun kills the ranks at this timeout, and has an exit code of its own.
    through_mpirun = (name, ranks, target) == ("SIGTERM", 2, "launcher")
    grace = {"OMPI_MCA_odls_base_sigkill_timeout": "4"} if through_mpirun else {}
    process = start(LQCD, "hmc", "run.cfg", *overrides(ENDLESS), ranks=ranks, environment=grace)
    wait_for_trajectory(process, 2)
    os.kill(ranks_of(process)[-1] if target == "rank" else process.pid, getattr(signal, name))
    assert finish(process, timeout=60).returncode == 0 or through_mpirun
    done = assert_paused(Path("run/hmc.log").read_text().replace("# ", ""), name)
    assert_goes_on_as_if_undisturbed(done, ranks)


def test_a_stop_file_is_obeyed_once():
    process = start(LQCD, "hmc", "run.cfg", *overrides(ENDLESS), ranks=2)
    wait_for_trajectory(process, 1)
    Path("run/stop").touch()
    result = finish(process)
    assert result.returncode == 0
    assert_goes_on_as_if_undisturbed(assert_paused(result.stdout, "stop file"), ranks=2)


def test_a_widened_range_outlasts_a_pause():
    quarks = "( { flavours = 1; kappa = 0.12; spectrum = [0.5, 1.0]; } )"
    process = start(LQCD, "hmc", "run.cfg", *overrides({**ENDLESS, "quarks": quarks}))
    wait_for_trajectory(process, 1)
    process.send_signal(signal.SIGUSR1)
    done = assert_paused(finish(process).stdout, "SIGUSR1")
    assert_goes_on_as_if_undisturbed(done, quarks=quarks)


def test_the_heatbath_pauses_too():
    Path("run.cfg").write_text(
        "lattice = { size = [4, 6, 4, 8]; }; gauge = { beta = 6; };"
        "heatbath = { sweeps = 1e9; seed = 1; walltime = 3; }; output = { save_every = 1e9; };"
    )
    lqcd("heatbath", "run.cfg", "--set=heatbath.sweeps=1", "--set=heatbath.walltime=999")
    assert assert_paused(lqcd("heatbath", "run.cfg").stdout, "wall time") > 1


@pytest.mark.parametrize(
    ("written", "seconds"), [("23:50:00", 85800), ("2-00:00:01", 172801), ('"90"', 90), (1.5, 1.5)]
)
def test_forms_of_a_wall_time(written, seconds):
    out = lqcd("hmc", "run.cfg", "--dry-run", settings={"hmc.walltime": written}).stdout
    assert f"walltime = {float(seconds)};" in out


@pytest.mark.parametrize("written", ["23:50", "1-12", "24h", "1:2:3:4", "1:2:", "0", "true"])
def test_an_unclear_wall_time_is_refused(written):
    result = lqcd("hmc", "run.cfg", settings={"hmc.walltime": written}, code=2)
    assert "hmc.walltime: must be" in only_error(result)
