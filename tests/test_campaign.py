"""`lqcd invert` and `lqcd measure` over many configurations and many jobs."""

import fcntl
import shutil
import signal
from pathlib import Path

import h5py
import pytest

import foreign
import reference
from harness import (
    LQCD,
    SHARED_DATA,
    SIZE,
    array,
    attributes,
    errors,
    failing,
    finish,
    flip_bit,
    lqcd,
    only_error,
    overrides,
    real_files,
    snapshot,
    start,
    strace,
    thorough,
    wait_for_line,
)

PION = "meson/meson_0/corr"


def links(number):
    return reference.random_links(SIZE, number)


@pytest.fixture(autouse=True)
def configurations(workplace):
    for number in (1, 2):
        reference.write_hdf5(f"conf.{number}.h5", links(number))
    Path("flow.cfg").write_text('configurations = ["conf.*"]; output = { directory = "props"; };')


def inodes():
    return {path.name: path.stat().st_ino for path in sorted(Path("props").iterdir())}


def redone(*arguments, **options):
    """The numbers of the configurations that a job works on."""
    out = lqcd(*arguments, **options).stdout
    return [int(line.split()[1][:-1]) for line in out.splitlines() if line.startswith("configur")]


@pytest.mark.parametrize("ranks", [1, thorough(4)])
def test_the_observables_of_every_real_file(ranks):
    # Four ranks cannot divide 6^4 into even blocks; `info` reads that file on three of them.
    expected = {n: f for n, f in real_files().items() if ranks == 1 or f["extents"] != [6] * 4}
    for number, name in enumerate(expected):
        Path(f"{name[-4:] == '.txt'}.{number}").symlink_to(SHARED_DATA / name)
    lqcd("measure", "flow.cfg", settings={"configurations": ["False.*"]}, ranks=ranks)
    text = {"configurations": ["True.*"], "lattice.size": [4, 4, 4, 8]}
    lqcd("measure", "flow.cfg", settings=text, ranks=ranks)
    for number, wanted in enumerate(expected.values()):
        found = attributes(f"props/gauge.{number:06}.h5")
        for loop in ("plaquette", "rectangle"):
            assert found[loop] == pytest.approx(wanted[loop], abs=1e-13)
        if "polyakov" in wanted:
            assert found["polyakov"] == pytest.approx(complex(*wanted["polyakov"]), abs=1e-13)


def test_quark_phases_leave_links_and_polyakov_loop_alone():
    rejected = {"hmc.start": "conf.1.h5", "hmc.thermalise": 0, "hmc.trajectories": 2}
    rejected |= {"boundary": [0.3, 0.0, -0.7, 1.0], "hmc.length": 10, "quarks[0].kappa": 0.05}
    lqcd("hmc", "run.cfg", settings=rejected, ranks=2)
    assert (array("run/conf.000002.h5", "links") == links(1)).all()
    lqcd("measure", "flow.cfg", settings={"configurations": ["run/conf.*"]}, ranks=2)
    found = attributes("props/gauge.000002.h5")["polyakov"]
    assert found == pytest.approx(reference.polyakov(links(1)), abs=1e-14)


@pytest.mark.parametrize("job", [("invert", "prop.cfg"), ("measure", "flow.cfg")])
def test_finished_work_is_skipped(job):
    assert redone(*job) == [1, 2]
    before = inodes()
    assert "of which 2 are finished" in lqcd(*job, "--dry-run").stdout
    assert redone(*job, settings={"walltime": 999, "configurations": ["./conf.*"]}, ranks=2) == []
    assert inodes() == before
    reference.write_hdf5("conf.2.h5", links(3))
    assert redone(*job) == [2]


@pytest.mark.parametrize(
    ("settings", "words"),
    [
        ({"quarks[0].kappa": 0.1}, "kappa was 0.12 and is now 0.1"),
        ({"quarks[0].name": "up"}, "name was"),
        ({"boundary": [0, 0, 0, 0]}, "boundary was"),
        ({"sources[0].position": [1, 0, 0, 0]}, "position was"),
        ({"sources": "({}, {})"}, "sources was"),
        ({"solver.tolerance": 1e-9}, "tolerance was"),
    ],
)
def test_results_from_other_settings_are_computed_again(settings, words):
    one = {"configurations": ["conf.1.h5"], "output.propagators": False}
    lqcd("invert", "prop.cfg", settings=one)
    result = lqcd("invert", "prop.cfg", settings={**one, **settings})
    assert words in result.stderr
    assert "configuration 1:" in result.stdout


def test_lost_and_damaged_results_are_computed_again():
    lqcd("invert", "prop.cfg")
    path = Path("props/corr.000001.h5")
    expected = array(path, PION)
    flip_bit(path, path.read_bytes().index(expected.tobytes()))
    Path("props/prop.000002.light.0.h5").unlink()
    assert redone("invert", "prop.cfg") == [1, 2]
    assert (array(path, PION) == expected).all()


def test_a_file_without_any_check_is_known_by_its_date():
    foreign.write_text("conf.txt", links(1))
    settings = {"configurations": ["conf.txt"], "lattice.size": SIZE}
    assert [redone("measure", "flow.cfg", settings=settings) for _ in range(2)] == [[0], []]
    foreign.write_text("conf.txt", links(2))
    assert redone("measure", "flow.cfg", settings=settings) == [0]
    assert redone("measure", "flow.cfg", settings={**settings, "lattice.size": [4, 6, 8, 4]}) == [0]


def test_results_from_unverified_links_are_not_trusted_later():
    assert redone("measure", "flow.cfg", "--no-verify") == [1, 2]
    assert redone("measure", "flow.cfg", "--no-verify") == []
    assert redone("measure", "flow.cfg") == [1, 2]


def test_a_failed_solve_keeps_the_propagators_before_it():
    settings = {"quarks": '({ name = "a"; kappa = 0.001; }, { name = "b"; kappa = 0.12; })'}
    lqcd("invert", "prop.cfg", settings={**settings, "solver.max_iterations": 8}, code=3)
    assert lqcd("invert", "prop.cfg", settings=settings).stdout.count("continuing after 1 ") == 2


MANY_SOURCES = {
    "configurations": ["conf.1.h5"],
    "quarks": '( { name = "a"; kappa = 0.1; }, { name = "b"; kappa = 0.12; } )',
    "sources": "(" + ", ".join(f"{{ position = [0, 0, 0, {t}]; }}" for t in range(4)) + ")",
}


@pytest.mark.parametrize("ending", ["SIGUSR1", "stop file", "SIGKILL"])
def test_an_interrupted_inversion_gives_the_same_bits(ending):
    process = start(LQCD, "invert", "prop.cfg", *overrides(MANY_SOURCES))
    wait_for_line(process, "  quark a, source 1")
    if ending == "stop file":
        Path("props/stop").touch()
    else:
        process.send_signal(getattr(signal, ending))
    result = finish(process)
    paused = ending != "SIGKILL"
    assert (result.returncode == 0) == paused
    assert (f"paused ({ending}): results for 0 of 1" in result.stdout) == paused
    assert (
        "continuing after" in lqcd("invert", "prop.cfg", settings=MANY_SOURCES).stdout
    ) == paused
    lqcd("invert", "prop.cfg", settings={**MANY_SOURCES, "output.directory": "whole"})
    assert list(inodes()) == sorted(path.name for path in Path("whole").iterdir())
    for name in (PION, "meson/meson_1/corr", "solves/true_residual", "solves/iterations"):
        assert (array("props/corr.000001.h5", name) == array("whole/corr.000001.h5", name)).all()


@pytest.mark.parametrize("job", [("invert", "prop.cfg"), ("measure", "flow.cfg")])
def test_no_work_begins_without_time_for_it(job):
    assert "paused (wall time, with no progress)" in lqcd(*job, settings={"walltime": 1}).stdout
    assert inodes() == {}


def test_parts_share_the_list_and_its_faults():
    for number in (3, 5):
        shutil.copy("conf.1.h5", f"conf.{number}.h5")
    with h5py.File("conf.3.h5", "r+") as file:
        file["links"][0] = file["links"][1]
    listed = overrides({"configurations": [f"conf.{n}.h5" for n in range(1, 6)]})
    jobs = [start(LQCD, "measure", "flow.cfg", *listed, f"--part={i}/3") for i in (1, 2, 3)]
    first, second, third = map(finish, jobs)
    assert "conf.4.h5: cannot read" in only_error(first)
    assert (second.returncode, errors(second)) == (0, [])
    assert "conf.3.h5: damaged" in only_error(third)
    assert list(inodes()) == [f"gauge.00000{n}.h5" for n in (1, 2, 5)]
    assert "0 of 0" in lqcd("measure", "flow.cfg", "--part=9/9").stdout


def test_a_configuration_has_one_writer():
    Path("props").mkdir()
    draft = Path("props/.gauge.000001.h5.0-1.draft")
    draft.touch()
    with Path("props/.gauge.000001.lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        assert redone("measure", "flow.cfg") == [2]
        assert draft.exists()
    assert redone("measure", "flow.cfg") == [1]
    assert list(inodes()) == ["gauge.000001.h5", "gauge.000002.h5"]


def test_results_that_are_computed_again_are_set_aside():
    lqcd("invert", "prop.cfg")
    before = snapshot("props")
    result = lqcd("invert", "prop.cfg", settings={"quarks[0].kappa": 0.1})
    assert result.stderr.count(" is kept as props/aside/1/") == 4
    assert snapshot("props/aside/1") == before


def test_the_unfinished_work_of_other_settings_is_set_aside():
    settings = {"quarks": '({ name = "a"; kappa = 0.001; }, { name = "b"; kappa = 0.12; })'}
    lqcd("invert", "prop.cfg", settings={**settings, "solver.max_iterations": 8}, code=3)
    partial = Path("props/partial.000001.h5").read_bytes()
    lqcd("invert", "prop.cfg")
    assert Path("props/aside/1/partial.000001.h5").read_bytes() == partial


def test_a_result_that_cannot_be_read_is_not_computed_again():
    lqcd("invert", "prop.cfg")
    before = inodes()
    result = lqcd("invert", "prop.cfg", code=4, **failing("pread64", "EIO", "props/corr.000001.h5"))
    assert "Input/output error" in only_error(result) and inodes() == before


def test_finished_work_is_skipped_last_and_without_reading_each_array():
    settings = {"correlators.momenta": f"({', '.join(f'[{n}, 0, 0]' for n in range(4))})"}
    lqcd("invert", "prop.cfg", settings={**settings, "configurations": ["conf.1.h5"]})
    lqcd("invert", "prop.cfg", settings=settings, before=strace("-o", "trace"))
    calls = [line for line in Path("trace").read_text().splitlines() if "corr.00000" in line]
    finished = [i for i, line in enumerate(calls) if "corr.000001.h5>" in line]
    assert len(finished) < 4 * 22  # the number of its correlators
    assert all("corr.000002" not in line for line in calls[finished[0] :])


def test_skipping_heeds_the_wall_time():
    lqcd("measure", "flow.cfg")
    assert "results for 0 of 2" in lqcd("measure", "flow.cfg", settings={"walltime": 1}).stdout


def test_measure_prints_where_the_flow_ends():
    out = lqcd("measure", "flow.cfg", settings={"flow.time": 0.04}).stdout
    assert f"Q {array('props/gauge.000002.h5', 'flow/Q')[-1]:.4f}\n" in out


@pytest.mark.parametrize("ranks", [1, thorough(2)])
def test_files_are_read_in_the_background(ranks):
    with h5py.File("conf.2.h5", "w") as file:
        file["links"] = links(2)
    foreign.write_nersc("conf.3", links(3))
    foreign.write_milc("conf.4", links(4))
    reference.write_lime("conf.5", reference.ildg_records(links(5)))
    watch = strace("-f", "-e", "trace=pread64", "-o", "calls")
    lqcd("measure", "flow.cfg", ranks=ranks, before=watch)
    calls = Path("calls").read_text().splitlines()
    threads = {n: {call.split()[0] for call in calls if f"/conf.{n}" in call} for n in range(1, 6)}
    for number in range(2, 6):
        assert threads[number] - threads[1]  # the main thread reads a compressed file
        found = attributes(f"props/gauge.{number:06}.h5")["plaquette"]
        assert found == pytest.approx(reference.plaquette(links(number)), abs=1e-6)
