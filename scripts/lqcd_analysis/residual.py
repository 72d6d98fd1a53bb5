"""The residual mass of a domain-wall quark: the plateau of J(t) / P(t), where P is its pion, and J
has the density in the middle of the fifth dimension at the sink; Blum et al., hep-lat/0007038."""

from pathlib import Path
from typing import NamedTuple

import numpy as np
import pyerrors as pe

from . import estimates, pcac, plateaus
from .channels import meson
from .correlators import Channel, Choice, Correlator, Groups, Hadron, load
from .estimates import Series
from .findings import Findings, by_time, entry
from .messages import AnalysisError, listed, marked
from .pictures import grid
from .plateaus import Points, Times
from .quality import Quality
from .results import Results
from .scale import Spacing, scale_findings

Labels = dict[str, str]

KIND = "midpoint"
MIDPOINT, PION = range(2)  # the rows of the correlator


class Plateau(NamedTuple):
    mass: pe.Obs
    quality: Quality
    times: Times
    points: Points
    rows: Correlator


def midpoint_and_pion(hadron: Hadron) -> Series:
    return np.array([meson(hadron.of_kind(KIND), "Gamma5"), meson(hadron, "Gamma5")])


def local_masses(midpoint: pe.Corr, pion: pe.Corr, last: int) -> Points:
    """At t = 0 the Ward identity has a contact term."""
    times = [t for t in range(1, last + 1) if pion[t] is not None and pion[t].value]
    return plateaus.usable({t: midpoint[t] / pion[t] for t in times})


def offers(results: Results, kind: str) -> list[Labels]:
    return [own for file in results.peek(lambda f: Groups(f, kind).all_labels()) for own in file]


def chosen(results: Results, choice: Choice) -> dict[str, Labels]:
    """For each quark, its first midpoint correlator that has the chosen smearing."""
    by_quark: dict[str, dict[str, Labels]] = {}
    for labels in offers(results, KIND):
        by_quark.setdefault(labels["quarks"].split()[0], {})[labels["smearing"]] = labels
    if not by_quark:
        raise AnalysisError(
            f"{results.name}: no file has midpoint correlators; invert stores them only for "
            "domain-wall quarks"
        )
    found = {}
    for name in choice.quarks or by_quark:
        lack = f"{results.name}: no file has a midpoint correlator of {name}"
        if not (own := by_quark.get(name)):
            raise AnalysisError(f"{lack}, only of {listed(list(by_quark))}")
        smearing = " ".join(choice.smearing) if choice.smearing else next(iter(own))
        if smearing not in own:
            known = listed([f'"{label}"' for label in own])
            raise AnalysisError(f'{lack} with the smearing "{smearing}", only {known}')
        found[name] = own[smearing]
    return found


def measure(results: Results, name: str, labels: Labels, times: Times | None) -> Plateau:
    if not any(labels.items() <= own.items() for own in offers(results, "meson")):
        raise AnalysisError(
            f"{results.name}: the midpoint correlator of {name} has no matching pion, which is "
            f'one at rest with the smearing "{labels["smearing"]}"'
        )
    channel, what = Channel("meson", midpoint_and_pion, labels), "midpoint correlator with its pion"
    rows = load(results, what, channel, Choice([name], None, None))
    pion = rows.with_errors(PION)
    points = local_masses(rows.with_errors(MIDPOINT), pion, rows.last)
    times = times or pcac.automatic_times(pion, points)
    return Plateau(*plateaus.constant_fit(points, times), times, points, rows)


def print_table(found: dict[str, Plateau], spacing: Spacing | None) -> None:
    if spacing:
        print(spacing)
    print("residual masses, not renormalised")
    width = max(8, *map(len, found))
    heads = f"{'a m_res':>16} {'MeV':>12} {'times':>7} {'chi2/exp':>8} {'configs':>7}"
    print(f"{'':{width}} {heads}  smearing")
    for name, (mass, quality, times, _, rows) in found.items():
        physical = spacing.in_mev(mass, rows.numbers) if spacing else "-"
        row = (
            f"{name:{width}} {mass!s:>16} {physical!s:>12} {'{}-{}'.format(*times):>7} "
            f"{quality.ratio:8.2f} {estimates.count(rows.numbers):7}  {rows.labels['smearing']}"
        )
        print(marked(row, quality.flaw))
    used = [own.rows.numbers for own in found.values()]
    if max(map(len, used)) > 1:
        print(*dict.fromkeys(map(estimates.tally, used)), sep="\n")


def findings_of(plateau: Plateau, spacing: Spacing | None) -> Findings:
    mass, quality, times, points, rows = plateau
    return {
        "mass": entry(mass, rows.numbers),
        **({"MeV": entry(spacing.in_mev(mass, rows.numbers))} if spacing else {}),
        **quality.findings(times),
        **rows.findings(),
        "local_mass": by_time(points, rows.numbers),
    }


def draw(found: dict[str, Plateau], path: Path) -> None:
    with grid(path, "residual mass, a m_res", [("t / a", "J(t) / P(t)")] * len(found)) as cells:
        for axes, (name, own) in zip(cells, found.items(), strict=True):
            plateaus.draw_zoomed(axes, own.points, own.mass, own.times, name, own.quality)


def report(
    results: Results,
    choice: Choice,
    times: Times | None,
    spacing: Spacing | None,
    plot: Path | None,
) -> Findings:
    found = {q: measure(results, q, labels, times) for q, labels in chosen(results, choice).items()}
    for name, own in found.items():
        own.quality.voice_doubt(name)
    estimates.voice_doubts({name: own.mass for name, own in found.items()})
    print_table(found, spacing)
    if plot:
        draw(found, plot)
    quarks = {name: findings_of(own, spacing) for name, own in found.items()}
    return {"quarks": quarks, **scale_findings(spacing)}
