"""Finding correlators in the files by their labels."""

import copy
import re
from collections.abc import Callable, Mapping
from functools import cache
from types import MappingProxyType
from typing import Any, NamedTuple

import h5py
import numpy as np
import pyerrors as pe
from numpy.typing import NDArray

from .boundaries import Sources, bulk, is_open
from .estimates import Numbers, Series, Weights, count, observable
from .files import member
from .messages import AnalysisError, listed, notice
from .names import hadron_name
from .origins import Facts, couplings_in, run_settings
from .results import Results

Flags = NDArray[np.bool_]

FEW_SEPARATIONS = 4
UNLESS_STORED = {"action": "wilson", "stout_steps": 0, "clover": "linear"}  # of a quark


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


def flags_of(group: h5py.Group) -> Flags:
    """Files with only pions may lack them."""
    return np.asarray(np.asarray(member(group, "reliable", np.ones(group["corr"].shape))) == 1)


class Groups:
    """A file's correlators of one kind. Labels are slow to read, so each is read at most once."""

    def __init__(self, file: h5py.File, kind: str) -> None:
        self.file, self.kind = file, kind
        self.size = len(member(file, kind, []))
        self.labels = cache(lambda k: labels_of(file[f"{kind}/{kind}_{k}"]))

    def all_labels(self) -> list[dict[str, str]]:
        return [self.labels(k) for k in range(self.size)]

    def find(self, labels: dict[str, str]) -> tuple[h5py.Group, dict[str, str]]:
        """The first that has these labels, and all of its own. A doublet with itself is no hadron,
        and comes last."""
        fitting = (k for k in range(self.size) if labels.items() <= self.labels(k).items())
        if (first := next(fitting, None)) is None:
            raise AbsentError
        if "quarks" not in labels and self.is_of_doublet(first):
            first = next((k for k in fitting if not self.is_of_doublet(k)), first)
        return self.file[self.kind][f"{self.kind}_{first}"], self.labels(first)

    def is_of_doublet(self, k: int) -> bool:
        stored, names = member(self.file, "quarks", {}), self.labels(k)["quarks"].split()
        return all(name in stored and "epsilon" in stored[name].attrs for name in names)


def sources_of(file: h5py.File, group: h5py.Group) -> Sources:
    times = np.asarray(file["sources/position"])[:, 3]
    return Sources(len(group["corr"]), times[np.ravel(group["per_source"].attrs["sources"])])


def reflected(values: NDArray[Any]) -> NDArray[Any]:
    """C(T - t), along the last axis."""
    return np.roll(values[..., ::-1], 1, axis=-1)


class Hadron:
    """The correlators of one file that share their quarks, smearing and momentum."""

    def __init__(self, file: h5py.File, kind: str, wanted: dict[str, str]) -> None:
        self.file, self.groups = file, Groups(file, kind)
        first, labels = self.groups.find(wanted)
        self.sources = sources_of(file, first) if is_open(file) else None
        self.labels = {key: labels[key] for key in Choice._fields}
        self.reliable = flags_of(first)
        stored = member(file, "quarks", {})  # which files with only pions may lack
        self.quarks = [dict(stored[q].attrs) for q in self.labels["quarks"].split() if q in stored]
        self.has_doublet = any("epsilon" in stored[name].attrs for name in stored)
        signs = [1, -1] if kind == "meson" else [1, 1, 1]
        phases = (sign * q["boundary"] for sign, q in zip(signs, self.quarks, strict=False))
        self.boundary = sum(phases, np.zeros(4))
        if self.sources:
            self.boundary[3] = 0  # nothing passes through an open boundary

    def relabelled(self, **labels: str) -> "Hadron":
        """The same quarks with another smearing or momentum. Its flags count for both."""
        other = copy.copy(self)
        other.labels = self.labels | labels
        group, _ = self.groups.find(other.labels)
        self.reliable &= flags_of(group)
        if self.sources:
            other.sources = sources_of(self.file, group)
            if other.sources.depths != self.sources.depths:
                raise AnalysisError(
                    f"{self.file.filename}: the sources of different smearings are not equally "
                    "far from the open boundaries"
                )
        return other

    def of_kind(self, kind: str) -> "Hadron":
        """The correlators with the same labels in another group. Their flags count for both."""
        other = copy.copy(self)
        other.groups = Groups(self.file, kind)
        return other.relabelled()

    def moves(self) -> bool:
        return self.labels["momentum"] != "0 0 0" or bool(self.boundary[:3].any())

    def values(self, **labels: str) -> NDArray[np.complex128]:
        """[t] on a periodic lattice, and [source, t] on an open one."""
        group, _ = self.groups.find(self.labels | labels)
        return np.asarray(group["per_source" if self.sources else "corr"])

    def outwards(self, ahead: NDArray[Any], behind: NDArray[Any]) -> Series:
        """The correlator by the separation from the source, given the values that show it forwards
        and backwards in time. On a periodic lattice it is the mean of both."""
        if not self.sources:
            return np.asarray(ahead + reflected(behind)).real / 2
        each = np.where(self.sources.go_forwards[:, None], ahead, reflected(behind))
        return np.asarray(each.mean(0).real)

    def imprecise(self) -> Flags:
        """By the separation on an open lattice, and else by the time."""
        if not self.sources:
            return np.asarray(~self.reliable)
        flags = np.broadcast_to(~self.reliable, (len(self.sources.times), len(self.reliable)))
        inside = np.arange(len(self.reliable)) < len(self.reliable) - self.sources.depths[-1]
        return np.asarray((self.outwards(flags, flags) > 0) & inside)

    def has_partner(self) -> bool:
        """The pion of two staggered quarks has an oscillating state, unless they are alike and
        it is at rest."""
        keys = "mass", "links", "naik_epsilon", "stout_rho", "stout_steps"
        kinds = {tuple(map(q.get, keys)) for q in self.quarks if q.get("action") == "staggered"}
        return len(kinds) > 1 or (bool(kinds) and self.moves())

    def physics(self) -> Facts:
        """What must be the same in all files that say it."""
        facts: Facts = self.labels | {"T": len(self.reliable), "partner": self.has_partner()}
        facts["twist"] = " ".join(f"{turns:g}" for turns in self.boundary[:3])
        facts["the sources' distances from a boundary"] = self.sources and self.sources.depths
        for name, quark in zip(self.labels["quarks"].split(), self.quarks, strict=False):
            full = UNLESS_STORED | quark if quark else {}
            facts |= {f"{key} of {name}": np.asarray(own).tolist() for key, own in full.items()}
        settings = dict(self.file.attrs).get("settings", "")
        if "gaussian" in self.labels["smearing"]:
            facts["the smearing"] = re.findall(r"^smearing = .*", settings, re.M)
        if "wall" in self.labels["smearing"]:
            facts["the gauge"] = dict(self.file.attrs).get("gauge_condition", "not fixed")
        # Only the settings have a quark's own paths, and the quarks of files with only pions.
        quarks = "".join(re.findall(r"^(?:quarks|boundary) = .*", settings, re.M))
        if "quarks = (" in quarks and not run_settings(settings):
            facts["the quarks"] = "; ".join(couplings_in(quarks))
        return facts


class Correlator(NamedTuple):
    numbers: Numbers
    values: Series  # [configuration, ..., t]
    weights: Weights
    reliable: Flags  # and, on an open lattice, in the bulk
    labels: dict[str, str]
    has_partner: bool
    has_doublet: bool  # anywhere in its files
    far_boundary: int | None  # the least separation at which a sink is on it, if it is open
    quarks: list[Facts]  # their attributes, if the files have them

    @property
    def quark_names(self) -> list[str]:
        return self.labels["quarks"].split()

    def name(self, channel: str) -> str:
        return hadron_name(channel, self.quark_names, self.quarks)

    def findings(self) -> Facts:
        return {"configurations": count(self.numbers), "labels": self.labels}

    @property
    def last(self) -> int:
        """The greatest separation that can be fitted."""
        if self.far_boundary is None:
            return len(self.reliable) // 2
        return int(np.flatnonzero(self.reliable).max(initial=0))

    def title(self, with_quarks: bool = True) -> str:
        shown = [key for key in self.labels if with_quarks or key != "quarks"]
        return ", ".join(f"{key} {self.labels[key]}" for key in shown)

    def with_errors(self, *row: int) -> pe.Corr:
        """It is undefined where it is unreliable on any configuration."""
        if len(self.values) > 1 and not np.ptp(self.values, axis=0).any():
            raise AnalysisError("the correlator is the same on every configuration")
        if not self.reliable.any():
            raise AnalysisError("the solves were too imprecise at every time")
        columns = np.moveaxis(self.values, 0, -1)[row]
        return pe.Corr(
            [
                np.array([observable(column, self.numbers, self.weights)]) if reliable else None
                for column, reliable in zip(columns, self.reliable, strict=True)
            ]
        )


class Channel(NamedTuple):
    kind: str  # "meson" or "baryon"
    combine: Callable[[Hadron], Series]  # makes the real correlator, or several, of one file
    labels: Mapping[str, str] = MappingProxyType({})  # that it needs beside the user's choice


def usable_times(sources: Sources | None, precise: Flags, margin: int | None) -> Flags:
    if not sources:
        return np.asarray(precise & reflected(precise))
    separations = sources.separations(bulk(sources.extent, margin))
    if len(separations) < FEW_SEPARATIONS:
        notice(
            f"the sinks of all sources are in the bulk at only {len(separations)} separations; "
            "a smaller --margin gives more"
        )
    return precise & np.isin(np.arange(sources.extent), separations)


def other_smearings(results: Results, kind: str, wanted: dict[str, str]) -> str:
    """A hint, if the wanted one is in no file."""
    if "smearing" not in wanted:
        return ""
    every = results.peek(lambda file: Groups(file, kind).all_labels())
    known = list(dict.fromkeys(labels["smearing"] for own in every for labels in own))
    if not known or wanted["smearing"] in known:
        return ""
    return "; the smearings are " + ", ".join(f'"{label}"' for label in known)


def load(results: Results, name: str, channel: Channel, choice: Choice) -> Correlator:
    wanted = choice.labels(3 if channel.kind == "baryon" else 2)
    unreliable: set[int] = set()
    sources, has_doublet = None, False
    quarks: list[Facts] = []

    def read(file: h5py.File) -> tuple[Series, Facts] | None:
        nonlocal sources, has_doublet, quarks
        try:
            hadron = Hadron(file, channel.kind, {**wanted, **channel.labels})
            with np.errstate(invalid="ignore", over="ignore"):  # `results` names what is not finite
                values = channel.combine(hadron)
        except AbsentError:
            return None
        if np.isfinite(values).all():
            unreliable.update(np.flatnonzero(hadron.imprecise()).tolist())
        sources, has_doublet = hadron.sources, has_doublet or hadron.has_doublet
        quarks = hadron.quarks or quarks
        return values, hadron.physics()

    chosen = "".join(f', {key} "{value}"' for key, value in wanted.items())
    try:
        numbers, values, physics, weights = results.read(f"the {name}{chosen}", read)
    except AnalysisError as error:
        raise AnalysisError(f"{error}{other_smearings(results, channel.kind, wanted)}") from None
    labels = {key: physics[key] for key in Choice._fields}
    if physics["twist"] != "0 0 0":
        labels["and from the boundary, in pi / L,"] = physics["twist"]
    if doubtful := sorted(unreliable):
        notice(f"the solves were too imprecise for the {name} at the times {listed(doubtful)}")
    if results.factors:
        results.factors.doubt_valence(name, physics)
    precise = np.array([t not in unreliable for t in range(physics["T"])])
    usable = usable_times(sources, precise, results.selection.margin)
    far = sources.extent - 1 - sources.depths[-1] if sources else None
    return Correlator(
        numbers, values, weights, usable, labels, physics["partner"], has_doublet, far, quarks
    )
