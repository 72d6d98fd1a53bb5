"""Staggered quarks in numpy, from docs/conventions.md. A field is [..., t, z, y, x, colour]."""

import numpy as np

from reference import ahead, dagger, unitarised


def staple(links, line, mu, nu):
    """A line along mu, moved one site either way along nu and joined back on."""
    u = links[..., nu, :, :]
    return u @ ahead(line, nu) @ dagger(ahead(u, mu)) + ahead(
        dagger(u) @ line @ ahead(u, mu), nu, -1
    )


def fat_links(links, one, lepage=0, u0=1):
    """Staples of staples, where the program walks each path by itself."""

    def nested(line, mu, free, weights):
        total = 0
        for nu in free:
            outer = staple(links, line, mu, nu)
            total = total + weights[0] * outer + nested(outer, mu, free - {nu}, weights[1:])
        return total

    def twice_the_same_way(mu, nu):
        u, line = links[..., nu, :, :], links[..., mu, :, :]
        two = u @ ahead(u, nu)
        up = two @ ahead(line, nu, 2) @ dagger(ahead(two, mu))
        return up + ahead(dagger(two) @ line @ ahead(two, mu), nu, -2)

    def along(mu):
        u, others = links[..., mu, :, :], set(range(4)) - {mu}
        total = one * u + nested(u, mu, others, [u0**-2 / 16, u0**-4 / 64, u0**-6 / 384])
        return total + lepage * u0**-4 * sum(twice_the_same_way(mu, nu) for nu in others)

    return np.stack([along(mu) for mu in range(4)], axis=4)


def long_links(links, u0=1):
    u = [links[..., mu, :, :] for mu in range(4)]
    lines = [u[mu] @ ahead(u[mu], mu) @ ahead(u[mu], mu, 2) for mu in range(4)]
    return np.stack(lines, axis=4) / (-24 * u0**2)


def hopping_links(links, scheme, u0=1):
    """By the steps that they span."""
    if scheme == "plain":
        return {1: links}
    if scheme == "fat7":
        return {1: fat_links(links, 1 / 8, u0=u0)}
    if scheme == "asqtad":
        return {1: fat_links(links, 5 / 8, -1 / 16, u0), 3: long_links(links, u0)}
    smooth = unitarised(fat_links(links, 1 / 8))
    return {1: fat_links(smooth, 1, -1 / 8), 3: long_links(smooth)}


def dirac(spans, psi, mass, boundary=(0, 0, 0, 1)):
    result = mass * psi
    coordinates = np.indices(psi.shape[-5:-1])[::-1]
    for steps, links in spans.items():
        for mu in range(4):
            crosses = coordinates[mu] + steps >= psi.shape[-2 - mu]
            phase = (-1) ** coordinates[:mu].sum(0) * np.exp(1j * np.pi * boundary[mu] * crosses)
            u = phase[..., None, None] * links[..., mu, :, :] / 2
            forward = u @ np.roll(psi, -steps, -2 - mu)[..., None]
            backward = np.roll(dagger(u) @ psi[..., None], steps, -3 - mu)
            result = result + (forward - backward)[..., 0]
    return result


def point_source(links, position):
    colours = links.shape[-1]
    source = np.zeros((colours, *links.shape[:4], colours), complex)
    source[(slice(None), *position[::-1])] = np.eye(colours)
    return source


def dense_solve(spans, source, mass):
    """By the whole matrix, without any use of parity."""
    shape = source.shape[1:]
    size = np.prod(shape)
    transposed = dirac(spans, np.eye(size).reshape(size, *shape), mass).reshape(size, size)
    return np.linalg.solve(transposed.T, source.reshape(-1, size).T).T.reshape(source.shape)


def free_propagator(size, mass, boundary):
    """D^+ (mass^2 + sum sin^2 p)^-1 on a source at the origin, for one colour."""
    x = np.indices(size[::-1])[::-1]
    p = [np.pi * (2 * x[mu] + boundary[mu]) / size[mu] for mu in range(4)]
    twist = np.exp(1j * np.pi * sum(boundary[mu] * x[mu] / size[mu] for mu in range(4)))
    denominator = mass**2 + sum(np.sin(p) ** 2)
    result = mass * np.fft.ifftn(1 / denominator)
    for mu in range(4):
        result -= (-1) ** x[:mu].sum(0) * np.fft.ifftn(1j * np.sin(p[mu]) / denominator)
    return twist * result
