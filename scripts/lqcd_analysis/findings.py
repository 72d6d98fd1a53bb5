"""What a command found, and writing it as JSON or in the format of pyerrors."""

import json
import math
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pyerrors as pe
from pyerrors.input.json import dump_dict_to_json

from . import estimates
from .estimates import Numbers, Series, Weights
from .messages import AnalysisError
from .origins import Origin

Findings = dict[str, Any]  # dictionaries and lists of plain values and entries


class Entry(NamedTuple):
    """A value with an error. Only one with `numbers` keeps its fluctuations for pyerrors."""

    value: float
    error: float
    tau: float
    obs: pe.Obs | None = None
    numbers: Numbers | None = None


def entry(value: pe.Obs, numbers: Numbers | None = None) -> Entry:
    estimates.with_error(value)
    return Entry(value.value, value.dvalue, estimates.tau_of(value), value, numbers)


def entry_of_mean(values: Series, numbers: Numbers, weights: Weights) -> Entry:
    mean, error, tau, _ = estimates.estimate(values, numbers, weights)
    if min(map(len, numbers.values())) < estimates.LEAST_SAMPLES:
        return Entry(mean, error, tau)
    unit = float(abs(values).max()) or 1.0
    obs = unit * estimates.observable(values / unit, numbers, weights)
    return Entry(mean, error, tau, obs, numbers)


def by_time(points: dict[int, pe.Obs], numbers: Numbers, offset: float = 0) -> list[Findings]:
    return [{"t": t + offset, "value": entry(y, numbers)} for t, y in points.items()]


def ensemble_name(origins: Sequence[Origin]) -> str:
    """pyerrors takes all that share this name as correlated. It keeps | for the replicas."""
    names = [origin.ensemble["ensembles"] for origin in origins if "ensembles" in origin.ensemble]
    return str(names[0] if names else origins[0].path.resolve().parent).replace("|", "/")


def named(value: pe.Obs, numbers: Numbers, ensemble: str) -> pe.Obs:
    """On the true replicas and configuration numbers, so that it combines with any other."""
    names = [f"{ensemble}|{chain}" for chain in numbers]
    lists = [list(own) for own in numbers.values()]
    result = pe.Obs(estimates.deviations_of(value), names, idl=lists, means=[0.0] * len(names))
    for name, prior in value.covobs.items():
        result += pe.cov_Obs(0.0, prior.cov.item(), f"{name} of {ensemble}") * prior.grad.item()
    return result + value.value


def as_numbers(one: Entry) -> Findings:
    return {"value": plain(one.value), "error": plain(one.error), "tau": plain(one.tau)}


def plain(value: Any) -> Any:
    """JSON has no NaN."""
    value = value.item() if isinstance(value, np.generic) else value
    return None if isinstance(value, float) and not math.isfinite(value) else value


def converted(tree: Any, convert: Callable[[Entry], Any]) -> Any:
    if isinstance(tree, Entry):
        return convert(tree)
    if isinstance(tree, dict):
        return {key: converted(branch, convert) for key, branch in tree.items()}
    if isinstance(tree, list | tuple):  # pyerrors would take an empty list for one of Obs
        return [converted(branch, convert) for branch in tree] or None
    return plain(tree)


def write_json(findings: Findings, path: Path) -> None:
    path.write_text(json.dumps(converted(findings, as_numbers), indent=1) + "\n")


def write_pyerrors(findings: Findings, path: Path) -> None:
    exported = []

    def convert(one: Entry) -> Any:
        if one.obs is None or one.numbers is None:
            return as_numbers(one)
        exported.append(named(one.obs, one.numbers, findings["ensemble"]))
        return exported[-1]

    tree = converted(findings, convert)
    if not exported:
        raise AnalysisError(f"{path}: pyerrors needs {estimates.LEAST_SAMPLES} configurations")
    dump_dict_to_json(tree, str(path), f"lqcd-analysis {findings['command']}", indent=0)
