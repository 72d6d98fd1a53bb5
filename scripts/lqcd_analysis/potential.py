"""The static potential from Wilson loops, the scale r0 and the string tension.

r0 is where r^2 F(r) = 1.65 for the force F; Sommer, hep-lat/9310022. The force is taken at
tree-level improved distances and interpolated as in Necco and Sommer, hep-lat/0108008."""

import re
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple

import h5py
import numpy as np
import pyerrors as pe
from matplotlib.axes import Axes

from . import estimates, plateaus
from .boundaries import is_open
from .coulomb import improved_distances, rectangle_weight
from .estimates import Numbers, Series, observable, with_error
from .findings import Findings, by_time, entry
from .means import print_means
from .messages import AnalysisError, marked, notice
from .origins import Facts
from .pictures import grid
from .plateaus import MOST_NOISE, Points, Times
from .quality import NO_PLATEAU, UNTESTED, Quality, quality_of
from .results import Results
from .scale import Spacing, scale_findings

R0_FM = 0.5
LEVELS = {"r0": 1.65, "r1": 1.0}  # of r^2 F
POOR_FIT, TOO_FEW = "poor fit", "too few distances to test"
LEAST_FITTED = 0.7  # r^2 F at about 0.55 r0; at shorter distances the coupling runs


class Request(NamedTuple):
    times: Times | None  # of the loops
    distances: Times | None  # of the loops that give the string tension
    c1: float | None
    r0_fm: float


class Static(NamedTuple):
    """Each is by the loops' distance r. The force is V(r) - V(r - 1)."""

    potential: Points
    force: Points
    improved: dict[int, float]

    def coupling(self, r: int) -> pe.Obs:
        return with_error(self.improved[r] ** 2 * self.force[r])


def read_loops(file: h5py.File) -> tuple[Series, Facts] | None:
    if "wilson_loops" not in file:
        return None
    if is_open(file):
        raise AnalysisError(
            f"{file.filename}: the Wilson loops of an open lattice include its boundaries, "
            "and give no potential"
        )
    loops, settings = file["wilson_loops"][:], dict(file.attrs).get("settings", "")
    smearing = re.findall(r"^wilson_loops = .*?(smearing = .*)", settings, re.M)
    return loops, {"the sizes of the loops": loops.shape, "the loops' smearing": smearing}


def effective_potentials(results: Results) -> tuple[dict[int, Points], Numbers]:
    """ln W(r, t) / W(r, t + 1), until the signal is lost or the loop is half the lattice."""
    numbers, loops, _, weights = results.read("Wilson loops", read_loops)
    *space, extent = results.extents()
    found: dict[int, Points] = {}
    for r, rows in enumerate(loops.transpose(1, 2, 0)[: min(space) // 2], 1):
        means = [observable(row, numbers, weights) for row in rows[: extent // 2]]
        found[r] = {}
        for t, (early, late) in enumerate(pairwise(means), 1):
            if not all(0 < loop.dvalue < loop.value / 3 for loop in (early, late)):
                break
            found[r][t] = with_error(np.log(early / late))
    if not found.get(1) or not found.get(2):
        raise AnalysisError(f"{results.name}: a potential needs a signal in the 2x2 Wilson loop")
    return found, numbers


def difference(far: Points, near: Points) -> Points:
    return {t: with_error(far[t] - near[t]) for t in far if t in near}


def force_near_r0(effective: dict[int, Points], improved: dict[int, float]) -> tuple[int, Points]:
    """The effective force between r - 1 and r, at the r that weighs most in r0."""
    forces = {r: difference(effective[r], effective[r - 1]) for r in effective if r > 1}
    long = {r: own for r, own in forces.items() if len(own) > 1} or {2: forces[2]}

    def miss(r: int) -> float:
        return float(abs(improved[r] ** 2 * long[r][min(2, len(long[r]))].value - LEVELS["r0"]))

    nearest = min(long, key=miss)
    return nearest, long[nearest]


def automatic_times(force: Points) -> Times:
    """One range serves all distances, so that their excited states and noise cancel in the force.
    It is of the effective values, each of which reaches from t to t + 1."""
    clear = {t for t, f in force.items() if f.dvalue < 2 * MOST_NOISE * abs(f.value)}
    first, last = plateaus.plateau_times(force, clear)
    if first == 1 and last > 1:  # the loops of one time step are never free of excited states
        first = 2
    return plateaus.flat_times(force, (first, last))


def static_of(effective: dict[int, Points], improved: dict[int, float], times: Times) -> Static:
    """A distance whose signal ends early is averaged over fewer times."""

    def means(curves: dict[int, Points]) -> Points:
        inside = {
            r: [y for t, y in c.items() if times[0] <= t <= times[1]] for r, c in curves.items()
        }
        return {r: plateaus.weighted_mean(own) for r, own in inside.items() if own}

    forces = {r: difference(effective[r], effective[r - 1]) for r in effective if r > 1}
    return Static(means(effective), means(forces), improved)


def crossing(static: Static, level: float) -> pe.Obs | None:
    """r^2 F is linear in r^2 between two distances, if F = sigma + e / r^2."""
    for near, far in pairwise(static.force):
        low, high = static.coupling(near), static.coupling(far)
        if low.value < level <= high.value:
            a, b = static.improved[near] ** 2, static.improved[far] ** 2
            return with_error(np.sqrt(a + (b - a) * (level - low) / (high - low)))
    return None


def fitted_distances(static: Static, wanted: Times | None) -> list[int]:
    """The r of the forces to fit."""
    known = list(static.force)
    if wanted:
        chosen = list(range(wanted[0] + 1, wanted[1] + 1))
        if len(chosen) < 2 or not set(chosen) <= set(known):
            raise AnalysisError(f"--distances needs three or more, from 1 to {max(known)}")
        return chosen
    far = [r for r in known if static.coupling(r).value > LEAST_FITTED]
    return [r for r in known if far and r >= min(far[0], known[-1] - 1)]


def string_fit(static: Static, distances: list[int]) -> tuple[dict[str, pe.Obs], Quality]:
    """F = sigma + e / r^2, which is linear in both."""
    forces = [static.force[r] for r in distances]
    basis = np.array([[1, static.improved[r] ** -2] for r in distances])
    weights = np.array([1 / force.dvalue for force in forces])
    sigma, e = (np.linalg.pinv(basis * weights[:, None]) * weights) @ np.array(forces)
    found = {"sigma": sigma, "e": e}
    if sigma.value > 0 and e.value < LEVELS["r0"]:
        found |= {"sqrt(sigma)": np.sqrt(sigma), "r0 (fit)": np.sqrt((LEVELS["r0"] - e) / sigma)}
    quality = quality_of(forces, list(basis @ np.array([sigma, e])), 2)
    return {name: with_error(value) for name, value in found.items()}, quality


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


def report(results: Results, request: Request, plot: Path | None) -> Findings:
    effective, numbers = effective_potentials(results)
    c1 = rectangle_weight(results.couplings()) if request.c1 is None else request.c1
    improved = dict(enumerate(improved_distances(len(effective), c1), 1))
    nearest, force = force_near_r0(effective, improved)
    times = (request.times[0], request.times[1] - 1) if request.times else automatic_times(force)
    if times[0] > times[1] or times[0] not in force:
        raise AnalysisError(f"--fit needs two or more times, the first from 1 to {max(force)}")
    tested = times[0], min(times[1], max(force))
    mean, quality = plateaus.constant_fit(force, tested)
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
        labels = [("r / a", "a V(r)"), ("$r_I$ / a", "$r^2 F(r)$")]
        labels += [("t / a", "effective a V, for each r"), ("t / a", "effective force, $a^2 F$")]
        with grid(plot, estimates.tally(numbers), labels) as cells:
            draw_bars(cells[0], list(static.potential), list(static.potential.values()))
            draw_coupling(cells[1], static, scales)
            draw_potentials(cells[2], effective, static, times)
            name = f"r = {nearest - 1} to {nearest}"
            plateaus.draw(
                cells[3], force, 0.5, mean, (tested[0], tested[1] + 1), name, quality.flaw
            )
            plateaus.write_quality(cells[3], quality)
    return {
        **found,
        **quality.findings(span),
        "potential": rows,
        "effective_force": by_time(force, numbers, 0.5),
        **scale_findings(spacing),
    }
