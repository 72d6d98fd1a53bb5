"""Domain-wall and overlap quarks as dense matrices, from the formulas of docs/chiral-quarks.md."""

import numpy as np

import dense


def kernel(links, height):
    """D_W"""
    return (4 - height) * dense.wilson(links, 1 / (8 - 2 * height))


def domain_wall(links, mass, height, slices, b=1, c=0):
    """The propagators to the walls and to the midpoint."""
    d, gamma5 = kernel(links, height), dense.gamma5(links)
    one, place = np.eye(len(d)), np.eye(slices)
    plus, minus = (one + gamma5) / 2, (one - gamma5) / 2
    up = np.eye(slices, k=1) - mass * np.eye(slices, k=1 - slices)
    d5 = np.kron(place, b * d + one)
    d5 += np.kron(up, (c * d - one) @ minus) + np.kron(up.T, (c * d - one) @ plus)
    source = np.kron(place[:, :1], (one - c * d) @ plus)
    source += np.kron(place[:, -1:], (one - c * d) @ minus)
    psi = np.linalg.solve(d5, source).reshape(slices, len(d), len(d))
    return [minus @ psi[s] + plus @ psi[s - 1] for s in (0, slices // 2)]


def sign(links, height):
    values, vectors = np.linalg.eigh(dense.gamma5(links) @ kernel(links, height))
    return vectors * np.sign(values) @ vectors.conj().T


def overlap(links, mass, height):
    unitary = dense.gamma5(links) @ sign(links, height)
    return np.linalg.inv((height + mass / 2) * np.eye(len(unitary)) + (height - mass / 2) * unitary)


def from_origin(links, matrix):
    """In the shape of hadrons.load_propagator."""
    return matrix[:, :12].reshape(*links.shape[:4], 4, 3, 4, 3)


def constant_flux(size, in_xy, in_zt):
    """The first two colours have the charges 1 and -1, and these flux quanta in the two planes."""
    t, z, y, x = np.indices(size[::-1])
    angles = np.zeros((*size[::-1], 4))
    for mu, a, b, flux in ((0, x, y, in_xy), (2, z, t, in_zt)):
        field = 2 * np.pi * flux / (size[mu] * size[mu + 1])
        angles[..., mu] = -field * b
        angles[..., mu + 1] = field * size[mu + 1] * a * (b == size[mu + 1] - 1)
    return np.exp(1j * angles[..., None] * [1, -1, 0])[..., None] * np.eye(3)
