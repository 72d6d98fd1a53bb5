"""Choosing the times at which an effective mass is flat, and drawing it."""

from collections.abc import Container, Sequence

import numpy as np
import pyerrors as pe
from matplotlib.axes import Axes

from .estimates import with_error
from .messages import AnalysisError, marked
from .quality import Quality, quality_of

Points = dict[int, pe.Obs]  # by time
Times = tuple[int, int]  # the first and the last

MOST_NOISE = 0.15  # the relative error at which the signal counts as lost


def usable(points: dict[int, pe.Obs | None]) -> Points:
    """Those that are defined and have an error."""
    defined = {t: with_error(y) for t, y in points.items() if y is not None}
    return {t: y for t, y in defined.items() if np.isfinite(y.value) and 0 < y.dvalue < np.inf}


def weighted_mean(points: Sequence[pe.Obs]) -> pe.Obs:
    weights = np.array([point.dvalue**-2 for point in points])
    return with_error(sum(weights / weights.sum() * points))


def constant_fit(points: Points, times: Times) -> tuple[pe.Obs, Quality]:
    first, last = times
    if first > last or not all(t in points for t in range(first, last + 1)):
        span = f" from {min(points)} to {max(points)}" if points else ", and there are none"
        raise AnalysisError(f"a fit needs reliable times{span}")
    plateau = [points[t] for t in range(first, last + 1)]
    mean = weighted_mean(plateau)
    return mean, quality_of(plateau, [mean] * len(plateau), 1)


def flat_times(points: Points, times: Times) -> Times:
    """They begin later, if only that makes a constant fit well."""
    later = ((first, times[1]) for first in range(*times))
    return next((own for own in later if constant_fit(points, own)[1].is_good), times)


def plateau_times(points: Points, clear: Container[int]) -> Times:
    """It ends before the first time that is not `clear` of noise. It begins one time after the
    first point that agrees, within 1.5 errors, with the mean of all later ones."""
    if not points:
        raise AnalysisError("there is no signal")
    first = last = min(points)
    while last + 1 in points and (last == first or last + 1 in clear):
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
    points: Points,
    offset: float,
    fit: pe.Obs,
    times: tuple[float, float],
    name: str,
    flaw: str,
) -> None:
    """Points that are much noisier than the fit's value are left out. A flawed fit is dashed."""
    shown = {t: y for t, y in points.items() if y.dvalue < max(abs(fit.value) / 3, 9 * fit.dvalue)}
    bars = axes.errorbar(
        [t + offset for t in shown],
        [y.value for y in shown.values()],
        [y.dvalue for y in shown.values()],
        fmt="o",
        markersize=3.5,
        capsize=2,
        label=marked(f"{name}: {fit}", flaw),
    )
    colour = bars.lines[0].get_color()
    band = {"facecolor": "none", "hatch": "xxx"} if flaw else {"facecolor": colour}
    low, high = fit.value - fit.dvalue, fit.value + fit.dvalue
    axes.fill_between(times, low, high, edgecolor=colour, alpha=0.3, **band)
    axes.plot(times, [fit.value] * 2, "--" if flaw else "-", color=colour, linewidth=1)
    axes.xaxis.get_major_locator().set_params(integer=True)


def zoom(axes: Axes, points: Points, fit: pe.Obs, times: Times) -> None:
    """Shows the fitted points and the two before them, with as much of their bars as is usual."""
    near = [y for t, y in points.items() if times[0] - 2 <= t <= times[1]] or [fit]
    usual = 2 * np.median([y.dvalue for y in near])
    ends = [y.value + side * min(y.dvalue, usual) for y in near for side in (-1, 1)]
    ends += [fit.value + side * 3 * fit.dvalue for side in (-1, 1)]
    if 0 < (room := 0.15 * np.ptp(ends)) < np.inf:
        axes.set_ylim(min(ends) - room, max(ends) + room)


def write_quality(axes: Axes, quality: Quality) -> None:
    if np.isfinite(quality.ratio):
        text = f"$\\chi^2$/exp = {quality.ratio:.2f}, p = {quality.p_value:.2f}"
        axes.set_title(text, loc="right", fontsize="small")


def draw_zoomed(
    axes: Axes, points: Points, fit: pe.Obs, times: Times, name: str, quality: Quality
) -> None:
    draw(axes, points, 0, fit, times, name, quality.flaw)
    zoom(axes, points, fit, times)
    write_quality(axes, quality)
