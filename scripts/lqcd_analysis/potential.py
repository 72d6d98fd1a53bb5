"""The tables and the plot of the static potential."""

from pathlib import Path
from typing import NamedTuple

import numpy as np
import pyerrors as pe
from matplotlib.axes import Axes

from . import estimates, plateaus
from .coulomb import improved_distances, rectangle_weight
from .estimates import Numbers, with_error
from .findings import Findings, by_time, entry
from .means import print_means
from .messages import AnalysisError, marked, notice
from .pictures import grid
from .plateaus import Points, Times
from .quality import NO_PLATEAU, UNTESTED
from .results import Results
from .scale import Spacing, scale_findings
from .static import (
    LEVELS,
    Static,
    automatic_times,
    crossing,
    effective_potentials,
    fitted_distances,
    force_near_r0,
    static_of,
    string_fit,
)

R0_FM = 0.5
PANELS = [
    ("r / a", "a V(r)"),
    ("$r_I$ / a", "$r^2 F(r)$"),
    ("t / a", "effective a V, for each r"),
    ("t / a", "effective force, $a^2 F$"),
]
POOR_FIT, TOO_FEW = "poor fit", "too few distances to test"


class Request(NamedTuple):
    times: Times | None  # of the loops
    distances: Times | None  # of the loops that give the string tension
    c1: float | None
    r0_fm: float


def scales_of(static: Static, wanted: Times | None, flaw: str) -> dict[str, tuple[pe.Obs, str]]:
    """Each with its mark. `flaw` is that of the plateau in time."""
    crossings = {name: crossing(static, level) for name, level in LEVELS.items()}
    scales = {name: (value, flaw) for name, value in crossings.items() if value is not None}
    if "r0" not in scales:
        notice("r0 is not between two distances at which the force has a signal")
    if len(distances := fitted_distances(static, wanted)) < 2:
        notice("the loops with a signal are too small for a string tension")
        return scales
    fit, quality = string_fit(static, distances)
    if quality.flaw:
        notice("sigma: the fit of the force is poor, or has no freedom; see --distances")
    print(f"F = sigma + e / r_I^2 is fitted to the distances {distances[0] - 1} to {distances[-1]}")
    mark = {NO_PLATEAU: POOR_FIT, UNTESTED: TOO_FEW}.get(quality.flaw, "")
    return scales | {name: (value, flaw or mark) for name, value in fit.items()}


def print_static(static: Static, numbers: Numbers) -> list[Findings]:
    print(f"{'r':>3} {'a V(r)':>14} {'r_I':>7} {'a^2 F(r_I)':>14} {'r_I^2 F':>12}")
    rows = []
    for r, potential in static.potential.items():
        line, row = f"{r:3} {potential!s:>14}", {"r": r, "V": entry(potential, numbers)}
        if r in static.force:
            force, improved = static.force[r], static.improved[r]
            line += f" {improved:7.3f} {force!s:>14} {static.coupling(r)!s:>12}"
            row |= {"r_I": improved, "F": entry(force, numbers)}
        print(line)
        rows.append(row)
    return rows


def draw_bars(axes: Axes, x: list[float], y: list[pe.Obs], label: str = "") -> None:
    bars = [point.value for point in y], [point.dvalue for point in y]
    axes.errorbar(x, *bars, fmt="o", markersize=3.5, capsize=2, label=label)


def draw_coupling(axes: Axes, static: Static, scales: dict[str, tuple[pe.Obs, str]]) -> None:
    x = [static.improved[r] for r in static.force]
    draw_bars(axes, x, [static.coupling(r) for r in static.force])
    axes.axhline(LEVELS["r0"], color="grey", linewidth=1)
    if "sigma" in scales:
        r, (sigma, _) = np.linspace(x[0], x[-1]), scales["sigma"]
        axes.plot(r, scales["e"][0].value + sigma.value * r**2, label=f"$a^2 \\sigma$: {sigma}")
    if "r0" in scales:
        r0, flaw = scales["r0"]
        band = r0.value - r0.dvalue, r0.value + r0.dvalue
        axes.axvspan(*band, color="C2", alpha=0.3, label=marked(f"$r_0 / a$: {r0}", flaw))


def draw_potentials(axes: Axes, effective: dict[int, Points], static: Static, times: Times) -> None:
    for r, value in static.potential.items():
        plateaus.draw(axes, effective[r], 0.5, value, (times[0], times[1] + 1), "_", "")
    axes.set_ylim(None, 1.25 * max(value.value for value in static.potential.values()))


def draw_force(axes: Axes, name: str, force: Points, times: Times) -> None:
    mean, quality = plateaus.constant_fit(force, times)
    plateaus.draw(axes, force, 0.5, mean, (times[0], times[1] + 1), name, quality.flaw)
    plateaus.zoom(axes, force, mean, times)
    plateaus.write_quality(axes, quality)


def report(results: Results, request: Request, plot: Path | None) -> Findings:
    effective, numbers = effective_potentials(results)
    c1 = rectangle_weight(results.couplings()) if request.c1 is None else request.c1
    improved = dict(enumerate(improved_distances(len(effective), c1), 1))
    nearest, force = force_near_r0(effective, improved)
    times = automatic_times(force, improved[nearest])
    if request.times:
        times = request.times[0], request.times[1] - 1
    if times[0] > times[1] or times[0] not in force:
        raise AnalysisError(f"--fit needs two or more times, the first from 1 to {max(force)}")
    tested = times[0], min(times[1], max(force))
    _, quality = plateaus.constant_fit(force, tested)
    quality.voice_doubt("the force near r0")
    static, span = static_of(effective, improved, times), (times[0], times[1] + 1)
    print(f"static potential on {estimates.tally(numbers)}, from the times {span[0]} to {span[1]}")
    rows = print_static(static, numbers)
    scales = scales_of(static, request.distances, quality.flaw)
    values, marks = ({name: own[k] for name, own in scales.items()} for k in (0, 1))
    found = print_means(values, numbers, marks)
    spacing = None
    if "r0" in scales and results.origins[0].ensemble["groups"] == "SU(3)":
        origin = marked(f"if r0 = {request.r0_fm} fm", quality.flaw)
        print(spacing := Spacing(with_error(request.r0_fm / scales["r0"][0]), origin, numbers))
    if plot:
        with grid(plot, estimates.tally(numbers), PANELS) as cells:
            draw_bars(cells[0], list(static.potential), list(static.potential.values()))
            draw_coupling(cells[1], static, scales)
            draw_potentials(cells[2], effective, static, times)
            draw_force(cells[3], f"r = {nearest - 1} to {nearest}", force, tested)
    return {
        **found,
        **quality.findings(span),
        "potential": rows,
        "effective_force": by_time(force, numbers, 0.5),
        **scale_findings(spacing),
    }
