"""The static force from Wilson loops, the scale r0 and the string tension.

r0 is where r^2 F(r) = 1.65 for the force F; Sommer, hep-lat/9310022. The force is taken at
tree-level improved distances and interpolated as in Necco and Sommer, hep-lat/0108008."""

import math
import re
from itertools import pairwise
from typing import NamedTuple

import h5py
import numpy as np
import pyerrors as pe

from . import plateaus
from .boundaries import is_open
from .estimates import Numbers, Series, observable, with_error
from .messages import AnalysisError
from .origins import Facts
from .plateaus import MOST_NOISE, Points, Times
from .quality import Quality, quality_of
from .results import Results

LEVELS = {"r0": 1.65, "r1": 1.0}  # of r^2 F
LEAST_FITTED = 0.7  # r^2 F at about 0.55 r0; at shorter distances the coupling runs


class Static(NamedTuple):
    """Each is by the loops' distance r. The force is V(r) - V(r - 1)."""

    potential: Points
    force: Points
    improved: dict[int, float]

    def coupling(self, r: int) -> pe.Obs:
        return with_error(self.improved[r] ** 2 * self.force[r])


def read_loops(file: h5py.File) -> tuple[Series, Facts] | None:
    if "wilson_loops" not in file:
        return None
    if is_open(file):
        raise AnalysisError(
            f"{file.filename}: the Wilson loops of an open lattice include its boundaries, "
            "and give no potential"
        )
    loops, settings = file["wilson_loops"][:], dict(file.attrs).get("settings", "")
    smearing = re.findall(r"^wilson_loops = .*?(smearing = .*)", settings, re.M)
    return loops, {"the sizes of the loops": loops.shape, "the loops' smearing": smearing}


def effective_potentials(results: Results) -> tuple[dict[int, Points], Numbers]:
    """ln W(r, t) / W(r, t + 1), until the signal is lost or the loop is half the lattice."""
    numbers, loops, _, weights = results.read("Wilson loops", read_loops)
    *space, extent = results.extents()
    found: dict[int, Points] = {}
    for r, rows in enumerate(loops.transpose(1, 2, 0)[: min(space) // 2], 1):
        means = [observable(row, numbers, weights) for row in rows[: extent // 2]]
        found[r] = {}
        for t, (early, late) in enumerate(pairwise(means), 1):
            if not all(0 < loop.dvalue < loop.value / 3 for loop in (early, late)):
                break
            found[r][t] = with_error(np.log(early / late))
    if not found.get(1) or not found.get(2):
        raise AnalysisError(f"{results.name}: a potential needs a signal in the 2x2 Wilson loop")
    return found, numbers


def difference(far: Points, near: Points) -> Points:
    return {t: with_error(far[t] - near[t]) for t in far if t in near}


def force_near_r0(effective: dict[int, Points], improved: dict[int, float]) -> tuple[int, Points]:
    """The effective force between r - 1 and r, at the r that weighs most in r0."""
    forces = {r: difference(effective[r], effective[r - 1]) for r in effective if r > 1}
    long = {r: own for r, own in forces.items() if len(own) > 1} or {2: forces[2]}

    def miss(r: int) -> float:
        return float(abs(improved[r] ** 2 * long[r][min(2, len(long[r]))].value - LEVELS["r0"]))

    nearest = min(long, key=miss)
    return nearest, long[nearest]


def automatic_times(force: Points, distance: float) -> Times:
    """One range serves all distances, so that their excited states and noise cancel in the force.
    It is of the effective values, each of which reaches from t to t + 1.

    The noise grows faster than an excited state dies, so a plateau alone would begin too early.
    The string's first excitation falls as exp(-2 pi t / r), and gets until t = r / 2 to do so."""
    clear = {t for t, f in force.items() if f.dvalue < 2 * MOST_NOISE * abs(f.value)}
    first, last = plateaus.plateau_times(force, clear)
    earliest = max(2, math.ceil(distance / 2))
    last = max(last, min(earliest + 1, max(force)))
    return plateaus.flat_times(force, (min(max(first, earliest), last), last))


def static_of(effective: dict[int, Points], improved: dict[int, float], times: Times) -> Static:
    """A distance whose signal ends early is averaged over fewer times."""

    def means(curves: dict[int, Points]) -> Points:
        inside = {
            r: [y for t, y in c.items() if times[0] <= t <= times[1]] for r, c in curves.items()
        }
        return {r: plateaus.weighted_mean(own) for r, own in inside.items() if own}

    forces = {r: difference(effective[r], effective[r - 1]) for r in effective if r > 1}
    return Static(means(effective), means(forces), improved)


def crossing(static: Static, level: float) -> pe.Obs | None:
    """r^2 F is linear in r^2 between two distances, if F = sigma + e / r^2."""
    for near, far in pairwise(static.force):
        low, high = static.coupling(near), static.coupling(far)
        if low.value < level <= high.value:
            a, b = static.improved[near] ** 2, static.improved[far] ** 2
            return with_error(np.sqrt(a + (b - a) * (level - low) / (high - low)))
    return None


def fitted_distances(static: Static, wanted: Times | None) -> list[int]:
    """The r of the forces to fit."""
    known = list(static.force)
    if wanted:
        chosen = list(range(wanted[0] + 1, wanted[1] + 1))
        if len(chosen) < 2 or not set(chosen) <= set(known):
            raise AnalysisError(f"--distances needs three or more, from 1 to {max(known)}")
        return chosen
    far = [r for r in known if static.coupling(r).value > LEAST_FITTED]
    return [r for r in known if far and r >= min(far[0], known[-1] - 1)]


def string_fit(static: Static, distances: list[int]) -> tuple[dict[str, pe.Obs], Quality]:
    """F = sigma + e / r^2, which is linear in both."""
    forces = [static.force[r] for r in distances]
    basis = np.array([[1, static.improved[r] ** -2] for r in distances])
    weights = np.array([1 / force.dvalue for force in forces])
    sigma, e = (np.linalg.pinv(basis * weights[:, None]) * weights) @ np.array(forces)
    found = {"sigma": sigma, "e": e}
    if sigma.value > 0 and e.value < LEVELS["r0"]:
        found |= {"sqrt(sigma)": np.sqrt(sigma), "r0 (fit)": np.sqrt((LEVELS["r0"] - e) / sigma)}
    quality = quality_of(forces, list(basis @ np.array([sigma, e])), 2)
    return {name: with_error(value) for name, value in found.items()}, quality
