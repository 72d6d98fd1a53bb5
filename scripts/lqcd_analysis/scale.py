"""The scales t0 and w0 of the gradient flow, and the lattice spacing."""

from contextlib import redirect_stdout
from pathlib import Path
from typing import Any, NamedTuple

import h5py
import numpy as np
import pyerrors as pe
from pyerrors.input.misc import fit_t0

from .pictures import panels
from .results import (
    AnalysisError,
    Results,
    Series,
    colours_of,
    notice,
    observable,
    physics_of,
    tau_of,
    with_error,
)

SQRT_T0_FM = 0.1445  # roughly that of QCD with 2+1 flavours
HBAR_C = 197.3269804  # MeV fm


class Flows(NamedTuple):
    """The arrays but the first are [configuration, flow time]."""

    colours: int

    t: Series
    numbers: list[int]
    clover: Series
    plaquette: Series
    charge: Series

    @property
    def level(self) -> float:
        """0.3 for SU(3). At a fixed 't Hooft coupling, t^2 E goes as (N^2 - 1) / N."""
        return 0.1125 * (self.colours**2 - 1) / self.colours

    def curves(self) -> dict[str, Series]:
        """Each reaches the level at the flow time that it is named for."""
        clover = self.t**2 * self.clover
        slope = np.gradient(clover, self.t, axis=1) if len(self.t) > 1 else clover
        return {"t0": clover, "t0 (plaquette)": self.t**2 * self.plaquette, "w0^2": self.t * slope}

    def means(self, curve: Series) -> dict[float, pe.Obs]:
        return {t: observable(row, self.numbers) for t, row in zip(self.t, curve.T, strict=True)}

    def crossing(self, name: str) -> pe.Obs:
        curve = self.curves()[name]
        above = int(np.argmax(curve.mean(0) > self.level))
        if not 2 <= above < len(self.t) - 1:
            raise AnalysisError(f"{name} is not within the flow, which ends at t = {self.t[-1]:g}")
        near = {
            self.t[i]: observable(curve[:, i] - self.level, self.numbers)
            for i in range(above - 2, above + 2)
        }
        with redirect_stdout(None):  # it has no way to be silent
            return with_error(fit_t0(near, 2))


def load(results: Results) -> Flows:
    def read(file: h5py.File) -> tuple[Series, dict[str, Any]] | None:
        if "flow" not in file:
            return None
        rows = np.array([file["flow"][name] for name in ("t", "E_clover", "E_plaquette", "Q")])
        return rows, {
            "colours": colours_of(file),
            "settings": physics_of(file),
            "action": file["flow"].attrs["action"],
            "first steps": rows[0, :2].tolist(),
            "time": float(rows[0, -1]),
        }

    sample = results.read("the flow", read)
    rows, settings = zip(*sample.values, strict=True)
    results.require_alike(sample.numbers, settings)
    t, clover, plaquette, charge = np.moveaxis(np.array(rows), 1, 0)
    return Flows(settings[0]["colours"], t[0], sample.numbers, clover, plaquette, charge)


class Spacing(NamedTuple):
    fm: pe.Obs | float
    origin: str

    def __str__(self) -> str:
        return f"a = {self.fm} fm, {self.origin}"

    def in_mev(self, mass: pe.Obs) -> pe.Obs:
        return with_error(mass * HBAR_C / self.fm)


def spacing_from_t0(t0: pe.Obs, sqrt_t0_fm: float) -> Spacing:
    return Spacing(with_error(sqrt_t0_fm / t0**0.5), f"if sqrt(t0) = {sqrt_t0_fm} fm")


def spacing_from_flow(results: Results, sqrt_t0_fm: float) -> Spacing:
    flows = load(results)
    if flows.colours != 3:
        raise AnalysisError(f"SU({flows.colours}) has no t0 in fm; give --spacing instead")
    return spacing_from_t0(flows.crossing("t0"), sqrt_t0_fm)


def draw(flows: Flows, crossings: dict[str, pe.Obs], path: Path) -> None:
    formulas = ("$t^2 E$, clover", "$t^2 E$, plaquette", "$t \\, d(t^2 E)/dt$, clover")
    with panels(
        path, f"{len(flows.numbers)} configurations", "flow time, t / a²", "action density"
    ) as (axes,):
        axes.axhline(flows.level, color="grey", linewidth=1)
        for (name, curve), formula in zip(flows.curves().items(), formulas, strict=True):
            means, errors = np.transpose([(y.value, y.dvalue) for y in flows.means(curve).values()])
            result = f": {name} = {crossings[name]}" if name in crossings else ""
            (line,) = axes.plot(flows.t, means, linewidth=1, label=formula + result)
            axes.fill_between(
                flows.t, means - errors, means + errors, color=line.get_color(), alpha=0.3
            )
            if name in crossings:
                axes.plot(crossings[name].value, flows.level, "o", color=line.get_color())


def report(results: Results, sqrt_t0_fm: float, plot: Path | None) -> None:
    flows = load(results)
    charges = {"Q": flows.charge[:, -1], "Q^2": flows.charge[:, -1] ** 2}
    table = {name: observable(values, flows.numbers) for name, values in charges.items()}
    crossings = {}
    for name in flows.curves():
        try:
            crossings[name] = flows.crossing(name)
        except AnalysisError as error:
            notice(str(error))
    if "w0^2" in crossings:
        table = {"w0": with_error(crossings["w0^2"] ** 0.5)} | table
    print(f"flow to t = {flows.t[-1]:g} on {len(flows.numbers)} configurations, in lattice units")
    print(f"{'':15} {'mean':>10} {'error':>10} {'tau':>6}")
    for name, value in (crossings | table).items():
        print(f"{name:15} {value.value:10.5f} {value.dvalue:10.5f} {tau_of(value):6.1f}")
    if "t0" in crossings and flows.colours == 3:
        print(spacing_from_t0(crossings["t0"], sqrt_t0_fm))
    if plot:
        draw(flows, crossings, plot)
