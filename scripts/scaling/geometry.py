"""The process grid and the multigrid's levels, as src/comm/grid.c and src/multigrid choose them."""

import itertools
import math
from collections.abc import Sequence
from typing import NamedTuple

Extents = tuple[int, ...]

TILE = 32  # sites
BLOCKS = [(4, 3, 5, 6, 2, 7, 1), (2, 3, 1), (2, 3, 1)]  # by preference, for each coarse level
SITES_FOR_ANOTHER_LEVEL, BLOCK_FOR_ANOTHER_LEVEL, MOST_AGGLOMERATED_SITES = 512, 8, 1024


class Level(NamedTuple):
    """One rank's part of a lattice."""

    local: Extents
    split: tuple[bool, ...]
    ranks: int = 1

    @property
    def sites(self) -> int:
        return math.prod(self.local)

    @property
    def faces(self) -> int:
        return 2 * sum(self.split)

    @property
    def ghosts(self) -> int:
        """Of one parity. Each face travels as whole tiles."""
        faces = [self.sites / n / 2 for n, cut in zip(self.local, self.split, strict=True) if cut]
        return sum(2 * TILE * math.ceil(face / TILE) for face in faces)

    @property
    def interior(self) -> int:
        """The sites of one parity that need no ghost."""
        return math.prod(n - 2 * cut for n, cut in zip(self.local, self.split, strict=True)) // 2

    @property
    def can_be_agglomerated(self) -> bool:
        return self.sites * self.ranks <= MOST_AGGLOMERATED_SITES


def default_grid(size: Sequence[int], ranks: int) -> Extents:
    """That with the least surface. Ties go to the later directions."""

    def surface(grid: Extents) -> float:
        return sum(n / extent for n, extent in zip(grid, size, strict=True) if n > 1)

    choices = [[n for n in range(1, extent) if extent % (2 * n) == 0] for extent in size]
    return min((g for g in itertools.product(*choices) if math.prod(g) == ranks), key=surface)


def divided(size: Sequence[int], grid: Extents) -> Level:
    local = tuple(extent // n for extent, n in zip(size, grid, strict=True))
    return Level(local, tuple(n > 1 for n in grid), math.prod(grid))


def coarse_levels(fine: Level) -> list[Level]:
    levels = [fine]
    for blocks in BLOCKS:
        last = levels[-1]
        local = tuple(next(n // b for b in blocks if n % (2 * b) == 0) for n in last.local)
        is_large = last.sites * last.ranks >= SITES_FOR_ANOTHER_LEVEL
        pays = is_large and last.sites >= BLOCK_FOR_ANOTHER_LEVEL * math.prod(local)
        if last is not fine and not pays:
            break
        levels.append(last._replace(local=local))
    return levels[1:]
