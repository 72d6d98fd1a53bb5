"""Device choice, the kernel cache, and `lqcd bench`."""

import json
from pathlib import Path

import pytest

from harness import SIZE, array, lqcd, only_error

BRIEF = {"quarks": "()", "hmc.trajectories": 1}


def devices():
    return json.loads(lqcd("devices", "--json").stdout)["devices"]


def test_a_gpu_is_the_default_wherever_it_is_listed():
    found = devices()
    (default,) = (device for device in found if device["default"])
    assert default["type"] == ("gpu" if any(d["type"] == "gpu" for d in found) else "cpu")
    assert f"* {default['type'].upper()} {default['name']}" in lqcd("devices").stdout
    result = lqcd("hmc", "run.cfg", settings=BRIEF, ranks=2)
    ranks = [line for line in result.stdout.splitlines() if line.startswith("rank ")]
    assert [line.endswith(default["name"]) for line in ranks] == [True, True]
    assert default["name"] in Path("run/hmc.log").read_text()
    assert ("runs on a CPU" in result.stderr) == (default["type"] == "cpu")


def test_insisting_on_an_absent_kind_of_device_says_what_was_found():
    found = devices()
    absent = {"cpu", "gpu"} - {device["type"] for device in found}
    if not absent:
        pytest.skip("this machine has both kinds")
    result = lqcd("hmc", "run.cfg", settings={"device.type": absent.pop()}, code=5, ranks=2)
    assert found[0]["name"] in only_error(result)
    assert not Path("run").exists()


def test_without_any_device_only_a_dry_run_works(tmp_path):
    nothing = {"OCL_ICD_VENDORS": str(tmp_path), "OCL_ICD_FILENAMES": ""}
    assert "found none" in only_error(lqcd("hmc", "run.cfg", code=5, environment=nothing))
    lqcd("devices", code=5, environment=nothing)
    lqcd("hmc", "run.cfg", "--dry-run", environment=nothing)


def test_any_state_of_the_kernel_cache_gives_the_same_bits():
    def run(name, cache):
        settings = {**BRIEF, "output.directory": name, "lattice.grid": [2, 1, 1, 2]}
        lqcd("hmc", "run.cfg", settings=settings, environment={"LQCD_CACHE": cache}, ranks=4)
        return array(f"{name}/history.h5", "dH")[0]

    def entries():
        return {path: path.stat().st_ino for path in sorted(Path("cache").iterdir())}

    expected = run("empty", "cache")
    filled = entries()
    assert run("warm", "cache") == expected
    assert entries() == filled
    first, second, third = list(filled)[:3]
    second.write_bytes(first.read_bytes())
    first.write_bytes(first.read_bytes()[:100])
    third.write_bytes(b"")
    assert run("damaged", "cache") == expected
    assert third.stat().st_size > 0
    assert run("unwritable", "run.cfg/cache") == expected


def test_bench_reports_both_problems():
    settings = {"lattice.size": SIZE, "thermalise": 3, "kappa": 0.12}
    report = json.loads(lqcd("bench", "--json", settings=settings).stdout)
    assert report["device"] in [device["name"] for device in devices()]
    assert report["copy_gbs"] > 0
    assert all(result["size"] == SIZE for result in report["results"])
    hops = [r for r in report["results"] if r["name"] == "hop"]
    solves = [r for r in report["results"] if r["name"] == "solve"]
    assert {(r["bits"], r["rhs"]) for r in hops} == {(64, 1), (32, 1), (64, 12), (32, 12)}
    assert hops[0]["gbs"] / hops[0]["gflops"] == pytest.approx(1152 / 1320, rel=1e-4)
    assert {(r["method"], r["bits"]) for r in solves} == {
        (m, b) for m in ("cg", "bicgstab") for b in (32, 64)
    }
    assert all(r["iterations"] > 5 and 0 < r["true_residual"] <= 1e-10 for r in solves)


@pytest.mark.parametrize("ranks", [1, 2])
def test_the_selftest_passes(ranks):
    out = lqcd("selftest", ranks=ranks).stdout
    assert f"process grid [1, 1, 1, {ranks}]" in out
    assert "25 of 25 checks hold" in out


def test_jobs_on_one_host_share_no_scratch_directory():
    """Open MPI's would be removed by one job as another starts. This one cannot even be made."""
    Path("file").touch()
    result = lqcd("--version", environment={"TMPDIR": str(Path("file/scratch").resolve())})
    assert result.stdout.startswith("lqcd ") and not result.stderr
