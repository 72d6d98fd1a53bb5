"""Errors cover the truth as often as they should, however a chain is numbered."""

from importlib import import_module

import numpy as np
import pytest

from made_up import T, analyse, chain, labelled, row, unlabelled, value_of, write_flows, write_pions

pytest.importorskip("pyerrors")
estimates, numbering = (import_module(f"lqcd_analysis.{n}") for n in ("estimates", "numbering"))
holes_and_steps, thinned = numbering.holes_and_steps, numbering.thinned

TAU = 40  # trajectories


def spaced(*stretches):
    """Each is a step and how many times it is taken."""
    return np.cumsum([step for step, times in stretches for _ in range(times)]).tolist()


def thin(*replicas):
    return list(thinned(dict(enumerate(replicas))).values())


EVEN = spaced((10, 1000))
NUMBERINGS = {
    "even": [EVEN],
    "a stray number": [[*EVEN[:-1], EVEN[-2] + 1]],
    "10, then 12": [spaced((10, 500), (4, 1), (12, 499))],
    "10, then 5": [spaced((10, 500), (5, 1000))],
    "10, then 50": [spaced((10, 700), (50, 300))],
    "50, then 2": [spaced((50, 500), (2, 1000))],
    "one long hole": [EVEN[:400] + [n + 30000 for n in EVEN[400:]]],
    "half missing": [sorted(np.random.default_rng(1).choice(spaced((10, 2000)), 1000, False))],
    "every third missing": [[n for n in spaced((10, 1500)) if n % 30]],
    "replicas at 10 and 12": [spaced((10, 500)), spaced((12, 500))],
    "replicas at 5 and 50": [spaced((5, 1500)), spaced((50, 300))],
    "a dense start": thin(spaced((1, 100), (50, 400))),
    "a start that is four times as dense": thin(spaced((10, 100), (40, 400))),
    "a short and dense replica": thin(spaced((1, 300)), spaced((50, 400))),
    "twenty short replicas": [spaced((10, 50))] * 20,
}


def drawn(rng, replicas):
    values = np.concatenate([chain(rng, numbers, TAU) for numbers in replicas])
    return estimates.observable(values, {str(k): own for k, own in enumerate(replicas)})


def true_error(replicas):
    pairs = sum(np.exp(-abs(np.subtract.outer(own, own)) / TAU).sum() for own in replicas)
    return np.sqrt(pairs) / sum(map(len, replicas))


@pytest.mark.parametrize("replicas", NUMBERINGS.values(), ids=NUMBERINGS)
def test_errors_cover_the_truth(replicas):
    """The limits on the two rates are three standard deviations."""
    rng = np.random.default_rng(2)
    means, errors = np.transpose(
        [(y.value, y.dvalue) for y in (drawn(rng, replicas) for _ in range(200))]
    )
    assert errors.mean() == pytest.approx(true_error(replicas), rel=0.1)
    assert np.mean(abs(means) < errors) == pytest.approx(0.683, abs=0.1)
    assert np.mean(abs(means) < 2 * errors) > 0.9


@pytest.mark.parametrize(
    ("name", "most"), [("replicas at 5 and 50", 1), ("twenty short replicas", 6)]
)
def test_sound_replicas_are_seldom_said_to_disagree(name, most):
    rng = np.random.default_rng(3)
    p_values = np.array([estimates.agreement(drawn(rng, NUMBERINGS[name])) for _ in range(60)])
    assert np.sum(p_values < estimates.LEAST_AGREEMENT) <= most


def test_uneven_numbers_leave_the_error_of_the_charge_as_it_is():
    even = spaced((10, 120))
    charges = chain(np.random.default_rng(4), even, 30)
    numberings = {
        "even": even,
        "stray": [*even[:-1], 1191],
        "wider": spaced((10, 61), (2, 1), (12, 58)),
    }
    for name, numbers in numberings.items():
        write_flows(name, numbers, time=3, charges=charges)
    expected, stray, wider = (analyse("flow", name) for name in numberings)
    assert row(stray.out, "Q") == row(wider.out, "Q") == row(expected.out, "Q")
    assert float(row(expected.out, "Q")[2]) > 1.5
    assert "steps of 1, 10." in stray.err and "steps of 2, 10, 12." in wider.err
    assert "steps" not in expected.err


@pytest.mark.parametrize(
    ("numbers", "holes", "steps"),
    [
        ([10], [], []),
        ([10, 20, 50, 60], [30, 40], [10]),
        (spaced((10, 9), (50, 5)), [], [10, 50]),
        (spaced((50, 5), (10, 9)), [], [10, 50]),
        (spaced((5, 9), (10, 5), (20, 1), (10, 2)), [105], [5, 10]),
    ],
)
def test_a_wider_spacing_is_not_a_row_of_holes(numbers, holes, steps):
    assert holes_and_steps(numbers) == (holes, steps)


@pytest.mark.parametrize(
    ("these", "those"),
    [
        ({"a": EVEN}, {"a": spaced((5, 2000))}),
        ({"a": EVEN}, {"a": spaced((50, 200))}),
        ({"a": EVEN[:500]}, {"a": [n + 3 for n in EVEN]}),
        ({"a": EVEN, "b": EVEN}, {"b": spaced((12, 800)), "c": EVEN}),
    ],
)
def test_a_difference_over_other_numbers_keeps_all_correlations(these, those):
    everywhere = {c: sorted({*these.get(c, []), *those.get(c, [])}) for c in sorted(these | those)}
    rng, errors = np.random.default_rng(5), []
    for _ in range(20):
        values = {c: chain(rng, own, TAU) for c, own in everywhere.items()}
        parts = []
        for numbers in (these, those):
            picked = [values[c][np.isin(everywhere[c], own)] for c, own in numbers.items()]
            parts.append((estimates.observable(np.concatenate(picked), numbers), numbers))
        one, other = estimates.on_common_blocks(*parts)
        errors.append(estimates.with_error(one - other / 2).dvalue)
    variance = 0
    for c, own in everywhere.items():
        one, other = (np.isin(own, n.get(c, [])) / estimates.count(n) for n in (these, those))
        weights = one - other / 2
        variance += weights @ np.exp(-abs(np.subtract.outer(own, own)) / TAU) @ weights
    assert np.mean(errors) == pytest.approx(np.sqrt(variance), rel=0.1)


@pytest.mark.parametrize("origin", [labelled, lambda k: unlabelled(f"run{k}", plaquette=k / 2)])
def test_a_mass_that_follows_the_scale_has_no_error_in_physical_units(origin):
    """m sqrt(t0) is the same on every configuration, and the flow has one more."""
    numbers, t = spaced((10, 21)), np.arange(T)
    for k in range(2):
        rng = np.random.default_rng(k)
        factors = np.append(rng.normal(1, 0.003, 20), 1)
        masses = 0.2 * np.sqrt(2.5 * 0.08 / (0.3 / factors - 0.1))[:, None]
        pions = np.cosh(masses * (t - T / 2)) * rng.normal(1, 1e-5, (21, T))
        write_pions(f"props{k}", numbers[:-1], origin(k), pions)
        write_flows(f"gauge{k}", numbers, labelled(k), time=3, factors=factors)
    flows = ["--flow", "gauge1", "--flow", "gauge0"]
    out = analyse("masses", "props0", "props1", *flows, "--hadrons", "pion").out
    (mass, error), (physical, physical_error) = map(value_of, row(out, "pion")[:2])
    assert physical_error / physical < 0.1 * error / mass


def test_errors_that_cannot_be_trusted_get_a_notice():
    numbers = spaced((1, 60))
    write_flows("frozen", numbers, charges=np.full(60, 0.1))
    assert "Q, Q^2: an error of 0 means only" in analyse("flow", "frozen").err
    write_flows("slow", numbers, charges=chain(np.random.default_rng(6), numbers, 30))
    assert "Q, Q^2: with fewer than 20 independent values" in analyse("flow", "slow").err


def test_a_tiny_correlator_keeps_its_error():
    values = np.random.default_rng(7).normal(1, 0.1, 50)
    plain, tiny = (estimates.estimate(unit * values, {"": range(50)}) for unit in (1, 1e-200))
    assert tiny.error * 1e200 == pytest.approx(plain.error)


def test_a_dense_stretch_is_thinned_with_a_notice():
    write_flows("gauge", spaced((1, 12), (10, 30)), time=3)
    out, err = analyse("flow", "gauge")
    assert "on 32 configurations" in out and "2, 3, 4, 5, 6, 7, 8, 9, 10, 12 are left out" in err


def test_a_prior_keeps_its_error_when_a_scale_is_applied():
    numbers = {"a": spaced((10, 50))}
    mass = estimates.observable(np.random.default_rng(1).normal(1, 0.01, 50), numbers)
    mass = estimates.with_error(mass + 2 * estimates.pe.cov_Obs(0.0, 0.01**2, "partner"))
    (blocked,) = estimates.on_common_blocks((mass, numbers))
    assert estimates.with_error(blocked).dvalue == pytest.approx(mass.dvalue)
