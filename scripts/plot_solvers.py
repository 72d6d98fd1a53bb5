#!/usr/bin/env python3
"""Draws the time of a solve against the quark mass, and prints when the multigrid's setup has paid.

Usage: plot_solvers.py PICTURE MASSES.json

The file is the output of `lqcd bench --json --set only=masses`.
"""

import json
import math
import sys
from pathlib import Path
from typing import Any

from matplotlib.figure import Figure

Row = dict[str, Any]

CRITICAL_KAPPA = 0.1571  # roughly, at beta = 6.0
COLUMNS = 12


def bare_mass(row: Row) -> float:
    return float(1 / (2 * row["kappa"]) - 1 / (2 * CRITICAL_KAPPA))


def print_table(krylov: list[Row], multigrid: list[Row]) -> None:
    print("kappa\tBiCGStab\titerations\tmultigrid\titerations\tsetup\tcolumns to pay")
    for plain, own in zip(krylov, multigrid, strict=True):
        saving = plain["seconds"] - own["seconds"]
        print(
            own["kappa"],
            *(f"{row['seconds']:.3f}\t{row['iterations']:.0f}" for row in (plain, own)),
            f"{own['setup_seconds']:.1f}",
            math.ceil(own["setup_seconds"] / saving) if saving > 0 else "never",
            sep="\t",
        )


def main(picture: str, path: str) -> None:
    report = json.loads(Path(path).read_text())
    krylov, multigrid = (
        [row for row in report["results"] if row["method"] == method]
        for method in ("bicgstab", "multigrid")
    )
    print_table(krylov, multigrid)
    masses = [bare_mass(row) for row in multigrid]
    figure = Figure(figsize=(7, 4), layout="constrained")
    axes = figure.subplots()
    axes.loglog(masses, [row["seconds"] for row in krylov], "o-", label="BiCGStab")
    axes.loglog(masses, [row["seconds"] for row in multigrid], "s-", label="multigrid")
    once = [row["seconds"] + row["setup_seconds"] / COLUMNS for row in multigrid]
    axes.loglog(masses, once, "s--", color="C1", label="the same, with a setup for each propagator")
    x_ticks, y_ticks = [0.01, 0.02, 0.05, 0.1, 0.2], [0.05, 0.1, 0.2, 0.5, 1]
    axes.set_xticks(x_ticks, map(str, x_ticks))
    axes.set_yticks(y_ticks, map(str, y_ticks))
    axes.minorticks_off()
    axes.set(xlabel="bare quark mass, a m", ylabel="seconds a column")
    axes.set_title(f"{'x'.join(map(str, krylov[0]['size']))} on one {report['device']}")
    axes.grid(alpha=0.25)
    axes.legend()
    figure.savefig(picture, dpi=100)


if __name__ == "__main__":
    if len(sys.argv) != 3:
        sys.exit(__doc__)
    main(*sys.argv[1:])
