"""Whole ensembles against tmLQCD's. These catch an action and a force that are wrong together."""

import math
import os
import subprocess
from pathlib import Path

import pytest

from analysis import history_estimates
from harness import LQCD, finish, overrides, start

HERE = Path(__file__).parent
ERROR_GOAL = 4e-4

# input file: value and error of each observable
ENSEMBLES = {
    "wilson.cfg": {"plaquette": (0.57292, 34e-5)},
    "iwasaki-quenched.cfg": {"plaquette": (0.67209, 24e-5), "rectangle": (0.45661, 36e-5)},
}


def simulate(name, trajectories=6000):
    """Extends replicas, one for each core up to four, until the plaquette is precise enough."""
    replicas = range(min(4, len(os.sched_getaffinity(0))))
    while True:
        own = [
            {"hmc.replica": r, "hmc.trajectories": trajectories, "output.directory": f"{name}.{r}"}
            for r in replicas
        ]
        jobs = [
            start(LQCD, "hmc", HERE / name, *overrides(s), stdout=subprocess.DEVNULL) for s in own
        ]
        for job in jobs:
            result = finish(job, timeout=None)
            assert result.returncode == 0, result.stderr
        each = [history_estimates(Path(s["output.directory"]), skip=300) for s in own]
        merged = {
            key: (
                sum(e[key].mean for e in each) / len(each),
                math.hypot(*(e[key].error for e in each)) / len(each),
            )
            for key in each[0]
        }
        if merged["plaquette"][1] <= ERROR_GOAL:
            print(f"\n{name}: {len(each)} replicas of {trajectories} trajectories")
            return merged
        trajectories = int(trajectories * 1.1 * (merged["plaquette"][1] / ERROR_GOAL) ** 2)


def assert_agree(label, found, expected):
    sigmas = abs(found[0] - expected[0]) / math.hypot(found[1], expected[1])
    print(
        f"  {label}: {found[0]:.5f} +- {found[1]:.5f}, against {expected[0]:.5f}: {sigmas:.1f} sigma"
    )
    assert sigmas < 3


@pytest.mark.parametrize("name", ENSEMBLES)
def test_ensemble(name):
    found = simulate(name)
    for key, expected in {**ENSEMBLES[name], "exp(-dH)": (1, 0)}.items():
        assert_agree(key, found[key], expected)
