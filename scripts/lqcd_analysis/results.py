"""A directory of numbered result files, and observables over its configurations."""

import re
import sys
from collections import Counter
from collections.abc import Callable, Sequence
from itertools import pairwise
from pathlib import Path
from typing import Any, Generic, NamedTuple, TypeVar

import h5py
import numpy as np
import pyerrors as pe
from numpy.typing import NDArray

Series = NDArray[np.float64]
Value = TypeVar("Value")

LEAST_SAMPLES = 5  # that pyerrors takes


class AnalysisError(Exception):
    """What the user must change."""


class Estimate(NamedTuple):
    mean: float
    error: float
    tau: float  # the integrated autocorrelation time; 1/2 for independent values
    size: int


def notice(text: str) -> None:
    print(f"notice: {text}", file=sys.stderr)


def listed(numbers: Sequence[int]) -> str:
    shown = ", ".join(map(str, numbers[:20]))
    return shown if len(numbers) <= 20 else f"{shown} and {len(numbers) - 20} more"


def with_error(value: pe.Obs) -> pe.Obs:
    value.gamma_method()
    return value


def observable(values: Series, numbers: Sequence[int]) -> pe.Obs:
    """Observables on the same configurations count as correlated, and all others as independent.
    To merge two spacings would hide the autocorrelation of the wider."""
    if len(values) < LEAST_SAMPLES:
        raise AnalysisError(f"errors need {LEAST_SAMPLES} configurations, not {len(values)}")
    return with_error(pe.Obs([values], [f"lqcd{hash(tuple(numbers))}"], idl=[list(numbers)]))


def tau_of(value: pe.Obs) -> float:
    (tau,) = value.e_tauint.values()
    return float(tau)


def estimate(values: Series, numbers: Sequence[int]) -> Estimate:
    """Very few values are taken as independent."""
    count = len(values)
    if count < LEAST_SAMPLES:
        error = values.std(ddof=1) / np.sqrt(count) if count > 1 else np.nan
        return Estimate(float(values.mean()), float(error), 0.5, count)
    mean = observable(values, numbers)
    return Estimate(mean.value, mean.dvalue, tau_of(mean), count)


def gaps(numbers: Sequence[int]) -> list[int]:
    """What the commonest spacing would put between them. Of equally common ones, the least."""
    steps = Counter(sorted(b - a for a, b in pairwise(numbers))).most_common(1)
    step = steps[0][0] if steps else 1
    return [n for a, b in pairwise(numbers) for n in range(a + step, b - step + 1, step)[:1000]]


def colours_of(file: h5py.File) -> int:
    """Files without the attribute are all SU(3)."""
    return int(file.attrs.get("colours", 3))


def physics_of(file: h5py.File) -> list[str]:
    """Its group and couplings. Only a run's own files have the couplings of the ensemble."""
    couplings = "beta|c1|kappa|mu|csw|mass|u0|boundary"
    pattern = rf'^smearing = .*|\b(?:{couplings}) = [^;]*|\blinks = "\w*"|\bpaths = \([^)]*'
    return [f"SU({colours_of(file)})", *re.findall(pattern, file.attrs["settings"], re.M)]


class Sample(Generic[Value]):
    """What was read from each configuration."""

    def __init__(self, found: dict[int, Value]) -> None:
        self.numbers, self.values = list(found), list(found.values())


class Results:
    """The files <kind>.<number>.h5 beyond the number `skip`. It reports those that are missing."""

    def __init__(self, directory: Path, kind: str, skip: int = -1) -> None:
        self.directory = directory
        numbered = {
            (match[1], int(match[2])): path
            for path in directory.iterdir()
            if (match := re.fullmatch(r"(\w+)\.(\d+)\.h5", path.name)) and int(match[2]) > skip
        }
        self.paths = {n: path for (own, n), path in sorted(numbered.items()) if own == kind}
        if not self.paths:
            beyond = f" beyond {skip}" if skip >= 0 else ""
            raise AnalysisError(f"{directory}: no {kind}.*.h5 files{beyond}")
        begun = {n for own, n in numbered if own == "partial" and kind == "corr"}
        if missing := sorted({*gaps(list(self.paths)), *begun} - {*self.paths}):
            notice(f"{directory}: missing configurations: {listed(missing)}")

    def _try(self, number: int, read: Callable[[h5py.File], Value | None]) -> Value | None:
        try:
            with h5py.File(self.paths[number]) as file:
                return read(file)
        except (OSError, KeyError, RuntimeError):
            notice(f"{self.paths.pop(number)} is damaged or unreadable, and left out")
            return None

    def read(self, what: str, read: Callable[[h5py.File], Value | None]) -> Sample[Value]:
        """`read` gives None for a file that lacks `what`."""
        tried = {number: self._try(number, read) for number in list(self.paths)}
        found = {number: value for number, value in tried.items() if value is not None}
        if not found:
            raise AnalysisError(f"{self.directory}: no file has {what}")
        if lacking := [number for number in self.paths if number not in found]:
            notice(f"{self.directory}: {what} is missing on the configurations {listed(lacking)}")
        return Sample(found)

    def require_alike(self, numbers: Sequence[int], descriptions: Sequence[Any]) -> None:
        for number, description in zip(numbers, descriptions, strict=True):
            if description != descriptions[0]:
                raise AnalysisError(
                    f"{self.paths[numbers[0]]} and {self.paths[number]} come from different "
                    f"settings: {descriptions[0]} against {description}"
                )
