"""The commands and their options."""

import argparse
import math
import re
import sys
from pathlib import Path
from typing import Any

from . import history, masses, pcac, polyakov, scale
from .correlators import Choice
from .messages import AnalysisError, in_words, notice
from .results import Results, Selection
from .reweighting import WITHOUT, Request
from .thermalisation import KEEP

DIRECTORIES: dict[str, Any] = {"type": Path, "action": "append", "default": [], "metavar": "DIR"}


def picture(text: str) -> Path:
    if Path(text).suffix.lower() not in (".png", ".pdf"):
        raise argparse.ArgumentTypeError("must end in .png or .pdf")
    return Path(text)


def positive(text: str) -> float:
    if not 0 < float(text) < float("inf"):
        raise argparse.ArgumentTypeError("must be greater than 0")
    return float(text)


def finite(text: str) -> float:
    if not math.isfinite(float(text)):
        raise argparse.ArgumentTypeError("must be finite")
    return float(text)


def distance(text: str) -> int:
    if int(text) < 1:
        raise argparse.ArgumentTypeError("must be at least 1")
    return int(text)


def add_reweighting(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--factors", **DIRECTORIES, help="has the reweighting factors; repeatable")
    parser.add_argument(
        "--reweight",
        action="append",
        default=[],
        metavar="NAME",
        help="applies this factor too, which changes a mass; repeatable",
    )
    parser.add_argument(WITHOUT, action="store_true", help="ignores the ensemble's regulator")


def add_choice(parser: argparse.ArgumentParser) -> None:
    """Which of a file's correlators are meant."""
    first = "the file's first by default"
    parser.add_argument("--quarks", nargs="+", metavar="NAME", help=f"one or two; {first}")
    parser.add_argument("--smearing", nargs=2, metavar=("SOURCE", "SINK"), help=first)
    parser.add_argument("--momentum", nargs=3, type=int, metavar="N", help=first)


def add_scale(parser: argparse.ArgumentParser) -> None:
    either = parser.add_mutually_exclusive_group()
    either.add_argument("--flow", **DIRECTORIES, help="sets the scale by its t0; repeatable")
    either.add_argument("--spacing", type=positive, metavar="FM", help="sets the scale")


def add_common(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("directories", nargs="+", metavar="directory", help="of one ensemble")
    parser.add_argument("skip", type=int, nargs="?", help="the last number to leave out")
    parser.add_argument(KEEP, action="store_true", help="uses thermalising trajectories too")
    parser.add_argument("--plot", type=picture, metavar="FILE", help="a .png or .pdf to write")
    add_reweighting(parser)


def make_parser() -> argparse.ArgumentParser:
    purpose = "Tables and plots, with errors, from the outputs of lqcd."
    parser = argparse.ArgumentParser(description=purpose)
    commands = parser.add_subparsers(dest="command", required=True)
    jobs = {
        "history": "a run's means, and its plaquette, dH, topological charge and forces",
        "polyakov": "the Polyakov loop of a run, and its susceptibility",
        "pion": "the pion's correlator",
        "masses": "hadron masses from fits, and their effective masses",
        "pcac": "the PCAC quark mass",
        "flow": "t0, w0 and the topological charge",
    }
    of = {name: commands.add_parser(name, help=job, description=job) for name, job in jobs.items()}
    for own in of.values():
        add_common(own)
    for name in ("pion", "masses", "pcac"):
        add_choice(of[name])
    for name in ("masses", "pcac"):
        add_scale(of[name])
    for name in ("masses", "pcac", "flow"):
        of[name].add_argument(
            "--margin",
            type=distance,
            metavar="SLICES",
            help="to leave out at each open boundary; a quarter of T by default",
        )
        of[name].add_argument(
            "--sqrt-t0",
            type=positive,
            default=scale.SQRT_T0_FM,
            metavar="FM",
            help="its physical value; %(default)s by default",
        )
    of["history"].add_argument(
        "--flow", **DIRECTORIES, help="in place of the runs' own; repeatable"
    )
    of["masses"].add_argument("--hadrons", nargs="+", choices=masses.HADRONS, help="all by default")
    of["masses"].add_argument(
        "--fit",
        nargs=3,
        action="append",
        default=[],
        metavar=("HADRON", "FIRST", "LAST"),
        help="the times to fit; repeatable",
    )
    of["pcac"].add_argument(
        "--fit", nargs=2, type=int, metavar=("FIRST", "LAST"), help="the times to fit"
    )
    of["pcac"].add_argument("--ca", type=finite, default=0.0, help="improves the axial current")
    return parser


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


def spacing_of(options: argparse.Namespace, correlators: Results) -> scale.Spacing | None:
    if options.flow:
        flows = Results(options.flow, "gauge", correlators.selection)
        return scale.spacing_from_flow(flows, correlators, options.sqrt_t0)
    return scale.Spacing(options.spacing, "as given") if options.spacing else None


def run(options: argparse.Namespace) -> None:
    directories, selection = directories_and_selection(options)
    if options.command == "history":
        history.report(directories, selection, options.flow, options.plot)
        return
    if options.command == "polyakov":
        polyakov.report(directories, selection, options.plot)
        return
    if options.command == "flow":
        scale.report(Results(directories, "gauge", selection), options.sqrt_t0, options.plot)
        return
    results = Results(directories, "corr", selection)
    choice = Choice(options.quarks, options.smearing, options.momentum)
    if options.command == "pion":
        masses.report_pion(results, choice, options.plot)
        return
    spacing = spacing_of(options, results)
    if options.command == "pcac":
        pcac.report(results, choice, options.ca, options.fit, spacing, options.plot)
    else:
        ranges = masses.parse_ranges(options.fit)
        masses.report(results, choice, options.hadrons, ranges, spacing, options.plot)


def main() -> None:
    parser = make_parser()
    options = parser.parse_args()
    if options.no_reweighting and (options.factors or options.reweight):
        parser.error(f"{WITHOUT} cannot be combined with --factors or --reweight")
    try:
        run(options)
    except AnalysisError as error:
        sys.exit(str(error))
    except OSError as error:
        sys.exit(in_words(error))
