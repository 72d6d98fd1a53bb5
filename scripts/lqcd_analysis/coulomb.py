"""Distances at which the lattice's force is that of the continuum at tree level."""

import re

import numpy as np

from .estimates import Series
from .messages import notice

MOMENTA = 128  # in half of a direction, which is as good as an infinite lattice


def improved_distances(largest: int, c1: float) -> Series:
    """r_I for the force V(r) - V(r - 1), r = 1 to `largest`: 1 / (4 pi r_I^2) = G(r - 1) - G(r);
    Sommer, hep-lat/9310022. The static gluon propagator is 1 / sum_j (k_j^2 - c1 k_j^4), with
    k_j = 2 sin(p_j / 2)."""
    p = np.pi * (np.arange(MOMENTA) + 0.5) / MOMENTA
    squares = 4 * np.sin(p / 2) ** 2
    each = squares - c1 * squares**2
    transverse = np.add.outer(each, each)
    along = np.array([np.mean(1 / (own + transverse)) for own in each])
    green = np.cos(np.outer(np.arange(largest + 1), p)) @ along / MOMENTA
    return np.asarray((-4 * np.pi * np.diff(green)) ** -0.5)


def rectangle_weight(couplings: str) -> float:
    """c1 at tree level, where the tadpole factor is 1."""
    gauge = re.search(r"\bgauge = \{[^}]*", couplings)
    text = gauge[0] if gauge else ""
    if "symanzik" in text:
        return -1 / 12
    if (c1 := re.search(r"\bc1 = ([^;]+);", text)) and "paths" not in text:
        return float(c1[1])
    notice("the improved distances are those of the Wilson action; --c1 gives another")
    return 0.0
