"""Tuning, lanes and batches change the speed, and not the result."""

from pathlib import Path

import numpy as np
import pytest

import reference
from hadrons import load_correlators
from harness import NO_LANES, SIZE, array, default_device, lqcd, size_after, thorough

PROPAGATOR = "prop.000007.light.0.h5"


def invert(name, ranks=1, size=SIZE, **settings):
    """The propagator, and what the job printed."""
    reference.write_hdf5("conf.7.h5", reference.random_links(size, 1))
    settings["output.directory"] = name
    result = lqcd("invert", "prop.cfg", settings=settings, ranks=ranks)
    return array(f"{name}/{PROPAGATOR}", "propagator"), result.stdout


def memory_for(own_bytes):
    return {"device.memory": own_bytes / 1e9 + (0.57 if default_device()["type"] == "gpu" else 0)}


def test_empty_warm_and_forced_tuning_give_the_same_chain():
    """The lattice is just large enough to be tuned, and to have several orders of its sites."""
    settings = {"lattice.size": [4, 32, 16, 4], "hmc.trajectories": 1, "hmc.steps": 1}
    settings |= {"quarks[0].kappa": 0.02, "hmc.thermalise": 1, "gauge.action": "wilson"}
    settings["output.save_every"] = 1

    def chain(name, **more):
        own = settings | more | {"output.directory": name}
        lqcd("hmc", "run.cfg", settings=own, environment={"LQCD_CACHE": "cache"})
        return array(f"{name}/conf.000001.h5", "links").tobytes()

    def tunings():
        return {p: p.stat().st_ino for p in Path("cache").iterdir() if p.stat().st_size < 100}

    expected = chain("forced 1", **{"device.tuning": 1})
    assert not tunings()
    assert chain("empty") == expected
    stored = tunings()
    assert stored
    assert chain("warm") == expected
    assert tunings().items() >= stored.items()
    for choice in range(2, 6):
        assert chain(f"forced {choice}", **{"device.tuning": choice}) == expected


@pytest.mark.parametrize("precision", ["mixed", thorough("single")])
def test_tuning_changes_no_bit_of_a_propagator(precision):
    settings = {"solver.precision": precision}
    expected, _ = invert("tuned", **settings)
    for choice in range(1, 6):
        found, _ = invert(f"forced {choice}", **settings, **{"device.tuning": choice})
        assert (found == expected).all()


def test_lanes_change_no_bit():
    assert (invert("with")[0] == invert("without", **NO_LANES)[0]).all()


def test_a_block_that_is_large_enough_for_lanes_and_overlap():
    """Its rows fill whole vectors, and it has interior tiles between the halos in z and t."""
    size = [16, 4, 8, 16]
    settings = {"lattice.grid": [1, 1, 1, 2], "lattice.self_exchange": [0, 0, 1, 0]}
    propagator, _ = invert("large", 2, size, **settings, **{"quarks[0].kappa": 0.08})
    links = reference.random_links(size, 1)
    assert reference.residuals(links, propagator, [0] * 4, kappa=0.08).max() < 1e-12


def test_short_memory_gives_smaller_batches():
    expected, ample = invert("ample")
    limit = 0.7 * size_after("device memory per rank", ample)
    found, short = invert("short", **memory_for(limit), **NO_LANES)
    assert "at once" not in ample and "4 columns are solved at once" in short
    assert size_after("device memory per rank", short) < limit
    assert np.abs(found - expected).max() < 1e-11
    nucleons = [array(f"{d}/corr.000007.h5", "baryon/baryon_0/corr") for d in ("short", "ample")]
    assert nucleons[0] == pytest.approx(nucleons[1], rel=1e-7)


def test_without_room_for_a_whole_propagator_there_are_pions_or_a_refusal():
    invert("ample")
    settings = memory_for(2.6e6) | NO_LANES
    result = lqcd("invert", "prop.cfg", settings=settings)
    assert "only pions are computed" in result.stderr
    (pion,) = load_correlators("props/corr.000007.h5")
    assert pion["corr"] == pytest.approx(array("ample/corr.000007.h5", "meson/meson_0/corr"))
    lqcd("invert", "prop.cfg", settings=settings | {"correlators": "{}"}, code=5)


@pytest.mark.parametrize("ranks", [1, 2])
def test_the_rectangle_force_has_the_same_bits_with_and_without_stored_staples(ranks):
    def run(name, more):
        settings = {"quarks": "()", "hmc.trajectories": 2, "output.directory": name} | more
        result = lqcd("hmc", "run.cfg", "--profile", settings=settings, ranks=ranks)
        return array(f"{name}/conf.000002.h5", "links"), result.stdout + result.stderr

    expected, ample = run("ample", {})
    found, short = run("short", memory_for(6e6))
    assert "store_staples" in ample and "store_staples" not in short
    assert (found == expected).all()
