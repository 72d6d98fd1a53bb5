"""Intact files of other codes are read, or refused as what they are."""

import struct
from pathlib import Path

import h5py
import numpy as np
import pytest

import foreign
import reference
from harness import NO_DEVICE, SIZE, array, attributes, lqcd, only_error

LINKS = reference.random_links(SIZE, 6)
VOLUME = int(np.prod(SIZE))


def converted(path, *arguments, **options):
    result = lqcd(
        "convert", path, "out.h5", "--force", *arguments, environment=NO_DEVICE, **options
    )
    return array("out.h5", "links"), result.stderr


@pytest.mark.parametrize("bits", [32, 64])
def test_ildg_with_two_rows(bits):
    records = reference.ildg_records(LINKS[..., :2, :], bits)
    records["ildg-format"] += b"<version>1.2</version><rows>2</rows>"
    reference.write_lime("in", records)
    links, notices = converted("in", ranks=2)
    assert abs(links - LINKS).max() < (1e-6 if bits == 32 else 1e-14) and "checksum" not in notices


@pytest.mark.parametrize("ranks", [1, 2])
def test_the_sign_that_quda_leaves_on_the_last_time_links(ranks):
    signed = LINKS.copy()
    signed[-1, ..., 3, :, :] *= -1
    reference.write_lime("conf.1", reference.ildg_records(signed))
    links, notices = converted("conf.1", ranks=ranks)
    assert (links == LINKS).all() and "they are read without it" in notices
    Path("flow.cfg").write_text('configurations = "conf.1";')
    lqcd("measure", "flow.cfg", ranks=ranks)
    found = attributes("gauge/gauge.000001.h5")["polyakov"]
    assert found == pytest.approx(reference.polyakov(LINKS), abs=1e-14)
    signed[-1, 0, 0, 0, 3] *= -1
    reference.write_lime("conf.1", reference.ildg_records(signed))
    assert "not in SU(3)" in only_error(lqcd("info", "conf.1", code=4, ranks=ranks))


@pytest.mark.parametrize("spread", [1e-2, 0.2, 100], ids=["weak", "thermal", "hot"])
@pytest.mark.parametrize("write", [foreign.write_ddalphaamg, foreign.write_openqcd])
def test_the_plaquette_tells_ddalphaamg_from_openqcd(write, spread):
    expected = reference.random_links([4, 6, 8, 2], 1, spread)
    write("in", expected)
    assert abs(converted("in", ranks=2)[0] - expected).max() < 1e-13


@pytest.mark.parametrize("write", [foreign.write_ddalphaamg, foreign.write_openqcd])
def test_a_wrong_plaquette_does_not_scramble_either(write):
    expected = reference.gauge_transformed(reference.random_links(SIZE, 1, 0.2), 2)
    write("in", expected, plaquette=0.001)
    assert "not the stored 0.001" in only_error(lqcd("info", "in", code=4))
    assert abs(converted("in", "--no-verify")[0] - expected).max() < 1e-13


def write_scidac(datatype, reals, **more):
    description = f"<datatype>{datatype}</datatype><precision>F</precision><colors>3</colors>"
    records = {"scidac-private-file-xml": b"<dims>4 6 4 8 </dims>", **more}
    records["scidac-private-record-xml"] = description.encode()
    reference.write_lime("in", {**records, "scidac-binary-data": bytes(4 * reals * VOLUME)})


def write_with_unknown_filter():
    with h5py.File("in", "w") as file:
        file.create_dataset("links", data=np.zeros_like(LINKS), compression="lzf")


def write_bytes(form, *values, length):
    Path("in").write_bytes(struct.pack(form, *values) + bytes(length * VOLUME))


USQCD = {"scidac-file-xml": b"<usqcdPropFile><type>USQCD_DiracFermion_ScalarSource_TwelveSink"}
TMLQCD = {"propagator-type": b"DiracFermion_Sink", "scidac-binary-data": bytes(96 * VOLUME)}
SU4 = reference.random_links(SIZE, 1, colours=4)

OTHERS = [
    ("a quark propagator", lambda: write_scidac("Lattice", 288)),
    ("a quark propagator", lambda: write_scidac("QLA_F_Complex", 2, **USQCD)),
    ("a quark propagator", lambda: reference.write_lime("in", TMLQCD)),
    ("a fermion field", lambda: write_scidac("Lattice", 24)),
    ("a fermion field", lambda: write_scidac("USQCD_F3_DiracFermion", 72)),
    ("a colour vector field", lambda: write_scidac("USQCD_F3_ColorVector", 18)),
    ("some other field, with 18 real", lambda: write_scidac("QDP_F3_ColorMatrix", 18)),
    ("a Wilson quark propagator", lambda: write_bytes("<5i", 12781, *SIZE, length=1152)),
    ("a staggered quark propagator", lambda: write_bytes(">5i", 23209, *SIZE, length=72)),
    ("in Fermilab's format", lambda: write_bytes(">i", 0x71626434, length=72)),
    ("a quark field in openQCD's", lambda: write_bytes("<4id", 8, 4, 6, 4, 1.0, length=192)),
    ("length of SU(4)", lambda: foreign.write_nersc("in", SU4, 4, DATATYPE="4D_SU3_GAUGE_3x3")),
    ("length of SU(4)", lambda: foreign.write_nersc("in", SU4, 3, DATATYPE="4D_SU3_GAUGE")),
    ("a filter that this HDF5 library lacks", write_with_unknown_filter),
]


@pytest.mark.parametrize(("words", "write"), OTHERS, ids=range(len(OTHERS)))
def test_what_is_no_gauge_file_is_not_called_damaged(words, write):
    write()
    message = only_error(lqcd("info", "in", code=4, environment=NO_DEVICE))
    assert words in message and "damaged" not in message


def test_a_lime_file_is_no_source():
    reference.write_hdf5("conf.1.h5", LINKS)
    write_scidac("Lattice", 288)
    settings = {"sources": '({ type = "file"; file = "in"; })'}
    message = only_error(lqcd("invert", "prop.cfg", "--dry-run", settings=settings, code=4))
    assert "not an HDF5 file" in message and "damaged" not in message
