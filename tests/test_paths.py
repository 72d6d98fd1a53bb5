"""Actions, observables and smearings that are written as paths."""

import itertools
from pathlib import Path

import numpy as np
import pytest

import hadrons
import reference
from harness import SIZE, array, attributes, lqcd, only_error, thorough

LINKS = reference.random_links(SIZE, 1)
RESULT = "gauge/gauge.000007.h5"
PLAQUETTE, RECTANGLE = [1, 2, -1, -2], [1, 1, 2, -1, -1, -2]
CHAIR, PARALLELOGRAM = [1, 2, -1, 3, -2, -3], [1, 2, 3, -1, -2, -3]


@pytest.fixture(autouse=True)
def input_files(workplace):
    reference.write_hdf5("conf.7.h5", LINKS)
    Path("measure.cfg").write_text('configurations = ["conf.*"];')
    for command, keys in {"hmc": "trajectories = 2; steps = 4;", "heatbath": "sweeps = 2;"}.items():
        Path(f"{command}.cfg").write_text(
            f"lattice = {{ size = {SIZE}; }}; gauge = {{ beta = 3.9; }};\n"
            f"{command} = {{ {keys} thermalise = 2; seed = 3; }}; output = {{ save_every = 2; }};"
        )


def listed(*paths):
    groups = (f"{{ steps = {steps}; coefficient = {weight}; }}" for steps, weight in paths)
    return f"({', '.join(groups)})"


SYMANZIK = listed((PLAQUETTE, 5 / 3), (RECTANGLE, -1 / 12))


def mean_loop(steps):
    """Over the whole hypercubic group, which meets each image equally often."""
    used = max(map(abs, steps))
    traces = []
    for axes in itertools.permutations(range(4), used):
        for signs in itertools.product((1, -1), repeat=used):
            turned = [(axes[abs(s) - 1], np.sign(s) * signs[abs(s) - 1]) for s in steps]
            traces.append(reference.mean_trace(reference.walk(LINKS, *turned)).real.mean())
    return np.mean(traces)


@pytest.mark.parametrize(("ranks", "halos"), [(1, [0, 0, 0, 0]), (2, [1, 1, 1, 1])], ids=str)
def test_observables_against_numpy(ranks, halos):
    loops = [
        PLAQUETTE,
        CHAIR,
        PARALLELOGRAM,
        [1, 1, 1, 1, 2, 2, 2, 2, -1, -1, -1, -1, -2, -2, -2, -2],
    ]
    loops = loops[: 4 if ranks == 1 else 3]  # each depth of halo costs a build
    settings = {"paths": listed(*((steps, 0.5) for steps in loops)), "lattice.self_exchange": halos}
    lqcd("measure", "measure.cfg", settings=settings, ranks=ranks)
    expected, images = np.array([mean_loop(steps) for steps in loops]), [6, 48, 16, 6][: len(loops)]
    assert array(RESULT, "paths/loop") == pytest.approx(expected, abs=1e-14)
    assert list(array(RESULT, "paths/images")) == images
    assert list(array(RESULT, "paths/steps")[1]) == CHAIR + [0] * 10
    assert attributes(RESULT, "paths")["action"] == pytest.approx(0.5 * (1 - expected) @ images)


def test_open_paths_smear_as_ape_does():
    ape = listed(([3], 0.6), ([1, -2, -1], 0.1))
    smearing = f"{{ paths = {ape}; steps = 2; }}"
    lqcd("measure", "measure.cfg", settings={"wilson_loops.smearing": smearing})
    links = hadrons.smeared_links(LINKS, "ape", 2, 0.4)
    assert array(RESULT, "wilson_loops")[1, 2] == pytest.approx(
        reference.wilson_loop(links, 2, 3), abs=1e-14
    )


def test_the_hmc_of_symanzik_as_paths_is_the_built_in_one():
    lqcd("hmc", "hmc.cfg", settings={"gauge.action": "symanzik", "output.directory": "built"})
    for total in (1, 2):
        lqcd("hmc", "hmc.cfg", settings={"gauge.paths": SYMANZIK, "hmc.trajectories": total})
    found, expected = (array(f"{name}/conf.000002.h5", "links") for name in ("run", "built"))
    assert abs(found - expected).max() < 1e-12
    assert array("run/history.h5", "dH") == pytest.approx(array("built/history.h5", "dH"), abs=1e-9)
    other = listed((PLAQUETTE, 5 / 3), (CHAIR, -1 / 12))
    result = lqcd("hmc", "hmc.cfg", settings={"gauge.paths": other}, code=2)
    assert "gauge.paths[1].steps was [1, 1, 2, -1, -1, -2]" in only_error(result)


@pytest.mark.parametrize("grid", [[2, 1, 1, 2], thorough([1, 3, 1, 1])], ids=str)
def test_the_heatbath_does_not_depend_on_the_grid(grid):
    settings = {"gauge.paths": listed((PLAQUETTE, 1.5), (RECTANGLE, -0.1), (CHAIR, 0.02))}
    settings["heatbath.overrelax"] = 1
    lqcd("heatbath", "heatbath.cfg", settings={**settings, "output.directory": "one"})
    settings["lattice.grid"] = grid
    lqcd("heatbath", "heatbath.cfg", settings=settings, ranks=np.prod(grid))
    found, expected = (array(f"{name}/conf.000002.h5", "links") for name in ("run", "one"))
    assert abs(found - expected).max() < 1e-10
    assert reference.plaquette(found) > 0.3


def test_the_grid_leaves_room_for_the_paths():
    settings = {
        "lattice.size": [4, 4, 4, 12],
        "gauge.paths": listed(([1, 1, 1, 2, -1, -1, -1, -2], 1)),
    }
    result = lqcd("hmc", "hmc.cfg", "--dry-run", "--ranks", 6, settings=settings, code=2)
    assert "at least 3, which the paths span; on 3 ranks, use the grid [1, 1, 1, 3]" in only_error(
        result
    )


def action(steps):
    return {"gauge.paths": listed((steps, 1))}


@pytest.mark.parametrize(
    ("command", "settings", "words"),
    [
        (
            "hmc",
            action([1, 2, -1]),
            "paths[0].steps: this path does not close: it ends at [0, 1, 0, 0]",
        ),
        ("hmc", action(PLAQUETTE * 5), "has 20 entries; the limit is 16"),
        ("hmc", action([1, 0, -1, 0]), "step 2 is 0"),
        ("hmc", action([1, 5, -1, -5]), "must be between -4 and 4"),
        ("hmc", action([1, 2, -2, -1]), "step 3 only undoes step 2"),
        ("hmc", action([3, *PLAQUETTE, -3]), "the first step only undoes the last"),
        (
            "hmc",
            action([1] * 5 + [2] + [-1] * 5 + [-2]),
            "span 5 sites, but the extent in x is only 4",
        ),
        (
            "hmc",
            {"gauge.paths": listed((PLAQUETTE, 1), ([3, -4, -3, 4], 1))},
            "an image of paths[0]",
        ),
        ("hmc", {"gauge.paths": "()"}, "must not be empty"),
        ("hmc", {**action(PLAQUETTE), "gauge.c1": 0}, "together with gauge.paths"),
        ("heatbath", action(PLAQUETTE * 2), "passes one link twice"),
        ("heatbath", {**action(RECTANGLE), "lattice.size": [4, 2, 4, 4]}, "wraps around"),
        ("measure", {"paths": listed(([1, 2], 1))}, "does not close"),
        (
            "measure",
            {"wilson_loops.smearing.paths": listed((PLAQUETTE, 1))},
            "one step from its start",
        ),
        (
            "measure",
            {"wilson_loops.smearing.paths": listed(([4, 1, -4], 1))},
            "step 1 goes in time",
        ),
        (
            "measure",
            {"wilson_loops.smearing.paths": listed(([1], 1), ([2, 1, -2], -0.25))},
            "add up to 0",
        ),
        ("measure", {"wilson_loops.smearing.type": "paths"}, "go together"),
    ],
)
def test_bad_paths_are_refused(command, settings, words):
    assert words in only_error(lqcd(command, f"{command}.cfg", settings=settings, code=2))
