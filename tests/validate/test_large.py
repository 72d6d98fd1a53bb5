"""A file beyond 2 GiB, written by one rank."""

import h5py
import numpy as np
import pytest

import reference
from harness import array, lqcd


def test_a_propagator_of_32_to_the_fourth_is_whole():
    size, corner = [32] * 4, [31] * 4
    ensemble = {"lattice.size": size, "quarks": "()", "gauge.action": "wilson", "hmc.steps": 1}
    lqcd("hmc", "run.cfg", settings={**ensemble, "hmc.trajectories": 2}, timeout=3600)
    settings = {"configurations": ["run/conf.*"], "sources[0].position": corner}
    lqcd("invert", "prop.cfg", settings={**settings, "quarks[0].kappa": 0.05}, timeout=3600)
    path = "props/prop.000002.light.0.h5"
    assert "checksum             ok" in lqcd("info", path).stdout
    with h5py.File(path) as file:
        assert file["propagator"].nbytes == 2304 * 32**4
        pion = sum(
            reference.pion(file["propagator"][column][None, None], 31)
            for column in np.ndindex(4, 3)
        )
        rest = reference.dirac(array("run/conf.000002.h5", "links"), file["propagator"][3, 2], 0.05)
    assert array("props/corr.000002.h5", "meson/meson_0/corr") == pytest.approx(pion, rel=1e-10)
    rest[(*corner, 3, 2)] -= 1
    assert np.linalg.norm(rest) < 1e-12
