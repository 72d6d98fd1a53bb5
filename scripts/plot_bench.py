#!/usr/bin/env python3
"""Draws the hop's roofline and a model of the solve on many GPUs, and prints the model.

Usage: plot_bench.py PICTURE BENCH.json HALO.json VOLUMES.json

The files are the output of `lqcd bench --json`: plain, with only=halo and with only=volumes.
docs/performance.md explains the model.
"""

import json
import math
import sys
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

Row = dict[str, Any]

SIZE = [48, 48, 48, 96]
GRIDS = [(1, 1, 2), (1, 1, 4), (1, 1, 8), (1, 2, 8), (1, 4, 8), (2, 4, 8)]  # in y, z and t
NETWORKS = [50e9, 25e9, 12.5e9]  # assumed: bytes a second, each way, for each GPU
SUM_SECONDS = 50e-6  # assumed: a global sum, with its way through the host
COLUMNS, HOPS, SUMS, GHOST_BYTES, FLOPS = 12, 4, 2, 28, 1320
PEAK_GFLOPS = {64: 34e3, 32: 67e3}  # of an H100 or H200 SXM, without tensor cores


class Costs(NamedTuple):
    """Measured seconds for each column of a 16-bit BiCGStab solve."""

    volumes: list[int]
    per_site: list[float]  # of an iteration, at those volumes
    per_ghost: float  # that an exchange adds to an iteration
    per_hop_site: float


def ghost_sites(local: list[int], split: list[bool]) -> float:
    """Of one parity."""
    return sum(math.prod(local) / extent for extent, cut in zip(local, split, strict=True) if cut)


def iteration_seconds(row: Row) -> float:
    return float(row["seconds"] / row["iterations"])


def measured_costs(halo: list[Row], volumes: list[Row]) -> Costs:
    rows = {(r["name"], r.get("variant")): r for r in halo if (r["bits"], r["rhs"]) == (16, 12)}
    plain, split = rows["solve", None], rows["solve", "exchanging in z and t"]
    added = iteration_seconds(split) - iteration_seconds(plain)
    return Costs(
        [math.prod(row["size"]) for row in volumes],
        [iteration_seconds(row) / math.prod(row["size"]) for row in volumes],
        added / ghost_sites(plain["size"], [False, False, True, True]),
        1e-9 * FLOPS / rows["hop", None]["gflops"],
    )


def modelled_seconds(costs: Costs, grid: tuple[int, ...], network: float) -> float:
    """Of an iteration, for each column."""
    shape = (1, *grid)
    local = [extent // ranks for extent, ranks in zip(SIZE, shape, strict=True)]
    split = [ranks > 1 for ranks in shape]
    volume, ghosts = math.prod(local), ghost_sites(local, split)
    interior = math.prod(extent - 2 * cut for extent, cut in zip(local, split, strict=True)) / 2
    exposed = max(0.0, GHOST_BYTES * ghosts / network - costs.per_hop_site * interior)
    per_site = float(np.interp(math.log(volume), np.log(costs.volumes), costs.per_site))
    sums = SUMS * SUM_SECONDS / COLUMNS if any(split) else 0
    return per_site * volume + costs.per_ghost * ghosts + HOPS * exposed + sums


def speedups(costs: Costs, network: float) -> list[float]:
    alone = modelled_seconds(costs, (1, 1, 1), network)
    return [alone / modelled_seconds(costs, grid, network) for grid in GRIDS]


def draw_roofline(axes: Any, report: Row) -> None:
    intensity = np.geomspace(0.7, 40)
    for bits, style in (64, "--"), (32, "-"):
        roof = np.minimum(report["copy_gbs"] * intensity, PEAK_GFLOPS[bits])
        axes.loglog(intensity, roof / 1e3, style, color="grey", label=f"roof in {bits} bit")
    for row in report["results"]:
        if row["name"] == "hop" and row["size"] == report["results"][0]["size"]:
            point = (row["gflops"] / row["gbs"], row["gflops"] / 1e3)
            marker, offset = ("o", (-28, 6)) if row["rhs"] == 1 else ("s", (6, -10))
            axes.plot(*point, marker, color="C0")
            axes.annotate(f"{row['bits']}/{row['rhs']}", point, offset, textcoords="offset points")
    ticks = [1, 2, 5, 10, 20, 50]
    axes.set_xticks(ticks, map(str, ticks))
    axes.set_yticks(ticks[1:], map(str, ticks[1:]))
    axes.minorticks_off()
    axes.set(xlabel="flops per byte of least traffic", ylabel="TFlop/s")
    axes.set_title("Measured hop, by bits/columns")


def draw_scaling(axes: Any, costs: Costs) -> None:
    gpus = [math.prod(grid) for grid in GRIDS]
    axes.loglog(gpus, gpus, color="grey", label="ideal")
    for network in NETWORKS:
        axes.loglog(gpus, speedups(costs, network), "o-", label=f"{network / 1e9:g} GB/s a GPU")
    axes.set_xticks(gpus, map(str, gpus))
    axes.set_yticks(gpus, map(str, gpus))
    axes.minorticks_off()
    axes.set(xlabel="GPUs", ylabel="speed against one GPU")
    axes.set_title("Model, not measured: solve on $48^3 \\times 96$")


def main(picture: str, paths: list[str]) -> None:
    from matplotlib.figure import Figure

    hop, halo, volumes = (json.loads(Path(path).read_text()) for path in paths)
    costs = measured_costs(halo["results"], volumes["results"])
    print(f"an exchange adds {1e9 * costs.per_ghost:.2f} ns for each ghost site")
    print("GPUs", *(math.prod(grid) for grid in GRIDS), sep="\t")
    for network in NETWORKS:
        print(f"{network / 1e9:g} GB/s", *(f"{s:.1f}" for s in speedups(costs, network)), sep="\t")
    figure = Figure(figsize=(10, 4), layout="constrained")
    left, right = figure.subplots(1, 2)
    draw_roofline(left, hop)
    draw_scaling(right, costs)
    left.legend()
    right.legend()
    figure.suptitle(hop["device"])
    figure.savefig(picture, dpi=90)


if __name__ == "__main__":
    if len(sys.argv) != 5:
        sys.exit(__doc__)
    main(sys.argv[1], sys.argv[2:])
