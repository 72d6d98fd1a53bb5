"""The arithmetic of scripts/plot_bench.py, on costs whose outcome is known."""

import pytest

from plot_bench import Costs, measured_costs, modelled_seconds

GHOSTS_IN_T = 48**3  # two faces, of one parity
SUMS = 2 * 50e-6 / 12


def test_costs_come_from_the_difference_that_the_exchange_makes():
    row = {"size": [32, 32, 32, 64], "bits": 16, "rhs": 12, "name": "solve", "iterations": 100}
    halo = [
        row | {"seconds": 1.0},
        row | {"seconds": 1.5, "variant": "exchanging in z and t"},
        row | {"name": "hop", "gflops": 1320},
    ]
    costs = measured_costs(halo, halo[:1])
    assert costs.per_site == pytest.approx([0.01 / 2**21])
    assert costs.per_ghost == pytest.approx(0.005 / (65536 + 32768))
    assert costs.per_hop_site == pytest.approx(1e-9)


def test_only_what_the_interior_cannot_hide_of_the_network_counts():
    costs = Costs([1], [1e-9], 2e-9, 1e-10)
    hidden = 1e-9 * 48**4 + 2e-9 * GHOSTS_IN_T + SUMS
    assert modelled_seconds(costs, (1, 1, 2), 1e12) == pytest.approx(hidden)
    exposed = 28 * GHOSTS_IN_T / 1e9 - 1e-10 * 48**3 * 46 / 2
    assert modelled_seconds(costs, (1, 1, 2), 1e9) == pytest.approx(hidden + 4 * exposed)
