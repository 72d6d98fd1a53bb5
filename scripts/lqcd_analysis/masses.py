"""Hadron masses, from fits of one state."""

from functools import partial
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pyerrors as pe
from numpy.typing import NDArray

from . import estimates, plateaus, states
from .correlators import Channel, Choice, Correlator, Hadron, load
from .estimates import Series
from .messages import AnalysisError, marked, notice
from .pictures import panels
from .plateaus import Points, Times
from .quality import NO_SIGNAL, Quality
from .results import Results
from .scale import Spacing
from .states import Shape


def folded(hadron: Hadron, values: NDArray[np.complex128]) -> Series:
    if hadron.boundary[3] % 2:
        raise AnalysisError("the two quarks have different boundary phases in time")
    return hadron.outwards(values, values)


def meson(hadron: Hadron, *gammas: str, **flavours: str) -> Series:
    each = [hadron.values(gamma_snk=g, gamma_src=g, **flavours) for g in gammas]
    return folded(hadron, np.mean(each, axis=0))


def rho(hadron: Hadron) -> Series:
    """A twist turns the vector current into the axial one, but leaves the tensor as it is."""
    is_twisted = any(quark.get("mu") for quark in hadron.quarks)
    return meson(hadron, *(f"Sigma{k}T" if is_twisted else f"Gamma{k}" for k in "XYZ"))


def baryon(name: str, hadron: Hadron) -> Series:
    """The same state runs backwards in the other parity, with the quarks' boundary phases."""
    phase = np.exp(-1j * np.pi * hadron.boundary[3])
    ahead, behind = (hadron.values(baryon=name, parity=parity) for parity in "+-")
    return hadron.outwards(ahead, phase * behind)


def heavy_light(hadron: Hadron) -> Series:
    """The matrix of the strange pseudoscalar, the strange scalar and the charm pseudoscalar, as
    [sink, source, t]. A factor i on the scalar makes it real."""
    fields = ("Gamma5", "strange", 1), ("Identity", "strange", 1j), ("Gamma5", "charm", 1)

    def entry(sink: tuple[str, str, complex], source: tuple[str, str, complex]) -> Series:
        labels = {"gamma_snk": sink[0], "flavour_snk": sink[1]}
        labels |= {"gamma_src": source[0], "flavour_src": source[1]}
        return folded(hadron, hadron.values(**labels) * sink[2] * np.conj(source[2]))

    return np.array([[entry(sink, source) for source in fields] for sink in fields])


STRANGE = {"flavour_snk": "strange", "flavour_src": "strange"}
HADRONS = {
    "pion": Channel("meson", lambda hadron: meson(hadron, "Gamma5")),
    "rho": Channel("meson", rho),
    "nucleon": Channel("baryon", partial(baryon, "nucleon")),
    "delta": Channel("baryon", partial(baryon, "delta")),
    "kaon": Channel("meson", lambda hadron: meson(hadron, "Gamma5", **STRANGE), STRANGE),
    "D": Channel("meson", heavy_light, STRANGE),
}


def without_strange_states(correlator: Correlator) -> pe.Corr:
    """The twist mixes parities and flavours, so the kaon and the strange scalar would end up
    dominating the charm correlator. Both cancel in its Schur complement."""
    rows = [[correlator.with_errors(a, b) for b in range(3)] for a in range(3)]
    while len(rows) > 1:
        (pivot, *top), *others = rows
        rows = [
            [entry - left * above / pivot for entry, above in zip(rest, top, strict=True)]
            for left, *rest in others
        ]
    return rows[0][0]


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
    correlator = load(results, name, HADRONS[name], choice)
    periodic = Shape.OSCILLATING if correlator.has_partner else Shape.COSH
    returns = HADRONS[name].kind == "meson" and correlator.far_boundary is None
    shape = periodic if returns else Shape.EXPONENTIAL
    try:
        corr = without_strange_states(correlator) if name == "D" else correlator.with_errors()
        with np.errstate(all="ignore"):  # a minimiser may stray on its way
            effective = states.effective_masses(corr, shape, correlator.last)
            automatic = states.automatic_times(effective, shape, correlator.far_boundary)
            times = times or automatic
            states.require_fit_range(corr, times, shape, correlator.last)
            value, quality = states.fit_state(corr, times, shape, effective[automatic[0]].value)
    except Exception as cause:  # pyerrors raises the base class
        raise AnalysisError(f"{results.name}: the {name} cannot be fitted: {cause}") from cause
    return Mass(value, times, quality, effective, correlator)


def measure_all(results: Results, choice: Choice, ranges: dict[str, Times]) -> dict[str, Mass]:
    """The pion, what else there is of its quarks, and the mesons of a doublet."""
    found = {"pion": measure(results, choice, "pion", ranges.get("pion"))}
    pion = found["pion"].correlator
    alike = choice._replace(quarks=list(dict.fromkeys(pion.labels["quarks"].split())))
    pair = choice if len(choice.quarks or []) == 2 else choice._replace(quarks=None)
    choices = dict.fromkeys(("rho", "nucleon", "delta"), alike)
    choices |= {name: pair for name in ("kaon", "D") if pion.has_doublet or name in ranges}
    for name, own in choices.items():
        try:
            found[name] = measure(results, own, name, ranges.get(name))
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
        values = hadron.values(gamma_snk="Gamma5", gamma_src="Gamma5").real
        return hadron.outwards(values, values) if hadron.sources else values

    pion = load(results, "pion", Channel("meson", unfolded), choice)
    columns = pion.values.T[: pion.far_boundary]
    means = [estimates.estimate(values, pion.numbers, pion.weights) for values in columns]
    if len(pion.values) > 1:
        t = len(means) // 4
        estimates.voice_doubts_of_means({f"C({t})": (columns[t], pion.numbers, pion.weights)})
    print(f"pion correlator on {estimates.tally(pion.numbers)}\n{'t':>3} {'C(t)':>13} {'error':>9}")
    for t, value in enumerate(means):
        print(f"{t:3} {value.mean:13.6e}", f"{value.error:9.2e}" if value.size > 1 else "")
    if plot:
        with panels(plot, pion.title(), "t / a", "C(t)") as (axes,):
            axes.errorbar(
                range(len(means)), [m.mean for m in means], [m.error for m in means], fmt="."
            )
            axes.set_yscale("log")
