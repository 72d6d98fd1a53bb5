"""scripts/analysis.py, on real results and on made-up ones whose answers are known."""

import shutil
from pathlib import Path

import h5py
import numpy as np
import pytest

from hadrons import load_correlators, only
from harness import ROOT, array, flip_bit, lqcd
from made_up import (
    MASSES,
    NUMBERS,
    T,
    add_correlator,
    analyse,
    assert_agrees,
    result_file,
    row,
    value_of,
    write_flows,
    write_history,
)

pyerrors = pytest.importorskip("pyerrors")


def made_up_correlators(rng, mu):
    """Each has an excited state and 1% of noise. A twist gives the rho to the tensor."""
    t = np.arange(T)

    def forward(name):
        return np.exp(-MASSES[name] * t) * (1 + np.exp(-0.9 * t)) * rng.normal(1, 0.01, T)

    def backward(name):
        return np.roll(forward(name)[::-1], 1) * (t > 0)

    def meson(sink, source, values):
        return "meson", {"gamma_snk": sink, "gamma_src": source, "quarks": "u u"}, values

    yield meson("Gamma5", "Gamma5", forward("pion") + backward("pion"))
    yield meson(
        "GammaTGamma5", "Gamma5", 0.06 / np.sinh(0.2) * (backward("pion") - forward("pion"))
    )
    for k in "XYZ":
        for name, is_rho in {f"Gamma{k}": mu == 0, f"Sigma{k}T": mu != 0}.items():
            yield meson(
                name, name, sum(f("rho" if is_rho else "delta") for f in (forward, backward))
            )
    for name in ("nucleon", "delta") if mu == 0 else ():
        for parity, values in {"+": forward(name), "-": -backward(name)}.items():
            yield "baryon", {"baryon": name, "parity": parity, "quarks": "u u u"}, values


def write_correlators(mu=0.0, numbers=NUMBERS):
    for number in numbers:
        with result_file("props", "corr", number, None) as file:
            file.create_group("quarks/u").attrs.update({"mu": mu, "boundary": [0, 0, 0, 1]})
            for kind, labels, values in made_up_correlators(np.random.default_rng(number), mu):
                add_correlator(file, kind, values, **labels)


def test_masses_in_physical_units():
    write_correlators()
    write_flows()
    out, err = analyse("masses", "props", "--flow", "gauge", "--sqrt-t0", 0.15, "--plot", "m.png")
    assert err == ""
    for name, mass in MASSES.items():
        assert_agrees(value_of(row(out, name)[0]), mass, 0.005)
        assert_agrees(value_of(row(out, name)[1]), mass * 197.327 * 2.5**0.5 / 0.15, 0.005)
    assert Path("m.png").read_bytes().startswith(b"\x89PNG")
    early = analyse(
        "masses", "props", "--hadrons", "rho", "--fit", "rho", 1, 3, "--spacing", 0.1
    ).out
    assert value_of(row(early, "rho")[0])[0] > 0.55 and "pion" not in early


def test_twisted_quarks_take_the_rho_from_the_tensor():
    write_correlators(mu=0.01)
    out, err = analyse("masses", "props")
    assert_agrees(value_of(row(out, "rho")[0]), MASSES["rho"], 0.005)
    assert "no file has the nucleon" in err


@pytest.mark.parametrize("improvement", [0, -0.5])
def test_the_pcac_mass(improvement):
    write_correlators()
    out = analyse("pcac", "props", "--ca", improvement, "--fit", 9, 15, "--plot", "m.pdf").out
    expected = 0.03 + improvement * (np.cosh(0.2) - 1)
    assert_agrees(value_of(out.splitlines()[-1].split()[3]), expected, 0.05)
    assert Path("m.pdf").read_bytes().startswith(b"%PDF")


def test_the_flow_scales():
    write_flows()
    out = analyse("flow", "gauge", 50, "--plot", "flow.png").out
    assert out.startswith("flow to t = 5 on 35 configurations")
    for name, expected in {"t0": 2.5, "t0 (plaquette)": 1.875, "w0": 3.75**0.5}.items():
        assert_agrees([float(word) for word in row(out, name)[:2]], expected, 0.005)
    write_flows(time=3)
    assert "w0^2 is not within the flow, which ends at t = 3" in analyse("flow", "gauge").err


def test_other_groups_have_their_own_level_and_do_not_mix():
    write_flows()
    for path in sorted(Path("gauge").iterdir())[1:]:
        with h5py.File(path, "r+") as file:
            file.attrs["colours"] = 2
    with pytest.raises(SystemExit, match=r"SU\(3\).*against.*SU\(2\)"):
        analyse("flow", "gauge")
    out = analyse("flow", "gauge", 50).out
    assert " fm" not in out
    assert_agrees([float(word) for word in row(out, "t0")[:2]], (0.16875 - 0.1) / 0.08, 0.01)


@pytest.mark.thorough
def test_the_pion_of_staggered_quarks_is_fitted():
    lqcd("hmc", "run.cfg", settings={"output.save_every": 1, "hmc.trajectories": 8})
    quarks = '( { action = "staggered"; mass = 0.5; } )'
    lqcd("invert", "prop.cfg", settings={"configurations": ["run/conf.*"], "quarks": quarks})
    assert 1 < value_of(row(analyse("masses", "props").out, "pion")[0])[0] < 2


def test_missing_damaged_and_unfinished_configurations_are_reported():
    write_correlators()
    for number in (30, 70, 80):
        Path(f"props/corr.{number:06}.h5").unlink()
    Path("props/partial.000410.h5").touch()
    flip_bit("props/corr.000100.h5", 0)
    with h5py.File("props/corr.000200.h5", "r+") as file:
        del file["baryon"]
    out, err = analyse("masses", "props")
    assert "missing configurations: 30, 70, 80, 410\n" in err
    assert err.count("corr.000100.h5 is damaged") == 1
    assert 'the nucleon, quarks "u u u" is missing on the configurations 200\n' in err
    assert (row(out, "pion")[4], row(out, "nucleon")[4]) == ("36", "35")


def test_unreliable_times_are_not_fitted():
    write_correlators()
    with h5py.File("props/corr.000200.h5", "r+") as file:
        file["meson/meson_0/reliable"][13:19] = 0
    assert row(analyse("masses", "props", "--hadrons", "pion").out, "pion")[2].endswith("-12")


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (["masses", "props", 370], "errors need 5 configurations, not 3"),
        (["masses", "props", 400], "no corr.*.h5 files beyond 400"),
        (["masses", "props", "--quarks", "s"], 'no file has the pion, quarks "s s"'),
        (["masses", "props", "--fit", "pion", 3, 17], "reliable times from 1 to 16"),
        (["masses", "props", "--fit", "eta", 3, 9], "--fit takes one of"),
        (["pcac", "props", "--fit", 1, 9], "reliable times from 2 to 16"),
        (["flow", "nowhere"], "No such file"),
    ],
)
def test_impossible_requests_are_refused(arguments, words):
    write_correlators(numbers=NUMBERS[-8:])
    with pytest.raises(SystemExit) as refusal:
        analyse(*arguments)
    assert words in str(refusal.value)


@pytest.mark.parametrize(
    ("boundary", "command", "words"),
    [([2, 0, 0, 0], "masses", "different boundary phases"), ([2, 0, 0, 1], "pcac", "at rest")],
)
def test_the_phases_of_a_pair_are_heeded(boundary, command, words):
    write_correlators(numbers=NUMBERS[:5])
    for path in Path("props").iterdir():
        with h5py.File(path, "r+") as file:
            file.create_group("quarks/v").attrs.update({"mu": 0, "boundary": boundary})
            for group in file["meson"].values():
                group.attrs["quarks"] = np.array(["v u"], "S")
    with pytest.raises(SystemExit, match=words):
        analyse(command, "props")


def test_stout_and_thin_quarks_are_not_mixed():
    write_correlators()
    with h5py.File(sorted(Path("props").iterdir())[3], "r+") as file:
        file["quarks/u"].attrs.update({"stout_steps": 1, "stout_rho": 0.1})
    with pytest.raises(SystemExit, match="stout_steps of u"):
        analyse("pion", "props")


def test_results_of_different_quarks_are_not_mixed():
    write_correlators()
    write_correlators(mu=0.01, numbers=[50])
    with pytest.raises(SystemExit, match=r"corr\.000050\.h5 come from different settings"):
        analyse("pion", "props")


@pytest.mark.parametrize("memory", [0, 0.9])
def test_the_errors_of_a_history_allow_for_autocorrelations(memory):
    count = 100000
    series = np.convolve(np.random.default_rng(1).normal(size=count), memory ** np.arange(300))
    write_history(".", range(1, count + 1), plaquette=series[:count])
    _, error, tau = map(float, row(analyse("history", ".").out, "plaquette"))
    assert tau == pytest.approx((1 + memory) / (1 - memory) / 2, rel=0.15)
    assert error == pytest.approx(1 / (1 - memory) / np.sqrt(count), rel=0.1)


def test_a_real_run_through_the_tool_and_through_the_hadrons_reader():
    online = {"flow": "{ every = 1; time = 0.04; }", "output.save_every": 1, "hmc.trajectories": 8}
    lqcd("hmc", "run.cfg", settings=online)
    lqcd("invert", "prop.cfg", settings={"configurations": ["run/conf.*"]})
    plaquette = float(row(analyse("history", "run", "--plot", "run.png").out, "plaquette")[0])
    assert plaquette == pytest.approx(array("run/history.h5", "plaquette")[2:].mean(), abs=1e-6)
    assert Path("run.png").stat().st_size > 20000

    def mean_of(first=0, **labels):
        files = sorted(Path("props").glob("corr*"))[first:]
        return np.mean([only(load_correlators(f), **labels)["corr"].real for f in files], axis=0)

    table = np.loadtxt(analyse("pion", "props").out.splitlines(), skiprows=2)
    assert table[:, 1] == pytest.approx(
        mean_of(2, gamma_snk="Gamma5", gamma_src="Gamma5"), rel=1e-6
    )
    for sink, source in (("Gamma5", "Gamma5"), ("GammaX", "GammaX"), ("GammaTGamma5", "Gamma5")):
        read = pyerrors.input.hadrons.read_meson_hd5("props", "corr", "A", gammas=(sink, source))
        expected = mean_of(gamma_snk=sink, gamma_src=source)
        assert [read[t].value for t in range(8)] == pytest.approx(expected, rel=1e-9)
    out = analyse("masses", "props").out
    pion, nucleon = (value_of(row(out, name)[0])[0] for name in ("pion", "nucleon"))
    assert 1.3 * pion < nucleon < 1.7 * pion
    assert value_of(analyse("pcac", "props").out.splitlines()[-1].split()[3])[0] > 0


def test_a_file_of_format_version_1_is_read():
    shutil.copy(ROOT / "tests/formats/1/corr.000002.h5", ".")
    table = np.loadtxt(analyse("pion", ".").out.splitlines(), skiprows=2)
    assert table[:, 1] == pytest.approx(
        array("corr.000002.h5", "meson/meson_0/corr").real, rel=1e-6
    )
