"""`lqcd status`."""

import json
import shutil
from pathlib import Path

import h5py
import numpy as np
import pytest

from harness import (
    LQCD,
    NO_DEVICE,
    array,
    finish,
    lqcd,
    only_error,
    overrides,
    start,
    wait_for_trajectory,
)


def status(directory="run"):
    return json.loads(lqcd("status", directory, "--json", environment=NO_DEVICE).stdout)


def test_a_finished_run(finished_run):
    found = status(finished_run)
    assert (found["state"], found["trajectories"], found["total"]) == ("done", 6, 6)
    assert (found["after_thermalising"], found["time_to_finish"]) == (4, 0)
    assert found["healthy"] is None and "Too few" in found["verdict"]
    assert found["acceptance"] == array(finished_run / "history.h5", "accepted")[2:].mean()
    assert f"{found['plaquette']:.7g} +- " in lqcd("status", finished_run).stdout


def test_errors_allow_for_autocorrelation_and_spikes_are_counted(finished_run):
    shutil.copytree(finished_run, "run")
    count, memory = 50000, 0.9
    noise = np.random.default_rng(1).normal(size=count)
    series = np.convolve(noise, memory ** np.arange(300))[:count]
    dH = np.where(np.isin(np.arange(count), [5, 70, 900]), 50.0, 0.1)
    columns = {"trajectory": np.arange(count) + 1, "plaquette": series, "dH": dH}
    columns |= {"thermalising": np.int8(np.arange(count) < 10), "steps": np.ones(count, int)}
    with h5py.File("run/history.h5", "w") as file:
        file.update(columns)
    found = status()
    assert found["plaquette_tau_int"] == pytest.approx((1 + memory) / (1 - memory) / 2, rel=0.15)
    assert found["plaquette_error"] == pytest.approx(1 / (1 - memory) / count**0.5, rel=0.1)
    assert found["exp_minus_dH"] == pytest.approx(np.exp(-dH[10:]).mean())
    assert (found["spikes"], found["last_spike"], found["largest_dH"]) == (2, 901, 50)


def test_a_live_run_and_a_killed_one():
    process = start(LQCD, "hmc", "run.cfg", *overrides({"hmc.trajectories": 10**6}))
    try:
        wait_for_trajectory(process, 3)
        found = [status() for _ in range(5)][-1]
        assert process.poll() is None
    finally:
        process.kill()
        finish(process)
    assert (found["state"], found["job_alive"], found["total"]) == ("running", True, 10**6)
    left = 10**6 - found["trajectories"]
    assert found["time_to_finish"] == pytest.approx(left * found["seconds_each"])
    assert (status()["state"], status()["job_alive"]) == ("running", False)
    assert "was killed" in status()["verdict"]


def test_directories_without_a_history():
    assert "not the directory of a run" in only_error(lqcd("status", ".", code=4))
    Path("state").write_text("paused\n")
    assert (status(".")["trajectories"], status(".")["plaquette"]) == (0, None)
    Path("history.h5").write_text("rubbish")
    assert "history.h5: " in only_error(lqcd("status", ".", code=4))


def made_up(directory, count=400, thermalise=0, **changes):
    """A healthy run, but for the changes."""
    chance = np.random.default_rng(len(directory))
    dH = chance.normal(0.125, 0.5, count)
    columns = {"trajectory": np.arange(count) + 1, "dH": dH, "steps": np.ones(count, int)}
    columns["plaquette"] = 0.6 + 1e-3 * np.convolve(chance.normal(size=count + 3), [1] * 4, "valid")
    columns["accepted"] = np.int8(chance.random(count) < np.exp(-dH))
    columns["thermalising"] = np.int8(np.arange(count) < thermalise)
    columns["predicted_acceptance"] = np.full(count, 0.8)
    Path(directory).mkdir()
    Path(directory, "state").write_text("paused\n")
    with h5py.File(f"{directory}/history.h5", "w") as file:
        file.update({name: changes.get(name, np.asarray)(row) for name, row in columns.items()})


STUCK = {
    "accepted": np.zeros_like,
    "plaquette": lambda p: np.full_like(p, 0.6),
    "dH": lambda h: h + 9,
}
FAULTS = {
    "chain is stuck": STUCK,
    "acceptance is low": {"accepted": lambda a: a * (np.arange(400) % 3 == 0)},
    "plaquette drifts": {"plaquette": lambda p: p + 2e-5 * np.arange(400)},
    "is not thermalised": {"plaquette": lambda p: p - 0.05 * np.exp(-np.arange(400) / 10)},
    "exp(-dH) is not 1": {"dH": lambda h: h + 0.2},
    "spike in dH": {"dH": lambda h: np.where(np.arange(400) % 50, h, 100)},
    "from the predicted 95%": {"predicted_acceptance": lambda a: a + 0.15},
    "lacks the trajectories 201 to 207": {"trajectory": lambda n: n + 7 * (n > 200)},
}


@pytest.mark.parametrize("words", FAULTS)
def test_the_verdict_says_what_is_wrong(words):
    made_up("run", **FAULTS[words])
    assert words in status()["verdict"] and not status()["healthy"]
    assert words in lqcd("status", "run").stdout


@pytest.mark.parametrize("count", [41, 400])
def test_a_plaquette_that_had_not_settled_is_reported_at_once_and_later(count):
    for name, decay in (("run", 25), ("quick", 3)):
        approach = 0.4 * np.exp(-np.arange(count) / decay)
        made_up(name, count, 40, plaquette=lambda p, approach=approach: p - approach)
    assert "had not settled" in status()["verdict"]
    assert "had not settled" not in status("quick")["verdict"]


def test_a_chain_that_is_stuck_has_no_error():
    made_up("run", **STUCK)
    assert status()["plaquette_error"] is None


def test_healthy_runs_are_not_blamed_and_several_are_shown_at_once():
    names = ["r" * length for length in range(1, 41)]
    for name in names:
        made_up(name, thermalise=40)
    found = json.loads(lqcd("status", "--json", *names, "absent", code=4).stdout)["runs"]
    assert [run["directory"] for run in found] == [*names, "absent"]
    assert sum(run["healthy"] for run in found[:-1]) >= 39
    assert lqcd("status", "r", "rr").stdout.count("verdict") == 2
