"""A build with the newest compiler and libraries shares its runs with the system's build."""

import os
import subprocess
from pathlib import Path

import pytest

from harness import ROOT, array, assert_same_chain, lqcd, thorough
from portability.compilers import TOOLS

# Without it, conda's loader would not find the system's OpenCL drivers.
DRIVERS = {"OCL_ICD_VENDORS": os.environ.get("OCL_ICD_VENDORS", "/etc/OpenCL/vendors")}


def build_with(mpi):
    prefix = TOOLS / mpi
    variables = {
        "BUILD": prefix / "lqcd",  # so that it goes when the libraries are installed anew
        "CC": prefix / "bin/x86_64-conda-linux-gnu-gcc",
        "LDFLAGS": f"-L{prefix}/lib -Wl,-rpath,{prefix}/lib",
        "CPPFLAGS": f"-isystem {prefix}/include",
        "LAPACK_LIBS": "-llapack",
        "WERROR": 1,
    }
    if mpi == "mpich":
        variables["MPI_LIBS"] = "-lmpi"  # the flags of its mpich.pc do not link
    environment = {name: value for name, value in os.environ.items() if not name.startswith("MAKE")}
    environment |= {"PKG_CONFIG_LIBDIR": str(prefix / "lib/pkgconfig"), "PKG_CONFIG_PATH": ""}
    make = ["make", "-s", f"-j{len(os.sched_getaffinity(0))}", "-C", ROOT]
    subprocess.run(
        [*make, *(f"{k}={v}" for k, v in variables.items())], env=environment, check=True
    )
    program = prefix / "lqcd/lqcd"
    linked = subprocess.check_output(["ldd", program], text=True)
    assert all(f"{prefix}/lib/{name}.so" in linked for name in ("libmpi", "libhdf5", "libconfig"))
    return program


def print_versions(mpi):
    names = (mpi, "hdf5", "libconfig", "gcc_linux-64")
    records = [next((TOOLS / mpi / "conda-meta").glob(f"{name}-[0-9]*")) for name in names]
    print("\n" + ", ".join(record.name.rsplit("-", 1)[0] for record in records))


@pytest.mark.parametrize("mpi", ["mpich", thorough("openmpi")])
def test_a_run_continues_in_both_directions(mpi):
    """On two ranks, the system's build hands a run to the new one, which hands it back."""
    program = build_with(mpi)
    print_versions(mpi)
    launcher = [TOOLS / mpi / "bin/mpiexec", "-n", "2"]
    lqcd("hmc", "run.cfg", settings={"output.directory": "expected"}, ranks=2)
    lqcd("hmc", "run.cfg", settings={"hmc.trajectories": 2}, ranks=2)
    new = {"program": program, "before": launcher, "environment": DRIVERS}
    assert "rank 1 " in lqcd("hmc", "run.cfg", settings={"hmc.trajectories": 4}, **new).stdout
    assert len(array("run/history.h5", "dH")) == 4
    lqcd("hmc", "run.cfg", ranks=2)
    assert not Path("run/aside").exists()
    assert_same_chain(Path("expected"))
