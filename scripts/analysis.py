#!/usr/bin/env python3
"""Means with errors from the outputs of lqcd.

Usage: analysis.py history RUN_DIRECTORY [TRAJECTORIES_TO_SKIP]
       analysis.py pion RESULT_DIRECTORY
"""

import sys
from pathlib import Path
from typing import NamedTuple

import h5py
import numpy as np
from numpy.typing import NDArray

Series = NDArray[np.float64]


class Estimate(NamedTuple):
    mean: float
    error: float
    tau: float  # the integrated autocorrelation time; 1/2 for independent values
    size: int


def estimate(series: Series) -> Estimate:
    """Sums the autocorrelation function up to the first lag that is 6 times the sum so far."""
    count = len(series)
    spectrum = abs(np.fft.rfft(series - series.mean(), 2 * count)) ** 2
    covariance = np.fft.irfft(spectrum)[:count] / np.arange(count, 0, -1)
    if covariance[0] == 0:
        return Estimate(float(series.mean()), 0.0, 0.5, count)
    tau = 0.5
    for lag in range(1, count // 2):
        tau += covariance[lag] / covariance[0]
        if lag >= 6 * tau:
            break
    tau = max(tau, 0.5)
    return Estimate(
        float(series.mean()), float(np.sqrt(2 * tau * covariance[0] / (count - 1))), tau, count
    )


def history_estimates(directory: Path, skip: int = 0) -> dict[str, Estimate]:
    """Over the trajectories that had the accept test and are later than `skip`."""
    with h5py.File(directory / "history.h5") as file:
        kept = (file["thermalising"][:] == 0) & (file["trajectory"][:] > skip)
        series = {name: file[name][:][kept] for name in ("plaquette", "rectangle", "accepted")}
        series["exp(-dH)"] = np.exp(-file["dH"][:][kept])
    if kept.sum() < 2:
        sys.exit(f"{directory}: fewer than two trajectories are left after thermalising")
    return {name: estimate(values.astype(float)) for name, values in series.items()}


def print_history(directory: Path, skip: int) -> None:
    print(f"{'':10} {'mean':>10} {'error':>10} {'tau':>6}")
    for name, value in history_estimates(directory, skip).items():
        print(f"{name:10} {value.mean:10.6f} {value.error:10.6f} {value.tau:6.1f}")


def print_pion(directory: Path) -> None:
    rows = []
    for path in sorted(directory.glob("corr.*.h5")):
        with h5py.File(path) as file:
            rows.append(file["meson/meson_0/corr"][:].real)
    if not rows:
        sys.exit(f"{directory}: no corr.*.h5 files")
    print(f"pion correlator on {len(rows)} configurations\n{'t':>3} {'C(t)':>13} {'error':>9}")
    for t, values in enumerate(np.transpose(rows)):
        error = f"{estimate(values).error:9.2e}" if len(rows) > 1 else ""
        print(f"{t:3} {values.mean():13.6e} {error}")


def main(arguments: list[str]) -> None:
    match arguments:
        case ["history", directory]:
            print_history(Path(directory), 0)
        case ["history", directory, skip] if skip.isdecimal():
            print_history(Path(directory), int(skip))
        case ["pion", directory]:
            print_pion(Path(directory))
        case _:
            sys.exit(__doc__)


if __name__ == "__main__":
    try:
        main(sys.argv[1:])
    except OSError as error:
        sys.exit(str(error))
