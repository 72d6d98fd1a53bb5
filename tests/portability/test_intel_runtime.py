"""The kernels on a second OpenCL implementation, Intel's runtime for CPUs."""

import re
from pathlib import Path

import pytest

from harness import BUILD, lqcd
from portability.compilers import TOOLS

RUNTIME = TOOLS / "intel-cpu"
ENVIRONMENT = {
    "OCL_ICD_VENDORS": str(RUNTIME / "etc/OpenCL/vendors"),
    "OCL_ICD_FILENAMES": "",
    "LD_PRELOAD": str(RUNTIME / "lib/libstdc++.so.6"),  # it needs a newer one than the system's
    "LQCD_CACHE": "cache",
}


def selftest(**variables):
    environment = ENVIRONMENT | variables
    listed = lqcd("devices", environment=environment).stdout
    assert "Intel" in listed and len(listed.splitlines()) == 1
    out = lqcd("selftest", environment=environment, timeout=1800).stdout
    assert re.search(r"\b(\d+) of \1 checks hold", out)
    print(f"\n{listed}{out.splitlines()[-1]}")
    return out


@pytest.mark.thorough
def test_the_selftest_passes():
    selftest()


def test_the_selftest_passes_with_the_kernels_of_intel_gpus():
    """The CPU is passed off as a GPU, and so gets the staged hops and sub-groups of 16."""
    preload = f"{ENVIRONMENT['LD_PRELOAD']} {BUILD / 'fake_gpus.so'}"
    out = selftest(LD_PRELOAD=preload, FAKE_ALL="1", FAKE_VENDOR="Intel", FAKE_BUILD_LOG="builds")
    assert "GPU 1" in out
    assert "built -cl-std=CL1.2 -w -DSUB_GROUP=16" in Path("builds").read_text()
