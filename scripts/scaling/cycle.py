"""What the coarse levels do in one cycle of the multigrid, as in src/multigrid/cycle.c."""

from typing import NamedTuple

from scaling.geometry import Level

SCHUR_HOPS, SMOOTHING_STEPS = 2, 2


class Visits(NamedTuple):
    """All solves on one coarse level."""

    level: Level
    iterations: float = 0
    exchanges: float = 0
    sums: float = 0
    gathers: float = 0


def distributed(level: Level, solves: float, iterations: float, products: int) -> Visits:
    """A solve also prepares and completes the even sites, and takes the norm of its source."""
    exchanges = 2 + SCHUR_HOPS * products * iterations
    return Visits(level, solves * iterations, solves * exchanges, solves * (1 + iterations))


def cycle(levels: list[Level], nested: float, coarsest: float) -> list[Visits]:
    """With so many iterations in each solve on a level in between, and on the last."""
    *between, last = levels
    visits = [
        distributed(level, nested**depth, nested, 1 + SMOOTHING_STEPS)
        for depth, level in enumerate(between)
    ]
    solves = nested ** len(between)
    if last.can_be_agglomerated:
        return [*visits, Visits(last, solves * coarsest, gathers=solves)]
    return [*visits, distributed(last, solves, coarsest, 1)]


def nested_iterations(levels: list[Level], exchanges: float) -> float:
    """Those with which a cycle has so many exchanges, if its last level is agglomerated."""
    low, high = 0.0, 8.0  # the program's limit
    while high - low > 1e-9:
        middle = (low + high) / 2
        is_short = sum(v.exchanges for v in cycle(levels, middle, 0)) < exchanges
        low, high = (middle, high) if is_short else (low, middle)
    return low
