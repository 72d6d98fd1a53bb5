"""The multigrid in `lqcd invert` and `lqcd hmc`. tests/unit has its operators."""

import re

import numpy as np
import pytest

import reference
from hadrons import load_correlators
from harness import NO_DEVICE, ROOT, SIZE, array, attributes, lqcd, only_error, size_after, thorough

LINKS = reference.random_links(SIZE, 1, spread=0.2)
CORR = "props/corr.000007.h5"

# As in the unit tests, whose kernels they then share.
MULTIGRID = {"solver.method": "multigrid", "multigrid.vectors": [8], "multigrid.passes": 1}


@pytest.fixture(autouse=True)
def configuration(workplace):
    reference.write_hdf5("conf.7.h5", LINKS)


def assert_solves(kappa):
    propagator = array("props/prop.000007.light.0.h5", "propagator")
    assert reference.residuals(LINKS, propagator, [0] * 4, kappa=kappa).max() < 1e-12


def assert_agrees_with_krylov(physics, own, ranks=1):
    result = lqcd("invert", "prop.cfg", settings=physics | MULTIGRID | own, ranks=ranks)
    assert result.stdout.count("multigrid for quark") == result.stdout.count("for quark light") == 1
    assert "multigrid" not in result.stderr
    assert_solves(0.13)
    lqcd("invert", "prop.cfg", settings=physics | {"output.directory": "plain"})
    plain = "plain/corr.000007.h5"
    for found, expected in zip(load_correlators(CORR), load_correlators(plain), strict=True):
        assert found["per_source"] == pytest.approx(expected["per_source"], abs=1e-9)
    assert array(CORR, "solves/iterations").sum() < array(plain, "solves/iterations").sum() / 2


@pytest.mark.parametrize(
    ("grid", "own"),
    [
        ([1, 1, 1, 2], {}),
        thorough([2, 1, 1, 2], {}),
        thorough([1, 3, 1, 1], {}),
        thorough([1, 1, 1, 1], {"multigrid": "{}"}),
        thorough([1, 1, 1, 1], {"solver.precision": "double"}),
        thorough([1, 1, 1, 2], {"multigrid": "{ levels = 3; blocks = [2, 3, 2, 1]; }"}),
    ],
    ids=str,
)
def test_it_gives_the_krylov_correlators(grid, own):
    assert_agrees_with_krylov(
        {"quarks[0].kappa": 0.13}, own | {"lattice.grid": grid}, np.prod(grid)
    )


def test_one_setup_serves_all_quarks_and_sources():
    quarks = [
        '{ name = "s"; kappa = 0.11; boundary = [0.5, 0.0, 0.0, 1.0]; }',
        "{ kappa = 0.13; }",
        '{ name = "u"; kappa = 0.12; mu = 0.01; }',
        '{ name = "b"; kappa = 0.12; mu = 4.0; }',
    ]
    assert_agrees_with_krylov({"quarks": f"({', '.join(quarks)})", "sources[0].count": 2}, {})


HOPELESS = MULTIGRID | {
    "multigrid.smoothing": 1,
    "multigrid.coarse_tolerance": 0.9,
    "multigrid.passes": 0,
    "quarks[0].kappa": 0.17,
}


def test_a_poor_setup_is_improved_and_then_given_up():
    result = lqcd("invert", "prop.cfg", settings=HOPELESS)
    assert "improved its setup 1 times" in result.stderr
    assert "fell back to a Krylov method" in result.stderr
    assert_solves(0.17)


@pytest.mark.thorough
def test_a_setup_that_has_failed_twice_is_not_tried_again():
    three = HOPELESS | {"sources[0].count": 3}
    notices = lqcd("invert", "prop.cfg", settings=three).stderr
    assert (notices.count("improved its setup"), notices.count("fell back to a Krylov")) == (2, 3)
    plain = {"solver.method": "auto", "output.directory": "plain"}
    lqcd("invert", "prop.cfg", settings=three | plain)
    wasted = array(CORR, "solves/iterations") - array("plain/corr.000007.h5", "solves/iterations")
    assert wasted[0, 0].all() and not wasted[0, 2].any()


def test_the_setup_is_improved_for_the_quark_that_was_slow():
    quarks = '({ kappa = 0.13; }, { name = "b"; kappa = 0.05; })'
    poor = {"multigrid.smoothing": 1, "multigrid.passes": 0, "sources[0].count": 2}
    result = lqcd("invert", "prop.cfg", settings=MULTIGRID | poor | {"quarks": quarks})
    assert re.findall(r"quark (.*): the multigrid", result.stderr) == ["light, source 1"]


def test_the_limit_on_iterations_holds():
    result = lqcd("invert", "prop.cfg", settings=MULTIGRID | {"solver.max_iterations": 2}, code=3)
    assert "did not converge within solver.max_iterations = 2" in only_error(result)
    assert "fell back" not in result.stderr


def test_unit_links_whose_low_modes_are_degenerate():
    reference.write_hdf5("conf.7.h5", reference.unit_links(SIZE))
    result = lqcd("invert", "prop.cfg", settings=MULTIGRID | {"multigrid.passes": 6})
    assert "fell back" not in result.stderr
    assert array(CORR, "solves/true_residual").max() < 1e-12


def test_the_forecast_counts_it():
    settings = MULTIGRID | {"device.type": "cpu"}
    forecast = lqcd("invert", "prop.cfg", "--dry-run", settings=settings).stdout
    real, memory = lqcd("invert", "prop.cfg", settings=settings).stdout, "device memory per rank"
    assert size_after(memory, forecast) == pytest.approx(size_after(memory, real), rel=0.15)


def planned(size, **settings):
    reference.write_hollow_ildg("hollow", size)
    settings["configurations"] = ["hollow"]
    return lqcd("invert", "prop.cfg", "--dry-run", settings=settings, environment=NO_DEVICE).stdout


@pytest.mark.parametrize(
    ("size", "settings", "plan"),
    [
        (
            [32, 32, 32, 64],
            {},
            "4x4x4x4 blocks of 24 vectors(, then 2x2x2x2 blocks of 24 vectors){2}$",
        ),
        (
            [24, 24, 24, 48],
            {"lattice.grid": [1, 1, 2, 2]},
            "4x4x3x4 blocks of 24 vectors, then 3x3x2x3 blocks of 32 vectors",
        ),
        ([8, 8, 8, 8], {}, "4x4x4x4 blocks of 24 vectors$"),
        ([32, 32, 32, 64], {"device.memory": 17}, "4x4x4x4 blocks of 8 vectors"),
        (
            [32, 32, 32, 64],
            {"multigrid": "{ levels = 2; blocks = [4, 4, 2, 8]; vectors = 32; }"},
            "4x4x2x8 blocks of 32 vectors$",
        ),
    ],
)
def test_the_hierarchy_follows_lattice_grid_memory_and_input(size, settings, plan):
    out = planned(size, **{"solver.method": "multigrid"}, **settings)
    assert re.search(f"^# multigrid: {plan}", out, re.M)


@pytest.mark.parametrize(
    ("size", "settings", "is_candidate"),
    [
        ([32, 32, 32, 64], {}, True),
        ([22, 22, 22, 44], {}, False),
        ([8, 8, 8, 16], {}, False),
        ([32, 32, 32, 64], {"device.memory": 30}, False),
        ([32, 32, 32, 64], {"device.type": "cpu"}, False),
    ],
)
def test_auto_considers_it_only_where_it_can_pay(size, settings, is_candidate):
    assert ("# multigrid" in planned(size, **settings)) == is_candidate


@pytest.mark.parametrize(
    ("size", "settings", "words"),
    [
        ([2, 2, 2, 4], {}, "solver.method: level 1 cannot be blocked: a rank's 2x2x2x4 sites"),
        (
            SIZE,
            {"multigrid.blocks": [4, 3, 2, 2]},
            "4 sites in x do not make an even number of blocks of 4",
        ),
        (SIZE, {"multigrid.vectors": 7}, "an even number up to 32"),
        (SIZE, {"multigrid.levels": 3}, "level 2 cannot be blocked"),
        (SIZE, {"multigrid": "{ levels = 2; vectors = [8, 8]; }"}, "only one entry"),
    ],
)
@pytest.mark.parametrize("job", [("invert", "prop.cfg"), ("hmc", "run.cfg")])
def test_impossible_hierarchies_are_refused(job, size, settings, words):
    reference.write_empty_hdf5("conf.7.h5", size)
    settings = settings | {"solver.method": "multigrid", "lattice.size": size}
    assert words in only_error(lqcd(*job, settings=settings, code=2))


@pytest.mark.parametrize(
    ("quark", "ranks"),
    [("", 1), thorough("mu = 0.05; csw = 1.0; flavours = 4;", 1), thorough("", 2)],
)
def test_the_hmc_has_the_same_chain_restarts_exactly_and_is_reversible(quark, ranks):
    def run(directory, total, settings):
        own = {"hmc.trajectories": total, "output.directory": directory, "hmc.start": "conf.7.h5"}
        own |= {"quarks": f"({{ kappa = 0.13; hasenbusch = [1.0]; {quark} }})", "hmc.length": 0.2}
        own |= {"solver.force_tolerance": 1e-10}
        return lqcd("hmc", "run.cfg", settings=own | settings, ranks=ranks)

    run("plain", 2, {})
    log = run("whole", 2, MULTIGRID | {"hmc.reversibility_every": 1}).stdout
    assert "term light.0 is solved by multigrid" in log and "light.1 is solved" not in log
    for total in (1, 2):
        run("parts", total, MULTIGRID)
    plain, whole, parts = (
        array(f"{d}/conf.000002.h5", "links") for d in ("plain", "whole", "parts")
    )
    assert (whole == parts).all()
    assert np.abs(whole - plain).max() < 1e-8
    assert array("whole/history.h5", "dH") == pytest.approx(
        array("plain/history.h5", "dH"), abs=1e-6
    )
    assert array("whole/history.h5", "reversibility/links").max() < 1e-10
    own, krylov = (array(f"{d}/history.h5", "terms/light.0/iterations") for d in ("whole", "plain"))
    assert (own < krylov / 2).all()
    assert array("whole/history.h5", "terms/light.0/multigrid_refreshes").shape == (2,)


def run_hmc(directory, settings, total=1, ranks=1):
    own = {"hmc.trajectories": total, "output.directory": directory, "hmc.start": "conf.7.h5"}
    own |= {"hmc.length": 0.2, "hmc.steps": 1, "hmc.integrator": "force-gradient"}
    own |= {"multigrid.vectors": [8], "multigrid.passes": 1, "hmc.thermalise": 0}
    return lqcd("hmc", "run.cfg", settings=own | settings, ranks=ranks)


def terms_by_multigrid(log):
    return re.findall(r"term (.*): uses the multigrid", log)


def assert_same_dH(directory, expected):
    found = array(f"{directory}/history.h5", "dH")
    assert found == pytest.approx(array(f"{expected}/history.h5", "dH"), abs=1e-5)


@pytest.mark.parametrize("ranks", [1, thorough(2)])
def test_auto_gives_it_the_slow_terms_by_a_rule_that_a_restart_repeats(ranks):
    physics = {"quarks": "({ kappa = 0.13; hasenbusch = [0.3, 30.0]; })"}
    eager = physics | {"multigrid.threshold": 2}
    assert not terms_by_multigrid(run_hmc("plain", physics, 2, ranks).stdout)
    log = run_hmc("whole", eager | {"hmc.reversibility_every": 2}, 2, ranks).stdout
    assert terms_by_multigrid(log) == ["light.0", "light.1"]
    for total in (1, 2):
        run_hmc("parts", eager, total, ranks)
    whole, parts = (array(f"{d}/conf.000002.h5", "links") for d in ("whole", "parts"))
    assert (whole == parts).all()
    assert_same_dH("whole", "plain")
    assert abs(array("whole/history.h5", "reversibility/dH")[1]) < 1e-6
    solves = [array("whole/history.h5", f"terms/light.{i}/multigrid_solves") for i in range(3)]
    assert solves[0].all() and solves[1].all() and not solves[2].any()


def test_a_takeover_lasts_from_the_end_of_thermalisation_until_the_threshold_changes():
    def stored(number):
        return attributes(f"run/conf.{number:06}.h5").get("multigrid_shift.light")

    settings = {"quarks": "({ kappa = 0.13; })", "hmc.thermalise": 1, "output.save_every": 1}
    run_hmc("run", settings | {"multigrid.threshold": 2}, 2)
    run_hmc("run", settings | {"multigrid.threshold": 2}, 3)
    run_hmc("run", settings | {"multigrid.threshold": 100}, 4)
    assert stored(1) is None and list(stored(3)) == [0, 2] and stored(4) is None
    iterations, solves = (
        array("run/history.h5", f"terms/light.0/{name}")
        for name in ("iterations", "multigrid_solves")
    )
    assert list(solves > 0) == [True, True, True, False]
    assert iterations[2] < iterations[1] - 20, "CG was tried again"


@pytest.mark.parametrize(
    ("settings", "cause"),
    [
        ({"solver.method": "cg", "multigrid.threshold": 2}, "the multigrid needs"),
        ({"device.memory": 0.577, "multigrid.threshold": 2}, "the multigrid would not fit"),
        ({"solver.gradient_tolerance": 1e-5}, "no level's integrator"),
    ],
)
def test_a_key_without_effect_gets_a_notice(settings, cause):
    own = {"quarks": "({ kappa = 0.13; })"} | settings
    notices = lqcd("hmc", "run.cfg", "--dry-run", settings=own).stderr
    assert f"has no effect, since {cause}" in notices


def test_it_takes_other_quarks_and_the_smallest_poles():
    quarks = '({ kappa = 0.13; }, { name = "s"; kappa = 0.128; flavours = 1; })'
    physics = {"quarks": quarks, "solver.rational_error": 1e-3, "hmc.integrator": "leapfrog"}
    run_hmc("plain", physics)
    log = run_hmc("eager", physics | {"multigrid.threshold": 0.5}).stdout
    assert terms_by_multigrid(log) == ["light.0", "s.0"]
    assert_same_dH("eager", "plain")


@pytest.mark.parametrize(
    ("settings", "is_candidate"),
    [
        ({}, True),
        ({"lattice.size": [8, 8, 8, 16]}, False),
        ({"device.memory": 8}, False),
        ({"solver.method": "cg"}, False),
    ],
)
def test_a_dry_run_says_whether_the_hmc_may_take_it(settings, is_candidate):
    physical = ROOT / "configs/physical.cfg"
    out = lqcd("hmc", physical, "--dry-run", settings=settings, environment=NO_DEVICE).stdout
    assert ("the multigrid takes over" in out) == is_candidate
    assert size_after("device memory per rank", out) < 30e9
