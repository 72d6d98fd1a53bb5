"""The kaon, the D meson and twisted-mass baryons against Wick contractions of dense propagators."""

import re
from importlib import import_module
from pathlib import Path

import h5py
import numpy as np
import pytest
from scipy.linalg import block_diag

import dense
import hadrons
import reference
from dense import TAU1, TAU3, TINY
from hadrons import NAMED, only
from harness import NO_DEVICE, NO_LANES, lqcd, only_error, thorough
from reference import dagger

LINKS = reference.random_links(TINY, 8, spread=0.25)
LIGHT = {"kappa": 0.13, "csw": 1.2, "mu": 0.05}
HEAVY = LIGHT | {"mu": 0.4, "epsilon": 0.25}
JOB = """configurations = ["conf.1.h5"];
quarks = ( { name = "l"; kappa = 0.13; csw = 1.2; mu = 0.05; },
           { name = "h"; action = "doublet"; kappa = 0.13; csw = 1.2; mu = 0.4; epsilon = 0.25; } );
sources = ( { position = [0, 0, 0, 0]; } );
correlators = { baryons = ["nucleon", "delta"]; pairs = ["l h", "h l"]; };
solver = { tolerance = 1e-13; };
output = { directory = "props"; };
"""


def physical(operator, mu, untwisted_mass):
    """The propagator of two flavours, R D^-1 R, as [f, site, spin, colour] twice."""
    half = np.arctan2(mu, untwisted_mass) / 2
    twist = np.kron(TAU3, dense.gamma5(LINKS))
    turn = np.cos(half) * np.eye(len(twist)) + 1j * np.sin(half) * twist
    return (turn @ np.linalg.inv(operator) @ turn).reshape(2 * (2, -(-len(twist) // 24), 4, 3))


def from_origin(s):
    """[site, spin, colour] twice, as hadrons.py takes it."""
    return s[:, :, :, 0].reshape(*TINY[::-1], 4, 3, 4, 3)


def meson(quark, antiquark, sink, source):
    """tr G S(x, 0) G'^+ S'(0, x), which uses no Hermiticity."""
    lines = NAMED[sink], quark[:, :, :, 0], dagger(NAMED[source]), antiquark[0]
    return np.einsum("ij,xjakb,kl,lbxia->x", *lines).reshape(TINY[3], -1).sum(1)


@pytest.fixture(params=[(0.0, 1), thorough((0.3, 2))], ids=str)
def case(request):
    mass, ranks = request.param
    reference.write_hdf5("conf.1.h5", LINKS)
    Path("job.cfg").write_text(JOB)
    lqcd("invert", "job.cfg", settings=NO_LANES | {"correlators.untwisted_mass": mass}, ranks=ranks)
    return mass, hadrons.load_correlators("props/corr.000001.h5")


def test_against_wick_contractions(case):
    mass, found = case
    pair = block_diag(*(dense.wilson(LINKS, **LIGHT | {"mu": mu}) for mu in (0.05, -0.05)))
    light = physical(pair, LIGHT["mu"], mass)
    up, down = (light[f, :, :, :, f] for f in (0, 1))
    heavy = physical(dense.doublet(LINKS, **HEAVY), HEAVY["mu"], mass)
    vectors = dict(zip(("charm", "strange"), np.linalg.eigh(TAU1)[1].T, strict=True))
    vectors = {name: v * np.sign(v[0]) for name, v in vectors.items()}

    def block(sink, source):
        return np.einsum("f,fxiagyjb,g->xiayjb", vectors[sink], heavy, vectors[source])

    mesons = [c for c in found if "flavour_snk" in c]
    assert len(mesons) > 8 * 16
    for one in mesons:
        flavours = one["flavour_snk"], one["flavour_src"]
        lines = (block(*flavours), down) if one["quarks"] == "h l" else (up, block(*flavours[::-1]))
        expected = meson(*lines, one["gamma_snk"], one["gamma_src"])
        assert one["corr"] == pytest.approx(expected, rel=1e-9, abs=1e-12), one

    both = [hadrons.baryon_densities(*map(from_origin, q)) for q in ((up, down), (down, up))]
    for (name, parity), density in both[0].items():
        expected = (density + both[1][name, parity]).sum((1, 2, 3)) / 2
        assert only(found, baryon=name, parity=parity)["corr"] == pytest.approx(expected, rel=1e-9)


def test_the_matrix_of_the_d_meson_is_real_and_symmetric_in_time():
    """So the analysis loses nothing by folding it. On unit links no average is needed. The doublet
    comes first, and must not be taken for the pion."""
    pytest.importorskip("pyerrors")
    correlators, masses = (import_module(f"lqcd_analysis.{n}") for n in ("correlators", "masses"))
    reference.write_hdf5("conf.1.h5", np.broadcast_to(np.eye(3, dtype=complex), LINKS.shape))
    light, heavy = re.findall(r"{ name.*?}", JOB)
    Path("job.cfg").write_text(JOB)
    settings = {
        "quarks": f"( {heavy}, {light} )",
        "correlators": '{ mesons = []; pairs = ["l h"]; }',
    }
    lqcd("invert", "job.cfg", settings=NO_LANES | settings)
    with h5py.File("props/corr.000001.h5") as file:
        assert correlators.Hadron(file, "meson", {}).labels["quarks"] == "l l"
        hadron = correlators.Hadron(file, "meson", masses.STRANGE)
        labels = {"gamma_snk": "Identity", "gamma_src": "Gamma5", "flavour_snk": "strange"}
        mixing = hadron.values(**labels, flavour_src="charm")
        assert abs(mixing[1:]).min() > 1e-4
        assert masses.heavy_light(hadron)[1, 2] == pytest.approx(1j * mixing, rel=1e-9)


@pytest.mark.parametrize(
    ("settings", "cause"),
    [
        ({"quarks[1].epsilon": 4.0}, "epsilon"),
        ({"quarks[0].epsilon": 0.1}, "epsilon"),
        ({"quarks[0].action": "doublet", "quarks[0].epsilon": 0.01}, "doublet"),
    ],
)
def test_refusals(settings, cause):
    reference.write_hdf5("conf.1.h5", LINKS)
    Path("job.cfg").write_text(JOB)
    result = lqcd("invert", "job.cfg", settings=settings, code=2, environment=NO_DEVICE)
    assert cause in only_error(result)
