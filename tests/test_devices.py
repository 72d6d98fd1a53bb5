"""Device choice, and the kernel cache."""

import re
from pathlib import Path

import pytest

from harness import (
    BUILD,
    NO_DEVICE,
    array,
    default_device,
    devices,
    lqcd,
    only_error,
    size_after,
    strace,
)

BRIEF = {"quarks": "()", "hmc.trajectories": 1}


def test_a_gpu_is_the_default_wherever_it_is_listed():
    found, default = devices(), default_device()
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


def test_without_any_device_only_a_dry_run_works():
    assert "found none" in only_error(lqcd("hmc", "run.cfg", code=5, environment=NO_DEVICE))
    lqcd("devices", code=5, environment=NO_DEVICE)
    lqcd("hmc", "run.cfg", "--dry-run", environment=NO_DEVICE)


def fake_gpus(count, **variables):
    if any(device["type"] == "gpu" for device in devices()):
        pytest.skip("this machine has a real GPU")
    shim = {"LD_PRELOAD": str(BUILD / "fake_gpus.so"), "POCL_DEVICES": "basic " * (count + 1)}
    return shim | variables


BOUND = {"FAKE_BOUND": "1"}
BY_AMD = {"FAKE_ADDRESS_QUERY": "AMD"}
BY_NVIDIA = {"FAKE_ADDRESS_QUERY": "NVIDIA"}

# name: the GPUs that each of four ranks sees, what they tell of themselves, and whether ranks share
SHARING = {
    "enough": (4, {"FAKE_UUIDS": "1234", "FAKE_BUSES": "1234"}, False),
    "too few": (2, {"FAKE_UUIDS": "12", "FAKE_BUSES": "12"}, True),
    "enough without names": (4, {}, False),
    "too few without names": (2, {}, True),
    "bound without names": (1, BOUND, False),
    "one made visible to all": (1, {"FAKE_UUIDS": "1", "CUDA_VISIBLE_DEVICES": "0"}, True),
    "bound to tiles": (1, BOUND | {"FAKE_UUIDS": "1234", "FAKE_BUSES": "1122"}, False),
    "the last two bound alike": (1, BOUND | {"FAKE_UUIDS": "1233"}, True),
    "all tiles seen, without UUIDs": (4, {"FAKE_BUSES": "1122"}, False),
    "bound, by address": (1, BOUND | {"FAKE_BUSES": "1234"}, False),
    "bound alike, by address": (1, BOUND | {"FAKE_BUSES": "1231"}, True),
    "bound, NVIDIA": (1, BOUND | BY_NVIDIA | {"FAKE_BUSES": "1234"}, False),
    "bound alike, NVIDIA": (1, BOUND | BY_NVIDIA | {"FAKE_BUSES": "1224"}, True),
    "bound, AMD": (1, BOUND | BY_AMD | {"FAKE_BUSES": "1234"}, False),
    "bound alike, AMD": (1, BOUND | BY_AMD | {"FAKE_BUSES": "1224"}, True),
    "AMD in four domains": (1, BOUND | BY_AMD | {"FAKE_BUSES": "1111", "FAKE_DOMAINS": "4"}, False),
}


@pytest.mark.parametrize("case", SHARING)
def test_ranks_take_gpus_in_turn_and_know_whether_they_share(case):
    count, variables, shared = SHARING[case]
    environment = fake_gpus(count, FAKE_MEMORY="1", **variables)
    result = lqcd("hmc", "run.cfg", settings=BRIEF, environment=environment, ranks=4, code=5)
    taken = re.findall(r"^rank \d  host \S+  GPU GPU (\d)", result.stdout, re.M)
    assert taken == [str(rank % count + 1) for rank in range(4)]
    assert ("share a GPU" in result.stderr) == shared
    assert "no number of ranks would do" in only_error(result)


@pytest.mark.parametrize(
    ("vendor", "refused", "kept"),
    [
        ("AMD", "-Wb,-slp-threshold=9999", "-DWAVES=2"),
        ("Intel", "-cl-intel-256-GRF-per-thread", "-DSUB_GROUP=16"),
    ],
)
def test_an_option_that_the_driver_refuses_is_dropped(vendor, refused, kept):
    """PoCL knows neither vendor's own option. The second choice of each kernel has them both."""

    def run(name, tuning):
        settings = {**BRIEF, "gauge.action": "wilson", "output.directory": name}
        variables = {"FAKE_VENDOR": vendor, "FAKE_BUILD_LOG": f"{name}.txt", "LQCD_CACHE": "cache"}
        settings["device.tuning"] = tuning
        job = lqcd("hmc", "run.cfg", settings=settings, environment=fake_gpus(1, **variables))
        return job, Path(f"{name}.txt").read_text(), array(f"{name}/history.h5", "dH")[0]

    job, builds, second = run("second", 2)
    assert job.stderr.count(f"refuses the build option {refused}") == 1
    assert re.search(rf"^refused .*{refused}", builds, re.M)
    assert f"built -cl-std=CL1.2 -w {kept}\n" in builds
    job, _, warm = run("warm", 2)
    assert "building kernels" not in job.stdout
    assert run("first", 1)[2] == second == warm


def test_a_field_beyond_the_largest_buffer_is_refused_with_the_ranks_that_would_do():
    small = fake_gpus(0, FAKE_LARGEST_BUFFER="300000")
    message = only_error(lqcd("hmc", "run.cfg", settings=BRIEF, environment=small, code=5))
    assert (size_after("needs", message), size_after("buffer is", message)) == (576 * 768, 300000)
    assert "; 2 ranks" in message
    assert not Path("run").exists()
    lqcd("hmc", "run.cfg", settings=BRIEF, environment=small, ranks=2)


def test_eight_ranks_start_on_an_empty_cache():
    settings = {**BRIEF, "gauge.action": "wilson", "lattice.grid": [2, 1, 2, 2]}
    lqcd("hmc", "run.cfg", settings=settings, environment={"LQCD_CACHE": "cache"}, ranks=8)
    assert list(Path("cache").iterdir())


def test_a_build_error_prints_its_log_once():
    broken = fake_gpus(0, LQCD_CACHE="cache", POCL_EXTRA_BUILD_FLAGS="-Dkernel=planted")
    result = lqcd("hmc", "run.cfg", environment=broken, ranks=3, code=5)
    assert "cannot build" in only_error(result)
    assert result.stderr.count("unknown type name 'planted'") == 1


def test_any_state_of_the_kernel_cache_gives_the_same_bits():
    def run(name, cache):
        settings = {**BRIEF, "output.directory": name, "lattice.grid": [2, 1, 1, 2]}
        job = lqcd("hmc", "run.cfg", settings=settings, environment={"LQCD_CACHE": cache}, ranks=4)
        assert job.stdout.count("building kernels for this device") == (name != "warm")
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


def test_kernels_are_built_side_by_side():
    def run(name, builders):
        settings = {**BRIEF, "output.directory": name, "device.builders": builders}
        watch = strace("-f", "-s", 100, "-e", "trace=execve", "-o", f"{name}.txt")
        cache = {"LQCD_CACHE": f"cache of {builders}"}
        lqcd("hmc", "run.cfg", settings=settings, environment=cache, before=watch)
        started = Path(f"{name}.txt").read_text().count("--build-kernels")
        return started, array(f"{name}/history.h5", "dH")[0]

    none, expected = run("alone", 1)
    assert (none, run("together", 2), run("warm", 2)) == (0, (2, expected), (0, expected))


@pytest.mark.thorough
@pytest.mark.parametrize("ranks", [1, 2])
def test_the_selftest_passes(ranks):
    out = lqcd("selftest", ranks=ranks).stdout
    assert f"process grid [1, 1, 1, {ranks}]" in out
    assert "77 of 77 checks hold" in out


def test_jobs_on_one_host_share_no_scratch_directory():
    """Open MPI's would be removed by one job as another starts. This one cannot even be made."""
    Path("file").touch()
    result = lqcd("--version", environment={"TMPDIR": str(Path("file/scratch").resolve())})
    assert result.stdout.startswith("lqcd ") and not result.stderr
