"""The topological susceptibility, from the charge of the gradient flow."""

import math
from pathlib import Path

import h5py
import numpy as np
import pyerrors as pe

from . import estimates, scale
from .estimates import Series, observable, with_error
from .findings import Findings
from .means import print_means
from .messages import AnalysisError, notice
from .origins import Facts
from .pictures import draw_chains, grid
from .results import Results
from .scale import HBAR_C, Flows


def step_at(flows: Flows, time: float | None) -> int:
    if time is None:
        return len(flows.t) - 1
    if time > flows.t[-1] * (1 + 1e-9):
        raise AnalysisError(f"--time is not within the flow, which ends at t = {flows.t[-1]:g}")
    return int(np.argmin(abs(flows.t - time)))


def summed_correlation(charges: Series, reach: int) -> Series:
    """sum_{|d| <= reach} q(x0) q(x0 + d) for each configuration, where each d is averaged over all
    its pairs of time slices; Bruno, Schaefer and Sommer, arXiv:1406.5363."""
    size = charges.shape[1]
    pairs = [np.mean(charges[:, : size - d] * charges[:, d:], axis=1) for d in range(reach + 1)]
    return np.asarray(2 * np.sum(pairs, axis=0) - pairs[0])


def in_bulk(results: Results, slices: range, step: int, reach: int | None) -> pe.Obs:
    """chi times the spatial volume. The charge of the bulk alone would also count what its two
    faces cut through."""

    def read(file: h5py.File) -> tuple[Series, Facts] | None:
        return (
            (file["flow/slices/Q"][step, slices.start : slices.stop], {})
            if "flow" in file
            else None
        )

    reach = len(slices) // 2 if reach is None else reach
    if reach >= len(slices):
        raise AnalysisError(f"--reach must be less than the bulk's {len(slices)} time slices")
    numbers, charges, _, weights = results.read("the flow", read)
    print(f"from the time slices {slices[0]} to {slices[-1]}, at distances up to {reach}")
    return observable(summed_correlation(charges, reach), numbers, weights)


def in_physical_units(
    results: Results, flows: Flows, chi: pe.Obs, sqrt_t0_fm: float
) -> tuple[dict[str, pe.Obs], str]:
    """With the mark of t0."""
    try:
        t0 = scale.checked_t0(results, flows)
    except AnalysisError as error:
        notice(str(error))
        return {}, ""
    found = {"t0^2 chi": with_error(t0.value**2 * chi)}
    if flows.colours == 3 and chi.value > 0:
        found["chi^(1/4) / MeV"] = with_error(found["t0^2 chi"] ** 0.25 * HBAR_C / sqrt_t0_fm)
        print(f"MeV are for sqrt(t0) = {sqrt_t0_fm} fm")
    return found, t0.flaw


def doubt_sampling(flows: Flows, charges: Series, mean: pe.Obs) -> None:
    is_frozen = not flows.slices and not np.ptp(np.rint(charges))
    if is_frozen or abs(mean.value) > 3 * mean.dvalue:
        notice("Q does not scatter about 0: the topology may be frozen, which makes chi wrong")


def draw(flows: Flows, charges: Series, title: str, path: Path) -> None:
    with grid(path, title, [("configuration", "Q"), ("Q", "configurations")]) as (left, right):
        draw_chains(left, charges, flows.numbers)
        most = math.ceil(abs(charges).max())
        right.hist(charges, np.arange(-most - 0.5, most + 0.6, 1 / 3 if most < 6 else 1))


def report(
    results: Results, time: float | None, reach: int | None, sqrt_t0_fm: float, plot: Path | None
) -> Findings:
    flows, extents = scale.load(results), results.extents()
    step = step_at(flows, time)
    charges = flows.charge[:, step]
    title = f"topological charge at t = {flows.t[step]:g} on {estimates.tally(flows.numbers)}"
    mean, square = (observable(charges**n, flows.numbers, flows.weights) for n in (1, 2))
    print(title)
    per_slice = in_bulk(results, flows.slices, step, reach) if flows.slices else square / extents[3]
    table = {"Q": mean, "Q^2": square, "chi": with_error(per_slice / math.prod(extents[:3]))}
    doubt_sampling(flows, charges, mean)
    physical, flaw = in_physical_units(results, flows, table["chi"], sqrt_t0_fm)
    found = print_means(table | physical, flows.numbers, dict.fromkeys(physical, flaw))
    if plot:
        draw(flows, charges, title, plot)
    return {"flow_time": flows.t[step], **found}
