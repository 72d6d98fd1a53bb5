"""A run's history.h5."""

from pathlib import Path
from typing import NamedTuple

import numpy as np

from .estimates import Series
from .files import member, opened
from .origins import Origin, origin_of

COLUMNS = ("trajectory", "thermalising", "plaquette", "rectangle", "accepted", "dH")
POLYAKOV = "polyakov_re", "polyakov_im"


class Run(NamedTuple):
    origin: Origin
    columns: dict[str, Series]
    forces: dict[str, Series]  # the mean of each term; a heatbath has none

    @property
    def last_thermalising(self) -> int:
        """All up to it is left out, as by `lqcd status`. It is -1 if there is none."""
        return int(self.columns["trajectory"][self.columns["thermalising"] != 0].max(initial=-1))


def read_run(path: Path) -> Run:
    with opened(path) as file:
        # A run that has not done a trajectory has no columns.
        columns = {name: file[name][:] if len(file) else np.zeros(0) for name in COLUMNS}
        blank = np.full(len(columns["trajectory"]), np.nan)
        columns |= {name: member(file, name, blank)[:] for name in POLYAKOV}
        terms = member(file, "terms", {})
        forces = {name: terms[name]["force_mean"][:] for name in terms}
        if len({len(column) for column in (*columns.values(), *forces.values())}) > 1:
            raise ValueError("its columns differ in length")
        if not np.all(np.diff(columns["trajectory"]) > 0):
            raise ValueError("its trajectories are out of order")
        return Run(origin_of(path, file), columns, forces)
