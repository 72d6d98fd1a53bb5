"""The functions for use from Python; docs/python.md describes them."""

import os
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import h5py
import numpy as np
import pyerrors as pe
from numpy.typing import NDArray

from .channels import CHANNELS, Catalogue, corr_of
from .correlators import Choice, labels_of, load
from .files import member, opened
from .findings import ensemble_name, named
from .messages import AnalysisError
from .results import Results, Selection
from .reweighting import Request

Place = str | os.PathLike[str]
Label = str | int | Sequence[str] | Sequence[int]
Complex = NDArray[np.complex128]

KINDS = "meson", "baryon", "three_point", "midpoint"


class StoredCorrelator(NamedTuple):
    labels: dict[str, str]
    corr: Complex  # [t]
    per_source: Complex | None  # [source, t]


def array_of(path: Place, name: str) -> Complex:
    with opened(Path(path)) as file:
        if name not in file:
            kind = dict(file.attrs).get("format", "unknown")
            raise AnalysisError(f"{path} has no /{name}; its format is {kind}")
        return np.asarray(file[name][:])


def load_links(path: Place) -> Complex:
    """The links of a configuration or checkpoint, as [t, z, y, x, direction, row, column].
    The directions are x, y, z, t."""
    return array_of(path, "links")


def load_propagator(path: Place) -> Complex:
    """D^-1, as [source spin, source colour, t, z, y, x, spin, colour]. A doublet has a flavour
    before each spin."""
    return array_of(path, "propagator")


def stored(group: h5py.Group, labels: dict[str, str]) -> StoredCorrelator:
    each = member(group, "per_source", None)
    return StoredCorrelator(labels, group["corr"][:], None if each is None else each[:])


def words_of(label: Label) -> list[str]:
    return label.split() if isinstance(label, str) else list(map(str, np.ravel(label)))


def load_correlators(path: Place, kind: str = "", **wanted: Label) -> list[StoredCorrelator]:
    """The mesons, baryons and three-point functions of one file that have all these labels.
    Midpoint correlators have the labels of pions, and so come only if `kind` asks for them."""
    labels = {name: " ".join(words_of(value)) for name, value in wanted.items()}
    with opened(Path(path)) as file:
        kinds = [k for k in KINDS if k in file and (kind == k if kind else k != "midpoint")]
        groups = [file[f"{own}/{own}_{k}"] for own in kinds for k in range(len(file[own]))]
        every = ((group, labels_of(group)) for group in groups)
        found = [stored(group, own) for group, own in every if labels.items() <= own.items()]
    if not found:
        raise AnalysisError(f"{path} has no correlator" + (f" with {labels}" if labels else ""))
    return found


def load_hadron(
    directories: Place | Sequence[Place],
    hadron: str = "pion",
    *,
    quarks: Label = "",
    smearing: Label = "",
    momentum: Label = "",
    skip: int | None = None,
    factors: Sequence[Place] = (),
    margin: int | None = None,
) -> pe.Corr:
    """The correlator that the command `masses` fits: folded, reweighted, of all replicas, and
    without their thermalisation. The arguments are that command's options."""
    places = [directories] if isinstance(directories, str | os.PathLike) else directories
    paths = [Path(place) for place in places]
    request = Request([Path(place) for place in factors] or paths, is_given=bool(factors))
    results = Results(paths, "corr", Selection(skip, margin=margin, reweighting=request))
    choice = Choice(words_of(quarks), words_of(smearing), list(map(int, words_of(momentum))))
    channel, choice = Catalogue(results).resolve(hadron, choice)
    correlator = load(results, hadron, CHANNELS[channel], choice)
    corr, ensemble = corr_of(channel, correlator), ensemble_name(results.origins)
    values = (corr[t] for t in range(corr.T))
    return pe.Corr(
        [None if y is None else np.array([named(y, correlator.numbers, ensemble)]) for y in values]
    )
