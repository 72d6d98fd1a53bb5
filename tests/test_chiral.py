"""Domain-wall and overlap quarks, against dense matrices, Bridge++ and the index theorem."""

import re
import signal
from pathlib import Path

import numpy as np
import pytest

import chiral
import dense
import hadrons
import reference
from dense import TINY
from harness import (
    LQCD,
    NO_LANES,
    SHARED_DATA,
    array,
    attributes,
    finish,
    lqcd,
    only_error,
    overrides,
    real_files,
    size_after,
    start,
    thorough,
    wait_for_line,
)

LINKS = reference.random_links(TINY, 5)
RESULT = "props/corr.000007.h5"
SHAMIR = {"action": "domain-wall", "mass": 0.1, "height": 1.6, "slices": 4}
MOEBIUS = SHAMIR | {"b": 1.5, "c": 0.5}
OVERLAP = {"action": "overlap", "mass": 0.2, "height": 1.6}
PIONS = {"correlators": "{ mesons = []; baryons = []; }"}
PROPAGATORS = {"output.propagators": True}


def group(quark, name):
    keys = " ".join(f"{key} = {value!r};" for key, value in quark.items()).replace("'", '"')
    return f'{{ name = "{name}"; {keys} }}'


def prepare(links, quarks, settings):
    """The quarks are named q0, q1 and so on."""
    if links is not None:
        reference.write_hdf5("conf.7.h5", links)
    Path("job.cfg").write_text('configurations = ["conf.7.h5"];\n')
    groups = ", ".join(group(quark, f"q{i}") for i, quark in enumerate(quarks))
    return {"quarks": f"({groups})", **NO_LANES, **settings}


def invert(quarks, settings, *flags, links=LINKS, **options):
    settings = prepare(links, quarks, {"solver.tolerance": 1e-12} | settings)
    return lqcd("invert", "job.cfg", *flags, settings=settings, **options)


def measure(links, quark, settings, **options):
    return lqcd("measure", "job.cfg", settings=prepare(links, [quark], settings), **options)


def couplings(quark):
    return {key: value for key, value in quark.items() if key != "action"}


def propagator(quark=0):
    return hadrons.load_propagator(f"props/prop.000007.q{quark}.0.h5")


def correlator(kind, number=0, path=RESULT):
    return array(path, f"{kind}/{kind}_{number}/corr").real


def slice_norms(field):
    return (abs(field) ** 2).reshape(len(field), -1).sum(1)


def on_grid(grid):
    return {"lattice.grid": grid}, {"ranks": int(np.prod(grid))}


@pytest.mark.parametrize(
    ("quark", "settings", "grid"),
    [
        (MOEBIUS, {}, [1, 1, 1, 1]),
        (SHAMIR, {}, [1, 1, 1, 1]),
        thorough(MOEBIUS | {"mass": -0.01}, {"solver.precision": "single"}, [1, 1, 1, 2]),
    ],
    ids=str,
)
def test_domain_wall_propagators(quark, settings, grid):
    """This lattice fills only half a tile."""
    split, options = on_grid(grid)
    invert([quark], PIONS | PROPAGATORS | settings | split, **options)
    walls, midpoint = (
        chiral.from_origin(LINKS, s) for s in chiral.domain_wall(LINKS, **couplings(quark))
    )
    assert abs(propagator() - walls).max() < 1e-10
    assert correlator("midpoint") == pytest.approx(slice_norms(midpoint), rel=1e-9)
    assert attributes(RESULT, "quarks/q0")["slices"] == 4


@pytest.mark.parametrize(
    ("settings", "grid"),
    [({}, [1, 1, 1, 1]), thorough({"solver.precision": "double"}, [1, 1, 1, 2])],
    ids=str,
)
def test_overlap_propagators(settings, grid):
    """Two masses share one sign function."""
    split, options = on_grid(grid)
    quarks = [OVERLAP | {"mass": mass} for mass in (0.0, 1.5)]
    result = invert(quarks, PIONS | PROPAGATORS | settings | split, **options)
    assert result.stdout.count("sign function") == 1
    for i, quark in enumerate(quarks):
        expected = chiral.from_origin(LINKS, chiral.overlap(LINKS, **couplings(quark)))
        assert abs(propagator(i) - expected).max() < 1e-10


def test_the_error_of_the_sign_function_is_as_stated():
    """S - S_exact = -S (height - mass / 2) gamma5 (sign - sign_exact) S_exact"""
    quark = OVERLAP | {"mass": 1.0}
    invert([quark | {"sign_tolerance": 1e-5, "modes": 4}], PIONS | PROPAGATORS)
    exact = chiral.overlap(LINKS, **couplings(quark))
    source = np.eye(len(exact))[:, :12]
    found = propagator().reshape(-1, 12)
    errors = np.linalg.norm(np.linalg.solve(exact, found) - source, axis=0)
    errors /= 1.1 * np.linalg.norm(found, axis=0)
    stated = array(RESULT, "solves/sign_error").item()
    assert stated / 3 < errors.max() <= stated <= 1e-5


@pytest.mark.thorough
def test_hadrons_of_mixed_quarks_on_stout_links():
    stout = {"stout": "@"}
    quarks = [MOEBIUS | stout, OVERLAP | stout, {"kappa": 0.12}]
    settings = prepare(LINKS, quarks, PROPAGATORS | {"correlators.pairs": '["all"]'})
    settings["quarks"] = settings["quarks"].replace('"@"', "{ rho = 0.1; steps = 1; }")
    lqcd("invert", "job.cfg", settings=settings)
    u = np.stack([reference.staples(LINKS, mu, range(4)) for mu in range(4)], axis=4)
    turn = reference.traceless_antihermitian(0.1 * u @ reference.dagger(LINKS))
    links = reference.exponential(turn) @ LINKS
    walls = chiral.from_origin(links, chiral.domain_wall(links, **couplings(MOEBIUS))[0])
    exact = chiral.from_origin(links, chiral.overlap(links, **couplings(OVERLAP)))
    found = hadrons.load_correlators(RESULT)
    rho = hadrons.only(found, quarks="q0 q1", gamma_snk="GammaX", gamma_src="GammaX")
    expected = hadrons.meson_density(walls, exact, "GammaX", "GammaX").sum((1, 2, 3))
    assert rho["corr"] == pytest.approx(expected, rel=1e-7)
    for name, s in (("q0", walls), ("q1", exact)):
        nucleon = hadrons.only(found, quarks=f"{name} {name} {name}", baryon="nucleon", parity="+")
        expected = hadrons.baryon_densities(s)["nucleon", "+"].sum((1, 2, 3))
        assert nucleon["corr"] == pytest.approx(expected, rel=1e-7)


def test_midpoints_follow_their_sources():
    """The axial Ward identity ties each to the propagator at its source."""
    sources = "({ position = [0, 0, 0, 0]; }, { position = [1, 0, 1, 3]; })"
    invert([{"kappa": 0.1}, MOEBIUS], PIONS | PROPAGATORS | {"sources": sources})
    midpoints = array(RESULT, "midpoint/midpoint_0/per_source").real
    pions = array(RESULT, "meson/meson_1/per_source").real
    s = hadrons.load_propagator("props/prop.000007.q1.1.h5")
    assert (0.1 * pions[1] + midpoints[1]).sum() == pytest.approx(
        np.einsum("iaia", s[3, 1, 0, 1]).real, rel=1e-9
    )
    assert list(midpoints.argmax(1)) == [0, 0]
    assert attributes(RESULT, "midpoint/midpoint_0")["quarks"][0] == b"q1 q1"


@pytest.mark.thorough
def test_the_residual_mass_falls_with_the_slices():
    """More slices than a field may have columns, too."""
    links = reference.random_links(TINY, 5, spread=0.2)
    invert([MOEBIUS | {"slices": slices} for slices in (4, 8, 34)], PIONS, links=links)
    masses = [correlator("midpoint", k)[2] / correlator("meson", k)[2] for k in range(3)]
    assert masses[0] > 3 * masses[1] > 300 * masses[2] > 0


@pytest.mark.thorough
def test_time_slices_meet_their_own_tolerance():
    links = np.tile(LINKS, (6, 1, 1, 1, 1, 1, 1))
    quarks = [SHAMIR | {"mass": 0.5}, OVERLAP | {"mass": 1.5}]
    invert(quarks, PIONS | {"solver": "{ tolerance = 1e-3; slice_tolerance = 1e-4; }"}, links=links)
    assert array(RESULT, "solves/slice_residual").max() <= 1e-4


@pytest.mark.thorough
def test_times_that_the_sign_function_spoils_are_not_reliable():
    """Free quarks also make the modes degenerate, and this tolerance has them found in 32 bit."""
    links = np.tile(reference.unit_links(TINY), (6, 1, 1, 1, 1, 1, 1))
    quark = OVERLAP | {"mass": 1.2, "height": 1.2, "modes": 2}
    invert([quark, quark | {"sign_tolerance": 1e-5}], PIONS, links=links)
    assert array(RESULT, "meson/meson_0/reliable").all()
    reliable = array(RESULT, "meson/meson_1/reliable") == 1
    deviation = abs(correlator("meson", 1) / correlator("meson", 0) - 1)
    assert deviation[reliable].max() < 2e-4 < deviation.max()


BRIDGE = {
    "shamir": (SHAMIR | {"slices": 8}, 0.434204939377926, 0.02317963802, 1e-9),
    "moebius": (MOEBIUS | {"slices": 8}, 0.435052428395750, 0.02499088442, 1e-9),
    "overlap": (OVERLAP | {"boundary": [0, 0, 0, 0]}, 1.3611740372403, None, 1e-7),
}


@pytest.mark.thorough
@pytest.mark.parametrize("case", BRIDGE)
def test_against_bridge_plus_plus(case):
    real_files()
    quark, at_source, halfway, tolerance = BRIDGE[case]
    settings = {"configurations": [SHARED_DATA / "bridgepp_conf_04040408.txt"]}
    settings |= {"lattice.size": [4, 4, 4, 8], "solver.tolerance": tolerance / 100}
    invert([quark], PIONS | settings)
    (path,) = Path("props").glob("corr.*")
    pion = correlator("meson", path=path)
    assert pion[0] == pytest.approx(at_source, rel=tolerance)
    assert halfway is None or pion[4] == pytest.approx(halfway, rel=tolerance)


@pytest.mark.thorough
def test_a_job_that_was_stopped_gives_the_same_bits():
    quarks = [MOEBIUS, OVERLAP]
    settings = PIONS | {"sources": "({ random = true; count = 3; })", "seed": 1}
    invert(quarks, settings | {"output.directory": "whole"})
    settings = prepare(None, quarks, {"solver.tolerance": 1e-12} | settings)
    job = start(LQCD, "invert", "job.cfg", *overrides(settings))
    wait_for_line(job, "  quark q0, source 1")
    job.send_signal(signal.SIGTERM)
    assert "results for 0 of 1" in finish(job).stdout
    assert "continuing after" in lqcd("invert", "job.cfg", settings=settings).stdout
    for name in ("meson/meson_1/per_source", "midpoint/midpoint_0/per_source", "solves/sign_error"):
        assert (array(RESULT, name) == array("whole/corr.000007.h5", name)).all()


@pytest.mark.parametrize("quark", [MOEBIUS, OVERLAP], ids=lambda quark: quark["action"])
def test_a_dry_run_foretells_the_memory(quark):
    foretold = size_after("device memory", invert([quark], PIONS, "--dry-run").stdout)
    assert size_after("device memory", invert([quark], PIONS).stdout) == pytest.approx(
        foretold, rel=0.15
    )


def test_the_spectrum_of_each_chirality():
    measure(LINKS, OVERLAP, {"index": "{}"})
    sign, gamma5 = chiral.sign(LINKS, 1.6), np.diag(dense.gamma5(LINKS)).real
    for name, chirality in (("plus", 1), ("minus", -1)):
        block = sign[np.ix_(gamma5 == chirality, gamma5 == chirality)]
        expected = np.linalg.eigvalsh(chirality * block)[:2] / 2 + 0.5
        assert array("gauge/gauge.000007.h5", f"index/q0/{name}") == pytest.approx(
            expected, abs=1e-6
        )
    assert attributes("gauge/gauge.000007.h5", "index/q0")["index"] == 0


@pytest.mark.thorough
@pytest.mark.parametrize(
    ("fluxes", "boundary", "pairs"), [((1, 1), 1, 0), ((1, -1), 0, 2)], ids=str
)
def test_the_index_of_a_constant_flux(fluxes, boundary, pairs):
    """If it is periodic, the third colour is free, and has two zero modes of each chirality."""
    links = reference.gauge_transformed(chiral.constant_flux([4, 4, 4, 4], *fluxes), 1)
    charge = round(reference.densities(links)[1].sum())
    assert abs(charge) == 2
    quark = OVERLAP | {"height": 1.2, "boundary": [0, 0, 0, boundary], "modes": 4}
    measure(links, quark, {"index.tolerance": 1e-4})
    found = attributes("gauge/gauge.000007.h5", "index/q0")
    assert found["index"] == charge
    assert sorted(found["zero_modes"]) == [pairs, pairs + 2]


@pytest.mark.thorough
def test_a_light_quark_on_zero_modes():
    """The Ward identity must hold, with a pion that grows as 1 / (volume mass^2)."""
    links = chiral.constant_flux([4, 4, 4, 4], 1, 1)
    quark = OVERLAP | {"mass": 1e-3, "height": 1.2, "modes": 4}
    invert([quark], PIONS | PROPAGATORS | {"solver.tolerance": 1e-9}, links=links)
    trace = np.einsum("iaia", propagator()[0, 0, 0, 0]).real
    assert correlator("meson").sum() == pytest.approx((2.401 * trace - 12) / 2.4e-3, rel=1e-6)
    assert correlator("meson").sum() > 1e6 / 256


@pytest.mark.parametrize(
    ("quark", "settings", "message"),
    [
        ({"action": "overlap", "mass": 0.1}, {}, "height is missing"),
        (OVERLAP | {"height": -1.4}, {}, "minus the mass of the Wilson kernel"),
        (OVERLAP | {"mass": 3.2}, {}, "below 2 height"),
        (OVERLAP | {"slices": 8}, {}, 'slices: is only for action = "domain-wall"'),
        (OVERLAP | {"kappa": 0.1}, {}, "kappa: is only for Wilson quarks"),
        (OVERLAP | {"modes": 200}, {}, "needs a space of 421 dimensions"),
        (OVERLAP, {"solver.method": "bicgstab"}, "only CG"),
        (OVERLAP, {"solver.method": "multigrid"}, "only for Wilson quarks"),
        ({"mass": 0.1, "height": 1.8}, {}, 'action = "domain-wall" or action = "overlap"'),
        (OVERLAP | {"rho": 1.4}, {}, "nearest valid one is quarks.height"),
        (SHAMIR | {"Ls": 8}, {}, "nearest valid one is quarks.slices"),
        (SHAMIR | {"mass": -0.2}, {}, "minus its residual mass"),
        (SHAMIR | {"slices": 5}, {}, "must be even"),
        (SHAMIR | {"b": 1.5}, {}, "has a pole"),
        (SHAMIR | {"c": 1.5}, {}, "must not exceed b"),
        (SHAMIR | {"csw": 1.0}, {}, "csw: is only for Wilson quarks"),
        (SHAMIR, {"three_point.separations": [1]}, "conserved currents"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_refusals_of_invert(quark, settings, message):
    assert message in only_error(invert([quark], settings, code=2))


@pytest.mark.parametrize(
    ("quark", "settings", "message"),
    [
        (SHAMIR, {"index": "{}"}, "only for overlap quarks"),
        (OVERLAP | {"sign_tolerance": 1e-5}, {"index": "{}"}, "four times the sign_tolerance"),
        (OVERLAP, {"eigenvalues.count": 2}, "mass = -height"),
        (SHAMIR, {"quark_loops": "{}"}, "contact terms"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_refusals_of_measure(quark, settings, message):
    assert message in only_error(measure(LINKS, quark, settings, code=2))


def test_a_low_height_gets_a_notice():
    assert "no light quark" in invert([SHAMIR | {"height": 0.4}], {}, "--dry-run").stderr
    assert "no light quark" not in invert([SHAMIR], {}, "--dry-run").stderr


def test_they_are_neither_sea_quarks_nor_on_open_lattices():
    result = lqcd("hmc", "run.cfg", settings={"quarks": f"({group(SHAMIR, 'q')})"}, code=2)
    assert "only as valence quarks" in only_error(result)
    assert "open boundaries" in only_error(invert([OVERLAP], {}, links=dense.opened(LINKS), code=2))
    assert not re.search("overlap|height", lqcd("hmc", "--help").stdout)


def test_a_solve_that_runs_out_of_iterations_says_so():
    for quark in (SHAMIR, OVERLAP):
        result = invert([quark], PIONS | {"solver.max_iterations": 3}, code=3)
        assert "solver.max_iterations = 3" in only_error(result)
