"""What `--dry-run` forecasts, and the refusal of work that cannot fit."""

import re
import shutil
from pathlib import Path

import pytest

import foreign
import reference
from harness import (
    NO_DEVICE,
    ROOT,
    SIZE,
    default_device,
    lqcd,
    only_error,
    size_after,
    snapshot,
    thorough,
)

CLOVER = """( { name = "light"; kappa = 0.1; csw = 1.2; mu = 0.2; hasenbusch = [1.0]; },
              { name = "strange"; flavours = 1; kappa = 0.1; csw = 1.2; } )"""
BRIEF = {"hmc.trajectories": 1, "hmc.steps": 2, "hmc.length": 0.1}

JOBS = {
    "quenched": ("hmc", {**BRIEF, "quarks": "()"}, 1),
    "wilson": ("hmc", {**BRIEF, "hmc.reversibility_every": 1, "solver.chronology": 4}, 1),
    "wilson on two ranks": ("hmc", BRIEF, 2),
    "2+1": ("hmc", {**BRIEF, "quarks": CLOVER, "hmc.integrator": "force-gradient"}, 1),
    "propagators": ("invert", {}, 1),
    "propagators by CG on two ranks": ("invert", {"solver.method": "cg"}, 2),
}


def dry_run(*arguments, **options):
    return lqcd(*arguments, "--dry-run", environment=NO_DEVICE, **options)


def bytes_in(directory):
    return sum(path.stat().st_size for path in Path(directory).iterdir())


@pytest.mark.parametrize("job", [thorough(job) if "by CG" in job else job for job in JOBS])
def test_memory_and_disk_are_those_of_the_real_job(job):
    command, settings, ranks = JOBS[job]
    reference.write_hdf5("conf.1.h5", reference.random_links(SIZE, 1))
    file, directory = ("run.cfg", "run") if command == "hmc" else ("prop.cfg", "props")
    settings = {**settings, "output.save_every": 1} if command == "hmc" else settings
    settings = {**settings, "device.type": default_device()["type"]}
    forecast = dry_run(command, file, "--ranks", ranks, settings=settings).stdout
    assert not Path(directory).exists()
    real = lqcd(command, file, settings=settings, ranks=ranks).stdout
    assert re.search(r"lattice .*", real)[0] in forecast
    memory = "device memory per rank"
    assert size_after(memory, forecast) == pytest.approx(size_after(memory, real), rel=0.15)
    assert size_after("disk", forecast) == pytest.approx(bytes_in(directory), rel=0.15)


def test_sizes_beyond_32_bits():
    def forecast(*options):
        settings = {"lattice.size": [192, 192, 192, 384], "hmc.trajectories": 1000}
        # Rectangles and the multigrid would use spare memory.
        settings |= {"gauge.action": "wilson", "solver.method": "cg"}
        return dry_run("hmc", "run.cfg", *options, settings=settings).stdout

    links = 576 * 192**3 * 384
    many, few = forecast("--ranks=1024"), forecast()
    assert "process grid [4, 4, 4, 16]" in many
    assert size_after("disk", many) == pytest.approx(links, abs=10**5)
    assert "# ranks: 3\n" in few
    per_site = [size_after("per rank", out) * n / links for out, n in ((few, 3), (many, 1024))]
    assert 5 < per_site[0] < per_site[1] < 1.3 * per_site[0] < 20


def test_a_grid_gives_the_number_of_ranks():
    settings = {"lattice.grid": [2, 1, 1, 2]}
    assert "# ranks: 4\n" in dry_run("hmc", "run.cfg", settings=settings).stdout
    result = dry_run("hmc", "run.cfg", "--ranks=2", settings=settings, code=2)
    assert "on 2 ranks, use the grid" in only_error(result)


def test_a_lattice_that_does_not_fit_is_refused_before_any_work():
    settings = {"lattice.size": [128, 128, 128, 128]}
    message = only_error(lqcd("hmc", "run.cfg", settings=settings, code=5))
    assert not Path("run").exists()
    needed, there = size_after("needs", message), size_after("has", message)
    ranks = int(re.search(r"(\d+) ranks with such a device", message)[1])
    assert 576 * 128**4 < needed < ranks * there
    settings["device.type"] = default_device()["type"]
    assert size_after("per rank", dry_run("hmc", "run.cfg", settings=settings).stdout) >= needed
    dry_run("hmc", "run.cfg", "--ranks", ranks, settings=settings)


@pytest.mark.parametrize("job", [("hmc", "run.cfg"), ("invert", "prop.cfg")])
def test_too_little_memory_is_the_jobs_verdict_and_a_notice_by_default(job):
    size = [128] * 4
    reference.write_hollow_ildg("conf.1.h5", size)
    large = {"lattice.size": size}
    assert "this job would fail: each rank needs" in dry_run(*job, settings=large).stderr
    stated = {**large, "device.memory": 80}
    message = only_error(dry_run(*job, settings=stated, code=5))
    ranks = int(re.search(r"(\d+) ranks with such a device", message)[1])
    assert "would fail" not in dry_run(*job, "--ranks", ranks, settings=stated).stderr


@pytest.mark.parametrize("job", [("hmc", "run.cfg"), ("invert", "prop.cfg")])
@pytest.mark.parametrize("directory", ["run.cfg/below", "/proc/lqcd/run"])
def test_a_directory_that_cannot_be_written_fails_as_the_job_does(job, directory):
    reference.write_hdf5("conf.1.h5", reference.random_links(SIZE, 1))
    settings = {"output.directory": directory}
    assert f"{directory}: cannot" in only_error(dry_run(*job, settings=settings, code=4))
    assert f"{directory}: cannot" in only_error(lqcd(*job, settings=settings, code=4))


def test_it_says_where_the_run_would_go_on(finished_run):
    assert "# the job would start run from hot" in dry_run("hmc", "run.cfg").stdout
    shutil.copytree(finished_run, "run")
    before = snapshot()
    assert "# run is finished, with 6" in dry_run("hmc", "run.cfg").stdout
    result = dry_run("hmc", "run.cfg", settings={"hmc.trajectories": 10**9})
    assert "# the job would continue run after trajectory 6" in result.stdout
    assert "what is still to be written takes 225 TB" in result.stderr
    assert snapshot() == before


def test_the_links_of_a_start_file_are_verified():
    foreign.write_nersc("bad", reference.random_links(SIZE, 1), CHECKSUM="1")
    assert "damaged" in only_error(dry_run("hmc", "run.cfg", "--set=hmc.start=bad", code=4))
    dry_run("hmc", "run.cfg", "--set=hmc.start=bad", "--no-verify")


def test_a_physical_ensemble_on_many_ranks():
    settings = {"lattice.size": [96, 96, 96, 192]}
    result = dry_run("hmc", ROOT / "configs/etmc-2+1+1.cfg", "--ranks=512", settings=settings)
    assert "on the process grid [4, 4, 4, 8]" in result.stdout
