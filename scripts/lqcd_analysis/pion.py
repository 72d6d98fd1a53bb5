"""The pseudoscalar correlator itself."""

from pathlib import Path

from . import estimates
from .correlators import Channel, Choice, Hadron, load
from .estimates import Series
from .findings import Findings, entry_of_mean
from .pictures import panels
from .results import Results


def unfolded(hadron: Hadron) -> Series:
    values = hadron.values(gamma_snk="Gamma5", gamma_src="Gamma5").real
    return hadron.outwards(values, values) if hadron.sources else values


def report(results: Results, choice: Choice, plot: Path | None) -> Findings:
    pion = load(results, "pion", Channel("meson", unfolded), choice)
    columns, name = pion.values.T[: pion.far_boundary], pion.name("pion")
    means = [entry_of_mean(values, pion.numbers, pion.weights) for values in columns]
    if has_errors := len(pion.values) > 1:
        t = len(means) // 4
        estimates.voice_doubts_of_means({f"C({t})": (columns[t], pion.numbers, pion.weights)})
    print(f"{name} correlator on {estimates.tally(pion.numbers)}")
    print(f"{'t':>3} {'C(t)':>13} {'error':>9}")
    for t, mean in enumerate(means):
        print(f"{t:3} {mean.value:13.6e}", f"{mean.error:9.2e}" if has_errors else "")
    if plot:
        with panels(plot, pion.title(), "t / a", "C(t)") as (axes,):
            axes.errorbar(
                range(len(means)), [m.value for m in means], [m.error for m in means], fmt="."
            )
            axes.set_yscale("log")
    rows = [{"t": t, "value": mean} for t, mean in enumerate(means)]
    return {"hadron": name, **pion.findings(), "correlator": rows}
