"""Effective masses, and fits of the lowest states of a correlator."""

from collections.abc import Callable
from enum import Enum, auto
from typing import Any, NamedTuple

import autograd.numpy as anp
import numpy as np
import pyerrors as pe

from . import plateaus
from .estimates import with_error
from .messages import AnalysisError, listed
from .plateaus import Points, Times
from .quality import Quality, quality_of

# The logarithm of a m' - a m for a second state, and its width. A weak prior keeps the fit
# defined where that state is too faint to be seen; Lepage et al., hep-lat/0110175.
PARTNER_GAP, EXCITED_GAP = (float(np.log(0.3)), 1.5), (float(np.log(0.5)), 1.0)


class Shape(Enum):
    EXPONENTIAL = auto()
    COSH = auto()
    OSCILLATING = auto()  # a cosh, and (-1)^t times that of a heavier state


class Model(NamedTuple):
    """p0 state(p1), and perhaps (+-1)^t p2 state(p1 + exp(p3))."""

    shape: Shape
    extent: int
    has_excited: bool = False

    @property
    def parameters(self) -> int:
        return 4 if self.has_excited or self.shape is Shape.OSCILLATING else 2

    def state(self, m: Any, t: Any, first: int = 0) -> Any:
        """It is near 1 at the time `first`."""
        forward = anp.exp(m * (first - t))
        is_cosh = self.shape is not Shape.EXPONENTIAL
        return forward + anp.exp(m * (first + t - self.extent)) if is_cosh else forward

    def value(self, p: Any, t: Any, first: int) -> Any:
        ground = p[0] * self.state(p[1], t, first)
        if self.parameters == 2:
            return ground
        sign = (-1.0) ** t if self.shape is Shape.OSCILLATING else 1.0
        return ground + sign * p[2] * self.state(p[1] + anp.exp(p[3]), t, first)


class Fit(NamedTuple):
    model: Model
    times: Times
    parameters: list[pe.Obs]
    unit: float  # of the amplitudes
    quality: Quality

    @property
    def mass(self) -> pe.Obs:
        mass = self.parameters[1]  # a cosh is even in it
        return with_error(mass if self.model.shape is Shape.EXPONENTIAL else abs(mass))

    @property
    def excited(self) -> pe.Obs | None:
        p = self.parameters
        return with_error(p[1] + np.exp(p[3])) if self.model.has_excited else None

    def value(self, t: int) -> pe.Obs:
        return self.unit * self.model.value(self.parameters, t, self.times[0])

    def ground(self, t: int) -> pe.Obs:
        amplitude, mass, *_ = self.parameters
        return self.unit * amplitude * self.model.state(mass, t, self.times[0])

    def effective_curve(self) -> dict[int, float]:
        """The effective masses of the fitted function."""
        values = [self.value(t) if t >= self.times[0] else None for t in range(self.model.extent)]
        shape, extent = self.model.shape, self.model.extent
        each = {t: mass_between(values, extent, t, t + 1, shape) for t in range(*self.times)}
        return {t: mass.value for t, mass in each.items() if mass is not None}


def mass_between(corr: Any, extent: int, early: int, late: int, shape: Shape) -> pe.Obs | None:
    """That of the one state which passes through both times, if there is one."""
    if corr[early] is None or corr[late] is None or corr[early].value * corr[late].value <= 0:
        return None
    fall = np.log(corr[early] / corr[late])
    if shape is Shape.EXPONENTIAL:
        return fall / (late - early)
    if fall.value <= 0:
        return None
    far, near = extent / 2 - early, extent / 2 - late

    def mismatch(m: Any, fall: Any) -> Any:
        return anp.logaddexp(m * far, -m * far) - anp.logaddexp(m * near, -m * near) - fall

    # The first term is the root for a heavy state, and the second for a light one.
    guess = max(fall.value / (far - near), np.sqrt(2 * fall.value / (far**2 - near**2)))
    return abs(pe.find_root(fall, mismatch, guess=guess))


def effective_masses(corr: pe.Corr, shape: Shape, last: int) -> Points:
    """Between t and t + 1. An oscillation nearly cancels in the mean of even and odd times."""
    if shape is not Shape.OSCILLATING:
        times = range(1, last)
        return plateaus.usable({t: mass_between(corr, corr.T, t, t + 1, shape) for t in times})
    each = {t: mass_between(corr, corr.T, t, t + 2, shape) for t in range(last - 1)}
    wide = {t: mass for t, mass in each.items() if mass is not None}
    return plateaus.usable({t: (wide[t - 1] + wide[t]) / 2 for t in wide if t - 1 in wide})


def plateau_of(effective: Points, shape: Shape, far_boundary: int | None) -> Times:
    """At the distance d from an open boundary, a state goes as sinh(m d), which raises its
    effective mass by 2 m exp(-2 m d); Luescher and Schaefer, arXiv:1206.2809."""
    if not effective:
        raise AnalysisError("there is no signal")
    typical = np.median([abs(mass.value) for mass in effective.values()])
    clear = {t for t, mass in effective.items() if mass.dvalue < plateaus.MOST_NOISE * typical}
    if far_boundary is not None:
        rise = {t: 2 * typical * np.exp(-2 * typical * (far_boundary - t - 1)) for t in clear}
        clear = {t for t in clear if rise[t] < effective[t].dvalue / 2}
    first, last = plateaus.plateau_times(effective, clear)
    if shape is Shape.OSCILLATING:
        return max(min(effective), min(first, last - 2)), last + 2
    return first, last + 1


def require_fit_range(corr: pe.Corr, times: Times, model: Model, last: int) -> None:
    x = range(times[0], times[1] + 1)
    if len(x) < model.parameters or x[0] < 1 or x[-1] > last or any(corr[t] is None for t in x):
        first = next(t for t in range(1, corr.T) if corr[t] is not None)
        holes = [t for t in range(first, last + 1) if corr[t] is None]
        raise AnalysisError(
            f"a fit needs {model.parameters} or more reliable times from {first} to {last}"
            + (f", without {listed(holes)}" if holes else "")
        )


def starting_point(y: list[pe.Obs], times: Times, model: Model, mass: float) -> list[float]:
    """For two states, the best of a grid of masses, since the amplitudes enter linearly."""
    if not model.has_excited:
        return [1, mass, 0, PARTNER_GAP[0]][: model.parameters]
    x, (centre, width) = np.arange(times[0], times[1] + 1), EXCITED_GAP
    values, errors = np.transpose([(point.value, point.dvalue) for point in y])

    def solved(m: float, gap: float) -> tuple[float, list[float]]:
        basis = np.transpose([model.state(own, x, x[0]) / errors for own in (m, m + np.exp(gap))])
        a, b = np.linalg.lstsq(basis, values / errors, rcond=None)[0]
        chi2 = np.sum((basis @ (a, b) - values / errors) ** 2) + ((gap - centre) / width) ** 2
        return chi2, [a, m, b, gap]

    gaps = centre + width * np.linspace(-1.5, 1.5, 13)
    return min(solved(m, gap) for m in mass * np.linspace(0.85, 1.05, 21) for gap in gaps)[1]


def fit_states(corr: pe.Corr, times: Times, model: Model, guess: float) -> Fit:
    """An uncorrelated fit, whose error still allows for all correlations."""
    x, unit = np.arange(times[0], times[1] + 1), corr[times[0]].value
    y = [with_error(corr[t] / unit) for t in x]
    name, (gap, width) = ("gap", EXCITED_GAP) if model.has_excited else ("partner", PARTNER_GAP)
    fit = pe.least_squares(
        x,
        y,
        lambda p, t: model.value([p[k] for k in range(model.parameters)], t, times[0]),
        priors={3: with_error(pe.cov_Obs(gap, width**2, name))} if model.parameters == 4 else None,
        silent=True,
        initial_guess=starting_point(y, times, model, guess),
    )
    fitted = [model.value(fit.fit_parameters, int(t), times[0]) for t in x]
    return Fit(model, times, fit.fit_parameters, unit, quality_of(y, fitted, model.parameters))


def first_good_fit(fit: Callable[[Times], Fit], times: Times, parameters: int) -> Fit:
    """The one that begins earliest and passes its test. If none does, the earliest is kept: to
    take the least bad of many would hide that there is no plateau."""
    first, last = times
    tried: list[Fit] = []
    for start in range(first, last - parameters + 1):
        try:
            tried.append(fit((start, last)))
        except Exception:  # pyerrors raises the base class if a fit does not converge
            continue
        if tried[-1].quality.is_good:
            return tried[-1]
    return tried[0] if tried else fit(times)


def automatic_fit(corr: pe.Corr, model: Model, effective: Points, plateau: Times) -> Fit:
    """One state begins on the plateau or later. Two begin one time after the earliest good fit,
    since a third state may hide within the errors of its first point."""

    def fit(times: Times) -> Fit:
        require_fit_range(corr, times, model, plateau[1])
        return fit_states(corr, times, model, effective[plateau[0]].value)

    if not model.has_excited:
        return first_good_fit(fit, plateau, model.parameters)
    earliest = first_good_fit(fit, (min(effective), plateau[1]), model.parameters)
    first, last = earliest.times
    if not earliest.quality.is_good or last - first <= model.parameters:
        return earliest
    later = first_good_fit(fit, (first + 1, last), model.parameters)
    return later if later.quality.is_good else earliest
