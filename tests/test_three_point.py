"""Three-point functions against numpy, and against the conservation of charge."""

import signal
from pathlib import Path

import h5py
import numpy as np
import pytest

import dense
import hadrons
import reference
from hadrons import GAMMA5, NAMED, load_correlators, load_propagator, only
from harness import (
    LQCD,
    NO_LANES,
    SIZE,
    finish,
    lqcd,
    only_error,
    overrides,
    start,
    thorough,
    wait_for_line,
)
from reference import GAMMA, ahead, dagger

LINKS = reference.random_links(SIZE, 1)
CORR = "props/corr.000007.h5"
BOUNDARY, POSITION, KAPPA = np.array([0.3, 0.0, -0.7, 0.6]), [3, 5, 2, 6], 0.07
CURRENTS = [*NAMED, *(f"Conserved{axis}" for axis in "XYZT")]


@pytest.fixture(autouse=True)
def configuration(workplace):
    reference.write_hdf5("conf.7.h5", LINKS)


def invert(settings, **options):
    return lqcd("invert", "prop.cfg", settings=settings, **options)


def load_three_points(path=CORR):
    with h5py.File(path) as file:
        return [
            {name: value[0].decode() for name, value in group.attrs.items()}
            | {name: values[...] for name, values in group.items()}
            for group in file["three_point"].values()
        ]


def in_spin(matrix, s):
    return np.einsum("ri,...iajb->...rajb", matrix, s)


def in_colour(u, s):
    return np.einsum("...ac,...icjb->...iajb", u, s)


def phased_links(mu):
    u = LINKS[..., mu, :, :].copy()
    np.moveaxis(u, 3 - mu, 0)[-1] *= np.exp(1j * np.pi * BOUNDARY[mu])
    return u


def hops(s, mu, weight=1):
    """What hops in from ahead and from behind, with a weight on each link."""
    u = phased_links(mu)
    forward = in_spin(np.eye(4) - GAMMA[mu], in_colour(u, ahead(s, mu))) * weight
    return forward, ahead(in_spin(np.eye(4) + GAMMA[mu], in_colour(dagger(u), s)) * weight, mu, -1)


def solved(source, mu):
    """By Jacobi's iteration, which converges for so heavy a quark."""
    site = np.linalg.inv(np.eye(4) + 2j * KAPPA * mu * GAMMA5)
    s = 0 * source
    for _ in range(28):
        s = in_spin(site, source + KAPPA * sum(sum(hops(s, axis)) for axis in range(4)))
    return s


def inserted(s, weights):
    """The sum of all currents, with a weight for each transfer, current and time, applied to s."""
    offsets = np.indices(SIZE[::-1])[::-1] - np.reshape(POSITION, (4, 1, 1, 1, 1))
    total = 0
    for (transfer, current), by_time in weights.items():
        n = [int(word) for word in transfer.split()]
        wave = np.exp(2j * np.pi * sum(n[k] * offsets[k] / SIZE[k] for k in range(3)))
        weight = (wave * by_time[offsets[3]])[..., None, None, None, None]
        if current in NAMED:
            total = total + weight * in_spin(NAMED[current], s)
        else:
            forward, backward = hops(s, "XYZT".index(current[-1]), weight)
            total = total + KAPPA * (backward - forward)
    return total


def proton(up, down, polarisation):
    quarks = hadrons.three_quarks({"u": up, "d": down}, "udu")
    diquark = hadrons.CONJUGATION @ GAMMA5
    bar = GAMMA[3] @ dagger(diquark) @ GAMMA[3]
    projector = (np.eye(4) + GAMMA[3]) / 2
    if polarisation != "none":
        projector = projector @ (1j * GAMMA5 @ GAMMA["xyz".index(polarisation)])
    return np.einsum("ij,ml,nk,...ijklmn->...", diquark, bar, projector, quarks, optimize=True)


def change_of_density(s, change, labels):
    if labels["hadron"] == "pion":
        return hadrons.meson_density(change, s, "Gamma5", "Gamma5")
    if labels["flavour"] == "d":
        return proton(s, change, labels["polarisation"])
    above, below = (proton(s + sign * change, s, labels["polarisation"]) for sign in (1, -1))
    return (above - below) / 2


@pytest.mark.parametrize(
    ("sink", "mu", "grid"),
    [
        ("gaussian", 0, [1, 1, 1, 1]),
        thorough("local", 0.8, [1, 1, 1, 1]),
        thorough("gaussian", 0, [2, 1, 1, 2]),
    ],
    ids=str,
)
def test_every_three_point_function_against_numpy(sink, mu, grid):
    """One solve in numpy serves a random sum over the currents, their momenta and their times."""
    group = """{ separations = [1, 3]; transfers = ( [0, 0, 0], [1, -2, 1] );
                 momenta = ( [0, 1, -1] ); polarisations = ["none", "y"]; }"""
    settings = {"quarks": f"({{ kappa = {KAPPA}; mu = {mu}; }})", "boundary": BOUNDARY.tolist()}
    settings |= {"sources": f'({{ type = "gaussian"; position = {POSITION}; }})'}
    settings |= {"smearing": "{ width = 1.0; steps = 3; links = { steps = 0; }; }"}
    settings |= {"three_point": group, "three_point.sink": sink, "lattice.grid": grid}
    invert(settings, ranks=np.prod(grid))
    found, chance = load_three_points(), np.random.default_rng(2)
    assert len(found) == 2 * (1 if mu else 5) * 20 * 2
    keys = [(transfer, current) for transfer in ("0 0 0", "1 -2 1") for current in CURRENTS]
    weights = {key: chance.normal(size=SIZE[3]) for key in keys}
    s = load_propagator("props/prop.000007.light.0.h5")
    ends = [s, solved(inserted(s, weights), mu)]
    if sink == "gaussian":
        ends = [hadrons.smeared(LINKS, end, 1.0, 3, BOUNDARY) for end in ends]
    for first in (c for c in found if (c["transfer"], c["current"]) == keys[0]):
        assert first["smearing"] == f"gaussian {sink}" and first["momentum"] == "0 1 -1"
        names = ("hadron", "separation", "flavour", "polarisation")
        alike = [c for c in found if all(c.get(name) == first.get(name) for name in names)]
        total = sum(weights[c["transfer"], c["current"]] @ c["corr"] for c in alike)
        boundary = BOUNDARY * (0 if first["hadron"] == "pion" else 3)
        expected = hadrons.in_time(change_of_density(*ends, first), POSITION, [0, 1, -1], boundary)
        assert total == pytest.approx(expected[int(first["separation"])], rel=1e-8, abs=0)


def assert_charge_is_conserved(count):
    two_points, three_points = load_correlators(CORR), load_three_points()
    assert len(three_points) == count
    for c in three_points:
        labels = {"gamma_snk": "Gamma5", "gamma_src": "Gamma5"}
        if c["hadron"] == "nucleon":
            labels = {"baryon": "nucleon", "parity": "+"}
        labels |= {name: c[name] for name in ("smearing", "quarks", "momentum")}
        separation, charge = int(c["separation"]), 1 + (c.get("flavour") == "u")
        expected = charge * only(two_points, **labels)["per_source"][:, separation, None]
        jumps = (c["per_source"] - c["per_source"][:, -1:]) / expected
        assert np.abs(jumps - (np.arange(jumps.shape[1]) < separation)).max() < 1e-8


CHARGE = {"three_point": '{ separations = [2, 4]; currents = ["ConservedT"]; }', "seed": 3}
POINT = "({ position = [1, 2, 3, 2]; })"


@pytest.mark.parametrize(
    ("settings", "count"),
    [
        ({"sources": "({ count = 2; random = true; })", "quarks[0].csw": 1.3}, 6),
        ({"sources": '({ type = "z4"; position = [0, 0, 0, 6]; })', "quarks[0].mu": 0.1}, 2),
        thorough({"sources": '({ type = "wall"; })', "gauge_fixing.gauge": "coulomb"}, 6),
        thorough({"quarks[0].stout": "{ rho = 0.1; steps = 2; }", "solver.method": "cg"}, 6),
        thorough({"sources": '({ type = "gaussian"; })', "smearing.widths": [0.0, 1.5]}, 12),
        thorough({"solver.method": "multigrid", "quarks[0].mu": 0.05}, 2),
    ],
    ids=str,
)
def test_the_conserved_charge_jumps_by_the_two_point_function(settings, count):
    invert({**CHARGE, **settings})
    assert_charge_is_conserved(count)


@pytest.mark.thorough
def test_on_an_open_lattice_and_in_su2():
    reference.write_hdf5("conf.7.h5", dense.opened(LINKS))
    invert({**CHARGE, "sources": POINT})
    assert_charge_is_conserved(6)
    result = invert({**CHARGE, "sources": POINT, "three_point.separations": [5]}, code=2)
    assert "at most 4" in only_error(result)
    reference.write_hdf5("conf.7.h5", reference.random_links(SIZE, 1, colours=2))
    invert({**CHARGE, **NO_LANES})
    assert_charge_is_conserved(2)


def test_a_paused_job_keeps_its_three_point_functions():
    sources = '({ type = "momentum"; momentum = [0, 1, 0, 0]; }, { count = 4; })'
    settings = {**CHARGE, "sources": sources, "output.propagators": False}
    invert({**settings, "output.directory": "whole"})
    process = start(LQCD, "invert", "prop.cfg", *overrides(settings))
    wait_for_line(process, "  quark light, source 1")
    process.send_signal(signal.SIGTERM)
    assert "paused" in finish(process).stdout
    assert "continuing after" in invert(settings).stdout
    assert [path.name for path in Path("props").glob("*.h5")] == ["corr.000007.h5"]
    whole = load_three_points("whole/corr.000007.h5")
    for one, other in zip(load_three_points(), whole, strict=True):
        assert (one["per_source"] == other["per_source"]).all()
    with h5py.File(CORR) as one, h5py.File("whole/corr.000007.h5") as other:
        name = "momentum/momentum_0/vertex"
        assert (one[name][...] == other[name][...]).all()


@pytest.mark.parametrize(
    ("settings", "words"),
    [
        ({"three_point.separations": [8]}, "at most 7"),
        ({"three_point.separations": [3, 3]}, "must rise"),
        ({"three_point.sink": "gaussian"}, "needs the group smearing"),
        ({"three_point.currents": ["ConservedW"]}, "ConservedX"),
        ({"three_point.transfers": "([1, 0, 0], [1, 0, 0])"}, "twice"),
        ({"three_point.hadrons": ["nucleon"], "quarks[0].mu": 0.1}, "twisted mass"),
        ({"three_point.hadrons": ["nucleon"], "sources[0].type": "z2"}, "averages baryons"),
        ({"quarks": '({ action = "staggered"; mass = 0.1; })'}, "staggered"),
    ],
)
def test_what_is_not_built_is_refused(settings, words):
    assert words in only_error(invert({**CHARGE, **settings}, code=2))


def test_a_missing_two_point_momentum_gets_a_notice():
    settings = {**CHARGE, "three_point.transfers": "([1, 0, 0])"}
    for momenta, lacks in (("([0, 0, 0])", True), ("([0, 0, 0], [1, 0, 0])", False)):
        result = lqcd(
            "invert", "prop.cfg", "--dry-run", settings={**settings, "correlators.momenta": momenta}
        )
        assert ("a ratio needs" in result.stderr) == lacks
