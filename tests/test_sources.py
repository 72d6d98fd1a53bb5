"""The sources of `lqcd invert`, as D times the stored propagator gives them back."""

import os
from pathlib import Path

import h5py
import numpy as np
import pytest

import hadrons
import reference
from hadrons import load_correlators, only
from harness import SIZE, array, attributes, lqcd, only_error

LINKS = reference.random_links(SIZE, 1)
CORR = "props/corr.000007.h5"
BOUNDARY = [0.3, 0.0, -0.7, 1.0]
SHAPE = (4, 3, *SIZE[::-1], 4, 3)


@pytest.fixture(autouse=True)
def configuration(workplace):
    reference.write_hdf5("conf.7.h5", LINKS)


def invert(*sources, ranks=1, code=0, **settings):
    listed = ", ".join(f"{{ {source} }}" for source in sources)
    common = {"sources": f"({listed})", "seed": 5, "boundary": BOUNDARY, "quarks[0].kappa": 0.08}
    return lqcd("invert", "prop.cfg", settings=common | settings, ranks=ranks, code=code)


def source_of(index, number=7, directory="props"):
    propagator = array(f"{directory}/prop.{number:06}.light.{index}.h5", "propagator")
    columns = [
        reference.dirac(LINKS, x, 0.08, BOUNDARY) for x in propagator.reshape(12, *SHAPE[2:])
    ]
    return np.moveaxis(np.reshape(columns, SHAPE), (0, 1), (6, 7))


def slice_values(source, position):
    """[z, y, x, colour] of a source that is diagonal and on one slice, less its plane wave."""
    values = np.einsum("...aa->...a", source[position[3], ..., 0, :, 0, :])
    expected = np.zeros_like(source)
    expected[position[3]] = np.einsum("...a,ij,ab->...iajb", values, np.eye(4), np.eye(3))
    assert np.abs(source - expected).max() < 1e-10
    x = np.indices(SIZE[2::-1])[::-1]
    turns = sum(BOUNDARY[k] * (x[k] - position[k]) / SIZE[k] for k in range(3))
    return np.round(values * np.exp(-1j * np.pi * turns)[..., None], 8)


@pytest.mark.parametrize(("kind", "weight"), [("ape", 0.7), ("stout", 0.12)])
def test_a_gaussian_source(kind, weight):
    links = f'{{ type = "{kind}"; steps = 3; weight = {weight}; }}'
    invert(
        'type = "gaussian"; position = [3, 0, 1, 6];', smearing=f"{{ width = 2; links = {links}; }}"
    )
    point = np.zeros((*SHAPE[2:], 4, 3), complex)
    point[6, 1, 0, 3] = np.eye(12).reshape(4, 3, 4, 3)
    expected = hadrons.smeared(hadrons.smeared_links(LINKS, kind, 3, weight), point, 2, 8, BOUNDARY)
    assert np.abs(source_of(0) - expected).max() < 1e-12


def test_walls_and_noise():
    position = [1, 2, 3, 5]
    invert(*(f'type = "{kind}"; position = {position};' for kind in ("wall", "z2", "z4", "z4")))
    wall, z2, z4, again = (slice_values(source_of(i), position) for i in range(4))
    assert [set(v.flat) for v in (wall, z2, z4)] == [{1}, {1, -1}, {1, -1, 1j, -1j}]
    for noise in (z2, z4, z4**2, z4 * again.conj(), z4[..., 0] * z4[..., 1].conj()):
        assert abs(noise.mean()) < 4 / np.sqrt(noise.size)
    correlators = load_correlators(CORR)
    assert {c["smearing"] for c in correlators if "baryon" in c} == {"wall local"}
    pion = only(correlators, gamma_snk="Gamma5", gamma_src="Gamma5", smearing="z4 local")
    each = [
        reference.pion(array(f"props/prop.000007.light.{i}.h5", "propagator"), 5) for i in (2, 3)
    ]
    assert list(pion["sources"]) == [2, 3]
    assert pion["per_source"] == pytest.approx(np.array(each) / 96, rel=1e-12)
    assert pion["corr"] == pytest.approx(np.mean(each, 0) / 96, rel=1e-12)


def test_random_sources_depend_on_seed_and_configuration_but_not_on_the_grid():
    def run(directory, number=7, **settings):
        reference.write_hdf5(f"conf.{number}.h5", LINKS)
        settings |= {"configurations": [f"conf.{number}.h5"], "output.directory": directory}
        invert('type = "z4"; random = true;', "random = true; count = 4;", **settings)
        positions = array(f"{directory}/corr.{number:06}.h5", "sources/position")
        stored = attributes(f"{directory}/prop.{number:06}.light.3.h5")["source_position"]
        assert list(stored) == list(positions[3])
        assert source_of(3, number, directory)[(*positions[3, ::-1], 0, 0, 0, 0)] == pytest.approx(
            1
        )
        return positions, slice_values(source_of(0, number, directory), positions[0])

    positions, noise = run("first")
    assert list(np.diff(positions[1:, 3]) % 8) == [2, 2, 2]
    assert len({tuple(position[:3]) for position in positions}) > 2
    same = run("split", ranks=4, **{"lattice.grid": [2, 1, 1, 2]})
    assert (same[0] == positions).all() and (same[1] == noise).all()
    for other in (run("seed", seed=6), run("number", 8)):
        assert (other[0] != positions).mean() > 0.3 and (other[1] != noise).mean() > 0.5


def test_noise_agrees_with_a_point_within_errors():
    """On links that are constant up to a gauge, every point gives the slice's mean."""
    constant = np.broadcast_to(LINKS[0, 0, 0, 0], LINKS.shape)
    reference.write_hdf5("conf.7.h5", reference.gauge_transformed(constant, 3))
    quarks = (
        '({ kappa = 0.08; }, { name = "moving"; kappa = 0.08; boundary = [2.0, 0.5, 0.0, 1.0]; })'
    )
    settings = {"quarks": quarks, "correlators.pairs": "all", "output.propagators": False}
    settings |= {"correlators.mesons": ["GammaX", "pcac"], "solver.tolerance": 1e-7}
    invert("", 'type = "z2"; count = 16;', 'type = "z4"; count = 16;', **settings)
    correlators = load_correlators(CORR)
    pulls = []
    for c in (c for c in correlators if c["smearing"].startswith("z")):
        labels = {key: c[key] for key in ("gamma_snk", "gamma_src", "quarks")}
        exact = only(correlators, smearing="local local", **labels)["corr"]
        error = c["per_source"].std(0, ddof=1) / 4
        pulls += list(abs(c["corr"] - exact) / error)
        assert "Gamma5" not in c["gamma_src"] or error[1] < 0.1 * abs(exact[1])
    assert len(pulls) == 2 * 4 * 3 * 8
    assert max(pulls) < 5 and 0.5 < np.mean(np.square(pulls)) < 2


def write_source(path, values):
    with h5py.File(path, "w") as file:
        file["source"] = values


@pytest.mark.parametrize("ranks", [1, 4])
def test_a_source_from_a_file(ranks):
    values = np.random.default_rng(1).normal(size=(*SHAPE, 2)) @ [1, 1j]
    write_source("source.000007.h5", values)
    grid = {"lattice.grid": [2, 1, 1, 2]} if ranks > 1 else {}
    invert(
        'type = "file"; file = "source.{number}.h5"; position = [0, 0, 0, 2];', ranks=ranks, **grid
    )
    assert np.abs(source_of(0) - np.moveaxis(values, (0, 1), (6, 7))).max() < 1e-10
    pion = reference.pion(array("props/prop.000007.light.0.h5", "propagator"), 2)
    assert array(CORR, "meson/meson_0/corr") == pytest.approx(pion, rel=1e-12)


def test_results_follow_their_source_file_and_outlive_it():
    source = 'type = "file"; file = "source.h5";'
    write_source("source.h5", np.ones(SHAPE, np.complex64))
    invert(source)
    assert "skipped 1" in invert(source).stdout
    os.utime("source.h5", (1, 1))
    assert "its source files have changed" in invert(source).stderr
    Path("source.h5").unlink()
    assert "skipped 1" in invert(source).stdout


@pytest.mark.parametrize(
    ("values", "words"),
    [
        (None, "source.000007.h5: cannot read: No such file"),
        (np.ones(SHAPE), "needs a complex array /source of the shape [4,3,8,4,6,4,4,3]"),
        (np.ones(SHAPE[2:], complex), "needs a complex array"),
    ],
)
def test_a_bad_source_file_costs_only_its_configuration(values, words):
    reference.write_hdf5("conf.8.h5", LINKS)
    write_source("source.000008.h5", np.ones(SHAPE, complex))
    if values is not None:
        write_source("source.000007.h5", values)
    settings = {"sources": '({ type = "file"; file = "source.{number}.h5"; })'}
    for options in (["--dry-run"], []):
        assert words in only_error(lqcd("invert", "prop.cfg", *options, settings=settings, code=4))
    assert [path.name for path in Path("props").glob("corr*")] == ["corr.000008.h5"]


@pytest.mark.parametrize(
    ("source", "words"),
    [
        ('type = "z4";', "sources[0].type: needs a seed"),
        ("random = true;", "sources[0].random: needs a seed"),
        ('type = "gaussian";', "needs a width"),
        ('type = "file";', "go together"),
        ('file = "a.h5";', "go together"),
        ('type = "file"; file = "a.h5"; count = 2;', "one source"),
        ("count = 9;", "has only 8 times"),
        ("count = 4096; }, {", "these are 4097; the limit is 4096"),
    ],
)
def test_impossible_sources_are_refused(source, words):
    result = lqcd("invert", "prop.cfg", settings={"sources": f"({{ {source} }})"}, code=2)
    assert words in only_error(result)
