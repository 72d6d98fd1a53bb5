"""Hadron masses, from fits of one state to correlators that are folded in time."""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pyerrors as pe

from . import estimates, plateaus, states
from .correlators import Choice, Correlator, Hadron, load, reflected
from .estimates import Series
from .messages import AnalysisError, marked, notice
from .pictures import panels
from .plateaus import Points, Times
from .quality import NO_SIGNAL, Quality
from .results import Results
from .scale import Spacing
from .states import Shape


def meson(hadron: Hadron, *gammas: str) -> Series:
    if hadron.boundary[3] % 2:
        raise AnalysisError("the two quarks have different boundary phases in time")
    mean: Series = np.mean([hadron.values(gamma_snk=g, gamma_src=g).real for g in gammas], axis=0)
    return np.asarray(mean + reflected(mean)) / 2


def rho(hadron: Hadron) -> Series:
    """A twist turns the vector current into the axial one, but leaves the tensor as it is."""
    is_twisted = any(quark.get("mu") for quark in hadron.quarks)
    return meson(hadron, *(f"Sigma{k}T" if is_twisted else f"Gamma{k}" for k in "XYZ"))


def baryon(name: str, hadron: Hadron) -> Series:
    """The same state runs backwards in the other parity, with the quarks' boundary phases."""
    phase = np.exp(-1j * np.pi * hadron.boundary[3])
    backward = phase * reflected(hadron.values(baryon=name, parity="-"))
    return np.asarray(hadron.values(baryon=name, parity="+") + backward).real / 2


HADRONS: dict[str, tuple[str, Callable[[Hadron], Series]]] = {
    "pion": ("meson", lambda hadron: meson(hadron, "Gamma5")),
    "rho": ("meson", rho),
    "nucleon": ("baryon", partial(baryon, "nucleon")),
    "delta": ("baryon", partial(baryon, "delta")),
}


class Mass(NamedTuple):
    value: pe.Obs
    times: Times
    quality: Quality
    effective: Points
    correlator: Correlator

    @property
    def flaw(self) -> str:
        return self.quality.flaw if self.value.value > 2 * self.value.dvalue else NO_SIGNAL


def parse_ranges(triples: list[list[str]]) -> dict[str, Times]:
    for name, *times in triples:
        if name not in HADRONS or not all(time.isdecimal() for time in times):
            raise AnalysisError(f"--fit takes one of {', '.join(HADRONS)}, and two times")
    return {name: (int(first), int(last)) for name, first, last in triples}


def measure(results: Results, choice: Choice, name: str, times: Times | None) -> Mass:
    kind, combine = HADRONS[name]
    correlator = load(results, name, kind, choice, combine)
    periodic = Shape.OSCILLATING if correlator.has_partner else Shape.COSH
    shape = periodic if kind == "meson" else Shape.EXPONENTIAL
    try:
        corr = correlator.with_errors()
        with np.errstate(all="ignore"):  # a minimiser may stray on its way
            effective = states.effective_masses(corr, shape)
            automatic = states.automatic_times(effective, shape)
            times = times or automatic
            value, quality = states.fit_state(corr, times, shape, effective[automatic[0]].value)
    except Exception as cause:  # pyerrors raises the base class
        raise AnalysisError(f"{results.name}: the {name} cannot be fitted: {cause}") from cause
    return Mass(value, times, quality, effective, correlator)


def measure_all(results: Results, choice: Choice, ranges: dict[str, Times]) -> dict[str, Mass]:
    """The pion, and what else there is of its quarks."""
    found = {"pion": measure(results, choice, "pion", ranges.get("pion"))}
    quarks = list(dict.fromkeys(found["pion"].correlator.labels["quarks"].split()))
    for name in list(HADRONS)[1:]:
        try:
            found[name] = measure(results, choice._replace(quarks=quarks), name, ranges.get(name))
        except AnalysisError as error:
            if name in ranges:
                raise
            notice(str(error))
    return found


def print_table(found: dict[str, Mass], spacing: Spacing | None) -> None:
    if spacing:
        print(spacing)
    print(f"{'':8} {'a m':>12} {'MeV':>10} {'times':>7} {'chi2/exp':>8} {'configs':>7}  correlator")
    for name, mass in found.items():
        numbers = mass.correlator.numbers
        physical = str(spacing.in_mev(mass.value, numbers)) if spacing else "-"
        row = (
            f"{name:8} {mass.value!s:>12} {physical:>10} {'{}-{}'.format(*mass.times):>7} "
            f"{mass.quality.ratio:8.2f} {estimates.count(numbers):7}  {mass.correlator.title()}"
        )
        print(marked(row, mass.flaw))
    used = [mass.correlator.numbers for mass in found.values()]
    if max(map(len, used)) > 1:
        print(*dict.fromkeys(map(estimates.tally, used)), sep="\n")


def report(
    results: Results,
    choice: Choice,
    names: list[str] | None,
    ranges: dict[str, Times],
    spacing: Spacing | None,
    plot: Path | None,
) -> None:
    if names:
        names = list(dict.fromkeys([*names, *ranges]))
        found = {name: measure(results, choice, name, ranges.get(name)) for name in names}
    else:
        found = measure_all(results, choice, ranges)
    for name, mass in found.items():
        mass.quality.voice_doubt(name)
    estimates.voice_doubts({name: mass.value for name, mass in found.items()})
    print_table(found, spacing)
    if plot:
        title = next(iter(found.values())).correlator.title()
        with panels(plot, title, "t / a", "effective mass, a m") as (axes,):
            for name, mass in found.items():
                plateaus.draw(axes, mass.effective, 0.5, mass.value, mass.times, name, mass.flaw)
            highest = max(mass.value.value + mass.value.dvalue for mass in found.values())
            axes.set_ylim(0, 1.7 * highest if 0 < highest < np.inf else None)


def report_pion(results: Results, choice: Choice, plot: Path | None) -> None:
    def unfolded(hadron: Hadron) -> Series:
        return hadron.values(gamma_snk="Gamma5", gamma_src="Gamma5").real

    pion = load(results, "pion", "meson", choice, unfolded)
    means = [estimates.estimate(values, pion.numbers) for values in pion.values.T]
    if len(pion.values) > 1:
        t = len(means) // 4
        estimates.voice_doubts_of_means({f"C({t})": (pion.values[:, t], pion.numbers)})
    print(f"pion correlator on {estimates.tally(pion.numbers)}\n{'t':>3} {'C(t)':>13} {'error':>9}")
    for t, value in enumerate(means):
        print(f"{t:3} {value.mean:13.6e}", f"{value.error:9.2e}" if value.size > 1 else "")
    if plot:
        with panels(plot, pion.title(), "t / a", "C(t)") as (axes,):
            axes.errorbar(
                range(len(means)), [m.mean for m in means], [m.error for m in means], fmt="."
            )
            axes.set_yscale("log")
