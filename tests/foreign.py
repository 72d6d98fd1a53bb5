"""Other codes' gauge formats in numpy, from their descriptions alone."""

import re
import struct
from pathlib import Path

import numpy as np

import reference
from harness import array


def word_sum(data, order):
    return int(np.frombuffer(data, f"{order}u4").sum(dtype=np.uint64)) % 2**32


def write_nersc(path, links, rows=3, bits=64, order=">", line_end="\n", **changes):
    data = links[..., :rows, :].astype(f"{order}c{bits // 4}").tobytes()
    keys = {
        "CHECKSUM": f"{word_sum(data, order):10x}",
        "ENSEMBLE_ID": "",
        "ENSEMBLE_LABEL": "beta=5.55 DIMENSION_1 = 2",
        "DATATYPE": "4D_SU3_GAUGE" + "_3x3" * (rows == 3),
        **{f"DIMENSION_{mu + 1}": links.shape[3 - mu] for mu in range(4)},
        "PLAQUETTE": f"{reference.plaquette(links):.5f}",
        "FLOATING_POINT": f"IEEE{bits}{'BIG' if order == '>' else 'LITTLE'}",
        **changes,
    }
    lines = [f"{key}  = {value}" for key, value in keys.items() if value is not None]
    header = line_end.join(["BEGIN_HEADER", *lines, "END_HEADER", ""])
    Path(path).write_bytes(header.encode() + data)


def read_nersc(path):
    header, data = Path(path).read_bytes().split(b"END_HEADER\n", 1)
    keys = dict(re.findall(r"(\w+) = (.*)", header.decode()))
    assert (keys["DATATYPE"], keys["FLOATING_POINT"]) == ("4D_SU3_GAUGE_3x3", "IEEE64BIG")
    extents = [int(keys[f"DIMENSION_{mu}"]) for mu in (4, 3, 2, 1)]
    links = np.frombuffer(data, ">c16").reshape(*extents, 4, 3, 3)
    assert int(keys["CHECKSUM"], 16) == word_sum(data, ">")
    assert abs(float(keys["PLAQUETTE"]) - reference.plaquette(links)) < 1e-13
    assert abs(float(keys["LINK_TRACE"]) - np.einsum("...ii", links).real.mean() / 3) < 1e-13
    return links


def milc_sums(words):
    doubled = words.astype(np.uint64) * np.uint64(2**32 + 1)
    places = np.arange(len(words), dtype=np.uint64)
    shifts = [np.uint64(32) - places % np.uint64(period) for period in (29, 31)]
    return [int(np.bitwise_xor.reduce(doubled >> shift)) % 2**32 for shift in shifts]


def write_milc(path, links, order="<", site_order=0):
    data = links.astype(f"{order}c8").tobytes()
    sums = milc_sums(np.frombuffer(data, f"{order}u4"))
    fields = (20103, *links.shape[3::-1], b"today", site_order, *sums)
    Path(path).write_bytes(struct.pack(f"{order}5i64si2I", *fields) + data)


def read_milc(path):
    content = Path(path).read_bytes()
    magic, x, y, z, t, _, site_order, *sums = struct.unpack("<5i64si2I", content[:96])
    assert (magic, site_order) == (20103, 0)
    assert sums == milc_sums(np.frombuffer(content[96:], "<u4"))
    return np.frombuffer(content[96:], "<c8").reshape(t, z, y, x, 4, 3, 3)


def openqcd_places(shape):
    """For each link of the file, its number in the common order."""
    numbers = np.arange(4 * np.prod(shape)).reshape(*shape, 4)
    own = [numbers[..., mu] for mu in range(4)]
    pairs = [half for mu in (3, 0, 1, 2) for half in (own[mu], np.roll(own[mu], 1, 3 - mu))]
    by_txyz = np.stack(pairs, -1).transpose(0, 3, 2, 1, 4)
    return by_txyz[np.indices(by_txyz.shape[:4]).sum(0) % 2 == 1].ravel()


def write_openqcd(path, links, plaquette=None):
    t, z, y, x = links.shape[:4]
    header = struct.pack("<4id", t, x, y, z, 3 * (plaquette or reference.plaquette(links)))
    Path(path).write_bytes(header + links.reshape(-1, 9)[openqcd_places((t, z, y, x))].tobytes())


def read_openqcd(path):
    content = Path(path).read_bytes()
    t, x, y, z, trace = struct.unpack("<4id", content[:24])
    links = np.empty((t, z, y, x, 4, 3, 3), complex)
    stored = np.frombuffer(content[24:], "<c16").reshape(-1, 9)
    links.reshape(-1, 9)[openqcd_places((t, z, y, x))] = stored
    assert abs(trace - 3 * reference.plaquette(links)) < 1e-13
    return links


def write_ddalphaamg(path, links, plaquette=None):
    header = struct.pack("<4id", *links.shape[:4], 3 * (plaquette or reference.plaquette(links)))
    Path(path).write_bytes(header + links[..., ::-1, :, :].tobytes())


def write_fermiqcd(path, links, bits=32, order="<", mark=0x87654321, ending="ii"):
    """`ending` has the types of the header's last two numbers, with any padding."""
    data = links.transpose(0, 3, 2, 1, 4, 5, 6)
    extents = [extent for extent in data.shape[:4] if extent > 1]
    data = data[..., [3, 0, 1, 2][: len(extents)], :, :]
    sites, data = int(np.prod(extents)), data.astype(f"{order}c{bits // 4}").tobytes()
    texts = b"File Type: MDP FIELD\n", b"a program", b"Mon Dec 21 12:00:00 2009\n"
    numbers = mark, len(extents), *extents, *[0] * (10 - len(extents)), len(data) // sites, sites
    Path(path).write_bytes(struct.pack(f"{order}60s60s60sI11i{ending}", *texts, *numbers) + data)


def lime_records(path):
    content, records = Path(path).read_bytes(), {}
    while content:
        magic, version, _, length, kind = struct.unpack(">IHHQ128s", content[:144])
        kind = kind.rstrip(b"\0").decode()
        assert (magic, version) == (0x456789AB, 1) and kind not in records
        records[kind] = content[144 : 144 + length]
        content = content[144 + length + -length % 8 :]
    return records


def read_ildg(path):
    records = lime_records(path)
    text = (records["ildg-format"] + records["scidac-checksum"]).decode()
    tags = dict(re.findall(r"<(\w+)>([^<]+)</", text))
    assert (tags["field"], tags["precision"]) == ("su3gauge", "64")
    extents = [int(tags[f"l{axis}"]) for axis in "tzyx"]
    links = np.frombuffer(records["ildg-binary-data"], ">c16").reshape(*extents, 4, 3, 3)
    assert [int(tags[name], 16) for name in ("suma", "sumb")] == reference.checksum(links)
    return links


def write_text(path, links, line_end="\n", start=""):
    numbers = map(repr, links.view(float).ravel().tolist())
    Path(path).write_bytes((start + line_end.join(numbers) + line_end).encode())


READERS = {
    "h5": lambda path: array(path, "links"),
    "ildg": read_ildg,
    "nersc": read_nersc,
    "openqcd": read_openqcd,
    "milc": read_milc,
}
