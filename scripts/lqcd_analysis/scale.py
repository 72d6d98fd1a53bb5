"""The scales t0 and w0 of the gradient flow, and the lattice spacing."""

from pathlib import Path
from typing import NamedTuple

import h5py
import numpy as np
import pyerrors as pe
from matplotlib.axes import Axes
from scipy.interpolate import CubicSpline
from scipy.optimize import brentq

from . import estimates, plateaus
from .boundaries import bulk, is_open
from .chains import counterparts
from .estimates import Numbers, Series, Weights, observable, with_error
from .findings import Findings, entry
from .messages import AnalysisError, marked, notice
from .origins import Facts, colours_of, require_one_ensemble
from .pictures import panels
from .plateaus import Points
from .quality import NO_PLATEAU, quality_of
from .results import Results

SQRT_T0_FM = 0.1445  # roughly that of QCD with 2+1 flavours
HBAR_C = 197.3269804  # MeV fm
COARSE = "flow step too coarse"
DENSITIES = "E_clover", "E_plaquette", "Q"

# Each curve reaches the level at the flow time that it is named for.
FORMULAS = {
    "t0": "$t^2 E$, clover",
    "t0 (plaquette)": "$t^2 E$, plaquette",
    "w0^2": "$t \\, d(t^2 E)/dt$, clover",
}


class Flows(NamedTuple):
    """The densities and the charge are [configuration, flow time]."""

    colours: int
    numbers: Numbers
    t: Series
    clover: Series
    plaquette: Series
    charge: Series
    weights: Weights
    slices: range | None  # those that count, on an open lattice

    @property
    def level(self) -> float:
        """0.3 for SU(3). At a fixed 't Hooft coupling, t^2 E goes as (N^2 - 1) / N."""
        return 0.1125 * (self.colours**2 - 1) / self.colours

    def energy(self, name: str) -> Series:
        return self.plaquette if name == "t0 (plaquette)" else self.clover


class Curve:
    """One of FORMULAS at any flow time, by a cubic spline through t^2 E."""

    def __init__(self, name: str, t: Series, energy: Series) -> None:
        self.t, self.is_slope = t, name == "w0^2"
        self.spline = CubicSpline(t, t**2 * energy, axis=-1)

    def __call__(self, t: Series | float) -> Series:
        return np.asarray(t * self.spline(t, 1) if self.is_slope else self.spline(t))

    def slope(self, t: float) -> float:
        return float(self.spline(t, 1) + (t * self.spline(t, 2) if self.is_slope else 0))

    def reaches(self, level: float) -> float:
        """The first time that it does so from below, or NaN."""
        above = int(np.argmax(self(self.t) > level))
        if above == 0:
            return np.nan
        return float(brentq(lambda t: self(t) - level, self.t[above - 1], self.t[above]))


class Scale(NamedTuple):
    value: pe.Obs
    flaw: str
    profile: Points | None = None


def crossing(flows: Flows, name: str) -> Scale:
    """It is flawed if it moves by more than its error when every other flow time is dropped."""
    t, energy = flows.t, flows.energy(name)
    average = np.average(energy, axis=0, weights=flows.weights)
    mean = Curve(name, t, average)
    if np.isnan(time := mean.reaches(flows.level)):
        raise AnalysisError(f"{name} is not within the flow, which ends at t = {t[-1]:g}")
    there = observable(Curve(name, t, energy)(time), flows.numbers, flows.weights)
    value = with_error(time - (there - there.value) / mean.slope(time))
    fewer = [*range(0, len(t) - 1, 2), len(t) - 1]
    shift = Curve(name, t[fewer], average[fewer]).reaches(flows.level) - time
    if time > t[1] and abs(shift) <= max(value.dvalue, 1e-5 * time):
        return Scale(value, "")
    notice(f"{name}: {COARSE} to interpolate within the error; measure with a smaller flow.step")
    return Scale(value, COARSE)


def in_bulk(flow: h5py.Group, slices: range) -> Series:
    """The rows of `load`, from these time slices alone."""
    clover, plaquette, charge = (
        flow["slices"][name][:, slices.start : slices.stop] for name in DENSITIES
    )
    return np.array([flow["t"], clover.mean(1), plaquette.mean(1), charge.sum(1)])


def load(results: Results) -> Flows:
    def read(file: h5py.File) -> tuple[Series, Facts] | None:
        if "flow" not in file:
            return None
        flow, margin = file["flow"], results.selection.margin
        slices = bulk(flow["slices/Q"].shape[1], margin) if is_open(file) else None
        rows = in_bulk(flow, slices) if slices else np.array([flow[n] for n in ("t", *DENSITIES)])
        return rows, {
            "the time slices": slices,
            "colours": colours_of(file),
            "the flow's action": file["flow"].attrs["action"],
            "the first flow times": rows[0, :2].tolist(),
            "the last flow time": float(rows[0, -1]),
        }

    numbers, rows, facts, weights = results.read("the flow", read)
    t, clover, plaquette, charge = np.moveaxis(rows, 1, 0)
    if len(t[0]) < 2:
        raise AnalysisError(f"{results.name}: the flow has no steps")
    slices = facts["the time slices"]
    return Flows(facts["colours"], numbers, t[0], clover, plaquette, charge, weights, slices)


def profile(results: Results, flows: Flows, time: float) -> Points:
    """t^2 E on each time slice of an open lattice, at the flow's step nearest to the time."""
    step = int(np.argmin(abs(flows.t - time)))

    def read(file: h5py.File) -> tuple[Series, Facts] | None:
        return (file["flow/slices/E_clover"][step], {}) if "flow" in file else None

    numbers, rows, _, weights = results.read("the flow", read)
    columns = enumerate(flows.t[step] ** 2 * rows.T)
    return plateaus.usable({x0: observable(column, numbers, weights) for x0, column in columns})


def flaw_of_bulk(points: Points, slices: range) -> str:
    inside = [points[x0] for x0 in slices if x0 in points]
    if (
        not inside
        or quality_of(inside, [sum(inside) / len(inside)] * len(inside), 1).flaw != NO_PLATEAU
    ):
        return ""
    notice(f"t0: {NO_PLATEAU} in the time slices {slices[0]} to {slices[-1]}; raise --margin")
    return NO_PLATEAU


def checked_t0(results: Results, flows: Flows) -> Scale:
    """On an open lattice it is also flawed if E is not flat in the bulk."""
    t0 = crossing(flows, "t0")
    if not flows.slices:
        return t0
    points = profile(results, flows, t0.value.value)
    return Scale(t0.value, flaw_of_bulk(points, flows.slices) or t0.flaw, points)


class Spacing(NamedTuple):
    fm: pe.Obs | float
    origin: str
    numbers: Numbers | None = None  # on which it was measured

    def __str__(self) -> str:
        return f"a = {self.fm} fm, {self.origin}"

    def in_mev(self, mass: pe.Obs, numbers: Numbers) -> pe.Obs:
        if self.numbers is None:
            return with_error(mass * HBAR_C / self.fm)
        mass, fm = estimates.on_common_blocks((mass, numbers), (self.fm, self.numbers))
        return with_error(mass * HBAR_C / fm)


def scale_findings(spacing: Spacing | None) -> Findings:
    if not spacing:
        return {}
    fm = entry(spacing.fm, spacing.numbers) if isinstance(spacing.fm, pe.Obs) else spacing.fm
    return {"spacing": {"fm": fm, "origin": spacing.origin}}


def spacing_from_t0(t0: Scale, sqrt_t0_fm: float) -> Spacing:
    origin = marked(f"if sqrt(t0) = {sqrt_t0_fm} fm", t0.flaw)
    return Spacing(with_error(sqrt_t0_fm / t0.value**0.5), origin)


def spacing_from_flow(results: Results, correlators: Results, sqrt_t0_fm: float) -> Spacing:
    require_one_ensemble([*correlators.origins, *results.origins])
    flows = load(results)
    if flows.colours != 3:
        raise AnalysisError(f"SU({flows.colours}) has no t0 in fm; give --spacing instead")
    t0 = checked_t0(results, flows)
    estimates.voice_doubts({"t0": t0.value})
    names = counterparts(results.chains, correlators.chains)
    numbers = {names[chain]: own for chain, own in flows.numbers.items()}
    return spacing_from_t0(t0, sqrt_t0_fm)._replace(numbers=numbers)


def draw_profile(axes: Axes, points: Points, slices: range) -> None:
    values, errors = zip(*((y.value, y.dvalue) for y in points.values()), strict=True)
    axes.errorbar(list(points), values, errors, fmt=".", markersize=3)
    axes.axvspan(slices[0], slices[-1], color="grey", alpha=0.2)
    axes.set_xlabel("$t^2 E$ near t0, by time slice", fontsize="x-small")
    axes.locator_params("x", integer=True)
    axes.tick_params(labelsize="x-small")


def draw(flows: Flows, scales: dict[str, Scale], path: Path) -> None:
    title = estimates.tally(flows.numbers)
    with panels(path, title, "flow time, t / a²", "action density") as (axes,):
        axes.axhline(flows.level, color="grey", linewidth=1)
        for name, label in FORMULAS.items():
            curve = Curve(name, flows.t, flows.energy(name))(flows.t)
            means, errors = np.transpose(
                [estimates.estimate(y, flows.numbers, flows.weights)[:2] for y in curve.T]
            )
            if name in scales:
                label = marked(f"{label}: {name} = {scales[name].value}", scales[name].flaw)
            (line,) = axes.plot(flows.t, means, linewidth=1, label=label)
            axes.fill_between(
                flows.t, means - errors, means + errors, color=line.get_color(), alpha=0.3
            )
            if name in scales:
                axes.plot(scales[name].value.value, flows.level, "o", color=line.get_color())
        if flows.slices and "t0" in scales and (points := scales["t0"].profile):
            draw_profile(axes.inset_axes((0.65, 0.13, 0.33, 0.25)), points, flows.slices)


def report(results: Results, sqrt_t0_fm: float, plot: Path | None) -> Findings:
    flows = load(results)
    charges = {"Q": flows.charge[:, -1], "Q^2": flows.charge[:, -1] ** 2}
    topology = {
        name: Scale(observable(q, flows.numbers, flows.weights), "") for name, q in charges.items()
    }
    scales = {}
    for name in FORMULAS:
        try:
            scales[name] = checked_t0(results, flows) if name == "t0" else crossing(flows, name)
        except AnalysisError as error:
            notice(str(error))
    if square := scales.get("w0^2"):
        scales["w0"] = Scale(with_error(square.value**0.5), square.flaw)
    table = scales | topology
    estimates.voice_doubts({name: value for name, (value, *_) in table.items()})
    print(f"flow to t = {flows.t[-1]:g} on {estimates.tally(flows.numbers)}, in lattice units")
    if flows.slices:
        print(f"from the time slices {flows.slices[0]} to {flows.slices[-1]} of an open lattice")
    print(f"{'':15} {'mean':>10} {'error':>10} {'tau':>6}")
    for name, (value, flaw, _) in table.items():
        tau = estimates.tau_of(value)
        print(marked(f"{name:15} {value.value:10.5f} {value.dvalue:10.5f} {tau:6.1f}", flaw))
    spacing = None
    if "t0" in scales and flows.colours == 3:
        spacing = spacing_from_t0(scales["t0"], sqrt_t0_fm)._replace(numbers=flows.numbers)
        print(spacing)
    if plot:
        draw(flows, scales, plot)
    return {
        "configurations": estimates.count(flows.numbers),
        "flow_time": flows.t[-1],
        "means": {name: entry(scale.value, flows.numbers) for name, scale in table.items()},
        "marks": {name: scale.flaw for name, scale in table.items()},
        **scale_findings(spacing),
    }
