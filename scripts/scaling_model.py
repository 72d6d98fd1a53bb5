#!/usr/bin/env python3
"""Prints a model of the multigrid solve and of the physical trajectory on 8 to 256 GPUs.

docs/performance.md explains it. What the given reports lack is taken from scripts/scaling/.
"""

import argparse
from collections.abc import Callable
from dataclasses import asdict
from pathlib import Path

from scaling.costs import GPUS, MEANINGS, SIZE, Assumptions, Model, Seconds
from scaling.geometry import coarse_levels, default_grid
from scaling.inputs import Inputs, read_inputs

Table = dict[str, list[str]]

PROBLEMS = {"Solve of 12 columns": Model.solve, "Trajectory": Model.trajectory}
PARTS = {"coarsest": "the coarsest level's work", "halos": "halos", "sums": "sums and gathers"}


def shape_rows(models: list[Model]) -> Table:
    levels = [coarse_levels(model.fine) for model in models]
    return {
        "Process grid": [",".join(map(str, default_grid(SIZE, model.gpus))) for model in models],
        "Levels": [str(1 + len(coarse)) for coarse in levels],
        "Coarsest level agglomerated": [
            "yes" if coarse[-1].can_be_agglomerated else "no" for coarse in levels
        ],
        "Columns at once": [str(model.batch) for model in models],
    }


def problem_rows(name: str, problem: Callable[[Model], Seconds], models: list[Model]) -> Table:
    times = [problem(model) for model in models]
    costs = [model.gpus * sum(time) for model, time in zip(models, times, strict=True)]
    return {
        f"**{name}, seconds**": [f"{sum(t):.{2 if sum(t) < 10 else 0}f}" for t in times],
        f"Efficiency against {models[0].gpus} GPUs": [f"{costs[0] / cost:.0%}" for cost in costs],
    } | {
        f"Share of {label}": [f"{getattr(time, part) / sum(time):.0%}" for time in times]
        for part, label in PARTS.items()
    }


def table(models: list[Model]) -> str:
    """In Markdown."""
    rows = [("GPUs", [str(model.gpus) for model in models]), *shape_rows(models).items()]
    for name, problem in PROBLEMS.items():
        rows += problem_rows(name, problem, models).items()
    head, *lines = (f"| {name} | {' | '.join(cells)} |" for name, cells in rows)
    return "\n".join([head, "|---" * (1 + len(models)) + "|", *lines])


def report_text(inputs: Inputs, sources: dict[str, str], assumed: Assumptions) -> str:
    title = f"A model, not a measurement: {'x'.join(map(str, SIZE))} on GPUs of 80 GB"
    origins = [f"{name}: {source}" for name, source in sources.items()]
    origins += [f"assumed {name}: {value:g}" for name, value in asdict(assumed).items()]
    models = [Model(inputs, assumed, gpus) for gpus in GPUS]
    return "\n".join([title, "", table(models), "", *origins])


def non_negative(text: str) -> float:
    if not float(text) >= 0:
        raise ValueError(text)
    return float(text)


def argument_parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("reports", nargs="*", type=Path, help="output of lqcd bench --json")
    for name, value in asdict(Assumptions()).items():
        option = "--" + name.replace("_", "-")
        parser.add_argument(
            option, type=non_negative, default=value, metavar=str(value), help=MEANINGS[name]
        )
    return parser


def main() -> None:
    parser = argument_parser()
    arguments = vars(parser.parse_args())
    try:
        inputs, sources = read_inputs(arguments.pop("reports"))
    except (OSError, ValueError, KeyError, TypeError) as error:
        parser.error(f"cannot use the reports: {error}")
    assumed = Assumptions(**arguments)
    if not (assumed.network_gbs and assumed.pcie_gbs):
        parser.error("bandwidths must be positive")
    if max(assumed.fixed_share, assumed.multigrid_share) > 1:
        parser.error("a share is a fraction, between 0 and 1")
    print(report_text(inputs, sources, assumed))


if __name__ == "__main__":
    main()
