"""Finding correlators in the files by their labels."""

import re
from collections.abc import Callable
from functools import cache
from typing import Any, NamedTuple

import h5py
import numpy as np
import pyerrors as pe
from numpy.typing import NDArray

from .estimates import Numbers, Series, observable
from .files import member
from .messages import AnalysisError, listed, notice
from .origins import Facts, couplings_in, run_settings
from .results import Results


class AbsentError(Exception):
    """A file lacks a correlator."""


class Choice(NamedTuple):
    """None leaves a label to the file's first correlator that fits."""

    quarks: list[str] | None
    smearing: list[str] | None
    momentum: list[int] | None

    def labels(self, constituents: int) -> dict[str, str]:
        words = {key: list(map(str, value)) for key, value in self._asdict().items() if value}
        if len(words.get("quarks", [])) == 1:
            words["quarks"] *= constituents
        return {key: " ".join(value) for key, value in words.items()}


def labels_of(group: h5py.Group) -> dict[str, str]:
    return {name: value[0].decode() for name, value in dict(group.attrs).items()}


class Groups:
    """A file's mesons or baryons. Labels are slow to read, so each is read at most once."""

    def __init__(self, file: h5py.File, kind: str) -> None:
        self.file, self.kind = file, kind
        self.size = len(member(file, kind, []))
        self.labels = cache(lambda k: labels_of(file[f"{kind}/{kind}_{k}"]))

    def find(self, labels: dict[str, str]) -> tuple[h5py.Group, dict[str, str]]:
        """The first that has these labels, and all of its own."""
        for k in range(self.size):
            if labels.items() <= self.labels(k).items():
                return self.file[self.kind][f"{self.kind}_{k}"], self.labels(k)
        raise AbsentError


class Hadron:
    """The correlators of one file that share their quarks, smearing and momentum."""

    def __init__(self, file: h5py.File, kind: str, wanted: dict[str, str]) -> None:
        self.file, self.groups = file, Groups(file, kind)
        first, labels = self.groups.find(wanted)
        self.labels = {key: labels[key] for key in Choice._fields}
        # Files with only pions may lack the flags and the quarks.
        self.reliable = np.asarray(member(first, "reliable", np.ones(first["corr"].shape))) == 1
        stored = member(file, "quarks", {})
        self.quarks = [dict(stored[q].attrs) for q in self.labels["quarks"].split() if q in stored]
        signs = [1, -1] if kind == "meson" else [1, 1, 1]
        phases = (sign * q["boundary"] for sign, q in zip(signs, self.quarks, strict=False))
        self.boundary = sum(phases, np.zeros(4))

    def values(self, **labels: str) -> NDArray[np.complex128]:
        group, _ = self.groups.find(self.labels | labels)
        return np.asarray(group["corr"])

    def has_partner(self) -> bool:
        """The pion of two staggered quarks has an oscillating state, unless they are alike and
        it is at rest."""
        kinds = {(q["mass"], q.get("links")) for q in self.quarks if q.get("action") == "staggered"}
        moves = self.labels["momentum"] != "0 0 0" or bool(self.boundary[:3].any())
        return len(kinds) > 1 or (bool(kinds) and moves)

    def physics(self) -> Facts:
        """What must be the same in all files that say it."""
        facts: Facts = self.labels | {"T": len(self.reliable), "partner": self.has_partner()}
        facts["twist"] = " ".join(f"{turns:g}" for turns in self.boundary[:3])
        for name, quark in zip(self.labels["quarks"].split(), self.quarks, strict=False):
            facts |= {f"{key} of {name}": np.asarray(own).tolist() for key, own in quark.items()}
        settings = dict(self.file.attrs).get("settings", "")
        if "gaussian" in self.labels["smearing"]:
            facts["the smearing"] = re.findall(r"^smearing = .*", settings, re.M)
        # Only the settings have a quark's own paths, and the quarks of files with only pions.
        quarks = "".join(re.findall(r"^(?:quarks|boundary) = .*", settings, re.M))
        if "quarks = (" in quarks and not run_settings(settings):
            facts["the quarks"] = "; ".join(couplings_in(quarks))
        return facts


def reflected(values: NDArray[Any]) -> NDArray[Any]:
    """C(T - t)"""
    return np.roll(values[::-1], 1)


class Correlator(NamedTuple):
    numbers: Numbers
    values: Series  # [configuration, ..., t]
    reliable: NDArray[np.bool_]
    labels: dict[str, str]
    has_partner: bool

    def title(self) -> str:
        return ", ".join(f"{key} {value}" for key, value in self.labels.items())

    def with_errors(self, *row: int) -> pe.Corr:
        """It is undefined where it is unreliable on any configuration."""
        if len(self.values) > 1 and not np.ptp(self.values, axis=0).any():
            raise AnalysisError("the correlator is the same on every configuration")
        if not self.reliable.any():
            raise AnalysisError("the solves were too imprecise at every time")
        columns = np.moveaxis(self.values, 0, -1)[row]
        return pe.Corr(
            [
                np.array([observable(column, self.numbers)]) if reliable else None
                for column, reliable in zip(columns, self.reliable, strict=True)
            ]
        )


def load(
    results: Results, name: str, kind: str, choice: Choice, combine: Callable[[Hadron], Series]
) -> Correlator:
    """`combine` makes the real correlator, or several, from those of one file."""
    wanted = choice.labels(3 if kind == "baryon" else 2)
    unreliable: set[int] = set()

    def read(file: h5py.File) -> tuple[Series, Facts] | None:
        try:
            hadron = Hadron(file, kind, wanted)
            with np.errstate(invalid="ignore", over="ignore"):  # `results` names what is not finite
                values = combine(hadron)
        except AbsentError:
            return None
        if np.isfinite(values).all():
            unreliable.update(np.flatnonzero(~hadron.reliable).tolist())
        return values, hadron.physics()

    chosen = "".join(f', {key} "{value}"' for key, value in wanted.items())
    numbers, values, physics = results.read(f"the {name}{chosen}", read)
    labels = {key: physics[key] for key in Choice._fields}
    if physics["twist"] != "0 0 0":
        labels["and from the boundary, in pi / L,"] = physics["twist"]
    if doubtful := sorted(unreliable):
        notice(f"the solves were too imprecise for the {name} at the times {listed(doubtful)}")
    always = np.array([t not in unreliable for t in range(physics["T"])])
    return Correlator(numbers, values, always & reflected(always), labels, physics["partner"])
