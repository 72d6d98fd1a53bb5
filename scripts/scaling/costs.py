"""The seconds of a multigrid solve and of a trajectory on many GPUs."""

import math
from dataclasses import dataclass
from typing import NamedTuple

from scaling.cycle import cycle
from scaling.geometry import Level, coarse_levels, default_grid, divided
from scaling.inputs import COLUMNS, GHOST_BYTES, HOP_FLOPS, KRYLOV_HOPS, Counts, Inputs

SIZE = (64, 64, 64, 128)
GPUS = (8, 16, 32, 64, 128, 256)  # by lqcd's dry run, four cannot hold the usual multigrid

COARSE_ROWS = 48  # two chiralities of 24 vectors
COARSE_BYTES = 8 * COARSE_ROWS  # of a site of a vector
COARSE_ENTRIES = 9 * COARSE_ROWS**2  # of a site's matrices, at 4 bytes and 8 flops each
MOST_BYTES = 0.85 * 80e9  # that a solve may take of a GPU
MOST_SITES_FOR_ONE_SUM = 2**21


@dataclass(frozen=True)
class Assumptions:
    """None of these is measured on the modelled machine."""

    network_gbs: float = 25
    network_us: float = 3
    message_us: float = 1
    pcie_gbs: float = 50
    pcie_us: float = 10
    coarsest_iterations: float = 16
    coarsest_us: float = 50
    fixed_share: float = 0.3
    multigrid_share: float = 0.31
    step_exponent: float = 0.125


MEANINGS = {
    "network_gbs": "GB/s of the network, for each GPU and way; PCIe limits it",
    "network_us": "microseconds of latency of a message",
    "message_us": "microseconds of the host for each message",
    "pcie_gbs": "GB/s between device and host",
    "pcie_us": "microseconds of latency of a copy between device and host",
    "coarsest_iterations": "in a solve on the coarsest level; lqcd allows 64",
    "coarsest_us": "microseconds for the launches and the wait of one of those",
    "fixed_share": "the fraction of a trajectory that no volume changes",
    "multigrid_share": "the fraction of its iterations that are by multigrid",
    "step_exponent": "the power of the volume by which its steps grow",
}


class Seconds(NamedTuple):
    work: float = 0
    coarsest: float = 0  # the work of iterating on that level
    halos: float = 0
    sums: float = 0  # and gathers


def weighted(*parts: tuple[float, Seconds]) -> Seconds:
    scaled = [[weight * x for x in seconds] for weight, seconds in parts]
    return Seconds(*map(sum, zip(*scaled, strict=True)))


@dataclass(frozen=True)
class Model:
    inputs: Inputs
    assumed: Assumptions
    gpus: int

    @property
    def fine(self) -> Level:
        return divided(SIZE, default_grid(SIZE, self.gpus))

    @property
    def batch(self) -> int:
        """The columns that are solved at once: all twelve if they fit, and otherwise six."""
        needed = self.inputs.solve.site_bytes * self.fine.sites
        return COLUMNS if needed <= MOST_BYTES else COLUMNS // 2

    def transfer(self, size: float) -> float:
        """The copies to the host, over the network and to the device overlap."""
        return 1e-9 * size / min(self.assumed.network_gbs, self.assumed.pcie_gbs)

    def sums(self, count: float, size: float = 0) -> Seconds:
        """By recursive doubling. A gather also moves so many bytes."""
        latency = 2 * self.assumed.pcie_us + math.log2(self.gpus) * self.assumed.network_us
        return Seconds(sums=count * (1e-6 * latency + self.transfer(size)))

    def halos(self, level: Level, count: float, ghost_bytes: float, site: float) -> Seconds:
        """Exchanges with so many bytes for a ghost, behind a hop with so many seconds a site."""
        assumed, size = self.assumed, ghost_bytes * level.ghosts
        messages = self.inputs.face_messages * level.faces
        latency = 2 * assumed.pcie_us + assumed.network_us + messages * assumed.message_us
        exposed = max(0, 1e-6 * latency + self.transfer(size) - site * level.interior)
        return Seconds(halos=count * (exposed + self.inputs.byte_seconds * size))

    def fine_traffic(self, counts: Counts, columns: int) -> Seconds:
        device = self.inputs.device
        site = columns * HOP_FLOPS / (device.flops_batched if columns > 1 else device.flops_alone)
        ghost_bytes = columns * counts.ghost_bytes / counts.exchanges
        halos = self.halos(self.fine, counts.exchanges, ghost_bytes, site)
        return weighted((1, halos), (1, self.sums(counts.sums)))

    def coarse_site(self, columns: int) -> float:
        """The seconds of a coarse hop, at the copy rate or at the fine hop's flops."""
        device = self.inputs.device
        return COARSE_ENTRIES * max(4 / device.bytes_per_second, 8 * columns / device.flops_batched)

    def coarse_traffic(self, level: Level, exchanges: float, sums: float, columns: int) -> Seconds:
        halos = self.halos(level, exchanges, columns * COARSE_BYTES, self.coarse_site(columns))
        return weighted((1, halos), (1, self.sums(sums)))

    def iteration(self, columns: int) -> Seconds:
        """What an iteration of the multigrid takes beyond its time on one GPU."""
        levels = coarse_levels(self.fine)
        visits = cycle(levels, self.inputs.nested, self.assumed.coarsest_iterations)
        last = visits[-1]
        held = last.level.sites * (self.gpus if last.gathers else 1)
        coarsest = held * self.coarse_site(columns) + 1e-6 * self.assumed.coarsest_us
        return weighted(
            (1, self.fine_traffic(self.inputs.iteration, columns)),
            (1, self.sums(1)),  # whether to pause, which a benchmark does not ask
            *((1, self.coarse_traffic(v.level, v.exchanges, v.sums, columns)) for v in visits),
            (1, self.sums(last.gathers, held * columns * COARSE_BYTES)),
            (last.iterations, Seconds(coarsest=coarsest)),
        )

    def solve(self) -> Seconds:
        """Of all twelve columns, without the setup."""
        solve, batches = self.inputs.solve, COLUMNS / self.batch
        work = COLUMNS * (batches * solve.fixed_seconds + solve.site_seconds * self.fine.sites)
        iterations = batches * solve.iterations
        return weighted((1, Seconds(work)), (iterations, self.iteration(self.batch)))

    def cg_iteration(self) -> Seconds:
        sums = 1 if self.fine.sites <= MOST_SITES_FOR_ONE_SUM else 2
        counts = Counts(KRYLOV_HOPS, KRYLOV_HOPS * GHOST_BYTES[16], sums + 1 / 8)
        return self.fine_traffic(counts, 1)

    def rest(self) -> Seconds:
        """Most of it is the multigrid's upkeep, which each level but the last repeats."""
        rest = self.inputs.rest
        between = coarse_levels(self.fine)[:-1]
        return weighted(
            (1, self.fine_traffic(rest._replace(ghost_bytes=rest.ghost_bytes / COLUMNS), COLUMNS)),
            *((1, self.coarse_traffic(c, rest.exchanges, rest.sums, COLUMNS)) for c in between),
        )

    def trajectory(self) -> Seconds:
        timed, assumed = self.inputs.trajectory, self.assumed
        growth = assumed.fixed_share + (1 - assumed.fixed_share) * self.fine.sites / timed.sites
        cycles = assumed.multigrid_share * timed.iterations
        at_the_timed_steps = weighted(
            (growth, Seconds(timed.seconds)),
            (cycles, self.iteration(1)),
            (timed.iterations - cycles, self.cg_iteration()),
            (1, self.rest()),
        )
        steps = (math.prod(SIZE) / timed.sites) ** assumed.step_exponent
        return weighted((steps, at_the_timed_steps))
