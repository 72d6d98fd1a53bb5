"""Staggered quarks in `lqcd invert` against numpy, and in `lqcd hmc`."""

import shutil
from pathlib import Path

import h5py
import numpy as np
import pytest

import hadrons
import reference
import staggered
from harness import (
    NO_LANES,
    ROOT,
    SHARED_DATA,
    SIZE,
    array,
    attributes,
    lqcd,
    only_error,
    real_files,
    thorough,
)

LINKS = reference.random_links(SIZE, 1)
RESULT = "props/corr.000007.h5"
PION = "meson/meson_0/corr"
BOUNDARY = [0.3, 0.0, -0.7, 1.0]


@pytest.fixture(autouse=True)
def configuration(workplace):
    reference.write_hdf5("conf.7.h5", LINKS)


def quark(name="s", mass=0.1, more=""):
    return f'{{ name = "{name}"; action = "staggered"; mass = {mass}; {more} }}'


def quarks(*groups):
    return {"quarks": f"({', '.join(groups or [quark()])})"}


def propagator(name="s", source=0):
    return array(f"props/prop.000007.{name}.{source}.h5", "propagator")[0, ..., 0, :]


def residual(spans, solution, source, mass=0.1, boundary=(0, 0, 0, 1)):
    rest = staggered.dirac(spans, solution, mass, boundary) - source
    return np.linalg.norm(rest.reshape(len(rest), -1), axis=1)


def pion(solution):
    return np.einsum("ctzyxa->t", abs(solution) ** 2)


def test_the_free_propagator():
    reference.write_hdf5("conf.7.h5", reference.unit_links(SIZE))
    lqcd("invert", "prop.cfg", settings={**quarks(), "boundary": BOUNDARY})
    exact = np.einsum("ca,...->c...a", np.eye(3), staggered.free_propagator(SIZE, 0.1, BOUNDARY))
    assert abs(propagator() - exact).max() < 1e-11


@pytest.mark.parametrize(
    ("method", "precision", "mass"),
    [
        ("auto", "mixed", 0.1),
        thorough("auto", "mixed", 0.001),
        ("cg", "double", 0.1),
        thorough("cg", "single", 0.1),
        thorough("bicgstab", "mixed", 0.1),
        thorough("mr", "mixed", 0.5),
    ],
)
def test_the_stored_residual_is_the_true_one(method, precision, mass):
    solver = {"solver.method": method, "solver.precision": precision}
    lqcd("invert", "prop.cfg", settings={**quarks(quark(mass=mass)), **solver})
    assert array("props/prop.000007.s.0.h5", "propagator").shape == (1, 3, *SIZE[::-1], 1, 3)
    stored = array(RESULT, "solves/true_residual")[0, 0]
    source = staggered.point_source(LINKS, [0, 0, 0, 0])
    assert stored.max() <= 1e-12
    assert stored == pytest.approx(residual({1: LINKS}, propagator(), source, mass), abs=3e-14)
    (only,) = hadrons.load_correlators(RESULT)
    assert (only["gamma_snk"], only["gamma_src"], only["quarks"]) == ("Gamma5", "Gamma5", "s s")
    assert only["corr"] == pytest.approx(pion(propagator()), rel=1e-13)


# From MILC's ks_spectrum tests, for the pairs (0.05, 0.05), (0.02, 0.02) and (0.05, 0.02).
MILC_PIONS = {
    "hisq": [
        [9.715229, 4.619954, 4.720820, 3.425617, 2.959002, 2.138899, 2.852638, 3.737071],
        [11.45110, 7.652691, 7.597605, 6.675119, 4.706535, 4.307549, 4.190508, 6.089643],
        [10.16976, 5.540539, 5.506483, 4.387239, 3.418495, 2.785545, 3.184050, 4.463268],
    ],
    "asqtad": [
        [18.57816, 7.530411, 7.859495, 5.383015, 4.539211, 3.412695, 5.141754, 7.112644],
        [30.89112, 17.61815, 24.39791, 18.00286, 16.34964, 11.13147, 14.74210, 15.14964],
    ],
}


@pytest.mark.parametrize("scheme", MILC_PIONS)
def test_the_pions_of_milc(scheme):
    real_files()
    lqcd("convert", SHARED_DATA / "milc_l4448.milc", "conf.7.h5", "--force")
    settings = quarks(*(quark(n, m, f'links = "{scheme}";') for n, m in (("a", 0.05), ("b", 0.02))))
    settings |= {"boundary": [0, 0, 0, 0], "correlators.pairs": ["a b"]}
    lqcd("invert", "prop.cfg", settings={**settings, "solver.precision": "double"})
    for k, expected in enumerate(MILC_PIONS[scheme]):
        found = array(RESULT, f"meson/meson_{k}/corr").real * 0.000244141 / 4 / 1e-5
        assert found == pytest.approx(expected, rel=3e-6)


@pytest.mark.parametrize("scheme", ["plain", "hisq"])
def test_the_pion_on_a_real_file_against_a_dense_solve(scheme):
    real_files()
    lqcd("convert", SHARED_DATA / "milc_l4448.milc", "conf.7.h5", "--force")
    links = array("conf.7.h5", "links")
    settings = quarks(quark(mass=0.05, more=f'links = "{scheme}";'))
    lqcd("invert", "prop.cfg", settings={**settings, "solver.precision": "double"})
    source = staggered.point_source(links, [0, 0, 0, 0])
    solution = staggered.dense_solve(staggered.hopping_links(links, scheme), source, 0.05)
    assert array(RESULT, PION) == pytest.approx(pion(solution), rel=1e-10)


ASQTAD_PATHS = """paths = (
    { steps = [1]; coefficient = 0.625; }, { steps = [-2, -1, 2]; coefficient = 0.0625; },
    { steps = [1, 3, 2, -3, -1]; coefficient = 0.015625; },
    { steps = [1, 2, 3, 4, -3, -2, -1]; coefficient = 0.0026041666666666667; },
    { steps = [2, 2, 1, -2, -2]; coefficient = -0.0625; },
    { steps = [4, 4, 4]; coefficient = -0.041666666666666667; } );"""


@pytest.mark.parametrize(
    ("ranks", "halos"),
    [thorough(1, [0, 0, 0, 0]), (2, [1, 1, 1, 1]), thorough(2, [0, 0, 0, 0])],
    ids=str,
)
def test_improved_links_against_numpy(ranks, halos):
    kinds = {
        "fat7": ('links = "fat7";', staggered.hopping_links(LINKS, "fat7")),
        "asqtad": ('links = "asqtad"; u0 = 0.9;', staggered.hopping_links(LINKS, "asqtad", 0.9)),
        "paths": (ASQTAD_PATHS, staggered.hopping_links(LINKS, "asqtad")),
        "hisq": ('links = "HISQ";', staggered.hopping_links(LINKS, "hisq")),
        "plain": ("", {1: LINKS}),
    }
    position = [3, 5, 2, 7]
    settings = quarks(*(quark(name, 0.3, keys) for name, (keys, _) in kinds.items()))
    settings |= {"boundary": BOUNDARY, "sources[0].position": position}
    settings |= {"lattice.self_exchange": halos, "solver.precision": "double"}
    lqcd("invert", "prop.cfg", settings=settings, ranks=ranks)
    source = staggered.point_source(LINKS, position)
    for name, (_, spans) in kinds.items():
        assert residual(spans, propagator(name), source, 0.3, BOUNDARY).max() < 1.1e-12, name
    stored = attributes(RESULT, "quarks/asqtad")
    assert (stored["action"], stored["links"], stored["mass"]) == ("staggered", "asqtad", 0.3)
    assert stored["u0"] == 0.9


def test_pairs_and_momenta_beside_a_wilson_quark():
    settings = quarks(quark("s"), '{ name = "w"; kappa = 0.12; }', quark("c", 0.4))
    settings["correlators"] = '{ pairs = "all"; momenta = ( [0, 0, 0], [0, 1, 0] ); }'
    lqcd("invert", "prop.cfg", settings=settings)
    found = hadrons.load_correlators(RESULT)
    assert {c["quarks"] for c in found} == {"s s", "w w", "c c", "s c", "w w w"}
    assert {c["gamma_snk"] for c in found if "w" not in c["quarks"]} == {"Gamma5"}
    density = np.einsum("ctzyxa,ctzyxa->tzyx", propagator("s"), propagator("c").conj())
    expected = hadrons.in_time(density, [0] * 4, [0, 1, 0], [0] * 4)
    kaon = hadrons.only(found, quarks="s c", momentum="0 1 0")
    assert kaon["corr"] == pytest.approx(expected, abs=1e-13)
    wilson = array("props/prop.000007.w.0.h5", "propagator")
    assert reference.residuals(LINKS, wilson, [0] * 4, kappa=0.12).max() < 1e-12


def test_wall_and_file_sources():
    given = np.random.default_rng(3).normal(size=(1, 3, *SIZE[::-1], 1, 3)) * (1 + 0j)
    with h5py.File("source.h5", "w") as file:
        file["source"] = given
    sources = '( { type = "wall"; }, { type = "file"; file = "source.h5"; } )'
    lqcd("invert", "prop.cfg", settings={**quarks(), "sources": sources})
    wall = np.zeros_like(propagator())
    wall[:, 0] = np.eye(3)[:, None, None, None]
    assert residual({1: LINKS}, propagator(), wall).max() < 1e-10
    assert residual({1: LINKS}, propagator(source=1), given[0, ..., 0, :]).max() < 1e-10


def test_a_run_continues_bit_for_bit_and_measures_its_pion():
    settings = {**quarks(quark(mass=0.3, more="flavours = 6;")), "correlators.every": 2}
    settings |= {"hmc.trajectories": 2, "hmc.steps": 6}
    out = lqcd("hmc", "run.cfg", settings={**settings, "output.directory": "whole"}).stdout
    assert "term s.1: the staggered determinant to the power 2/4" in out
    assert "term s.1: approximated on [9.000e-02," in out
    for total in (1, 2):
        lqcd("hmc", "run.cfg", settings={**settings, "hmc.trajectories": total})
    assert (array("run/conf.000002.h5", "links") == array("whole/conf.000002.h5", "links")).all()
    assert abs(array("run/history.h5", "dH")).max() < 0.5
    (only,) = hadrons.load_correlators("run/online/corr.000002.h5")
    assert (only["corr"].real > 0).all()
    result = lqcd("hmc", "run.cfg", settings={**settings, "quarks[0].mass": 0.2}, code=2)
    assert "quarks[0].mass was 0.3 and is now 0.2" in only_error(result)


@pytest.mark.thorough
def test_a_stored_run_in_su2_with_an_action_of_paths_continues():
    stored = ROOT / "tests/formats/1/staggered"
    shutil.copytree(stored / "run", "run")
    lqcd("hmc", stored / "run.cfg", settings={"hmc.trajectories": 4, **NO_LANES})
    expected = np.loadtxt(stored / "continued.txt")
    assert array("run/history.h5", "plaquette") == pytest.approx(expected, abs=1e-7)


@pytest.mark.parametrize(
    ("command", "settings", "words"),
    [
        ("invert", quarks('{ action = "staggered"; }'), "mass is missing"),
        ("invert", quarks(quark(more="kappa = 0.1;")), "kappa: is only for Wilson quarks"),
        ("invert", quarks(quark(mass=0)), "mass: must be between"),
        ("invert", quarks(quark(more='links = "hisq"; u0 = 0.9;')), "no tadpole factor"),
        ("invert", quarks(quark(more="paths = ( { steps = [1, 1]; } );")), "one or three steps"),
        ("invert", quarks(quark(more="paths = ();")), "must not be empty"),
        ("invert", {**quarks(), "smearing.width": 2}, "would mix its tastes"),
        ("invert", {**quarks(), "correlators.baryons": "nucleon"}, "only its Goldstone pion"),
        ("invert", {**quarks(), "correlators.mesons": "GammaX"}, "only the Goldstone pion"),
        ("invert", {**quarks(), "solver.method": "multigrid"}, "only for Wilson quarks"),
        (
            "invert",
            {**quarks(quark(), "{ kappa = 0.1; }"), "correlators.pairs": ["s light"]},
            "only one of them is staggered",
        ),
        (
            "invert",
            {**quarks(quark(more='links = "asqtad";')), "lattice.grid": [2, 1, 1, 1]},
            "at least 3, which the paths span; on 2 ranks, use the grid [1, 1, 1, 2]",
        ),
    ],
)
def test_what_they_lack_is_refused(command, settings, words):
    file = "run.cfg" if command == "hmc" else "prop.cfg"
    assert words in only_error(lqcd(command, file, "--dry-run", settings=settings, code=2))
    assert not Path("props").exists()
