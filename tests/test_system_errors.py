"""An error of the operating system at a random call loses nothing, and is never taken for damage.

strace first lists the system calls with which an undisturbed job touches its directory, and then
makes one of them fail. LQCD_FAULTS sets how many faults each job gets, and LQCD_FAULT_SEED which.
"""

import os
import random
import re
import shutil
from collections import Counter
from pathlib import Path

import h5py
import numpy as np
import pytest

import foreign
import reference
from harness import LQCD, SIZE, finish, lqcd, overrides, snapshot, start, strace, thorough

FAULTS = int(os.environ.get("LQCD_FAULTS", 5))
SEED = os.environ.get("LQCD_FAULT_SEED", "")
ERRORS = ["EIO", "EMFILE", "ENOSPC", "EACCES"]

# Only lqcd makes these calls while it runs, so they can go on failing.
LASTING = {"pwrite64", "fsync", "rename", "ftruncate"}

BRIEF = {"quarks[0].kappa": 0.01, "hmc.steps": 1, "hmc.length": 0.1, "hmc.trajectories": 4}
BRIEF |= {"output.checkpoint_every": 1, "flow": "{ every = 1; time = 0.02; }"}
HMC = ["hmc", "run.cfg", *overrides(BRIEF)]
LINKS = reference.random_links(SIZE, 1)


def new_run():
    foreign.write_nersc("start", LINKS)
    return [*HMC, "--set=hmc.start=start", "--set=hmc.trajectories=3"]


def run_that_goes_back():
    lqcd(*HMC)
    Path("run/conf.000004.h5").rename("conf.000004.h5")
    Path("run/checkpoint.000003.h5").unlink()
    return HMC


def run_whose_files_return():
    lqcd(*run_that_goes_back(), "--set=hmc.trajectories=3", "--set=hmc.length=0.2")
    Path("conf.000004.h5").rename("run/conf.000004.h5")
    return [*HMC, "--set=hmc.trajectories=5"]


def inversion_of_replicas():
    """One result is finished and must move to its replica's folder, and one is of other quarks."""
    for replica in (0, 1):
        own = {"hmc.replica": replica, "output.directory": f"r{replica}", "hmc.trajectories": 2}
        lqcd(*HMC, *overrides(own))
    job = ["invert", "prop.cfg", "--set=quarks=sea", "--set=configurations=r*/conf.*"]
    lqcd(*job, "--set=configurations=r0/conf.*")
    other = {"configurations": "r1/conf.*", "output.directory": "props/replica1.seed11"}
    lqcd("invert", "prop.cfg", *overrides({**other, "quarks[0].kappa": 0.02}))
    return job


def inversion_that_goes_on():
    reference.write_hdf5("conf.1.h5", LINKS)
    with h5py.File("source.h5", "w") as file:
        file["source"] = np.ones((4, 3, *SIZE[::-1], 4, 3), complex)
    own = {"quarks": '({ name = "a"; kappa = 0.001; }, { name = "b"; kappa = 0.05; })'}
    own |= {"sources": '({ type = "file"; file = "source.h5"; })', "output.propagators": False}
    job = ["invert", "prop.cfg", *overrides(own)]
    lqcd(*job, "--set=solver.max_iterations=4", code=3)
    assert Path("props/partial.000001.h5").exists()
    return job


def measurement_of_all_formats():
    foreign.write_nersc("conf.1", LINKS, FLOATING_POINT="IEEE64")
    foreign.write_openqcd("conf.2", LINKS)
    Path("flow.cfg").write_text(f'configurations = "conf.*"; lattice = {{ size = {SIZE}; }};')
    lqcd("measure", "flow.cfg")
    os.utime("conf.1", (0, 0))
    foreign.write_openqcd("conf.2", reference.gauge_transformed(LINKS, 2))
    reference.write_lime("conf.3", reference.ildg_records(LINKS))
    reference.write_hdf5("conf.4", LINKS)
    foreign.write_milc("conf.5", LINKS)
    foreign.write_ddalphaamg("conf.6", LINKS)
    return ["measure", "flow.cfg"]


def conversion_of_text():
    foreign.write_text("in.txt", LINKS)
    return ["convert", "in.txt", "out.h5", "--extents=4,6,4,8", "--force"]


def conversion_from_a_run():
    lqcd(*HMC, "--set=hmc.trajectories=2")
    return ["convert", "run/conf.000002.h5", "out.openqcd", "--force"]


def touches_directory(line):
    """By a descriptor or by a relative path."""
    arguments = line.replace(f"AT_FDCWD<{Path.cwd()}>", "")
    relative = re.match(r'\w+\((, )?"[^/"]', arguments)
    return bool(relative or re.match(rf"\w+\(\d+<{re.escape(str(Path.cwd()))}[/>]", arguments))


def calls_in(trace):
    """Each as its name, and its place among the calls of that name."""
    seen, calls = Counter(), []
    for line in Path(trace).read_text().splitlines():
        name = line.partition("(")[0]
        seen[name] += 1
        if touches_directory(line):
            calls.append((name, seen[name]))
    return calls


def content_of(path):
    """Times are left out, since they differ from job to job."""
    if path.name == "hmc.log":
        return [line.split()[:-1] for line in path.read_text().splitlines() if line[0] != "#"]
    if path.suffix != ".h5":
        return path.read_bytes()
    content = {}

    def visit(name, item):
        content[name, "attributes"] = {key: repr(value) for key, value in item.attrs.items()}
        if isinstance(item, h5py.Dataset) and "seconds" not in name:
            content[name] = item[...].tobytes()

    with h5py.File(path) as file:
        visit("/", file)
        file.visititems(visit)
    return content


def results():
    """All but scratch files and what was set aside."""
    scratch = re.compile(r"(^|/)(\.|aside/|partial\.|checkpoint\.)")
    return {name: content_of(Path(name)) for name in snapshot(".") if not scratch.search(name)}


def precious(files):
    superseded = re.compile(r"history\.h5|hmc\.log|state|\.lock|checkpoint\.|partial\.")
    return {content for name, content in files.items() if not superseded.search(name)}


def restore(template):
    for path in Path().iterdir():
        shutil.rmtree(path) if path.is_dir() else path.unlink()
    shutil.copytree(template, ".", dirs_exist_ok=True)


def run_with_fault(job, ranks, chance, calls, trace):
    """None if the fault fell on another call than was meant, outside the directory."""
    name, place = chance.choice(calls) if chance.random() < 0.5 else rare_call(chance, calls)
    lasting = "+" * (name in LASTING and chance.random() < 0.3)
    fault = f"inject={name}:error={chance.choice(ERRORS)}:when={place}{lasting}"
    before = strace("-o", trace, "-e", f"trace={name}", "-e", fault)
    result = finish(start(LQCD, *job, ranks=ranks, before=before))
    hit = next((line for line in trace.read_text().splitlines() if "(INJECTED)" in line), "")
    return (result, f"{fault} at {hit}\n{result.stderr}") if touches_directory(hit) else None


def rare_call(chance, calls):
    """Every kind of call is equally likely."""
    kind = chance.choice(sorted({name for name, _ in calls}))
    return chance.choice([call for call in calls if call[0] == kind])


@pytest.mark.parametrize(
    ("prepare", "ranks"),
    [
        (new_run, 1),
        (run_that_goes_back, 1),
        (run_whose_files_return, 1),
        (inversion_of_replicas, 1),
        (inversion_that_goes_on, 1),
        (measurement_of_all_formats, 1),
        (conversion_of_text, 1),
        (conversion_from_a_run, 1),
        thorough(run_that_goes_back, 2),
        thorough(measurement_of_all_formats, 2),
    ],
)
def test_a_fault_at_a_random_call(prepare, ranks, tmp_path_factory):
    outside = tmp_path_factory.mktemp("faults")
    template, trace = outside / "template", outside / "trace"
    job = prepare()
    shutil.copytree(".", template)
    kept = precious(snapshot("."))
    lqcd(*job, ranks=ranks)  # builds the kernels, which would shift the count of calls
    restore(template)
    lqcd(*job, ranks=ranks, before=strace("-o", trace))
    calls, expected = calls_in(trace), results()
    chance, codes = random.Random(f"{prepare.__name__} {ranks} {SEED}"), Counter()
    for _ in range(3 * FAULTS):
        restore(template)
        if not (outcome := run_with_fault(job, ranks, chance, calls, trace)):
            continue
        result, story = outcome
        assert result.returncode in (0, 4), story
        assert result.returncode == 0 or "lqcd: error: " in result.stderr, story
        assert result.returncode == 4 or results() == expected, story
        assert not re.search("damaged|cut short|is missing", result.stderr), story
        assert kept <= precious(snapshot(".")), story
        assert "damaged" not in lqcd(*job, ranks=ranks).stderr, story
        assert results() == expected, story
        assert kept <= precious(snapshot(".")), story
        codes[result.returncode] += 1
        if codes.total() == FAULTS:
            break
    print(f"{prepare.__name__} on {ranks} ranks: {len(calls)} calls, exit codes {dict(codes)}")
    assert codes.total() == FAULTS
