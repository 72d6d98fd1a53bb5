"""Two dimensions against the exact solution, and three against the limit of weak coupling."""

import math
import shutil
import subprocess
from functools import cache
from pathlib import Path

import numpy as np
import pytest
from scipy.special import iv

import staggered
from harness import array, lqcd

SKIPPED, BLOCKS = 200, 50
LOOPS = (1, 2), (2, 2), (2, 3)


def with_error(values):
    blocks = np.reshape(values, (BLOCKS, -1)).mean(1)
    return blocks.mean(), blocks.std(ddof=1) / math.sqrt(BLOCKS)


def assert_agree(found, expected):
    sigmas = []
    for key, (value, error) in expected.items():
        sigmas.append(abs(found[key][0] - value) / math.hypot(found[key][1], error))
        print(f"\n  {key} {found[key][0]:.6f} +- {found[key][1]:.6f}", end=" ")
        print(f"against {value:.6f} +- {error:.6f}: {sigmas[-1]:.1f} sigma", end="")
    assert max(sigmas) < 3


def simulate(command, size, colours, beta, count, save_every=10**6, quarks="", steps=10):
    """Runs into a directory with the name of the command, and gives the means of its history."""
    total = SKIPPED + count
    own = {
        "heatbath": f"sweeps = {total}; overrelax = 1; seed = 31;",
        "hmc": f"trajectories = {total}; length = 1.5; steps = {steps}; seed = 32;",
    }
    Path("few.cfg").write_text(f"""
        lattice = {{ size = {list(size)}; }};
        gauge = {{ colours = {colours}; beta = {beta}; }};
        {quarks}
        {command} = {{ {own[command]} thermalise = 20; start = "cold"; }};
        output = {{ directory = "{command}"; save_every = {save_every}; }};""")
    lqcd(command, "few.cfg", stdout=subprocess.DEVNULL, timeout=None)
    rows = {
        name: array(f"{command}/history.h5", name)[SKIPPED:]
        for name in ("plaquette", "rectangle", "dH")
    }
    rows["exp(-dH)"] = np.exp(-rows.pop("dH"))
    return {name: with_error(values) for name, values in rows.items()}


def saved(directory, kind):
    paths = sorted(Path(directory).glob(f"{kind}.*.h5"))
    return [path for path in paths if int(path.name.split(".")[1]) > SKIPPED]


def wilson_loops(directory):
    Path("loops.cfg").write_text(f"""
        configurations = ["{directory}/conf.*.h5"];
        wilson_loops = {{ size = [2, 3]; }};
        output = {{ directory = "{directory}-loops"; }};""")
    lqcd("measure", "loops.cfg", stdout=subprocess.DEVNULL, timeout=None)
    loops = np.array([array(path, "wilson_loops") for path in saved(f"{directory}-loops", "gauge")])
    return {f"{r}x{t}": with_error(loops[:, r - 1, t - 1]) for r, t in LOOPS}


@cache
def exact_plaquette(colours, beta):
    """d ln Z / d beta, with Z = sum_q det I_(q + i - j)(beta / N)."""

    def log_z(beta):
        orders = np.subtract.outer(range(colours), range(colours))
        return math.log(sum(np.linalg.det(iv(q + orders, beta / colours)) for q in range(-30, 31)))

    return (log_z(beta + 1e-4) - log_z(beta - 1e-4)) / 2e-4


@pytest.mark.parametrize("command", ["heatbath", "hmc"])
@pytest.mark.parametrize(("colours", "beta"), [(2, 4.0), (3, 12.0), (4, 12.0)])
def test_two_dimensions_against_the_exact_solution(colours, beta, command):
    """A loop is the plaquette to the power of its area. The torus changes that by about 1e-20."""
    found = simulate(command, (12, 12), colours, beta, 2000, save_every=4) | wilson_loops(command)
    areas = {"plaquette": 1, "rectangle": 2} | {f"{r}x{t}": r * t for r, t in LOOPS}
    expected = {key: (exact_plaquette(colours, beta) ** area, 0) for key, area in areas.items()}
    assert_agree(found, expected | ({"exp(-dH)": (1, 0)} if command == "hmc" else {}))


@pytest.mark.parametrize(("colours", "beta"), [(2, 5.0), (3, 12.0)])
def test_three_dimensions_by_heatbath_and_by_hmc(colours, beta):
    by_heatbath, by_hmc = (
        simulate(command, (6, 6, 6), colours, beta, 2000, save_every=4) | wilson_loops(command)
        for command in ("heatbath", "hmc")
    )
    assert_agree(by_hmc, by_heatbath | {"exp(-dH)": (1, 0)})


@pytest.mark.parametrize("colours", [2, 3, 4])
def test_three_dimensions_at_weak_coupling(colours):
    """Each of the 2 (V - 1) transverse modes of a generator has the action 1/2, and each of its
    three constant modes has from 1/4 to 1/2. The next order is below 2e-4 of the whole."""
    beta, volume = 2000.0 * colours**2, 8**3
    mean, error = simulate("heatbath", (8, 8, 8), colours, beta, 2000)["plaquette"]
    unit = (colours**2 - 1) / (3 * beta)
    found = {"(1 - plaquette) 3 beta / (N^2 - 1)": ((1 - mean) / unit, error / unit)}
    assert_agree(found, dict.fromkeys(found, (1, 0.5 / volume)))


def test_three_dimensions_against_the_series_of_su3():
    """The series is for an infinite volume, from which the constant modes make this one differ."""
    beta, volume = 60.0, 12**3
    deficit = 8 / (3 * beta) + 1.9513 / beta**2 + 6.86 / beta**3
    expected = {"plaquette": (1 - deficit, 0.5 * deficit / volume)}
    assert_agree(simulate("heatbath", (12, 12, 12), 3, beta, 1000), expected)


def log_determinant(links, mass):
    size = links[..., 0, 0, :].size
    basis = np.eye(size).reshape(size, *links.shape[:4], -1)
    return np.linalg.slogdet(staggered.dirac({1: links}, basis, mass).reshape(size, size))[1]


def reweighted(values, logarithms):
    """The mean with the weights exp(logarithms), and its jackknife error."""
    weights = np.exp(logarithms - logarithms.mean())
    above, below = (own.reshape(BLOCKS, -1).sum(1) for own in (values * weights, weights))
    jackknife = (above.sum() - above) / (below.sum() - below)
    return jackknife.mean(), jackknife.std() * math.sqrt(BLOCKS - 1)


def with_another_flavour(directory):
    """The plaquette of a run, reweighted. det D stands for two flavours, and a higher power than
    its root would leave all the weight to a few configurations."""
    plaquettes = array(f"{directory}/history.h5", "plaquette")[SKIPPED:]
    all_links = (array(path, "links") for path in saved(directory, "conf"))
    logarithms = np.array([log_determinant(links, 0.3) for links in all_links])
    shutil.rmtree(directory)
    return reweighted(plaquettes, logarithms / 2)


@pytest.mark.parametrize("size", [(4, 4), (2, 2, 4)])
def test_staggered_quarks_against_reweighting_by_the_dense_determinant(size):
    fewer = simulate("heatbath", size, 2, 1.5, 4000, save_every=1)["plaquette"]
    for flavours, directory, save_every in ((1, "heatbath", 1), (2, "hmc", 10**6)):
        expected = with_another_flavour(directory)
        assert expected[0] - fewer[0] > 5 * expected[1]
        quarks = f'quarks = ( {{ action = "staggered"; mass = 0.3; flavours = {flavours}; }} );'
        found = simulate("hmc", size, 2, 1.5, 2500, save_every, quarks, steps=6)
        assert_agree(found, {"plaquette": expected, "exp(-dH)": (1, 0)})
        fewer = found["plaquette"]
