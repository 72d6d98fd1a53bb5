"""Whole commands on lattices that are open in time, and with all the newer actions together."""

import os
import re
import signal
from importlib import import_module
from pathlib import Path

import h5py
import numpy as np
import pytest

import dense
import reference
from dense import TINY
from harness import (
    LQCD,
    NO_DEVICE,
    NO_LANES,
    SIZE,
    array,
    assert_same_chain,
    attributes,
    finish,
    lqcd,
    only_error,
    start,
    wait_for_trajectory,
)
from reference import dagger

LINKS = dense.opened(reference.random_links(SIZE, 3, spread=0.25))
LATTICE = (
    f'lattice = {{ size = {SIZE}; time_boundary = "open"; }}; device = {{ lanes = false; }};\n'
)
GAUGE = 'gauge = { action = "symanzik"; beta = 3.9; cG = 1.2; };\n'
RUN = f"""{LATTICE}{GAUGE}
quarks = ( {{ name = "light"; mass = 0.3; csw = 1.2; clover = "exponential"; cF = 1.1;
             regulator = 0.05; }},
           {{ name = "heavy"; action = "doublet"; kappa = 0.11; mu = 0.6; epsilon = 0.3; }} );
hmc = {{ trajectories = 4; thermalise = 1; length = 0.2; steps = 2; seed = 11; }};
solver = {{ force_tolerance = 1e-5; }};
output = {{ save_every = 2; }};
"""
JOB = """configurations = ["conf.1.h5"]; device = { lanes = false; };
quarks = ( { kappa = 0.12; csw = 1.2; cF = 1.1; } );
sources = ( { position = [0, 0, 0, 1]; } );
solver = { tolerance = 1e-12; };
"""


def write_job(links=LINKS, more=""):
    reference.write_hdf5("conf.1.h5", links)
    Path("job.cfg").write_text(JOB + more)


def reflected(links):
    """t -> T - 1 - t."""
    mirror = links[::-1].copy()
    mirror[..., 3, :, :] = dagger(np.roll(mirror[..., 3, :, :], -1, 0))
    return mirror


@pytest.mark.thorough
def test_a_killed_run_is_continued_bit_for_bit():
    Path("run.cfg").write_text(RUN)
    lqcd("hmc", "run.cfg", settings={"output.directory": "whole"})
    process = start(LQCD, "hmc", "run.cfg")
    wait_for_trajectory(process, 3)
    os.kill(process.pid, signal.SIGKILL)
    finish(process)
    lqcd("hmc", "run.cfg")
    assert_same_chain(Path("whole"), total=4)
    assert abs(array("run/history.h5", "dH")).max() < 1
    links = array("run/conf.000004.h5", "links")
    assert (links == dense.opened(links)).all()
    for key, value in (
        ("gauge.cG", 1.0),
        ("quarks[0].regulator", 0.04),
        ("quarks[1].epsilon", 0.2),
    ):
        error = only_error(lqcd("hmc", "run.cfg", settings={key: value}, code=2))
        assert key.split(".")[1] in error


def test_a_heatbath_opens_a_periodic_start_and_is_continued():
    reference.write_hdf5("start.h5", reference.random_links(SIZE, 4))
    sweeps = 'heatbath = { sweeps = 4; seed = 1; start = "start.h5"; };'
    Path("run.cfg").write_text(LATTICE + GAUGE + sweeps + "output = { save_every = 2; };")
    said = lqcd("heatbath", "run.cfg", settings={"output.directory": "whole"}).stdout
    assert "last time links are removed" in said
    lqcd("heatbath", "run.cfg", settings={"heatbath.sweeps": 3})
    lqcd("heatbath", "run.cfg")
    links = array("run/conf.000004.h5", "links")
    assert (links == array("whole/conf.000004.h5", "links")).all()
    assert (links == dense.opened(links)).all()


@pytest.mark.parametrize("extension", ["ildg", "nersc", "openqcd", "milc"])
def test_every_format_keeps_the_boundaries(extension):
    write_job()
    lqcd("convert", "conf.1.h5", f"theirs.{extension}")
    lqcd("convert", f"theirs.{extension}", "back.h5")
    assert "open" in lqcd("info", f"theirs.{extension}").stdout
    assert array("back.h5", "links") == pytest.approx(LINKS, abs=1e-6)


@pytest.mark.parametrize("name", ["conf.1.h5", "conf.1.ildg"])
def test_a_file_that_ends_in_zeros_is_damaged_and_not_open(name):
    links = LINKS.copy()
    links[-1] = 0
    write_job(links)
    reference.write_lime("conf.1.ildg", reference.ildg_records(links))
    assert re.search("time boundary +periodic", lqcd("info", name, code=4).stdout)


def test_the_propagator_is_the_dense_one():
    links = dense.opened(reference.random_links(TINY, 3, spread=0.25))
    write_job(links, "output = { propagators = true; };")
    lqcd("invert", "job.cfg", settings={"correlators": "{ mesons = []; baryons = []; }"})
    inverse = np.linalg.inv(dense.wilson(links, 0.12, csw=1.2, cF=1.1))
    found = array(next(Path("props").glob("prop.*")), "propagator").reshape(12, -1)
    assert found == pytest.approx(inverse[:, 96:108].T, abs=1e-10)


def test_the_analysis_sees_a_source_at_either_end_alike():
    """A reflection of time takes one source to the other."""
    pytest.importorskip("pyerrors")
    correlators, masses, pcac = (
        import_module(f"lqcd_analysis.{name}") for name in ("correlators", "masses", "pcac")
    )
    found = []
    for links, time in ((LINKS, 1), (reflected(LINKS), SIZE[3] - 2)):
        write_job(links)
        settings = {"sources[0].position": [0, 0, 0, time], "output.directory": f"from{time}"}
        lqcd("invert", "job.cfg", settings=settings)
        with h5py.File(f"from{time}/corr.000001.h5") as file:
            hadrons = {kind: correlators.Hadron(file, kind, {}) for kind in ("meson", "baryon")}
            channels = [masses.HADRONS[name] for name in ("pion", "rho", "nucleon", "delta")]
            rows = [channel.combine(hadrons[channel.kind]) for channel in channels]
            found.append(np.array([*rows, pcac.divergence_and_density(hadrons["meson"], 0)[0]]))
    inside = slice(2, SIZE[3] - 3)
    assert (found[0][:, inside] != 0).all()
    assert found[0][:, inside] == pytest.approx(found[1][:, inside], rel=1e-8)


@pytest.mark.thorough
@pytest.mark.parametrize("grid", [[1, 1, 1, 1], [1, 1, 1, 2]], ids=str)
def test_the_multigrid_gives_the_same_correlators_from_smeared_random_sources(grid):
    write_job(more="seed = 1; smearing = { width = 1.0; links = { steps = 2; }; };")
    common = {"sources": '( { type = "gaussian"; count = 2; random = true; } )'}
    common |= {"correlators": "{ mesons = []; baryons = []; }"}
    lqcd("invert", "job.cfg", settings=common | {"output.directory": "plain"})
    own = {"solver.method": "multigrid", "multigrid.vectors": [4], "multigrid.levels": 2}
    own |= {"multigrid.blocks": "( [2, 3, 2, 2] )", "lattice.grid": grid}
    lqcd("invert", "job.cfg", settings=common | own, ranks=np.prod(grid))
    plain, found = (array(f"{d}/corr.000001.h5", "meson/meson_0/corr") for d in ("plain", "props"))
    assert found == pytest.approx(plain, rel=1e-8, abs=0)
    assert [bool(value) for value in found] == [True] * 6 + [False] * 2
    assert list(array("props/corr.000001.h5", "sources/position")[:, 3]) == [1, 1]


def test_loops_are_averaged_where_they_fit():
    unit = dense.opened(np.broadcast_to(np.eye(3, dtype=complex), LINKS.shape))
    reference.write_hdf5("conf.1.h5", unit)
    loops = "wilson_loops = { size = [2, 3]; }; paths = ( { steps = [1, 4, 4, -1, -4, -4]; } );"
    Path("job.cfg").write_text(f'configurations = ["conf.1.h5"]; {loops}')
    lqcd("measure", "job.cfg", settings=NO_LANES)
    path = "gauge/gauge.000001.h5"
    means = [attributes(path)[name] for name in ("plaquette", "rectangle")]
    means += [*array(path, "wilson_loops").ravel(), *array(path, "paths/loop")]
    assert means == pytest.approx([1] * 9, rel=1e-14)
    assert attributes(path)["polyakov"] == 0


@pytest.mark.parametrize(
    ("command", "settings", "cause"),
    [
        ("invert", {"sources[0].position": [0, 0, 0, 0]}, "t = 0 is a boundary"),
        ("invert", {"sources[0].position": [0, 0, 0, 7]}, "t = 7 is a boundary"),
        ("invert", {"sources[0].count": 2}, "an entry for each time"),
        ("invert", {"quarks": '( { action = "staggered"; mass = 0.1; } )'}, "is open in time"),
        ("hmc", {"lattice.time_boundary": "periodic"}, "cG: is only for"),
        ("hmc", {"lattice.size": [4, 4, 4, 2]}, "at least 4 time slices"),
        (
            "hmc",
            {"hmc.start": "conf.1.h5", "lattice.size": [4, 6, 4, 16], "hmc.tile": True},
            "as many time slices",
        ),
        ("hmc", {"quarks[0].kappa": 0.12}, "together with kappa"),
        ("hmc", {"quarks[0].csw": 0.0}, "needs csw"),
        ("hmc", {"quarks[0].hasenbusch": [0.04]}, "above the regulator"),
        ("hmc", {"quarks[1].hasenbusch": [0.4]}, "only for Wilson quarks"),
        ("hmc", {"quarks[1].flavours": 4}, "must be 2 for a doublet"),
    ],
)
def test_refusals(command, settings, cause):
    write_job()
    Path("run.cfg").write_text(RUN)
    name = "run.cfg" if command == "hmc" else "job.cfg"
    result = lqcd(command, name, "--dry-run", settings=settings, code=2, environment=NO_DEVICE)
    assert cause in only_error(result)
