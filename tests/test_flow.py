"""The gradient flow and Wilson loops of `lqcd measure`, and measurements within a run."""

import shutil
import signal
from pathlib import Path

import numpy as np
import pytest

import hadrons
import reference
from harness import (
    LQCD,
    SHARED_DATA,
    SIZE,
    array,
    assert_same_chain,
    attributes,
    finish,
    lqcd,
    only_error,
    overrides,
    real_files,
    start,
    thorough,
    wait_for_line,
)

LINKS = reference.random_links(SIZE, 1)
RESULT = "gauge/gauge.000007.h5"
FLOWED = ("t", "E_plaquette", "E_clover", "Q")


@pytest.fixture(autouse=True)
def configuration(workplace):
    reference.write_hdf5("conf.7.h5", LINKS)
    Path("flow.cfg").write_text('configurations = ["conf.*"];')


def flow_of(path):
    return np.array([array(path, f"flow/{name}") for name in FLOWED])


def test_the_wilson_flow_against_numpy():
    lqcd("measure", "flow.cfg", settings={"flow.step": 0.04, "flow.time": 0.1})
    links, expected = LINKS, [[0, *reference.flow_observables(LINKS)]]
    for time in (0.04, 0.08, 0.1):
        links = reference.flow_step(links, time - expected[-1][0])
        expected.append([time, *reference.flow_observables(links)])
    assert flow_of(RESULT) == pytest.approx(np.transpose(expected), rel=1e-11)


@pytest.mark.parametrize(
    "name",
    [
        "milc_l4448.milc",
        "tmlqcd_4x4x4x8.ildg",
        thorough("tmlqcd_4x6x8x10.ildg"),
        thorough("openqcd_hirep_pb_L8T8.openqcd"),
    ],
)
def test_the_flows_of_other_codes(name):
    for flow in real_files()[name]["flow"]:
        own = {key: flow[key] for key in ("action", "step")} | {"time": flow["values"][-1]["t"]}
        settings = {f"flow.{key}": value for key, value in own.items()}
        lqcd("measure", "flow.cfg", settings=settings | {"configurations": [SHARED_DATA / name]})
        (path,) = Path("gauge").glob("gauge.*.h5")
        digits = {"rel": flow["relative_error"]} if "relative_error" in flow else {"abs": 1e-12}
        for row in flow["values"]:
            found = {key: array(path, f"flow/{key}")[round(row["t"] / flow["step"])] for key in row}
            assert found == pytest.approx(row, **digits)


@pytest.mark.parametrize("smearing", [None, "ape"])
def test_wilson_loops_against_numpy(smearing):
    own = "{ size = [4, 5]; smearing = { steps = 2; }; }" if smearing else "{}"
    lqcd("measure", "flow.cfg", settings={"wilson_loops": own})
    links = hadrons.smeared_links(LINKS, "ape", 2, 0.5) if smearing else LINKS
    most_r, most_t = (4, 5) if smearing else (2, 4)
    expected = [
        [reference.wilson_loop(links, r + 1, t + 1) for t in range(most_t)] for r in range(most_r)
    ]
    assert array(RESULT, "wilson_loops") == pytest.approx(np.array(expected), abs=1e-13)


@pytest.mark.parametrize("grid", [[2, 1, 1, 2], thorough([1, 3, 1, 1])], ids=str)
def test_another_gauge_translation_and_grid_give_the_same(grid):
    reference.write_hdf5("conf.8.h5", np.roll(reference.gauge_transformed(LINKS, 2), 3, (0, 2, 3)))
    settings = {"flow": '{ action = "symanzik"; time = 0.06; }'}
    settings["wilson_loops"] = "{ size = [4, 8]; smearing = { steps = 1; }; }"
    lqcd("measure", "flow.cfg", settings=settings | {"configurations": ["conf.7.h5"]})
    settings |= {"configurations": ["conf.8.h5"], "lattice.grid": grid}
    lqcd("measure", "flow.cfg", settings=settings, ranks=np.prod(grid))
    other = "gauge/gauge.000008.h5"
    assert flow_of(other) == pytest.approx(flow_of(RESULT), rel=1e-12)
    assert array(other, "wilson_loops") == pytest.approx(array(RESULT, "wilson_loops"), abs=1e-14)


def test_a_result_without_the_flow_is_computed_again():
    lqcd("measure", "flow.cfg")
    result = lqcd("measure", "flow.cfg", settings={"flow.time": 0.02})
    assert "flow was absent and is now" in result.stderr
    assert list(array(RESULT, "flow/t")) == [0, 0.02]


@pytest.mark.parametrize(
    ("job", "settings", "words"),
    [
        ("measure", {"flow.step": 0.2}, "must be between"),
        ("measure", {"flow.every": 2}, "unknown key"),
        ("measure", {"wilson_loops.size": [5, 2]}, "a spatial side of 5 does not fit"),
        ("hmc", {"correlators": "{}", "quarks": "()"}, "this run has none"),
        ("hmc", {"correlators.sources": '({ type = "gaussian"; })'}, "only for lqcd invert"),
        ("hmc", {"correlators.sources": "({ position = [4, 0, 0, 0]; })"}, "outside the lattice"),
    ],
)
def test_impossible_measurements_are_refused(job, settings, words):
    file = "run.cfg" if job == "hmc" else "flow.cfg"
    assert words in only_error(lqcd(job, file, settings=settings, code=2))


ONLINE = {"flow": "{ every = 2; time = 0.1; }", "correlators.every": 3}
ONLINE_FILES = [f"corr.00000{n}.h5" for n in (3, 6)] + [f"gauge.00000{n}.h5" for n in (2, 4, 6)]


def online_files():
    return sorted(path.name for path in Path("run/online").iterdir())


def test_online_results_are_those_of_later_jobs_and_leave_the_chain_alone(finished_run):
    lqcd("hmc", "run.cfg", settings=ONLINE)
    assert_same_chain(finished_run)
    assert online_files() == ONLINE_FILES
    last = {"configurations": ["run/conf.000006.h5"]}
    lqcd("measure", "flow.cfg", settings=last | {"flow.time": 0.1})
    assert (flow_of("run/online/gauge.000006.h5") == flow_of("gauge/gauge.000006.h5")).all()
    for name in ("plaquette", "polyakov"):
        assert (
            attributes("run/online/gauge.000006.h5")[name]
            == attributes("gauge/gauge.000006.h5")[name]
        )
    noise = {
        "sources": '({ type = "z4"; random = true; })',
        "seed": 11,
        "correlators.mesons": "pcac",
    }
    lqcd("invert", "prop.cfg", settings=last | noise)
    online = hadrons.load_correlators("run/online/corr.000006.h5")
    assert len(online) == 3
    for one, other in zip(online, hadrons.load_correlators("props/corr.000006.h5"), strict=True):
        assert one["corr"] == pytest.approx(other["corr"], abs=1e-8)


def test_a_measurement_that_a_pause_cut_short_is_made_up(finished_run):
    slow = {"flow": "{ every = 2; time = 1000; step = 0.001; }"}
    process = start(LQCD, "hmc", "run.cfg", *overrides(slow))
    wait_for_line(process, f"{2:10} ")
    process.send_signal(signal.SIGUSR1)
    assert "paused (SIGUSR1): run has 2 trajectories" in finish(process).stdout
    lqcd("hmc", "run.cfg", settings=ONLINE)
    assert_same_chain(finished_run)
    assert online_files() == ONLINE_FILES


def test_results_of_lost_trajectories_go_and_a_missing_last_one_comes(finished_run):
    shutil.copytree(finished_run, "run")
    Path("run/online").mkdir()
    for name in ("gauge.000008.h5", "corr.000009.h5", ".corr.000006.h5.0-1.draft"):
        Path("run/online", name).touch()
    lqcd("hmc", "run.cfg", settings=ONLINE)
    assert online_files() == ["corr.000006.h5", "gauge.000006.h5"]


def test_no_other_job_writes_among_a_runs_own_results(finished_run):
    shutil.copytree(finished_run, "run")
    result = lqcd("measure", "flow.cfg", settings={"output.directory": "run/online/"}, code=2)
    assert "own measurements" in only_error(result)


def test_a_failed_online_solve_does_not_end_the_run(finished_run):
    shutil.copytree(finished_run, "run")
    result = lqcd("hmc", "run.cfg", settings=ONLINE | {"solver.max_iterations": 3})
    assert "corr.000006.h5 is left out: quark light, source 0" in result.stderr
    assert online_files() == ["gauge.000006.h5"]


def test_the_heatbath_flows_too():
    Path("bath.cfg").write_text(
        f"lattice = {{ size = {SIZE}; }}; gauge = {{ beta = 6.0; }}; flow = {{ time = 0.0; }};"
        "heatbath = { sweeps = 10; seed = 1; };"
    )
    lqcd("heatbath", "bath.cfg")
    expected = reference.flow_observables(array("run/conf.000010.h5", "links"))
    assert flow_of("run/online/gauge.000010.h5")[1:, 0] == pytest.approx(expected, rel=1e-11)
