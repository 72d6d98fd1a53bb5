"""Slices of a field that one file holds: a plane as a picture, and a time slice for ParaView."""

from pathlib import Path
from typing import Any, NamedTuple

import h5py
import numpy as np
from matplotlib.colors import CenteredNorm, LogNorm, Normalize
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from .estimates import Series
from .files import opened
from .messages import AnalysisError

AXES = "xyzt"
ARRAYS = {"Q": "flow/density/Q", "E": "flow/density/E", "propagator": "propagator"}
TITLES = {"Q": "topological charge density", "E": "action density", "propagator": "|propagator|"}


class Field(NamedTuple):
    name: str
    values: Series  # [x, y, z, t]
    remark: str

    def axes(self) -> str:
        """A lattice of two or three dimensions has the extent 1 along the others."""
        return "".join(a for a, extent in zip(AXES, self.values.shape, strict=True) if extent > 1)

    def where(self, fixed: dict[str, int]) -> Series:
        """The values along the other axes."""
        index: tuple[Any, ...] = tuple(fixed.get(axis, slice(None)) for axis in AXES)
        return np.asarray(self.values[index])


def size_of(propagator: h5py.Dataset) -> Series:
    """The root of the sum of |S|^2 over all spins and colours. It is read in small pieces."""
    outer = (propagator.ndim - 4) // 2
    squares = np.zeros(propagator.shape[outer : outer + 4])
    for *column, t in np.ndindex(propagator.shape[: outer + 1]):
        squares[t] += (abs(propagator[(*column, t)]) ** 2).reshape(*squares.shape[1:], -1).sum(-1)
    return np.sqrt(squares)


def load(path: Path, wanted: str | None) -> Field:
    with opened(path) as file:
        present = [name for name, place in ARRAYS.items() if place in file]
        if not present:
            raise AnalysisError(
                f"{path} has no field; measure stores densities with flow.densities = true, "
                "and invert stores propagators with output.propagators = true"
            )
        name = wanted or present[0]
        if name not in present:
            raise AnalysisError(f"{path} has no {name}, only {' and '.join(present)}")
        if name == "propagator":
            field = Field(name, size_of(file[name]).T, f"of quark {file.attrs['quark']}")
        else:
            field = Field(name, file[ARRAYS[name]][:].T, f"at flow time {file['flow/t'][-1]:g}")
    if not np.isfinite(field.values).all():
        raise AnalysisError(f"{path}: its {name} is not finite")
    return field


def site_of(field: Field, given: dict[str, int]) -> dict[str, int]:
    """The coordinates that are not given are those of the largest size among the rest."""
    extents = dict(zip(AXES, field.values.shape, strict=True))
    for axis, place in given.items():
        if place >= extents[axis]:
            raise AnalysisError(f"--at {axis}={place}: {axis} runs from 0 to {extents[axis] - 1}")
    rest = abs(field.where(given))
    peak = iter(np.unravel_index(rest.argmax(), rest.shape))
    return {axis: given[axis] if axis in given else int(next(peak)) for axis in AXES}


def colours_of(name: str, values: Series) -> tuple[str, Normalize]:
    """A charge has either sign, and a propagator falls exponentially."""
    if name == "Q":
        return "RdBu_r", CenteredNorm()
    return "viridis", LogNorm() if name == "propagator" and values.any() else Normalize()


def draw(field: Field, plane: str, site: dict[str, int], path: Path) -> None:
    if not set(plane) <= set(field.axes()):
        raise AnalysisError(f"--plane {plane}: the lattice has only {', '.join(field.axes())}")
    values = field.where({axis: site[axis] for axis in AXES if axis not in plane})
    rows = values.T if AXES.index(plane[0]) < AXES.index(plane[1]) else values
    figure = Figure(figsize=(6, 4.8), layout="constrained")
    axes = figure.add_subplot(xlabel=plane[0], ylabel=plane[1])
    palette, norm = colours_of(field.name, rows)
    image = axes.imshow(rows, palette, norm, origin="lower", interpolation="nearest")
    for ruler in (axes.xaxis, axes.yaxis):
        ruler.set_major_locator(MaxNLocator(integer=True))
    figure.colorbar(image, ax=axes)
    fixed = [f"{axis} = {site[axis]}" for axis in field.axes() if axis not in plane]
    title = ", ".join([f"{TITLES[field.name]} {field.remark}", *fixed])
    axes.set_title(title, fontsize="medium", parse_math=False)
    figure.savefig(path, dpi=130)


def export(field: Field, time: int, path: Path) -> None:
    """A time slice, or the whole of a lattice with fewer than four dimensions."""
    from pyevtk.hl import imageToVTK  # here, so that the other commands work without it

    is_whole = len(field.axes()) < len(AXES)
    values = np.atleast_3d(field.values.squeeze()) if is_whole else field.values[..., time]
    values = np.asfortranarray(values)
    imageToVTK(str(path.with_suffix("")), pointData={field.name: values})


def report(
    field: Field, plane: str | None, given: dict[str, int], plot: Path | None, vtk: Path | None
) -> None:
    site, values = site_of(field, given), field.values
    print(f"{TITLES[field.name]} {field.remark}")
    print(f"from {values.min():.6g} to {values.max():.6g}, with the sum {values.sum():.6g}")
    where = ", ".join(f"{axis} = {site[axis]}" for axis in field.axes())
    print(f"the slices pass through {where}, where it is {values[tuple(site.values())]:.6g}")
    if plot:
        draw(field, plane or field.axes()[:2], site, plot)
    if vtk:
        export(field, site["t"], vtk)
