"""Reweighting factors against dense matrices, and runs with a regulator."""

import shutil
from pathlib import Path

import numpy as np
import pytest

import dense
import reference
from dense import TINY, log_determinant
from harness import (
    NO_DEVICE,
    NO_LANES,
    RUN_CFG,
    array,
    assert_same_chain,
    attributes,
    lqcd,
    only_error,
    thorough,
)
from made_up import analyse, row

LINKS = reference.random_links(TINY, 5, spread=0.25)
CLOVER = {"kappa": 0.13, "csw": 1.4}
REGULATED = RUN_CFG.replace("kappa = 0.12;", "kappa = 0.12; regulator = 0.1;")
ONLINE = 'reweighting = { every = 1; noise = 2; solver = { method = "cg"; }; };\n'


def group(keys):
    words = (f'{k} = "{v}";' if isinstance(v, str) else f"{k} = {v};" for k, v in keys.items())
    return f"{{ {' '.join(words)} }}"


def write_job(links, quark, reweighting):
    reference.write_lime("conf.1.ildg", reference.ildg_records(links))
    Path("job.cfg").write_text(
        f'configurations = ["conf.1.ildg"];\nquarks = ( {group({"name": "q"} | quark)} );\n'
        f'reweighting = {{ {reweighting} }};\noutput = {{ directory = "out"; }};\n'
    )


def measure(links, quark, reweighting, name, **options):
    write_job(links, quark, f"noise = 100; {reweighting}")
    lqcd("measure", "job.cfg", settings=NO_LANES, **options)
    found = attributes("out/gauge.000001.h5", f"reweighting/{name}")
    shutil.rmtree("out")
    return found


def assert_factor(found, logarithm):
    """The factor must be far enough from 1 for the comparison to mean something."""
    assert found["sign"] == 1
    assert abs(found["log_factor"] - logarithm) < 4 * found["relative_error"] < abs(logarithm) / 10


def log_of_regulator_factor(links, quark, regulator, parity):
    m = dense.schur(links, dense.wilson(links, **quark), parity)
    x, shift = np.linalg.svd(m, compute_uv=False) ** 2, (2 * quark["kappa"] * regulator) ** 2
    return np.log(x * (x + 2 * shift) / (x + shift) ** 2).sum()


@pytest.mark.parametrize(
    ("is_open", "quark", "flavours", "steps"),
    [
        (False, CLOVER, 2, 1),
        (True, CLOVER | {"cF": 1.3, "clover": "exponential"}, 2, 3),
        thorough(False, {"kappa": 0.14}, 5, 2),
    ],
)
def test_a_regulator_is_undone(is_open, quark, flavours, steps):
    links = dense.opened(LINKS) if is_open else LINKS
    sea = quark | {"flavours": flavours, "regulator": 1.0}
    found = measure(links, sea, f'steps = {steps}; parity = "odd";', "q")
    assert_factor(found, flavours // 2 * log_of_regulator_factor(links, quark, 1.0, 1))


def test_the_regulator_may_have_been_on_the_even_sites():
    """A translation by one site exchanges the parities."""
    sea, moved = CLOVER | {"flavours": 2, "regulator": 1.0}, np.roll(LINKS, -1, 3)
    even, odd = (measure(LINKS, sea, f'parity = "{p}";', "q") for p in ("even", "odd"))
    assert_factor(even, log_of_regulator_factor(LINKS, CLOVER, 1.0, 0))
    same = measure(moved, sea, 'parity = "odd";', "q")["log_factor"]
    assert same == pytest.approx(even["log_factor"], rel=1e-8) != odd["log_factor"]


@pytest.mark.parametrize(
    ("is_open", "flavours", "sea", "change"),
    [
        (False, 2, CLOVER, {"kappa": 0.135}),
        (True, 3, CLOVER | {"cF": 1.3}, {"kappa": 0.125}),
        thorough(False, 1, CLOVER | {"clover": "exponential"}, {"kappa": 0.135}),
        thorough(False, 2, CLOVER | {"mu": 0.1}, {"mu": 0.2}),
    ],
)
def test_a_mass_is_changed(is_open, flavours, sea, change):
    links = dense.opened(LINKS) if is_open else LINKS
    masses = f"steps = 2; masses = ( {group({'name': 'shift', 'quark': 'q'} | change)} );"
    found = measure(links, sea | {"flavours": flavours}, masses, "shift")
    before, after = (log_determinant(dense.wilson(links, **q)) for q in (sea, sea | change))
    assert_factor(found, flavours * (after - before))


def test_the_masses_of_a_doublet_are_changed():
    sea, change = CLOVER | {"mu": 0.3, "epsilon": 0.2}, {"mu": 0.34, "epsilon": 0.18}
    masses = f"masses = ( {group({'name': 'shift', 'quark': 'q'} | change)} );"
    found = measure(LINKS, sea | {"action": "doublet", "flavours": 2}, masses, "shift")
    before, after = (log_determinant(dense.doublet(LINKS, **q)) for q in (sea, sea | change))
    assert_factor(found, after - before)


@pytest.mark.thorough
def test_factors_do_not_depend_on_the_process_grid():
    sea, keys = CLOVER | {"flavours": 2, "regulator": 1.0}, 'parity = "even";'
    alone, split = (measure(dense.opened(LINKS), sea, keys, "q", ranks=n) for n in (1, 2))
    assert split["log_factor"] == pytest.approx(alone["log_factor"], rel=1e-8)


@pytest.mark.parametrize(
    ("quark", "keys", "cause"),
    [
        ({"flavours": 2}, "", "needs a quark with a regulator"),
        ({"flavours": 2, "regulator": 0.1}, "", "the key parity must"),
        ({"flavours": 2, "regulator": 0.1, "mu": 0.1}, 'parity = "odd";', "regulator"),
        ({"flavours": 1, "regulator": 0.1}, 'parity = "odd";', "regulator"),
        ({}, 'masses = ( { name = "m"; quark = "q"; kappa = 0.1; } );', "needs the key flavours"),
        ({"flavours": 2}, 'masses = ( { name = "m"; quark = "q"; } );', "nothing changes"),
        ({"flavours": 2}, 'masses = ( { name = "m"; quark = "s"; mu = 0.1; } );', "no quark of"),
        ({"flavours": 2}, 'masses = ( { name = "../m"; quark = "q"; mu = 0.1; } );', "letters"),
        ({"flavours": 2}, 'masses = ( { name = "m"; quark = "q"; epsilon = 0.1; } );', "doublet"),
    ],
)
def test_refusals(quark, keys, cause):
    write_job(LINKS, {"kappa": 0.12} | quark, keys)
    error = only_error(lqcd("measure", "job.cfg", code=2, environment=NO_DEVICE))
    assert "job.cfg:" in error
    assert cause in error


def test_a_regulated_run_is_continued_measured_and_analysed():
    Path("run.cfg").write_text(REGULATED + ONLINE)
    lqcd("hmc", "run.cfg", settings={"output.directory": "whole", "hmc.thermalise": 0})
    other = {"reweighting.solver.tolerance": 1e-8, "reweighting.noise": 3}
    lqcd("hmc", "run.cfg", settings={"hmc.trajectories": 3, "hmc.thermalise": 0} | other)
    lqcd("hmc", "run.cfg", settings={"hmc.thermalise": 0})
    assert_same_chain(Path("whole"))
    exponents = "reweighting/light/exponents"
    online = array("run/online/gauge.000006.h5", exponents)
    assert (online == array("whole/online/gauge.000006.h5", exponents)).all()

    logarithms = [
        attributes(path, "reweighting/light")["log_factor"]
        for path in sorted(Path("run/online").iterdir())
    ]
    mean = np.average(array("run/history.h5", "plaquette"), weights=np.exp(logarithms))
    assert float(row(analyse("history", "run").out, "plaquette")[0]) == pytest.approx(
        mean, abs=1e-6
    )

    Path("job.cfg").write_text(
        'configurations = ["run/conf.*.h5"]; quarks = "sea"; reweighting = { noise = 2; };'
    )
    shutil.rmtree("run/online")
    with pytest.raises(SystemExit, match="has a regulator"):
        analyse("history", "run")
    lqcd("measure", "job.cfg", settings={"output.directory": "factors"})
    assert "3 configurations count as" in analyse("history", "run", "--factors", "factors").err
    for wrong in ({"kappa": 0.121}, {"flavours": 4}, {"regulator": 0.2}):
        quark = group({"kappa": 0.12, "flavours": 2, "regulator": 0.1} | wrong)
        settings = {"quarks": f"( {quark} )", "output.directory": "wrong"}
        assert "not a sea quark" in only_error(
            lqcd("measure", "job.cfg", settings=settings, code=2)
        )
