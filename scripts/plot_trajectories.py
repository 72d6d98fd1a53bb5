#!/usr/bin/env python3
"""Draws the time of a trajectory against the quark mass, and prints the same as a table.

Usage: plot_trajectories.py PICTURE CRITICAL_KAPPA RUN...

Each run is a directory of `lqcd hmc`, and counts with its last trajectory and its first quark.
There is one curve for each `solver.method`.
"""

import re
import sys
from pathlib import Path
from typing import NamedTuple

import h5py
from matplotlib.figure import Figure
from matplotlib.ticker import LogLocator, NullFormatter


class Timing(NamedTuple):
    method: str
    kappa: float
    seconds: float
    iterations: int
    device: str


def last_trajectory(run: str) -> Timing:
    with h5py.File(Path(run, "history.h5")) as history:
        settings = history.attrs["settings"]
        return Timing(
            method=re.findall(r'method = "(\w+)"', settings)[0],
            kappa=float(re.findall(r"kappa = ([^;]+);", settings)[0]),
            seconds=history["seconds"][-1],
            iterations=sum(term["iterations"][-1] for term in history["terms"].values()),
            device=history.attrs["device"],
        )


def main(picture: str, critical_kappa: str, *runs: str) -> None:
    timings = sorted(map(last_trajectory, runs))
    print("method\tkappa\tseconds\titerations")
    for timing in timings:
        print(timing.method, timing.kappa, f"{timing.seconds:.2f}", timing.iterations, sep="\t")
    figure = Figure(figsize=(7, 4), layout="constrained")
    axes = figure.subplots()
    for method in sorted({timing.method for timing in timings}):
        own = [timing for timing in timings if timing.method == method]
        masses = [1 / (2 * timing.kappa) - 1 / (2 * float(critical_kappa)) for timing in own]
        axes.semilogx(masses, [timing.seconds for timing in own], "o-", label=method)
    axes.set(xlabel="bare quark mass, a m", ylabel="seconds a trajectory", ylim=(0, None))
    axes.xaxis.set(major_locator=LogLocator(subs=(1, 2, 5)), minor_formatter=NullFormatter())
    axes.xaxis.set_major_formatter("{x:g}")
    axes.set_title(f"HMC on one {timings[0].device}")
    axes.grid(alpha=0.25)
    axes.legend()
    figure.savefig(picture, dpi=100)


if __name__ == "__main__":
    if len(sys.argv) < 4:
        sys.exit(__doc__)
    main(*sys.argv[1:])
