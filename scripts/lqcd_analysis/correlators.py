"""Finding correlators in the files by their labels."""

from collections.abc import Callable
from typing import Any, NamedTuple

import h5py
import numpy as np
import pyerrors as pe
from numpy.typing import NDArray

from .results import Results, Series, listed, notice, observable, physics_of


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
    return {name: value[0].decode() for name, value in group.attrs.items()}


def find(file: h5py.File, kind: str, labels: dict[str, str]) -> h5py.Group | None:
    groups = (file[kind][f"{kind}_{k}"] for k in range(len(file.get(kind, []))))
    return next((group for group in groups if labels.items() <= labels_of(group).items()), None)


class Hadron:
    """The correlators of one file that share their quarks, smearing and momentum."""

    def __init__(self, file: h5py.File, kind: str, first: h5py.Group) -> None:
        self.file, self.kind = file, kind
        self.labels = {key: labels_of(first)[key] for key in Choice._fields}
        # Files with only pions may lack the flags and the quarks.
        self.reliable = np.asarray(first.get("reliable", np.ones(first["corr"].shape))) == 1
        stored = file.get("quarks", {})
        self.quarks = [stored[q].attrs for q in self.labels["quarks"].split() if q in stored]
        signs = [1, -1] if kind == "meson" else [1, 1, 1]
        phases = (sign * q["boundary"] for sign, q in zip(signs, self.quarks, strict=False))
        self.boundary = sum(phases, np.zeros(4))

    def values(self, **labels: str) -> NDArray[np.complex128]:
        """Raises LookupError if there are none."""
        group = find(self.file, self.kind, self.labels | labels)
        if group is None:
            raise LookupError(labels)
        return np.asarray(group["corr"])

    def physics(self) -> dict[str, Any]:
        """What must be the same in all files."""
        own = {"T": len(self.reliable), "settings": physics_of(self.file)}
        return self.labels | own | {"twist": " ".join(f"{turns:g}" for turns in self.boundary[:3])}


def reflected(values: NDArray[Any]) -> NDArray[Any]:
    """C(T - t)"""
    return np.roll(values[::-1], 1)


class Correlator(NamedTuple):
    numbers: list[int]
    values: Series  # [configuration, ..., t]
    reliable: NDArray[np.bool_]
    labels: dict[str, str]

    def title(self) -> str:
        return ", ".join(f"{key} {value}" for key, value in self.labels.items())

    def with_errors(self, *row: int) -> pe.Corr:
        """It is undefined where it is unreliable on any configuration."""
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

    def read(file: h5py.File) -> tuple[Series, NDArray[np.bool_], dict[str, Any]] | None:
        first = find(file, kind, wanted)
        if first is None:
            return None
        hadron = Hadron(file, kind, first)
        try:
            return combine(hadron), hadron.reliable, hadron.physics()
        except LookupError:
            return None

    chosen = "".join(f', {key} "{value}"' for key, value in wanted.items())
    sample = results.read(f"the {name}{chosen}", read)
    values, reliable, physics = zip(*sample.values, strict=True)
    results.require_alike(sample.numbers, physics)
    always = np.all(reliable, axis=0)
    labels = {key: physics[0][key] for key in Choice._fields}
    if physics[0]["twist"] != "0 0 0":
        labels["and from the boundary, in pi / L,"] = physics[0]["twist"]
    if doubtful := np.flatnonzero(~always).tolist():
        notice(f"the solves were too imprecise for the {name} at the times {listed(doubtful)}")
    return Correlator(sample.numbers, np.array(values), always & reflected(always), labels)
