"""The means of one run or of several replicas, and their course."""

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import h5py
import numpy as np
from matplotlib.axes import Axes
from matplotlib.ticker import SymmetricalLogLocator
from numpy.typing import NDArray

from . import estimates
from .estimates import Estimate, Numbers, Series, Weights
from .files import numbered, replica_folders
from .findings import Findings, ensemble_name, entry_of_mean
from .messages import AnalysisError, listed, notice
from .origins import Facts, require_one_ensemble
from .pictures import panels
from .results import Results, Selection
from .reweighting import Factor, Factors, Request, find_factors
from .runs import Run, read_run
from .thermalisation import say_left_out

Curves = dict[str, tuple[Series, Series]]  # by label


class Replica(NamedTuple):
    run: Run
    kept: NDArray[np.bool_]  # the rows that count

    def series(self, name: str) -> Series:
        if name == "exp(-dH)":
            with np.errstate(over="ignore"):
                return np.exp(-self.series("dH"))
        return self.run.columns[name][self.kept].astype(float)

    def numbers(self) -> NDArray[np.int64]:
        return self.series("trajectory").astype(np.int64)


def histories_in(directory: Path) -> list[Path]:
    paths = [folder / "history.h5" for folder in (directory, *replica_folders(directory))]
    return [path for path in paths if path.exists()] or paths[:1]


def name_holes(run: Run) -> None:
    numbers = np.concatenate([[0], run.columns["trajectory"]]).astype(np.int64)
    ends = [(numbers[i] + 1, numbers[i + 1] - 1) for i in np.flatnonzero(np.diff(numbers) > 1)]
    if holes := [f"{a} to {b}" if a < b else str(a) for a, b in ends]:
        notice(f"{run.origin.path}: missing trajectories: {listed(holes)}")


def selected(run: Run, selection: Selection) -> Replica:
    numbers = run.columns["trajectory"]
    admitted = numbers > (selection.skip or 0)
    last = -1 if selection.keep_thermalising else run.last_thermalising
    early = int(np.sum(admitted & (numbers <= last)))
    say_left_out(str(run.origin.path), early, "trajectories", last)
    return Replica(run, admitted & (numbers > last))


def load(directories: Sequence[Path], selection: Selection) -> dict[str, Replica]:
    """Of several histories of one chain, it takes the longest."""
    paths = {path.resolve(): path for own in directories for path in histories_in(own)}
    runs = [read_run(path) for path in paths.values()]
    require_one_ensemble([run.origin for run in runs])
    replicas: dict[str, Replica] = {}
    for run in sorted(runs, key=lambda run: -len(run.columns["trajectory"])):
        name = run.origin.replica or str(run.origin.path.parent)
        if name in replicas:
            notice(f"{run.origin.path} is left out: {replicas[name].run.origin.path} is {name} too")
        else:
            name_holes(run)
            replicas[name] = selected(run, selection)
    numbers = {name: replicas[name].numbers().tolist() for name in sorted(replicas)}
    if estimates.count(numbers) < 2:
        raise AnalysisError(
            f"{listed(directories)}: fewer than two trajectories are left after thermalising"
        )
    short = estimates.too_short(numbers) or [name for name in numbers if not numbers[name]]
    for name in short:
        notice(f"{name} is left out: {len(numbers[name])} trajectories are too few for errors")
    return {name: replicas[name] for name in numbers if name not in short}


def finite_series(replicas: dict[str, Replica], name: str) -> tuple[Series, Numbers]:
    values, numbers = [], {}
    for chain, replica in replicas.items():
        own = replica.series(name)
        finite = np.isfinite(own)
        if others := replica.numbers()[~finite].tolist():
            where = f"{replica.run.origin.path}: {name}"
            notice(f"{where} is not finite, and left out, in the trajectories {listed(others)}")
        if np.sum(finite) < min(len(own), estimates.LEAST_SAMPLES):
            raise AnalysisError(f"{replica.run.origin.path}: too few values of {name} are finite")
        values.append(own[finite])
        numbers[chain] = replica.numbers()[finite].tolist()
    return np.concatenate(values), numbers


def reweighted_series(
    replicas: dict[str, Replica], name: str, factors: Factors
) -> tuple[Series, Numbers, Weights]:
    """On the trajectories that have factors."""
    rows: list[tuple[float, Factor]] = []
    numbers = {}
    for chain, replica in replicas.items():
        columns = replica.numbers().tolist(), replica.series("plaquette"), replica.series(name)
        own = {n: (y, w) for n, p, y in zip(*columns, strict=True) if (w := factors.of(n, p))}
        if not own:
            raise AnalysisError(f"{replica.run.origin.path}: no trajectory has reweighting factors")
        rows += own.values()
        numbers[chain] = list(own)
    return np.array([y for y, _ in rows]), numbers, factors.weights([w for _, w in rows])


def series_of(
    replicas: dict[str, Replica], request: Request | None
) -> dict[str, tuple[Series, Numbers, Weights]]:
    """The last two are properties of the algorithm, and so are never reweighted."""
    names = ("plaquette", "rectangle", "accepted", "exp(-dH)")
    series: dict[str, tuple[Series, Numbers, Weights]]
    series = {name: (*finite_series(replicas, name), None) for name in names}
    if factors := find_factors(request, [replica.run.origin for replica in replicas.values()]):
        series |= {name: reweighted_series(replicas, name, factors) for name in names[:2]}
        notice(factors.summary(np.asarray(series["plaquette"][2])))
    # It is no cause for doubt if all were accepted, or if dH is 0, as in a heatbath.
    estimates.voice_doubts_of_means({n: s for n, s in series.items() if np.any(s[0] != 1)})
    return series


def online_folders(directories: Sequence[Path]) -> list[Path]:
    return [path.with_name("online") for own in directories for path in histories_in(own)]


def history_estimates(
    directory: Path, skip: int = 0, reweights: bool = True
) -> dict[str, Estimate]:
    """Over the trajectories that are later than thermalising and than `skip`, with the factors
    that the run measured."""
    request = Request(online_folders([directory])) if reweights else None
    series = series_of(load([directory], Selection(skip)), request)
    return {name: estimates.estimate(*own) for name, own in series.items()}


def charges(replicas: dict[str, Replica], flow: Sequence[Path]) -> Curves:
    """At the end of each flow."""

    def read(file: h5py.File) -> tuple[Series, Facts] | None:
        return (file["flow/Q"][-1], {}) if "flow" in file else None

    origins = [replica.run.origin for replica in replicas.values()]
    online = [origin.path.with_name("online") for origin in origins]
    directories = flow or [own for own in online if own.exists() and numbered(own, "gauge")]
    if not directories:
        return {}
    results = Results(directories, "gauge", Selection(keep_thermalising=True))
    require_one_ensemble([*origins, *results.origins])
    numbers, values, *_ = results.read("the flow", read)
    parts = np.split(values, np.cumsum([len(own) for own in numbers.values()]))
    is_alone = len(numbers) == 1 and list(numbers) == list(replicas)
    return {
        "" if is_alone else chain: (np.array(own, float), part)
        for (chain, own), part in zip(numbers.items(), parts, strict=False)
    }


def curves_of(replicas: dict[str, Replica], flow: Sequence[Path]) -> dict[str, Curves]:
    """By panel."""
    curves: dict[str, Curves] = {"plaquette": {}, "dH": {}}
    curves |= {"topological charge": charges(replicas, flow), "mean force": {}}
    for name, ((_, columns, forces), _) in replicas.items():
        label, x = name if len(replicas) > 1 else "", columns["trajectory"]
        curves["plaquette"][label] = x, columns["plaquette"]
        if forces:
            curves["dH"][label] = x, columns["dH"]
        for term, force in forces.items():  # one curve for all replicas, with a gap between them
            earlier = curves["mean force"].get(term, np.zeros((2, 0)))
            joined = np.hstack([earlier, [x, force], np.full((2, 1), np.nan)])
            curves["mean force"][term] = joined[0], joined[1]
    return {panel: lines for panel, lines in curves.items() if lines}


def shade_left_out(axes: Axes, replicas: dict[str, Replica]) -> None:
    for run, kept in replicas.values():
        if len(left_out := run.columns["trajectory"][~kept]):
            axes.axvspan(left_out[0], left_out[-1], color="grey", alpha=0.2 / len(replicas))


def scale_violations(axes: Axes, replicas: dict[str, Replica]) -> None:
    """dH is linear up to the power of ten above its usual size, and logarithmic beyond."""
    kept = np.concatenate([replica.series("dH") for replica in replicas.values()])
    usual = 3 * np.median(abs(kept[np.isfinite(kept)]))
    linear = 10 ** np.ceil(np.log10(usual)) if usual > 0 else 1.0
    if max(map(abs, axes.get_ylim())) <= 2 * linear:
        return
    axes.set_yscale("symlog", linthresh=linear, linscale=2)
    axes.autoscale(axis="y")
    low, high = axes.get_ylim()
    low, high = min(low, -linear), max(high, linear)
    ticks = SymmetricalLogLocator(base=10, linthresh=linear).tick_values(low, high)
    axes.set_yticks(sorted({*ticks, *(linear * np.linspace(-1, 1, 5))}))
    axes.set_ylim(low, high)
    axes.yaxis.set_major_formatter("{x:g}")
    axes.tick_params(axis="y", labelsize="small")


def draw(replicas: dict[str, Replica], flow: Sequence[Path], path: Path) -> None:
    """What the means leave out is shaded, and does not set the plaquette's range."""
    curves = curves_of(replicas, flow)
    title = listed([replica.run.origin.path.parent for replica in replicas.values()])
    kept = np.concatenate([replica.series("plaquette") for replica in replicas.values()])
    kept = kept[np.isfinite(kept)]
    with panels(path, title, "trajectory", *curves) as column:
        for axes, (name, lines) in zip(column, curves.items(), strict=True):
            for label, points in lines.items():
                axes.plot(*points, ".-", linewidth=0.6, markersize=2, label=label)
            shade_left_out(axes, replicas)
            if name == "dH":
                scale_violations(axes, replicas)
            elif name == "mean force":
                axes.set_yscale("log")
        if spread := np.ptp(kept):
            column[0].set_ylim(kept.min() - spread, kept.max() + spread)


def report(
    directories: Sequence[Path], selection: Selection, flow: Sequence[Path], plot: Path | None
) -> Findings:
    replicas = load(directories, selection)
    series = series_of(replicas, selection.reweighting)
    means = {name: entry_of_mean(*own) for name, own in series.items()}
    print(f"{'':10} {'mean':>10} {'error':>10} {'tau':>6}")
    for name, value in means.items():
        print(f"{name:10} {value.value:10.6f} {value.error:10.6f} {value.tau:6.1f}")
    numbers = {name: replica.numbers().tolist() for name, replica in replicas.items()}
    if len(replicas) > 1:
        print(estimates.tally(numbers, "trajectories"))
    if plot:
        draw(replicas, flow, plot)
    ensemble = ensemble_name([replica.run.origin for replica in replicas.values()])
    return {"ensemble": ensemble, "trajectories": estimates.count(numbers), "means": means}
