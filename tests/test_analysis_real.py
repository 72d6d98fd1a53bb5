"""The analysis reads what the program writes. The quarks are so heavy that six small
configurations come close to the static limit."""

from importlib import import_module
from pathlib import Path

import numpy as np
import pytest

from harness import array, lqcd
from made_up import findings

pytest.importorskip("pyerrors")
package = import_module("lqcd_analysis")
pytestmark = pytest.mark.thorough

KAPPA = 0.06
COMMON = f"""\
configurations = ["run/conf.*.h5"];
quarks = ( {{ name = "light"; kappa = {KAPPA}; }}, {{ name = "strange"; kappa = 0.05; }} );
"""
HEATBATH = """\
lattice = { size = [4, 4, 4, 8]; };
gauge = { beta = 12.0; };
heatbath = { sweeps = 12; thermalise = 0; seed = 1; };
output = { directory = "run"; save_every = 2; };
"""


def run(command, text):
    Path("job.cfg").write_text(text)
    lqcd(command, "job.cfg")


def test_correlators():
    run("heatbath", HEATBATH)
    job = """smearing = { widths = [0.0, 1.5]; }; sources = ( { type = "gaussian"; } );
    correlators = { mesons = ["Gamma5"]; pairs = ["light strange"]; baryons = ["nucleon", "xi"]; };
    three_point = { separations = [3]; currents = ["ConservedT"]; };
    output = { propagators = true; };"""
    run("invert", COMMON + job)
    for options, charge in ((["--hadron", "pion"], 1), (["--flavour", "u+d"], 3)):
        mean = findings("ratio", "props", *options)["separations"]["3"]["real"]["mean"]
        assert mean["value"] == pytest.approx(charge, rel=0.02)
    masses = findings("masses", "props")["masses"]
    ordered = [masses[name]["mass"]["value"] for name in ("pion", "kaon", "nucleon", "xi")]
    assert ordered == sorted(ordered)
    lowest = findings("gevp", "props", "--reference", 1)["masses"]["pion.0"]["mass"]["value"]
    assert 0.8 * ordered[0] < lowest < ordered[0]
    propagator = package.load_propagator("props/prop.000002.light.0.h5")
    labels = {"quarks": "light light", "gamma_snk": "Gamma5", "smearing": "gaussian0 local"}
    (pion,) = package.load_correlators("props/corr.000002.h5", **labels)
    assert np.einsum("abtzyxcd->t", abs(propagator) ** 2) == pytest.approx(pion.corr.real)


def test_gauge_files():
    run("heatbath", HEATBATH)
    job = "quark_loops = { noise = 2; dilution = []; }; eigenvalues = { count = 1; };"
    run("measure", COMMON + job + "wilson_loops = {};")
    means = findings("condensate", "gauge")["quarks"]["light"]["means"]
    assert means["condensate"]["value"] == pytest.approx(12 * 2 * KAPPA, rel=0.01)
    assert means["chi_conn"]["value"] == pytest.approx(-12 * (2 * KAPPA) ** 2, rel=0.02)
    gap = findings("eigenvalues", "gauge")["quarks"]["light"]["least"]
    assert 0 < gap - (1 / (2 * KAPPA) - 4) < 1
    near, far = findings("potential", "gauge")["potential"]
    assert 0 < near["V"]["value"] < far["V"]["value"]


def test_the_residual_mass():
    run("heatbath", HEATBATH)
    job = """configurations = ["run/conf.*.h5"];
    quarks = ( { action = "domain-wall"; mass = 0.3; height = 1.2; slices = 4; } );
    correlators = { mesons = []; baryons = []; }; solver = { tolerance = 1e-7; };"""
    run("invert", job)
    paths = sorted(Path("props").glob("corr.*"))
    midpoint, pion = (
        sum(array(path, f"{kind}/{kind}_0/corr")[3:6].real.sum() for path in paths)
        for kind in ("midpoint", "meson")
    )
    found = findings("residual-mass", "props", "--fit", 3, 4)["quarks"]["light"]["mass"]
    assert found["value"] == pytest.approx(midpoint / pion, rel=0.2)
