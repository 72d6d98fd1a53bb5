#!/usr/bin/env python3
"""Tables and plots, with errors, from the outputs of lqcd."""

import argparse
import sys
from pathlib import Path

from lqcd_analysis import history, masses, pcac, scale
from lqcd_analysis.correlators import Choice
from lqcd_analysis.results import AnalysisError, Results


def picture(text: str) -> Path:
    if Path(text).suffix.lower() not in (".png", ".pdf"):
        raise argparse.ArgumentTypeError("must end in .png or .pdf")
    return Path(text)


def positive(text: str) -> float:
    if not 0 < float(text) < float("inf"):
        raise argparse.ArgumentTypeError("must be greater than 0")
    return float(text)


def add_choice(parser: argparse.ArgumentParser) -> None:
    """Which of a file's correlators are meant."""
    first = "the file's first by default"
    parser.add_argument("--quarks", nargs="+", metavar="NAME", help=f"one or two; {first}")
    parser.add_argument("--smearing", nargs=2, metavar=("SOURCE", "SINK"), help=first)
    parser.add_argument("--momentum", nargs=3, type=int, metavar="N", help=first)


def add_scale(parser: argparse.ArgumentParser) -> None:
    either = parser.add_mutually_exclusive_group()
    either.add_argument("--flow", type=Path, metavar="DIR", help="sets the scale by its t0")
    either.add_argument("--spacing", type=positive, metavar="FM", help="sets the scale")


def make_parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(description=__doc__)
    commands = parser.add_subparsers(dest="command", required=True)
    jobs = {
        "history": "a run's means, and its plaquette, dH, topological charge and forces",
        "pion": "the pion's correlator",
        "masses": "hadron masses from fits, and their effective masses",
        "pcac": "the PCAC quark mass",
        "flow": "t0, w0 and the topological charge",
    }
    of = {name: commands.add_parser(name, help=job, description=job) for name, job in jobs.items()}
    for own in of.values():
        own.add_argument("directory", type=Path)
        own.add_argument(
            "skip", type=int, nargs="?", default=-1, help="the last number to leave out"
        )
        own.add_argument("--plot", type=picture, metavar="FILE", help="a .png or .pdf to write")
    for name in ("pion", "masses", "pcac"):
        add_choice(of[name])
    for name in ("masses", "pcac"):
        add_scale(of[name])
    for name in ("masses", "pcac", "flow"):
        of[name].add_argument(
            "--sqrt-t0",
            type=positive,
            default=scale.SQRT_T0_FM,
            metavar="FM",
            help="its physical value; %(default)s by default",
        )
    of["history"].add_argument("--flow", type=Path, metavar="DIR", help="in place of the run's own")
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
    of["pcac"].add_argument("--ca", type=float, default=0.0, help="improves the axial current")
    return parser


def spacing_of(options: argparse.Namespace) -> scale.Spacing | None:
    if options.flow:
        return scale.spacing_from_flow(
            Results(options.flow, "gauge", options.skip), options.sqrt_t0
        )
    return scale.Spacing(options.spacing, "as given") if options.spacing else None


def run(options: argparse.Namespace) -> None:
    if options.command == "history":
        history.report(options.directory, options.skip, options.flow, options.plot)
        return
    if options.command == "flow":
        scale.report(
            Results(options.directory, "gauge", options.skip), options.sqrt_t0, options.plot
        )
        return
    results = Results(options.directory, "corr", options.skip)
    choice = Choice(options.quarks, options.smearing, options.momentum)
    if options.command == "pion":
        masses.report_pion(results, choice, options.plot)
    elif options.command == "pcac":
        pcac.report(results, choice, options.ca, options.fit, spacing_of(options), options.plot)
    else:
        ranges = masses.parse_ranges(options.fit)
        masses.report(results, choice, options.hadrons, ranges, spacing_of(options), options.plot)


if __name__ == "__main__":
    try:
        run(make_parser().parse_args())
    except (AnalysisError, OSError) as error:
        sys.exit(str(error))
