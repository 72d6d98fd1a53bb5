"""The quarks of the measurements in gauge files."""

import re

import h5py
import numpy as np

from .files import member
from .messages import AnalysisError, listed
from .origins import Facts
from .results import Results


def quarks_with(results: Results, group: str, wanted: list[str] | None) -> list[str]:
    """Those of the wanted, or all, that have a member of that group."""
    found = results.peek(lambda file: list(member(file, group, [])))
    known = list(dict.fromkeys(name for own in found for name in own))
    if not known:
        raise AnalysisError(f"{results.name}: no file has /{group}")
    if others := [name for name in wanted or [] if name not in known]:
        raise AnalysisError(f"{results.name}: /{group} has no {others[0]}, only {listed(known)}")
    return wanted or known


def parameters_of(file: h5py.File, quark: str) -> Facts:
    return {key: np.asarray(own).tolist() for key, own in dict(file["quarks"][quark].attrs).items()}


def is_staggered(quark: Facts) -> bool:
    return bool(quark.get("action") == "staggered")


def sea_flavours(couplings: str, name: str, quark: Facts) -> int | None:
    """None unless the sea has a quark of this name and these couplings."""
    own = re.search(rf'name = "{re.escape(name)}";(.*?)(?:name = "|$)', couplings)
    pairs = re.findall(r'(\w+) = "?([-+.\w]+)', own[1] if own else "")
    sea = {key.replace("rho", "stout_rho").replace("steps", "stout_steps"): v for key, v in pairs}
    numbers = ["mass", "naik_epsilon"] if is_staggered(quark) else ["kappa", "mu", "csw", "epsilon"]
    numbers += ["stout_rho", "stout_steps"]
    theirs, ours = ([float(one.get(key, 0)) for key in numbers] for one in (sea, quark))
    is_same = np.allclose(theirs, ours, 1e-12, 0)
    is_same &= sea.get("links", "plain") == quark.get("links", "plain")
    return int(sea["flavours"]) if is_same and "flavours" in sea else None
