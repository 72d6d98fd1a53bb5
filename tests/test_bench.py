"""The rows of `lqcd bench`, and `--profile`. No test asserts a time."""

import json
import re
from pathlib import Path

import pytest

from harness import SIZE, array, default_device, lqcd, only_error, thorough

SMALL = {"lattice.size": SIZE, "thermalise": 3, "kappa": 0.12, "multigrid.vectors": 8}


def bench(ranks=1, **settings):
    return json.loads(lqcd("bench", "--json", settings=SMALL | settings, ranks=ranks).stdout)


@pytest.mark.thorough
def test_the_usual_problems():
    report = bench()
    assert report["device"] == default_device()["name"]
    assert report["copy_gbs"] > 0
    assert all(result["size"] == SIZE for result in report["results"])
    hops = [r for r in report["results"] if r["name"] == "hop"]
    solves = [r for r in report["results"] if r["name"] == "solve"]
    assert {(r["bits"], r["rhs"]) for r in hops} == {(b, n) for b in (64, 32, 16) for n in (1, 12)}
    assert hops[0]["gbs"] / hops[0]["gflops"] == pytest.approx(1152 / 1320, rel=1e-4)
    assert {(r["method"], r["bits"], r["rhs"]) for r in solves} == {
        (method, *row)
        for method in ("cg", "bicgstab")
        for row in [(64, 1), (32, 1), (16, 1), (16, 12)]
    } | {("multigrid", 16, 1), ("multigrid", 16, 12)}

    assert all(r["iterations"] > 5 and 0 < r["true_residual"] <= 1e-10 for r in solves)


def test_one_row_alone():
    (row,) = bench(only="solve", bits=16, rhs=12, method="cg")["results"]
    assert (row["name"], row["bits"], row["batch"], row["method"]) == ("solve", 16, 12, "cg")


@pytest.mark.thorough
def test_the_multigrid_reports_its_setup():
    (row,) = bench(only="solve", method="multigrid", rhs=1)["results"]
    assert row["setup_seconds"] > 0 and 0 < row["true_residual"] <= 1e-10


@pytest.mark.parametrize(("key", "value"), [("bits", 48), ("rhs", 6)])
def test_a_row_that_does_not_exist_is_refused(key, value):
    assert "must be" in only_error(lqcd("bench", settings={key: value}, code=2))


@pytest.mark.thorough
def test_exchanges_are_compared_with_the_unsplit_lattice():
    rows = bench(only="halo", bits=16, rhs=1)["results"]
    plain, *split = (row for row in rows if row["name"] == "solve")
    assert [row["variant"] for row in split] == ["exchanging in t", "exchanging in z and t"]
    for row in split:
        assert row["relative_speed"] == pytest.approx(plain["seconds"] / row["seconds"], rel=1e-4)
        assert row["iterations"] == pytest.approx(plain["iterations"], abs=2)
        assert row["true_residual"] <= 1e-10


@pytest.mark.thorough
@pytest.mark.parametrize("ranks", [2, 1])
def test_halos_through_mpi_are_compared_with_the_unsplit_lattice(ranks):
    report = bench(ranks, only="mpi-halo", method="multigrid" if ranks == 2 else "bicgstab")
    plain, *split = report["results"]
    assert report["ranks"] == 1 and plain["name"] == "solve" and "exchanges" not in plain
    assert [row["variant"] for row in split] == [
        f"split in {axes}, by {way}"
        for axes in ("t", "z and t")
        for way in ("messages", "shared memory")
    ]
    for row, faces in zip(split, (2, 2, 4, 4), strict=True):
        assert (row["name"], row["size"], row["rhs"]) == ("mpi-halo", SIZE, 12)
        assert row["share"] == pytest.approx(plain["seconds"] / row["seconds"], rel=1e-4)
        assert row["iterations"] == pytest.approx(plain["iterations"], abs=1)
        assert row["true_residual"] <= 1e-10
        assert row["messages"] == pytest.approx(faces * row["exchanges"], rel=1e-4)
        # Each iteration of twelve columns has two sums, and the multigrid's has a gather too.
        assert 2 < 12 * row["global_sums"] / row["iterations"] < 5


def test_an_echo_is_one_rank():
    result = lqcd("bench", settings={"only": "mpi-halo"}, ranks=3, code=2)
    assert "needs two ranks" in only_error(result)


@pytest.mark.thorough
def test_the_masses_have_both_methods():
    rows = bench(only="masses", thermalise=20)["results"]
    assert [row["method"] for row in rows] == ["bicgstab", "multigrid"] * 5
    assert rows[-1]["iterations"] < rows[-2]["iterations"] / 2


def test_the_domain_wall_hop_stands_beside_the_wilson_hop():
    rows = bench(only="domain-wall-hop", bits=16)["results"]
    assert [(row["name"], row["rhs"], row.get("slices"), "variant" in row) for row in rows] == [
        ("hop", 12, None, False),
        ("domain-wall-hop", 1, 12, False),
        ("domain-wall-hop", 1, 12, True),
    ]
    for row in rows:
        assert row["gbs"] / row["gflops"] == pytest.approx((192 + 12 * 104) / (12 * 1320), rel=1e-4)


@pytest.mark.thorough
def test_a_moebius_column_is_timed():
    (row,) = bench(only="domain-wall-solve", bits=16)["results"]
    assert (row["name"], row["slices"], row["method"]) == ("domain-wall-solve", 12, "cg")
    assert row["seconds"] > 0 and 0 < row["true_residual"] <= 1e-10


def test_the_staggered_hop_counts_its_least_traffic():
    plain, hisq = bench(only="staggered-hop", bits=64, rhs=3)["results"]
    assert (plain["name"], plain["rhs"], hisq["variant"]) == ("staggered-hop", 3, "HISQ links")
    assert plain["gbs"] / plain["gflops"] == pytest.approx((768 + 3 * 96) / (3 * 570), rel=1e-4)
    assert hisq["gbs"] / hisq["gflops"] == pytest.approx((2304 + 3 * 96) / (3 * 1146), rel=1e-4)


@pytest.mark.parametrize(
    ("problem", "kernels"),
    [("gauge-force", ["store_staples", "gauge_force"]), ("gauge-action", ["loop_action"])],
)
def test_paths_are_timed_beside_the_built_in_action(problem, kernels):
    result = lqcd("bench", "--json", "--profile", settings=SMALL | {"only": problem})
    rows = json.loads(result.stdout)["results"]
    assert [(r["name"], r.get("variant")) for r in rows] == [(problem, None), (problem, "as paths")]
    assert all(re.search(f"^{kernel} ", result.stderr, re.M) for kernel in kernels)


def test_lanes_are_timed_beside_none():
    plain, wide = bench(only="lanes", bits=32)["results"]
    assert "relative_speed" in wide and "relative_speed" not in plain
    assert (plain.get("variant"), wide["variant"]) == (None, "with lanes")


@pytest.mark.parametrize("problem", ["trajectory", thorough("clover-trajectory")])
def test_a_trajectory(problem):
    (row,) = bench(only=problem, thermalise=2, trajectories=1)["results"]
    assert 0 < row["solver_seconds"] < row["seconds"]
    assert 0.5 < row["plaquette"] < 0.65
    assert row["iterations"] > 1000


def test_the_small_trajectory():
    (row,) = bench(only="small-trajectory", thermalise=2, trajectories=1)["results"]
    assert row["name"] == "small-trajectory" and row["kappa"] == 0.155
    assert row["iterations"] > 500 and 0 < row["acceptance"] <= 1


@pytest.mark.thorough
def test_the_physical_trajectory_reports_its_reversibility():
    (row,) = bench(only="physical-trajectory", thermalise=2, trajectories=1)["results"]
    assert row["kappa"] == 0.13729 and 0 < row["reversibility_dH"] < 1e-4


def test_a_save_leaves_nothing():
    (save,) = bench(4, only="save", **{"lattice.grid": [2, 1, 1, 2]})["results"]
    assert save["gbs"] * save["seconds"] == pytest.approx(576e-9 * 768, rel=1e-4)
    assert save["plain_gbs"] > 0
    assert sorted(path.name for path in Path().iterdir()) == ["prop.cfg", "run.cfg"]


def test_a_profile_counts_the_kernels_and_leaves_the_chain_alone(finished_run):
    profile = lqcd("hmc", "run.cfg", "--profile").stderr
    assert list(array("run/history.h5", "dH")) == list(array(finished_run / "history.h5", "dH"))
    calls = {m[1]: int(m[2]) for m in re.finditer(r"^(.+?) +(\d+) +[\d.]+ +[\d.]+%", profile, re.M)}
    assert calls["gauge_force"] == array("run/history.h5", "terms/gauge/force_count").sum()
    assert 0 < 4 * calls["cg_advance, 16 bit"] <= calls["hop, 16 bit"]
    assert "waited for the host" in profile and "waited for the network" in profile
