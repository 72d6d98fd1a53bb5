"""Landau and Coulomb gauge, saved links, and the sources and sinks that need a fixed gauge."""

import shutil
from pathlib import Path

import h5py
import numpy as np
import pytest

import dense
import hadrons
import reference
from hadrons import GAMMA5, NAMED, load_correlators, load_propagator
from harness import (
    SHARED_DATA,
    SIZE,
    array,
    attributes,
    lqcd,
    only_error,
    real_files,
    snapshot,
    thorough,
)

LINKS = reference.gauge_transformed(reference.random_links(SIZE, 1, spread=0.2), 2)
RESULT, SAVED = "gauge/gauge.000007.h5", "gauge/conf.000007.h5"
LANDAU = {"gauge_fixing.gauge": "landau", "output.links": True}


@pytest.fixture(autouse=True)
def configuration(workplace):
    reference.write_hdf5("conf.7.h5", LINKS)
    Path("m.cfg").write_text('configurations = ["conf.7.h5"];\n')


def measure(settings, *flags, **options):
    return lqcd("measure", "m.cfg", *flags, settings=settings, **options)


def divergence(links, directions):
    fields = reference.traceless_antihermitian(links)
    total = sum(
        fields[..., mu, :, :] - reference.ahead(fields[..., mu, :, :], mu, -1)
        for mu in range(directions)
    )
    return np.mean(abs(total) ** 2) * links.shape[-1]


@pytest.mark.parametrize(
    ("gauge", "links"),
    [
        ("landau", LINKS),
        ("coulomb", LINKS),
        thorough("landau", dense.opened(LINKS)),
        thorough("coulomb", reference.random_links(SIZE, 1, colours=2)),
        thorough("landau", reference.random_links(SIZE, 1, 0.2, colours=4)),
    ],
    ids=["landau", "coulomb", "open", "su2", "su4"],
)
def test_the_saved_links_are_the_same_field_in_that_gauge(gauge, links):
    reference.write_hdf5("conf.7.h5", links)
    measure({**LANDAU, "gauge_fixing.gauge": gauge})
    fixed, found, directions = array(SAVED, "links"), attributes(RESULT), 3 + (gauge == "landau")
    assert divergence(fixed, directions) == pytest.approx(
        found["gauge_divergence"], rel=1e-4, abs=0
    )
    assert found["gauge_divergence"] <= 1e-14 and found["gauge_condition"] == gauge
    own = fixed[..., :directions, :, :]
    functional = reference.mean_trace(own)[own.any((-1, -2))].real.mean()
    assert (
        found["gauge_functional"]
        == attributes(SAVED)["gauge_functional"]
        == pytest.approx(functional, abs=1e-13)
    )
    assert functional > 0.7
    loop = [(0, 1), (3, 1), (1, -1), (0, -1), (1, 1), (3, -1)]
    before, after = (reference.mean_trace(reference.walk(u, *loop)) for u in (links, fixed))
    assert abs(after - before).max() < 1e-13


@pytest.mark.parametrize("grid", [[2, 1, 1, 2], thorough([1, 3, 1, 1])], ids=str)
def test_every_grid_finds_the_same_copy(grid):
    measure({**LANDAU, "output.directory": "whole"})
    measure({**LANDAU, "lattice.grid": grid}, ranks=np.prod(grid))
    assert abs(array(SAVED, "links") - array("whole/conf.000007.h5", "links")).max() < 1e-11


@pytest.mark.thorough
@pytest.mark.parametrize(
    ("name", "gauge", "expected"),
    [
        ("milc_l4444.milc", "coulomb", 0.8940513),
        ("milc_l4444.milc", "landau", 0.8829114),
        ("milc_l4448.milc", "coulomb", 0.8629160),
    ],
)
def test_against_milc(name, gauge, expected):
    real_files()
    measure({"configurations": [SHARED_DATA / name], "gauge_fixing.gauge": gauge})
    (result,) = Path("gauge").glob("*.h5")
    assert attributes(result)["gauge_functional"] == pytest.approx(expected, abs=2e-7)


def test_saved_links_are_a_result_like_any_other(finished_run):
    settings = {**LANDAU, "configurations": [finished_run / "conf.000006.h5"]}
    assert "disk: 4" in measure(settings, "--dry-run").stdout
    measure(settings)
    before = snapshot("gauge")
    assert "skipped 1" in measure(settings).stdout
    Path("gauge/conf.000006.h5").unlink()
    measure(settings)
    assert snapshot("gauge")["conf.000006.h5"][-10000:] == before["conf.000006.h5"][-10000:]
    lqcd("invert", "prop.cfg", settings={"configurations": ["gauge/conf.*.h5"], "quarks": "sea"})
    result, original = (
        attributes("props/corr.000006.h5"),
        attributes(finished_run / "conf.000006.h5"),
    )
    assert (result["ensemble"], result["thermalising"]) == (original["ensemble"], 0)
    assert result["gauge_condition"] == "landau"


def test_valence_quarks_do_not_become_the_sea_of_saved_links():
    measure({"output.links": True, "quarks": "({ kappa = 0.1; })"})
    assert abs(array(SAVED, "links") - LINKS).max() < 1e-14
    result = lqcd(
        "invert", "prop.cfg", settings={"configurations": [SAVED], "quarks": "sea"}, code=2
    )
    assert "does not state its sea quarks" in only_error(result)


def test_saved_links_never_displace_configurations(finished_run):
    shutil.copytree(finished_run, "run")
    shutil.copy("conf.7.h5", "conf.000007.h5")
    for directory, name in (("run", "conf.7.h5"), (".", "conf.000007.h5"), (".", "conf.7.h5")):
        settings = {**LANDAU, "output.directory": directory, "configurations": [name]}
        assert "another output.directory" in only_error(measure(settings, code=2))


def test_an_unfixed_gauge_gets_a_notice():
    measure(LANDAU)
    settings = {"sources[0].type": "momentum", "correlators.sinks": ["wall"]}
    for name, notices in (("conf.7.h5", 2), (SAVED, 0)):
        result = lqcd(
            "invert", "prop.cfg", "--dry-run", settings={**settings, "configurations": [name]}
        )
        assert result.stderr.count("see the group gauge_fixing") == notices


def test_too_few_sweeps_are_a_failure():
    for command, name in (("measure", "m.cfg"), ("invert", "prop.cfg")):
        settings = {"gauge_fixing": '{ gauge = "landau"; max_iterations = 20; }'}
        message = only_error(lqcd(command, name, settings=settings, code=3))
        assert "conf.7.h5: after 20 sweeps" in message


BOUNDARY, POSITION = np.array([0.3, 0.0, -0.7, 0.6]), [3, 5, 2, 6]


def plane_wave(n, directions):
    offsets = np.indices(SIZE[::-1])[::-1] - np.reshape(POSITION, (4, 1, 1, 1, 1))
    turns = sum((2 * n[mu] + BOUNDARY[mu]) * offsets[mu] / SIZE[mu] for mu in range(directions))
    return np.exp(1j * np.pi * turns)[..., None, None, None, None]


@pytest.mark.parametrize("grid", [[1, 1, 1, 1], thorough([2, 1, 1, 2])], ids=str)
def test_wall_sinks_and_momentum_sources_against_numpy(grid):
    n = [1, -2, 0, 3]
    place = f"position = {POSITION};"
    sources = f'({{ {place} }}, {{ type = "momentum"; momentum = {n}; {place} }})'
    settings = {"gauge_fixing.gauge": "landau", "boundary": BOUNDARY.tolist(), "sources": sources}
    settings |= {"correlators.sinks": ["wall"], "lattice.grid": grid}
    lqcd("invert", "prop.cfg", settings=settings, ranks=np.prod(grid))
    measure(LANDAU)
    s, psi = (load_propagator(f"props/prop.000007.light.{i}.h5") for i in range(2))
    wave = plane_wave(n, 4)
    applied = reference.dirac(array(SAVED, "links"), psi[..., 2, 1], 0.12, BOUNDARY)
    assert abs(applied - wave[..., 0, 0] * np.outer(np.eye(4)[2], np.eye(3)[1])).max() < 1e-9

    with h5py.File("props/corr.000007.h5") as file:
        group = file["momentum/momentum_0"]
        assert list(group.attrs["momentum"]) == n and file.attrs["gauge_condition"] == "landau"
        assert abs(group["propagator"][...] - (psi / wave).mean((0, 1, 2, 3))).max() < 1e-12
        flat = psi.reshape(-1, 4, 3, 4, 3)
        for k, name in ((0, "Gamma5"), (2, "GammaY"), (5, "Identity"), (14, "SigmaYT")):
            vertex = np.einsum(
                "ri,xacid,ab,xbcje->rdje",
                GAMMA5,
                flat.conj(),
                GAMMA5 @ NAMED[name],
                flat,
                optimize=True,
            )
            assert abs(group["vertex"][k] - vertex / len(flat)).max() < 1e-11

    rest = plane_wave([0, 0, 0], 3)
    wall = rest * (s / rest).mean((1, 2, 3), keepdims=True)
    baryons, correlators = hadrons.baryon_densities(wall), load_correlators("props/corr.000007.h5")
    assert len(correlators) == 22 and {c["smearing"] for c in correlators} == {"local wall"}
    for c in correlators:
        if "baryon" in c:
            density, boundary = baryons[c["baryon"], c["parity"]], 3 * BOUNDARY
        else:
            density = hadrons.meson_density(wall, wall, c["gamma_snk"], c["gamma_src"])
            boundary = 0 * BOUNDARY
        expected = hadrons.in_time(density, POSITION, [0, 0, 0], boundary)
        assert abs(c["corr"] - expected).max() < 1e-10 * abs(expected).max()


@pytest.mark.parametrize(
    ("settings", "words"),
    [
        ({"sources[0].momentum": [1, 0, 0, 0]}, 'only for type = "momentum"'),
        ({"sources": '({ type = "momentum"; count = 2; })'}, "an entry for each momentum"),
        ({"correlators": '{ sinks = ["wall"]; momenta = ([1, 0, 0]); }'}, "a wall makes no"),
        ({"correlators.sinks": ["wall"], "quarks": '({action="staggered"; mass=1;})'}, "tastes"),
        ({"sources[0].type": "momentum", "quarks": '({action="staggered"; mass=1;})'}, "neither"),
        ({"gauge_fixing": "{}"}, "gauge is missing"),
    ],
)
def test_what_is_not_built_is_refused(settings, words):
    assert words in only_error(lqcd("invert", "prop.cfg", settings=settings, code=2))
