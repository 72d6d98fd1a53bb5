"""The analysis of domain-wall and overlap quarks, on made-up correlators."""

from importlib import import_module
from pathlib import Path

import h5py
import numpy as np
import pytest

from made_up import (
    NUMBERS,
    T,
    add_correlator,
    add_quarks,
    add_sources,
    analyse,
    assert_found,
    cosh,
    findings,
    labelled,
    result_file,
    row,
    write_pions,
)

pytest.importorskip("pyerrors")
lqcd = import_module("lqcd_analysis")
chiral = import_module("lqcd_analysis.chiral")

TIMES = np.arange(T)
DISTANCE = np.minimum(TIMES, T - TIMES)
PSEUDOSCALAR = {"gamma_snk": "Gamma5", "gamma_src": "Gamma5"}
WALL = {"action": "domain-wall", "mass": 0.01, "height": 1.8, "slices": 8.0, "b": 1.5, "c": 0.5}
OVERLAP = {"action": "overlap", "mass": 0.1, "height": 1.4, "sign_tolerance": 1e-10}
WILSON = {"action": "wilson", "kappa": 0.15, "mu": 0.0}
WALLS = {"light": WALL, "strange": WALL | {"mass": 0.05}}
RESIDUAL = {"light": 0.004, "strange": 0.002}
RUN = "residual-mass", "props"
M, G = 0.5, 0.3  # the mass of a meson, and <0|P|meson>


def write(correlators, quarks=WALLS, count=16, source_time=None, common=0.0):
    """In two replicas. Beside their own noise, all correlators of a file have a `common` one."""
    rng = np.random.default_rng(1)
    opening = {} if source_time is None else {"time_boundary": "open"}
    for k, number in enumerate(NUMBERS[:count]):
        replica, shared = 2 * k // count, rng.normal(1, common)
        origin = labelled(replica, plaquette=0.5 + 1e-6 * number, **opening)
        with result_file(f"props/replica{replica}", "corr", number, origin) as file:
            add_quarks(file, quarks)
            for kind, values, labels in correlators:
                add_correlator(file, kind, values * shared * rng.normal(1, 0.004, T), **labels)
            if opening:
                add_sources(file, source_time)


def pion_and_midpoint(name, pion, ratio, smearing="local local"):
    labels = PSEUDOSCALAR | {"quarks": f"{name} {name}", "smearing": smearing}
    return [("meson", pion, labels), ("midpoint", ratio * pion, labels)]


def both_quarks():
    """The ratio has an excited state, and the two pions have different masses."""
    shape = 1 + 2 * np.exp(-1.2 * DISTANCE)
    return [
        *pion_and_midpoint("light", cosh(0.2), RESIDUAL["light"] * shape),
        *pion_and_midpoint("strange", cosh(0.7), RESIDUAL["strange"] * shape),
    ]


def each_file():
    for path in sorted(Path("props").glob("*/corr.*.h5")):
        with h5py.File(path, "r+") as file:
            yield file


def test_the_residual_mass_of_each_quark():
    """The noise that J and P share cancels in the error."""
    write(both_quarks(), common=0.1)
    found = findings(*RUN, "--spacing", 0.1, "--plot", "r.png", "--pyerrors", "r.json.gz")["quarks"]
    kept = import_module("pyerrors.input.json").load_json_dict("r.json.gz", verbose=False)["quarks"]
    assert list(found) == list(RESIDUAL)
    for name, own in found.items():
        assert_found(own["mass"], RESIDUAL[name], 0.001)
        assert_found(own["MeV"], RESIDUAL[name] * 1973.27, 0.001)
        assert own["times"][0] > 4 and own["times"][1] == 16 and not own["mark"]
        assert kept[name]["mass"].value == pytest.approx(own["mass"]["value"])
        assert len(kept[name]["mass"].names) == 2
    out = analyse(*RUN, "--quarks", "strange", "--fit", 1, 9).out
    assert row(out, "strange")[2] == "1-9" and "[no plateau]" in out and "light" not in out


def test_each_source_is_divided_by_its_own_pion():
    smeared = pion_and_midpoint("light", 7 * cosh(0.2), 3e-9, "gaussian local")
    write([smeared[0], *both_quarks()[:2], smeared[1]], count=10)
    assert_found(findings(*RUN)["quarks"]["light"]["mass"], RESIDUAL["light"], 0.002)
    found = findings(*RUN, "--smearing", "gaussian", "local")
    assert_found(found["quarks"]["light"]["mass"], 3e-9, 0.002)


def test_the_residual_mass_is_reweighted():
    write(pion_and_midpoint("light", cosh(0.2), 0.004))
    for k, file in enumerate(each_file()):
        file["midpoint/midpoint_0/corr"][:] *= 1 + k % 2
        with result_file("factors", "gauge", file.attrs["number"], lambda _: {}) as factors:
            factors.attrs.update(file.attrs)
            own = {"kind": "mass", "quark": "sea", "log_factor": np.log(3) * (k % 2), "sign": 1.0}
            factors.create_group("reweighting/up").attrs.update(own)
    for options, mean in (([], 1.5), (["--factors", "factors", "--reweight", "up"], 1.75)):
        mass = findings(*RUN, *options)["quarks"]["light"]["mass"]
        assert mass["value"] == pytest.approx(0.004 * mean, rel=0.002)


def test_unreliable_times_of_the_midpoint_correlator_are_left_out():
    write(both_quarks()[:2], count=10)
    for file in each_file():
        file["midpoint/midpoint_0/reliable"][13:20] = 0
    assert findings(*RUN)["quarks"]["light"]["times"][1] == 12


def test_the_residual_mass_in_the_bulk_of_an_open_lattice():
    ratio = np.where((TIMES >= 6) & (TIMES < 22), 0.004, 0.008)
    write(pion_and_midpoint("light", np.exp(-0.2 * TIMES), ratio), count=10, source_time=2)
    found = findings(*RUN)["quarks"]["light"]
    assert_found(found["mass"], 0.004, 0.002)
    assert [point["t"] for point in found["local_mass"]] == list(range(6, 22))


@pytest.mark.parametrize(
    ("kept", "options", "cause"),
    [
        ([0, 2], [], "no file has midpoint correlators"),
        ([1, 2], [], "of light has no matching pion"),
        ([0, 1, 2], ["--quarks", "strange"], "midpoint correlator of strange, only of light"),
        ([0, 1], ["--smearing", "wall", "local"], '"wall local", only "local local"'),
        ([0, 1], ["--fit", 0, 9], "reliable times from 1 to 16"),
    ],
)
def test_impossible_residual_masses_are_refused(kept, options, cause):
    write([both_quarks()[k] for k in kept], count=10)
    with pytest.raises(SystemExit, match=cause):
        analyse(*RUN, *options)


def test_a_midpoint_correlator_is_not_loaded_as_a_pion():
    write(both_quarks()[:2], count=2)
    path = "props/replica0/corr.000010.h5"
    (pion,), (midpoint,) = (lqcd.load_correlators(path, kind) for kind in ("", "midpoint"))
    assert (midpoint.corr / pion.corr)[16] == pytest.approx(RESIDUAL["light"], rel=0.03)


def kaon(norm=1, smearing="local local", size=G * G):
    labels = PSEUDOSCALAR | {"quarks": "light strange", "smearing": smearing}
    return "meson", size / (2 * M * norm) * cosh(M), labels


def assert_decay_constant(quark_masses, *options):
    found = findings("decay", "props", *options)
    assert_found(found["f"]["lattice"], quark_masses * G / (M * np.sinh(M)), 0.003)
    assert "needs no renormalisation" in found["normalisation"]


def test_the_decay_constants_of_domain_wall_quarks():
    pion = pion_and_midpoint("light", kaon()[1], RESIDUAL["light"])
    write([*pion, *both_quarks()[2:], kaon()])
    assert_decay_constant(2 * (0.01 + 0.004))
    assert_decay_constant(0.01 + 0.004 + 0.05 + 0.002, "--quarks", "light", "strange")


def test_the_decay_constant_of_domain_wall_quarks_from_a_smeared_source():
    kaons = [kaon(1, "gaussian local", 0.02 * G), kaon(1, "gaussian gaussian", 0.02**2)]
    own = [pion_and_midpoint(q, cosh(0.3), r, "gaussian local") for q, r in RESIDUAL.items()]
    write([*kaons, *own[0], *own[1]])
    assert_decay_constant(0.066)


def test_the_decay_constant_of_overlap_quarks():
    quarks = {"light": OVERLAP, "strange": OVERLAP | {"mass": 0.4, "sign_tolerance": 1e-8}}
    write([kaon(1 / (1 - 0.1 / 2.8) / (1 - 0.4 / 2.8))], quarks)
    assert_decay_constant(0.5)


def test_the_improved_overlap_propagators_obey_the_ward_identity():
    """S1 + S2^+ = (m1 + m2) S2^+ S1, for any Hermitian kernel and without the contact terms."""
    kernel = np.random.default_rng(1).normal(size=(8, 8))
    values, vectors = np.linalg.eigh(kernel + kernel.T)
    unitary = np.diag([1, -1] * 4) @ (vectors * np.sign(values)) @ vectors.T

    def improved(m, height=OVERLAP["height"]):
        stored = np.linalg.inv((height + m / 2) * np.eye(8) + (height - m / 2) * unitary)
        return chiral.propagator_factor(OVERLAP | {"mass": m}) * (stored - np.eye(8) / (2 * height))

    first, second = improved(0.1), improved(0.4)
    assert np.allclose(first + second.T, 0.5 * second.T @ first)


@pytest.mark.parametrize(
    ("light", "strange", "options", "cause"),
    [
        (WALL, WILSON, [], "differ in action"),
        (WILSON, OVERLAP, [], "differ in action"),
        (WALL, OVERLAP, [], "differ in action"),
        (WALL, WALL | {"slices": 12.0}, [], "differ in slices"),
        (OVERLAP, OVERLAP | {"height": 1.0}, [], "differ in height"),
        (OVERLAP, OVERLAP | {"stout_steps": 2, "stout_rho": 0.1}, [], "differ in stout_steps"),
        (OVERLAP, OVERLAP, ["--za", 0.8], "do not apply"),
        (WALL, WALL, [], "no file has .* the midpoint correlator and pion of each"),
    ],
)
def test_impossible_decay_constants_are_refused(light, strange, options, cause):
    write([kaon()], {"light": light, "strange": strange}, count=10)
    with pytest.raises(SystemExit, match=cause):
        analyse("decay", "props", *options)


@pytest.mark.parametrize(
    ("quarks", "name"),
    [
        ({"one": WALL, "other": WALL}, "pion"),
        ({"one": WALL, "other": OVERLAP | {"mass": 0.01, "height": 1.8}}, "pseudoscalar"),
        ({"light": WILSON, "strange": OVERLAP}, "kaon"),
    ],
)
def test_hadron_and_pcac_masses_need_no_normalisation(quarks, name):
    noise = np.random.default_rng(1).normal(1, 0.004, (2, 10, T))
    axial = -0.06 / np.sinh(M) * (np.exp(-M * TIMES) - np.exp(-M * (T - TIMES)))
    write_pions("props", NUMBERS[:10], None, cosh(M) * noise[0], axial * noise[1], quarks)
    assert_found(findings("masses", "props")["masses"][name]["mass"], M, 0.003)
    assert_found(findings("pcac", "props")["mass"], 0.03, 0.003)


@pytest.mark.parametrize(
    ("first", "second", "key"),
    [
        *((WALL, WALL | {key: 1.0}, key) for key in ("mass", "height", "slices", "b", "c")),
        (OVERLAP, OVERLAP | {"height": 1.0}, "height"),
        (WALL, OVERLAP, "action"),
        ({"kappa": 0.15, "mu": 0.0}, WALL, "action"),
    ],
)
def test_files_of_different_quarks_are_not_averaged(first, second, key):
    write_pions("props", NUMBERS[:3], labelled(), quarks={"u": first})
    write_pions("props", NUMBERS[3:6], labelled(), quarks={"u": second})
    with pytest.raises(SystemExit, match=f"different settings, in {key} of u"):
        analyse("pion", "props")


@pytest.mark.parametrize("quark", [WALL, OVERLAP])
def test_what_needs_a_kappa_is_refused(quark):
    labels = {"hadron": "pion", "current": "GammaT", "transfer": "0 0 0", "separation": "8"}
    three = "three_point", np.ones(T), labels | {"quarks": "light light"}
    write([both_quarks()[0], three], {"light": quark}, count=2)
    with result_file("props", "gauge", 10, labelled()) as file:
        add_quarks(file, {"light": quark})
        file.update({"eigenvalues/light": [0.1], "quark_loops/light/loops": np.ones((2, 1, T))})
    for command in ("ratio", "condensate", "eigenvalues"):
        with pytest.raises(SystemExit, match=f"not normalised for {quark['action']} quarks"):
            analyse(command, "props")
