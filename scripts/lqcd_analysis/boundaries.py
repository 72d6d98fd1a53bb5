"""Where the time slices of a lattice with open boundaries are fit to be used."""

from typing import NamedTuple

import h5py
import numpy as np
from numpy.typing import NDArray

from .messages import AnalysisError


def is_open(file: h5py.File) -> bool:
    return bool(dict(file.attrs).get("time_boundary") == "open")


def bulk(extent: int, margin: int | None) -> range:
    """The time slices that are at least so far from both boundaries, by default a quarter of T."""
    margin = extent // 4 if margin is None else margin
    if 2 * margin >= extent:
        raise AnalysisError(f"a margin of {margin} leaves none of the {extent} time slices")
    return range(margin, extent - margin)


class Sources(NamedTuple):
    """Each is followed towards the farther boundary. A reflection of time maps those that go
    backwards to ones that go forwards from the same depth."""

    extent: int
    times: NDArray[np.int64]

    @property
    def go_forwards(self) -> NDArray[np.bool_]:
        return 2 * self.times < self.extent

    @property
    def depths(self) -> list[int]:
        """Their distances from the nearer boundary, in order."""
        return sorted(np.minimum(self.times, self.extent - 1 - self.times).tolist())

    def separations(self, slices: range) -> range:
        """Those at which the sinks of all are within the slices."""
        return range(max(slices.start - self.depths[0], 0), slices.stop - self.depths[-1])
