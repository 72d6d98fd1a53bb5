"""The bare decay constant f of a pseudoscalar meson, with <0|A_t|P> = f m, so f_pi = 130 MeV.

With G = <0|P|meson> for canonical quark fields, a Ward identity gives f = (m1 + m2) G / m^2.
On the lattice, the symmetric derivative turns m^2 into m sinh m. The quark masses are then:

- for Wilson quarks, the PCAC mass, which makes f the matrix element of the local axial current;
- at maximal twist, the twisted masses; Frezzotti et al., hep-lat/0101001;
- for domain-wall quarks, the bare ones plus the residual ones; Blum et al., hep-lat/0007038;
- for overlap quarks, the bare ones, with G from the improved propagators;
- for staggered quarks, the bare ones, with m^2 as in Aubin et al., hep-lat/0407028.
"""

import math
from collections.abc import Callable
from enum import Enum
from functools import partial
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pyerrors as pe

from . import chiral, estimates, masses, pcac, plateaus, residual
from .boundaries import bulk
from .channels import meson
from .correlators import AbsentError, Channel, Choice, Correlator, Hadron, load
from .estimates import Numbers, Series, with_error
from .findings import Findings, by_time, entry
from .masses import Mass
from .messages import AnalysisError, marked, notice
from .origins import Facts
from .pictures import grid
from .plateaus import Points, Times
from .quality import Quality
from .results import Results
from .scale import Spacing, scale_findings

LOCAL_ON_AVERAGE = "local", "gaussian0", "z2", "z4"
MOST_UNTWISTED = 0.1  # of the twisted mass; it changes f by 0.5% at most
TO_LOCAL, TO_SMEARED, DIVERGENCE = range(3)  # the rows of the correlator
MIDPOINTS = 2, 4  # for domain-wall quarks, the row of each one's J, which that of its P follows


class Kind(Enum):
    WILSON = "from the local axial current"
    TWISTED = "from the twisted masses at maximal twist, and needs no renormalisation"
    STAGGERED = "from the bare masses, and needs no renormalisation"
    DOMAIN_WALL = "from the bare plus the residual masses, and needs no renormalisation"
    OVERLAP = "from the bare masses and the improved propagators, and needs no renormalisation"


class Current(NamedTuple):
    improvement: float  # c_A
    renormalisation: float | None  # Z_A, with any mass-dependent factor


def kind_of(quarks: list[Facts]) -> Kind:
    if len(quarks) != 2:
        raise AnalysisError("a decay constant needs the quarks' parameters, which the files lack")
    if any("epsilon" in quark for quark in quarks):
        raise AnalysisError("the decay constants of a doublet need Z_P / Z_S, and are not computed")
    if any(map(chiral.is_chiral, quarks)):
        chiral.require_one_operator(*quarks)
        return Kind.OVERLAP if quarks[0]["action"] == chiral.OVERLAP else Kind.DOMAIN_WALL
    if quarks[0].get("action") == "staggered":
        return Kind.STAGGERED
    first, second = (quark["mu"] for quark in quarks)
    if (first or second) and first * second <= 0:
        raise AnalysisError("a decay constant needs two twisted masses of the same sign, or none")
    return Kind.TWISTED if first else Kind.WILSON


def require_known_source(hadron: Hadron, margin: int | None) -> None:
    source, sink = hadron.labels["smearing"].split()
    if hadron.moves() or sink != "local":
        raise AnalysisError("a decay constant needs a local sink, and a meson at rest")
    if source not in LOCAL_ON_AVERAGE and not source.startswith("gaussian"):
        raise AnalysisError(
            f"a decay constant needs a point, noise or Gaussian source, not {source}"
        )
    if hadron.sources and hadron.sources.depths[0] < bulk(hadron.sources.extent, margin).start:
        raise AnalysisError(
            "an open boundary changes the amplitude of a source near it, so a decay constant "
            "needs sources in the bulk; see --margin"
        )


def rows_of_masses(hadron: Hadron, improvement: float) -> list[Series]:
    """The current's divergence, or the midpoint correlator and the pion of each quark."""
    kind = kind_of(hadron.quarks)
    if kind is Kind.DOMAIN_WALL:
        pions = [hadron.relabelled(quarks=f"{q} {q}") for q in hadron.labels["quarks"].split()]
        return [row for pion in pions for row in residual.midpoint_and_pion(pion)]
    try:
        return [pcac.divergence_and_density(hadron, improvement)[0]]
    except AbsentError:
        if kind is Kind.WILSON:
            raise
        return [np.zeros(len(hadron.reliable))]


def rows_of(hadron: Hadron, improvement: float, margin: int | None) -> Series:
    """The density at a local sink and at one like the source, and what gives the masses."""
    require_known_source(hadron, margin)
    source = hadron.labels["smearing"].split()[0]
    both = (
        hadron if source in LOCAL_ON_AVERAGE else hadron.relabelled(smearing=f"{source} {source}")
    )
    others = rows_of_masses(hadron, improvement)
    return np.array([meson(hadron, "Gamma5"), meson(both, "Gamma5"), *others])


def doubt_twist(untwisted: Points, times: Times, mu: float) -> None:
    if points := [mass for t, mass in untwisted.items() if times[0] <= t <= times[1]]:
        mass = plateaus.weighted_mean(points)
        if abs(mass.value) - 2 * mass.dvalue > MOST_UNTWISTED * mu:
            notice(
                f"the PCAC mass is {mass}, so the twist is not maximal: f is too small by the "
                "factor sqrt(1 + (Z_A m_PCAC / mu)^2)"
            )


def mass_sums(rows: Correlator, kind: Kind, times: Times) -> Callable[[int], pe.Obs | float | None]:
    """m1 + m2 at each time."""
    bare = sum(quark.get("mass", 0) for quark in rows.quarks)
    if kind in (Kind.STAGGERED, Kind.OVERLAP):
        return lambda _: bare
    if kind is Kind.DOMAIN_WALL:
        first, second = (
            residual.local_masses(rows.with_errors(row), rows.with_errors(row + 1), rows.last)
            for row in MIDPOINTS
        )
        return lambda t: bare + first[t] + second[t] if t in first and t in second else None
    local = pcac.local_masses(rows.with_errors(DIVERGENCE), rows.with_errors(TO_LOCAL), rows.last)
    if kind is Kind.WILSON:
        return lambda t: 2 * local[t] if t in local else None
    twisted = abs(sum(quark["mu"] for quark in rows.quarks))
    doubt_twist(local, times, twisted / 2)
    return lambda _: twisted


def norm_of(quarks: list[Facts], kind: Kind) -> float:
    """Of the correlator. Each Wilson field brings sqrt(2 kappa), and four tastes count as one."""
    if kind is Kind.STAGGERED:
        return 1 / 4
    return math.prod(
        chiral.propagator_factor(q) if chiral.is_chiral(q) else float(2 * q["kappa"])
        for q in quarks
    )


def effective_constants(mass: Mass, kind: Kind) -> Points:
    """C = G^2 / (2 m) (exp(-m t) + ...) between local densities, and a smeared source cancels in
    C_SL^2 / C_SS."""
    rows, fit, m = mass.correlator, mass.fit, mass.value
    norm = norm_of(rows.quarks, kind)
    square = m * (m if kind is Kind.STAGGERED else np.sinh(m))
    local, smeared = rows.with_errors(TO_LOCAL), rows.with_errors(TO_SMEARED)
    quark_masses = mass_sums(rows, kind, fit.times)

    def constant(t: int) -> pe.Obs | None:
        if local[t] is None or smeared[t].value <= 0 or (total := quark_masses(t)) is None:
            return None
        ground = local[t] * (local[t] / smeared[t]) - (fit.value(t) - fit.ground(t))
        return total * np.sqrt(2 * m * norm * abs(ground) / fit.model.state(m, t)) / square

    return plateaus.usable({t: constant(t) for t in range(1, rows.last + 1)})


def automatic_times(points: Points, mass: Mass) -> Times:
    """Within those of the mass, since f must be flat too."""
    first, last = mass.fit.times
    inside = {t: f for t, f in points.items() if first - 1 <= t <= last}
    return plateaus.flat_times(inside, plateaus.plateau_times(inside, inside))


def normalisation(kind: Kind, current: Current) -> str:
    if kind is not Kind.WILSON:
        if current.renormalisation or current.improvement:
            raise AnalysisError(f"--za and --ca do not apply: f comes {kind.value}")
        return str(kind.value)
    z = f"Z_A = {current.renormalisation:g}" if current.renormalisation else "is not renormalised"
    return f"{kind.value} with c_A = {current.improvement:g}, and {z}"


def print_table(
    table: dict[str, tuple[pe.Obs, Times, Quality]], numbers: Numbers, spacing: Spacing | None
) -> Findings:
    if spacing:
        print(spacing)
    print(f"{'':3} {'lattice':>14} {'MeV':>12} {'times':>7} {'chi2/exp':>8}")
    found: Findings = {}
    for name, (value, times, quality) in table.items():
        quality.voice_doubt(name)
        found[name] = {"lattice": entry(value, numbers), **quality.findings(times)}
        physical = "-"
        if spacing:
            physical = spacing.in_mev(value, numbers)
            found[name]["MeV"] = entry(physical)
        row = f"{name:3} {value!s:>14} {physical!s:>12} {'{}-{}'.format(*times):>7}"
        print(marked(f"{row} {quality.ratio:8.2f}", quality.flaw))
    return found


def report(
    results: Results,
    choice: Choice,
    current: Current,
    times: Times | None,
    spacing: Spacing | None,
    plot: Path | None,
) -> Findings:
    combine = partial(rows_of, improvement=current.improvement, margin=results.selection.margin)
    what = (
        "correlators of a decay constant (a sink like the source, and the PCAC pair of Wilson "
        "quarks or the midpoint correlator and pion of each domain-wall quark)"
    )
    rows = load(results, what, Channel("meson", combine), choice)
    kind, name, numbers = kind_of(rows.quarks), rows.name("pion"), rows.numbers
    convention = f"f_pi = 130 MeV in this normalisation. It comes {normalisation(kind, current)}"
    mass = masses.fitted(f"{results.name}: the {name}", rows.with_errors(TO_LOCAL), rows, times)
    z = current.renormalisation or 1.0
    points = {t: with_error(z * f) for t, f in effective_constants(mass, kind).items()}
    times = times or automatic_times(points, mass)
    constant, quality = plateaus.constant_fit(points, times)
    if kind is Kind.DOMAIN_WALL and constant.value < 0:
        raise AnalysisError("the bare plus the residual masses are negative, so there is no f")
    table = {"m": (mass.value, mass.fit.times, mass.fit.quality), "f": (constant, times, quality)}
    estimates.voice_doubts({key: own[0] for key, own in table.items()})
    print(f"{name}: {rows.title()}, on {estimates.tally(numbers)}\n{convention}")
    found = print_table(table, numbers, spacing)
    if plot:
        labels = [("t / a", "effective mass, a m"), ("t / a", "effective decay constant, a f")]
        with grid(plot, f"{name}: {rows.title()}", labels) as (left, right):
            masses.draw_mass(left, "a m", mass)
            plateaus.draw_zoomed(right, points, constant, times, "a f", quality)
    found |= {"normalisation": convention, "effective_f": by_time(points, numbers)}
    return {"hadron": name, **found, **rows.findings(), **scale_findings(spacing)}
