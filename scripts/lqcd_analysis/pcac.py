"""The PCAC quark mass, m = d/dt <A_t P> / (2 <P P>), which is the mean of its two quarks'."""

from pathlib import Path

import numpy as np

from . import plateaus
from .correlators import Choice, Hadron, load, reflected
from .masses import meson
from .pictures import panels
from .results import AnalysisError, Results, Series
from .scale import Spacing


def divergence_and_density(hadron: Hadron, improvement: float) -> Series:
    moves = hadron.labels["momentum"] != "0 0 0" or hadron.boundary[:3].any()
    if moves or not hadron.labels["smearing"].endswith(" local"):
        raise AnalysisError("the PCAC mass needs a local sink, and a meson at rest")
    axial = hadron.values(gamma_snk="GammaTGamma5", gamma_src="Gamma5").real
    axial, density = (axial - reflected(axial)) / 2, meson(hadron, "Gamma5")
    slope = (np.roll(axial, -1) - np.roll(axial, 1)) / 2
    curvature = np.roll(density, -1) - 2 * density + np.roll(density, 1)
    return np.array([slope + improvement * curvature, density])


def report(
    results: Results,
    choice: Choice,
    improvement: float,
    times: list[int] | None,
    spacing: Spacing | None,
    plot: Path | None,
) -> None:
    both = load(
        results, "PCAC pair", "meson", choice, lambda h: divergence_and_density(h, improvement)
    )
    ratio = both.with_errors(0) / (2 * both.with_errors(1))
    points = plateaus.points_of(ratio, ratio.T // 2 + 1)
    points.pop(1, None)  # its derivative touches the source
    first, last = times or plateaus.plateau_times(points)
    if first > last or not all(t in points for t in range(first, last + 1)):
        raise AnalysisError(f"a fit needs reliable times from 2 to {ratio.T // 2}")
    mass = plateaus.weighted_mean([points[t] for t in range(first, last + 1)])
    print(f"{both.title()}, on {len(both.numbers)} configurations\n{'t':>3} {'a m(t)':>14}")
    for t, value in points.items():
        print(f"{t:3} {value!s:>14}")
    print(f"a m_PCAC = {mass}, from the times {first} to {last}")
    if spacing:
        print(f"{spacing}\nm_PCAC = {spacing.in_mev(mass)} MeV, not renormalised")
    if plot:
        with panels(plot, both.title(), "t / a", "a m(t)") as (axes,):
            plateaus.draw(axes, points, 0, mass, (first, last), "PCAC mass")
