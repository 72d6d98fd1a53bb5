"""Hadron masses, from fits of one state to correlators that are folded in time."""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

import autograd.numpy as anp
import numpy as np
import pyerrors as pe

from . import plateaus
from .correlators import Choice, Correlator, Hadron, load, reflected
from .pictures import panels
from .results import AnalysisError, Results, Series, estimate, notice, with_error
from .scale import Spacing

Times = tuple[int, int]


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
    quality: float  # chi^2 over what is expected of it
    effective: dict[int, pe.Obs]  # between t and t + 1
    correlator: Correlator


def parse_ranges(triples: list[list[str]]) -> dict[str, Times]:
    for name, *times in triples:
        if name not in HADRONS or not all(time.isdecimal() for time in times):
            raise AnalysisError(f"--fit takes one of {', '.join(HADRONS)}, and two times")
    return {name: (int(first), int(last)) for name, first, last in triples}


def fit_state(corr: pe.Corr, times: Times, is_periodic: bool, guess: float) -> tuple[pe.Obs, float]:
    """An uncorrelated fit, whose error still allows for all correlations."""
    first, last = times
    if not 0 < first < last <= corr.T // 2 or any(corr[t] is None for t in range(first, last + 1)):
        raise AnalysisError(f"a fit needs two or more reliable times from 1 to {corr.T // 2}")

    def model(p: Any, t: Any) -> Any:
        return p[0] * (
            anp.exp(p[1] * (first - t)) + is_periodic * anp.exp(p[1] * (first + t - corr.T))
        )

    x = np.arange(first, last + 1)
    y = [with_error(corr[t] / corr[first].value) for t in x]
    fit = pe.least_squares(
        x, y, model, silent=True, initial_guess=[1, guess], expected_chisquare=len(x) > 2
    )
    return with_error(fit[1]), getattr(fit, "chisquare_by_expected_chisquare", np.nan)


def measure(results: Results, choice: Choice, name: str, times: Times | None) -> Mass:
    kind, combine = HADRONS[name]
    correlator = load(results, name, kind, choice, combine)
    corr = correlator.with_errors()
    try:
        effective = plateaus.points_of(
            corr.m_eff("cosh" if kind == "meson" else "log"), corr.T // 2
        )
        first, last = plateaus.plateau_times(effective)
        times = times or (first, last + 1)
        value, quality = fit_state(corr, times, kind == "meson", effective[first].value)
    except Exception as cause:  # pyerrors raises the base class
        raise AnalysisError(f"{results.directory}: the {name} cannot be fitted: {cause}") from cause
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
        physical = str(spacing.in_mev(mass.value)) if spacing else "-"
        print(
            f"{name:8} {mass.value!s:>12} {physical:>10} {'{}-{}'.format(*mass.times):>7} "
            f"{mass.quality:8.2f} {len(mass.correlator.numbers):7}  {mass.correlator.title()}"
        )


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
    print_table(found, spacing)
    if plot:
        title = next(iter(found.values())).correlator.title()
        with panels(plot, title, "t / a", "effective mass, a m") as (axes,):
            for name, mass in found.items():
                plateaus.draw(axes, mass.effective, 0.5, mass.value, mass.times, name)
            highest = max(mass.value.value + mass.value.dvalue for mass in found.values())
            axes.set_ylim(0, 1.7 * highest)


def report_pion(results: Results, choice: Choice, plot: Path | None) -> None:
    def unfolded(hadron: Hadron) -> Series:
        return hadron.values(gamma_snk="Gamma5", gamma_src="Gamma5").real

    pion = load(results, "pion", "meson", choice, unfolded)
    means = [estimate(values, pion.numbers) for values in pion.values.T]
    print(
        f"pion correlator on {len(pion.numbers)} configurations\n{'t':>3} {'C(t)':>13} {'error':>9}"
    )
    for t, value in enumerate(means):
        print(f"{t:3} {value.mean:13.6e}", f"{value.error:9.2e}" if value.size > 1 else "")
    if plot:
        with panels(plot, pion.title(), "t / a", "C(t)") as (axes,):
            axes.errorbar(
                range(len(means)), [m.mean for m in means], [m.error for m in means], fmt="."
            )
            axes.set_yscale("log")
