"""The potential, the topology, the condensate, the gap and the sign, on made-up gauge files."""

from importlib import import_module

import h5py
import numpy as np
import pytest
from scipy import integrate, special

from made_up import (
    NUMBERS,
    T,
    add_flow,
    add_quarks,
    analyse,
    assert_found,
    cosh,
    findings,
    labelled,
    result_file,
    write_flows,
    write_pions,
)

pytest.importorskip("pyerrors")
coulomb = import_module("lqcd_analysis.coulomb")

SPACE = 4 * 6 * 4
VOLUME = SPACE * T
WILSON_ACTION = 'gauge = { action = "wilson"; beta = 6.0; c1 = 0.0; };'
WILSON = {"kappa": 0.15, "mu": 0.0}


def lattice_coulomb(r):
    """4 pi G(r) of the Wilson action, from its heat kernel."""

    def kernel(s):
        return special.ive(r, 2 * s) * special.ive(0, 2 * s) ** 2

    return 4 * np.pi * integrate.quad(kernel, 0, np.inf)[0]


def test_improved_distances():
    """The rectangles of the Symanzik action cancel the lattice artefact of order a^2."""
    expected = (-np.diff([lattice_coulomb(r) for r in range(9)])) ** -0.5
    assert coulomb.improved_distances(8, 0) == pytest.approx(expected, rel=1e-4)
    assert coulomb.improved_distances(8, -1 / 12)[-1] == pytest.approx(np.sqrt(8 * 7), abs=0.01)
    assert coulomb.rectangle_weight('gauge = { action = "iwasaki"; c1 = -0.331; };') == -0.331


def write_loops(excited=0.03, sizes=(8, 8), **attributes):
    r, t = (np.arange(1, size + 1) for size in sizes)
    potential = 0.63 + 0.048 * r - 0.28 * np.array([lattice_coulomb(own) for own in r])
    loops = np.exp(-np.outer(potential, t)) * (1 + excited * np.outer(r, np.exp(-1.1 * t)))
    origin = labelled(extents=[16, 16, 16, T], couplings=WILSON_ACTION, **attributes)
    rng = np.random.default_rng(1)
    for number in NUMBERS:
        with result_file("gauge", "gauge", number, origin) as file:
            file["wilson_loops"] = loops + rng.normal(0, 3e-5, sizes)


def test_r0_and_the_string_tension():
    write_loops()
    found = findings("potential", "gauge", "--plot", "v.png")
    r0 = np.sqrt((1.65 - 0.28) / 0.048)
    expected = {"r0": r0, "r0 (fit)": r0, "r1": np.sqrt(0.72 / 0.048), "sigma": 0.048}
    for name, value in expected.items():
        assert_found(found["means"][name], value, 0.02)
    assert_found(found["spacing"]["fm"], 0.5 / r0, 0.02)
    assert not any(found["marks"].values())
    early = findings("potential", "gauge", "--fit", 1, 5)
    assert early["marks"]["r0"] == "no plateau" and early["means"]["r0"]["value"] < 0.97 * r0


def test_a_flat_force_is_still_not_fitted_before_half_of_r0():
    write_loops(excited=0)
    assert findings("potential", "gauge")["times"][0] == 3


def test_r0_is_not_extrapolated():
    write_loops(sizes=(4, 8))
    out, err = analyse("potential", "gauge")
    assert "r0 is not between" in err and " fm" not in out
    with pytest.raises(SystemExit, match="--distances needs three or more, from 1 to 4"):
        analyse("potential", "gauge", "--distances", 2, 6)


def test_an_open_lattice_has_no_potential():
    write_loops(time_boundary="open")
    with pytest.raises(SystemExit, match=r"gauge\.000010\.h5: .* include its boundaries"):
        analyse("potential", "gauge")


def test_the_topological_susceptibility():
    charges = np.random.default_rng(1).integers(-3, 4, len(NUMBERS))
    write_flows(origin=labelled(), charges=charges)
    means = findings("topology", "gauge", "--sqrt-t0", 0.15, "--plot", "q.png")["means"]
    chi = np.mean(charges**2) / VOLUME
    assert means["chi"]["value"] == pytest.approx(chi)
    in_mev = (2.5**2 * chi) ** 0.25 * 197.327 / 0.15
    assert means["chi^(1/4) / MeV"]["value"] == pytest.approx(in_mev, rel=0.005)
    assert "frozen" not in analyse("topology", "gauge").err
    write_flows(origin=labelled(), charges=0 * charges)
    assert "frozen" in analyse("topology", "gauge").err


def test_the_susceptibility_of_an_open_lattice_sums_the_correlation():
    """Each lump of charge spreads over four slices, so the bulk's Q^2 is too small by 16%."""
    t, charges = np.arange(1, 5) / 20, np.zeros((T, T + 3))
    for lump in range(T + 3):  # each configuration has one, so the mean is exact
        charges[max(lump - 3, 0) : lump + 1, lump] = (-1) ** lump / 4
        with result_file("gauge", "gauge", lump + 1, labelled(time_boundary="open")) as file:
            add_flow(file, t, t, charges[:, lump].sum())
            slices = np.tile(charges[:, lump], (len(t), 1))
            file.create_group("flow/slices").update(
                dict.fromkeys(("Q", "E_clover", "E_plaquette"), slices)
            )
    chi = findings("topology", "gauge", "--margin", 12)["means"]["chi"]["value"]
    assert chi == pytest.approx(1 / (SPACE * (T + 3)))


def write_quark_loops(quark, loops, squares, couplings="", **attributes):
    for number, own in enumerate(loops, 1):
        with result_file(
            "gauge", "gauge", number, labelled(couplings=couplings, **attributes)
        ) as file:
            add_quarks(file, {"q": quark})
            file.create_group("quark_loops/q").update(squares | {"loops": own})
            is_staggered = "mass" in quark
            file["quark_loops/q/loops"].attrs["gammas"] = (
                "Identity" if is_staggered else "Gamma5 Identity"
            )


def operator(quark, hops, shift=0):
    """D and the canonical M of a toy with one site in each time slice. gamma5 D is Hermitian."""
    if "mass" in quark:
        d = (quark["mass"] + shift) * np.eye(2 * T) + 1j * np.kron([[0, 1], [1, 0]], hops)
        return d, d
    g5, mu = np.kron(np.diag([1, -1]), np.eye(T)), quark["mu"]
    m = np.eye(2 * T) / (2 * quark["kappa"]) + g5 @ np.kron([[0.5, 1], [1, 0.2]], hops)
    m = m + (1j * (mu + np.sign(mu) * shift) * g5 if mu else shift * np.eye(2 * T))
    return 2 * quark["kappa"] * m, m


@pytest.mark.parametrize(
    "quark", [WILSON, WILSON | {"mu": -0.7}, {"action": "staggered", "mass": 0.3}], ids=str
)
def test_the_condensate_and_the_connected_part_are_derivatives_of_the_determinant(quark):
    hops = np.random.default_rng(1).normal(0, 0.1, (T, T))
    hops, g5 = hops + hops.T, np.repeat([1, -1], T)
    inverse, is_staggered = np.linalg.inv(operator(quark, hops)[0]), "mass" in quark
    loops = [
        (g * inverse.diagonal()).reshape(2, T).sum(0) for g in ([1] if is_staggered else [g5, 1])
    ]
    rotated = g5[:, None] * inverse
    squares = {"squared": [np.trace(inverse @ inverse)] * 2}
    squares |= {"squared_gamma5": [np.trace(rotated @ rotated)] * 2}
    sea = "; ".join(f"{key} = {value}" for key, value in quark.items())
    write_quark_loops(quark, [[loops, loops]] * 5, squares, f'name = "q"; flavours = 2; {sea};')
    means = findings("condensate", "gauge")["quarks"]["q"]["means"]
    h, power = 1e-3, (1 / 4 if is_staggered else 1) / VOLUME
    low, middle, high = (
        power * np.linalg.slogdet(operator(quark, hops, s)[1])[1] for s in (-h, 0, h)
    )
    assert means["condensate"]["value"] == pytest.approx((high - low) / (2 * h), rel=1e-4)
    for name in ("chi_conn", "chi"):
        assert means[name]["value"] == pytest.approx((high - 2 * middle + low) / h**2, rel=1e-4)


def test_the_disconnected_part_has_no_bias_from_the_noise():
    """The square of the mean of the noise vectors would make it twice as large."""
    rng = np.random.default_rng(2)
    sigmas = 3 + rng.normal(0, 0.01, (300, 1)) + rng.normal(0, 0.02, (300, 4))
    loops = sigmas[:, :, None, None] * np.outer([0, 1], np.full(T, SPACE / 0.3))
    couplings = 'name = "q"; flavours = 3; kappa = 0.15; mu = 0.0;'
    write_quark_loops(WILSON, loops, {"squared": [1000.0] * 4}, couplings)
    means = findings("condensate", "gauge", "--plot", "c.png")["quarks"]["q"]["means"]
    assert_found(means["chi_disc"], VOLUME * 0.01**2, 0.2)
    assert means["chi"]["value"] == pytest.approx(3 * means["chi_disc"]["value"] - 90 / VOLUME)


def test_the_condensate_of_a_doublet_in_the_bulk():
    loops = np.zeros((5, 2, 2, 2, 2, T), complex)
    loops[:, :, 0, 0, 0, 8:24], loops[:, :, 1, 1, 0, 8:24] = -2j * SPACE, 2j * SPACE
    write_quark_loops(WILSON | {"mu": 0.1, "epsilon": 0.1}, loops, {}, time_boundary="open")
    means = findings("condensate", "gauge")["quarks"]["q"]["means"]
    assert list(means) == ["condensate"] and means["condensate"]["value"] == pytest.approx(0.6)


def write_signs(signs, numbers=NUMBERS):
    gaps = np.linspace(0.02, 0.01, len(numbers))
    for number, sign, gap in zip(numbers, signs, gaps, strict=True):
        with result_file("gauge", "gauge", number, labelled(plaquette=0.5)) as file:
            add_quarks(file, {"s": WILSON})
            file["eigenvalues/s"] = 0.3 * gap * np.array([-1, 2, -3])
            own = {"kind": "sign", "quark": "s", "log_factor": 0.0, "sign": sign}
            file.create_group("reweighting/s.sign").attrs.update(own, relative_error=0.0)
    return gaps


def test_the_gap_is_reweighted_by_the_sign():
    signs = np.where(np.arange(len(NUMBERS)) < 36, 1.0, -1.0)
    gaps = write_signs(signs)
    found = findings("eigenvalues", "gauge", "--plot", "gap.png")["quarks"]["s"]
    assert found["mean"]["value"] == pytest.approx(signs @ gaps / signs.sum())
    assert (found["least"], found["least_on"]["number"]) == (pytest.approx(0.01), NUMBERS[-1])
    plain = findings("eigenvalues", "gauge", "--no-reweighting")["quarks"]["s"]
    assert plain["mean"]["value"] == pytest.approx(gaps.mean())
    assert "s.sign is negative on 4 of the 40" in analyse("eigenvalues", "gauge").err
    with pytest.raises(SystemExit, match="has no u, only s"):
        analyse("eigenvalues", "gauge", "--quarks", "u")
    with pytest.raises(SystemExit, match="no file has /quark_loops"):
        analyse("condensate", "gauge")


def test_a_sign_that_is_always_positive_costs_no_configurations():
    sizes = np.linspace(1, 2, len(NUMBERS))
    write_pions("props", NUMBERS, labelled(plaquette=0.5), np.outer(sizes, cosh(0.2)))
    write_signs([1.0] * 20, NUMBERS[:20])
    assert findings("pion", "props", "--factors", "gauge")["configurations"] == 40
    with h5py.File("gauge/gauge.000010.h5", "r+") as file:
        file["reweighting/s.sign"].attrs["sign"] = -1.0
    found = findings("pion", "props", "--factors", "gauge")["correlator"][0]["value"]["value"]
    assert found == pytest.approx((sizes[1:20].sum() - sizes[0]) / 18 * cosh(0.2)[0])
