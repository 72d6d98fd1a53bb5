"""The Polyakov loop of a run's history, and its susceptibilities."""

import math
from collections.abc import Sequence
from pathlib import Path

import numpy as np
import pyerrors as pe

from . import estimates, history
from .estimates import Numbers, Series, Weights, observable, with_error
from .findings import Findings, ensemble_name, entry
from .history import Replica
from .messages import AnalysisError, notice
from .pictures import panels
from .results import Selection
from .reweighting import find_factors
from .runs import POLYAKOV


def with_loops(replica: Replica) -> Replica:
    """Older releases did not record them."""
    run, kept = replica
    has_loop = np.isfinite(run.columns[POLYAKOV[0]])
    if not (kept & has_loop).any():
        raise AnalysisError(f"{run.origin.path} has no Polyakov loops after thermalising")
    if lacking := int(np.sum(kept & ~has_loop)):
        notice(f"{run.origin.path}: {lacking} trajectories have no Polyakov loop, and are left out")
    return Replica(run, kept & has_loop)


def loops_of(
    replicas: dict[str, Replica], selection: Selection
) -> tuple[dict[str, Series], Numbers, Weights]:
    weights = None
    if factors := find_factors(selection.reweighting, [r.run.origin for r in replicas.values()]):
        (real, numbers, weights), (imaginary, *_) = (
            history.reweighted_series(replicas, name, factors) for name in POLYAKOV
        )
        notice(factors.summary(np.asarray(weights)))
    else:
        (real, numbers), (imaginary, _) = (history.finite_series(replicas, n) for n in POLYAKOV)
    return {"|L|": np.hypot(real, imaginary), "Re L": real, "Im L": imaginary}, numbers, weights


def susceptibility(values: Series, numbers: Numbers, weights: Weights, volume: int) -> pe.Obs:
    """V (<x^2> - <x>^2). To first order, the error of the mean does not enter."""
    squares = (values - float(np.average(values, weights=weights))) ** 2
    return with_error(volume * observable(squares, numbers, weights))


def draw(replicas: dict[str, Replica], path: Path) -> None:
    with panels(path, "Polyakov loop", "trajectory", "|L|", "phase of L / pi") as column:
        for name, (run, _) in replicas.items():
            loop = run.columns[POLYAKOV[0]] + 1j * run.columns[POLYAKOV[1]]
            x, label = run.columns["trajectory"], name if len(replicas) > 1 else ""
            column[0].plot(x, abs(loop), ".-", linewidth=0.6, markersize=2, label=label)
            column[1].plot(x, np.angle(loop) / np.pi, ".", markersize=2)
        column[1].set_ylim(-1.05, 1.05)
        for axes in column:
            history.shade_left_out(axes, replicas)


def report(directories: Sequence[Path], selection: Selection, plot: Path | None) -> Findings:
    replicas = {name: with_loops(r) for name, r in history.load(directories, selection).items()}
    extents = next(iter(replicas.values())).run.origin.ensemble["extents"]
    volume = math.prod(map(int, extents.split("x")[:3]))
    parts, numbers, weights = loops_of(replicas, selection)
    if not any(values.any() for values in parts.values()):
        raise AnalysisError(
            "the Polyakov loop is 0 throughout, as on a lattice with open boundaries"
        )
    table = {name: observable(values, numbers, weights) for name, values in parts.items()}
    table |= {f"chi {n}": susceptibility(x, numbers, weights, volume) for n, x in parts.items()}
    estimates.voice_doubts({name: value for name, value in table.items() if value.value})
    print(f"Polyakov loop on {estimates.tally(numbers, 'trajectories')}, of {volume} spatial sites")
    print(f"{'':10} {'mean':>12} {'error':>12} {'tau':>6}")
    for name, value in table.items():
        print(f"{name:10} {value.value:12.6g} {value.dvalue:12.3g} {estimates.tau_of(value):6.1f}")
    if plot:
        draw(replicas, plot)
    return {
        "ensemble": ensemble_name([replica.run.origin for replica in replicas.values()]),
        "trajectories": estimates.count(numbers),
        "means": {name: entry(value, numbers) for name, value in table.items()},
    }
