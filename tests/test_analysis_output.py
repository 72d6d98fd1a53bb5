"""JSON, the format of pyerrors, the functions for Python, and the layout of the plots."""

from importlib import import_module

import h5py
import numpy as np
import pytest

from harness import ROOT
from made_up import (
    ENSEMBLE,
    NUMBERS,
    T,
    analyse,
    cosh,
    findings,
    labelled,
    row,
    write_flows,
    write_history,
    write_pions,
)

pyerrors = pytest.importorskip("pyerrors")
package = import_module("lqcd_analysis")


def exported(*arguments):
    analyse(*arguments, "--pyerrors", "found.json.gz")
    return pyerrors.input.json.load_json_dict("found.json.gz", verbose=False)


def with_error(value):
    value.gamma_method()
    return value.value, value.dvalue


def test_json_and_pyerrors_have_the_table():
    origin = labelled(settings="lattice = { size = [4, 6, 4, 32]; };")
    loops = {"polyakov_re": np.arange(100) % 7, "polyakov_im": np.ones(100)}
    write_history("run", range(1, 101), origin, **loops)
    write_flows(origin=labelled())
    for command, name in (
        (["history", "run"], "plaquette"),
        (["polyakov", "run"], "Re L"),
        (["flow", "gauge"], "t0"),
    ):
        printed = [float(word) for word in row(analyse(*command).out, name)[:2]]
        entry = findings(*command)["means"][name]
        assert [entry["value"], entry["error"]] == pytest.approx(printed, rel=0.005)
        value = exported(*command)["means"][name]
        assert with_error(value) == pytest.approx((entry["value"], entry["error"]))
        assert value.e_names == [ENSEMBLE]


def test_exported_results_of_two_commands_keep_their_correlation():
    x = np.random.default_rng(1).normal(size=(2, 20))
    noise = np.random.default_rng(2).normal(1, 1e-5, (20, T))
    for k, own in enumerate(x):
        pions = np.array([cosh(0.2 + 0.002 * one) for one in own]) * noise
        write_pions(f"props/replica{k}", NUMBERS[:20], labelled(k), pions)
        write_flows(f"gauge/replica{k}", NUMBERS[:20], labelled(k), charges=own)
    mass = exported("masses", "props", "--fit", "pion", 2, 8)["masses"]["pion"]["mass"]
    charge = exported("flow", "gauge")["means"]["Q"]
    assert [list(own) for own in mass.idl.values()] == [list(NUMBERS[:20])] * 2
    assert with_error(mass - 0.002 * charge)[1] < 0.05 * with_error(mass)[1]


def test_a_prior_is_exported_with_its_share_of_the_error():
    write_pions("props", NUMBERS, labelled())
    command = "masses", "props", "--hadrons", "pion", "--states", 2, "--fit", "pion", 2, 16
    entry = findings(*command)["masses"]["pion"]["second_state"]
    value = exported(*command)["masses"]["pion"]["second_state"]
    assert value.cov_names and with_error(value) == pytest.approx((entry["value"], entry["error"]))


def test_one_configuration_has_no_error_and_nothing_for_pyerrors():
    write_pions("props", [10])
    assert findings("pion", "props")["correlator"][0]["value"]["error"] is None
    with pytest.raises(SystemExit, match="pyerrors needs 5"):
        exported("pion", "props")


def test_an_ensemble_is_loaded_as_it_is_fitted():
    pions = np.random.default_rng(1).normal(1, 0.01, (len(NUMBERS), T)) * cosh(0.2)
    write_pions("props", NUMBERS, labelled(thermalise=50), pions)
    corr = package.load_hadron("props")
    assert corr[3].value == pytest.approx(pions[5:, [3, T - 3]].mean())
    assert list(*corr[3].idl.values()) == list(NUMBERS[5:])


def test_files_are_loaded():
    path = ROOT / "tests/formats/1/corr.000002.h5"
    pion, *_ = package.load_correlators(path, gamma_snk="Gamma5")
    assert pion.labels["gamma_src"] == "Gamma5" and (pion.corr.real > 0).all()
    with pytest.raises(package.AnalysisError, match="has no correlator with"):
        package.load_correlators(path, gamma_snk="Gamma6")
    with pytest.raises(package.AnalysisError, match=r"corr\.000002\.h5 has no /propagator"):
        package.load_propagator(path)


def test_links_are_loaded_with_the_axes_that_are_documented():
    path = min(ROOT.glob("tests/formats/1/run/conf*.h5"))
    links = np.moveaxis(package.load_links(path), 4, 0)

    def corner(m, n):
        return links[m] @ np.roll(links[n], -1, 3 - m)

    planes = [np.vdot(corner(m, n), corner(n, m)).real for m in range(4) for n in range(m)]
    with h5py.File(path) as file:
        assert 3 * np.mean(planes) / links[0].size == pytest.approx(file.attrs["plaquette"])


@pytest.fixture
def figures(monkeypatch):
    drawn = []

    def collect(figure, *_, **__):
        figure.draw_without_rendering()
        drawn.append(figure)

    monkeypatch.setattr("matplotlib.figure.Figure.savefig", collect)
    return drawn


def test_a_mass_is_zoomed_and_its_legend_is_clear_of_the_data(figures):
    write_pions("props", NUMBERS)
    analyse("masses", "props", "--hadrons", "pion", "--plot", "m.png")
    (axes,) = figures[0].axes
    low, high = axes.get_ylim()
    assert 0.15 < low < 0.2 < high < 0.25
    assert axes.get_legend().get_window_extent().y0 >= axes.get_window_extent().y1 - 1


@pytest.mark.parametrize(("size", "spike"), [(1e-3, 0), (0.2, 0), (0.02, 1e4)])
def test_the_axis_of_dh_resolves_its_usual_size(figures, size, spike):
    violations = np.random.default_rng(1).normal(0, size, 100)
    violations[3] += spike
    write_history("run", range(1, 101), dH=violations, **{"terms/gauge/force_mean": np.ones(100)})
    analyse("history", "run", "--plot", "h.png")
    (axes,) = (axes for axes in figures[0].axes if axes.get_ylabel() == "dH")
    low, high = axes.get_ylim()
    assert high >= violations.max()
    assert sum(low <= y <= high and 0 < abs(y) < 6 * size for y in axes.get_yticks()) >= 2
