"""Holes and changes of spacing in the numbers of a chain."""

from collections import Counter
from collections.abc import Sequence
from itertools import groupby, pairwise

LEAST_REPEATS = 4  # of a step, for it to be a spacing and not a row of holes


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
