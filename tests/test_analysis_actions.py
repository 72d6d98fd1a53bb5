"""The analysis of made-up results with reweighting factors, open boundaries or a doublet."""

import re
from pathlib import Path

import h5py
import numpy as np
import pytest

from made_up import (
    NUMBERS,
    T,
    add_correlator,
    add_flow,
    analyse,
    assert_agrees,
    cosh,
    labelled,
    result_file,
    row,
    value_of,
    write_pions,
)

pytest.importorskip("pyerrors")

TIMES = np.arange(T)
PION = ("masses", "props", "--hadrons", "pion")
OPEN = labelled(time_boundary="open")
PSEUDOSCALAR = {"gamma_snk": "Gamma5", "gamma_src": "Gamma5"}


def regulated(number):
    couplings = "quarks = ( { regulator = 0.01; } );"
    return labelled(couplings=couplings, plaquette=0.5 + 1e-6 * number)(number)


def write_factors(logarithms, numbers=NUMBERS, regulator=0.01):
    """The factor "back" undoes the regulator's."""
    for number, logarithm in zip(numbers, logarithms, strict=True):
        with result_file("factors", "gauge", number, regulated) as file:
            for name, power in (("u", 1), ("back", -1), ("far", 50)):
                own = {"kind": "regulator" if name == "u" else "mass", "quark": "u", "mu": 0.1}
                own |= {"log_factor": power * logarithm, "sign": 1.0}
                file.create_group(f"reweighting/{name}").attrs.update(own, regulator=regulator)


def mass(*arguments, name="pion"):
    return value_of(row(analyse(*arguments).out, name)[0])


def test_factors_are_applied_and_their_noise_counts():
    rng = np.random.default_rng(1)
    x = rng.normal(size=len(NUMBERS))
    write_pions("props", NUMBERS, regulated, (1 + 0.1 * x)[:, None] * cosh(0.2))
    write_factors(700 + 0.5 * x)
    weights = np.exp(0.5 * x) / np.exp(0.5 * x).mean()
    mean = np.mean(weights * (1 + 0.1 * x))
    error = np.std(weights * (1 + 0.1 * x - mean), ddof=1) / np.sqrt(len(x))

    def at_source(*options):
        _, value, error = analyse("pion", "props", *options).out.splitlines()[2].split()
        return float(value) / cosh(0.2)[0], float(error) / cosh(0.2)[0]

    found = at_source("--factors", "factors")
    assert found[0] == pytest.approx(mean, rel=1e-6)
    assert found[1] == pytest.approx(error, rel=0.25)
    plain = pytest.approx(1 + 0.1 * x.mean(), rel=1e-6)
    assert at_source("--no-reweighting")[0] == plain
    assert at_source("--factors", "factors", "--reweight", "back")[0] == plain
    said = analyse("pion", "props", "--factors", "factors", "--reweight", "back").err
    assert "partially quenched: only the sea's u has mu 0.1" in said


def test_results_without_a_factor_are_left_out():
    write_pions("props", NUMBERS, regulated)
    write_factors([9] * 6 + [0] * (len(NUMBERS) - 8), NUMBERS[2:])
    said = analyse("pion", "props", "--factors", "factors")
    assert "lack of reweighting factors: 10, 20" in said.err
    assert "a few carry the weight" in said.err
    assert f"on {len(NUMBERS) - 2} configurations" in said.out


@pytest.mark.parametrize(
    ("regulator", "options", "cause"),
    [
        (0.01, [], "has a regulator"),
        (0.02, ["--factors", "factors"], r"undo the regulators \[0.02\]"),
        (0.01, ["--factors", "factors", "--reweight", "other"], "no reweighting factor other"),
        (0.01, ["--factors", "absent"], "no such directory"),
        (0.01, ["--factors", "factors", "--no-reweighting"], "^2$"),
        (0.01, ["--factors", "factors", "--reweight", "far"], "gives no errors"),
        (0.01, ["--factors", "factors", "--reweight", "far", "--reweight", "back"], "only one"),
    ],
)
def test_missing_or_wrong_factors_are_refused(regulator, options, cause):
    write_pions("props", NUMBERS, regulated)
    write_factors(np.linspace(0, 1, len(NUMBERS)), regulator=regulator)
    with pytest.raises(SystemExit, match=cause):
        analyse(*PION, *options)


def write_open_pions(sources):
    """Dirichlet boundaries make a state sinh(m d), at the distance d from the far one."""
    rng = np.random.default_rng(2)
    for number in NUMBERS:
        rows = []
        for source in sources:
            near, far = np.minimum(TIMES, source), T - 1 - np.maximum(TIMES, source)
            rows.append(np.roll(np.sinh(0.3 * near) * np.sinh(0.3 * far), -source))
        rows = np.array(rows) * rng.normal(1, 0.003, (len(sources), T))
        with result_file("props", "corr", number, OPEN) as file:
            file["sources/position"] = [[0, 0, 0, source] for source in sources]
            add_correlator(file, "meson", rows.mean(0), quarks="u u", **PSEUDOSCALAR)
            file["meson/meson_0/per_source"] = rows + 0j
            file["meson/meson_0/per_source"].attrs["sources"] = range(len(sources))


@pytest.mark.parametrize("sources", [[1], [T - 2], [1, T - 2]], ids=str)
def test_an_open_pion_is_fitted_away_from_the_boundaries(sources):
    write_open_pions(sources)
    line = " ".join(row(analyse(*PION, "--plot", "masses.png").out, "pion"))
    assert_agrees(value_of(line.split()[0]), 0.3, 0.002)
    first, last = map(int, re.search(r"(\d+)- ?(\d+)", line).groups())
    assert T // 4 <= 1 + first < 1 + last < T - T // 4
    with pytest.raises(SystemExit, match="reliable times from 7 to 22"):
        analyse(*PION, "--fit", "pion", 10, 28)
    assert mass(*PION, "--fit", "pion", 24, 28, "--margin", 1)[0] > 0.31


def write_open_flows(reach):
    """t0 = 2.5 in the bulk, and E is higher within `reach` slices of a boundary."""
    t = np.arange(1, 101) / 20
    profile = 1 + 0.2 * (np.minimum(TIMES, T - 1 - TIMES) < reach)
    for number in NUMBERS:
        noise = np.random.default_rng(number).normal(1, 0.01, T)
        energy = np.outer((0.1 + 0.08 * t) / t**2, profile * noise)
        with result_file("gauge", "gauge", number, OPEN) as file:
            add_flow(file, t, energy.mean(1), T * noise[0])
            slices = {"E_clover": energy, "E_plaquette": energy, "Q": 0 * energy + noise[0]}
            file.create_group("flow/slices").update(slices)


def test_the_scale_comes_from_the_bulk():
    write_open_flows(reach=6)
    table = analyse("flow", "gauge", "--plot", "flow.png").out
    assert "[no plateau]" not in table
    assert_agrees(map(float, row(table, "t0")[:2]), 2.5, 0.002)
    assert_agrees(map(float, row(table, "Q")[:2]), T / 2, 0.01)
    assert Path("flow.png").exists()
    said = analyse("flow", "gauge", "--margin", 4)
    assert "[no plateau]" in said.out
    assert "raise --margin" in said.err
    with pytest.raises(SystemExit, match="leaves none"):
        analyse("flow", "gauge", "--margin", T // 2)


def test_strange_states_are_taken_out_of_the_d_meson():
    overlaps = {  # with the kaon, the strange scalar and the D meson
        ("Gamma5", "strange"): np.array([1, 0.01, 0.1]),
        ("Identity", "strange"): np.array([0.1j, 1j, 0.2j]),
        ("Gamma5", "charm"): np.array([0.1, 0.3, 1]),
    }
    write_pions("props", NUMBERS)
    rng = np.random.default_rng(3)
    for number in NUMBERS:
        states = np.array([cosh(0.3), cosh(0.5), cosh(0.9)]) * rng.normal(1, 0.01, (3, T))
        with h5py.File(f"props/corr.{number:06}.h5", "r+") as file:
            file.create_group("quarks/h").attrs.update(mu=0.2, epsilon=0.1, boundary=[0, 0, 0, 1])
            for sink, a in overlaps.items():
                for source, b in overlaps.items():
                    keys = "gamma_snk", "flavour_snk", "gamma_src", "flavour_src"
                    labels = dict(zip(keys, sink + source, strict=True))
                    add_correlator(file, "meson", a * b.conj() @ states, quarks="u h", **labels)
    assert_agrees(mass("masses", "props", name="kaon"), 0.3, 0.01)
    assert_agrees(mass("masses", "props", "--fit", "D", 10, 16, name="D"), 0.9, 0.01)
