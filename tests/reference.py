"""The conventions in numpy, on arrays as the files hold them: links are [t, z, y, x, mu, a, b]."""

import functools
import struct
import zlib
from pathlib import Path

import h5py
import numpy as np

PAULI = np.array([[[0, 1], [1, 0]], [[0, -1j], [1j, 0]], [[1, 0], [0, -1]]])
ZERO = np.zeros((2, 2))
GAMMA = [np.block([[ZERO, b], [b.conj().T, ZERO]]) for b in (*(-1j * PAULI), -np.eye(2))]


def random_links(size, seed, spread=0.4, colours=3):
    real, imaginary = np.random.default_rng(seed).normal(size=(2, *size[::-1], 4, colours, colours))
    q, r = np.linalg.qr(np.eye(colours) + spread * (real + 1j * imaginary))
    q *= np.sign(np.einsum("...ii->...i", r).real)[..., None, :]
    return q / np.linalg.det(q)[..., None, None] ** (1 / colours)


def lower_links(size, seed, colours=3):
    """For two or three extents. The other directions have the extent 1, and zeros as links."""
    links = random_links([*size[:-1], *[1] * (4 - len(size)), size[-1]], seed, colours=colours)
    links[..., len(size) - 1 : 3, :, :] = 0
    return links


def unit_links(size):
    return np.broadcast_to(np.eye(3, dtype=complex), (*size[::-1], 4, 3, 3)).copy()


def one_like(m):
    return np.eye(m.shape[-1])


def mean_trace(m):
    """tr / N of each matrix."""
    return np.einsum("...ii", m) / m.shape[-1]


def ahead(field, mu, steps=1):
    return np.roll(field, -steps, 3 - mu)


def dagger(m):
    return m.conj().swapaxes(-1, -2)


def gauge_transformed(links, seed):
    g = random_links(links.shape[3::-1], seed, 5, links.shape[-1])[..., 0, :, :]
    return np.stack([g @ links[..., mu, :, :] @ dagger(ahead(g, mu)) for mu in range(4)], axis=4)


def walk(links, *steps):
    """The product of the links along steps (mu, 1 or -1), from every site."""
    total, offset = one_like(links), np.zeros(4, int)
    for mu, sign in steps:
        offset[mu] -= sign < 0
        u = np.roll(links[..., mu, :, :], -offset, (3, 2, 1, 0))
        total = total @ (u if sign > 0 else dagger(u))
        offset[mu] += sign > 0
    return total


def staples(links, mu, directions):
    sides = [(nu, sign) for nu in directions if nu != mu for sign in (1, -1)]
    return sum(walk(links, (nu, sign), (mu, 1), (nu, -sign)) for nu, sign in sides)


def wilson_loop(links, r, t):
    loops = [[(k, 1)] * r + [(3, 1)] * t + [(k, -1)] * r + [(3, -1)] * t for k in range(3)]
    return np.mean([mean_trace(walk(links, *loop)).real for loop in loops])


def traceless_antihermitian(m):
    m = (m - dagger(m)) / 2
    return m - np.multiply.outer(mean_trace(m), one_like(m))


def unitarised(w):
    left, _, right = np.linalg.svd(w)
    return left @ right


def exponential(x):
    one = one_like(x)
    return functools.reduce(lambda rest, n: one + x @ rest / n, range(30, 0, -1), one)


def flow_step(links, step):
    """In the form of arXiv:1006.4518, appendix C."""

    def z(u):
        around = np.stack([staples(u, mu, range(4)) for mu in range(4)], axis=4)
        return step * traceless_antihermitian(around @ dagger(u))

    z0 = z(links)
    w1 = exponential(z0 / 4) @ links
    z1 = z(w1)
    w2 = exponential(8 / 9 * z1 - 17 / 36 * z0) @ w1
    return exponential(3 / 4 * z(w2) - 8 / 9 * z1 + 17 / 36 * z0) @ w2


def densities(links):
    """E from clovers, and Q, on each site."""

    def f(m, n):
        corners = [(m, 1), (n, 1), (m, -1), (n, -1)] * 2
        return traceless_antihermitian(sum(walk(links, *corners[i : i + 4]) for i in range(4))) / 4

    def overlap(a, b):
        return (a.conj() * b).real.sum((-2, -1))

    squares = sum(overlap(f(m, n), f(m, n)) for m in range(4) for n in range(m))
    dual = sum(overlap(f(3, k), f((k + 1) % 3, (k + 2) % 3)) for k in range(3))
    return squares, dual / (4 * np.pi**2)


def flow_observables(links):
    """E from plaquettes, E from clovers, and Q."""
    energy, charge = densities(links)
    return 12 * links.shape[-1] * (1 - plaquette(links)), energy.mean(), charge.sum()


def plaquette(links):
    u = [links[..., mu, :, :] for mu in range(4)]
    corners = {(m, n): u[m] @ ahead(u[n], m) for m in range(4) for n in range(4)}
    traces = [np.vdot(corners[n, m], corners[m, n]).real for m in range(4) for n in range(m)]
    return np.mean(traces) / (links.shape[-1] * np.prod(links.shape[:4]))


def polyakov(links):
    return mean_trace(functools.reduce(np.matmul, links[..., 3, :, :])).mean()


def dirac(links, psi, kappa, boundary=(0, 0, 0, 1)):
    """D psi for psi[t, z, y, x, spin, colour]."""
    result = psi.copy()
    for mu, gamma in enumerate(GAMMA):
        u = links[..., mu, :, :].copy()
        np.moveaxis(u, 3 - mu, 0)[-1] *= np.exp(1j * np.pi * boundary[mu])
        forward = np.einsum("...ab,...sb->...sa", u, ahead(psi, mu))
        backward = np.roll(np.einsum("...ba,...sb->...sa", u.conj(), psi), 1, 3 - mu)
        result -= kappa * ((np.eye(4) - gamma) @ forward + (np.eye(4) + gamma) @ backward)
    return result


def residuals(links, propagator, position, **quark):
    """|b - D x| of each column of a point source's propagator."""
    norms = []
    for spin, colour in np.ndindex(propagator.shape[:2]):
        rest = dirac(links, propagator[spin, colour], **quark)
        rest[(*position[::-1], spin, colour)] -= 1
        norms.append(np.linalg.norm(rest))
    return np.array(norms)


def pion(propagator, source_time=0):
    return np.roll(np.einsum("sctzyxra->t", abs(propagator) ** 2), -source_time)


def checksum(links, bits=64):
    sums = [0, 0]
    for number, site in enumerate(
        links.reshape(-1, links[0, 0, 0, 0].size).astype(f">c{bits // 4}")
    ):
        doubled = zlib.crc32(site.tobytes()) * (2**32 + 1)
        for i, period in enumerate((29, 31)):
            sums[i] ^= (doubled >> (32 - number % period)) % 2**32
    return sums


def write_hdf5(path, links, **root_attributes):
    """As a user would, with chunks and compression."""
    with h5py.File(path, "w") as file:
        file.create_dataset("links", data=links, compression="gzip")
        file.attrs.update({"scidac_checksum": np.uint32(checksum(links)), **root_attributes})


def write_empty_hdf5(path, size):
    with h5py.File(path, "w") as file:
        file.create_dataset("links", (*size[::-1], 4, 3, 3), complex, chunks=True)


def ildg_format(shape, bits):
    extents = "".join(f"<l{c}>{n}</l{c}>" for c, n in zip("tzyx", shape, strict=True))
    return f"<ildgFormat><precision>{bits}</precision>{extents}</ildgFormat>".encode()


def ildg_records(links, bits=64):
    return {
        "ildg-format": ildg_format(links.shape[:4], bits),
        "ildg-binary-data": links.astype(f">c{bits // 4}").tobytes(),
        "scidac-checksum": b"<suma>%x</suma><sumb>%x</sumb>" % tuple(checksum(links, bits)),
    }


def lime_header(kind, length):
    return struct.pack(">IHHQ128s", 0x456789AB, 1, 0, length, kind.encode())


def write_lime(path, records):
    with Path(path).open("wb") as file:
        for kind, data in records.items():
            file.write(lime_header(kind, len(data)))
            file.write(data + bytes(-len(data) % 8))


def write_hollow_ildg(path, size):
    """A sparse file, whose header is that of a lattice of any size."""
    write_lime(path, {"ildg-format": ildg_format(size[::-1], 64)})
    length = 576 * int(np.prod(size))
    with Path(path).open("ab") as file:
        file.write(lime_header("ildg-binary-data", length))
        file.truncate(file.tell() + length)
