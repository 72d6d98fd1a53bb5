"""Smearing and contractions in numpy, from the formulas of docs/conventions.md.

Here a propagator is [t, z, y, x, spin, colour, source spin, source colour].
"""

import itertools

import h5py
import numpy as np

from harness import array
from reference import (
    GAMMA,
    ahead,
    dagger,
    exponential,
    staples,
    traceless_antihermitian,
    unitarised,
)

GAMMA5 = GAMMA[3] @ GAMMA[0] @ GAMMA[1] @ GAMMA[2]
NAMED = {"Identity": np.eye(4), "Gamma5": GAMMA5}
for m, name in enumerate("XYZT"):
    NAMED |= {f"Gamma{name}": GAMMA[m], f"Gamma{name}Gamma5": GAMMA[m] @ GAMMA5}
    NAMED |= {f"Sigma{'XYZT'[n]}{name}": GAMMA[n] @ GAMMA[m] for n in range(m)}
CONJUGATION = GAMMA[1] @ GAMMA[3]
EPSILON = np.fromfunction(lambda a, b, c: (a - b) * (b - c) * (c - a) / 2, (3, 3, 3))


def load_propagator(path):
    return np.moveaxis(array(path, "propagator"), (0, 1), (6, 7))


def load_correlators(path):
    """Each group of a file, as its attributes and its arrays."""
    with h5py.File(path) as file:
        groups = [
            file[kind][f"{kind}_{k}"]
            for kind in ("meson", "baryon")
            for k in range(len(file.get(kind, [])))
        ]
        return [
            {name: value[0].decode() for name, value in group.attrs.items()}
            | {name: values[...] for name, values in group.items()}
            | {"sources": np.atleast_1d(group["per_source"].attrs["sources"])}
            for group in groups
        ]


def only(correlators, **labels):
    (found,) = (c for c in correlators if all(c.get(k) == v for k, v in labels.items()))
    return found


def in_group(w):
    u = unitarised(w)
    return u / np.linalg.det(u)[..., None, None] ** (1 / u.shape[-1])


def smeared_links(links, kind, steps, weight):
    links = links.copy()
    for _ in range(steps):
        u = links[..., :3, :, :]
        around = np.stack([staples(links, k, range(3)) for k in range(3)], axis=4)
        if kind == "stout":
            u[...] = exponential(traceless_antihermitian(weight * around @ dagger(u))) @ u
        else:
            u[...] = in_group((1 - weight) * u + weight / 4 * around)
    return links


def smeared(links, field, width, steps, boundary):
    for _ in range(steps):
        laplacian = -6 * field
        for k in range(3):
            u = links[..., k, None, :, :].copy()
            np.moveaxis(u, 3 - k, 0)[-1] *= np.exp(1j * np.pi * boundary[k])
            flat = field.reshape(*field.shape[:6], -1)
            hops = u @ ahead(flat, k) + np.roll(dagger(u) @ flat, 1, 3 - k)
            laplacian = laplacian + hops.reshape(field.shape)
        field = field + width**2 / (4 * steps) * laplacian
    return field


def meson_density(quark, antiquark, sink, source):
    left, right = GAMMA5 @ NAMED[sink], dagger(NAMED[source]) @ GAMMA5
    turned = np.einsum("ri,...iajb,js->...rasb", left, quark, right, optimize=True)
    return (turned * antiquark.conj()).sum((4, 5, 6, 7))


def three_quarks(propagators, flavours, at_source=None):
    """<q1 q2 q3 q3bar q2bar q1bar> between two colour singlets: [..., 3 spins, 3 source spins]."""
    s = [propagators[flavour] for flavour in flavours]
    total = 0
    for order in itertools.permutations(range(3)):
        if [(at_source or flavours)[i] for i in order] == list(flavours):
            lines = [f"...{'ijk'[n]}{'abc'[n]}{'lmn'[i]}{'def'[i]}" for n, i in enumerate(order)]
            path = ["einsum_path", (0, 2), (0, 3), (0, 2), (0, 1)]
            term = np.einsum(
                f"abc,def,{','.join(lines)}->...ijklmn", EPSILON, EPSILON, *s, optimize=path
            )
            total = total + EPSILON[order] * term
    return total


def baryon_densities(up, down=None):
    """By name and parity."""
    s = {"u": up, "d": up if down is None else down}

    def spin_matrix(quarks, sink, source):
        bar = GAMMA[3] @ dagger(CONJUGATION @ source) @ GAMMA[3]
        return np.einsum("ij,ml,...ijklmn->...kn", CONJUGATION @ sink, bar, quarks, optimize=True)

    uuu = three_quarks(s, "uuu")
    matrices = {
        "nucleon": spin_matrix(three_quarks(s, "udu"), GAMMA5, GAMMA5),
        "delta": sum(
            ((i == j) * np.eye(4) - GAMMA[i] @ GAMMA[j] / 3) @ spin_matrix(uuu, GAMMA[j], GAMMA[i])
            for i, j in np.ndindex(3, 3)
        ),
    }
    return {
        (name, parity): np.einsum("nk,...kn", (np.eye(4) + sign * GAMMA[3]) / 2, matrix)
        for name, matrix in matrices.items()
        for parity, sign in (("+", 1), ("-", -1))
    }


def in_time(density, position, momentum, boundary):
    """Unrolls the lattice from the source on, with the boundary phases, and projects."""
    for mu in range(4):
        density = np.moveaxis(density, 3 - mu, -1)
        extent = density.shape[-1]
        twice = np.concatenate([density, np.exp(1j * np.pi * boundary[mu]) * density], -1)
        density = twice[..., position[mu] : position[mu] + extent]
        if mu < 3:
            p = np.pi * (2 * momentum[mu] + boundary[mu]) / extent
            density = density * np.exp(-1j * p * np.arange(extent))
        density = np.moveaxis(density, -1, 3 - mu)
    return density.sum((1, 2, 3))
