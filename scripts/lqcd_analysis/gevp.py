"""Energies from the generalised eigenvalue problem C(t) v = lambda(t) C(t0) v, where C is the
matrix of a hadron's smearings; Luescher and Wolff, Nucl. Phys. B339, 222, and Blossier et al.,
arXiv:0902.1265."""

from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pyerrors as pe
import scipy.linalg

from . import masses
from .channels import CHANNELS, Catalogue
from .correlators import Channel, Choice, Correlator, Groups, Hadron, load
from .estimates import Series, observable
from .findings import Findings
from .masses import Mass
from .messages import AnalysisError, listed, notice
from .plateaus import Times
from .results import Results
from .scale import Spacing

USUAL_REFERENCE = 2


class Request(NamedTuple):
    hadron: str
    basis: list[str] | None  # the smearings of the sources
    reference: int | None  # t0
    ranges: dict[int, Times]  # by level


def sink_like(source: str) -> str:
    return "local" if source == "gaussian0" else source


def basis_in(smearings: Sequence[str]) -> list[str]:
    """The point and Gaussian sources that have a sink like themselves."""
    sources = dict.fromkeys(smearing.split()[0] for smearing in smearings)
    usable = [s for s in sources if s.startswith("gaussian") or s == "local"]
    if "gaussian0" in usable and "local" in usable:
        usable.remove("local")
    return [source for source in usable if f"{source} {sink_like(source)}" in smearings]


def find_basis(results: Results, kind: str) -> list[str]:
    found = results.peek(lambda file: [own["smearing"] for own in Groups(file, kind).all_labels()])
    return basis_in(found[0] if found else [])


def matrix_of(hadron: Hadron, channel: Channel, basis: Sequence[str]) -> Series:
    """[source, sink, t], made symmetric."""
    labels = [[f"{source} {sink_like(sink)}" for sink in basis] for source in basis]
    matrix = np.array([[channel.combine(hadron.relabelled(smearing=s)) for s in r] for r in labels])
    return np.asarray(matrix + matrix.swapaxes(0, 1)) / 2


def principal_correlators(matrix: Correlator, reference: int) -> list[pe.Corr]:
    """lambda_n(t) = v C(t) v / v C(t0) v. It is stationary in v, so the vectors of the mean give
    its fluctuations exactly to first order, which is all that the Gamma method uses."""
    mean = np.average(matrix.values, axis=0, weights=matrix.weights)
    sign = np.sign(np.trace(mean[..., reference]))

    def projected(v: Series, t: int) -> pe.Obs:
        return observable(matrix.values[..., t] @ v @ v, matrix.numbers, matrix.weights)

    levels: list[list[pe.Obs | None]] = [[None] * len(matrix.reliable) for _ in mean]
    for t in filter(matrix.reliable.__getitem__, range(reference + 1, matrix.last + 1)):
        try:
            vectors = scipy.linalg.eigh(sign * mean[..., t], sign * mean[..., reference])[1]
        except np.linalg.LinAlgError:
            raise AnalysisError(
                f"the matrix is not positive at the time {reference}; give an earlier "
                "--reference, or fewer smearings with --basis"
            ) from None
        for level, v in zip(levels, vectors.T[::-1], strict=True):
            level[t] = np.array([projected(v, t) / projected(v, reference)])
    return [pe.Corr(level) for level in levels]


def reference_time(matrix: Correlator, wanted: int | None) -> int:
    usable = [t for t in range(matrix.last - 1) if matrix.reliable[t]]
    if not usable:
        raise AnalysisError("the matrix has too few reliable times")
    if wanted is None:
        return min(usable, key=lambda t: abs(t - USUAL_REFERENCE))
    if wanted not in usable:
        raise AnalysisError(f"--reference must be a reliable time from {usable[0]} to {usable[-1]}")
    return wanted


def load_matrix(results: Results, choice: Choice, request: Request) -> tuple[str, Correlator]:
    key, choice = Catalogue(results).resolve(request.hadron, choice)
    if key == "D":
        raise AnalysisError("the D meson of a doublet has no GEVP")
    channel = CHANNELS[key]
    basis = list(dict.fromkeys(request.basis or find_basis(results, channel.kind)))
    if len(basis) < 2:
        raise AnalysisError(
            f"{results.name}: a GEVP needs two smearings at both source and sink, and there is "
            f"only {listed(basis) or 'none'}; give invert several smearing.widths"
        )
    widest = max(basis, key=lambda source: source != "local")  # so its settings are compared
    matrix = load(
        results,
        f"matrix of the {request.hadron} in {listed(basis)}",
        channel._replace(combine=partial(matrix_of, channel=channel, basis=basis)),
        choice._replace(smearing=[widest, sink_like(widest)]),
    )
    if matrix.has_partner:
        raise AnalysisError("a GEVP cannot separate the oscillating states of staggered quarks")
    return matrix.name(key), matrix._replace(labels=matrix.labels | {"smearing": "+".join(basis)})


def report(
    results: Results, choice: Choice, request: Request, spacing: Spacing | None, plot: Path | None
) -> Findings:
    name, matrix = load_matrix(results, choice, request)
    reference = reference_time(matrix, request.reference)
    levels = principal_correlators(matrix, reference)
    if beyond := [n for n in request.ranges if not 0 <= n < len(levels)]:
        raise AnalysisError(f"there is no level {beyond[0]}, only 0 to {len(levels) - 1}")
    found: dict[str, Mass] = {}
    for n, corr in enumerate(levels):
        what = f"{results.name}: level {n} of the {name}"
        try:
            found[f"{name}.{n}"] = masses.fitted(what, corr, matrix, request.ranges.get(n))
        except AnalysisError as error:
            if n == 0 or n in request.ranges:
                raise
            notice(str(error))
    if (top := f"{name}.{len(levels) - 1}") in found:
        notice(f"{top}: the highest level absorbs all states above it, and is only an upper bound")
    print(f"GEVP of {len(levels)} smearings, with the reference time {reference}")
    return {"reference": reference, **masses.present(found, spacing, plot)}
