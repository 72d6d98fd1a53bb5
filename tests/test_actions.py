"""`lqcd hmc` beyond two Wilson flavours, and what it tells a person who tunes it."""

import re
import shutil
from pathlib import Path

import h5py
import numpy as np
import pytest

from harness import array, attributes, lqcd, only_error, size_after, thorough

TWO_PLUS_ONE = {
    "quarks": """( { name = "light"; kappa = 0.1; mu = 0.2; csw = 1.2; hasenbusch = [1.0]; },
                   { name = "strange"; flavours = 1; kappa = 0.1; csw = 1.2; } )""",
    "hmc.trajectories": 2,
    "hmc.thermalise": 1,
    "hmc.steps": 1,
    "hmc.length": 0.3,
    "hmc.integrator": "force-gradient",
    "solver.chronology": 2,
}


@pytest.fixture(scope="module")
def undisturbed(finished_run, tmp_path_factory):
    directory = tmp_path_factory.mktemp("two-plus-one")
    settings = {**TWO_PLUS_ONE, "output.directory": directory}
    lqcd("hmc", finished_run.parent / "run.cfg", settings=settings)
    return directory


def test_terms_are_derived_and_printed():
    quarks = '( { name = "q"; flavours = 5; kappa = 0.1; csw = 1; hasenbusch = [0.1]; } )'
    out = lqcd("hmc", "run.cfg", "--dry-run", settings={"quarks": quarks}).stdout
    pair = ["two flavours, the ratio of the shifts 0 and 0.1", "two flavours at the shift 0.1"]
    rest = ["one flavour, by a rational approximation", "the clover determinant of the even sites"]
    assert re.findall(r"term q\.(\d): (.*)", out) == list(
        zip("012345", pair * 2 + rest, strict=True)
    )


@pytest.mark.parametrize(
    ("members", "words"),
    [
        ("flavours = 3; mu = 0.1;", "complex determinant"),
        ("flavours = 1; hasenbusch = [0.1];", "has only one"),
        ("hasenbusch = [0.3, 0.1];", "must rise"),
        ("spectrum = [0.1, 3.0];", "only for an odd number"),
        ("pole_splits = [0.1];", "only for an odd number"),
        ("flavours = 1; pole_splits = [0.3, 0.1];", "must rise"),
        ("flavours = 1; spectrum = [3.0, 0.1];", "[lowest, highest]"),
        ("flavours = 64; hasenbusch = [1, 2, 3, 4, 5, 6, 7, 8];", "289 terms; the limit is 256"),
    ],
)
def test_impossible_quarks_are_refused_with_the_reason(members, words):
    settings = {"quarks": f"( {{ kappa = 0.1; {members} }} )"}
    assert words in only_error(lqcd("hmc", "run.cfg", settings=settings, code=2))


def test_restarts_and_reversibility_checks_leave_the_chain_untouched(undisturbed):
    lqcd(
        "hmc",
        "run.cfg",
        settings={**TWO_PLUS_ONE, "hmc.trajectories": 1, "hmc.reversibility_every": 1},
    )
    lqcd("hmc", "run.cfg", settings=TWO_PLUS_ONE)
    assert (
        array("run/conf.000002.h5", "links") == array(undisturbed / "conf.000002.h5", "links")
    ).all()
    for name in ("dH", "terms/strange.0/range_min", "terms/light.0/iterations"):
        assert list(array("run/history.h5", name)) == list(array(undisturbed / "history.h5", name))
    checked, unchecked = array("run/history.h5", "reversibility/links")
    assert 0 < checked < 1e-8
    assert np.isnan(unchecked)


@pytest.mark.thorough
def test_two_ranks_give_the_same_chain(undisturbed):
    lqcd("hmc", "run.cfg", settings=TWO_PLUS_ONE, ranks=2)
    assert array("run/history.h5", "dH") == pytest.approx(
        array(undisturbed / "history.h5", "dH"), abs=1e-6
    )


def test_the_range_covers_the_spectrum_and_is_stored(undisturbed):
    with h5py.File(undisturbed / "history.h5") as history:
        term = {name: values[-1] for name, values in history["terms/strange.0"].items()}
    assert term["range_min"] < term["eigenvalue_min"] < term["eigenvalue_max"] < term["range_max"]
    assert 0 < term["approximation_error"] < 1e-10
    stored = attributes(undisturbed / "conf.000002.h5")["range.strange.0"]
    assert list(stored) == [term["range_min"], term["range_max"]]


def test_leaving_the_range_is_announced_and_the_trajectory_repeated():
    def run(name, **members):
        listed = "".join(f"{key} = {value};" for key, value in members.items())
        settings = {
            "quarks": f"( {{ flavours = 1; kappa = 0.12; {listed} }} )",
            "hmc.length": 1,
            "hmc.steps": 3,
        }
        result = lqcd(
            "hmc", "run.cfg", settings={**settings, "hmc.trajectories": 1, "output.directory": name}
        )
        return result, array(f"{name}/history.h5", "dH")[0]

    wide, expected = run("wide")
    assert "left the" not in wide.stderr
    lowest, highest = map(float, re.search(r"spectrum \[(.*?), (.*?)\]", wide.stdout).groups())
    tight, found = run("tight", spectrum=[lowest / 1.02, highest * 1.02])
    assert "left the approximation's range, so the trajectory was repeated" in tight.stderr
    assert found == pytest.approx(expected, abs=1e-4)
    memory = [size_after("device memory per rank", job.stdout) for job in (wide, tight)]
    assert memory[1] < 1.05 * memory[0], "the work space for the old range was kept"


def test_the_spectrum_from_the_accept_step_is_that_of_lanczos(undisturbed):
    shutil.copytree(undisturbed, "run")
    out = lqcd("hmc", "run.cfg", settings={**TWO_PLUS_ONE, "hmc.trajectories": 3}).stdout
    by_lanczos = list(map(float, re.search(r"spectrum \[(.*?), (.*?)\]", out).groups()))
    assert array("run/history.h5", "accepted")[1]
    seen = [array("run/history.h5", f"terms/strange.0/eigenvalue_{e}")[1] for e in ("min", "max")]
    assert seen == pytest.approx(by_lanczos, rel=0.03)


SPLIT_POLES = {
    "quarks": """( { name = "s"; flavours = 1; kappa = 0.1; csw = 1.2;
                     pole_splits = [1e-3, 5.0]; } )""",
    "hmc.levels": """( { integrator = "force-gradient"; steps = 2; terms = ["s.0", "s.2"]; },
                       { integrator = "force-gradient"; steps = 2;
                         terms = ["s.1", "s.3", "gauge"]; } )""",
    "hmc.trajectories": 2,
    "solver.rational_error": 1e-4,
    "solver.weigh_poles": True,
}


@pytest.mark.parametrize("ranks", [1, thorough(2)])
def test_groups_of_poles_have_their_own_time_scales_and_restart_exactly(ranks):
    Path("run.cfg").write_text(Path("run.cfg").read_text().replace("steps = 2; ", ""))
    whole = SPLIT_POLES | {"output.directory": "whole", "hmc.reversibility_every": 1}
    out = lqcd("hmc", "run.cfg", settings=whole, ranks=ranks).stdout
    assert "term s.1: the clover determinant" in out
    assert "term s.3: the poles of that flavour from 5 on" in out
    for total in (1, 2):
        lqcd("hmc", "run.cfg", settings=SPLIT_POLES | {"hmc.trajectories": total}, ranks=ranks)
    assert (array("run/conf.000002.h5", "links") == array("whole/conf.000002.h5", "links")).all()
    none, low, high = (array("run/history.h5", f"terms/s.{i}/force_mean")[1] for i in (0, 2, 3))
    assert none == 0 and low > 0 and high > 0
    assert np.abs(array("run/history.h5", "dH")).max() < 0.05
    assert array("whole/history.h5", "reversibility/links").max() < 1e-8


@pytest.mark.parametrize(
    ("exact", "cheap"),
    [
        ({"solver.gradient_tolerance": 1e-8}, {}),
        ({}, {"solver.weigh_poles": True}),
    ],
    ids=["force gradient", "weighed poles"],
)
def test_looser_solves_save_iterations_and_keep_the_trajectory(exact, cheap):
    def run(name, own):
        settings = {"quarks": "( { flavours = 3; kappa = 0.13; } )", "output.directory": name}
        settings |= {"hmc.trajectories": 1, "hmc.integrator": "force-gradient"}
        lqcd("hmc", "run.cfg", settings=settings | own)
        history = f"{name}/history.h5"
        return array(history, "dH")[0], array(history, "terms/light.1/iterations")[0]

    (expected, more), (found, fewer) = run("exact", exact), run("cheap", cheap)
    assert found == pytest.approx(expected, abs=1e-4) and fewer < 0.97 * more


def test_the_closing_table_has_each_term(undisturbed):
    log = (undisturbed / "hmc.log").read_text()
    for name in ("gauge", "light.0", "light.1", "light.2", "strange.0", "strange.1"):
        row = re.search(rf"^# {name} +(\S+) +(\S+) +\d+ +(\d+)", log, re.M).groups()
        columns = [f"terms/{name}/{key}" for key in ("force_mean", "force_max", "iterations")]
        expected = [array(undisturbed / "history.h5", column)[-1] for column in columns]
        assert list(map(float, row)) == pytest.approx(expected, rel=1e-3)


def test_the_suggested_steps_give_about_80_percent():
    quenched = {"quarks": "()", "gauge.action": "wilson", "gauge.beta": 5.0, "hmc.length": 1}
    quenched |= {"hmc.integrator": "leapfrog", "hmc.thermalise": 50, "output.save_every": 1000}
    quenched["lattice.size"] = [4, 4, 4, 4]
    out = lqcd(
        "hmc", "run.cfg", settings={**quenched, "hmc.steps": 40, "hmc.trajectories": 130}
    ).stdout
    advice = re.search(r"80% acceptance: (\d+).* one error, (\d+) to (\d+)", out)
    steps, fewest, most = map(int, advice.groups())
    assert fewest <= steps <= most < 1.3 * fewest
    quenched["hmc.steps"] = steps
    assert (
        "suggested"
        not in lqcd("hmc", "run.cfg", settings={**quenched, "hmc.trajectories": 135}).stdout
    )
    lqcd("hmc", "run.cfg", settings={**quenched, "hmc.trajectories": 280})
    chance = np.minimum(1, np.exp(-array("run/history.h5", "dH")[130:]))
    assert chance.mean() == pytest.approx(0.81, abs=0.08)


def test_a_run_from_a_later_version_is_refused_and_kept(finished_run):
    shutil.copytree(finished_run, "run")
    with h5py.File("run/conf.000006.h5", "r+") as file:
        file.attrs["format_version"] = 99
    assert "needs a later lqcd" in only_error(lqcd("hmc", "run.cfg", code=2))
    assert not list(Path("run").glob("*.damaged"))


def test_damaged_settings_are_not_taken_for_other_physics(finished_run):
    shutil.copytree(finished_run, "run")
    path = Path("run/conf.000006.h5")
    path.write_bytes(path.read_bytes().replace(b"beta = 3.9", b"beta = 3.8"))
    assert "falls back to the one before" in lqcd("hmc", "run.cfg").stderr
