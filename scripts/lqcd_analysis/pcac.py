"""The PCAC quark mass, m = d/dt <A_t P> / (2 <P P>), which is the mean of its two quarks'."""

from pathlib import Path

import numpy as np
import pyerrors as pe

from . import plateaus
from .channels import meson
from .correlators import Channel, Choice, Hadron, load
from .estimates import Series, tally, voice_doubts
from .findings import Findings, by_time, entry
from .messages import AnalysisError, marked
from .pictures import panels
from .plateaus import MOST_NOISE, Points, Times
from .results import Results
from .scale import Spacing, scale_findings


def divergence_and_density(hadron: Hadron, improvement: float) -> Series:
    if hadron.moves() or not hadron.labels["smearing"].endswith(" local"):
        raise AnalysisError("the PCAC mass needs a local sink, and a meson at rest")
    current = hadron.values(gamma_snk="GammaTGamma5", gamma_src="Gamma5")
    axial, density = hadron.outwards(current, -current), meson(hadron, "Gamma5")
    slope = (np.roll(axial, -1) - np.roll(axial, 1)) / 2
    curvature = np.roll(density, -1) - 2 * density + np.roll(density, 1)
    return np.array([slope + improvement * curvature, density])


def local_masses(divergence: pe.Corr, density: pe.Corr, last: int) -> Points:
    """A derivative needs both neighbours to be reliable, and at t = 1 it touches the source."""
    times = [
        t
        for t in range(2, last + 1)
        if all(density[s % density.T] is not None for s in (t - 1, t, t + 1)) and density[t].value
    ]
    return plateaus.usable({t: divergence[t] / (2 * density[t]) for t in times})


def clear_times(density: pe.Corr, points: Points) -> set[int]:
    """By the noise in the pion's decay. That of the mass is no measure, since it may be zero."""
    later = [t for t in points if density[t - 1] is not None]
    falls = plateaus.usable({t: density[t - 1] / density[t] for t in later})
    return {t for t in points if t not in falls or falls[t].dvalue < MOST_NOISE * falls[t].value}


def automatic_times(density: pe.Corr, points: Points) -> Times:
    return plateaus.flat_times(points, plateaus.plateau_times(points, clear_times(density, points)))


def report(
    results: Results,
    choice: Choice,
    improvement: float,
    times: Times | None,
    spacing: Spacing | None,
    plot: Path | None,
) -> Findings:
    channel = Channel("meson", lambda hadron: divergence_and_density(hadron, improvement))
    both = load(results, "PCAC pair", channel, choice)
    density = both.with_errors(1)
    points = local_masses(both.with_errors(0), density, both.last)
    first, last = times or automatic_times(density, points)
    mass, quality = plateaus.constant_fit(points, (first, last))
    quality.voice_doubt("PCAC mass")
    voice_doubts({"PCAC mass": mass})
    print(f"{both.title()}, on {tally(both.numbers)}\n{'t':>3} {'a m(t)':>14}")
    for t, value in points.items():
        print(f"{t:3} {value!s:>14}")
    print(marked(f"a m_PCAC = {mass}, from the times {first} to {last}", quality.flaw))
    if spacing:
        physical = spacing.in_mev(mass, both.numbers)
        print(spacing)
        print(marked(f"m_PCAC = {physical} MeV, not renormalised", quality.flaw))
    if plot:
        with panels(plot, both.title(), "t / a", "a m(t)") as (axes,):
            plateaus.draw_zoomed(axes, points, mass, (first, last), "PCAC mass", quality)
    return {
        "mass": entry(mass, both.numbers),
        **({"MeV": entry(physical)} if spacing else {}),
        **quality.findings((first, last)),
        **both.findings(),
        "local_mass": by_time(points, both.numbers),
        **scale_findings(spacing),
    }
