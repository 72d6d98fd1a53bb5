"""Reading gauge files: those of other codes, and damaged ones."""

from pathlib import Path

import h5py
import numpy as np
import pytest

import foreign
import reference
from harness import (
    NO_LANES,
    SHARED_DATA,
    SIZE,
    array,
    attributes,
    flip_bit,
    lqcd,
    only_error,
    real_files,
)

LINKS = reference.random_links(SIZE, 3)


def invert(path, settings=None, **options):
    own = {"configurations": [path], "output.propagators": False, **(settings or {})}
    return lqcd("invert", "prop.cfg", settings=own, **options)


def result():
    (path,) = Path("props").glob("corr.*.h5")
    return path


@pytest.mark.thorough
@pytest.mark.parametrize(
    ("name", "ranks"),
    [
        ("tmlqcd_4x4x4x8.ildg", 2),
        ("tmlqcd_4x6x8x10.ildg", 1),
        ("cl2qcd_conf.00200.ildg", 1),
        ("bridgepp_conf_04040408.txt", 2),
    ],
)
def test_every_pion_of_other_codes(name, ranks):
    expected, path = real_files()[name], SHARED_DATA / name
    assert expected["pions"]
    for pion in expected["pions"]:
        quark = {f"quarks[0].{key}": pion[key] for key in ("kappa", "mu", "csw")}
        invert(
            path,
            {
                **quark,
                **NO_LANES,
                "lattice.size": expected["extents"],
                "boundary": pion["boundary"],
                "solver.tolerance": 1e-13,
            },
            ranks=ranks,
        )
        assert array(result(), "meson/meson_0/corr") == pytest.approx(pion["values"], rel=1e-9)


def test_single_precision_links_are_projected_with_a_notice():
    reference.write_lime("a.ildg", reference.ildg_records(LINKS, 32))
    assert "projected to SU(3)" in invert("a.ildg", ranks=2).stderr
    as_stored = reference.plaquette(LINKS.astype(np.complex64).astype(complex))
    assert attributes(result())["plaquette"] == pytest.approx(as_stored, rel=1e-13)


def test_quirks_of_lime_files_are_tolerated():
    records = {"unknown": b"\0\1\2", **reference.ildg_records(LINKS), "last": b"x"}
    records["ildg-format"] = b'\n<?xml a=">' + records["ildg-format"].replace(b">", b"> ") + b"\0"
    del records["scidac-checksum"]
    reference.write_lime("a.dat", records)
    Path("a.dat").write_bytes(Path("a.dat").read_bytes()[:-7])
    assert "a.dat has no checksum" in invert("a.dat").stderr
    assert attributes(result())["plaquette"] == pytest.approx(reference.plaquette(LINKS), rel=1e-13)


def write_ildg(links=LINKS, **changes):
    records = {**reference.ildg_records(links), **changes}
    reference.write_lime("bad", {kind: data for kind, data in records.items() if data})


def write_plain_hdf5(**arrays):
    with h5py.File("bad", "w") as file:
        file.update(arrays)


def cut_short():
    Path("bad").write_bytes(Path("bad").read_bytes()[:50000])


def with_one_entry(value):
    links = LINKS.copy()
    links[-1, -1, -1, -1, 3, 2, 2] = value
    return links


FAULTS = {
    "it is empty": lambda: Path("bad").touch(),
    "Is a directory": lambda: Path("bad").mkdir(),
    "not a gauge file": lambda: Path("bad").write_text("beta = 6;"),
    "cut short: the record": lambda: (write_ildg(), cut_short()),
    "the links have the checksum": lambda: (write_ildg(), flip_bit("bad", 9000)),
    "lacks a valid ildg-format": lambda: write_ildg(**{"ildg-format": None}),
    "but it has 64": lambda: write_ildg(**{"ildg-binary-data": bytes(64)}),
    "extent in t is 7": lambda: write_ildg(LINKS[:7]),
    "not in SU(3); one is off by 1": lambda: write_ildg(LINKS * 1.0001**0.33),
    "off by inf": lambda: write_ildg(with_one_entry(np.nan)),
    "cut short or damaged": lambda: (reference.write_hdf5("bad", LINKS), cut_short()),
    "needs a later lqcd": lambda: reference.write_hdf5("bad", LINKS, format_version=99),
    '"lqcd history", not': lambda: reference.write_hdf5("bad", LINKS, format="lqcd history"),
    "do not have the shape": lambda: write_plain_hdf5(links=LINKS[0]),
    '"links" is missing': lambda: write_plain_hdf5(other=LINKS),
    "missing or damaged": lambda: write_plain_hdf5(links=LINKS.real),
    "DATATYPE is not": lambda: foreign.write_nersc("bad", LINKS, DATATYPE="4D_SU2_GAUGE"),
    "FLOATING_POINT is not": lambda: foreign.write_nersc("bad", LINKS, FLOATING_POINT="TIDSP32"),
    "has no END_HEADER": lambda: Path("bad").write_text("BEGIN_HEADER\n"),
    "a MILC checkpoint": lambda: foreign.write_milc("bad", LINKS, site_order=1),
    "as an openQCD file: cut short": lambda: (foreign.write_openqcd("bad", LINKS), cut_short()),
    "not in SU(2)": lambda: write_plain_hdf5(links=LINKS[..., :2, :2]),
    "9 colours, and must have from 2 to 8": lambda: write_plain_hdf5(links=np.tile(LINKS, (3, 3))),
}


@pytest.mark.parametrize("words", FAULTS)
def test_a_bad_file_gets_one_message(words):
    FAULTS[words]()
    message = only_error(invert("bad", code=4))
    assert message.startswith("lqcd: error: bad: ")
    assert words in message
    assert not list(Path().glob("props/*"))


@pytest.mark.parametrize(
    ("fault", "code", "words"),
    [(lambda: None, 4, "No such file"), (lambda: write_ildg(LINKS[:4]), 2, "[4, 6, 4, 4]")],
)
def test_a_bad_start_file_is_refused_before_any_work(fault, code, words):
    fault()
    assert words in only_error(
        lqcd("hmc", "run.cfg", settings={"hmc.start": "bad"}, code=code, ranks=2)
    )
    assert not Path("run").exists()


@pytest.mark.parametrize("ranks", [1, 2])
def test_a_smaller_start_file_is_tiled_when_asked(ranks):
    small = reference.random_links([2, 2, 4, 4], 1)
    foreign.write_nersc("small", small)
    rejected = {"hmc.start": "small", "hmc.thermalise": 0, "hmc.trajectories": 2}
    rejected |= {"hmc.length": 10, "quarks": "()"}
    assert "with tile = true" in only_error(lqcd("hmc", "run.cfg", settings=rejected, code=2))
    lqcd("hmc", "run.cfg", settings={**rejected, "hmc.tile": True}, ranks=ranks)
    assert (array("run/conf.000002.h5", "links") == np.tile(small, (2, 1, 3, 2, 1, 1, 1))).all()
    foreign.write_nersc("small", reference.random_links([4, 4, 4, 4], 1))
    other = {**rejected, "hmc.tile": True, "output.directory": "other"}
    assert "do not divide" in only_error(lqcd("hmc", "run.cfg", settings=other, code=2))
