"""Joining replicas, refusing mixtures, and leaving out thermalisation."""

import shutil
from pathlib import Path

import h5py
import numpy as np
import pytest

from harness import array
from made_up import (
    ENSEMBLE,
    analyse,
    assert_agrees,
    cosh,
    labelled,
    of_older_run,
    row,
    unlabelled,
    value_of,
    write_flows,
    write_history,
    write_pions,
)

pytest.importorskip("pyerrors")

FIRST, SECOND = range(10, 110, 10), range(110, 210, 10)
BOTH = "20 configurations: 10 of replica 0 (seed 11), 10 of replica 1 (seed 11)"


def used(*arguments):
    """Which configurations `pion` says that it used, and its notices."""
    out, err = analyse("pion", *arguments)
    return out.splitlines()[0].removeprefix("pion correlator on "), err


def test_every_command_joins_the_replicas_of_a_directory():
    pions = cosh(0.2) * np.random.default_rng(0).normal(1, 0.01, (2, 10, 32))
    for k in range(2):
        folder = f"all/replica{k}.seed11"
        write_pions(folder, FIRST, labelled(k), pions[k], np.roll(pions[k], 1, axis=1))
        write_flows(folder, FIRST, labelled(k))
    write_pions("all/aside", SECOND, labelled(0))
    for command in ("pion", "masses", "pcac", "flow"):
        assert BOTH in analyse(command, "all").out
    table = np.loadtxt(analyse("pion", "all").out.splitlines(), skiprows=2)
    assert table[:, 1] == pytest.approx(pions.mean((0, 1)), rel=1e-6)
    pion = row(analyse("masses", "all").out, "pion")
    assert_agrees(value_of(pion[0]), 0.2, 0.01)
    assert pion[4] == "20"


@pytest.mark.parametrize(
    ("origin", "name"),
    [
        (labelled(1), "replica 1 (seed 11)"),
        (labelled(0, seed=12), "replica 0 (seed 12)"),
        (labelled(1, seed=None), "replica 1"),
        (of_older_run(0, seed=-3), "replica 0 (seed -3)"),
    ],
)
def test_chains_in_one_folder_are_told_apart_by_their_attributes(origin, name):
    write_pions("props", FIRST, labelled(0))
    write_pions("props", SECOND, origin, seed=1)
    chains = used("props")[0].removeprefix("20 configurations: ").split(", ")
    assert sorted(chains) == sorted(["10 of replica 0 (seed 11)", f"10 of {name}"])


def test_several_directories_and_a_number_to_skip():
    for k in range(2):
        write_pions(str(k), [*FIRST, *SECOND], labelled(k), seed=k)
    assert used("0", "1", 100)[0] == used("0", "./1", "0", 100)[0] == BOTH
    tally, err = used("0", "1")
    assert tally == "20 configurations" and "the directory is ./1" in err


def test_no_configuration_counts_twice():
    write_pions("props", FIRST, labelled(0))
    write_pions("props/replica0.seed11", [*FIRST[5:], *SECOND], labelled(0))
    shutil.copy("props/corr.000010.h5", "props/corr.000015.h5")
    tally, err = used("props", "props")
    assert tally == "20 configurations" and "6 files repeat a chain and number" in err


def test_a_short_replica_is_left_out():
    write_pions("a", FIRST, labelled(0))
    write_pions("b", FIRST[:4], labelled(1))
    tally, err = used("a", "b")
    assert tally == "10 configurations"
    assert "replica 1 (seed 11) is left out: errors need 5 results, and it has 4" in err
    write_pions("c", SECOND, labelled(2))
    assert "b: no corr.*.h5 files beyond 50" in used("a", "b", "c", 50)[1]


def test_replicas_that_disagree_get_a_notice():
    for k, mass in enumerate([0.2, 0.2, 0.21]):
        noise = np.random.default_rng(k).normal(1, 0.01, (10, 32))
        write_pions(f"props{k}", FIRST, labelled(k), cosh(mass) * noise)
        write_history(f"run{k}", range(1, 51), labelled(k), k, plaquette=mass + noise.flat[:50] / 9)
        write_flows(f"gauge{k}", FIRST, labelled(k), charges=[k // 2] * 10)
    places = {"pion": "props", "masses": "props", "history": "run", "flow": "gauge"}
    for command, place in places.items():
        assert "disagree" not in analyse(command, f"{place}0", f"{place}1").err
        assert "the replicas disagree" in analyse(command, f"{place}0", f"{place}2").err


@pytest.mark.parametrize(
    ("one", "other", "words"),
    [
        (
            labelled(0),
            labelled(1, ensemble="B", couplings="beta = 4.0;"),
            f"ensembles: {ENSEMBLE} against B\n.*beta = 3.9.*\n.*beta = 4.0",
        ),
        (labelled(0), labelled(1, extents=[6, 6, 6, 32]), "extents: 4x6x4x32 against 6x6x6x32"),
        (unlabelled(), labelled(1, extents=[6, 6, 6, 32]), "extents: 4x6x4x32 against 6x6x6x32"),
        (of_older_run(0), of_older_run(1, beta=4.0), "couplings: beta = 3.9 against beta = 4.0"),
    ],
)
def test_a_mixture_of_ensembles_is_refused(one, other, words):
    write_pions("a", FIRST, one)
    write_pions("b", FIRST, other)
    write_flows("b", FIRST, other)
    for arguments in (["pion", "a", "b"], ["masses", "a", "--flow", "b"]):
        with pytest.raises(SystemExit, match=f"a/corr.000010.h5 and b/.* different {words}"):
            analyse(*arguments)


def test_histories_of_different_ensembles_are_refused():
    write_history("a", range(1, 20), labelled(0))
    write_history("b", range(1, 20), labelled(1, ensemble="B"))
    with pytest.raises(SystemExit, match=r"a/history\.h5 and b/history\.h5 .* different ensembles"):
        analyse("history", "a", "b")


def test_older_results_continue_the_chain_of_their_gauge_files():
    write_pions("props", FIRST, unlabelled("run0"))
    write_pions("props", SECOND, labelled(0), seed=1)
    tally, err = used("props", 0)
    assert tally == "20 configurations" and "do not say" not in err
    write_pions("props/replica1.seed11", FIRST, labelled(1), seed=2)
    tally, err = used("props", 0)
    assert tally.startswith("30 configurations: 20 of replica 0")
    assert "taken as part of replica 0 (seed 11)" in err


def test_older_results_of_two_runs_are_not_one_chain():
    write_pions("props", FIRST, unlabelled("run0"))
    write_pions("props", SECOND, unlabelled("run1"), seed=1)
    tally, err = used("props")
    assert tally.endswith("10 of props (run0/conf.*.h5), 10 of props (run1/conf.*.h5)")
    assert err.count("taken as a replica of their own") == 2


def test_older_results_are_known_by_their_plaquettes():
    write_pions("a", FIRST, unlabelled("run"))
    write_pions("copy", FIRST, unlabelled("/elsewhere"))
    write_pions("other", FIRST, unlabelled("run", plaquette=0.501), seed=1)
    assert used("a", "copy", "other")[0] == "20 configurations: 10 of a, 10 of other"


def test_gauge_files_in_a_folder_each_are_one_chain_with_a_notice():
    write_pions("props", FIRST, lambda number: {"configuration": f"{number}/links.lime"})
    tally, err = used("props")
    assert tally == "10 configurations" and "10/* and of 20/* are taken as one chain" in err


@pytest.mark.parametrize("origin", [labelled, of_older_run])
def test_thermalisation_is_left_out_unless_it_is_asked_for(origin):
    numbers = [*FIRST, *SECOND]
    write_flows("gauge", numbers, origin(thermalise=50), factors=[1.3] * 5 + [0.99, 1, 1.01] * 5)
    out, err = analyse("flow", "gauge")
    assert float(row(out, "t0")[0]) == pytest.approx(2.5) and "5 results are left out" in err
    assert float(row(analyse("flow", "gauge", "--keep-thermalising").out, "t0")[0]) < 2.3
    write_pions("props", numbers, origin(thermalise=50))
    out = analyse("masses", "props", "--flow", "gauge", "--sqrt-t0", 2.5**0.5).out
    assert row(out, "pion")[4] == "15" and out.startswith("a = 1.000")
    write_pions("early", FIRST, origin(thermalise=100))
    with pytest.raises(SystemExit, match="nothing is left after thermalising"):
        analyse("pcac", "early")


def test_results_that_do_not_know_of_thermalisation_say_so_once():
    write_pions("props", FIRST, unlabelled())
    assert analyse("masses", "props").err.count("whether they were thermalising") == 1
    assert "thermalising" not in analyse("masses", "props", 20).err


def test_each_replica_is_cut_at_its_last_thermalising_result():
    write_pions("a", [*FIRST, *SECOND], labelled(0, thermalise=20))
    write_pions("a", [100], labelled(0, thermalise=100))
    write_pions("b", FIRST, labelled(1), seed=1)
    assert used("a", "b")[0] == BOTH


@pytest.mark.parametrize(
    ("origin", "place", "count"),
    [(labelled(0), "props", 10), (of_older_run(0), "run0/online", 10), (labelled(0, 12), "p", 20)],
)
def test_a_thermalising_stretch_between_two_results_is_found_in_the_history(origin, place, count):
    numbers = np.arange(1, 201)
    write_history("run0", numbers, of_older_run(0), thermalising=np.isin(numbers, [1, 103, 104]))
    write_pions(place, [*FIRST, *SECOND], origin)
    assert used(place)[0] == f"{count} configurations"


def test_histories_are_joined_after_their_last_thermalising_trajectory():
    numbers = np.arange(1, 101)
    write_history("a", numbers, labelled(0), thermalising=np.isin(numbers, [1, 2, 39, 40]))
    write_history("b", numbers, of_older_run(1), seed=1)
    write_history("short", numbers[:3], labelled(2))
    write_history("backup", numbers[:70], labelled(0))
    for k, run in enumerate("ab"):
        write_flows(f"{run}/online", FIRST, labelled(k))
    out, err = analyse("history", "backup", "a", "b", "short", "--plot", "h.png")
    a, b = (array(f"{run}/history.h5", "plaquette") for run in "ab")
    assert float(row(out, "plaquette")[0]) == pytest.approx(np.mean([*a[40:], *b]), abs=1e-6)
    assert "160 trajectories: 60 of replica 0 (seed 11), 100 of replica 1 (seed 11)" in out
    assert "40 trajectories are left out" in err and "backup/history.h5 is left out" in err
    assert "replica 2 (seed 11) is left out" in err and Path("h.png").exists()
    everything = analyse("history", "a", "--keep-thermalising").out
    assert float(row(everything, "plaquette")[0]) == pytest.approx(a.mean(), abs=1e-6)


def test_the_holes_of_a_history_are_named():
    write_history("run", [*range(1, 6), *range(41, 50), *range(51, 90)])
    assert "missing trajectories: 6 to 40, 50\n" in analyse("history", "run").err


def test_replicas_of_an_unnamed_ensemble_get_a_notice():
    for replica, name in enumerate("ab"):
        write_flows(name, time=3)
        for path in Path(name).iterdir():
            with h5py.File(path, "r+") as file:
                file.attrs.update(replica=replica, configuration=f"{name}/n{path.name[6:12]}")
    assert "does not say which ensemble" in analyse("flow", "a", "b").err
    assert "which ensemble" not in analyse("flow", "a").err


def test_two_runs_with_one_seed_and_replica_are_not_one_chain():
    for plaquette, name in enumerate("ab"):
        write_flows(name, time=3)
        for path in Path(name).iterdir():
            with h5py.File(path, "r+") as file:
                file.attrs.update(
                    replica=0, replica_seed=1, ensemble="E", plaquette=plaquette + 1.0
                )
    with pytest.raises(SystemExit, match="but have different links"):
        analyse("flow", "a", "b")
