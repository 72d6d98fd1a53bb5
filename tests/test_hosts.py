"""Halos through shared memory, and jobs on two hosts."""

import os
import re
import signal
from pathlib import Path

import numpy as np
import pytest

import reference
from hadrons import load_correlators
from harness import (
    LQCD,
    ROOT,
    SIZE,
    array,
    assert_same_chain,
    failing,
    finish,
    lqcd,
    overrides,
    start,
    wait_for_line,
    wait_for_trajectory,
)

TWO_HOSTS = ROOT / "tests" / "two-hosts"

# A face of 16^3 sites and twelve columns is one large piece in 16 bit, and two in 64 bit.
QUICK = {"quarks[0].kappa": 0.02, "output.propagators": False, "device.lanes": False}


def on_two_hosts(*arguments, ranks=(1, 1), settings=None):
    """Starts a job, or skips the test where this user can make no such hosts."""
    probe = finish(start(TWO_HOSTS, 1, 1, "hostname"), timeout=60)
    if probe.returncode != 0:
        pytest.skip(f"two hosts need namespaces and Open MPI 4: {probe.stderr.strip()}")
    assert sorted(probe.stdout.split()) == ["first", "second"]
    return start(TWO_HOSTS, *ranks, LQCD, *arguments, *overrides(settings or {}))


def completed(process):
    result = finish(process)
    assert result.returncode == 0, result.stdout + result.stderr
    assert "host first" in result.stdout and "host second" in result.stdout
    return result


def lose_second_host(process):
    os.kill(int(Path("second-host.pid").read_text()), signal.SIGKILL)
    result = finish(process, timeout=120)
    assert result.returncode != 0 and "done:" not in result.stdout


def shared_exchanges(result):
    return int(re.search(r"(\d+) exchanges used shared memory", result.stderr)[1])


def solves(directory):
    """Any wrong bit in a halo changes the residuals."""
    path = f"{directory}/corr.000007.h5"
    correlators = [group["per_source"].tolist() for group in load_correlators(path)]
    return array(path, "solves/true_residual").tolist(), correlators


def invert_wide(directory, more=None, **options):
    settings = QUICK | {"output.directory": directory, "lattice.grid": [1, 1, 1, 3]} | (more or {})
    return lqcd("invert", "prop.cfg", "--profile", settings=settings, ranks=3, **options)


@pytest.mark.thorough
def test_shared_memory_changes_no_bit():
    """On two hosts, a rank has one neighbour on its own host and one on the other."""
    reference.write_hdf5(
        "conf.7.h5", np.tile(reference.random_links([4, 4, 4, 6], 1), (1, 4, 4, 4, 1, 1, 1))
    )
    assert shared_exchanges(invert_wide("copied", {"device.shared_memory": False})) == 0
    assert shared_exchanges(invert_wide("shared")) > 0
    assert solves("shared") == solves("copied")
    short = invert_wide("short", **failing("fallocate", "ENOSPC"))
    assert "/dev/shm has too little room" in short.stderr and shared_exchanges(short) == 0
    assert solves("short") == solves("copied")
    settings = QUICK | {"lattice.grid": [1, 1, 1, 3]}
    job = on_two_hosts("invert", "prop.cfg", "--profile", ranks=(2, 1), settings=settings)
    assert shared_exchanges(completed(job)) > 0
    assert solves("props") == solves("copied")


@pytest.mark.thorough
def test_a_chain_survives_the_loss_of_a_host():
    lqcd("hmc", "run.cfg", settings={"output.directory": "one"}, ranks=2)
    job = on_two_hosts("hmc", "run.cfg")
    wait_for_trajectory(job, 3)
    lose_second_host(job)
    assert "continuing" in completed(on_two_hosts("hmc", "run.cfg")).stdout
    assert_same_chain(Path("one"))


@pytest.mark.thorough
def test_multigrid_solves_survive_the_loss_of_a_host():
    reference.write_hdf5("conf.7.h5", reference.random_links(SIZE, 1, spread=0.2))
    settings = {"solver.method": "multigrid", "multigrid.vectors": [8], "multigrid.passes": 1}
    settings |= {"quarks[0].kappa": 0.13, "sources[0].count": 4, "lattice.grid": [1, 1, 1, 2]}
    lqcd("invert", "prop.cfg", settings=settings | {"output.directory": "one"}, ranks=2)
    job = on_two_hosts("invert", "prop.cfg", settings=settings)
    wait_for_line(job, "  quark light, source 0")
    lose_second_host(job)
    completed(on_two_hosts("invert", "prop.cfg", settings=settings))
    assert solves("props") == solves("one")
