"""Means and errors over the replicas of an ensemble, by the Gamma method.

That is U. Wolff, hep-lat/0306017, as in pyerrors. It is given each replica's values in their order,
and not their numbers: it would take the least step as its unit, find no pairs at that distance, and
close its window at once. Any numbering is right, since the variance of a mean is the sum of the
covariances of all pairs, and the window has only to reach the pairs that are correlated. A short
and dense stretch would escape it, so `numbering.thinned` comes first.
"""

from collections.abc import Callable, Mapping, Sequence
from typing import NamedTuple

import numpy as np
import pyerrors as pe
from numpy.typing import NDArray
from scipy import stats

from .messages import AnalysisError, listed, notice

Series = NDArray[np.float64]
Numbers = Mapping[str, Sequence[int]]  # of each chain; values are one chain after the other
Weights = Series | None  # the reweighting factor of each value

ENSEMBLE = "ensemble"
LEAST_SAMPLES = 5  # of a replica, that pyerrors takes
LEAST_INDEPENDENT = 20  # N / (2 tau), below which tau tends to come out too small
LEAST_AGREEMENT = 0.002  # a p-value


class Estimate(NamedTuple):
    mean: float
    error: float
    tau: float  # the integrated autocorrelation time; 1/2 for independent values
    size: int


def count(numbers: Numbers) -> int:
    return sum(map(len, numbers.values()))


def tally(numbers: Numbers, unit: str = "configurations") -> str:
    parts = ", ".join(f"{len(own)} of {chain}" for chain, own in numbers.items())
    return f"{count(numbers)} {unit}" + (f": {parts}" if len(numbers) > 1 else "")


def too_short(numbers: Numbers) -> list[str]:
    """The chains to leave out, which is none if all are short."""
    short = [chain for chain, own in numbers.items() if len(own) < LEAST_SAMPLES]
    return short if len(short) < len(numbers) else []


def with_error(value: pe.Obs) -> pe.Obs:
    value.gamma_method()
    return value


def replica_names(size: int) -> list[str]:
    return [f"{ENSEMBLE}|r{k}" for k in range(size)]


def from_deviations(mean: float, deviations: Sequence[Series]) -> pe.Obs:
    """They stay deviations from the common mean, as in Wolff's paper. Left to itself, pyerrors
    subtracts each replica's own, which hides any mode that is slower than a replica is long."""
    names = replica_names(len(deviations))
    return pe.Obs(deviations, names, means=[0.0] * len(names)) + mean


def deviations_of(value: pe.Obs) -> list[Series]:
    return [value.deltas[name] for name in replica_names(len(value.deltas))]


def observable(values: Series, numbers: Numbers, weights: Weights = None) -> pe.Obs:
    """<w O> / <w>. Only those on the same numbers may be combined; `on_common_blocks` is for the
    others. pyerrors' `reweight` would subtract each replica's own mean."""
    sizes = [len(own) for own in numbers.values()]
    if min(sizes) < LEAST_SAMPLES:
        where = ", in a replica" if len(sizes) > 1 else ""
        raise AnalysisError(f"errors need {LEAST_SAMPLES} configurations, not {min(sizes)}{where}")
    mean = float(values.mean() if np.ptp(values) else values[0])  # no error from rounding
    if weights is not None:
        shift = observable(weights * (values - mean), numbers) / observable(weights, numbers)
        return with_error(mean + shift)
    return with_error(from_deviations(mean, np.split(values - mean, np.cumsum(sizes)[:-1])))


def on_common_blocks(*parts: tuple[pe.Obs, Numbers]) -> list[pe.Obs]:
    """The same observables, with their deviations summed over blocks of trajectories that are as
    long as the widest spacing. They can then be combined, with all their correlations."""
    chains = list(dict.fromkeys(chain for _, numbers in parts for chain in numbers))
    widths, blocks = {}, {}
    for chain in chains:
        lists = [numbers[chain] for _, numbers in parts if chain in numbers]
        widths[chain] = max(int(np.median(np.diff(own))) for own in lists)
        blocks[chain] = np.unique(np.concatenate(lists) // widths[chain])

    def blocked(value: pe.Obs, numbers: Numbers) -> pe.Obs:
        sums = {chain: np.zeros(max(len(blocks[chain]), LEAST_SAMPLES)) for chain in chains}
        for (chain, own), deviations in zip(numbers.items(), deviations_of(value), strict=True):
            places = np.searchsorted(blocks[chain], np.array(own) // widths[chain])
            np.add.at(sums[chain], places, deviations)
        weight = sum(map(len, sums.values())) / count(numbers)
        result = from_deviations(value.value, [weight * own for own in sums.values()])
        for name, prior in value.covobs.items():  # a fit's prior has no deviations
            result += pe.cov_Obs(0.0, prior.errsq(), name)
        return result

    return [blocked(value, numbers) for value, numbers in parts]


def tau_of(value: pe.Obs) -> float:
    return float(value.e_tauint[ENSEMBLE])


def freedom_of(value: pe.Obs) -> float:
    """The degrees of freedom of its squared error, whose relative variance is 2 (2 W + 1) / N."""
    return float(value.N / (2 * value.e_windowsize[ENSEMBLE] + 1))


def agreement(value: pe.Obs) -> float:
    """The p-value of the replicas' scatter. A short replica's own error may be much too small, so
    each has at least the error that all together imply for its length."""
    replicas = deviations_of(value)
    if len(replicas) == 1 or not value.dvalue:
        return 1.0
    within = with_error(pe.Obs(replicas, replica_names(len(replicas))))
    bias = 1 + len(replicas) / freedom_of(within)  # from subtracting each replica's own mean
    least = max(within.dvalue, 1e-9 * value.dvalue) ** 2 * within.N * bias
    # The window of a short chain is too noisy to give the freedom alone.
    freedom = max(freedom_of(within), within.N / (4 * tau_of(within)))
    own = [with_error(pe.Obs([one], [ENSEMBLE])).dvalue ** 2 for one in replicas]
    weights = 1 / np.maximum(own, [least / len(one) for one in replicas])
    means = np.array([one.mean() for one in replicas])
    chi2 = weights @ (means - np.average(means, weights=weights)) ** 2
    return float(stats.f.sf(chi2 / (len(means) - 1), len(means) - 1, freedom))


def voice_doubts(values: Mapping[str, pe.Obs]) -> None:
    """Notices for the results whose errors cannot be taken at face value."""
    doubts: dict[str, Callable[[pe.Obs], bool]] = {
        "an error of 0 means only that this never changed": lambda v: not v.dvalue,
        f"with fewer than {LEAST_INDEPENDENT} independent values, the error may be too small": (
            lambda v: v.dvalue > 0 and v.N / (2 * tau_of(v)) < LEAST_INDEPENDENT
        ),
        "the replicas disagree, and may not be thermalised or of one ensemble": (
            lambda v: agreement(v) < LEAST_AGREEMENT
        ),
    }
    for doubt, applies in doubts.items():
        if names := [name for name, value in values.items() if applies(value)]:
            notice(f"{listed(names)}: {doubt}")


def estimate(values: Series, numbers: Numbers, weights: Weights = None) -> Estimate:
    """Very few values are taken as independent."""
    unit = float(abs(values).max()) or 1.0  # or else squares might leave the range of a double
    if min(map(len, numbers.values())) < LEAST_SAMPLES:
        centre = float(np.average(values, weights=weights))
        scatter = (values - centre) / unit * (1 if weights is None else weights / weights.mean())
        error = stats.sem(scatter) if np.ptp(values) else 0 if len(values) > 1 else np.nan
        return Estimate(centre, float(error * unit), 0.5, len(values))
    mean = observable(values / unit, numbers, weights)
    return Estimate(mean.value * unit, mean.dvalue * unit, tau_of(mean), len(values))


def voice_doubts_of_means(series: Mapping[str, tuple[Series, Numbers, Weights]]) -> None:
    """The same for what `estimate` gives."""
    few = [name for name, own in series.items() if min(map(len, own[1].values())) < LEAST_SAMPLES]
    if few:
        notice(f"{listed(few)}: so few values are taken as independent; errors may be too small")
    voice_doubts(
        {
            name: observable(values / (abs(values).max() or 1), numbers, weights)
            for name, (values, numbers, weights) in series.items()
            if name not in few
        }
    )
