"""Matrix elements, from ratios of three- to two-point functions.

For the time t of the current and s of the sink, and the momenta p of the source and p' of the sink,
    R = C3(t) / C'(s) sqrt[ C(s - t) C'(t) C'(s) / (C'(s - t) C(t) C(s)) ],
in which all overlaps and energies of the ground state cancel; Goeckeler et al., hep-lat/0303019.
"""

from functools import partial
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pyerrors as pe
from numpy.typing import NDArray

from . import estimates, masses, plateaus
from .boundaries import bulk
from .chiral import refuse_chiral
from .correlators import AbsentError, Channel, Choice, Correlator, Groups, Hadron, load, reflected
from .estimates import Series, observable, with_error
from .findings import Findings, by_time, entry
from .gevp import sink_like
from .messages import AnalysisError, listed, marked
from .pictures import grid
from .plateaus import Points, Times
from .quality import Quality, quality_of
from .results import Results
from .states import Shape

Labels = dict[str, str]

KIND = "three_point"
FLAVOURS = {"u": {"u": 1}, "d": {"d": 1}, "u-d": {"u": 1, "d": -1}, "u+d": {"u": 1, "d": 1}}
TWO_POINT = {
    "pion": ("meson", {"gamma_snk": "Gamma5", "gamma_src": "Gamma5"}),
    "nucleon": ("baryon", {"baryon": "nucleon", "parity": "+"}),
}
SHOWN = "current", "flavour", "polarisation", "quarks", "smearing", "momentum", "transfer"
REAL, IMAGINARY, AT_SINK, AT_SOURCE = range(4)  # the rows of the correlator
CHARGES = "GammaT", "ConservedT"  # unlike the first of all currents, these never vanish
PARTS = "real", "imaginary"


class Ratio(NamedTuple):
    """Each list has the real and the imaginary part."""

    points: list[Points]
    means: list[pe.Obs]
    times: Times
    rows: Correlator

    @property
    def larger(self) -> int:
        return int(abs(self.means[IMAGINARY].value) > abs(self.means[REAL].value))

    def quality(self) -> Quality:
        """Of the larger part, unless it is exact, as a conserved charge is."""
        mean, first, last = self.means[self.larger], *self.times
        plateau = [self.points[self.larger][t] for t in range(first, last + 1)]
        if min(point.dvalue for point in plateau) <= 1e-7 * abs(mean.value):
            return Quality(0.0, 1.0)
        return quality_of(plateau, [mean] * len(plateau), 1)


def chosen(results: Results, wanted: Labels) -> list[Labels]:
    """The first three-point function that has these labels, at each of its separations."""
    offers = [own for file in results.peek(lambda f: Groups(f, KIND).all_labels()) for own in file]
    if not offers:
        raise AnalysisError(f"{results.name}: no file has three-point functions")
    flavour = wanted.get("flavour")
    for key, value in (wanted | ({"flavour": flavour[0]} if flavour else {})).items():
        known = list(dict.fromkeys(f'"{own[key]}"' for own in offers if key in own))
        if not (offers := [own for own in offers if own.get(key) == value]):
            others = f", only {listed(known)}" if known else ""
            raise AnalysisError(
                f'{results.name}: no three-point function of this kind has {key} "{value}"{others}'
            )
    first = next((own for own in offers if own["current"] in CHARGES), offers[0])
    alike = [own for own in offers if own | {"separation": first["separation"]} == first]
    separations = sorted({int(own["separation"]) for own in alike})
    return [first | wanted | {"separation": str(separation)} for separation in separations]


def momenta_of(labels: Labels) -> tuple[NDArray[np.int64], NDArray[np.int64]]:
    """At the sink and at the source."""
    final, transfer = (np.array(labels[key].split(), int) for key in ("momentum", "transfer"))
    return final, final - transfer


def two_point(hadron: Hadron, labels: Labels, momentum: NDArray[np.int64]) -> Series:
    """Forwards in time. The opposite momentum does as well, unless the boundary has a twist."""
    for sign in (1,) if hadron.boundary[:3].any() else (1, -1):
        try:
            own = hadron.relabelled(momentum=" ".join(map(str, sign * momentum)))
            return np.asarray(
                np.atleast_2d(own.values(**TWO_POINT[labels["hadron"]][1])).real.mean(0)
            )
        except AbsentError:
            continue
    raise AnalysisError(
        f"{hadron.file.filename}: the ratio needs the {labels['hadron']}'s two-point function with "
        f"the momentum {momentum.tolist()}; add that to correlators.momenta"
    )


def require_bulk(hadron: Hadron, separation: int, margin: int | None) -> None:
    if sources := hadron.sources:
        slices = bulk(sources.extent, margin)
        ends = [*sources.times, *(sources.times + separation)]
        if not sources.go_forwards.all() or not all(t in slices for t in ends):
            raise AnalysisError(
                "on an open lattice a ratio needs its sources in the first half, and sources and "
                f"sinks within the time slices {slices[0]} to {slices[-1]}; see --margin"
            )


def rows_of(hadron: Hadron, labels: Labels, margin: int | None) -> Series:
    refuse_chiral(hadron.quarks, "the current of a three-point function")
    require_bulk(hadron, int(labels["separation"]), margin)
    groups = Groups(hadron.file, KIND)
    terms = [
        ({"flavour": q}, sign) for q, sign in FLAVOURS.get(labels.get("flavour", ""), {}).items()
    ]
    three = sum(sign * groups.find(labels | own)[0]["corr"][:] for own, sign in terms or [({}, 1)])
    if not labels["current"].startswith("Conserved"):
        three = three * 2 * hadron.quarks[0]["kappa"]  # for canonical quark fields
    elif (axis := "XYZT".index(labels["current"][-1])) < 3:  # it lies in the middle of its link
        turns = int(labels["transfer"].split()[axis]) / hadron.file.attrs["extents"][axis]
        three = three * np.exp(1j * np.pi * turns)
    twos = [two_point(hadron, labels, momentum) for momentum in momenta_of(labels)]
    return np.array([np.real(three), np.imag(three), *twos])


def forward_part(rows: Correlator, row: int, separation: int) -> list[pe.Obs]:
    """A meson also travels backwards around a periodic lattice, but then misses the current."""
    columns = rows.values[:, row].T[: separation + 1]
    values = [observable(column, rows.numbers, rows.weights) for column in columns]
    if masses.shape_of(rows) is Shape.EXPONENTIAL:
        return values
    folded = rows._replace(values=(rows.values + reflected(rows.values)) / 2)
    energy = masses.fitted("the two-point function", folded.with_errors(row), rows, None).value
    return [y / (1 + np.exp(energy * (2 * t - len(rows.reliable)))) for t, y in enumerate(values)]


def factors_of(rows: Correlator, labels: Labels) -> dict[int, pe.Obs]:
    """R / C3 at each time between source and sink where it is real."""
    s = int(labels["separation"])
    final = forward_part(rows, AT_SINK, s)
    times = [t for t in range(1, s) if rows.reliable[[t, s - t, s]].all()]
    if labels["transfer"] == "0 0 0":
        return dict.fromkeys(times, 1 / final[s])
    initial = forward_part(rows, AT_SOURCE, s)
    squares = {
        t: initial[s - t] / final[s - t] * (final[t] / initial[t]) * (final[s] / initial[s])
        for t in range(1, s + 1)
    }
    roots = {t: np.sqrt(square) for t, square in squares.items() if square.value > 0}
    if labels["current"] == "ConservedT":  # it lies at t + 1/2
        roots = {t: np.sqrt(roots[t] * roots[t + 1]) for t in roots if t + 1 in roots}
    return {t: roots[t] / final[s] for t in times if t in roots}


def measure(results: Results, labels: Labels, cut: int | None) -> Ratio:
    source, sink = labels["smearing"].split()
    if sink_like(source) != sink and len({int(p @ p) for p in momenta_of(labels)}) > 1:
        raise AnalysisError(
            "the overlaps of different momenta cancel only if source and sink are smeared alike"
        )
    kind, fixed = TWO_POINT[labels["hadron"]]
    combine = partial(rows_of, labels=labels, margin=results.selection.margin)
    same = {key: labels[key] for key in Choice._fields}
    what = f"three-point function at the separation {labels['separation']}, with its two-point one"
    rows = load(results, what, Channel(kind, combine, fixed | same), Choice(None, None, None))
    factors, s = factors_of(rows, labels), int(labels["separation"])
    first = max(1, s // 3) if cut is None else cut
    plateau = range(first, s - first + 1)
    if not plateau or not all(t in factors for t in plateau):
        raise AnalysisError(
            f"{results.name}: at the separation {s}, the ratio is not defined at all the times "
            f"{first} to {s - first}; the two-point functions must be positive and reliable"
        )
    threes = [rows.with_errors(part) for part in (REAL, IMAGINARY)]
    points = [{t: with_error(three[t] * f) for t, f in factors.items()} for three in threes]
    means = [with_error(sum(own[t] for t in plateau) / len(plateau)) for own in points]
    return Ratio(points, means, (first, s - first), rows)


def print_ratio(separation: str, ratio: Ratio) -> Findings:
    numbers, quality = ratio.rows.numbers, ratio.quality()
    quality.voice_doubt(f"separation {separation}")
    estimates.voice_doubts({f"separation {separation}": ratio.means[ratio.larger]})
    print(f"separation {separation}, on {estimates.tally(numbers)}")
    print(f"{'t':>4} {'Re R':>12} {'error':>10} {'Im R':>12} {'error':>10}")

    def line(head: object, values: list[pe.Obs]) -> str:
        return f"{head:>4} " + " ".join(f"{y.value:12.6f} {y.dvalue:10.6f}" for y in values)

    for t in ratio.points[REAL]:
        print(line(t, [own[t] for own in ratio.points]))
    span = "from the times {} to {}".format(*ratio.times)
    print(marked(f"{line('mean', ratio.means)}  {span}", quality.flaw))
    parts = {
        name: {"mean": entry(mean, numbers), "ratio": by_time(points, numbers)}
        for name, mean, points in zip(PARTS, ratio.means, ratio.points, strict=True)
    }
    return parts | quality.findings(ratio.times) | {"configurations": estimates.count(numbers)}


def draw(ratios: dict[str, Ratio], title: str, path: Path) -> None:
    """The larger part, with the middles of all separations aligned."""
    part = next(iter(ratios.values())).larger
    with grid(path, title, [("(t - separation / 2) / a", f"{PARTS[part]} part of R")]) as (axes,):
        for separation, ratio in ratios.items():
            middle, name = int(separation) / 2, f"separation {separation}"
            times = ratio.times[0] - middle, ratio.times[1] - middle
            mean, flaw = ratio.means[part], ratio.quality().flaw
            plateaus.draw(axes, ratio.points[part], -middle, mean, times, name, flaw)


def report(results: Results, wanted: Labels, cut: int | None, plot: Path | None) -> Findings:
    choices = chosen(results, wanted)
    ratios = {labels["separation"]: measure(results, labels, cut) for labels in choices}
    name = next(iter(ratios.values())).rows.name(choices[0]["hadron"])
    labels = {key: choices[0][key] for key in SHOWN if key in choices[0]}
    title = f"{name}: " + ", ".join(f"{key} {value}" for key, value in labels.items())
    is_conserved = labels["current"].startswith("Conserved")
    print(
        title + ("" if is_conserved else "\nthe current has its 2 kappa, and is not renormalised")
    )
    found = {separation: print_ratio(separation, ratio) for separation, ratio in ratios.items()}
    if plot:
        draw(ratios, title, plot)
    return {"hadron": name, "labels": labels, "separations": found}
