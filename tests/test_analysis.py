"""scripts/analysis.py, on real results and on made-up ones whose answers are known."""

import runpy
import shutil
import sys
from pathlib import Path

import h5py
import numpy as np
import pytest

from hadrons import load_correlators, only
from harness import ROOT, array, flip_bit, lqcd

pyerrors = pytest.importorskip("pyerrors")

T = 32
NUMBERS = range(10, 410, 10)
MASSES = {"pion": 0.2, "rho": 0.45, "nucleon": 0.6, "delta": 0.75}


@pytest.fixture
def analyse(capsys, monkeypatch):
    """Runs the script within this process, which saves importing pyerrors each time."""

    def run(*arguments):
        monkeypatch.setattr(sys, "argv", ["analysis.py", *map(str, arguments)])
        runpy.run_path(str(ROOT / "scripts/analysis.py"), run_name="__main__")
        return capsys.readouterr()

    return run


def value_of(text):
    """The mean and the error of 1.23(4) or 1.2(1.3)."""
    mean, error = text.rstrip("),").split("(")
    unit = 1 if "." in error else 10 ** -len(mean.partition(".")[2])
    return float(mean), float(error) * unit


def row(table, name):
    (line,) = (line for line in table.splitlines() if line.startswith(f"{name}  "))
    return line.removeprefix(name).split()


def assert_agrees(estimate, expected, precision):
    mean, error = estimate
    assert abs(mean - expected) < 4 * error < 4 * precision * abs(expected)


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
    Path("props").mkdir(exist_ok=True)
    for number in numbers:
        with h5py.File(f"props/corr.{number:06}.h5", "w") as file:
            file.attrs["settings"] = f"quarks = ({{ mu = {mu}; }});"
            file.create_group("quarks/u").attrs.update({"mu": mu, "boundary": [0, 0, 0, 1]})
            for kind, labels, values in made_up_correlators(np.random.default_rng(number), mu):
                group = file.create_group(f"{kind}/{kind}_{len(file.get(kind, []))}")
                group.update({"corr": values + 0j, "reliable": np.ones(T, np.int8)})
                labels |= {"smearing": "local local", "momentum": "0 0 0"}
                group.attrs.update({key: np.array([text], "S") for key, text in labels.items()})


def write_flows(time=5):
    """t^2 E = 0.1 + 0.08 t, so t0 = 2.5 and w0^2 = 3.75."""
    Path("gauge").mkdir(exist_ok=True)
    t = np.arange(1, 20 * time + 1) / 20
    for number in NUMBERS:
        rng = np.random.default_rng(number + 1)
        energy = (0.1 + 0.08 * t) / t**2 * rng.normal(1, 0.01)
        with h5py.File(f"gauge/gauge.{number:06}.h5", "w") as file:
            file.attrs["settings"] = ""
            flow = file.create_group("flow")
            flow.attrs["action"] = "wilson"
            flow.update({"t": t, "E_clover": energy, "E_plaquette": 1.2 * energy})
            flow["Q"] = np.full_like(t, rng.integers(-2, 3))


def test_masses_in_physical_units(analyse):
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


def test_twisted_quarks_take_the_rho_from_the_tensor(analyse):
    write_correlators(mu=0.01)
    out, err = analyse("masses", "props")
    assert_agrees(value_of(row(out, "rho")[0]), MASSES["rho"], 0.005)
    assert "no file has the nucleon" in err


@pytest.mark.parametrize("improvement", [0, -0.5])
def test_the_pcac_mass(analyse, improvement):
    write_correlators()
    out = analyse("pcac", "props", "--ca", improvement, "--fit", 9, 15, "--plot", "m.pdf").out
    expected = 0.03 + improvement * (np.cosh(0.2) - 1)
    assert_agrees(value_of(out.splitlines()[-1].split()[3]), expected, 0.05)
    assert Path("m.pdf").read_bytes().startswith(b"%PDF")


def test_the_flow_scales(analyse):
    write_flows()
    out = analyse("flow", "gauge", 50, "--plot", "flow.png").out
    assert out.startswith("flow to t = 5 on 35 configurations")
    for name, expected in {"t0": 2.5, "t0 (plaquette)": 1.875, "w0": 3.75**0.5}.items():
        assert_agrees([float(word) for word in row(out, name)[:2]], expected, 0.005)
    write_flows(time=3)
    assert "w0^2 is not within the flow, which ends at t = 3" in analyse("flow", "gauge").err


def test_other_groups_have_their_own_level_and_do_not_mix(analyse):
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
def test_the_pion_of_staggered_quarks_is_fitted(analyse):
    lqcd("hmc", "run.cfg", settings={"output.save_every": 1})
    quarks = '( { action = "staggered"; mass = 0.5; } )'
    lqcd("invert", "prop.cfg", settings={"configurations": ["run/conf.*"], "quarks": quarks})
    assert 1 < value_of(row(analyse("masses", "props").out, "pion")[0])[0] < 2


def test_missing_damaged_and_unfinished_configurations_are_reported(analyse):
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


def test_unreliable_times_are_not_fitted(analyse):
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
        (["masses", "props", "--fit", "kaon", 3, 9], "--fit takes one of"),
        (["pcac", "props", "--fit", 1, 9], "reliable times from 2 to 16"),
        (["flow", "nowhere"], "No such file"),
    ],
)
def test_impossible_requests_are_refused(analyse, arguments, words):
    write_correlators(numbers=NUMBERS[-8:])
    with pytest.raises(SystemExit) as refusal:
        analyse(*arguments)
    assert words in str(refusal.value)


def test_a_flow_at_another_spacing_leaves_the_autocorrelation_in_the_error():
    from lqcd_analysis.results import observable, with_error

    slow = np.convolve(np.random.default_rng(1).normal(size=2000), 0.8 ** np.arange(50), "same")
    mass = observable(10 + slow, range(0, 20000, 10))
    spacing = observable(1 + 1e-6 * np.random.default_rng(2).normal(size=4000), range(0, 20000, 5))
    assert with_error(mass / spacing).dvalue == pytest.approx(mass.dvalue, rel=0.01)


@pytest.mark.parametrize(
    ("boundary", "command", "words"),
    [([2, 0, 0, 0], "masses", "different boundary phases"), ([2, 0, 0, 1], "pcac", "at rest")],
)
def test_the_phases_of_a_pair_are_heeded(analyse, boundary, command, words):
    write_correlators(numbers=NUMBERS[:5])
    for path in Path("props").iterdir():
        with h5py.File(path, "r+") as file:
            file.create_group("quarks/v").attrs.update({"mu": 0, "boundary": boundary})
            for group in file["meson"].values():
                group.attrs["quarks"] = np.array(["v u"], "S")
    with pytest.raises(SystemExit, match=words):
        analyse(command, "props")


def test_results_of_different_quarks_are_not_mixed(analyse):
    write_correlators()
    write_correlators(mu=0.01, numbers=[50])
    with pytest.raises(SystemExit, match=r"corr\.000050\.h5 come from different settings"):
        analyse("pion", "props")


@pytest.mark.parametrize("memory", [0, 0.9])
def test_the_errors_of_a_history_allow_for_autocorrelations(analyse, memory):
    count = 100000
    series = np.convolve(np.random.default_rng(1).normal(size=count), memory ** np.arange(300))
    with h5py.File("history.h5", "w") as file:
        file.update({name: np.zeros(count) for name in ("thermalising", "accepted", "dH")})
        file.update({name: series[:count] for name in ("plaquette", "rectangle")})
        file["trajectory"] = np.arange(count) + 1
    _, error, tau = map(float, row(analyse("history", ".").out, "plaquette"))
    assert tau == pytest.approx((1 + memory) / (1 - memory) / 2, rel=0.15)
    assert error == pytest.approx(1 / (1 - memory) / np.sqrt(count), rel=0.1)


def test_a_real_run_through_the_tool_and_through_the_hadrons_reader(analyse):
    online = {"flow": "{ every = 1; time = 0.04; }", "output.save_every": 1}
    lqcd("hmc", "run.cfg", settings=online)
    lqcd("invert", "prop.cfg", settings={"configurations": ["run/conf.*"]})
    plaquette = float(row(analyse("history", "run", "--plot", "run.png").out, "plaquette")[0])
    assert plaquette == pytest.approx(array("run/history.h5", "plaquette")[2:].mean(), abs=1e-6)
    assert Path("run.png").stat().st_size > 20000

    def mean_of(**labels):
        files = sorted(Path("props").glob("corr*"))
        return np.mean([only(load_correlators(f), **labels)["corr"].real for f in files], axis=0)

    table = np.loadtxt(analyse("pion", "props").out.splitlines(), skiprows=2)
    assert table[:, 1] == pytest.approx(mean_of(gamma_snk="Gamma5", gamma_src="Gamma5"), rel=1e-6)
    for sink, source in (("Gamma5", "Gamma5"), ("GammaX", "GammaX"), ("GammaTGamma5", "Gamma5")):
        read = pyerrors.input.hadrons.read_meson_hd5("props", "corr", "A", gammas=(sink, source))
        expected = mean_of(gamma_snk=sink, gamma_src=source)
        assert [read[t].value for t in range(8)] == pytest.approx(expected, rel=1e-9)
    out = analyse("masses", "props").out
    pion, nucleon = (value_of(row(out, name)[0])[0] for name in ("pion", "nucleon"))
    assert 1.3 * pion < nucleon < 1.7 * pion
    assert value_of(analyse("pcac", "props").out.splitlines()[-1].split()[3])[0] > 0


def test_a_file_of_format_version_1_is_read(analyse):
    shutil.copy(ROOT / "tests/formats/1/corr.000002.h5", ".")
    table = np.loadtxt(analyse("pion", ".").out.splitlines(), skiprows=2)
    assert table[:, 1] == pytest.approx(
        array("corr.000002.h5", "meson/meson_0/corr").real, rel=1e-6
    )
