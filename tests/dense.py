"""Wilson-type Dirac operators as dense matrices, from the formulas of docs/conventions.md.

An index runs over [t, z, y, x, spin, colour], and for a doublet over the flavour before those.
"""

import itertools

import numpy as np
from scipy.linalg import block_diag, expm

import reference
from hadrons import GAMMA5
from reference import GAMMA, dagger

TINY = [2, 2, 2, 4]
TAU1, TAU3 = np.array([[0, 1], [1, 0]]), np.diag([1, -1])


def opened(links):
    links = links.copy()
    links[-1, ..., 3, :, :] = 0
    return links


def leaf(links, steps):
    product, position = np.eye(3), np.zeros(4, int)
    for mu, sign in steps:
        position[mu] += min(sign, 0)
        link = np.roll(links[..., mu, :, :], -position[::-1], (0, 1, 2, 3))
        product = product @ (link if sign > 0 else dagger(link))
        position[mu] += max(sign, 0)
    return product


def pauli_term(links):
    """sum_{m<n} gamma_m gamma_n F_mn, as [t, z, y, x, 12, 12]."""
    total = 0
    for m, n in itertools.combinations(range(4), 2):
        turns = [(m, 1), (n, 1), (m, -1), (n, -1)]
        clover = sum(leaf(links, turns[k:] + turns[:k]) for k in range(4))
        total = total + np.kron(GAMMA[m] @ GAMMA[n], (clover - dagger(clover)) / 8)
    return total


def is_inside(links):
    """Whether each index is off the boundaries, if there are any."""
    inside = np.ones((*links.shape[:4], 12), bool)
    inside[[0, -1]] = links[-1, ..., 3, :, :].any()
    return inside.ravel()


def gamma5(links):
    return np.kron(np.eye(np.prod(links.shape[:4])), np.kron(GAMMA5, np.eye(3)))


def wilson(links, kappa, mu=0, csw=0, clover="linear", cF=1):
    """It is 1 on open boundaries."""
    size = 12 * np.prod(links.shape[:4])
    basis = np.eye(size, dtype=complex).reshape(size, *links.shape[:4], 4, 3)
    hops = np.array([(reference.dirac(links, psi, kappa) - psi).ravel() for psi in basis]).T
    term, scale = -kappa * csw * pauli_term(links), np.ones((len(links), 1, 1, 1, 1, 1))
    scale[[1, -2]] += 2 * kappa * (cF - 1)
    local = scale * expm(term) if clover == "exponential" else scale * np.eye(12) + term
    matrix = block_diag(*local.reshape(-1, 12, 12)) + hops + 2j * kappa * mu * gamma5(links)
    inside = is_inside(links)
    return np.where(np.outer(inside, inside), matrix, np.eye(size))


def doublet(links, kappa, mu, epsilon, **others):
    flavours = block_diag(*(wilson(links, kappa, sign * mu, **others) for sign in (1, -1)))
    return flavours - 2 * kappa * epsilon * np.kron(TAU1, np.diag(is_inside(links)))


def schur(links, matrix, parity):
    """On the sites of this parity that are off the boundaries."""
    own = np.repeat(np.indices(links.shape[:4]).sum(0).ravel() % 2 == parity, 12)
    a, b = (np.flatnonzero(sites & is_inside(links)) for sites in (own, ~own))
    hop = matrix[np.ix_(a, b)] @ np.linalg.solve(matrix[np.ix_(b, b)], matrix[np.ix_(b, a)])
    return matrix[np.ix_(a, a)] - hop


def log_determinant(matrix):
    return np.linalg.slogdet(matrix)[1]
