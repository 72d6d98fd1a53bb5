"""The densities of `lqcd measure`, and the slices that the analysis takes of fields."""

import json
import re
import shutil
import sys
from pathlib import Path

import h5py
import numpy as np
import pytest
from matplotlib.figure import Figure

import reference
from harness import ROOT, SIZE, array, attributes, flip_bit, lqcd, size_after, thorough
from lqcd_analysis.command_line import main

LINKS = reference.random_links(SIZE, 1)
RESULT = "gauge/gauge.000007.h5"
STORED = ROOT / "tests/formats/1/densities/gauge.000002.h5"


def measure(links, *arguments, **options):
    reference.write_hdf5("conf.7.h5", links)
    Path("flow.cfg").write_text(
        'configurations = ["conf.*"]; flow = { step = 0.04; time = 0.04; densities = true; };'
    )
    return lqcd("measure", "flow.cfg", *arguments, **options)


@pytest.mark.parametrize("grid", [[1, 1, 1, 1], thorough([2, 1, 1, 2])])
def test_the_densities_against_numpy(grid):
    measure(LINKS, settings={"lattice.grid": grid}, ranks=np.prod(grid))
    energy, charge = reference.densities(reference.flow_step(LINKS, 0.04))
    assert array(RESULT, "flow/density/E") == pytest.approx(energy, abs=1e-12)
    assert array(RESULT, "flow/density/Q") == pytest.approx(charge, abs=1e-13)
    assert json.loads(lqcd("info", "--json", RESULT).stdout)["files"][0]["checksum"] == "ok"
    with h5py.File(RESULT) as file:
        place = file["flow/density/Q"].id.get_chunk_info(3).byte_offset
    flip_bit(RESULT, place + 9)
    lqcd("info", RESULT, code=4)


def test_on_an_open_lattice_they_add_up_to_the_slices():
    links = LINKS.copy()
    links[-1, ..., 3, :, :] = 0
    measure(links)
    energy, charge = (array(RESULT, f"flow/density/{name}") for name in "EQ")
    assert energy.mean((1, 2, 3)) == pytest.approx(array(RESULT, "flow/slices/E_clover")[-1])
    assert charge.sum((1, 2, 3)) == pytest.approx(array(RESULT, "flow/slices/Q")[-1])


def test_a_dry_run_counts_their_bytes():
    with_them = size_after("disk", measure(LINKS, "--dry-run").stdout)
    without = measure(LINKS, "--dry-run", settings={"flow.densities": False}).stdout
    assert with_them - size_after("disk", without) >= 16 * np.prod(SIZE)


def test_stored_densities_stay_finished():
    shutil.copytree(ROOT / "tests/formats/1", ".", dirs_exist_ok=True)
    Path("stored.cfg").write_text(attributes(STORED)["settings"])
    assert "of which 1 are finished" in lqcd("measure", "stored.cfg", "--dry-run").stdout


@pytest.fixture
def take_slice(monkeypatch):
    """Runs the command, and gives the axes of the picture, if it draws one."""
    figures, save = [], Figure.savefig
    monkeypatch.setattr(Figure, "savefig", lambda f, *a, **k: (figures.append(f), save(f, *a, **k)))

    def run(*words):
        monkeypatch.setattr(sys, "argv", ["lqcd-analysis", "slice", *map(str, words)])
        main()
        return figures[-1].axes[0] if figures else None

    return run


def test_the_default_plane_passes_through_the_largest_charge(take_slice):
    charge = array(STORED, "flow/density/Q")
    t, z, _, _ = np.unravel_index(abs(charge).argmax(), charge.shape)
    axes = take_slice(STORED, "--plot", "q.png")
    assert (axes.images[0].get_array() == charge[t, z]).all()
    assert axes.get_title().endswith(f"z = {z}, t = {t}")
    assert Path("q.png").read_bytes().startswith(b"\x89PNG")


def test_a_time_slice_for_paraview(take_slice):
    take_slice(STORED, "--field", "E", "--at", "t=1", "--vtk", "e.1.vti")
    head, data = Path("e.1.vti").read_bytes().split(b'<AppendedData encoding="raw">')
    expected = array(STORED, "flow/density/E")[1]
    extents = re.search(rb'WholeExtent="0 (\d+) 0 (\d+) 0 (\d+)"', head).groups()
    assert [int(last) + 1 for last in extents] == list(expected.shape[::-1])
    found = np.frombuffer(data, float, expected.size, offset=data.index(b"_") + 9)
    assert (found == expected.ravel()).all()  # VTK too has x fastest


def test_paraview_gets_all_of_a_lattice_with_three_dimensions(take_slice):
    density = np.random.default_rng(1).random((6, 1, 4, 2))
    with h5py.File("flat.h5", "w") as file:
        file["flow/density/E"], file["flow/t"] = density, [1.0]
    take_slice("flat.h5", "--vtk", "e.vti")
    head, data = Path("e.vti").read_bytes().split(b'<AppendedData encoding="raw">')
    assert b'WholeExtent="0 1 0 3 0 5"' in head
    found = np.frombuffer(data, float, density.size, offset=data.index(b"_") + 9)
    assert (found == density.ravel()).all()


@pytest.mark.parametrize("inner", [(4, 3), (1, 2), (2, 4, 3)])
def test_the_size_of_a_propagator(take_slice, inner):
    real, imaginary = np.random.default_rng(1).normal(size=(2, *inner, *SIZE[::-1], *inner))
    with h5py.File("prop.h5", "w") as file:
        file["propagator"], file.attrs["quark"] = real + 1j * imaginary, "light"
    squares = (real**2 + imaginary**2).reshape(np.prod(inner), *SIZE[::-1], -1).sum((0, -1))
    axes = take_slice("prop.h5", "--plane", "ty", "--at", "x=1", "z=2", "--plot", "s.pdf")
    assert (axes.get_xlabel(), axes.get_ylabel()) == ("t", "y")
    assert np.allclose(axes.images[0].get_array() ** 2, squares[:, 2, :, 1].T)


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        ([STORED, "--at", "t=99"], "t runs from 0 to"),
        ([STORED, "--field", "propagator"], "only Q and E"),
        ([STORED.parent.parent / "flow" / STORED.name], "flow.densities = true"),
        (["absent.h5"], "No such file"),
    ],
)
def test_what_cannot_be_sliced_is_refused(take_slice, words, cause):
    with pytest.raises(SystemExit, match=cause):
        take_slice(*words)
