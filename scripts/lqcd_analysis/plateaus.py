"""Choosing the times at which an effective mass is flat, and drawing it."""

from collections.abc import Sequence

import numpy as np
import pyerrors as pe
from matplotlib.axes import Axes

from .results import AnalysisError, with_error

MOST_NOISE = 0.15  # the relative error at which the signal counts as lost


def points_of(effective: pe.Corr, end: int) -> dict[int, pe.Obs]:
    """Those that are defined, from 1 up to but not including `end`."""
    defined = {t: with_error(effective[t]) for t in range(1, end) if effective[t] is not None}
    return {t: y for t, y in defined.items() if np.isfinite(y.value) and 0 < y.dvalue < np.inf}


def weighted_mean(points: Sequence[pe.Obs]) -> pe.Obs:
    weights = np.array([point.dvalue**-2 for point in points])
    return with_error(sum(weights / weights.sum() * points))


def plateau_times(points: dict[int, pe.Obs]) -> tuple[int, int]:
    """It ends where the noise takes over. It begins one time after the first point that agrees,
    within 1.5 errors, with the mean of all later ones."""
    if not points:
        raise AnalysisError("there is no signal")
    first = last = min(points)
    typical = np.median([abs(point.value) for point in points.values()])
    while last + 1 in points and (last == first or points[last + 1].dvalue < MOST_NOISE * typical):
        last += 1
    while first < last - 1:
        rest = weighted_mean([points[t] for t in range(first + 1, last + 1)])
        excess = with_error(points[first] - rest)
        first += 1
        if abs(excess.value) < 1.5 * excess.dvalue:
            break
    return first, last


def draw(
    axes: Axes,
    points: dict[int, pe.Obs],
    offset: float,
    fit: pe.Obs,
    times: tuple[int, int],
    name: str,
) -> None:
    """Points that are much noisier than the fit's value are left out."""
    shown = {t: y for t, y in points.items() if y.dvalue < max(abs(fit.value) / 3, 9 * fit.dvalue)}
    bars = axes.errorbar(
        [t + offset for t in shown],
        [y.value for y in shown.values()],
        [y.dvalue for y in shown.values()],
        fmt="o",
        markersize=3.5,
        capsize=2,
        label=f"{name}: {fit}",
    )
    colour = bars.lines[0].get_color()
    axes.fill_between(
        times, fit.value - fit.dvalue, fit.value + fit.dvalue, color=colour, alpha=0.3
    )
    axes.plot(times, [fit.value] * 2, color=colour, linewidth=1)
    axes.xaxis.get_major_locator().set_params(integer=True)
