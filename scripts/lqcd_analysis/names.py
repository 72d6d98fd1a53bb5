"""The name of a hadron, from its channel and the flavours that its quarks' names suggest."""

import re
from collections.abc import Sequence

from .origins import Facts

FLAVOURS = {"l": "l|light|u|up|d|down|ud", "s": "s|strange", "c": "c|charm", "b": "b|bottom"}
PAIRS = "ll", "ls", "ss", "lc", "sc", "cc", "lb", "sb", "cb", "bb"
PSEUDOSCALARS = "pion", "kaon", "eta_s", "D", "D_s", "eta_c", "B", "B_s", "B_c", "eta_b"
VECTORS = "rho", "K*", "phi", "D*", "D_s*", "J/psi", "B*", "B_s*", "B_c*", "Upsilon"

# By channel and flavours. Those of a baryon are in the order of its label.
NAMES = {
    "pion": dict(zip(PAIRS, PSEUDOSCALARS, strict=True)),
    "rho": dict(zip(PAIRS, VECTORS, strict=True)),
    "nucleon": {"lll": "nucleon"},
    "delta": {"lll": "delta", "sss": "omega", "ccc": "omega_ccc", "bbb": "omega_bbb"},
    "lambda": {"lls": "lambda", "llc": "lambda_c", "llb": "lambda_b"},
    "sigma": {"lls": "sigma", "llc": "sigma_c", "llb": "sigma_b", "ssc": "omega_c"},
    "xi": {"ssl": "xi", "ccl": "xi_cc", "ccs": "omega_cc"},
}
UNKNOWN_MESONS = {"pion": "pseudoscalar", "rho": "vector"}
ALL = list(dict.fromkeys([*NAMES, *(name for own in NAMES.values() for name in own.values())]))


def flavour_of(name: str, attributes: Facts) -> str:
    """Empty if the name does not tell. The lightest state of a doublet is strange."""
    if "epsilon" in attributes:
        return "s"
    word = re.split(r"[^a-z]", name.lower())[0]
    return next((letter for letter, own in FLAVOURS.items() if re.fullmatch(own, word)), "")


def mass_of(attributes: Facts) -> tuple[object, ...]:
    """The bare masses of chiral quarks compare only at the same action and height."""
    keys = "action", "kappa", "mass", "height"
    return *map(attributes.get, keys), abs(attributes.get("mu", 0))


def flavours_of(quarks: Sequence[str], attributes: Sequence[Facts]) -> str:
    """A quark of unknown flavour has that of another with its mass, and is light if all are
    alike. Otherwise it is a question mark."""
    stored = attributes if len(attributes) == len(quarks) else [{"mass": q} for q in quarks]
    masses = [mass_of(own) for own in stored]
    letters = [flavour_of(*pair) for pair in zip(quarks, stored, strict=True)]
    known = {mass: letter for mass, letter in zip(masses, letters, strict=True) if letter}
    fallback = "l" if len(set(masses)) == 1 else "?"
    return "".join(own or known.get(m, fallback) for m, own in zip(masses, letters, strict=True))


def hadron_name(channel: str, quarks: Sequence[str], attributes: Sequence[Facts]) -> str:
    if channel not in NAMES:
        return channel
    flavours = flavours_of(quarks, attributes)
    if channel in UNKNOWN_MESONS:
        if attributes and all("epsilon" in own for own in attributes):
            return UNKNOWN_MESONS[channel]  # a doublet with itself is no hadron
        pair = "".join(sorted(flavours, key="lscb?".index))
        return NAMES[channel].get(pair, UNKNOWN_MESONS[channel])
    unknown = channel if "?" in flavours else f"{channel}_{flavours}"
    return NAMES[channel].get(flavours, unknown)
