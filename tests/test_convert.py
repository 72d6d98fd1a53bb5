"""`lqcd info` and `lqcd convert`, which need no device."""

import fcntl
import json
import resource
import shutil
import struct
from pathlib import Path
from xml.etree import ElementTree

import numpy as np
import pytest

import foreign
import reference
from harness import (
    NO_DEVICE,
    ROOT,
    SHARED_DATA,
    SIZE,
    array,
    attributes,
    failing,
    flip_bit,
    lqcd,
    only_error,
    real_files,
    strace,
)

LINKS = reference.random_links(SIZE, 4)


def convert(*arguments, **options):
    return lqcd("convert", *arguments, environment=NO_DEVICE, **options)


def info(*arguments, **options):
    result = lqcd("info", "--json", *arguments, environment=NO_DEVICE, **options)
    return json.loads(result.stdout)["files"]


@pytest.mark.parametrize("ranks", [1, 4])
def test_every_real_file_has_its_plaquette(ranks):
    expected = real_files()
    found = info(*(SHARED_DATA / name for name in expected), "--extents=4,4,4,8", ranks=ranks)
    for file, wanted in zip(found, expected.values(), strict=True):
        assert (file["extents"], file["bits"]) == (wanted["extents"], wanted["bits"])
        assert file["plaquette"] == pytest.approx(wanted["plaquette"], abs=1e-13)
        assert file["sound"]


@pytest.mark.parametrize("name", real_files(skip=False))
def test_a_real_file_survives_every_format(name):
    wanted = real_files()[name]
    convert(SHARED_DATA / name, "first.h5", "--extents={}x{}x{}x{}".format(*wanted["extents"]))
    links = array("first.h5", "links")
    exact = wanted["bits"] == 64
    assert reference.plaquette(links) == pytest.approx(
        wanted["plaquette"], abs=1e-12 if exact else 1e-6
    )
    previous = "first.h5"
    for ending in ("ildg", "nersc", "openqcd", "h5", "milc"):
        convert(previous, previous := f"copy.{ending}")
    assert (array("copy.h5", "links") == links).all()
    convert("copy.milc", "last.h5")
    assert abs(array("last.h5", "links") - links).max() < 1e-6


@pytest.mark.parametrize(
    ("size", "ranks"),
    [(SIZE, 1), (SIZE, 3), ([8, 2, 2, 2], 4), ([2, 2, 8, 2], 2), ([4, 4, 4, 4], 8)],
    ids=str,
)
def test_each_format_is_written_as_its_description_says(size, ranks):
    links = reference.random_links(size, 5)
    reference.write_hdf5(previous := "first.h5", links)
    for ending, read in foreign.READERS.items():
        convert(previous, previous := f"copy.{ending}", ranks=ranks)
        assert (read(previous) == links.astype("c8" if ending == "milc" else "c16")).all()
    assert info(previous, ranks=ranks)[0]["checksum"] == "ok"


VARIANTS = {
    **{
        f"nersc {rows} {bits} {order}": lambda path, form=(rows, bits, order): foreign.write_nersc(
            path, LINKS, *form
        )
        for rows in (2, 3)
        for bits in (32, 64)
        for order in "<>"
    },
    "bare big": lambda path: foreign.write_nersc(path, LINKS, 2, 32, FLOATING_POINT="IEEE32"),
    "bare little": lambda path: foreign.write_nersc(
        path, LINKS, order="<", FLOATING_POINT="IEEE64"
    ),
    "no numbers line": lambda path: foreign.write_nersc(path, LINKS, 2, 32, FLOATING_POINT=None),
    "nersc crlf": lambda path: foreign.write_nersc(path, LINKS, line_end="\r\n"),
    "milc big": lambda path: foreign.write_milc(path, LINKS, ">"),
    "milc little": lambda path: foreign.write_milc(path, LINKS),
    "openqcd": lambda path: foreign.write_openqcd(path, LINKS),
    "text": lambda path: foreign.write_text(path, LINKS),
    "text from Windows": lambda path: foreign.write_text(path, LINKS, "\r\n", "\ufeff"),
}


@pytest.mark.parametrize("variant", VARIANTS)
def test_a_variant_is_known_by_its_content(variant):
    VARIANTS[variant]("misleading.ildg")
    result = convert("misleading.ildg", "out.h5", "--extents", "4,6,4,8")
    single = info("misleading.ildg", "--extents", "4,6,4,8")[0]["bits"] == 32
    assert ("projected to SU(3)" in result.stderr) == single
    assert abs(array("out.h5", "links") - LINKS).max() < (1e-6 if single else 1e-14)


@pytest.mark.parametrize(
    ("write", "words"),
    [
        (lambda: foreign.write_nersc("bad", LINKS, CHECKSUM="1"), "not the stored 00000001"),
        (lambda: foreign.write_nersc("bad", LINKS, PLAQUETTE="0.1"), "not the stored 0.1"),
        (lambda: foreign.write_openqcd("bad", LINKS, plaquette=0.1), "not the stored 0.1"),
        (lambda: (foreign.write_milc("bad", LINKS), flip_bit("bad", 96)), "have the checksum"),
    ],
)
def test_a_wrong_checksum_or_plaquette_needs_an_override(write, words):
    write()
    assert words in only_error(convert("bad", "out.h5", code=4))
    assert words in info("bad", code=4)[0]["error"]
    assert not Path("out.h5").exists()
    assert words in convert("bad", "out.h5", "--no-verify").stderr
    lqcd("hmc", "run.cfg", "--no-verify", settings={"hmc.start": "bad", "hmc.trajectories": 1})


def test_missing_checks_get_a_notice():
    foreign.write_nersc("bare", LINKS, CHECKSUM=None, PLAQUETTE=None)
    result = convert("bare", "out.h5")
    assert "has no checksum" in result.stderr
    assert "states no plaquette" in result.stderr


def test_links_far_from_the_group_cannot_be_overridden():
    foreign.write_nersc("bad", 1.01 * LINKS)
    assert "not in SU(3)" in only_error(convert("bad", "out.h5", "--no-verify", code=4))


HUGE = [1024, 1024, 1024, 1024]
HUGE_FILES = {
    "nersc": lambda: foreign.write_nersc(
        "bad", LINKS, **{f"DIMENSION_{mu}": 1024 for mu in (1, 2, 3, 4)}
    ),
    "milc": lambda: Path("bad").write_bytes(struct.pack("<5i", 20103, *HUGE) + bytes(999)),
    "openqcd": lambda: Path("bad").write_bytes(struct.pack("<4id", *HUGE, 1) + bytes(999)),
    "ildg": lambda: reference.write_lime("bad", {"ildg-binary-data": bytes(576)}),
    "text": lambda: foreign.write_text("bad", LINKS),
    "hdf5": lambda: reference.write_empty_hdf5("bad", HUGE),
}


@pytest.mark.parametrize("kind", HUGE_FILES)
def test_a_huge_header_is_refused_without_allocating_it(kind):
    HUGE_FILES[kind]()
    result = lqcd(
        *("info", "bad", "--extents=1024,1024,1024,1024"),
        code=4,
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_DATA, (2**30, 2**30)),
    )
    assert only_error(result).startswith("lqcd: error: bad: ")


def test_text_needs_the_right_extents():
    foreign.write_text("conf.txt", LINKS)
    assert "give its extents" in only_error(convert("conf.txt", "a.h5", code=4))
    assert "but it has 55296" in only_error(
        convert("conf.txt", "a.h5", "--extents=4,4,4,8", code=4)
    )


def test_convert_loses_nothing(finished_run):
    source = finished_run / "conf.000004.h5"
    Path("taken.nersc").write_text("precious")
    assert "--force" in only_error(convert(source, "taken.nersc", code=4))
    assert Path("taken.nersc").read_text() == "precious"
    assert "must end in" in only_error(convert(source, "out.dat", code=2))
    assert "cannot write" in only_error(convert(source, "nowhere/out.milc", code=4))
    convert(source, "taken.nersc", "--force")
    convert("taken.nersc", "a.ildg")
    convert("a.ildg", "back.h5")
    assert attributes("back.h5")["trajectory"] == 4
    assert not list(Path().glob(".*draft*"))


def test_no_flipped_bit_in_the_structure_of_a_file_hangs_or_misleads():
    convert(ROOT / "tests/formats/1/run/conf.000002.h5", "good.h5")
    content = Path("good.h5").read_bytes()
    heap = content.index(b"GCOL")
    offsets = [*range(0, len(content) - 576 * 32, 29), *range(heap, heap + 600)]
    for offset in offsets:
        shutil.copy("good.h5", f"{offset}.h5")
        flip_bit(f"{offset}.h5", offset)
    result = lqcd("info", "--json", "good.h5", *(f"{offset}.h5" for offset in offsets), code=4)
    good, *others = json.loads(result.stdout)["files"]
    sound = [file for file in others if file["sound"]]
    assert 0 < len(sound) < len(others) - 100
    assert all(file[key] == good[key] for file in sound for key in ("trajectory", "plaquette"))


def test_info_verifies_every_kind_of_own_file(finished_run):
    shutil.copytree(finished_run, "run")
    settings = {"configurations": ["run/conf.000002.h5"]}
    lqcd("invert", "prop.cfg", settings=settings)
    files = ["run/conf.000002.h5", "run/history.h5", *sorted(map(str, Path("props").iterdir()))]
    found = info(*files)
    assert [file["checksum"] for file in found] == ["ok"] * 4
    assert "beta = 3.9;" in found[0]["settings"]
    assert "trajectory           2" in lqcd("info", files[0]).stdout
    for path, name in zip(files, ["links", "dH", "meson/meson_0/corr", "propagator"], strict=True):
        flip_bit(path, Path(path).read_bytes().index(array(path, name).tobytes()[:8]))
    found = info(*files, "absent", ROOT / "tests/formats/1/corr.000002.h5", code=4)
    assert [file.get("checksum") for file in found] == ["wrong"] * 4 + [None, "absent"]
    assert [file["sound"] for file in found] == [False] * 5 + [True]
    assert np.isfinite(found[0]["plaquette"])


def test_extents_that_contradict_the_file_are_refused():
    reference.write_hdf5("a.h5", LINKS)
    message = only_error(convert("a.h5", "b.h5", "--extents=8,8,8,16", code=2))
    assert "states the extents 4,6,4,8" in message
    assert sorted(path.name for path in Path().iterdir()) == ["a.h5", "prop.cfg", "run.cfg"]


def test_extents_that_cannot_be_checked_get_a_notice():
    foreign.write_text("conf.txt", LINKS)
    reference.write_lime("conf.lime", {"ildg-binary-data": LINKS.astype(">c16").tobytes()})
    result = lqcd("info", "conf.txt", "conf.lime", "--extents=8,4,6,4")
    assert result.stderr.count("cannot be checked") == 2


def test_a_format_is_chosen_by_ending_or_by_name():
    reference.write_hdf5("a.h5", LINKS)
    convert("a.h5", "b.lime")
    convert("b.lime", "H101r000n1", "--format", "openQCD")
    assert (foreign.read_ildg("b.lime") == LINKS).all()
    assert (foreign.read_openqcd("H101r000n1") == LINKS).all()
    records = foreign.lime_records("b.lime")
    assert ElementTree.fromstring(records["ildg-format"]).tag.endswith("ildgFormat")
    assert records["ildg-data-lfn"] == b"b.lime"


def test_sequence_number_and_labels_are_kept_or_given():
    foreign.write_nersc("a", LINKS, SEQUENCE_NUMBER=630, ENSEMBLE_ID="id", ENSEMBLE_LABEL="m=0.1 ")
    convert("a", "b.ildg", "--lfn", "lfn://ldg/etmc/conf.0630")
    convert("b.ildg", "c.h5")
    convert("c.h5", "d.nersc")
    convert("c.h5", "e.ildg", "--label", "other")
    header = Path("d.nersc").read_bytes()[:1000]
    assert b"ENSEMBLE_ID = id\nENSEMBLE_LABEL = m=0.1\nSEQUENCE_NUMBER = 630\n" in header
    (found,) = info("e.ildg")
    assert (found["sequence_number"], found["label"]) == (630, "other")
    assert foreign.lime_records("e.ildg")["ildg-data-lfn"] == b"lfn://ldg/etmc/conf.0630"
    assert "no place for --lfn" in only_error(convert("a", "f.nersc", "--lfn=x", code=2))
    for label in ("a\nCHECKSUM = 0", "<", "x" * 200):
        assert "label" in only_error(convert("a", "f.nersc", "--label", label, code=2))


def test_the_next_conversion_removes_the_draft_of_a_killed_one_but_of_no_other():
    reference.write_hdf5("a.h5", LINKS)
    kill = {"before": strace("-o", "/dev/null", "-e", "inject=fsync:signal=KILL")}
    for name in ("[b].ildg", "b.ildg"):
        convert("a.h5", name, code=-9, **kill)
    with Path(".[b].ildg.lock").open("r+") as lock:
        fcntl.lockf(lock, fcntl.LOCK_EX)
        assert "another job is writing" in only_error(convert("a.h5", "[b].ildg", code=4))
    assert len(list(Path().glob(".*draft"))) == 2
    convert("a.h5", "[b].ildg")
    assert [path.name[:7] for path in Path().glob(".*")] == [".b.ildg"] * 2


def test_a_file_that_cannot_be_checked_is_not_called_unsound():
    foreign.write_text("conf.txt", LINKS)
    reference.write_hdf5("conf.h5", LINKS)
    found = info("conf.txt", "conf.h5", "absent", code=4, **failing("pread64", "EIO", "conf.h5"))
    assert [file["sound"] for file in found] == [None, None, False]
