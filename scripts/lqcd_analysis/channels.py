"""The correlator of each kind of hadron, and which correlators a hadron's name stands for."""

from collections.abc import Iterator
from functools import partial
from typing import NamedTuple

import h5py
import numpy as np
import pyerrors as pe
from numpy.typing import NDArray

from .correlators import Channel, Choice, Correlator, Groups, Hadron
from .estimates import Series
from .files import member
from .messages import AnalysisError
from .names import NAMES, hadron_name
from .results import Results


def folded(hadron: Hadron, values: NDArray[np.complex128]) -> Series:
    if hadron.boundary[3] % 2:
        raise AnalysisError("the two quarks have different boundary phases in time")
    return hadron.outwards(values, values)


def meson(hadron: Hadron, *gammas: str, **flavours: str) -> Series:
    each = [hadron.values(gamma_snk=g, gamma_src=g, **flavours) for g in gammas]
    return folded(hadron, np.mean(each, axis=0))


def rho(hadron: Hadron) -> Series:
    """A twist turns the vector current into the axial one, but leaves the tensor as it is."""
    is_twisted = any(quark.get("mu") for quark in hadron.quarks)
    return meson(hadron, *(f"Sigma{k}T" if is_twisted else f"Gamma{k}" for k in "XYZ"))


def baryon(name: str, hadron: Hadron) -> Series:
    """The same state runs backwards in the other parity, with the quarks' boundary phases."""
    phase = np.exp(-1j * np.pi * hadron.boundary[3])
    ahead, behind = (hadron.values(baryon=name, parity=parity) for parity in "+-")
    return hadron.outwards(ahead, phase * behind)


def heavy_light(hadron: Hadron) -> Series:
    """The matrix of the strange pseudoscalar, the strange scalar and the charm pseudoscalar, as
    [sink, source, t]. A factor i on the scalar makes it real."""
    fields = ("Gamma5", "strange", 1), ("Identity", "strange", 1j), ("Gamma5", "charm", 1)

    def entry(sink: tuple[str, str, complex], source: tuple[str, str, complex]) -> Series:
        labels = {"gamma_snk": sink[0], "flavour_snk": sink[1]}
        labels |= {"gamma_src": source[0], "flavour_src": source[1]}
        return folded(hadron, hadron.values(**labels) * sink[2] * np.conj(source[2]))

    return np.array([[entry(sink, source) for source in fields] for sink in fields])


STRANGE = {"flavour_snk": "strange", "flavour_src": "strange"}
OF_TWO_FLAVOURS = "lambda", "sigma", "xi"
BARYONS = "nucleon", "delta", *OF_TWO_FLAVOURS
OF_DOUBLET = "kaon", "D"
CHANNELS = {
    "pion": Channel("meson", lambda hadron: meson(hadron, "Gamma5")),
    "rho": Channel("meson", rho),
    **{name: Channel("baryon", partial(baryon, name), {"baryon": name}) for name in BARYONS},
    "kaon": Channel("meson", lambda hadron: meson(hadron, "Gamma5", **STRANGE), STRANGE),
    "D": Channel("meson", heavy_light, STRANGE),
}


def without_strange_states(correlator: Correlator) -> pe.Corr:
    """The twist mixes parities and flavours, so the kaon and the strange scalar would end up
    dominating the charm correlator. Both cancel in its Schur complement."""
    rows = [[correlator.with_errors(a, b) for b in range(3)] for a in range(3)]
    while len(rows) > 1:
        (pivot, *top), *others = rows
        rows = [
            [entry - left * above / pivot for entry, above in zip(rest, top, strict=True)]
            for left, *rest in others
        ]
    return rows[0][0]


def corr_of(channel: str, correlator: Correlator) -> pe.Corr:
    return without_strange_states(correlator) if channel == "D" else correlator.with_errors()


class Offer(NamedTuple):
    """A hadron that the files have."""

    name: str
    channel: str
    quarks: list[str]


def channels_of(labels: dict[str, str]) -> tuple[str, ...]:
    if "baryon" in labels:
        return (labels["baryon"],)
    if "flavour_snk" in labels:
        return OF_DOUBLET
    return {"Gamma5": ("pion",), "GammaX": ("rho",), "SigmaXT": ("rho",)}.get(
        labels["gamma_snk"], ()
    )


def offers_in(file: h5py.File) -> Iterator[Offer]:
    stored = member(file, "quarks", {})
    every = [labels for kind in ("meson", "baryon") for labels in Groups(file, kind).all_labels()]
    pairs = [(channel, labels["quarks"]) for labels in every for channel in channels_of(labels)]
    for channel, quarks in dict.fromkeys(pairs):
        attributes = [dict(stored[q].attrs) for q in quarks.split() if q in stored]
        yield Offer(hadron_name(channel, quarks.split(), attributes), channel, quarks.split())


class Catalogue:
    """The hadrons of the first and the last file."""

    def __init__(self, results: Results) -> None:
        self.place = results.name
        offers = [offer for own in results.peek(lambda f: [*offers_in(f)]) for offer in own]
        self.offers = sorted(offers, key=lambda offer: offer.channel not in OF_DOUBLET)

    def find(self, name: str, choice: Choice) -> Offer | None:
        """The first with that name, or else of that channel, which has all the chosen quarks."""
        fitting = [offer for offer in self.offers if {*(choice.quarks or [])} <= {*offer.quarks}]
        exact = [offer for offer in fitting if offer.name == name]
        return next(iter(exact or [offer for offer in fitting if offer.channel == name]), None)

    def resolve(self, name: str, choice: Choice) -> tuple[str, Choice]:
        """The channel and the quarks. The four lightest hadrons stand for their channels."""
        if name in NAMES and name not in OF_TWO_FLAVOURS:
            return name, choice
        if offer := self.find(name, choice):
            return offer.channel, choice._replace(quarks=offer.quarks)
        if name in CHANNELS:
            return name, choice
        raise AnalysisError(
            f"{self.place}: no file has the {name}; the flavours come from the quarks' names, "
            "such as light, strange and charm"
        )
