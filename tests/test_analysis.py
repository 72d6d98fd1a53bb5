import sys

import numpy as np
import pytest
from analysis import estimate

from harness import ROOT, array, lqcd


@pytest.mark.parametrize("memory", [0, 0.9])
def test_errors_allow_for_autocorrelations(memory):
    series = np.random.default_rng(1).normal(size=100000)
    for i in range(1, len(series)):
        series[i] += memory * series[i - 1]
    result = estimate(series)
    assert result.tau == pytest.approx((1 + memory) / (1 - memory) / 2, rel=0.15)
    assert result.error == pytest.approx(1 / (1 - memory) / np.sqrt(len(series)), rel=0.1)


def test_the_pion_table_is_the_mean_over_configurations(finished_run):
    lqcd("invert", "prop.cfg", settings={"configurations": [finished_run / "conf.*.h5"]})
    out = lqcd(ROOT / "scripts/analysis.py", "pion", "props", program=sys.executable).stdout
    pions = [array(f"props/corr.00000{n}.h5", "meson/meson_0/corr").real for n in (2, 4, 6)]
    table = np.loadtxt(out.splitlines(), skiprows=2)
    assert table[:, 1] == pytest.approx(np.mean(pions, 0), rel=1e-6)
