"""Made-up results whose answers are known, and running the analysis on them."""

import contextlib
import io
import json
import runpy
import sys
from pathlib import Path
from typing import NamedTuple
from unittest.mock import patch

import h5py
import numpy as np

from harness import ROOT

T = 32
NUMBERS = range(10, 410, 10)
MASSES = {"pion": 0.2, "rho": 0.45, "nucleon": 0.6, "delta": 0.75}
ENSEMBLE = "4x6x4x32-beta3.9-1a2b3c4d"


class Output(NamedTuple):
    out: str
    err: str


def analyse(*arguments):
    """Runs the script within this process, which saves importing pyerrors each time."""
    with (
        patch.object(sys, "argv", ["analysis.py", *map(str, arguments)]),
        contextlib.redirect_stdout(io.StringIO()) as out,
        contextlib.redirect_stderr(io.StringIO()) as err,
    ):
        runpy.run_path(str(ROOT / "scripts/analysis.py"), run_name="__main__")
    return Output(out.getvalue(), err.getvalue())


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


def chain(rng, numbers, tau):
    """Normal values of unit variance, with the autocorrelation exp(-|n - m| / tau)."""
    values = rng.normal(size=len(numbers))
    for i, memory in enumerate(np.exp(-np.diff(numbers) / tau), 1):
        values[i] = memory * values[i - 1] + np.sqrt(1 - memory**2) * values[i]
    return values


def labelled(replica=0, seed=11, thermalise=0, **others):
    """The root attributes of a result that knows where it came from."""
    return lambda number: {
        "ensemble": ENSEMBLE,
        "couplings": "gauge = { beta = 3.9; };",
        "extents": [4, 6, 4, T],
        "replica": replica,
        **({} if seed is None else {"replica_seed": seed}),
        "thermalising": int(number <= thermalise),
        "configuration": f"run{replica}/conf.{number:06}.h5",
        "number": number,
        **others,
    }


def unlabelled(run="run0", plaquette=0.5):
    """Those of an older `invert` or `measure`."""
    return lambda number: {
        "configuration": f"{run}/conf.{number:06}.h5",
        "configuration_stamp": f"4x6x4x{T}, checksum 5b243f97 f030cfeb",
        "plaquette": plaquette + 1e-6 * number,
        "number": number,
    }


def of_older_run(replica=0, seed=11, thermalise=0, beta=3.9):
    """Those of an older run's own files."""
    settings = (
        f"lattice = {{ size = [4, 6, 4, {T}]; }};\ngauge = {{ beta = {beta}; colours = 3; }};\n"
        f"hmc = {{ thermalise = {thermalise}; seed = {seed}L; replica = {replica}L; }};\n"
    )
    return lambda number: {"settings": settings}


@contextlib.contextmanager
def result_file(directory, kind, number, origin):
    Path(directory).mkdir(parents=True, exist_ok=True)
    with h5py.File(f"{directory}/{kind}.{number:06}.h5", "w", libver="latest") as file:
        file.attrs.update({"settings": ""} | (origin(number) if origin else {}))
        yield file


def add_correlator(file, kind, values, **labels):
    group = file.create_group(f"{kind}/{kind}_{len(file.get(kind, []))}")
    group.update({"corr": values + 0j, "reliable": np.ones(len(values), np.int8)})
    labels = {"smearing": "local local", "momentum": "0 0 0"} | labels
    group.attrs.update({key: np.array([text], "S") for key, text in labels.items()})


def cosh(mass):
    t = np.arange(T)
    return np.exp(-mass * t) + np.exp(-mass * (T - t))


def write_pions(directory, numbers, origin=None, pions=None, axials=None, quarks=None, seed=0):
    """By default one state with 1% of noise. `quarks` has the attributes of each."""
    if pions is None:
        pions = cosh(MASSES["pion"]) * np.random.default_rng(seed).normal(
            1, 0.01, (len(numbers), T)
        )
    quarks = quarks or {"u": {"mu": 0.0}}
    labels = {"gamma_src": "Gamma5", "quarks": " ".join([*quarks, *quarks][:2])}
    for i, number in enumerate(numbers):
        with result_file(directory, "corr", number, origin) as file:
            add_quarks(file, quarks)
            add_correlator(file, "meson", pions[i], gamma_snk="Gamma5", **labels)
            if axials is not None:
                add_correlator(file, "meson", axials[i], gamma_snk="GammaTGamma5", **labels)


def add_flow(file, t, energy, charge):
    flow = file.create_group("flow")
    flow.attrs["action"] = "wilson"
    flow.update({"t": t, "E_clover": energy, "E_plaquette": 1.2 * energy})
    flow["Q"] = np.full_like(t, charge)


def write_flows(
    directory="gauge", numbers=NUMBERS, origin=None, time=5, factors=None, charges=None
):
    """t^2 E = 0.1 + 0.08 t, so t0 = 2.5 and w0^2 = 3.75. Each flow is scaled by its factor."""
    t = np.arange(1, 20 * time + 1) / 20
    for i, number in enumerate(numbers):
        rng = np.random.default_rng(number + 1)
        factor = rng.normal(1, 0.01) if factors is None else factors[i]
        charge = rng.integers(-2, 3) if charges is None else charges[i]
        with result_file(directory, "gauge", number, origin) as file:
            add_flow(file, t, (0.1 + 0.08 * t) / t**2 * factor, charge)


def write_history(directory, numbers, origin=None, seed=0, **columns):
    Path(directory).mkdir(parents=True, exist_ok=True)
    rng, size = np.random.default_rng(seed), len(numbers)
    defaults = {name: rng.normal(0.5, 0.01, size) for name in ("plaquette", "rectangle")}
    defaults |= {"thermalising": np.zeros(size, int), "accepted": np.ones(size, int)}
    defaults |= {"dH": np.zeros(size), "trajectory": np.array(numbers, int)}
    attributes = origin(0) if origin else {}
    with h5py.File(f"{directory}/history.h5", "w") as file:
        file.update(defaults | columns)
        own = ("settings", "ensemble", "couplings", "replica", "replica_seed")
        file.attrs.update({key: attributes[key] for key in own if key in attributes})


def findings(*arguments):
    """What a command writes as JSON."""
    analyse(*arguments, "--json", "found.json")
    return json.loads(Path("found.json").read_text())


def assert_found(entry, expected, precision):
    assert_agrees((entry["value"], entry["error"]), expected, precision)


def add_quarks(file, quarks):
    for name, own in quarks.items():
        file.create_group(f"quarks/{name}").attrs.update({"boundary": [0, 0, 0, 1]} | own)


def add_sources(file, time):
    """Gives each correlator of an open lattice one source at that time."""
    file["sources/position"] = [[0, 0, 0, time]]
    kinds = "meson", "baryon", "midpoint"
    for group in (group for kind in kinds for group in file.get(kind, {}).values()):
        group["per_source"] = [group["corr"]]
        group["per_source"].attrs["sources"] = [0]
