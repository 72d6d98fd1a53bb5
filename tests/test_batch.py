"""The batch scripts, under stand-ins for the schedulers' commands."""

import os
import re
import shlex
import signal
from pathlib import Path

import pytest

import reference
from harness import BUILD, ROOT, SIZE, array, devices, finish, lqcd, start, wait_for_trajectory

STAND_INS = {
    "srun": 'while [[ $1 == -* ]]; do echo "$1" >> options; shift; done; exec "$@"',
    "mpirun": 'exec "$@"',
    "squeue": "echo $(($(date +%s) + SECONDS_LEFT))",
    "sbatch": 'printf "%q " "$@" "parts=$LQCD_PARTS" >> submitted',
    "qsub": 'printf "%q " "$@" >> submitted',
}
ENDLESS = ["--set", "hmc.trajectories=1e6", "--set", "output.directory=my run"]


@pytest.fixture(autouse=True)
def scheduler(workplace, finished_run):
    Path("bin").mkdir()
    for name, body in STAND_INS.items():
        Path("bin", name).write_text(f"#!/bin/bash\n{body}\n")
        Path("bin", name).chmod(0o755)


def search_path():
    return f"{Path('bin').resolve()}:{BUILD}:{os.environ['PATH']}"


def job(script, *arguments, seconds=999, code=0, **variables):
    """Returns the words with which the job submitted another."""
    Path("submitted").write_text("")
    variables |= {"PATH": search_path()}
    variables |= {"SLURM_JOB_ID": "7", "SECONDS_LEFT": str(seconds)}
    result = finish(start(script, *arguments, environment=variables))
    assert result.returncode == code, result.stdout + result.stderr
    return shlex.split(Path("submitted").read_text())


def test_the_slurm_chain_goes_on_only_when_time_ran_out():
    script, run = str(ROOT / "scripts/slurm-chain.sh"), ["hmc", "run.cfg", *ENDLESS]
    assert job(script, *run, seconds=6) == [script, *run, "parts="]
    done = len(array("my run/history.h5", "dH"))
    assert job(script, *run, seconds=0) == []
    assert job(script, *run, "--set", "gauge.beta=1", code=2) == []
    Path("my run/stop").touch()
    assert job(script, *run) == []
    assert job(script, *run, "--set", f"hmc.trajectories={done + 1}") == []
    assert len(array("my run/history.h5", "dH")) == done + 1


@pytest.mark.parametrize("vendor", ["amd", "nvidia"])
def test_the_cluster_scripts_bind_each_rank_to_a_gpu_and_insist_on_it(vendor):
    script = ROOT / f"scripts/slurm-{vendor}.sh"
    directives = dict(re.findall(r"^#SBATCH --(\S+)=(\S+)", script.read_text(), re.M))
    assert directives["ntasks-per-node"] == directives["gpus-per-node"]
    has_gpu = any(device["type"] == "gpu" for device in devices())
    job(script, "hmc", "run.cfg", code=0 if has_gpu else 5, SLURM_CPUS_PER_TASK="3")
    binding = ["--cpus-per-task=3", "--gpus-per-task=1", "--gpu-bind=closest"]
    assert Path("options").read_text().split() == binding


def test_the_pbs_chain_takes_the_wall_time_from_its_directive():
    script = Path("pbs.sh").resolve()
    script.write_text((ROOT / "scripts/pbs-chain.sh").read_text().replace("24:00:00", "00:00:06"))
    script.chmod(0o755)
    Path("run.cfg").write_text(Path("run.cfg").read_text().replace("ies = 6", "ies = 1e6"))
    again = job(script, INPUT="run.cfg", PBS_O_WORKDIR=str(Path.cwd()))
    assert again == ["-v", "INPUT=run.cfg", str(script)]
    assert Path("run/state").read_text() == "paused\n"


@pytest.mark.parametrize(("name", "goes_on"), [("SIGUSR1", True), ("SIGTERM", False)])
def test_the_pbs_chain_pauses_its_ranks_by_sigusr1(name, goes_on):
    Path("run.cfg").write_text(Path("run.cfg").read_text().replace("ies = 6", "ies = 1e6"))
    variables = {"INPUT": "run.cfg", "PBS_O_WORKDIR": str(Path.cwd()), "PATH": search_path()}
    process = start(ROOT / "scripts/pbs-chain.sh", environment=variables)
    wait_for_trajectory(process, 1)
    process.send_signal(getattr(signal, name))
    assert finish(process).returncode == 0
    assert "paused (SIGUSR1)" in Path("run/hmc.log").read_text()
    assert Path("submitted").exists() == goes_on
    Path("run.cfg").write_text("rubbish")
    assert finish(start(ROOT / "scripts/pbs-chain.sh", environment=variables)).returncode == 2


def task(number, first, last, *arguments, count=None, **options):
    values = {"TASK_ID": number, "TASK_MIN": first, "TASK_MAX": last, "JOB_ID": 7}
    values["TASK_COUNT"] = count or last - first + 1
    variables = {f"SLURM_ARRAY_{name}": str(value) for name, value in values.items()}
    script = ROOT / "scripts/slurm-array.sh"
    return job(script, "invert", "prop.cfg", *arguments, **variables, **options)


def test_the_slurm_array_covers_the_list():
    def numbers():
        return sorted(int(path.name.split(".")[1]) for path in Path("props").glob("corr*"))

    for number in (1, 2, 3):
        reference.write_hdf5(f"conf.{number}.h5", reference.random_links(SIZE, number))
    assert task(0, 0, 1) == []
    assert numbers() == [2]
    assert task(1, 1, 1, LQCD_PARTS="2") == []
    assert numbers() == [1, 2, 3]
    assert task(3, 3, 5, count=2, code=2) == []


def test_a_task_of_the_array_submits_itself_again():
    reference.write_hdf5("conf.1.h5", reference.random_links(SIZE, 1))
    lqcd("invert", "prop.cfg")
    endless = ["--set", "output.propagators=false", "--set", f"sources=({'{},' * 4000} {{}})"]
    again = task(1, 1, 4, *endless, seconds=8)
    assert (again[0], again[-1]) == ("--array=1", "parts=4")
    assert Path("props/partial.000001.h5").exists()
