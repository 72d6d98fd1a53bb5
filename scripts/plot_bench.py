#!/usr/bin/env python3
"""Draws the hop's roofline and the model of many GPUs, and prints the model.

Usage: plot_bench.py PICTURE BENCH.json [OTHER.json ...]

The files are the output of `lqcd bench --json`: the first plain, and any others as for
scaling_model.py. docs/performance.md explains the model.
"""

import json
import sys
from pathlib import Path
from typing import Any

import numpy as np

from scaling.costs import GPUS, Assumptions, Model
from scaling.inputs import Inputs, Row, read_inputs
from scaling_model import PROBLEMS, report_text

NETWORKS = {50: "--", 25: "-", 12.5: ":"}  # GB/s for each GPU, with the style of its lines
PEAK_GFLOPS = {64: 34e3, 32: 67e3}  # of an H100 or H200 SXM, without tensor cores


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


def draw_scaling(axes: Any, inputs: Inputs) -> None:
    axes.loglog(GPUS, [gpus / GPUS[0] for gpus in GPUS], color="grey", label="ideal")
    for index, (name, problem) in enumerate(PROBLEMS.items()):
        usual = sum(problem(Model(inputs, Assumptions(), GPUS[0])))
        for network, style in NETWORKS.items():
            assumed = Assumptions(network_gbs=network)
            times = np.array([sum(problem(Model(inputs, assumed, gpus))) for gpus in GPUS])
            label = f"{name.split()[0].lower()}, {network:g} GB/s"
            axes.loglog(GPUS, usual / times, "." + style, color=f"C{index}", label=label)
    speeds = [gpus // GPUS[0] for gpus in GPUS]
    axes.set_xticks(GPUS, map(str, GPUS))
    axes.set_yticks(speeds, map(str, speeds))
    axes.minorticks_off()
    reference = f"{GPUS[0]} GPUs at {Assumptions().network_gbs:g} GB/s"
    axes.set(xlabel="GPUs", ylabel=f"speed against {reference}")
    axes.set_title("Model, not measured: $64^3 \\times 128$")


def main(picture: str, paths: list[Path]) -> None:
    from matplotlib.figure import Figure

    hop = json.loads(paths[0].read_text())
    inputs, sources = read_inputs(paths)
    print(report_text(inputs, sources, Assumptions()))
    figure = Figure(figsize=(10, 4), layout="constrained")
    left, right = figure.subplots(1, 2)
    draw_roofline(left, hop)
    draw_scaling(right, inputs)
    left.legend()
    right.legend(fontsize="small")
    figure.suptitle(hop["device"])
    figure.savefig(picture, dpi=90)


if __name__ == "__main__":
    if len(sys.argv) < 3:
        sys.exit(__doc__)
    main(sys.argv[1], [Path(path) for path in sys.argv[2:]])
