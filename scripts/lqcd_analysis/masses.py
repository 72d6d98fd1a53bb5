"""Hadron masses, from fits of one state or two."""

from pathlib import Path
from typing import NamedTuple

import numpy as np
import pyerrors as pe
from matplotlib.axes import Axes

from . import estimates, names, plateaus, states
from .channels import (
    CHANNELS,
    OF_DOUBLET,
    OF_TWO_FLAVOURS,
    STRANGE,
    Catalogue,
    corr_of,
    heavy_light,
)
from .correlators import Choice, Correlator, load
from .findings import Findings, by_time, entry
from .messages import AnalysisError, marked, notice
from .pictures import grid
from .plateaus import Points, Times
from .quality import NO_SIGNAL
from .results import Results
from .scale import Spacing, scale_findings
from .states import Fit, Model, Shape

__all__ = ["HADRONS", "STRANGE", "heavy_light"]  # which scripts import from here

HADRONS = CHANNELS
WHERE_PRESENT = "kaon", "D", *OF_TWO_FLAVOURS, "omega"


class Mass(NamedTuple):
    fit: Fit
    effective: Points
    correlator: Correlator

    @property
    def value(self) -> pe.Obs:
        return self.fit.mass

    @property
    def flaw(self) -> str:
        value = self.value
        return self.fit.quality.flaw if value.value > 2 * value.dvalue else NO_SIGNAL


def parse_ranges(triples: list[list[str]]) -> dict[str, Times]:
    for name, *times in triples:
        if name not in names.ALL or not all(time.isdecimal() for time in times):
            raise AnalysisError(f"--fit takes one of {', '.join(names.ALL)}, and two times")
    return {name: (int(first), int(last)) for name, first, last in triples}


def shape_of(correlator: Correlator) -> Shape:
    if len(correlator.quark_names) == 3 or correlator.far_boundary is not None:
        return Shape.EXPONENTIAL
    return Shape.OSCILLATING if correlator.has_partner else Shape.COSH


def fitted(
    what: str, corr: pe.Corr, correlator: Correlator, times: Times | None, count: int = 1
) -> Mass:
    """With `count` states. The correlator says what kind of function `corr` is."""
    model = Model(shape_of(correlator), corr.T, count == 2)
    try:
        if model.has_excited and correlator.has_partner:
            raise AnalysisError("its oscillating partner is a second state already")
        with np.errstate(all="ignore"):  # a minimiser may stray on its way
            effective = states.effective_masses(corr, model.shape, correlator.last)
            plateau = states.plateau_of(effective, model.shape, correlator.far_boundary)
            if not times:
                fit = states.automatic_fit(corr, model, effective, plateau)
            else:
                states.require_fit_range(corr, times, model, correlator.last)
                fit = states.fit_states(corr, times, model, effective[plateau[0]].value)
    except Exception as cause:  # pyerrors raises the base class
        raise AnalysisError(f"{what} cannot be fitted: {cause}") from cause
    return Mass(fit, effective, correlator)


class Spectrum:
    """The masses that have been asked for so far, under their right names."""

    def __init__(self, results: Results, ranges: dict[str, Times], count: int) -> None:
        self.results, self.ranges, self.count = results, ranges, count
        self.catalogue = Catalogue(results)
        self.found: dict[str, Mass] = {}

    def add(self, asked: str, choice: Choice) -> None:
        channel, own = self.catalogue.resolve(asked, choice)
        correlator = load(self.results, asked, CHANNELS[channel], own)
        name = correlator.name(channel)
        if name in self.found:
            return
        what = f"{self.results.name}: the {name}"
        try:
            corr = corr_of(channel, correlator)
        except AnalysisError as cause:
            raise AnalysisError(f"{what} cannot be fitted: {cause}") from cause
        times = self.ranges.get(asked, self.ranges.get(name))
        self.found[name] = fitted(what, corr, correlator, times, self.count)

    def add_usual(self, choice: Choice) -> None:
        """The pion, what else there is of its quarks, and the lightest of the other flavours."""
        self.add("pion", choice)
        (pion,) = (mass.correlator for mass in self.found.values())
        alike = choice._replace(quarks=list(dict.fromkeys(pion.quark_names)))
        pair = choice if len(choice.quarks or []) == 2 else choice._replace(quarks=None)
        choices = dict.fromkeys(("rho", "nucleon", "delta"), alike)
        choices |= {name: pair for name in OF_DOUBLET if pion.has_doublet}
        if len(choice.quarks or []) != 1:
            choices |= {name: pair for name in WHERE_PRESENT if self.catalogue.find(name, pair)}
        choices |= {name: pair for name in self.ranges if name not in ("pion", *choices)}
        for name, own in choices.items():
            try:
                if name not in self.found:
                    self.add(name, own)
            except AnalysisError as error:
                if name in self.ranges:
                    raise
                notice(str(error))


def print_table(found: dict[str, Mass], spacing: Spacing | None) -> None:
    if spacing:
        print(spacing)
    width = max(8, *map(len, found))
    heads = f"{'a m':>12} {'MeV':>10} {'times':>7} {'chi2/exp':>8} {'configs':>7}"
    print(f"{'':{width}} {heads}  correlator")
    for name, mass in found.items():
        numbers, times = mass.correlator.numbers, "{}-{}".format(*mass.fit.times)
        physical = str(spacing.in_mev(mass.value, numbers)) if spacing else "-"
        row = (
            f"{name:{width}} {mass.value!s:>12} {physical:>10} {times:>7} "
            f"{mass.fit.quality.ratio:8.2f} {estimates.count(numbers):7}  {mass.correlator.title()}"
        )
        print(marked(row, mass.flaw))
    second = [f"{name} {m}" for name, mass in found.items() if (m := mass.fit.excited) is not None]
    if second:
        print("a m of the second states:", ", ".join(second))
    used = [mass.correlator.numbers for mass in found.values()]
    if max(map(len, used)) > 1:
        print(*dict.fromkeys(map(estimates.tally, used)), sep="\n")


def findings_of(mass: Mass, spacing: Spacing | None) -> Findings:
    numbers, excited = mass.correlator.numbers, mass.fit.excited
    return {
        "mass": entry(mass.value, numbers),
        **({"MeV": entry(spacing.in_mev(mass.value, numbers))} if spacing else {}),
        **({} if excited is None else {"second_state": entry(excited, numbers)}),
        **mass.fit.quality.findings(mass.fit.times, mass.flaw),
        **mass.correlator.findings(),
        "effective_mass": by_time(mass.effective, numbers, 0.5),
    }


def draw_mass(axes: Axes, name: str, mass: Mass) -> None:
    times, curve = mass.fit.times, {}
    plateaus.draw(axes, mass.effective, 0.5, mass.value, times, name, mass.flaw)
    if mass.fit.model.has_excited:
        curve = mass.fit.effective_curve()
        axes.plot(np.add(list(curve), 0.5), list(curve.values()), "k-", linewidth=0.8)
    plateaus.zoom(axes, mass.effective, mass.value, (times[0], times[1] - 1))
    plateaus.write_quality(axes, mass.fit.quality)


def present(found: dict[str, Mass], spacing: Spacing | None, plot: Path | None) -> Findings:
    for name, mass in found.items():
        mass.fit.quality.voice_doubt(name)
    estimates.voice_doubts({name: mass.value for name, mass in found.items()})
    print_table(found, spacing)
    if plot:
        titles = {mass.correlator.title() for mass in found.values()}
        title = next(iter(found.values())).correlator.title(with_quarks=len(titles) == 1)
        with grid(plot, title, [("t / a", "effective mass, a m")] * len(found)) as cells:
            for axes, (name, mass) in zip(cells, found.items(), strict=True):
                draw_mass(axes, name, mass)
    masses = {name: findings_of(mass, spacing) for name, mass in found.items()}
    return {"masses": masses, **scale_findings(spacing)}


def report(
    spectrum: Spectrum,
    choice: Choice,
    asked: list[str] | None,
    spacing: Spacing | None,
    plot: Path | None,
) -> Findings:
    if asked:
        for name in dict.fromkeys([*asked, *spectrum.ranges]):
            spectrum.add(name, choice)
    else:
        spectrum.add_usual(choice)
    return present(spectrum.found, spacing, plot)
