"""The spectral gap: the eigenvalue of the Dirac operator that is nearest to zero."""

from functools import partial
from pathlib import Path

import h5py
import numpy as np

from . import estimates
from .chiral import refuse_chiral
from .estimates import Series
from .files import member
from .findings import Findings, entry_of_mean
from .messages import notice
from .origins import Facts
from .pictures import draw_chains, grid
from .quarks import is_staggered, parameters_of, quarks_with
from .results import Results, Sample

GROUP = "eigenvalues"
LEAST_WIDTHS = 3  # between the gap and 0 for a stable HMC; Del Debbio et al., hep-lat/0512021


def read(file: h5py.File, name: str) -> tuple[Series, Facts] | None:
    """In the units of a quark mass, for which a Wilson operator is D / (2 kappa)."""
    if name not in member(file, GROUP, []):
        return None
    quark = parameters_of(file, name)
    refuse_chiral([quark], f"{file.filename}: the gap of {name}")
    lowest = abs(file[GROUP][name][:]).min()
    return lowest / (1 if is_staggered(quark) else 2 * quark["kappa"]), quark


def summary_of(sample: Sample) -> Findings:
    """Only the mean is reweighted: the others show what the algorithm has met."""
    numbers, gaps, _, weights = sample
    places = [(chain, number) for chain, own in numbers.items() for number in own]
    chain, number = places[int(np.argmin(gaps))]
    return {
        "mean": entry_of_mean(gaps, numbers, weights),
        "median": np.median(gaps),
        "width": np.std(gaps),
        "least": gaps.min(),
        "least_on": {"replica": chain, "number": number},
        "configurations": len(gaps),
    }


def print_row(name: str, sample: Sample, found: Findings) -> None:
    mean, (chain, number) = found["mean"], found["least_on"].values()
    others = " ".join(f"{found[key]:11.5g}" for key in ("median", "width", "least"))
    where = f"{number} of {chain}" if len(sample.numbers) > 1 else number
    print(f"{name:10} {mean.value:11.5g} {mean.error:11.3g} {mean.tau:6.1f} {others}  {where}")
    is_protected = is_staggered(sample.facts) or sample.facts["mu"]
    if not is_protected and found["median"] < LEAST_WIDTHS * found["width"]:
        notice(f"{name}: the gap is within {LEAST_WIDTHS} widths of 0, so an HMC may be unstable")


def draw(samples: dict[str, Sample], path: Path) -> None:
    labels = [
        [("configuration", f"gap of {q}"), (f"gap of {q}", "configurations")] for q in samples
    ]
    with grid(path, "the lowest eigenvalue", [own for row in labels for own in row]) as cells:
        for left, right, sample in zip(cells[::2], cells[1::2], samples.values(), strict=True):
            draw_chains(left, sample.values, sample.numbers)
            left.set_ylim(0, 1.1 * sample.values.max() or None)
            right.hist(sample.values, 30, range=(0, 1.1 * sample.values.max()))


def report(results: Results, wanted: list[str] | None, plot: Path | None) -> Findings:
    samples = {
        name: results.read(f"the eigenvalues of {name}", partial(read, name=name))
        for name in quarks_with(results, GROUP, wanted)
    }
    found = {name: summary_of(sample) for name, sample in samples.items()}
    estimates.voice_doubts_of_means(
        {q: (s.values, s.numbers, s.weights) for q, s in samples.items()}
    )
    tallies = dict.fromkeys(estimates.tally(sample.numbers) for sample in samples.values())
    print(f"lowest |eigenvalue| in the units of a quark mass, on {'; '.join(tallies)}")
    heads = f"{'median':>11} {'width':>11} {'least':>11}"
    print(f"{'':10} {'mean':>11} {'error':>11} {'tau':>6} {heads}  on configuration")
    for name, sample in samples.items():
        print_row(name, sample, found[name])
    if plot:
        draw(samples, plot)
    return {"quarks": found}
