"""Running the built programs, alone or under mpirun."""

import json
import os
import subprocess
import tempfile
from pathlib import Path

import h5py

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
    "OMPI_MCA_btl": "^tcp,openib,ofi,uct",
    # On tiny lattices PoCL builds and runs fastest with one thread and without its vectoriser.
    "POCL_DEVICES": "basic",
    "POCL_WORK_GROUP_METHOD": "loops",
}


SCRATCH = tempfile.TemporaryDirectory(prefix="lqcd", ignore_cleanup_errors=True)


def mpirun(ranks):
    """Each launcher gets its own scratch space: one that ends removes the default for all."""
    scratch = tempfile.mkdtemp(dir=SCRATCH.name)
    return ["mpirun", "--mca", "orte_tmpdir_base", scratch, "-n", str(ranks)]


def start(program, *arguments, ranks=1, environment=None, **options):
    launcher = mpirun(ranks) if ranks > 1 else []
    return subprocess.Popen(
        [*launcher, str(program), *map(str, arguments)],
        env={**ENVIRONMENT, **os.environ, **(environment or {})},
        text=True,
        **{"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, **options},
    )


def finish(process, timeout=600):
    try:
        out, err = process.communicate(timeout=timeout)
    finally:
        process.terminate()
    return subprocess.CompletedProcess(process.args, process.returncode, out, err)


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


def errors(result):
    return [line for line in result.stderr.splitlines() if line.startswith("lqcd: error")]


def only_error(result):
    lines = errors(result)
    assert len(lines) == 1, result.stderr
    return lines[0]


def array(path, name):
    with h5py.File(path) as file:
        return file[name][...]


def attributes(path, name="/"):
    with h5py.File(path) as file:
        return dict(file[name].attrs)


def flip_bit(path, offset):
    content = bytearray(Path(path).read_bytes())
    content[offset] ^= 4
    Path(path).write_bytes(content)


# Most tests share one lattice, since each new one costs the building of kernels.
SIZE = [4, 6, 4, 8]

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
