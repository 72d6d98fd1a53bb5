"""Reading FermiQCD's gauge files."""

import json
import struct
from pathlib import Path

import pytest

import foreign
import reference
from harness import NO_DEVICE, SIZE, array, attributes, lqcd, only_error

SIDES = [4, 6, 8, 2]


@pytest.mark.parametrize(
    ("colours", "ranks", "form"),
    [
        (3, 1, {}),
        (3, 4, {"bits": 64, "order": ">"}),
        (2, 6, {"bits": 64, "mark": 1325884739, "ending": "iq"}),
        (4, 1, {"order": ">", "ending": "4xqq"}),
        (5, 1, {"mark": 1325884739, "ending": "4xqq"}),
    ],
)
def test_every_form_gives_its_links(colours, ranks, form):
    links = reference.random_links(SIDES, 5, colours=colours)
    foreign.write_fermiqcd("theirs", links, **form)
    lqcd("convert", "theirs", "ours.h5", environment=NO_DEVICE, ranks=ranks)
    assert abs(array("ours.h5", "links") - links).max() <= (0 if "bits" in form else 1e-6)


@pytest.mark.parametrize(("size", "ranks"), [([6, 4], 3), ([4, 6, 2], 2)])
def test_two_and_three_dimensions(size, ranks):
    links = reference.lower_links(size, 5, colours=2)
    foreign.write_fermiqcd("theirs", links, bits=64)
    lqcd("convert", "theirs", "ours.h5", environment=NO_DEVICE, ranks=ranks)
    assert (array("ours.h5", "links") == links).all()


def test_measure_and_info_read_it():
    links = reference.random_links(SIZE, 5)
    foreign.write_fermiqcd("gauge.7.mdp", links, bits=64)
    (found,) = json.loads(lqcd("info", "--json", "gauge.7.mdp").stdout)["files"]
    assert (found["format"], found["extents"], found["bits"]) == ("FermiQCD", SIZE, 64)
    assert found["origin"] == "a program, Mon Dec 21 12:00:00 2009"
    Path("loops.cfg").write_text('configurations = ["*.mdp"];')
    assert "has no checksum" in lqcd("measure", "loops.cfg").stderr
    stored = attributes("gauge/gauge.000007.h5")
    assert stored["polyakov"] == pytest.approx(reference.polyakov(links), abs=1e-14)


def with_word(content, place, value):
    return content[:place] + struct.pack("<I", value) + content[place + 4 :]


@pytest.mark.parametrize(
    ("change", "words"),
    [
        (lambda content: content[:200], "cut short within"),
        (lambda content: content[:-8], "cut short or damaged"),
        (lambda content: with_word(content, 180, 7), "byte order"),
        (lambda content: with_word(content, 184, 5), "in 5 dimensions"),
        (lambda content: with_word(content, 228, 96)[: 236 + 96 * 384], "not gauge links"),
        (lambda content: with_word(content, 1000, 0x40000000), "not in SU(3)"),
    ],
)
def test_other_fields_and_damage_are_refused(change, words):
    foreign.write_fermiqcd("bad", reference.random_links(SIDES, 5))
    Path("bad").write_bytes(change(Path("bad").read_bytes()))
    assert words in only_error(lqcd("info", "bad", environment=NO_DEVICE, code=4))
