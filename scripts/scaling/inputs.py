"""Takes the model's times and counts from reports of `lqcd bench --json`."""

import json
import math
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any, NamedTuple, TypeVar

from scaling.cycle import nested_iterations
from scaling.geometry import Level, coarse_levels

Row = dict[str, Any]
T = TypeVar("T")

STORED = [Path(__file__).with_name(name) for name in ("h100.json", "counts.json")]
COLUMNS, KAPPA = 12, 0.155
KRYLOV_HOPS, HOP_FLOPS = 4, 1320
GHOST_BYTES = {16: 28, 32: 48}  # of a column, by bits


class Device(NamedTuple):
    bytes_per_second: float
    flops_alone: float  # of the 16-bit hop on one column, in a second
    flops_batched: float


class Solve(NamedTuple):
    """For each column. The seconds are a line through those of two volumes."""

    fixed_seconds: float
    site_seconds: float
    iterations: float
    site_bytes: float  # of memory, for all columns


class Trajectory(NamedTuple):
    sites: int
    seconds: float
    iterations: float


class Counts(NamedTuple):
    """On the finest level."""

    exchanges: float
    ghost_bytes: float  # in all those exchanges, for each ghost site and column
    sums: float


class Inputs(NamedTuple):
    device: Device
    byte_seconds: float  # that a halo's packing and copies add to the device's work
    solve: Solve
    trajectory: Trajectory
    iteration: Counts  # of the multigrid
    face_messages: float
    nested: float  # iterations of a solve on a level between the finest and the coarsest
    rest: Counts  # of a trajectory, outside the solvers' iterations


def rows_of(report: Row, **wanted: Any) -> list[Row]:
    """The largest lattice comes first."""
    rows = [r for r in report["results"] if all(r.get(k) == v for k, v in wanted.items())]
    return sorted(rows, key=lambda row: -math.prod(row["size"]))


def level_of(row: Row) -> Level:
    return Level(tuple(row["size"]), (False, False, True, True))


def device_of(report: Row) -> Device | None:
    alone, batched = (rows_of(report, name="hop", bits=16, rhs=n, variant=None) for n in (1, 12))
    if not (alone and batched):
        return None
    return Device(1e9 * report["copy_gbs"], 1e9 * alone[0]["gflops"], 1e9 * batched[0]["gflops"])


def byte_seconds_of(report: Row) -> float | None:
    plain, split = (
        rows_of(report, method="bicgstab", bits=16, rhs=COLUMNS, variant=variant)
        for variant in (None, "exchanging in z and t")
    )
    if not split:
        return None
    added = max(0, 1 / split[0]["relative_speed"] - 1) * plain[0]["seconds"]
    ghosts = KRYLOV_HOPS * plain[0]["iterations"] * level_of(plain[0]).ghosts
    return float(added / (GHOST_BYTES[16] * ghosts))


def solve_of(report: Row) -> Solve | None:
    rows = rows_of(report, method="multigrid", rhs=COLUMNS, kappa=KAPPA, exchanges=None)
    if len({level_of(row).sites for row in rows}) < 2:
        return None
    large, small = rows[0], rows[-1]
    sites = level_of(large).sites
    slope = (large["seconds"] - small["seconds"]) / (sites - level_of(small).sites)
    fixed = large["seconds"] - slope * sites
    return Solve(fixed, slope, large["iterations"], large["device_bytes"] / sites)


def trajectory_of(report: Row) -> Trajectory | None:
    for row in rows_of(report, name="physical-trajectory", exchanges=None):
        return Trajectory(level_of(row).sites, row["seconds"], row["iterations"])
    return None


def counted_solve(report: Row, is_nested: bool) -> Row | None:
    """One that was split in z and t, and whose coarsest level was agglomerated."""
    needed = "exchanges" if is_nested else "messages"  # which a rank without an echo lacks
    for variant in "split in z and t, by messages", None:
        for row in rows_of(report, method="multigrid", batch=COLUMNS, variant=variant):
            *between, last = coarse_levels(level_of(row))
            if needed in row and bool(between) == is_nested and last.can_be_agglomerated:
                return row
    return None


def for_each_cycle(row: Row, count: str) -> float:
    """A row has means over the columns, which all take as many cycles as the slowest."""
    return float(COLUMNS * row[count] / math.ceil(row["iterations"] - 1e-6))


def iteration_of(report: Row) -> Counts | None:
    if not (row := counted_solve(report, is_nested=False)):
        return None
    return Counts(
        for_each_cycle(row, "exchanges"),
        for_each_cycle(row, "halo_bytes") / COLUMNS / level_of(row).ghosts,
        for_each_cycle(row, "global_sums") - 1,  # the gather belongs to the coarse level
    )


def face_messages_of(report: Row) -> float | None:
    if not (row := counted_solve(report, is_nested=False)):
        return None
    return float(row["messages"] / row["exchanges"] / level_of(row).faces)


def nested_of(report: Row, iteration: Counts) -> float | None:
    if not (row := counted_solve(report, is_nested=True)):
        return None
    exchanges = for_each_cycle(row, "exchanges") - iteration.exchanges
    return nested_iterations(coarse_levels(level_of(row)), exchanges)


def rest_of(report: Row, iteration: Counts) -> Counts | None:
    """From a row made of an HMC's profile, since a benchmark does not tell its solvers apart."""
    for row in rows_of(report, name="counted-trajectory"):
        cycles = row["multigrid_iterations"]
        cg = row["iterations"] - cycles
        ghost_bytes = row["halo_bytes"] / level_of(row).ghosts
        return Counts(
            row["exchanges"] - cycles * iteration.exchanges - cg * KRYLOV_HOPS,
            ghost_bytes
            - cycles * iteration.ghost_bytes
            - cg * KRYLOV_HOPS * GHOST_BYTES[row["bits"]],
            # With a gather in each cycle, and the sums that ask whether to pause.
            row["global_sums"] - cycles * (iteration.sums + 2) - cg * (1 + 1 / 8),
        )
    return None


def read_report(path: Path) -> Row:
    try:
        report: Row = json.loads(path.read_text())
        ranks = report["ranks"]
    except (ValueError, KeyError, TypeError) as error:
        raise ValueError(f"{path} is not the output of lqcd bench --json") from error
    if ranks != 1:
        raise ValueError(f"{path} is of {ranks} ranks; the model needs one")
    return report


def read_inputs(paths: Iterable[Path]) -> tuple[Inputs, dict[str, str]]:
    """Each input is from the first report that has it, and the stored ones come last.

    Also tells where each is from.
    """
    reports = {path: read_report(path) for path in [*paths, *STORED]}
    sources = {}

    def first(name: str, take: Callable[[Row], T | None]) -> T:
        path, found = next((p, x) for p, r in reports.items() if (x := take(r)) is not None)
        sources[name] = f"{path.name} ({reports[path]['device']})"
        return found

    iteration = first("counts of an iteration", iteration_of)
    inputs = Inputs(
        first("rates of the copy and the hop", device_of),
        first("cost of packing halos", byte_seconds_of),
        first("times of the solve", solve_of),
        first("time of the trajectory", trajectory_of),
        iteration,
        first("messages for each face", face_messages_of),
        first("iterations on levels in between", lambda report: nested_of(report, iteration)),
        first("other counts of the trajectory", lambda report: rest_of(report, iteration)),
    )
    return inputs, sources
