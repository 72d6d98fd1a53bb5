"""Whole jobs in SU(N), against numpy. tests/test_units.py has the invariants."""

import json
from pathlib import Path

import numpy as np
import pytest

import hadrons
import reference
from harness import NO_LANES, SIZE, array, attributes, lqcd, only_error, size_after, thorough


@pytest.fixture(autouse=True)
def input_files(workplace):
    Path("flow.cfg").write_text('configurations = ["conf.*"];')
    Path("heatbath.cfg").write_text(
        f"lattice = {{ size = {SIZE}; }}; gauge = {{ beta = 2.3; colours = 2; }};\n"
        "heatbath = { sweeps = 2; overrelax = 1; seed = 3; }; output = { save_every = 1000; };"
    )


def write_links(colours):
    links = reference.random_links(SIZE, 1, 0.7 / colours**0.5, colours)
    reference.write_hdf5("conf.7.h5", links)
    return links


@pytest.mark.parametrize("colours", [4, thorough(2), thorough(5), thorough(8)])
def test_the_flow_and_loops_against_numpy(colours):
    links = write_links(colours)
    settings = {"flow.step": 0.04, "flow.time": 0.04, "wilson_loops.smearing.steps": 1}
    lqcd("measure", "flow.cfg", settings=settings)
    result = "gauge/gauge.000007.h5"
    assert attributes(result)["plaquette"] == pytest.approx(reference.plaquette(links), abs=1e-14)
    assert attributes(result)["colours"] == colours
    assert attributes(result)["polyakov"] == pytest.approx(reference.polyakov(links), abs=1e-14)
    found = [array(result, f"flow/{name}")[1] for name in ("E_plaquette", "E_clover", "Q")]
    flowed = reference.flow_step(links, 0.04)
    assert found == pytest.approx(reference.flow_observables(flowed), rel=1e-11)
    loop = reference.wilson_loop(hadrons.smeared_links(links, "ape", 1, 0.5), 2, 1)
    assert array(result, "wilson_loops")[1, 0] == pytest.approx(loop, abs=1e-14)


@pytest.mark.parametrize(
    ("colours", "ranks"), [(2, 1), thorough(4, 2), thorough(5, 1), thorough(6, 1)]
)
def test_propagators_and_mesons_against_numpy(colours, ranks):
    links = write_links(colours)
    settings = {"smearing": "{ width = 1.0; links = { steps = 0; }; }", **NO_LANES}
    lqcd("invert", "prop.cfg", settings={**settings, "gauge.colours": colours}, ranks=ranks)
    path = "props/prop.000007.light.0.h5"
    assert array(path, "propagator").shape == (4, colours, *SIZE[::-1], 4, colours)
    residuals = reference.residuals(links, array(path, "propagator"), [0] * 4, kappa=0.12)
    assert residuals.max() < 1e-12
    stored = array("props/corr.000007.h5", "solves/true_residual")[0, 0]
    assert stored == pytest.approx(residuals, abs=1e-15)
    found = hadrons.load_correlators("props/corr.000007.h5")
    assert len(found) == 2 * 18  # and no baryons
    s = hadrons.smeared(links, hadrons.load_propagator(path), 1, 2, [0, 0, 0, 1])
    rho = hadrons.only(found, gamma_snk="GammaX", smearing="local gaussian")
    expected = hadrons.meson_density(s, s, "GammaX", "GammaX").sum((1, 2, 3))
    assert rho["corr"] == pytest.approx(expected, rel=1e-11)


# The next order, beta^3, is far below the statistical error.
@pytest.mark.parametrize(("colours", "beta"), [(2, 0.1), (4, 0.8), thorough(6, 2.0)])
def test_the_strong_coupling_plaquette(colours, beta):
    settings = {"gauge.colours": colours, "gauge.beta": beta, "heatbath.sweeps": 110}
    lqcd("heatbath", "heatbath.cfg", settings={**settings, "heatbath.overrelax": 0})
    plaquettes = array("run/history.h5", "plaquette")[10:]
    expected = beta / 4 if colours == 2 else beta / (2 * colours**2)
    error = plaquettes.std() / np.sqrt(len(plaquettes))
    assert error < 0.04 * expected
    assert plaquettes.mean() == pytest.approx(expected, abs=4 * error)


@pytest.mark.thorough
def test_a_run_with_quarks_continues_bit_for_bit():
    settings = {"gauge.colours": 2, "gauge.beta": 2.0, "hmc.trajectories": 2, **NO_LANES}
    forecast = lqcd("hmc", "run.cfg", "--dry-run", settings=settings).stdout
    lqcd("hmc", "run.cfg", settings={**settings, "output.directory": "whole"})
    for total in (1, 2):
        lqcd("hmc", "run.cfg", settings={**settings, "hmc.trajectories": total})
    links = array("run/conf.000002.h5", "links")
    assert (links == array("whole/conf.000002.h5", "links")).all()
    assert abs(np.linalg.det(links) - 1).max() < 1e-14 and links.shape[4:] == (4, 2, 2)
    assert size_after("disk", forecast) == pytest.approx(links.nbytes, rel=0.2)
    result = lqcd("hmc", "run.cfg", settings={**settings, "gauge.colours": 3}, code=2)
    assert "gauge.colours was 2 and is now 3" in only_error(result)


@pytest.mark.parametrize("colours", [2, 7])
def test_info_and_convert_need_no_device(colours):
    links = write_links(colours)
    (info,) = json.loads(lqcd("info", "--json", "conf.7.h5", ranks=2).stdout)["files"]
    assert (info["colours"], info["checksum"]) == (colours, "ok")
    assert info["plaquette"] == pytest.approx(reference.plaquette(links), abs=1e-14)
    reference.write_hdf5("rough.h5", links.astype(np.complex64).astype(complex))
    assert f"projected to SU({colours})" in lqcd("convert", "rough.h5", "copy.h5").stderr
    copy = array("copy.h5", "links")
    assert abs(copy - links).max() < 1e-6 and abs(np.linalg.det(copy) - 1).max() < 1e-14


@pytest.mark.parametrize(
    ("arguments", "settings", "words"),
    [
        (["convert", "conf.7.h5", "out.nersc"], {}, "exists only for SU(3)"),
        (["invert", "prop.cfg"], {"correlators.baryons": "delta"}, "a baryon only in SU(3)"),
        (["invert", "prop.cfg"], {"solver.method": "multigrid"}, "only for SU(3)"),
        (["measure", "flow.cfg"], {"gauge.colours": 3}, "conf.7.h5 has 2 colours"),
        (["hmc", "run.cfg"], {"hmc.start": "conf.7.h5"}, "has 2 colours, unlike gauge.colours"),
        (["hmc", "run.cfg"], {"gauge.colours": 9}, "must be between 2 and 8"),
    ],
)
def test_what_only_su3_has_is_refused(arguments, settings, words):
    write_links(2)
    before = set(Path().iterdir())
    assert words in only_error(lqcd(*arguments, settings=settings, code=2))
    assert set(Path().iterdir()) == before


def test_a_foreign_file_of_other_colours_is_refused():
    reference.write_lime("su2.ildg", reference.ildg_records(write_links(2)))
    assert "the length of SU(2)" in only_error(lqcd("info", "su2.ildg", code=4))
