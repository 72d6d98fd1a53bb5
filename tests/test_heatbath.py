import shutil
from pathlib import Path

import numpy as np
import pytest

import reference
from harness import SIZE, array, lqcd, only_error


@pytest.fixture(autouse=True)
def input_file(workplace):
    Path("heatbath.cfg").write_text(f"""
        lattice = {{ size = {SIZE}; }};
        gauge = {{ action = "iwasaki"; beta = 2.6; }};
        heatbath = {{ sweeps = 3; overrelax = 1; start = "cold"; seed = 4; }};
        output = {{ directory = "run"; save_every = 3; }};""")


def links(directory):
    return array(f"{directory}/conf.000003.h5", "links")


def test_it_has_the_outputs_and_restarts_of_hmc():
    whole = lqcd("heatbath", "heatbath.cfg", settings={"output.directory": "whole"})
    assert "multigrid" not in whole.stderr
    for total in (1, 2, 3):
        lqcd("heatbath", "heatbath.cfg", settings={"heatbath.sweeps": total})
    assert (links("run") == links("whole")).all()
    assert list(np.loadtxt("run/hmc.log", usecols=0)) == [1, 2, 3]
    assert list(array("run/history.h5", "accepted")) == [1, 1, 1]
    plaquette = array("run/history.h5", "plaquette")[-1]
    assert plaquette == pytest.approx(reference.plaquette(links("run")), abs=1e-14)
    assert plaquette == pytest.approx(0.67, abs=0.03)
    assert Path("run/state").read_text() == "done\n"


@pytest.mark.parametrize(("action", "grid"), [("iwasaki", [1, 3, 1, 1]), ("wilson", [2, 1, 1, 2])])
def test_the_chain_does_not_depend_on_the_grid(action, grid):
    lqcd("heatbath", "heatbath.cfg", settings={"gauge.action": action, "output.directory": "one"})
    lqcd(
        "heatbath",
        "heatbath.cfg",
        settings={"gauge.action": action, "lattice.grid": grid},
        ranks=np.prod(grid),
    )
    assert abs(links("run") - links("one")).max() < 1e-10


@pytest.mark.parametrize(
    ("settings", "words"),
    [
        ({"quarks": "({ kappa = 0.1; })"}, "pure gauge theory"),
        ({"lattice.size": [4, 4, 2, 4]}, "at least 4"),
    ],
)
def test_what_it_cannot_do_is_refused(settings, words):
    assert words in only_error(lqcd("heatbath", "heatbath.cfg", settings=settings, code=2))


def test_it_leaves_a_run_of_hmc_alone(finished_run):
    shutil.copytree(finished_run, "run")
    assert "not from lqcd heatbath" in only_error(lqcd("heatbath", "heatbath.cfg", code=2))
    assert not list(Path("run").glob("*.damaged"))
