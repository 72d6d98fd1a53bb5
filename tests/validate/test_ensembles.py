"""Whole ensembles against other codes' and against each other. These catch an action and a force
that are wrong together. Runs in $LQCD_VALIDATE_DIR, if that is set, are kept and continued."""

import math
import os
import subprocess
from concurrent.futures import ThreadPoolExecutor
from functools import cache, partial
from pathlib import Path

import numpy as np
import pytest

import reference
import staggered
from harness import array, lqcd
from lqcd_analysis.history import history_estimates

HERE = Path(__file__).parent
REPLICAS = 4
SKIPPED = 100  # trajectories of each replica

# input file: value and error of each observable
PUBLISHED = {
    "wilson": {"plaquette": (0.57292, 34e-5)},
    "iwasaki-quenched": {"plaquette": (0.67209, 24e-5), "rectangle": (0.45661, 36e-5)},
    "twisted-symanzik": {"plaquette": (0.58771, 33e-5), "rectangle": (0.36486, 44e-5)},
    "twisted-wilson": {"plaquette": (0.62450, 5e-5)},
    "clover": {"plaquette": (0.5905, 3e-4)},
    "twisted-clover": {"plaquette": (0.57375, 7e-5)},
    "four-flavours": {"plaquette": (0.59515, 8e-5), "rectangle": (0.3637, 1e-4)},
}

# The same, with the plaquette's error to reach. tmLQCD made the first two, openQCD the next
# two, and the last is quoted in HiRep's manual.
NEWER_ACTIONS = {
    "twisted-2+1+1": ({"plaquette": (0.53347, 17e-5), "rectangle": (0.30393, 22e-5)}, 5e-4),
    "doublet": ({"plaquette": (0.431546, 11e-4)}, 7e-4),
    "open": ({"plaquette": (0.395715, 8e-4)}, 5e-4),
    "exponential": ({"plaquette": (0.43257, 49e-5)}, 5e-4),
    "su2-stout": ({"plaquette": (0.72825, 81e-5)}, 5e-4),
}

# input file: one with the same physics and another algorithm, and the plaquette's error to reach
EQUIVALENT = {
    "wilson-split": ("wilson", 1e-3),
    "wilson-1+1": ("wilson", 1e-3),
    "wilson-split-poles": ("wilson-1+1", 1e-3),
    "iwasaki-heatbath": ("iwasaki-quenched", 4e-4),
    "su2-heatbath": ("su2-quenched", 1.5e-4),
    "su4-heatbath": ("su4-quenched", 4e-4),
    "six-links-heatbath": ("six-links-quenched", 1e-3),
}

# These replace the groups that were tuned by hand.
TUNED = {"hmc": "{ tune = true; length = 3.0; seed = 51; }", "solver": "{ tolerance = 1e-8; }"}


def directory_of(name, flavours, replica):
    return Path(os.environ.get("LQCD_VALIDATE_DIR", "."), f"{name}{flavours or ''}.{replica}")


def extend(name, flavours, total, replica, save_every=None):
    command, unit = ("heatbath", "sweeps") if "heatbath" in name else ("hmc", "trajectories")
    directory = directory_of(name, flavours, replica)
    own = {f"{command}.{unit}": total, f"{command}.replica": replica, "output.directory": directory}
    own |= {"quarks[0].flavours": flavours} if flavours else {}
    own |= {"output.save_every": save_every} if save_every else {}
    if name.startswith("tuned-"):
        name, own = name.removeprefix("tuned-"), TUNED | own
    lqcd(command, HERE / f"{name}.cfg", settings=own, stdout=subprocess.DEVNULL, timeout=None)
    return directory


def merge(estimates):
    count = sum(e.size for e in estimates)
    mean = sum(e.mean * e.size for e in estimates) / count
    return mean, math.hypot(*(e.error * e.size for e in estimates)) / count


@cache
def simulate(name, error_goal=4e-4, flavours=None):
    """Extends the replicas until the plaquette is precise enough."""
    total = 300
    while True:
        with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
            directories = list(pool.map(partial(extend, name, flavours, total), range(REPLICAS)))
        replicas = [history_estimates(directory, SKIPPED) for directory in directories]
        merged = {key: merge([replica[key] for replica in replicas]) for key in replicas[0]}
        count = sum(replica["plaquette"].size for replica in replicas)
        if merged["plaquette"][1] <= error_goal:
            print(f"\n{name}: {count} trajectories")
            return merged
        total = SKIPPED + 10 + int(count / REPLICAS * (merged["plaquette"][1] / error_goal) ** 2)


def assert_agree(found, expected):
    sigmas = []
    for key, (value, error) in expected.items():
        sigmas.append(abs(found[key][0] - value) / math.hypot(found[key][1], error, 1e-300))
        print(f"  {key} {found[key][0]:.5f} +- {found[key][1]:.5f}", end=" ")
        print(f"against {value:.5f} +- {error:.5f}: {sigmas[-1]:.1f} sigma")
    assert max(sigmas) < 3


@pytest.mark.parametrize("name", PUBLISHED)
def test_against_tmlqcd(name):
    assert_agree(simulate(name), {**PUBLISHED[name], "exp(-dH)": (1, 0)})


@pytest.mark.parametrize("name", NEWER_ACTIONS)
def test_newer_actions(name):
    expected, error_goal = NEWER_ACTIONS[name]
    assert_agree(simulate(name, error_goal), {**expected, "exp(-dH)": (1, 0)})


@pytest.mark.parametrize("name", ["wilson", "twisted-clover", "twisted-2+1+1"])
def test_tuned_runs(name):
    expected, error_goal = NEWER_ACTIONS.get(name) or (PUBLISHED[name], 4e-4)
    assert_agree(simulate(f"tuned-{name}", error_goal), {**expected, "exp(-dH)": (1, 0)})


def test_a_regulated_ensemble_is_reweighted_to_the_plain_one():
    """The regulator is so large that the ensemble is far off without its factors."""
    plain = {key: simulate("wilson")[key] for key in ("plaquette", "rectangle")}
    assert_agree(simulate("regulated", 6e-4), {**plain, "exp(-dH)": (1, 0)})
    directories = (directory_of("regulated", None, replica) for replica in range(REPLICAS))
    raw = merge([history_estimates(d, SKIPPED, reweights=False)["plaquette"] for d in directories])
    print(f"  without the factors {raw[0]:.5f} +- {raw[1]:.5f}")
    assert abs(raw[0] - plain["plaquette"][0]) > 3 * math.hypot(raw[1], plain["plaquette"][1])


@pytest.mark.parametrize("name", EQUIVALENT)
def test_algorithms_agree(name):
    other, error_goal = EQUIVALENT[name]
    theirs = simulate(other) if other in PUBLISHED else simulate(other, error_goal)
    expected = {key: theirs[key] for key in ("plaquette", "rectangle")}
    assert_agree(simulate(name, error_goal), {**expected, "exp(-dH)": (1, 0)})


def log_determinant(links, mass):
    size = links[..., 0, 0, :].size
    basis = np.eye(size).reshape(size, *links.shape[:4], -1)
    return np.linalg.slogdet(staggered.dirac({1: links}, basis, mass).reshape(size, size))[1]


def staggered_input(flavours):
    return "staggered" if flavours else "staggered-heatbath"


def staggered_ensemble(flavours):
    """The last flavour shifts the plaquette most, so it needs the least precision."""
    return simulate(staggered_input(flavours), 5e-4 if flavours < 4 else 1e-3, flavours)


def shift_by_another_flavour(flavours):
    """How much the weight (det D)^(1/4) moves the plaquette, with its error, on a further replica.
    A higher power would leave all the weight to a few configurations."""
    directory = extend(staggered_input(flavours), flavours, SKIPPED + 3000, REPLICAS, save_every=1)
    all_links = (array(path, "links") for path in sorted(directory.glob("conf.*.h5"))[-3000:])
    pairs = [(reference.plaquette(links), log_determinant(links, 0.5)) for links in all_links]
    plaquettes, logarithms = np.transpose(pairs).reshape(2, 50, -1)  # [block, configuration]
    weights = np.exp((logarithms - logarithms.mean()) / 4)

    def mean_without_each_block(weights):
        above, below = (plaquettes * weights).sum(1), weights.sum(1)
        return (above.sum() - above) / (below.sum() - below)

    jackknife = mean_without_each_block(weights) - mean_without_each_block(np.ones_like(weights))
    return jackknife.mean(), jackknife.std() * math.sqrt(len(jackknife) - 1)


@pytest.mark.parametrize("flavours", [1, 2, 3, 4])
def test_staggered_quarks_against_reweighting_by_the_dense_determinant(flavours):
    fewer, fewer_error = staggered_ensemble(flavours - 1)["plaquette"]
    shift, shift_error = shift_by_another_flavour(flavours - 1)
    expected = fewer + shift, math.hypot(fewer_error, shift_error)
    assert shift > 5 * expected[1]
    assert_agree(staggered_ensemble(flavours), {"plaquette": expected, "exp(-dH)": (1, 0)})


def test_staggered_shifts_keep_the_determinant():
    expected = staggered_ensemble(3)["plaquette"]
    assert_agree(simulate("staggered-split", 1.5e-3), {"plaquette": expected, "exp(-dH)": (1, 0)})
