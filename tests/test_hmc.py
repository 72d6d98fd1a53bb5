"""What `lqcd hmc` writes, and that the chain depends on the input alone."""

import os
import pty
from pathlib import Path

import h5py
import numpy as np
import pytest

import reference
from harness import (
    LQCD,
    RUN_CFG,
    SIZE,
    array,
    attributes,
    finish,
    lqcd,
    only_error,
    start,
    thorough,
)

QUENCHED = {"quarks": "()"}


def test_a_run_leaves_its_files(finished_run):
    names = sorted(path.name for path in finished_run.glob("[!.]*"))
    assert names == [*(f"conf.00000{n}.h5" for n in (2, 4, 6)), "history.h5", "hmc.log", "state"]
    assert (finished_run / "state").read_text() == "done\n"


def test_a_configuration_describes_itself(finished_run):
    path = finished_run / "conf.000004.h5"
    links, root = array(path, "links"), attributes(path)
    assert links.shape == (*SIZE[::-1], 4, 3, 3)
    assert links.dtype == np.complex128
    assert abs(links @ links.conj().swapaxes(-1, -2) - np.eye(3)).max() < 1e-14
    assert root["trajectory"] == 4
    assert root["plaquette"] == pytest.approx(reference.plaquette(links), abs=1e-14)
    assert root["plaquette"] == array(finished_run / "history.h5", "plaquette")[3]
    assert list(root["scidac_checksum"]) == reference.checksum(links)


def test_the_reference_checksum_has_the_published_value():
    unit = np.broadcast_to(np.eye(3), (4, 4, 4, 4, 4, 3, 3))
    assert reference.checksum(unit) == [0x35B49A1B, 0xB49A1B35]


@pytest.mark.parametrize("name", ["conf.000002.h5", "history.h5"])
def test_files_carry_their_provenance_and_axes(finished_run, name):
    root = attributes(finished_run / name)
    assert root["format_version"] == 1
    assert lqcd("--version").stdout == f"lqcd {root['program_version']}\n"
    assert root["input"] == RUN_CFG
    assert "c1 = -0.0833333333333333" in root["settings"]
    assert root["device"] in lqcd("devices").stdout
    with h5py.File(finished_run / name) as file:
        arrays = []
        file.visititems(lambda _, item: arrays.append(item) if hasattr(item, "dims") else None)
        assert arrays
        assert all(axis.label for item in arrays for axis in item.dims)


def test_history_and_log_have_every_trajectory(finished_run):
    with h5py.File(finished_run / "history.h5") as history:
        assert list(history["trajectory"]) == [1, 2, 3, 4, 5, 6]
        assert list(history["thermalising"]) == [1, 1, 0, 0, 0, 0]
        assert list(history["terms"]) == ["gauge", "light.0"]
        assert min(history["terms/light.0/iterations"]) > 0
        for term in history["terms"].values():
            assert all(term["force_max"][:] > term["force_mean"][:])
            assert all(history["seconds"][:] > term["seconds"][:])
        log = np.loadtxt(finished_run / "hmc.log", usecols=(0, 1, 2))
        for column, name in enumerate(["trajectory", "plaquette", "dH"]):
            assert log[:, column] == pytest.approx(history[name][:], rel=1e-8)


def test_stored_settings_repeat_the_run(finished_run):
    Path("again.cfg").write_text(attributes(finished_run / "conf.000006.h5")["settings"])
    lqcd("hmc", "again.cfg")
    assert (array("run/history.h5", "dH") == array(finished_run / "history.h5", "dH")).all()


def test_the_accept_test_follows_dH():
    rough = {"hmc.trajectories": 400, "hmc.thermalise": 60, "hmc.length": 0.7, "hmc.steps": 2}
    rough |= {"lattice.size": [4, 4, 4, 4], "output.save_every": 400}
    lqcd("hmc", "run.cfg", settings=QUENCHED | rough)
    dh, accepted, plaquette = (array("run/history.h5", n) for n in ("dH", "accepted", "plaquette"))
    assert accepted[:60].all()
    assert ((np.diff(plaquette) != 0) == accepted[1:]).all()
    chance = np.minimum(1, np.exp(-dh[60:]))
    assert 0.2 < chance.mean() < 0.9
    assert accepted[60:][chance == 1].all()
    assert abs((accepted[60:] - chance).sum()) < 4 * np.sqrt((chance * (1 - chance)).sum())


@pytest.mark.parametrize(
    "grid", [[1, 1, 1, 2], [2, 1, 1, 2], thorough([1, 3, 1, 1]), thorough([1, 1, 2, 1])], ids=str
)
def test_other_process_grids_give_the_same_chain(finished_run, grid):
    lqcd("hmc", "run.cfg", settings={"hmc.trajectories": 1})
    lqcd(
        "hmc",
        "run.cfg",
        settings={"hmc.trajectories": 4, "lattice.grid": grid},
        ranks=np.prod(grid),
    )
    expected = array(finished_run / "history.h5", "dH")[:4]
    assert array("run/history.h5", "dH") == pytest.approx(expected, abs=1e-6)
    links = array("run/conf.000004.h5", "links")
    assert abs(links - array(finished_run / "conf.000004.h5", "links")).max() < 1e-7
    assert list(attributes("run/conf.000004.h5")["scidac_checksum"]) == reference.checksum(links)


def test_a_start_file_passes_exactly_through_other_grids():
    links = reference.random_links(SIZE, 1)
    reference.write_lime("start.ildg", reference.ildg_records(links))
    rejected = {"hmc.trajectories": 2, "hmc.thermalise": 0, "hmc.length": 20, **QUENCHED}
    previous = "start.ildg"
    for name, grid in {"a": [2, 1, 1, 2], "b": [1, 3, 1, 1]}.items():
        settings = {
            **rejected,
            "hmc.start": previous,
            "lattice.grid": grid,
            "output.directory": name,
        }
        lqcd("hmc", "run.cfg", settings=settings, ranks=np.prod(grid))
        previous = f"{name}/conf.000002.h5"
        assert (array(previous, "links") == links).all()


@pytest.mark.parametrize(("word", "plaquette"), [("cold", 1), ("Hot", 0)])
def test_cold_and_hot_starts(word, plaquette):
    lqcd("hmc", "run.cfg", settings={"hmc.start": word, "hmc.length": 1e-4, **QUENCHED})
    assert array("run/history.h5", "plaquette")[0] == pytest.approx(plaquette, abs=0.015)


def test_seeds_replicas_and_trajectories_have_their_own_noise():
    """A rejected trajectory starts again from unit links, so its dH depends on the stream alone."""
    rejected = {"hmc.start": "cold", "hmc.thermalise": 0, "hmc.length": 20, **QUENCHED}
    values = []
    for seed, replica in [(1000, 0), (1001, 0), (1000, 1), (1000 + 2**32, 0)]:
        name = f"{seed}.{replica}"
        own = {"hmc.seed": seed, "hmc.replica": replica, "output.directory": name}
        lqcd("hmc", "run.cfg", settings={**rejected, **own})
        assert not array(f"{name}/history.h5", "accepted").any()
        values += list(array(f"{name}/history.h5", "dH"))
    assert len(set(values)) == 24


def test_levels_put_terms_on_their_time_scales():
    levels = """( { integrator = "leapfrog"; steps = 2; terms = ["heavy.0"]; },
                  { steps = 1; terms = ["light.0"]; },
                  { integrator = "leapfrog"; steps = 3; terms = ["gauge"]; } )"""
    Path("run.cfg").write_text(
        RUN_CFG.replace("steps = 2", f"levels = {levels}").replace(
            "( { name", '( { name = "heavy"; kappa = 0.05; }, { name'
        )
    )
    lqcd("hmc", "run.cfg", settings={"hmc.trajectories": 1})
    names = ["heavy.0", "light.0", "gauge"]
    assert [array("run/history.h5", f"terms/{n}/force_count")[0] for n in names] == [3, 5, 13]


@pytest.mark.parametrize("ranks", [1, 2])
@pytest.mark.parametrize(
    ("settings", "words"),
    [
        ({"solver.max_iterations": 5}, "trajectory 1: term light.0: the solver did not converge"),
        ({"hmc.length": 1e300, **QUENCHED}, "trajectory 1: term gauge: the force is not finite"),
    ],
)
def test_a_numerical_failure_names_term_and_trajectory(settings, words, ranks):
    assert words in only_error(lqcd("hmc", "run.cfg", settings=settings, code=3, ranks=ranks))
    assert Path("run/state").read_text() == "failed\n"
    assert words in Path("run/hmc.log").read_text()
    assert not list(Path("run").glob("*.h5"))


@pytest.mark.parametrize("ranks", [1, 2])
def test_progress_is_plain_in_a_batch_log(ranks):
    out = lqcd("hmc", "run.cfg", ranks=ranks, settings=QUENCHED).stdout
    assert "progress: 1 of 6 trajectories" in out
    assert "\r" not in out
    assert "\033" not in out


def test_progress_is_a_bar_on_a_terminal():
    screen, terminal = pty.openpty()
    assert (
        finish(start(LQCD, "hmc", "run.cfg", "--set", "quarks=()", stdout=terminal)).returncode == 0
    )
    shown = os.read(screen, 1 << 16).decode()
    os.close(terminal)
    os.close(screen)
    assert f"[{'#' * 15}{'.' * 15}] 3 of 6 trajectories, " in shown
