"""The kernels on a second OpenCL implementation, Intel's runtime for CPUs."""

import re
from pathlib import Path

import pytest

from harness import BUILD, array, lqcd, thorough
from portability.compilers import TOOLS

RUNTIME = TOOLS / "intel-cpu"
ENVIRONMENT = {
    "OCL_ICD_VENDORS": str(RUNTIME / "etc/OpenCL/vendors"),
    "OCL_ICD_FILENAMES": "",
    "LD_PRELOAD": str(RUNTIME / "lib/libstdc++.so.6"),  # it needs a newer one than the system's
    "LQCD_CACHE": "cache",
}

# Passed off as a GPU, the CPU gets the staged hops and sub-groups of 16.
AS_GPU = {
    "LD_PRELOAD": f"{ENVIRONMENT['LD_PRELOAD']} {BUILD / 'fake_gpus.so'}",
    "FAKE_ALL": "1",
    "FAKE_VENDOR": "Intel",
    "FAKE_BUILD_LOG": "builds",
}


def on_intel(*arguments, as_gpu, **options):
    (listed,) = lqcd("devices", environment=ENVIRONMENT).stdout.splitlines()
    assert "Intel" in listed
    print(f"\n{listed}")
    environment = ENVIRONMENT | (AS_GPU if as_gpu else {})
    out = lqcd(*arguments, environment=environment, timeout=3600, **options).stdout
    assert not as_gpu or "built -cl-std=CL1.2 -w -DSUB_GROUP=16" in Path("builds").read_text()
    return out


def test_a_trajectory_with_the_kernels_of_intel_gpus_is_that_of_the_default_device():
    brief = {"hmc.trajectories": 1, "gauge.action": "wilson"}
    lqcd("hmc", "run.cfg", settings=brief | {"output.directory": "expected"})
    on_intel("hmc", "run.cfg", settings=brief, as_gpu=True)
    for name, tolerance in (("plaquette", 1e-9), ("dH", 1e-6)):
        expected = array("expected/history.h5", name)
        assert array("run/history.h5", name) == pytest.approx(expected, abs=tolerance)


@pytest.mark.parametrize("as_gpu", [thorough(False, id="CPU"), thorough(True, id="GPU")])
def test_the_selftest_passes(as_gpu):
    verdict = re.search(r"\b(\d+) of \1 checks hold", on_intel("selftest", as_gpu=as_gpu))
    assert verdict
    print(verdict[0])
