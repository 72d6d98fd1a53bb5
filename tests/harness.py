"""Running the built programs, alone or under mpirun."""

import contextlib
import json
import os
import re
import shutil
import subprocess
import tempfile
from pathlib import Path

import h5py
import numpy as np
import pytest

ROOT = Path(__file__).resolve().parent.parent
BUILD = ROOT / os.environ.get("LQCD_BUILD", "build")
LQCD = BUILD / "lqcd"
SHARED_DATA = Path(os.environ.get("LQCD_SHARED_DATA", ROOT.parent / "shared" / "data"))

# Test machines have fewer cores than ranks, and containers run as root.
ENVIRONMENT = {
    "OMPI_ALLOW_RUN_AS_ROOT": "1",
    "OMPI_ALLOW_RUN_AS_ROOT_CONFIRM": "1",
    "OMPI_MCA_rmaps_base_oversubscribe": "1",
    "PRTE_MCA_rmaps_default_mapping_policy": ":oversubscribe",
    "OMPI_MCA_hwloc_base_binding_policy": "none",
    "OMPI_MCA_mpi_yield_when_idle": "1",
    "OMPI_MCA_odls_base_sigkill_timeout": "0",
    "OMPI_MCA_pml": "ob1",
    "HWLOC_COMPONENTS": "-opencl",  # or else mpirun loads PoCL, which swallows SIGUSR1
    "OMPI_MCA_btl": "^tcp,openib,ofi,uct",
    # On tiny lattices PoCL builds and runs fastest with one thread and without its vectoriser.
    "POCL_DEVICES": "basic",
    "POCL_WORK_GROUP_METHOD": "loops",
}


SCRATCH = tempfile.TemporaryDirectory(prefix="lqcd", ignore_cleanup_errors=True)
NO_DEVICE = {"OCL_ICD_VENDORS": tempfile.mkdtemp(dir=SCRATCH.name), "OCL_ICD_FILENAMES": ""}


def thorough(*values, **options):
    """A case of a test that only `make test THOROUGH=1` runs."""
    return pytest.param(*values, marks=pytest.mark.thorough, **options)


def mpirun(ranks):
    """Each launcher gets its own scratch space: one that ends removes the default for all."""
    scratch = tempfile.mkdtemp(dir=SCRATCH.name)
    return ["mpirun", "--mca", "orte_tmpdir_base", scratch, "-n", str(ranks)]


def start(program, *arguments, ranks=1, environment=None, before=(), **options):
    """The words `before` go in front of the last rank's program."""
    command = [str(program), *map(str, arguments)]
    if ranks > 1 and before:
        command = [*mpirun(ranks - 1), *command, ":", "-n", "1", *before, *command]
    else:
        command = [*(mpirun(ranks) if ranks > 1 else before), *command]
    return subprocess.Popen(
        command,
        env={**ENVIRONMENT, **os.environ, **(environment or {})},
        text=True,
        **{"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, **options},
    )


def strace(*options):
    """The words before a program whose system calls are to be watched, or made to fail."""
    if not shutil.which("strace"):
        pytest.skip("strace is absent")
    return ["strace", "-y", "-s", "0", *map(str, options)]


def failing(calls, error, *paths):
    """For lqcd(): these system calls fail whenever they touch one of the paths."""
    names = [word for path in paths for word in ("-P", path, "-P", Path(path).resolve())]
    return {
        "before": strace("-qqq", "-o", os.devnull, "-e", f"inject={calls}:error={error}", *names)
    }


def finish(process, timeout=600):
    try:
        out, err = process.communicate(timeout=timeout)
    finally:
        process.terminate()
    return subprocess.CompletedProcess(process.args, process.returncode, out, err)


def wait_for_line(process, beginning):
    assert any(line.startswith(beginning) for line in process.stdout)


def wait_for_trajectory(process, number):
    wait_for_line(process, f"{number:10} ")


def ranks_of(launcher):
    ranks = []
    for path in Path("/proc").glob("[0-9]*/status"):
        with contextlib.suppress(OSError):
            if f"PPid:\t{launcher.pid}\n" in path.read_text():
                ranks.append(int(path.parent.name))
    return sorted(ranks)


def overrides(settings):
    return [word for key, value in settings.items() for word in ("--set", f"{key}={text(value)}")]


def text(value):
    """A value as the input file spells it. Strings stay as they are."""
    if isinstance(value, str | Path):
        return str(value)
    return json.dumps(value, default=str, ensure_ascii=False)


def lqcd(*arguments, settings=None, code=0, program=LQCD, timeout=600, **options):
    """Runs a command, and checks its exit code."""
    result = finish(start(program, *arguments, *overrides(settings or {}), **options), timeout)
    assert result.returncode == code, f"{result.args}\n{result.stdout}\n{result.stderr}"
    return result


def devices():
    return json.loads(lqcd("devices", "--json").stdout)["devices"]


def default_device():
    (default,) = (device for device in devices() if device["default"])
    return default


def errors(result):
    return [line for line in result.stderr.splitlines() if line.startswith("lqcd: error")]


def only_error(result):
    lines = errors(result)
    assert len(lines) == 1, result.stderr
    return lines[0]


def size_after(words, text):
    return int(re.search(rf"{words}.*?\((\d+) bytes\)", text)[1])


def real_files(skip=True):
    """What is known of each gauge file that another code wrote."""
    path = SHARED_DATA / "expected.json"
    if skip and not path.exists():
        pytest.skip(f"{SHARED_DATA} is absent")
    return json.loads(path.read_text())["files"] if path.exists() else {}


def array(path, name):
    with h5py.File(path) as file:
        return file[name][...]


def attributes(path, name="/"):
    with h5py.File(path) as file:
        return dict(file[name].attrs)


def assert_same_chain(expected, total=6):
    """The finished run in run/ equals that in `expected`, and has nothing left to clean."""
    last = f"conf.{total:06}.h5"
    assert (array(f"run/{last}", "links") == array(expected / last, "links")).all()
    for name in ("trajectory", "dH", "accepted", "plaquette", "terms/light.0/iterations"):
        assert list(array("run/history.h5", name)) == list(array(expected / "history.h5", name))
    assert list(np.loadtxt("run/hmc.log", usecols=0, ndmin=1)) == list(range(1, total + 1))
    assert Path("run/state").read_text() == "done\n"
    assert [path.name for path in Path("run").glob(".*")] == [".lock"]


def snapshot(directory="run"):
    """The bytes of every file below a directory."""
    files = (path for path in Path(directory).rglob("*") if path.is_file())
    return {str(path.relative_to(directory)): path.read_bytes() for path in files}


def flip_bit(path, offset):
    content = bytearray(Path(path).read_bytes())
    content[offset] ^= 4
    Path(path).write_bytes(content)


# Most tests share one lattice, since each new one costs the building of kernels.
SIZE = [4, 6, 4, 8]

# For brief work on another lattice, where lanes would not repay their building.
NO_LANES = {"device.lanes": False}

RUN_CFG = f"""\
lattice = {{ size = {SIZE}; }};
gauge = {{ action = "symanzik"; beta = 3.9; }};
quarks = ( {{ name = "light"; flavours = 2; kappa = 0.12; }} );
hmc = {{ trajectories = 6; thermalise = 2; length = 0.5; steps = 2; start = "hot"; seed = 11; }};
output = {{ directory = "run"; save_every = 2; }};
"""

PROP_CFG = """\
configurations = ["conf.*.h5"];
quarks = ( { name = "light"; kappa = 0.12; } );
sources = ( { type = "point"; position = [0, 0, 0, 0]; } );
solver = { tolerance = 1e-12; };
output = { directory = "props"; propagators = true; };
"""
