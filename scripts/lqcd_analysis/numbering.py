"""Holes and changes of spacing in the numbers of a chain."""

from collections import Counter
from collections.abc import Mapping, Sequence
from itertools import groupby, pairwise
from statistics import median

LEAST_REPEATS = 4  # of a step, for it to be a spacing and not a row of holes
DENSE = 5  # times the usual rate of measurements


def holes_and_steps(numbers: Sequence[int]) -> tuple[list[int], list[int]]:
    """The numbers that the spacing of their stretch would add, and the steps that are no holes."""
    stretches = [
        (step, list(pairs)) for step, pairs in groupby(pairwise(numbers), lambda p: p[1] - p[0])
    ]
    spacings = [step for step, pairs in stretches if len(pairs) >= LEAST_REPEATS]
    commonest = Counter(sorted(b - a for a, b in pairwise(numbers))).most_common(1)
    if not commonest:
        return [], []
    spacing = spacings[0] if spacings else commonest[0][0]
    holes: list[int] = []
    steps = set()
    for step, pairs in stretches:
        if len(pairs) >= LEAST_REPEATS:
            spacing = step
        holes += [n for a, b in pairs for n in range(a + spacing, b - spacing + 1, spacing)[:1000]]
        steps.add(step if step % spacing else spacing)
    return holes, sorted(steps)


def thinned(chains: Mapping[str, Sequence[int]]) -> dict[str, list[int]]:
    """Less most of any stretch that is much denser than the rest. The Gamma method would close its
    window on the uncorrelated majority, and miss the long correlations within that stretch."""
    steps = {name: [b - a for a, b in pairwise(own)] for name, own in chains.items()}
    usual = median([step for own in steps.values() for step in own] or [0])
    kept = {name: list(own) for name, own in chains.items()}
    for name, own in chains.items():
        if sum(DENSE * step <= usual for step in steps[name]) < LEAST_REPEATS:
            continue
        kept[name] = [own[0]]
        for number, step in zip(own[1:], steps[name], strict=True):
            if DENSE * step > usual or number - kept[name][-1] >= usual:
                kept[name].append(number)
    return kept
