"""Effective masses and fits of the lowest state of a correlator."""

from enum import Enum, auto
from typing import Any

import autograd.numpy as anp
import numpy as np
import pyerrors as pe

from . import plateaus
from .estimates import with_error
from .messages import AnalysisError, listed
from .plateaus import Points, Times
from .quality import Quality, quality_of

# The logarithm of a m' - a m for the parity partner, and its width. A weak prior keeps the fit
# defined where the partner is too faint to be seen; Lepage et al., hep-lat/0110175.
LOG_GAP, LOG_GAP_WIDTH = float(np.log(0.3)), 1.5


class Shape(Enum):
    EXPONENTIAL = auto()
    COSH = auto()
    OSCILLATING = auto()  # a cosh, and (-1)^t times that of a heavier state

    @property
    def parameters(self) -> int:
        return 4 if self is Shape.OSCILLATING else 2


def mass_between(corr: pe.Corr, early: int, late: int, shape: Shape) -> pe.Obs | None:
    """That of the one state which passes through both times, if there is one."""
    if corr[early] is None or corr[late] is None or corr[early].value * corr[late].value <= 0:
        return None
    fall = np.log(corr[early] / corr[late])
    if shape is Shape.EXPONENTIAL:
        return fall / (late - early)
    if fall.value <= 0:
        return None
    far, near = corr.T / 2 - early, corr.T / 2 - late

    def mismatch(m: Any, fall: Any) -> Any:
        return anp.logaddexp(m * far, -m * far) - anp.logaddexp(m * near, -m * near) - fall

    # The first term is the root for a heavy state, and the second for a light one.
    guess = max(fall.value / (far - near), np.sqrt(2 * fall.value / (far**2 - near**2)))
    return abs(pe.find_root(fall, mismatch, guess=guess))


def effective_masses(corr: pe.Corr, shape: Shape, last: int) -> Points:
    """Between t and t + 1. An oscillation nearly cancels in the mean of even and odd times."""
    if shape is not Shape.OSCILLATING:
        return plateaus.usable({t: mass_between(corr, t, t + 1, shape) for t in range(1, last)})
    wide = {t: m for t in range(last - 1) if (m := mass_between(corr, t, t + 2, shape)) is not None}
    return plateaus.usable({t: (wide[t - 1] + wide[t]) / 2 for t in wide if t - 1 in wide})


def automatic_times(effective: Points, shape: Shape, far_boundary: int | None) -> Times:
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
        return max(min(effective), min(first, last + 2 - shape.parameters)), last + 2
    return first, last + 1


def require_fit_range(corr: pe.Corr, times: Times, shape: Shape, last: int) -> None:
    x = range(times[0], times[1] + 1)
    if len(x) < shape.parameters or x[0] < 1 or x[-1] > last or any(corr[t] is None for t in x):
        first = next(t for t in range(1, corr.T) if corr[t] is not None)
        holes = [t for t in range(first, last + 1) if corr[t] is None]
        raise AnalysisError(
            f"a fit needs {shape.parameters} or more reliable times from {first} to {last}"
            + (f", without {listed(holes)}" if holes else "")
        )


def fit_state(corr: pe.Corr, times: Times, shape: Shape, guess: float) -> tuple[pe.Obs, Quality]:
    """An uncorrelated fit, whose error still allows for all correlations."""
    first, last = times
    x = np.arange(first, last + 1)

    def state(m: Any, t: Any) -> Any:
        backward = 0 if shape is Shape.EXPONENTIAL else anp.exp(m * (first + t - corr.T))
        return anp.exp(m * (first - t)) + backward

    def model(p: Any, t: Any) -> Any:
        if shape is not Shape.OSCILLATING:
            return p[0] * state(p[1], t)
        return p[0] * state(p[1], t) + (-1.0) ** t * p[2] * state(p[1] + anp.exp(p[3]), t)

    y = [with_error(corr[t] / corr[first].value) for t in x]
    prior = with_error(pe.cov_Obs(LOG_GAP, LOG_GAP_WIDTH**2, "partner"))
    fit = pe.least_squares(
        x,
        y,
        model,
        priors={3: prior} if shape is Shape.OSCILLATING else None,
        silent=True,
        initial_guess=[1, guess, 0, LOG_GAP][: shape.parameters],
    )
    fitted = [model(fit.fit_parameters, int(t)) for t in x]
    mass = fit[1] if shape is Shape.EXPONENTIAL else abs(fit[1])  # a cosh is even in it
    return with_error(mass), quality_of(y, fitted, shape.parameters)
