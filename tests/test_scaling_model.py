"""The model of many GPUs: its arithmetic, and its picture of the program against the program."""

import json
import math
import re
import subprocess
import sys
from pathlib import Path

import pytest

from harness import ROOT, lqcd, thorough
from scaling.costs import GPUS, SIZE, Assumptions, Model
from scaling.cycle import cycle, nested_iterations
from scaling.geometry import Level, coarse_levels, default_grid, divided
from scaling.inputs import STORED, Counts, Device, Inputs, Solve, Trajectory, read_inputs
from scaling_model import table

IN_Z_AND_T = (False, False, True, True)
LARGE, SMALL = [32, 32, 32, 64], [16, 16, 16, 32]

# With an infinitely fast device nothing is hidden, and with this network nothing takes time.
ROUND = Inputs(
    device=Device(math.inf, math.inf, math.inf),
    byte_seconds=0,
    solve=Solve(fixed_seconds=0, site_seconds=1e-8, iterations=10, site_bytes=0),
    trajectory=Trajectory(sites=2**17, seconds=10, iterations=1000),
    iteration=Counts(exchanges=20, ghost_bytes=600, sums=3),
    face_messages=1,
    nested=2,
    rest=Counts(exchanges=100, ghost_bytes=1200, sums=50),
)
FREE = {"network_gbs": math.inf, "pcie_gbs": math.inf} | dict.fromkeys(
    ["network_us", "message_us", "pcie_us", "coarsest_us", "fixed_share", "step_exponent"], 0
)


def model(gpus, inputs=ROUND, **assumed):
    return Model(inputs, Assumptions(**FREE | assumed), gpus)


def report(name, *rows, ranks=1):
    Path(name).write_text(json.dumps({"device": "new", "ranks": ranks, "results": rows}))
    return Path(name)


def script(name, *arguments):
    command = [sys.executable, ROOT / "scripts" / name, *map(str, arguments)]
    return subprocess.run(command, capture_output=True, text=True, timeout=120)


@pytest.mark.parametrize("gpus", GPUS)
def test_without_costs_of_communication_the_scaling_is_ideal(gpus):
    assert sum(model(gpus).solve()) == pytest.approx(12 * 1e-8 * 2**25 / gpus)
    assert sum(model(gpus).trajectory()) == pytest.approx(10 * 256 / gpus)


def test_a_trajectory_has_a_fixed_part_and_more_steps():
    found = model(8, fixed_share=0.5, step_exponent=0.125).trajectory()
    assert sum(found) == pytest.approx(2 * (5 + 5 * 32))


def test_the_latency_of_every_exchange_and_sum_of_a_solve_counts():
    # Three levels: 2 iterations on the second, and twice 16 on the third.
    found = model(256, network_us=1).solve()
    assert found.halos == pytest.approx(10 * (20 + 14 + 2 * 34) * 1e-6)
    assert found.sums == pytest.approx(10 * (3 + 1 + 3 + 2 * 17) * 8e-6)


def test_the_latency_of_every_exchange_and_sum_of_a_trajectory_counts():
    found = model(256, network_us=1, multigrid_share=0.2).trajectory()
    assert found.halos == pytest.approx((200 * 102 + 800 * 4 + 2 * 100) * 1e-6)
    assert found.sums == pytest.approx((200 * 41 + 800 * 1.125 + 2 * 50) * 8e-6)


def test_the_bytes_of_every_level_count_at_the_slower_link():
    # Split in t, with 1, 2 and 4 solves on the coarse levels. The last is gathered.
    found = model(8, network_gbs=7, pcie_gbs=1).solve()
    ghost_bytes = 600 * 64**3 + 384 * (14 * 16**3 + 28 * 8**3)
    assert found.halos == pytest.approx(10 * 12 * ghost_bytes * 1e-9)
    assert found.sums == pytest.approx(10 * 12 * 4 * 1024 * 384 * 1e-9)


def test_every_rank_works_on_all_of_an_agglomerated_level():
    inputs = ROUND._replace(device=Device(1e12, math.inf, math.inf))
    site = 9 * 48 * 48 * 4e-12
    assert model(16, inputs).solve().coarsest == pytest.approx(10 * 4 * 16 * 1024 * site)
    assert model(32, inputs).solve().coarsest == pytest.approx(10 * 2 * 16 * 256 * site)


def test_the_interior_hides_the_network_but_not_the_packing():
    level = Level((10, 10, 10, 12), (False, False, False, True))  # 5000 interior sites
    assert level.ghosts == 1024  # with the padding of two faces of 500
    slow = model(8, ROUND._replace(byte_seconds=1e-11), network_gbs=1)
    assert slow.halos(level, 1, 100, site=1e-8).halos == pytest.approx(1.024e-4 - 5e-5 + 1.024e-6)
    assert slow.halos(level, 1, 100, site=1e-7).halos == pytest.approx(1.024e-6)


def test_given_times_replace_the_stored_ones():
    solve = {"name": "solve", "method": "multigrid", "rhs": 12, "kappa": 0.155, "iterations": 20}
    krylov = {"method": "bicgstab", "bits": 16, "rhs": 12, "size": LARGE, "iterations": 100}
    path = report(
        "new.json",
        solve | {"size": SMALL, "seconds": 0.02},
        solve | {"size": LARGE, "seconds": 0.17, "device_bytes": 2**31},
        krylov | {"seconds": 1.0},
        krylov | {"variant": "exchanging in z and t", "relative_speed": 0.8},
    )
    inputs, sources = read_inputs([path])
    assert inputs.solve == pytest.approx((0.01, 0.01 / 2**17, 20, 1024))
    assert inputs.byte_seconds == pytest.approx(0.25 / (400 * 28 * (65536 + 32768)))
    assert sources["times of the solve"] == "new.json (new)"
    assert inputs.trajectory.seconds == 12.8 and "h100.json" in sources["time of the trajectory"]


def test_given_counts_are_shared_out_among_the_levels():
    row = {"method": "multigrid", "batch": 12, "iterations": 12}
    two_levels = {"exchanges": 20, "messages": 80, "global_sums": 4, "halo_bytes": 12 * 1024 * 600}
    path = report(
        "new.json",
        row | two_levels | {"size": [8, 8, 8, 8]},
        row | {"size": LARGE, "variant": "split in t, by messages", "exchanges": 1},
        row | {"size": LARGE, "variant": "split in z and t, by messages", "exchanges": 20 + 4 * 20},
        {"name": "counted-trajectory", "size": [8, 8, 8, 8], "iterations": 90}
        | {"bits": 32, "multigrid_iterations": 10, "exchanges": 527, "global_sums": 145}
        | {"halo_bytes": 1024 * (6000 + 80 * 192 + 9)},
    )
    inputs, _ = read_inputs([path])
    assert inputs.iteration == pytest.approx((20, 600, 3)) and inputs.face_messages == 1
    assert inputs.nested == pytest.approx(3)
    assert inputs.rest == pytest.approx((7, 9, 5))


@pytest.mark.parametrize("gpus", [8, thorough(16), 32, thorough(64), thorough(128), 256])
def test_the_grid_levels_and_columns_are_those_of_a_dry_run(gpus):
    header = "".join(f"DIMENSION_{mu + 1} = {extent}\n" for mu, extent in enumerate(SIZE))
    header += "DATATYPE = 4D_SU3_GAUGE\nFLOATING_POINT = IEEE32BIG\n"
    header += "CHECKSUM = 0\nPLAQUETTE = 0.5\nLINK_TRACE = 0\n"
    with open("sparse.nersc", "w") as file:
        file.truncate(file.write(f"BEGIN_HEADER\n{header}END_HEADER\n") + 192 * math.prod(SIZE))
    Path("large.cfg").write_text(
        'configurations = ["sparse.nersc"]; quarks = ( { kappa = 0.155; } );'
        'solver = { method = "multigrid"; };'
    )
    plan = lqcd("invert", "large.cfg", "--dry-run", "--ranks", str(gpus)).stdout
    grid = default_grid(SIZE, gpus)
    assert f"process grid {list(grid)}" in plan
    local, levels = divided(SIZE, grid).local, []
    for block in re.findall(r"(\d)x(\d)x(\d)x(\d) blocks of 24 vectors", plan):
        local = tuple(extent // int(side) for extent, side in zip(local, block, strict=True))
        levels.append(local)
    assert levels == [level.local for level in coarse_levels(divided(SIZE, grid))]
    assert f"columns at once: {Model(read_inputs([])[0], Assumptions(), gpus).batch}\n" in plan


def counted_iteration(blocks):
    """The exchanges, sums and bytes for a column in an iteration, on 4x4x8x8 split in z and t."""
    settings = {"only": "solve", "method": "multigrid", "rhs": 12, "echo": True, "thermalise": 3}
    settings |= {"lattice.size": [4, 4, 8, 8], "lattice.self_exchange": [0, 0, 1, 1]}
    shape = ["--set", f"multigrid.blocks=({blocks})"]
    shape += ["--set", f"multigrid.vectors={[4] * blocks.count('[')}"]
    result = lqcd("bench", "--json", *shape, settings=settings | {"kappa": 0.13}, ranks=2)
    (row,) = json.loads(result.stdout)["results"]
    counts = 12 * row["exchanges"], 12 * row["global_sums"], row["halo_bytes"]
    return [count / math.ceil(row["iterations"] - 1e-6) for count in counts]


@pytest.mark.thorough
def test_the_stored_counts_and_the_cycle_are_those_of_the_program():
    stored = read_inputs([])[0].iteration
    exchanges, sums, size = counted_iteration("[2, 2, 2, 2]")
    assert (exchanges, size / 256) == pytest.approx(stored[:2], rel=0.08)
    assert sums - 1 == pytest.approx(stored.sums, abs=0.9)  # fewer iterations share a solve's own

    levels = [Level((2, 2, 4, 4), IN_Z_AND_T), Level((2, 2, 2, 2), IN_Z_AND_T)]
    more_exchanges, more_sums, more_size = counted_iteration("[2, 2, 2, 2], [1, 1, 2, 2]")
    nested = nested_iterations(levels, more_exchanges - exchanges)
    visits = cycle(levels, nested, 0)
    assert nested >= 0.95
    assert more_sums - sums + 1 == pytest.approx(sum(v.sums + v.gathers for v in visits), rel=0.1)
    assert more_size - size == pytest.approx(visits[0].exchanges * levels[0].ghosts * 64, rel=0.1)


def test_the_manual_has_the_table_of_the_stored_inputs():
    inputs, _ = read_inputs([])
    expected = table([Model(inputs, Assumptions(), gpus) for gpus in GPUS])
    assert expected in script("scaling_model.py").stdout
    assert expected in (ROOT / "docs" / "performance.md").read_text()
    assert expected not in script("scaling_model.py", "--network-gbs", 50).stdout


def test_what_the_script_cannot_use_is_refused():
    for arguments in [report("two.json", ranks=2)], ["absent.json"], ["--network-gbs", 0]:
        result = script("scaling_model.py", *arguments)
        assert result.returncode == 2 and "Traceback" not in result.stderr


def test_the_picture_takes_three_reports():
    pytest.importorskip("matplotlib")
    hop = {"name": "hop", "size": LARGE, "bits": 64, "rhs": 1, "gflops": 3000, "gbs": 2600}
    plain = {"device": "new", "ranks": 1, "copy_gbs": 3000, "results": [hop]}
    Path("bench.json").write_text(json.dumps(plain))
    result = script("plot_bench.py", "out.png", "bench.json", STORED[0], report("volumes.json"))
    assert "not a measurement" in result.stdout and Path("out.png").stat().st_size > 10000
