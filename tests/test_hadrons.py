"""The correlators of `lqcd invert` against numpy, symmetries and free quarks."""

import functools
from pathlib import Path

import numpy as np
import pytest

import hadrons
import reference
from hadrons import load_correlators, load_propagator, only
from harness import SIZE, array, lqcd, only_error, thorough

LINKS = reference.random_links(SIZE, 1)
CORR = "props/corr.000007.h5"
BOUNDARIES = {"u": np.array([0.3, 0.0, -0.7, 1.0]), "s": np.array([0.0, 0.4, 0.0, 0.5])}
POSITIONS = [[3, 5, 2, 7], [1, 2, 0, 3]]

EVERYTHING = """\
configurations = ["conf.7.h5"];
boundary = [0.3, 0.0, -0.7, 1.0];
quarks = ( { name = "u"; kappa = 0.1; },
           { name = "s"; kappa = 0.08; boundary = [0.0, 0.4, 0.0, 0.5]; } );
sources = ( { position = [3, 5, 2, 7]; }, { type = "gaussian"; position = [1, 2, 0, 3]; } );
smearing = { width = 1.2; steps = 4; links = { steps = 2; }; };
correlators = { mesons = ["all", "pcac", "GammaX SigmaXT", "gamma5 identity"]; pairs = ["s u"];
                momenta = ( [0, 0, 0], [1, -2, 1] ); };
solver = { tolerance = 1e-13; };
output = { directory = "props"; propagators = true; };
"""


@pytest.fixture(autouse=True)
def configuration(workplace):
    reference.write_hdf5("conf.7.h5", LINKS)
    Path("all.cfg").write_text(EVERYTHING)


def assert_close(found, expected, tolerance=1e-11):
    assert np.abs(found - expected).max() <= tolerance * np.abs(expected).max() + 1e-14


def assert_same_correlators(first, second):
    for one, other in zip(load_correlators(first), load_correlators(second), strict=True):
        assert_close(one["corr"], other["corr"], 1e-9)


def test_every_channel_against_numpy():
    lqcd("invert", "all.cfg")
    smooth = hadrons.smeared_links(LINKS, "ape", 2, 0.5)

    @functools.cache
    def propagator(quark, source, sink):
        local = load_propagator(f"props/prop.000007.{quark}.{source}.h5")
        return (
            local if sink == "local" else hadrons.smeared(smooth, local, 1.2, 4, BOUNDARIES[quark])
        )

    baryons = functools.cache(lambda *which: hadrons.baryon_densities(propagator(*which)))
    correlators = load_correlators(CORR)
    assert len(correlators) == 2 * 2 * 2 * (20 * 3 + 4 * 2)
    assert {c.get("gamma_snk") for c in correlators} == {*hadrons.NAMED, None}
    for c in correlators:
        quarks, (kind, sink) = c["quarks"].split(), c["smearing"].split()
        source = ["local", "gaussian"].index(kind)
        if "baryon" in c:
            density = baryons(quarks[0], source, sink)[c["baryon"], c["parity"]]
            boundary = 3 * BOUNDARIES[quarks[0]]
        else:
            pair = (propagator(quark, source, sink) for quark in quarks)
            density = hadrons.meson_density(*pair, c["gamma_snk"], c["gamma_src"])
            boundary = BOUNDARIES[quarks[0]] - BOUNDARIES[quarks[1]]
        momentum = [int(n) for n in c["momentum"].split()]
        assert_close(c["corr"], hadrons.in_time(density, POSITIONS[source], momentum, boundary))
        assert list(c["sources"]) == [source] and (c["per_source"] == c["corr"]).all()
    pions = [(c["gamma_snk"], c["gamma_src"], c["quarks"]) for c in correlators[:2]]
    assert pions == [("Gamma5", "Gamma5", "u u"), ("Gamma5", "Gamma5", "s s")]


@pytest.mark.parametrize(
    "grid", [[2, 1, 1, 2], thorough([1, 1, 1, 2]), thorough([1, 3, 1, 1])], ids=str
)
def test_another_gauge_translation_and_grid_give_the_same(grid):
    lqcd("invert", "all.cfg", settings={"output.propagators": False})
    moved = np.roll(reference.gauge_transformed(LINKS, 2), (3, 1, 2, 1), (0, 1, 2, 3))
    reference.write_hdf5("conf.7.h5", moved)
    settings = {"output.directory": "moved", "output.propagators": False, "lattice.grid": grid}
    for i, position in enumerate(POSITIONS):
        settings[f"sources[{i}].position"] = (np.add(position, [1, 2, 1, 3]) % SIZE).tolist()
    lqcd("invert", "all.cfg", settings=settings, ranks=np.prod(grid))
    assert_same_correlators("moved/corr.000007.h5", CORR)


def test_many_channels_take_several_passes():
    names = list(hadrons.NAMED)
    mesons = [f"{sink} {source}" for sink in names[:3] for source in names]
    lqcd("invert", "prop.cfg", settings={"correlators.mesons": mesons, "correlators.baryons": []})
    s, correlators = load_propagator("props/prop.000007.light.0.h5"), load_correlators(CORR)
    assert len(correlators) == 48
    for c in correlators:
        density = hadrons.meson_density(s, s, c["gamma_snk"], c["gamma_src"])
        assert_close(c["corr"], density.sum((1, 2, 3)), 1e-10)


def test_free_quarks_at_rest_have_their_closed_forms():
    """From a wall, S(t) = forward P+ + backward P-, and the energy is log(1 / 2 kappa - 3)."""
    reference.write_hdf5("conf.7.h5", reference.unit_links(SIZE))
    wall = '({ type = "wall"; position = [0, 0, 0, 5]; })'
    lqcd("invert", "prop.cfg", settings={"sources": wall, "quarks[0].kappa": 0.1})
    t, fall = np.arange(1, 8), 1 / (1 / 0.2 - 3)
    forward = fall / 0.2 * fall**t / (1 + fall**8)
    backward = -forward[::-1]
    expected = {
        ("Gamma5", "Gamma5"): 6 * (forward**2 + backward**2),
        ("GammaX", "GammaX"): 6 * (forward**2 + backward**2),
        ("Identity", "Identity"): 12 * forward * backward,
        ("GammaTGamma5", "Gamma5"): -6 * (forward**2 - backward**2),
        ("nucleon", "+"): 36 * forward**3 + 24 * forward * backward**2,
        ("nucleon", "-"): 36 * backward**3 + 24 * backward * forward**2,
        ("delta", "+"): 288 * forward**3 + 96 * forward * backward**2,
        ("delta", "-"): 288 * backward**3 + 96 * backward * forward**2,
    }
    correlators = load_correlators(CORR)
    for labels, values in expected.items():
        keys = ("baryon", "parity") if labels[1] in "+-" else ("gamma_snk", "gamma_src")
        assert_close(only(correlators, **dict(zip(keys, labels, strict=True)))["corr"][1:], values)


def test_free_quarks_from_a_point_are_those_of_momentum_space():
    reference.write_hdf5("conf.7.h5", reference.unit_links(SIZE))
    settings = {"boundary": BOUNDARIES["u"].tolist(), "correlators.momenta": [1, 0, -1]}
    lqcd("invert", "prop.cfg", settings=settings)
    x = np.indices(SIZE[::-1])[::-1]
    p = [np.pi * (2 * x[mu] + BOUNDARIES["u"][mu]) / SIZE[mu] for mu in range(4)]
    hops = sum(
        np.multiply.outer(np.cos(p[mu]), np.eye(4))
        - 1j * np.multiply.outer(np.sin(p[mu]), reference.GAMMA[mu])
        for mu in range(4)
    )
    twist = np.exp(1j * np.pi * np.tensordot(BOUNDARIES["u"] / SIZE, x, 1))
    spins = np.fft.ifftn(np.linalg.inv(np.eye(4) - 0.24 * hops), axes=range(4))
    s = np.einsum("...,...ij,ab->...iajb", twist, spins, np.eye(3))
    for c in load_correlators(CORR)[:4]:
        density = hadrons.meson_density(s, s, c["gamma_snk"], c["gamma_src"])
        assert_close(c["corr"], hadrons.in_time(density, [0] * 4, [1, 0, -1], [0] * 4), 1e-10)


def test_twisted_quarks_have_charged_mesons_and_no_baryons():
    quarks = '({ name = "u"; kappa = 0.1; mu = 0.3; }, { name = "s"; kappa = 0.1; })'
    lqcd("invert", "prop.cfg", settings={"quarks": quarks})
    correlators = load_correlators(CORR)
    assert {c["quarks"] for c in correlators} == {"u u", "s s", "s s s"}
    s = load_propagator("props/prop.000007.u.0.h5")
    axial = only(correlators, quarks="u u", gamma_snk="GammaTGamma5", gamma_src="Gamma5")
    assert_close(
        axial["corr"], hadrons.meson_density(s, s, "GammaTGamma5", "Gamma5").sum((1, 2, 3))
    )


def test_a_job_goes_on_after_the_last_whole_set_of_pairs():
    quarks = '({ name = "a"; kappa = 0.001; }, { name = "b"; kappa = 0.002; }, { kappa = 0.12; })'
    settings = {"quarks": quarks, "correlators.pairs": ["light b"], "output.propagators": False}
    lqcd("invert", "prop.cfg", settings={**settings, "solver.max_iterations": 9}, code=3)
    assert "continuing after 1 " in lqcd("invert", "prop.cfg", settings=settings).stdout
    lqcd("invert", "prop.cfg", settings={**settings, "output.directory": "whole"})
    name = "meson/meson_3/corr"
    assert (array(CORR, name) == array("whole/corr.000007.h5", name)).all()


@pytest.mark.parametrize(
    ("settings", "words"),
    [
        ({"correlators.mesons": ["Gamma6"]}, 'mesons: "Gamma6" is not'),
        ({"correlators.mesons": ["GammaX GammaY GammaZ"]}, "one or two of"),
        ({"correlators.pairs": ["light strange"]}, "names of two of this input"),
        ({"correlators.sinks": ["gaussian"]}, "needs a width"),
        ({"correlators.momenta": "([1, 0, 0], [1, 0])"}, "momenta[1]: needs 3 values"),
        ({"correlators.momenta": "([1, 0, 0], [1, 0, 0])"}, "has [1, 0, 0] twice"),
        ({"correlators.baryons": "delta", "sources[0].type": "z2"}, "averages baryons to zero"),
        ({"correlators.momenta": [1, 0, 0], "sources[0].type": "wall"}, "boundary [2, 0, 0, 1]"),
        ({"correlators.momenta": f"({str([[n, 0, 0] for n in range(999)])[1:-1]})"}, "limit is"),
        ({"smearing.width": 4, "smearing.steps": 20}, "more than 1.5 width^2 = 24"),
        ({"smearing.steps": 20}, "width is missing"),
    ],
)
def test_impossible_correlators_are_refused(settings, words):
    assert words in only_error(lqcd("invert", "prop.cfg", settings=settings, code=2))


def test_the_stored_settings_stand_for_the_same_correlators():
    settings = {"correlators.baryons": [], "seed": 2**40}
    resolved = lqcd("invert", "all.cfg", "--dry-run", settings=settings).stdout
    Path("again.cfg").write_text(resolved)
    assert lqcd("invert", "again.cfg", "--dry-run").stdout == resolved


def test_several_widths_give_the_matrix_of_the_single_ones():
    sources = '({ type = "gaussian"; count = 2; random = true; }, { type = "z2"; })'
    settings = {"sources": sources, "seed": 5, "smearing.widths": [0.0, 1.0, 1.5]}
    settings |= {"correlators.mesons": [], "correlators.baryons": [], "smearing.links.steps": 2}
    lqcd("invert", "prop.cfg", settings=settings)
    matrix, positions = load_correlators(CORR), array(CORR, "sources/position")
    assert len(matrix) == 4 * 4 and (positions[:3] == positions[0]).all()
    smooth = hadrons.smeared_links(LINKS, "ape", 2, 0.5)
    s = hadrons.smeared(smooth, load_propagator("props/prop.000007.light.5.h5"), 1, 2, [0] * 4)
    density = hadrons.meson_density(s, s, "Gamma5", "Gamma5")
    mixed = only(matrix, smearing="gaussian1.5 gaussian1")
    assert list(mixed["sources"]) == [2, 5]
    assert_close(mixed["per_source"][1], hadrons.in_time(density, positions[5], [0] * 3, [0] * 4))
    assert_close(*(only(matrix, smearing=f"z2 {sink}")["corr"] for sink in ("local", "gaussian0")))
    del settings["smearing.widths"]
    lqcd("invert", "prop.cfg", settings={**settings, "smearing.width": 1.5})
    for single in load_correlators(CORR):
        label = single["smearing"].replace("gaussian", "gaussian1.5")
        assert (single["corr"] == only(matrix, smearing=label)["corr"]).all()


def hyperon_densities(light, strange):
    """By name and parity. The Lambda's field is (2 uds + usd - dsu) / sqrt 6."""
    s, diquark = {"u": light, "d": light, "s": strange}, hadrons.CONJUGATION @ hadrons.GAMMA5
    bar = reference.GAMMA[3] @ diquark.conj().T @ reference.GAMMA[3]
    fields = {"sigma": {"usu": 1}, "xi": {"sus": 1}}
    fields["lambda"] = {"uds": 2 / 6**0.5, "usd": 1 / 6**0.5, "dsu": -1 / 6**0.5}
    densities = {}
    for name, terms in fields.items():
        quarks = sum(
            terms[sink] * terms[source] * hadrons.three_quarks(s, sink, source)
            for sink in terms
            for source in terms
        )
        matrix = np.einsum("ij,ml,...ijklmn->...kn", diquark, bar, quarks, optimize=True)
        for parity, sign in (("+", 1), ("-", -1)):
            projector = (np.eye(4) + sign * reference.GAMMA[3]) / 2
            densities[name, parity] = np.einsum("nk,...kn", projector, matrix)
    return densities


HYPERONS = {"correlators.baryons": ["sigma", "lambda", "xi", "nucleon"], "correlators.mesons": []}


def test_hyperons_against_numpy():
    lqcd("invert", "all.cfg", settings={**HYPERONS, "correlators.sinks": ["local"]})
    s = {quark: load_propagator(f"props/prop.000007.{quark}.1.h5") for quark in "us"}
    densities = hyperon_densities(s["s"], s["u"])  # the pair is "s u"
    found = [c for c in load_correlators(CORR) if (c.get("baryon"), c.get("parity")) in densities]
    assert len(found) == 2 * 2 * 6
    for c in (c for c in found if c["smearing"] == "gaussian local"):
        assert c["quarks"] == ("u u s" if c["baryon"] == "xi" else "s s u")
        boundary = sum(BOUNDARIES[quark] for quark in c["quarks"].split())
        momentum, density = (
            [int(n) for n in c["momentum"].split()],
            densities[c["baryon"], c["parity"]],
        )
        assert_close(c["corr"], hadrons.in_time(density, POSITIONS[1], momentum, boundary))


def test_the_octet_is_degenerate_with_equal_quarks():
    quarks = '({ name = "l"; kappa = 0.1; }, { name = "s"; kappa = 0.1; })'
    settings = {**HYPERONS, "quarks": quarks}
    assert "pairs = " in only_error(lqcd("invert", "prop.cfg", settings=settings, code=2))
    lqcd("invert", "prop.cfg", settings={**settings, "correlators.pairs": ["all"]})
    found = load_correlators(CORR)
    nucleon = only(found, baryon="nucleon", parity="+", quarks="l l l")["corr"]
    for name in ("sigma", "lambda", "xi"):
        assert_close(only(found, baryon=name, parity="+")["corr"], nucleon)
