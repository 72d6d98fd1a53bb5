"""`hmc.tune`: an HMC that chooses its own algorithm."""

import json
import random
import re
import shutil
import time
from pathlib import Path

import h5py
import numpy as np
import pytest

from harness import (
    LQCD,
    NO_DEVICE,
    NO_LANES,
    ROOT,
    SIZE,
    array,
    assert_same_chain,
    attributes,
    finish,
    lqcd,
    only_error,
    snapshot,
    start,
    thorough,
    wait_for_line,
)
from lqcd_analysis.history import history_estimates

TUNED_CFG = f"""\
lattice = {{ size = {SIZE}; }};
gauge = {{ action = "symanzik"; beta = 3.9; }};
quarks = ( {{ name = "light"; kappa = 0.12; }} );
hmc = {{ trajectories = 18; thermalise = 15; tune = true; length = 0.5; seed = 11; }};
output = {{ directory = "run"; save_every = 3; checkpoint_every = 1; }};
"""
BRIEF = {"hmc.thermalise": 4, "hmc.trajectories": 6}


@pytest.fixture(autouse=True)
def tuned_input(workplace):
    Path("run.cfg").write_text(TUNED_CFG)


@pytest.fixture(scope="module")
def tuned(tmp_path_factory):
    """An undisturbed run, with every stage of tuning. Tests only read it."""
    directory = tmp_path_factory.mktemp("tuned")
    (directory / "run.cfg").write_text(TUNED_CFG)
    lqcd("hmc", "run.cfg", cwd=directory)
    return directory / "run"


def hmc(settings=None, *flags, **options):
    return lqcd("hmc", "run.cfg", *flags, settings=settings, **options)


def column(name, directory="run"):
    return array(Path(directory, "history.h5"), name)


def printed_groups(text):
    """The last that a log or a dry run offers for pasting."""
    lines = re.sub(r"^# ", "", text, flags=re.M)
    return re.findall(r"same algorithm:\n(.*?^hmc = .*?};\n(?! ))", lines, re.S | re.M)[-1]


def tuning_lines(directory="run"):
    return re.findall(r"^# tuning: (.*)", Path(directory, "hmc.log").read_text(), re.M)


def status(directory="run"):
    return json.loads(lqcd("status", directory, "--json", environment=NO_DEVICE).stdout)


def test_the_choice_is_frozen_when_thermalising_ends(tuned):
    assert list(column("thermalising", tuned)) == [1] * 15 + [0] * 3
    assert len(tuning_lines(tuned)) >= 15 and len(set(tuning_lines(tuned))) > 5
    assert "masses raised" in tuning_lines(tuned)[0]
    assert not any("masses raised" in line for line in tuning_lines(tuned)[5:])
    states = {attributes(tuned / f"conf.{n:06}.h5")["tuning"] for n in (15, 18)}
    assert len(states) == len(set(column("steps", tuned)[15:])) == 1
    predicted = column("predicted_acceptance", tuned)
    assert np.isnan(predicted[:15]).all() and predicted[15] == predicted[17] > 0.75
    assert status(tuned)["predicted_acceptance"] == pytest.approx(predicted[15], abs=1e-3)
    cost = int(re.search(r"acceptance \d+%, cost (\d+)", (tuned / "hmc.log").read_text())[1])
    assert cost * predicted[15] == pytest.approx(column("cost", tuned)[15:].mean(), rel=0.1)


def test_the_printed_groups_give_the_same_chain(tuned):
    shutil.copytree(tuned, "run")
    groups = printed_groups((tuned / "hmc.log").read_text())
    assert groups == printed_groups(hmc({}, "--dry-run").stdout) and "tune" not in groups
    hmc({"hmc.trajectories": 21})
    shutil.move("run", "whole")
    shutil.copytree(tuned, "run")
    kept = (line for line in TUNED_CFG.splitlines(True) if not line.startswith(("quarks", "hmc")))
    Path("run.cfg").write_text("".join(kept) + groups)
    hmc({"hmc.trajectories": 21})
    assert_same_chain(Path("whole"), 21)


def test_twenty_random_kills_change_no_bit(tuned):
    """Each strikes within about a trajectory and its checkpoint, so all fall in the tuning."""
    chance, seconds = random.Random(1), np.median(column("seconds", tuned))
    for _ in range(20):
        done = len(column("dH")) if Path("run/history.h5").exists() else 0
        process = start(LQCD, "hmc", "run.cfg")
        wait_for_line(process, "tuning: ")
        if done < 12 and chance.random() < 0.6:
            wait_for_line(process, "   ")
        time.sleep(chance.random() ** 2 * seconds * (done < 12))
        process.kill()
        assert finish(process).returncode != 0
    assert 6 < len(column("dH")) <= 15
    hmc()
    assert_same_chain(tuned, 18)
    last = "conf.000018.h5"
    assert attributes(f"run/{last}")["tuning"] == attributes(tuned / last)["tuning"]


def test_a_job_may_end_at_the_freeze(tuned):
    shutil.copytree(tuned, "run")
    for path in [Path("run/conf.000018.h5"), *Path("run").glob("checkpoint.*")]:
        path.unlink()
    assert "tuning: " not in hmc().stdout
    assert_same_chain(tuned, 18)


def test_a_later_stretch_is_tuned_again_and_marked(tuned):
    shutil.copytree(tuned, "run")
    out = hmc({"hmc.thermalise": 22, "hmc.trajectories": 24}).stdout
    assert out.count("tuning: ") == 4 and "tuned after trajectory 22" in out
    assert "masses raised" not in out
    assert list(column("thermalising")[15:]) == [0, 0, 0, 1, 1, 1, 1, 0, 0]
    assert [attributes(f"run/conf.{n:06}.h5")["thermalising"] for n in (21, 24)] == [1, 0]
    assert status()["after_thermalising"] == 2


def test_a_run_that_was_not_tuned_can_be(finished_run):
    shutil.copytree(finished_run, "run")
    before = snapshot()
    late = {"hmc.thermalise": 4, "hmc.trajectories": 12}
    for flags in ([], ["--dry-run"]):
        assert "raise hmc.thermalise to about 46" in only_error(hmc(late, *flags, code=2))
    assert all(snapshot()[name] == before[name] for name in before if name.endswith(".h5"))
    assert "tuned after trajectory 10" in hmc({**late, "hmc.thermalise": 10}).stdout


LEVELS = """( { integrator = "leapfrog"; steps = 5; terms = ["light.0"]; },
              { steps = 2; terms = ["gauge", "light.1"]; } )"""


@pytest.mark.parametrize(
    ("given", "in_each_try", "printed"),
    [
        ({"quarks[0].hasenbusch": [0.7]}, r"light shifts 0\.7; ", "hasenbusch = [0.7]"),
        ({"hmc.steps": 3, "solver.force_tolerance": 2e-7}, r"steps 3 .* 2e-07$", "= 2e-07"),
        thorough({"hmc.integrator": "leapfrog"}, r"steps (\d+ leapfrog,? ?)+;", '"leapfrog"'),
        thorough(
            {"quarks[0].hasenbusch": [0.7], "hmc.levels": LEVELS},
            r"steps 5 leapfrog, 2 omf2;",
            '"leapfrog"; steps = 5',
        ),
    ],
)
def test_given_keys_are_left_alone(given, in_each_try, printed):
    assert printed in printed_groups(hmc({**BRIEF, **given}).stdout)
    assert [bool(re.search(in_each_try, line)) for line in tuning_lines()] == [True] * 4


def test_a_key_that_is_given_later_overrules_the_choice(tuned):
    shutil.copytree(tuned, "run")
    assert "no prediction" in hmc({"hmc.steps": 7, "hmc.trajectories": 19}).stdout
    assert column("steps")[-1] == 7 and np.isnan(column("predicted_acceptance")[-1])
    result = hmc({"quarks[0].hasenbusch": [0.1, 0.2], "hmc.trajectories": 20}, code=2)
    assert "tuned for other shifts" in only_error(result)
    chosen = column("steps")[17]
    hmc({"hmc.length": 1.0, "hmc.trajectories": 20})
    assert "default integrator" in hmc({"hmc.tune": False, "hmc.trajectories": 21}).stderr
    hmc({"hmc.trajectories": 22})
    assert list(column("steps")[19:]) == [2 * chosen, 10, chosen]
    assert column("predicted_acceptance")[21] == column("predicted_acceptance")[17]


def test_tuning_again_is_never_an_accident(tuned):
    shutil.copytree(tuned, "run")
    assert "too few" in only_error(hmc({"hmc.thermalise": 20, "hmc.trajectories": 22}, code=2))
    Path("run.cfg").write_text(TUNED_CFG.replace("thermalise = 15;", ""))
    assert "set that key to 15" in only_error(hmc({"hmc.trajectories": 22}, code=2))


def test_a_dry_run_does_not_bind_the_tuner():
    out = hmc({}, "--dry-run").stdout
    assert "tuned until trajectory 15" in out
    assert not re.search(r"force_tolerance|levels|weigh_poles", out)
    Path("run.cfg").write_text(TUNED_CFG.replace("thermalise = 15;", ""))
    assert "hasenbusch = [];" in hmc({"quarks[0].hasenbusch": []}, "--dry-run").stdout
    assert "tuned until trajectory 40" in hmc({}, "--dry-run").stdout


def test_too_short_a_tuning_is_refused():
    message = only_error(hmc({"hmc.thermalise": 3}, code=2))
    assert "hmc.thermalise" in message and "at least 4" in message


def test_a_tuning_cannot_be_cut_short_while_the_quarks_are_heavier():
    hmc({"hmc.thermalise": 40, "hmc.trajectories": 4})
    assert "still heavier" in only_error(hmc(BRIEF, code=2))


def test_a_force_tolerance_that_spoils_dH_is_not_made_up_for_by_steps():
    settings = {"solver.force_tolerance": 0.1, "hmc.thermalise": 12, "hmc.trajectories": 12}
    assert "solver.force_tolerance alone adds" in hmc(settings).stderr
    assert column("steps").max() < 12


def test_a_damaged_state_is_never_used(tuned):
    shutil.copytree(tuned, "run")
    with h5py.File("run/conf.000018.h5", "r+") as file:
        file.attrs["tuning"] = file.attrs["tuning"].replace("steps = ", "steps = 1")
    assert "tuning is damaged" in hmc({"hmc.trajectories": 19}).stderr
    assert list(column("dH")[:18]) == list(column("dH", tuned))


def test_another_grid_makes_the_same_choices():
    hmc({**BRIEF, "output.directory": "whole"})
    hmc(BRIEF, ranks=2)
    assert tuning_lines() == tuning_lines("whole")
    assert column("plaquette") == pytest.approx(column("plaquette", "whole"), abs=1e-4)


def test_without_quarks_it_is_as_predicted_and_no_dearer_than_by_hand():
    quenched = {"quarks": "()", "gauge.action": "wilson", "gauge.beta": 5.0, "hmc.length": 3}
    quenched |= {"lattice.size": [4, 4, 4, 4], "hmc.thermalise": 40, "hmc.trajectories": 140}
    quenched |= {"output.save_every": 1000, "output.checkpoint_every": 1000}

    def measure(directory, settings):
        hmc({**quenched, **settings, "output.directory": directory})
        chance = np.minimum(1, np.exp(-column("dH", directory)[40:])).mean()
        return chance, column("cost", directory)[40:].mean() / chance

    chance, cost = measure("run", {})
    assert chance == pytest.approx(column("predicted_acceptance")[-1], abs=0.1)
    by_hand = [measure(f"hand{n}", {"hmc.tune": False, "hmc.steps": n})[1] for n in (8, 10, 13)]
    assert cost < 1.15 * min(by_hand)
    assert history_estimates(Path("run"), 0)["plaquette"].size == 100


QUARKS = {
    "2+1 clover": "kappa = 0.12; csw = 1.2; flavours = 3;",
    "twisted": "kappa = 0.15; mu = 0.02;",
    "regulated": "kappa = 0.14; regulator = 0.05;",
    "doublet": 'action = "doublet"; kappa = 0.15; mu = 0.2; epsilon = 0.1;',
    "staggered": 'action = "staggered"; mass = 0.03; flavours = 3;',
    "hisq": 'action = "staggered"; links = "hisq"; mass = 0.1; flavours = 2;',
    "stout": "kappa = 0.11; stout = { rho = 0.1; steps = 1; };",
}


@pytest.mark.parametrize(
    "kind", [kind if kind == "2+1 clover" else thorough(kind) for kind in QUARKS]
)
def test_every_kind_of_quark_is_tuned_and_restarts_exactly(kind):
    settings = {"quarks": f"({{ {QUARKS[kind]} }})", "hmc.thermalise": 7, "hmc.trajectories": 9}
    settings |= {"lattice.size": [4, 4, 4, 4], **NO_LANES} if kind == "hisq" else {}
    hmc({**settings, "output.directory": "whole"})
    for total in (5, 7, 8, 9):
        hmc({**settings, "hmc.trajectories": total})
    assert_same_chain(Path("whole"), 9)
    assert abs(column("dH")[7:]).max() < 3


@pytest.mark.thorough
@pytest.mark.parametrize("origin", ["cold", "foreign"])
def test_a_light_quark_starts_safely(origin, finished_run):
    """On unit links, this quark is beyond its critical mass."""
    lqcd("convert", finished_run / "conf.000006.h5", "foreign.ildg")
    settings = {"quarks[0].kappa": 0.158, "hmc.thermalise": 12, "hmc.trajectories": 15}
    hmc({**settings, "hmc.start": "cold" if origin == "cold" else "foreign.ildg"})
    assert abs(column("dH")[12:]).max() < 3 and list(column("length")[12:]) == [0.5] * 3


def test_an_unstable_trajectory_is_tried_again_more_gently():
    settings = {**BRIEF, "quarks": "()", "hmc.steps": 2, "hmc.length": 2, "hmc.trajectories": 4}
    assert "tried again, more gently" in hmc(settings).stderr
    assert column("length")[0] < 2 and abs(column("dH")).max() < 25


def test_a_stored_tuning_goes_on():
    stored = ROOT / "tests/formats/1/tuned"
    shutil.copytree(stored / "run", "run")
    lqcd("hmc", stored / "run.cfg", settings={"hmc.trajectories": 7, **NO_LANES})
    expected = np.loadtxt(stored / "continued.txt")
    assert column("plaquette") == pytest.approx(expected, abs=1e-5)
