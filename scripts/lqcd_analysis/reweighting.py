"""Finding the reweighting factors that belong to results."""

import math
import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np

from .estimates import LEAST_SAMPLES, Series
from .files import DamageError, member, numbered, opened, replica_folders
from .messages import AnalysisError, listed, notice
from .origins import Facts, Origin, origin_of, require_alike, require_one_ensemble

WITHOUT = "--no-reweighting"
LEAST_SHARE = 0.25  # of the configurations that count, below which a few carry the weight


class Request(NamedTuple):
    directories: Sequence[Path]  # in which to look for factors
    masses: Sequence[str] = ()  # the names of the factors to apply beside regulators and signs
    is_given: bool = False  # whether the user named the directories
    is_declined: bool = False


class Factor(NamedTuple):
    logarithm: float  # of its size
    sign: float


class Measured(NamedTuple):
    """The factors of one file."""

    origin: Origin
    attributes: dict[str, Facts]  # by name

    def of_kind(self, kind: str) -> list[str]:
        return [name for name, own in self.attributes.items() if own["kind"] == kind]

    def product(self, names: Sequence[str]) -> Factor:
        parts = [self.attributes[name] for name in names]
        return Factor(sum(p["log_factor"] for p in parts), math.prod(p["sign"] for p in parts))

    def targets(self, names: Sequence[str]) -> Facts:
        return {
            f"{key} of {name}": np.asarray(value).tolist()
            for name in names
            for key, value in self.attributes[name].items()
            if key not in ("log_factor", "sign", "relative_error")
        }


def measured_in(directories: Sequence[Path]) -> Iterator[Measured]:
    """A damaged file counts as absent, and the results that need it are named later."""
    folders = [f for d in directories if d.is_dir() for f in (d, *replica_folders(d))]
    for folder in {folder.resolve(): folder for folder in folders}.values():
        for path, number in numbered(folder, "gauge").items():
            try:
                with opened(path) as file:
                    groups = member(file, "reweighting", {})
                    if found := {name: dict(groups[name].attrs) for name in groups}:
                        yield Measured(origin_of(path, file, number), found)
            except DamageError:
                continue


def regulators_of(origins: Sequence[Origin]) -> list[float] | None:
    """None if no file states the ensemble's couplings, as those of other codes do not."""
    couplings = next((origin.couplings for origin in origins if origin.couplings), None)
    if couplings is None:
        return None
    return sorted(filter(None, map(float, re.findall(r"\bregulator = ([^;]+);", couplings))))


def effective_count(weights: Series) -> float:
    """So many configurations of equal weight would give the same error."""
    return float(weights.sum() ** 2 / (weights @ weights))


class Factors:
    """The product of the named factors on each configuration that has them all."""

    def __init__(self, measured: Sequence[Measured], names: Sequence[str]) -> None:
        self.names = names
        self.attributes = {
            n: own for m in measured for n, own in m.attributes.items() if n in names
        }
        self.by_number: dict[int, list[Measured]] = defaultdict(list)
        for one in measured:
            self.by_number[one.origin.number].append(one)

    def of(self, number: int, plaquette: float | None) -> Factor | None:
        """The plaquette tells replicas apart, also those of other codes. The factors of one
        configuration may lie in several files."""
        same = [
            one
            for one in self.by_number[number]
            if math.isclose(one.origin.plaquette or math.nan, plaquette or math.nan, rel_tol=1e-12)
        ]
        joined = {name: own for one in reversed(same) for name, own in one.attributes.items()}
        if not joined.keys() >= set(self.names):
            return None
        factor = Measured(same[0].origin, joined).product(self.names)
        return factor if math.isfinite(factor.logarithm) else None

    def weights(self, factors: Sequence[Factor]) -> Series:
        """With a mean of 1."""
        logarithms, signs = np.transpose(factors)
        weights = signs * np.exp(logarithms - logarithms.max())
        if weights.sum() <= 0:
            raise AnalysisError("the reweighting factors do not have a positive mean")
        if (worth := effective_count(weights)) < min(LEAST_SAMPLES, LEAST_SHARE * len(weights)):
            raise AnalysisError(
                f"the reweighting factors scatter so much that {len(weights)} configurations "
                f"count as {worth:.1f}, which gives no errors"
            )
        return np.asarray(weights / weights.mean())

    def changed_quarks(self) -> list[tuple[str, Facts]]:
        """The name of the quark of each factor that changes a mass, and what it becomes."""
        return [(own["quark"], own) for own in self.attributes.values() if own["kind"] == "mass"]

    def doubt_valence(self, hadron: str, physics: Facts) -> None:
        for quark, target in self.changed_quarks():
            new = {key: target[key] for key in ("kappa", "mu", "epsilon") if key in target}
            if any(physics.get(f"{key} of {quark}", value) != value for key, value in new.items()):
                words = ", ".join(f"{key} {value:.10g}" for key, value in new.items())
                notice(f"the {hadron} is partially quenched: only the sea's {quark} has {words}")

    def summary(self, weights: Series) -> str:
        effective = effective_count(weights)
        doubt = "; a few carry the weight, so the errors may be too small"
        return (
            f"reweighted by {listed(self.names)}: the factors scatter by {weights.std():.1%}, and "
            f"{len(weights)} configurations count as {effective:.1f}"
            + (doubt if effective < LEAST_SHARE * len(weights) else "")
        )


def require_regulators(expected: list[float], measured: Sequence[Measured], where: str) -> None:
    found = {name: one.attributes[name] for one in measured for name in one.of_kind("regulator")}
    values = sorted(float(own["regulator"]) for own in found.values())
    if expected and not values:
        raise AnalysisError(
            f"the ensemble has a regulator, but {where} has no reweighting factors. Measure them, "
            f"and give their directory with --factors; {WITHOUT} does without them"
        )
    if len(values) != len(expected) or not np.allclose(values, expected, rtol=1e-12, atol=0):
        raise AnalysisError(
            f"{where}: the factors undo the regulators {values}, but the ensemble has {expected}"
        )


def changing_signs(measured: Sequence[Measured]) -> list[str]:
    """The signs of determinants that are negative somewhere. To apply any other would change
    nothing, but lose the configurations on which it was not measured."""
    signs = defaultdict(list)
    for one in measured:
        for name in one.of_kind("sign"):
            signs[name].append(one.attributes[name]["sign"])
    for name, own in signs.items():
        notice(
            f"{name} is negative on {own.count(-1)} of the {len(own)} configurations that have it"
        )
    return [name for name, own in signs.items() if -1 in own]


def find_factors(request: Request | None, origins: Sequence[Origin]) -> Factors | None:
    """Those that the results of these origins need, if any."""
    expected = regulators_of(origins)
    if request is None or request.is_declined:
        if request and expected:
            notice("without reweighting, these results are of the regulated action, not of QCD")
        return None
    measured, where = list(measured_in(request.directories)), listed(request.directories)
    require_one_ensemble([*origins, *(one.origin for one in measured)] if measured else [])
    if expected is not None:
        require_regulators(expected, measured, where)
    known = {name for one in measured for name in one.attributes}
    if unknown := [name for name in request.masses if name not in known]:
        others = f", only {listed(sorted(known))}" if known else ""
        raise AnalysisError(f"{where}: there is no reweighting factor {unknown[0]}{others}")
    regulators = [name for one in measured for name in one.of_kind("regulator")]
    names = list(dict.fromkeys([*regulators, *changing_signs(measured), *request.masses]))
    if not names and request.is_given and not any(one.of_kind("sign") for one in measured):
        raise AnalysisError(
            f"{where}: no factor undoes a regulator or is a sign, and --reweight names none"
        )
    targets = ((m.origin, m.targets([n for n in names if n in m.attributes])) for m in measured)
    require_alike(targets, "reweighting settings, in ")
    factors = Factors(measured, names)
    changed = [quark for quark, _ in factors.changed_quarks()]
    if len(set(changed)) < len(changed):
        raise AnalysisError("each factor starts from the sea's mass, so a quark can take only one")
    return factors if names else None
