"""Running the command that the options ask for."""

import argparse
import re
import sys
from pathlib import Path

from . import (
    condensate,
    decay,
    gap,
    gevp,
    history,
    masses,
    pcac,
    pion,
    polyakov,
    potential,
    ratios,
    residual,
    scale,
    slices,
    topology,
)
from .correlators import Choice
from .findings import Findings, ensemble_name, write_json, write_pyerrors
from .messages import AnalysisError, in_words, notice
from .options import make_parser
from .plateaus import Times
from .results import Results, Selection
from .reweighting import WITHOUT, Request

OF_GAUGE_FILES = "flow", "topology", "potential", "condensate", "eigenvalues"
NEEDS_FOUR_DIMENSIONS = {
    "flow": "the scales t0 and w0 are defined",
    "decay": "the decay constant is normalised",
    "topology": "there is a topological charge",
    "potential": "r0 and the Coulomb term of the potential are defined",
}


def request_of(options: argparse.Namespace, directories: list[Path]) -> Request:
    """Factors are looked for beside the results, unless the user says where they are."""
    if absent := [path for path in options.factors if not path.is_dir()]:
        raise AnalysisError(f"{absent[0]}: there is no such directory")
    own = (
        history.online_folders(directories)
        if options.command in ("history", "polyakov")
        else directories
    )
    places = options.factors or [*own, *vars(options).get("flow", [])]
    return Request(places, options.reweight, bool(options.factors), options.no_reweighting)


def directories_and_selection(options: argparse.Namespace) -> tuple[list[Path], Selection]:
    """A whole number after the directories is the one to skip, also if a directory is so named."""
    words, skip = list(options.directories), options.skip
    if skip is None and len(words) > 1 and re.fullmatch(r"[-+]?\d+", words[-1]):
        if Path(last := words.pop()).is_dir():
            notice(f"{last} is taken as the last number to leave out; the directory is ./{last}")
        skip = int(last)
    directories, margin = list(map(Path, words)), vars(options).get("margin")
    request = request_of(options, directories)
    return directories, Selection(skip, options.keep_thermalising, margin, request)


def check_dimensions(command: str, results: Results) -> None:
    if command in NEEDS_FOUR_DIMENSIONS and results.dimensions() < 4:
        raise AnalysisError(
            f"{results.name}: the lattice has {results.dimensions()} dimensions, "
            f"and {NEEDS_FOUR_DIMENSIONS[command]} only in four"
        )


def spacing_of(options: argparse.Namespace, correlators: Results) -> scale.Spacing | None:
    if options.flow:
        flows = Results(options.flow, "gauge", correlators.selection)
        check_dimensions("flow", flows)
        return scale.spacing_from_flow(flows, correlators, options.sqrt_t0)
    return scale.Spacing(options.spacing, "as given") if options.spacing else None


def range_of(ends: list[int] | None) -> Times | None:
    return (ends[0], ends[1]) if ends else None


def run_on_gauge_files(options: argparse.Namespace, results: Results) -> Findings:
    match options.command:
        case "flow":
            return scale.report(results, options.sqrt_t0, options.plot)
        case "topology":
            time, reach = options.time, options.reach
            return topology.report(results, time, reach, options.sqrt_t0, options.plot)
        case "potential":
            ranges = range_of(options.fit), range_of(options.distances)
            request = potential.Request(*ranges, options.c1, options.r0)
            return potential.report(results, request, options.plot)
        case "condensate":
            return condensate.report(results, options.quarks, options.plot)
    return gap.report(results, options.quarks, options.plot)


def labels_of_ratio(options: argparse.Namespace, choice: Choice) -> dict[str, str]:
    """Only the nucleon has a flavour and a polarisation."""
    keys = "hadron", "current", "flavour", "polarisation", "separation"
    labels = {key: str(value) for key in keys if (value := vars(options)[key])}
    if options.flavour or options.polarisation:
        labels = {"hadron": "nucleon"} | labels
    if options.transfer:
        labels["transfer"] = " ".join(map(str, options.transfer))
    return labels | choice.labels(3 if labels.get("hadron") == "nucleon" else 2)


def run_on_correlators(options: argparse.Namespace, results: Results) -> Findings:
    choice = Choice(options.quarks, vars(options).get("smearing"), vars(options).get("momentum"))
    plot = options.plot
    if options.command == "pion":
        return pion.report(results, choice, plot)
    if options.command == "ratio":
        return ratios.report(results, labels_of_ratio(options, choice), options.cut, plot)
    spacing = spacing_of(options, results)
    match options.command:
        case "pcac":
            return pcac.report(results, choice, options.ca, range_of(options.fit), spacing, plot)
        case "residual-mass":
            return residual.report(results, choice, range_of(options.fit), spacing, plot)
        case "decay":
            current = decay.Current(options.ca, options.za)
            return decay.report(results, choice, current, range_of(options.fit), spacing, plot)
        case "gevp":
            ranges = {level: (first, last) for level, first, last in options.fit}
            request = gevp.Request(options.hadron, options.basis, options.reference, ranges)
            return gevp.report(results, choice, request, spacing, plot)
    spectrum = masses.Spectrum(results, masses.parse_ranges(options.fit), options.states)
    return masses.report(spectrum, choice, options.hadrons, spacing, plot)


def run(options: argparse.Namespace) -> Findings:
    directories, selection = directories_and_selection(options)
    if options.command == "history":
        return history.report(directories, selection, options.flow, options.plot)
    if options.command == "polyakov":
        return polyakov.report(directories, selection, options.plot)
    is_gauge = options.command in OF_GAUGE_FILES
    results = Results(directories, "gauge" if is_gauge else "corr", selection)
    check_dimensions(options.command, results)
    found = (run_on_gauge_files if is_gauge else run_on_correlators)(options, results)
    return {"ensemble": ensemble_name(results.origins), **found}


def run_on_ensemble(options: argparse.Namespace) -> None:
    findings = {"command": options.command, **run(options)}
    if options.json:
        write_json(findings, options.json)
    if options.pyerrors:
        write_pyerrors(findings, options.pyerrors)


def run_on_field(options: argparse.Namespace) -> None:
    field = slices.load(options.file, options.field)
    slices.report(field, options.plane, dict(options.at), options.plot, options.vtk)


def main() -> None:
    parser = make_parser()
    options = parser.parse_args()
    if vars(options).get("no_reweighting") and (options.factors or options.reweight):
        parser.error(f"{WITHOUT} cannot be combined with --factors or --reweight")
    try:
        (run_on_field if options.command == "slice" else run_on_ensemble)(options)
    except AnalysisError as error:
        sys.exit(str(error))
    except ModuleNotFoundError as error:
        sys.exit(f"{error}; install it with pip")
    except OSError as error:
        sys.exit(in_words(error))
