"""Names, two states, the GEVP, decay constants and ratios, on made-up correlators."""

from importlib import import_module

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
names = import_module("lqcd_analysis.names")

TIMES = np.arange(T)
PSEUDOSCALAR = {"gamma_snk": "Gamma5", "gamma_src": "Gamma5"}
WILSON = {"light": {"kappa": 0.15, "mu": 0.0}, "strange": {"kappa": 0.11, "mu": 0.0}}
PION = ("masses", "props", "--hadrons", "pion")


def write(correlators, quarks=WILSON, noise=0.004, source_time=None, count=16):
    """`correlators` has the kind, the values and the labels of each. A source time makes the
    lattice open. The configurations are shared by two replicas."""
    rng = np.random.default_rng(1)
    opening = {} if source_time is None else {"time_boundary": "open"}
    for k, number in enumerate(NUMBERS[:count]):
        origin, folder = labelled(2 * k // count, **opening), f"props/replica{2 * k // count}"
        with result_file(folder, "corr", number, origin) as file:
            add_quarks(file, quarks)
            for kind, values, labels in correlators:
                add_correlator(file, kind, values * rng.normal(1, noise, T), **labels)
            if opening:
                add_sources(file, source_time)


def baryon(name, quarks, mass):
    ahead = np.exp(-mass * TIMES)
    for parity, values in {"+": ahead, "-": -np.roll(ahead[::-1], 1)}.items():
        yield "baryon", values, {"baryon": name, "parity": parity, "quarks": quarks}


def write_octet():
    pairs = {"light light": 0.2, "light strange": 0.3, "strange strange": 0.4}
    mesons = [("meson", cosh(m), PSEUDOSCALAR | {"quarks": pair}) for pair, m in pairs.items()]
    baryons = [
        *baryon("lambda", "light light strange", 0.7),
        *baryon("sigma", "light light strange", 0.75),
        *baryon("xi", "strange strange light", 0.8),
        *baryon("nucleon", "light light light", 0.6),
        *baryon("delta", "strange strange strange", 0.9),
    ]
    write(mesons + baryons, count=10)


def test_the_spectrum_has_the_strange_hadrons():
    write_octet()
    found = findings("masses", "props")["masses"]
    expected = {"pion": 0.2, "nucleon": 0.6, "kaon": 0.3, "lambda": 0.7, "sigma": 0.75}
    expected |= {"xi": 0.8, "omega": 0.9}
    assert list(found) == list(expected)
    for name, mass in expected.items():
        assert_found(found[name]["mass"], mass, 0.005)


def test_a_kaon_is_no_pion_but_answers_to_both_names():
    write_octet()
    pair = ["--quarks", "light", "strange"]
    for options in (
        [*PION, *pair, "--fit", "pion"],
        ["masses", "props", "--hadrons", "kaon", "--fit", "kaon"],
    ):
        out = analyse(*options, 5, 9).out
        assert row(out, "kaon")[0].startswith(("0.30", "0.29")) and row(out, "kaon")[2] == "5-9"
        assert "pion" not in out
    assert analyse("pion", "props", "--quarks", "strange").out.startswith("eta_s correlator")
    with pytest.raises(SystemExit, match="no file has the D_s"):
        analyse("masses", "props", "--hadrons", "D_s")


@pytest.mark.parametrize(
    ("channel", "quarks", "name"),
    [
        ("pion", {"u": 1, "d": 2}, "pion"),
        ("pion", {"sea": 1, "twisted": 1}, "pion"),
        ("pion", {"light": 1, "heavy": 2}, "pseudoscalar"),
        ("pion", {"charm2": 1, "s": 2}, "D_s"),
        ("rho", {"strange": 1, "moving": 1}, "phi"),
        ("lambda", {"u": 1, "d": 1, "charm": 2}, "lambda_c"),
    ],
)
def test_names(channel, quarks, name):
    assert names.hadron_name(channel, list(quarks), [{"kappa": k} for k in quarks.values()]) == name


def test_two_states_give_the_mass_where_one_has_no_plateau():
    noise = np.random.default_rng(2).normal(1, 0.002, (len(NUMBERS), T))
    write_pions("props", NUMBERS, pions=(cosh(0.2) + 2 * cosh(0.55)) * noise)
    found = findings(*PION, "--states", 2, "--plot", "m.png")["masses"]["pion"]
    assert_found(found["mass"], 0.2, 0.003)
    assert_found(found["second_state"], 0.55, 0.01)
    assert found["times"][0] <= 4 and not found["mark"]
    one = findings(*PION, "--fit", "pion", *found["times"])["masses"]["pion"]
    assert one["mark"] == "no plateau"


def test_the_automatic_range_passes_its_own_test():
    """The effective mass at t = 1 is right, and so seems to begin a plateau. But it then dips."""
    noise = np.random.default_rng(2).normal(1, 0.01, (len(NUMBERS), T))
    bump = 0.015 * np.isin(np.minimum(TIMES, T - TIMES), [4, 5])
    write_pions("props", NUMBERS, pions=cosh(0.2) * (noise - noise.mean(0) + 1 + bump))
    found = findings(*PION)["masses"]["pion"]
    assert found["times"] == [6, 16] and found["chi2/exp"] < 2


OVERLAPS = {"gaussian0": [1, 1.5, 2], "gaussian2": [1, 0.6, -0.3], "gaussian4": [1, -0.5, 0.2]}


def matrix(levels, shape=cosh):
    for source, a in OVERLAPS.items():
        for sink, b in OVERLAPS.items():
            smearing = f"{source} {sink.replace('gaussian0', 'local')}"
            values = np.multiply(a, b) @ [shape(mass) for mass in levels]
            yield "meson", values, PSEUDOSCALAR | {"quarks": "light light", "smearing": smearing}


def test_the_gevp_separates_the_states():
    write(list(matrix([0.2, 0.45, 0.8])), noise=0.001)
    found = findings("gevp", "props", "--fit", 0, 3, 6, "--plot", "gevp.png")["masses"]
    for n, mass in enumerate([0.2, 0.45, 0.8]):
        assert_found(found[f"pion.{n}"]["mass"], mass, 0.02)
    two = findings("gevp", "props", "--basis", "gaussian0", "gaussian2", "--fit", 0, 3, 6)
    assert two["masses"]["pion.0"]["mass"]["value"] > 0.205


def test_the_gevp_of_an_open_lattice_is_exponential():
    shape = lambda mass: np.exp(-mass * TIMES)  # noqa: E731
    write(list(matrix([0.1, 0.45, 0.8], shape)), noise=0.001, source_time=8, count=10)
    assert_found(findings("gevp", "props")["masses"]["pion.0"]["mass"], 0.1, 0.005)


def test_impossible_gevps_are_refused():
    write(
        [
            (kind, v * (1 if own["smearing"][-1] in "24" else -1), own)
            for kind, v, own in matrix([0.2, 0.45, 0.8])
        ],
        count=10,
    )
    with pytest.raises(SystemExit, match="not positive at the time 2"):
        analyse("gevp", "props")
    with pytest.raises(SystemExit, match="needs two smearings"):
        analyse("gevp", "props", "--basis", "gaussian2")
    with pytest.raises(SystemExit, match="--reference must be"):
        analyse("gevp", "props", "--reference", 15)


M, F, G = 0.5, 0.08, 0.3  # the mass, the decay constant and <0|P|meson>


def decay_correlators(norm, density=G, overlap=None, axial=F * M, backward=1):
    """From their spectral forms. `norm` is what canonical fields would multiply them by."""
    ahead, behind = np.exp(-M * TIMES), backward * np.exp(-M * (T - TIMES))
    source, z = ("gaussian", overlap) if overlap else ("local", density)
    sinks = [("Gamma5", "local", density, 1), ("GammaTGamma5", "local", -axial, -1)]
    for gamma, sink, size, parity in sinks + [("Gamma5", "gaussian", z, 1)] * bool(overlap):
        labels = {"gamma_snk": gamma, "quarks": "light strange", "smearing": f"{source} {sink}"}
        yield "meson", size * z / (2 * M * norm) * (ahead + parity * behind), PSEUDOSCALAR | labels


@pytest.mark.parametrize("overlap", [None, 0.02])
def test_the_decay_constant_of_wilson_quarks(overlap):
    write(list(decay_correlators(4 * 0.15 * 0.11, overlap=overlap)))
    found = findings("decay", "props", "--spacing", 0.1, "--plot", "f.png")
    assert found["hadron"] == "kaon" and "not renormalised" in found["normalisation"]
    assert_found(found["f"]["lattice"], F, 0.003)
    assert_found(found["f"]["MeV"], F * 1973.27, 0.003)
    improved = F - 0.05 * G * 2 * (np.cosh(M) - 1) / (M * np.sinh(M))
    found = findings("decay", "props", "--ca", -0.05, "--za", 0.8)
    assert_found(found["f"]["lattice"], 0.8 * improved, 0.003)


def twisted(first, second):
    return {
        q: own | {"mu": mu} for (q, own), mu in zip(WILSON.items(), (first, second), strict=True)
    }


@pytest.mark.parametrize("axial", [0, F * M])
def test_the_decay_constant_of_twisted_quarks(axial):
    write(list(decay_correlators(4 * 0.15 * 0.11, axial=axial)), twisted(-0.01, -0.05))
    assert_found(findings("decay", "props")["f"]["lattice"], 0.06 * G / M / np.sinh(M), 0.003)
    assert ("twist is not maximal" in analyse("decay", "props").err) == bool(axial)


def test_the_decay_constant_of_staggered_quarks_leaves_out_their_partner():
    quarks = {
        q: {"action": "staggered", "mass": m} for q, m in {"light": 0.01, "strange": 0.05}.items()
    }
    (kind, values, labels), _ = decay_correlators(1 / 4)
    write([(kind, values + 0.1 * (-1) ** TIMES * cosh(0.6), labels)], quarks)
    found = findings("decay", "props")["f"]
    assert_found(found["lattice"], 0.06 * G / M**2, 0.005)
    assert not found["mark"]


def test_a_decay_constant_needs_a_source_in_the_bulk():
    write(list(decay_correlators(4 * 0.15 * 0.11, backward=0)), source_time=5)
    with pytest.raises(SystemExit, match="needs sources in the bulk"):
        analyse("decay", "props")
    assert_found(findings("decay", "props", "--margin", 5)["f"]["lattice"], F, 0.003)


@pytest.mark.parametrize(
    ("quarks", "options", "cause"),
    [
        (twisted(0.01, -0.01), [], "of the same sign"),
        (twisted(0.01, 0.01), ["--za", 0.8], "do not apply"),
        (WILSON, ["--smearing", "gaussian", "gaussian"], "needs a local sink"),
    ],
)
def test_impossible_decay_constants_are_refused(quarks, options, cause):
    write(list(decay_correlators(1, overlap=0.02)), quarks, count=10)
    with pytest.raises(SystemExit, match=cause):
        analyse("decay", "props", *options)


def three_point(values, separation, **labels):
    own = {"hadron": "pion", "current": "GammaT", "quarks": "light light", "transfer": "0 0 0"}
    return "three_point", values, own | {"separation": str(separation)} | labels


def test_the_form_factor_of_a_pion_that_also_travels_backwards():
    (e0, z0), (e1, z1), element = (0.2, 1.0), (0.35, 0.6), 0.7
    both = PSEUDOSCALAR | {"quarks": "light light"}
    correlators = [("meson", z0**2 * cosh(e0), both)]
    correlators += [("meson", z1**2 * cosh(e1), both | {"momentum": "1 0 0"})]
    for s in (10, 14):
        values = element / (2 * 0.15) * z0 * z1 * np.exp(-e1 * TIMES - e0 * (s - TIMES))
        correlators += [three_point(values, s, transfer=q) for q in ("-1 0 0", "1 0 0", "2 0 0")]
    correlators += [three_point(np.full(T, np.exp(-e0 * 16)), 16, current="ConservedT")]
    # Unlike a local one, a conserved current has its factor of 2 kappa.
    on_link = {"transfer": "1 0 0", "current": "ConservedT"}
    correlators += [three_point(0.3 * values * np.exp((e0 - e1) / 2), 14, **on_link)]
    correlators += [
        three_point(
            0.3 * values / np.exp(1j * np.pi / 4), 14, **on_link | {"current": "ConservedX"}
        )
    ]
    write(correlators)
    for current in ("ConservedT", "ConservedX"):
        found = findings("ratio", "props", "--current", current, "--transfer", 1, 0, 0)
        assert_found(found["separations"]["14"]["real"]["mean"], element, 0.003)
    for transfer in (-1, 1):
        found = findings("ratio", "props", "--transfer", transfer, 0, 0, "--plot", "r.png")
        assert list(found["separations"]) == ["10", "14"]
        for own in found["separations"].values():
            assert_found(own["real"]["mean"], element, 0.003)
    charge = findings("ratio", "props", "--current", "ConservedT")["separations"]["16"]
    assert_found(charge["real"]["mean"], 1, 0.003)
    with pytest.raises(SystemExit, match=r"two-point function with the momentum \[-2, 0, 0\]"):
        analyse("ratio", "props", "--transfer", 2, 0, 0)
    with pytest.raises(SystemExit, match='has current "GammaX", only "GammaT", "ConservedT"'):
        analyse("ratio", "props", "--current", "GammaX")


@pytest.mark.parametrize("source_time", [None, 8])
def test_the_isovector_charge_of_a_nucleon(source_time):
    correlators = list(baryon("nucleon", "light light light", 0.6))
    for flavour, charge in {"u": 0.9j, "d": -0.3j}.items():
        labels = {"hadron": "nucleon", "quarks": "light light light", "flavour": flavour}
        values = np.full(T, charge / (2 * 0.15) * np.exp(-0.6 * 9))
        correlators.append(three_point(values, 9, polarisation="z", parity="+", **labels))
    write(correlators, source_time=source_time, count=10)
    found = findings("ratio", "props", "--flavour", "u-d", "--quarks", "light")["separations"]["9"]
    assert_found(found["imaginary"]["mean"], 1.2, 0.003)
    assert found["times"] == [3, 6] and found["real"]["mean"]["value"] == 0
    if source_time:
        with pytest.raises(SystemExit, match="within the time slices 9 to 22"):
            analyse("ratio", "props", "--margin", 9)
