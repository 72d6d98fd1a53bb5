"""A run's means, and its course."""

from pathlib import Path

import h5py
import numpy as np

from .pictures import panels
from .results import AnalysisError, Estimate, Results, Sample, Series, estimate


def history_estimates(directory: Path, skip: int = 0) -> dict[str, Estimate]:
    """Over the trajectories that had the accept test and are later than `skip`."""
    with h5py.File(directory / "history.h5") as file:
        kept = (file["thermalising"][:] == 0) & (file["trajectory"][:] > skip)
        numbers = file["trajectory"][:][kept].tolist()
        series = {name: file[name][:][kept] for name in ("plaquette", "rectangle", "accepted")}
        series["exp(-dH)"] = np.exp(-file["dH"][:][kept])
    if len(numbers) < 2:
        raise AnalysisError(f"{directory}: fewer than two trajectories are left after thermalising")
    return {name: estimate(values.astype(float), numbers) for name, values in series.items()}


def charges_in(directory: Path) -> Sample[float]:
    """At the end of each flow."""
    return Results(directory, "gauge").read(
        "the flow", lambda file: float(file["flow/Q"][-1]) if "flow" in file else None
    )


def curves_of(file: h5py.File, flow: Path | None) -> dict[str, dict[str, tuple[Series, Series]]]:
    """By panel and by label."""
    x = file["trajectory"][:]
    curves = {"plaquette": {"": (x, file["plaquette"][:])}}
    if "terms" in file:
        curves["dH"] = {"": (x, file["dH"][:])}
    if flow:
        charges = charges_in(flow)
        curves["topological charge"] = {"": (np.array(charges.numbers), np.array(charges.values))}
    if "terms" in file:
        curves["mean force"] = {
            name: (x, term["force_mean"][:]) for name, term in file["terms"].items()
        }
    return curves


def draw(directory: Path, skip: int, flow: Path | None, path: Path) -> None:
    """What the means leave out is shaded, and does not set the plaquette's range."""
    with h5py.File(directory / "history.h5") as file:
        curves, x = curves_of(file, flow), file["trajectory"][:]
        left_out = (file["thermalising"][:] == 1) | (x <= skip)
        kept = file["plaquette"][:][~left_out]
    with panels(path, str(directory), "trajectory", *curves) as column:
        for axes, (name, lines) in zip(column, curves.items(), strict=True):
            for label, points in lines.items():
                axes.plot(*points, ".-", linewidth=0.6, markersize=2, label=label)
            if left_out.any():
                axes.axvspan(x[0], x[left_out][-1], color="grey", alpha=0.2)
            if name == "dH":
                axes.set_yscale("symlog", linthresh=1)
            elif name == "mean force":
                axes.set_yscale("log")
        if spread := np.ptp(kept):
            column[0].set_ylim(kept.min() - spread, kept.max() + spread)


def report(directory: Path, skip: int, flow: Path | None, plot: Path | None) -> None:
    estimates = history_estimates(directory, skip)
    print(f"{'':10} {'mean':>10} {'error':>10} {'tau':>6}")
    for name, value in estimates.items():
        print(f"{name:10} {value.mean:10.6f} {value.error:10.6f} {value.tau:6.1f}")
    if plot:
        online = directory / "online"
        draw(directory, skip, flow or (online if any(online.glob("gauge.*.h5")) else None), plot)
