"""The bare chiral condensate of one flavour, and its susceptibility.

With the canonical operator M and its mass m, sigma = d ln det M / dm / V on a configuration. Then
d <sigma> / dm = Nf chi_disc + chi_conn, where chi_disc = V (<sigma^2> - <sigma>^2) and
chi_conn = <d sigma / dm>."""

import math
from functools import partial
from pathlib import Path

import h5py
import numpy as np
import pyerrors as pe

from . import estimates
from .boundaries import bulk, is_open
from .chiral import refuse_chiral
from .estimates import Series, observable
from .files import member
from .findings import Findings
from .means import print_means
from .messages import AnalysisError, notice
from .origins import Facts
from .pictures import draw_chains, panels
from .quarks import is_staggered, parameters_of, quarks_with, sea_flavours
from .results import Results, Sample

GROUP = "quark_loops"


def traces(group: h5py.Group, quark: Facts) -> Series:
    """[noise, t] of tr (dM/dm) M^-1. M is D / (2 kappa), and a staggered D has several tastes. The
    mass of a twisted quark is |mu|, and the imaginary part cancels against its partner's."""
    loops = group["loops"][:]
    if is_staggered(quark):
        return np.asarray(loops[:, 0].real / quark["tastes"])
    gammas = group["loops"].attrs["gammas"].split()
    if loops.ndim == 5:  # half of the trace with tau3
        loops = (loops[:, 0, 0] - loops[:, 1, 1]) / 2
    if not quark["mu"]:
        return np.asarray(2 * quark["kappa"] * loops[:, gammas.index("Identity")].real)
    twisted = 1j * np.sign(quark["mu"]) * loops[:, gammas.index("Gamma5")]
    return np.asarray(2 * quark["kappa"] * twisted.real)


def connected(group: h5py.Group, quark: Facts) -> float | None:
    """-tr ((dM/dm) M^-1)^2. A doublet would need tau3 in it."""
    name, sign = ("squared_gamma5", 1) if quark.get("mu") else ("squared", -1)
    if name not in group or "epsilon" in quark:
        return None
    norm = 1 / quark["tastes"] if is_staggered(quark) else (2 * quark["kappa"]) ** 2
    return float(sign * norm * group[name][:].real.mean())


def read(
    file: h5py.File, name: str, margin: int | None, space: int, tastes: int
) -> tuple[Series, Facts] | None:
    """sigma, the variance of its noise, and chi_conn."""
    if name not in member(file, GROUP, []):
        return None
    group, quark = file[GROUP][name], parameters_of(file, name) | {"tastes": tastes}
    refuse_chiral([quark], f"{file.filename}: the condensate of {name}")
    if "epsilon" in quark and not quark["mu"]:
        raise AnalysisError(f"{file.filename}: the condensate of the doublet {name} needs mu")
    each = traces(group, quark)
    if len(each) < 2:
        raise AnalysisError(f"{file.filename}: the loops of {name} need two noise vectors")
    slices = bulk(each.shape[1], margin) if is_open(file) else None
    sigmas = (each[:, slices] if slices else each).mean(1) / space
    square = connected(group, quark)
    row = [sigmas.mean(), sigmas.var(ddof=1) / len(sigmas), (square or 0) / space / each.shape[1]]
    return np.array(row), quark | {"slices": slices, "connected": square is not None}


def disconnected(sample: Sample, sigma: pe.Obs, volume: int) -> pe.Obs:
    """The mean product of two different noise vectors is the square of the mean less the variance
    of its noise. Likewise <sigma>^2 is too large by its squared error."""
    means, noise, _ = sample.values.T
    products = observable((means - sigma.value) ** 2 - noise, sample.numbers, sample.weights)
    return volume * (products + sigma.dvalue**2)


def means_of(results: Results, name: str, sample: Sample) -> dict[str, pe.Obs]:
    numbers, rows, quark, weights = sample
    table = {"condensate": observable(rows[:, 0], numbers, weights)}
    if quark["slices"]:
        notice(f"{name}: the susceptibility sums over all times, so an open lattice has none")
        return table
    table["chi_disc"] = disconnected(sample, table["condensate"], math.prod(results.extents()))
    if quark["connected"]:
        table["chi_conn"] = observable(rows[:, 2], numbers, weights)
        flavours = sea_flavours(results.couplings(), name, quark)
        if flavours and (quark.get("mu") or quark.get("clover") != "exponential"):
            print(f"chi = {flavours} chi_disc + chi_conn")
            table["chi"] = flavours * table["chi_disc"] + table["chi_conn"]
    return table


def report(results: Results, wanted: list[str] | None, plot: Path | None) -> Findings:
    space, margin = math.prod(results.extents()[:3]), results.selection.margin
    tastes = 4 if results.dimensions() == 4 else 2
    samples = {
        name: results.read(
            f"the loops of {name}",
            partial(read, name=name, margin=margin, space=space, tastes=tastes),
        )
        for name in quarks_with(results, GROUP, wanted)
    }
    found = {}
    for name, sample in samples.items():
        print(f"{name} on {estimates.tally(sample.numbers)}: bare, per flavour, in lattice units")
        if slices := sample.facts["slices"]:
            print(f"from the time slices {slices[0]} to {slices[-1]} of an open lattice")
        found[name] = print_means(means_of(results, name, sample), sample.numbers)
    if plot:
        with panels(plot, "chiral condensate", "configuration", *samples) as column:
            for axes, sample in zip(column, samples.values(), strict=True):
                draw_chains(axes, sample.values[:, 0], sample.numbers)
    return {"quarks": found}
