"""Plateaus, the marks on bad fits, and the scales of a coarse flow."""

from importlib import import_module
from pathlib import Path

import h5py
import numpy as np
import pytest

from made_up import (
    NUMBERS,
    T,
    add_flow,
    analyse,
    assert_agrees,
    chain,
    cosh,
    result_file,
    row,
    value_of,
    write_pions,
)

pytest.importorskip("pyerrors")
estimates, plateaus, quality = (
    import_module(f"lqcd_analysis.{name}") for name in ("estimates", "plateaus", "quality")
)

TIMES = np.arange(T)
DISTANCE = np.minimum(TIMES, T - TIMES)
PION = ("masses", "props", "--hadrons", "pion")
SHAPE = (len(NUMBERS), T)


@pytest.fixture
def legends(monkeypatch):
    """The entries in the legends of the pictures that were to be saved."""
    entries = []

    def collect(figure, *_, **__):
        entries.extend(figure.axes[0].get_legend_handles_labels()[1])

    monkeypatch.setattr("matplotlib.figure.Figure.savefig", collect)
    return entries


def write_pcac_pair(mass, pion_noise=0.01):
    """An excited state adds 0.008 to the mass at t = 2, and dies away. Each time has an error
    of about 1e-4."""
    rng = np.random.default_rng(1)

    def axial(m):
        return -2 * (np.exp(-m * TIMES) - np.exp(-m * (T - TIMES))) / np.sinh(m)

    axials = mass * axial(0.2) + 0.06 * axial(1.2) + cosh(0.2) * rng.normal(0, 0.003, SHAPE)
    write_pions("props", NUMBERS, None, cosh(0.2) * rng.normal(1, pion_noise, SHAPE), axials)


def pcac_result(out):
    words = out.splitlines()[-1].split()
    return value_of(words[3]), int(words[7]), int(words[9])


@pytest.mark.parametrize("mass", [0.0005, 0, -0.0005])
def test_the_pcac_mass_near_zero(mass):
    write_pcac_pair(mass)
    out, err = analyse("pcac", "props")
    (mean, error), first, last = pcac_result(out)
    assert abs(mean - mass) < 3 * error < 1.5e-4
    assert first >= 6 and last == T // 2
    assert "[" not in out and "plateau" not in err


def test_the_pcac_plateau_ends_where_the_pion_is_lost():
    write_pcac_pair(0.0005, pion_noise=np.where(DISTANCE > 12, 5, 0.01))
    assert pcac_result(analyse("pcac", "props").out)[2] == 12


def test_the_pcac_derivative_does_not_reach_an_unreliable_time():
    write_pcac_pair(0.03)
    with h5py.File("props/corr.000200.h5", "r+") as file:
        file["meson/meson_0/reliable"][13:19] = 0
    assert pcac_result(analyse("pcac", "props").out)[2] == 11


@pytest.mark.parametrize(("last", "mark"), [(8, "[no plateau]"), (2, "[too few times to test]")])
def test_a_bad_pcac_fit_is_marked(legends, last, mark):
    write_pcac_pair(0.03)
    out, err = analyse("pcac", "props", "--fit", 2, last, "--spacing", 0.1, "--plot", "m.png")
    lattice, _, physical = out.splitlines()[-3:]
    assert all(line.endswith(mark) for line in (lattice, physical, legends[0]))
    assert f"PCAC mass: {mark[1:-1]}" in err


def test_a_bad_mass_is_marked(legends):
    noise = np.random.default_rng(2).normal(1, 0.01, SHAPE)
    write_pions("props", NUMBERS, pions=(cosh(0.2) + cosh(1.1)) * noise)
    marks = {(1, 6): "[no plateau]", (3, 4): "[too few times to test]", (10, 16): ""}
    for times, mark in marks.items():
        out = analyse(*PION, "--fit", "pion", *times, "--plot", "m.png").out
        assert out.splitlines()[-1].partition("momentum 0 0 0")[2].strip() == mark
        assert legends[-1].partition(")")[2].strip() == mark


def test_a_bad_mass_is_marked_on_six_configurations():
    noise = np.random.default_rng(2).normal(1, 0.03, (6, T))
    write_pions("props", NUMBERS[:6], pions=(cosh(0.2) + 3 * cosh(1.1)) * noise)
    out = analyse(*PION, "--fit", "pion", 1, 3).out
    assert 10 < float(row(out, "pion")[3]) < 98 and out.endswith("[no plateau]\n")


def test_a_mass_within_its_error_of_zero_is_marked():
    noise = np.random.default_rng(4).normal(1, 0.1, SHAPE)
    write_pions("props", NUMBERS, pions=cosh(0.01) * noise)
    assert analyse(*PION, "--fit", "pion", 8, 16).out.endswith("[no signal]\n")


def constant_fit(rng, size, tau, reach, slope=0):
    """To eight times, whose noise is correlated over `reach` of them and `tau` configurations."""
    t, numbers = np.arange(8), range(size)
    mixing = np.linalg.cholesky(np.exp(-abs(np.subtract.outer(t, t)) / reach))
    noise = mixing @ [chain(rng, numbers, tau) for _ in t]
    points = [estimates.observable(slope * i + noise[i], {"": numbers}) for i in t]
    return quality.quality_of(points, [plateaus.weighted_mean(points)] * len(t), 1)


@pytest.mark.parametrize(("size", "tau", "reach"), [(10, 0.1, 0.1), (40, 0.1, 30), (300, 3, 3)])
def test_good_fits_are_seldom_marked_and_bad_ones_are(size, tau, reach):
    rng = np.random.default_rng(3)
    fits = [constant_fit(rng, size, tau, reach) for _ in range(80)]
    assert sum(bool(fit.flaw) for fit in fits) <= 4
    assert np.mean([fit.ratio for fit in fits]) == pytest.approx(1, abs=0.3)
    assert constant_fit(rng, size, tau, reach, slope=0.6).flaw == "no plateau"


def write_staggered(strange, partner):
    noise = np.random.default_rng(5).normal(1, 0.005, SHAPE)
    masses = {"l": 0.01, "s": strange}
    quarks = {name: {"action": "staggered", "mass": mass} for name, mass in masses.items()}
    pions = (cosh(0.3) + partner * (-1) ** TIMES * cosh(0.42)) * noise
    write_pions("props", NUMBERS, pions=pions, quarks=quarks)


@pytest.mark.parametrize("partner", [0.4, -0.1, 0])
@pytest.mark.parametrize("times", [[], ["--fit", "pion", 2, 9]])
def test_unequal_staggered_quarks_are_fitted_with_their_partner(partner, times):
    write_staggered(0.05, partner)
    out = analyse(*PION, *times).out
    assert_agrees(value_of(row(out, "kaon")[0]), 0.3, 0.005)
    assert "[" not in out


def test_equal_staggered_quarks_have_no_partner():
    write_staggered(0.01, 0.4)
    assert "[no plateau]" in analyse(*PION, "--fit", "pion", 2, 9).out


def test_equal_staggered_quarks_that_move_have_a_partner():
    write_staggered(0.01, 0.4)
    for path in Path("props").iterdir():
        with h5py.File(path, "r+") as file:
            file["meson/meson_0"].attrs["momentum"] = np.array(["0 1 0"], "S")
    out = analyse(*PION, "--fit", "pion", 2, 9).out
    assert_agrees(value_of(row(out, "kaon")[0]), 0.3, 0.005)
    assert "[" not in out


def write_early_flows(step, noise, t0=0.18):
    t = np.arange(0, 1.01, step)
    for number, factor in zip(NUMBERS, np.random.default_rng(6).normal(1, noise, 40), strict=True):
        energy = 0.3 / t0**2 * np.exp(3 * (t0 - t))
        with result_file("gauge", "gauge", number, None) as file:
            add_flow(file, t, factor * energy, number % 3)


@pytest.mark.parametrize(
    ("step", "noise", "t0", "is_marked"),
    [(0.1, 1e-3, 0.18, True), (0.1, 0.1, 0.05, True), (0.01, 1e-3, 0.18, False)],
)
def test_a_scale_within_a_few_steps_of_the_flow(legends, step, noise, t0, is_marked):
    write_early_flows(step, noise, t0)
    out, err = analyse("flow", "gauge", "--plot", "flow.png")
    mean, error = map(float, row(out, "t0")[:2])
    assert mean == pytest.approx(t0, abs=0.003 if is_marked else 3 * error)
    for line in (" ".join(row(out, "t0")), out.splitlines()[-1], legends[0]):
        assert line.endswith("[flow step too coarse]") == is_marked
    assert ("smaller flow.step" in err) == is_marked
