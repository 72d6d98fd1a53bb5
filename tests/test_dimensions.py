"""Lattices of two and three dimensions."""

import json
import shutil
import signal
import sys
from itertools import permutations
from pathlib import Path

import numpy as np
import pytest
from scipy.special import iv

import reference
import staggered
from harness import (
    LQCD,
    ROOT,
    array,
    assert_same_chain,
    attributes,
    finish,
    lqcd,
    only_error,
    overrides,
    start,
    thorough,
    wait_for_trajectory,
)
from lqcd_analysis.command_line import main

PLANE, BOX = [6, 10], [4, 6, 8]  # the sites of a parity in the first are no multiple of 8
COLOURS = {2: 2, 3: 3}  # for each number of dimensions
RESULT = "gauge/gauge.000007.h5"
STORED = ROOT / "tests/formats/1/plane"


@pytest.fixture(autouse=True)
def inputs(workplace):
    common = f"lattice = {{ size = {PLANE}; }};\ngauge = {{ colours = 2; beta = 4.0; }};\n"
    Path("heatbath.cfg").write_text(common + "heatbath = { sweeps = 3; overrelax = 1; seed = 1; };")
    Path("run.cfg").write_text(
        common
        + """quarks = ( { action = "staggered"; flavours = 2; mass = 0.3; } );
        hmc = { trajectories = 6; thermalise = 2; steps = 8; seed = 1; };
        output = { save_every = 2; };"""
    )
    Path("measure.cfg").write_text('configurations = ["conf.7.h5"];')
    Path("prop.cfg").write_text("""configurations = ["conf.7.h5"];
        quarks = ( { action = "staggered"; mass = 0.3; } );
        solver = { tolerance = 1e-12; };
        output = { propagators = true; };""")


def configuration(size):
    links = reference.lower_links(size, 1, COLOURS[len(size)])
    reference.write_hdf5("conf.7.h5", links)
    return links


def directions(links):
    return [mu for mu in range(4) if links.shape[3 - mu] > 1]


def loop(links, r, t, planes):
    sides = ([(m, 1)] * r + [(n, 1)] * t + [(m, -1)] * r + [(n, -1)] * t for m, n in planes)
    return np.mean([reference.mean_trace(reference.walk(links, *own)).real for own in sides])


def plaquette(links):
    return loop(links, 1, 1, permutations(directions(links), 2))


def analyse(monkeypatch, *words):
    monkeypatch.setattr(sys, "argv", ["lqcd-analysis", *map(str, words)])
    main()


@pytest.mark.thorough
@pytest.mark.parametrize(
    ("size", "grid"), [(PLANE, [1, 1]), (BOX, [1, 1, 1]), ([4, 4, 8], [2, 1, 2])]
)
def test_the_selftest(size, grid):
    settings = {"lattice.size": size, "lattice.grid": grid, "gauge.colours": COLOURS[len(size)]}
    result = lqcd("selftest", settings=settings, ranks=np.prod(grid))
    assert f"lattice {'x'.join(map(str, size))} on the process grid {grid}" in result.stdout
    assert "stout.0" in result.stdout and "open in time" in result.stdout


@pytest.mark.parametrize(
    ("size", "grid"), [(PLANE, [1, 1]), (BOX, [1, 1, 1]), thorough(BOX, [1, 3, 1])]
)
def test_loops_and_the_flow_against_numpy(size, grid):
    links = configuration(size)
    settings = {
        "flow": "{ step = 0.05; time = 0.05; densities = true; }",
        "wilson_loops": "{}",
        "lattice.grid": grid,
    }
    lqcd("measure", "measure.cfg", settings=settings, ranks=np.prod(grid))
    own, found = directions(links), attributes(RESULT)
    assert found["plaquette"] == pytest.approx(plaquette(links), abs=1e-14)
    assert found["rectangle"] == pytest.approx(loop(links, 2, 1, permutations(own, 2)), abs=1e-14)
    assert found["polyakov"] == pytest.approx(reference.polyakov(links), abs=1e-14)
    sides = range(1, min(size[:-1]) // 2 + 1), range(1, size[-1] // 2 + 1)
    expected = [[loop(links, r, t, [(m, 3) for m in own[:-1]]) for t in sides[1]] for r in sides[0]]
    assert array(RESULT, "wilson_loops") == pytest.approx(np.array(expected), abs=1e-14)
    flowed = reference.flow_step(links, 0.05)
    deficit = len(own) * (len(own) - 1) * links.shape[-1] * (1 - plaquette(flowed))
    assert array(RESULT, "flow/E_plaquette")[-1] == pytest.approx(deficit, abs=1e-12)
    energy = reference.densities(flowed)[0]
    assert array(RESULT, "flow/density/E") == pytest.approx(energy, abs=1e-12)
    assert array(RESULT, "flow/E_clover")[-1] == pytest.approx(energy.mean(), abs=1e-12)
    (info,) = json.loads(lqcd("info", "--json", "conf.7.h5").stdout)["files"]
    assert info["extents"] == size
    assert info["plaquette"] == pytest.approx(plaquette(links), abs=1e-14)


def test_ape_smearing_has_two_staples_in_three_dimensions():
    links = configuration(BOX)
    settings = {"wilson_loops": "{ size = [1, 1]; smearing = { steps = 1; weight = 0.4; }; }"}
    lqcd("measure", "measure.cfg", settings=settings)
    smeared = links.copy()
    for mu in range(2):
        mixed = 0.6 * links[..., mu, :, :] + 0.2 * reference.staples(links, mu, range(2))
        w = reference.unitarised(mixed)
        smeared[..., mu, :, :] = w / np.linalg.det(w)[..., None, None] ** (1 / 3)
    expected = loop(smeared, 1, 1, [(0, 3), (1, 3)])
    assert array(RESULT, "wilson_loops")[0, 0] == pytest.approx(expected, abs=1e-12)


def test_the_energy_of_an_open_lattice_and_the_gauge_functional():
    links = configuration(PLANE)
    links[-1, ..., 3, :, :] = 0
    reference.write_hdf5("conf.7.h5", links)
    settings = {"flow.time": 0, "gauge_fixing.gauge": "landau", "output.links": True}
    lqcd("measure", "measure.cfg", settings=settings)
    mean = plaquette(links) * PLANE[1] / (PLANE[1] - 1)
    assert attributes(RESULT)["plaquette"] == pytest.approx(mean, abs=1e-14)
    assert array(RESULT, "flow/E_plaquette")[0] == pytest.approx(4 * (1 - mean), abs=1e-12)
    traces = reference.mean_trace(array("gauge/conf.000007.h5", "links")).real
    assert attributes(RESULT)["gauge_functional"] == pytest.approx(traces[traces != 0].mean())


@pytest.mark.parametrize(
    ("size", "grid"), [(PLANE, [1, 1]), thorough(PLANE, [3, 1]), thorough(BOX, [1, 1, 2])]
)
def test_a_staggered_propagator_against_numpy(size, grid, monkeypatch):
    links = configuration(size)
    position, lacking = [1, 2, 3][-len(size) :], [0] * (4 - len(size))
    phases = [0.5, 0.25][: len(size) - 1]
    settings = {
        "sources": f"( {{ position = {position}; }} )",
        "boundary": [*phases, 1.0],
        "lattice.grid": grid,
    }
    lqcd("invert", "prop.cfg", settings=settings, ranks=np.prod(grid))
    path = "props/prop.000007.light.0.h5"
    found = array(path, "propagator")[0, ..., 0, :]
    source = staggered.point_source(links, [*position[:-1], *lacking, position[-1]])
    assert (
        abs(staggered.dirac({1: links}, found, 0.3, [*phases, *lacking, 1]) - source).max() < 1e-11
    )
    pion = np.roll((abs(found) ** 2).sum((0, 2, 3, 4, 5)), -position[-1])
    assert array("props/corr.000007.h5", "meson/meson_0/corr").real == pytest.approx(pion)
    analyse(monkeypatch, "slice", path, "--plot", "size.png", "--vtk", "size.vti")
    with pytest.raises(SystemExit, match="the lattice has only x"):
        analyse(monkeypatch, "slice", path, "--plot", "size.png", "--plane", "xz")


def test_the_heatbath_gives_the_exact_plaquette():
    lqcd("heatbath", "heatbath.cfg", settings={"heatbath.sweeps": 1020, "output.save_every": 1020})
    blocks = array("run/history.h5", "plaquette")[20:].reshape(50, -1).mean(1)
    error = blocks.std(ddof=1) / np.sqrt(len(blocks))
    assert abs(blocks.mean() - iv(2, 4) / iv(1, 4)) < 4 * error < 0.006
    assert attributes("run/conf.001020.h5")["ensemble"].startswith("6x10-beta4-")


@pytest.mark.parametrize(
    ("command", "own"),
    [
        ("heatbath", {"heatbath.sweeps": 6, "output.save_every": 6, "gauge.action": "iwasaki"}),
        thorough("hmc", {}),
    ],
)
def test_the_chain_does_not_depend_on_the_grid(command, own):
    name = "run.cfg" if command == "hmc" else "heatbath.cfg"
    lqcd(command, name, settings=own | {"output.directory": "one"})
    lqcd(command, name, settings=own | {"lattice.grid": [3, 1]}, ranks=3)
    assert (
        abs(array("run/conf.000006.h5", "links") - array("one/conf.000006.h5", "links")).max()
        < 1e-6
    )


def test_a_killed_run_continues_bit_for_bit():
    settings = {"hmc.trajectories": 30, "flow": "{ every = 10; time = 0.1; }", "correlators": "{}"}
    lqcd("hmc", "run.cfg", settings=settings | {"output.directory": "whole"})
    job = start(LQCD, "hmc", "run.cfg", *overrides(settings))
    wait_for_trajectory(job, 3)
    job.kill()
    assert finish(job).returncode == -signal.SIGKILL
    lqcd("hmc", "run.cfg", settings=settings)
    assert_same_chain(Path("whole"), 30)
    result = lqcd("hmc", "run.cfg", settings={"lattice.size": [6, 2, 10]}, code=2)
    assert "was [6, 10] and is now [6, 2, 10]" in only_error(result)


def test_a_stored_run_continues():
    shutil.copytree(STORED / "run", "run")
    lqcd("hmc", STORED / "run.cfg", settings={"hmc.trajectories": 4})
    expected = np.loadtxt(STORED / "continued.txt")
    assert array("run/history.h5", "plaquette") == pytest.approx(expected, abs=1e-7)


def test_a_staggered_determinant_stands_for_two_flavours():
    plan = lqcd("hmc", "run.cfg", "--dry-run", settings={"quarks[0].flavours": 3}).stdout
    assert "to the power 4/4" in plan and "to the power 2/4" in plan


def test_the_analysis(monkeypatch, capsys):
    settings = {"heatbath.sweeps": 30, "flow": "{ every = 5; time = 0.1; }"}
    lqcd("heatbath", "heatbath.cfg", settings=settings)
    analyse(monkeypatch, "history", "run", "--plot", "history.png")
    analyse(monkeypatch, "polyakov", "run")
    assert "plaquette" in capsys.readouterr().out
    for command in ("flow", "topology", "potential"):
        with pytest.raises(SystemExit, match=r"has 2 dimensions, and .* only in four"):
            analyse(monkeypatch, command, "run/online")


CUBE = "( { steps = [1, 2, 3, -1, -2, -3]; coefficient = 1.0; } )"


@pytest.mark.parametrize(
    ("command", "settings", "words"),
    [
        ("hmc", {"quarks": "( { kappa = 0.1; } )"}, "four spin components need four"),
        ("hmc", {"quarks[0].links": "hisq"}, "improved links are only built for four"),
        ("hmc", {"gauge.paths": CUBE}, "runs along 3 axes"),
        (
            "hmc",
            {"gauge": '{ beta = 6.0; action = "one-loop-symanzik"; u0 = 0.9; }'},
            "only those of four dimensions",
        ),
        ("hmc", {"lattice.size": [8]}, "needs 4 values in [...], not 1"),
        ("hmc", {"lattice.size": [8, 1, 1, 8]}, "must be between 2"),
        ("hmc", {"lattice.size": [8, 5]}, "that in t is 5"),
        ("hmc", {"boundary": [0, 0, 1]}, "boundary: needs 2 values in [...], not 3"),
        ("hmc", {"lattice.self_exchange": [0, 1, 0, 0]}, "needs 2 values in [...], not 4"),
        ("hmc", {"lattice.size": [4, 4, 4, 4], "boundary": [0, 0, 1]}, "needs 4 values"),
        ("hmc", {"lattice.grid": [2, 1]}, "does not divide 6x10 into"),
        (
            "hmc",
            {"lattice.size": [6, 4, 10], "hmc.start": "conf.7.h5", "hmc.tile": True},
            "has the extents [6, 10]",
        ),
        ("invert", {"quarks": "( { kappa = 0.1; } )"}, "conf.7.h5 has 2 dimensions"),
        ("invert", {"correlators.momenta": "( [0, 1, 0] )"}, "needs 1 values"),
        ("invert", {"multigrid.levels": 2}, "the multigrid needs four dimensions"),
        ("measure", {"wilson_loops.smearing": "{}"}, "no spatial staples"),
        ("measure", {"paths": CUBE}, "only measured in four dimensions"),
        ("bench", {"lattice.size": PLANE}, "need four dimensions"),
    ],
)
def test_what_needs_four_dimensions_is_refused(command, settings, words):
    configuration(PLANE)
    files = {"hmc": ["run.cfg"], "invert": ["prop.cfg"], "measure": ["measure.cfg"], "bench": []}
    assert words in only_error(lqcd(command, *files[command], settings=settings, code=2))


def test_other_formats_and_stray_links_are_refused():
    reference.write_hdf5("box.h5", reference.lower_links(BOX, 1))
    assert "only for four dimensions" in only_error(lqcd("convert", "box.h5", "box.ildg", code=2))
    reference.write_hdf5("conf.7.h5", reference.random_links([6, 1, 1, 10], 1, colours=2))
    assert "not in SU(2)" in only_error(lqcd("info", "conf.7.h5", code=4))
    assert "not in SU(2)" in only_error(lqcd("measure", "measure.cfg", code=4))
