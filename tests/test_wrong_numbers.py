"""A number that cannot be trusted ends the job, or is marked."""

from itertools import combinations
from pathlib import Path

import h5py
import numpy as np
import pytest

import reference
from harness import NO_LANES, SIZE, array, lqcd, only_error, thorough

RESULT = "props/corr.000007.h5"


def assert_fails(words, settings):
    settings = {"output.propagators": False, **settings}
    assert words in only_error(lqcd("invert", "prop.cfg", settings=settings, code=3))
    assert not Path(RESULT).exists()


def test_correlators_that_overflow():
    reference.write_hdf5("conf.7.h5", reference.random_links(SIZE, 1))
    with h5py.File("source.h5", "w") as file:
        file["source"] = (
            1e120 * np.random.default_rng(1).normal(size=(4, 3, *SIZE[::-1], 4, 3)) + 0j
        )
    assert_fails(
        "a correlator is not finite", {"sources": '({ type = "file"; file = "source.h5"; })'}
    )


def test_singular_fat_links():
    # In two colours, the links of one direction alternate in sign along another. Fat7 averages them
    # across that direction with the weights 1/4, 1/2, 1/4, which gives exactly zero.
    links = reference.unit_links(SIZE)
    links[:, :, ::2, :, 0] = np.diag([-1, -1, 1])
    reference.write_hdf5("conf.7.h5", reference.gauge_transformed(links, 1))
    assert_fails(
        "links singular", {"quarks": '({ action = "staggered"; mass = 0.1; links = "hisq"; })'}
    )


def test_a_staggered_slice_that_misses_its_tolerance():
    reference.write_hdf5("conf.7.h5", reference.random_links(SIZE, 1))
    settings = {"quarks": '({ action = "staggered"; mass = 5; })', "solver.tolerance": 1e-8}
    settings["sources[0].position"] = [0, 0, 0, 3]
    lqcd("invert", "prop.cfg", settings={**settings, "solver.slice_tolerance": 1e-7})
    assert array(RESULT, "meson/meson_0/reliable").all()
    brief = {"solver.slice_tolerance": 1e-6, "solver.max_iterations": 7}
    result = lqcd("invert", "prop.cfg", settings={**settings, **brief})
    assert array(RESULT, "solves/slice_residual").max() > 1e-6
    reliable = array(RESULT, "meson/meson_0/reliable")
    assert reliable[0] and not reliable[4] and "missed solver.slice_tolerance" in result.stderr


@pytest.mark.parametrize("precision", ["double", thorough("mixed")])
def test_a_system_without_a_solution_is_given_up(precision):
    reference.write_hdf5("conf.7.h5", reference.unit_links([2, 2, 2, 4]))
    settings = {"quarks[0].kappa": 0.125, "boundary": [0, 0, 0, 0], "solver.precision": precision}
    assert_fails("may be singular", {**settings, **NO_LANES, "solver.max_iterations": 6000})


def even_sites_sign(links, weight):
    term = np.eye(12, dtype=complex)
    for m, n in combinations(range(4), 2):
        square = [(m, 1), (n, 1), (m, -1), (n, -1)] * 2
        leaves = sum(reference.walk(links, *square[k : k + 4]) for k in range(4))
        strength = (leaves - reference.dagger(leaves)) / 8
        term = term - weight * np.kron(reference.GAMMA[m] @ reference.GAMMA[n], strength)
    is_even = np.indices(links.shape[:4]).sum(0) % 2 == 0
    return np.prod(np.sign(np.linalg.eigvalsh(term[is_even])))


@pytest.mark.parametrize(("csw", "sign"), [(250, 1), (212, -1)])
def test_the_sign_of_the_even_sites_determinant(csw, sign):
    links = reference.unit_links(SIZE)
    links[0, 0, 0, 0] = reference.random_links(SIZE, 1, 9)[0, 0, 0, 0]
    assert even_sites_sign(links, 0.01 * csw) == sign
    reference.write_hdf5("start.h5", links)
    settings = {"hmc.start": "start.h5", "hmc.trajectories": 1, "hmc.length": 1e-9, "hmc.steps": 1}
    settings["quarks"] = f"({{ flavours = 1; kappa = 0.01; csw = {csw}; }})"
    result = lqcd("hmc", "run.cfg", settings={**settings, "hmc.thermalise": 0})
    assert array("run/history.h5", "terms/light.1/sign") == [sign]
    assert ("even sites is negative" in result.stderr) == (sign < 0)
    assert ("even sites was negative" in lqcd("status", "run").stdout) == (sign < 0)
