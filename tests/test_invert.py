"""`lqcd invert` against numpy."""

import itertools
import shutil
from pathlib import Path

import numpy as np
import pytest

import reference
from harness import (
    NO_LANES,
    ROOT,
    SIZE,
    array,
    attributes,
    errors,
    flip_bit,
    lqcd,
    only_error,
    thorough,
)

LINKS = reference.random_links(SIZE, 1)
PION = "meson/meson_0/corr"


@pytest.fixture(autouse=True)
def configuration(workplace):
    reference.write_hdf5("conf.7.h5", LINKS)


def results():
    return sorted(path.name for path in Path("props").iterdir())


@pytest.mark.parametrize(
    ("method", "precision"),
    [
        *itertools.product(["cg", "bicgstab"], ["mixed", "single", "double"]),
        ("mr", "mixed"),
        thorough("mr", "single"),
        thorough("mr", "double"),
    ],
)
def test_the_stored_residual_is_the_true_one(method, precision):
    lqcd("invert", "prop.cfg", settings={"solver.method": method, "solver.precision": precision})
    assert results() == ["corr.000007.h5", "prop.000007.light.0.h5"]
    propagator = array("props/prop.000007.light.0.h5", "propagator")
    assert propagator.shape == (4, 3, *SIZE[::-1], 4, 3)
    stored = array("props/corr.000007.h5", "solves/true_residual")[0, 0]
    assert stored.max() <= 1e-12
    recomputed = reference.residuals(LINKS, propagator, [0, 0, 0, 0], kappa=0.12)
    assert stored == pytest.approx(recomputed, abs=1e-15)
    assert array("props/corr.000007.h5", "solves/iterations").min() > 5
    assert array("props/corr.000007.h5", PION) == pytest.approx(
        reference.pion(propagator), rel=1e-13
    )


@pytest.mark.parametrize(
    "grid", [[1, 1, 1, 1], [1, 1, 1, 2], thorough([1, 3, 1, 1]), [2, 1, 1, 2]], ids=str
)
def test_sources_phases_and_grids(grid):
    positions, boundary = [[3, 5, 2, 7], [1, 2, 0, 3]], [0.3, 0.0, -0.7, 1.0]
    sources = ", ".join(f"{{ position = {position}; }}" for position in positions)
    settings = {"sources": f"({sources})", "boundary": boundary, "lattice.grid": grid}
    lqcd("invert", "prop.cfg", settings=settings, ranks=np.prod(grid))
    pions = []
    for index, position in enumerate(positions):
        propagator = array(f"props/prop.000007.light.{index}.h5", "propagator")
        assert (
            reference.residuals(LINKS, propagator, position, kappa=0.12, boundary=boundary).max()
            < 1e-12
        )
        pions.append(reference.pion(propagator, position[3]))
    assert array("props/corr.000007.h5", PION) == pytest.approx(np.mean(pions, 0), rel=1e-13)


def test_the_meson_attributes_suit_the_hadrons_reader():
    lqcd("invert", "prop.cfg", settings={"output.propagators": False})
    assert results() == ["corr.000007.h5"]
    meson = attributes("props/corr.000007.h5", "meson/meson_0")
    assert {name: value[0].decode() for name, value in meson.items()} == {
        "gamma_snk": "Gamma5",
        "gamma_src": "Gamma5",
        "quarks": "light light",
        "smearing": "local local",
        "momentum": "0 0 0",
    }
    assert all(value.shape == (1,) and value.dtype.kind == "S" for value in meson.values())


@pytest.mark.parametrize(("kappa", "ranks"), [(0.08, 1), thorough(0.01, 2)])
def test_a_heavy_quark_is_right_at_all_times_or_else_flagged(kappa, ranks):
    links = reference.unit_links([2, 2, 2, 64])
    reference.write_hdf5("conf.7.h5", links)
    settings = {"quarks[0].kappa": kappa, "solver.tolerance": 1e-10, **NO_LANES}
    # The hopping expansion converges on each time slice by itself. Free columns have one norm.
    source = np.zeros((64, 2, 2, 2, 4, 3), complex)
    source[0, 0, 0, 0, 0, 0] = 1
    column = source
    for _ in range(250):
        column = column + source - reference.dirac(links, column, kappa)
    exact = 12 * reference.pion(column[None, None])
    assert exact[32] < 1e-30
    assert "reliable" not in lqcd("invert", "prop.cfg", settings=settings, ranks=ranks).stderr
    assert array("props/corr.000007.h5", PION).real / exact == pytest.approx(1, rel=1e-5)
    assert array("props/corr.000007.h5", "meson/meson_0/reliable").all()
    assert array("props/corr.000007.h5", "solves/slice_residual").max() <= 1e-6
    assert array("props/corr.000007.h5", "solves/true_residual").max() <= 1e-10

    settings["solver.slice_tolerance"] = 0
    result = lqcd("invert", "prop.cfg", settings=settings, ranks=ranks)
    found = array("props/corr.000007.h5", PION).real
    reliable = array("props/corr.000007.h5", "meson/meson_0/reliable") == 1
    assert found[reliable] / exact[reliable] == pytest.approx(1, rel=1e-4)
    assert reliable[:3].all() and not reliable[32]
    assert f"at {sum(~reliable)} of 64 times" in result.stderr


def test_the_order_of_masses_and_configurations_does_not_matter():
    reference.write_hdf5("conf.8.h5", reference.random_links(SIZE, 2))
    quarks = ['{ name = "a"; kappa = 0.1; }', '{ name = "b"; kappa = 0.12; }']
    for name, order in {"forward": 1, "backward": -1}.items():
        settings = {"quarks": f"({', '.join(quarks[::order])})", "output.directory": name}
        lqcd(
            "invert",
            "prop.cfg",
            settings={**settings, "configurations": ["conf.7.h5", "conf.8.h5"][::order]},
        )
    for file in ("corr.000007.h5", "corr.000008.h5"):
        forward = [list(array(f"forward/{file}", f"meson/meson_{k}/corr")) for k in (0, 1)]
        backward = [list(array(f"backward/{file}", f"meson/meson_{k}/corr")) for k in (1, 0)]
        assert forward == backward
        assert forward[0] != forward[1]


def test_results_are_numbered_by_trajectory_then_name_then_place(finished_run):
    shutil.copy(finished_run / "conf.000004.h5", "renamed.99.h5")
    shutil.copy("conf.7.h5", "plain.h5")
    reference.write_lime("b5.6 [é]:0012.ildg", reference.ildg_records(LINKS))
    files = ["renamed.99.h5", "b5.6 [é]:0012.ildg", "plain.h5"]
    lqcd("invert", "prop.cfg", settings={"configurations": files, "output.propagators": False})
    assert results() == ["corr.000002.h5", "corr.000004.h5", "corr.000012.h5"]


def test_two_configurations_with_one_number_are_refused():
    shutil.copy("conf.7.h5", "conf.007.h5")
    assert "both have the number 7" in only_error(lqcd("invert", "prop.cfg", code=2))
    assert not Path("props").exists()


@pytest.mark.parametrize("ranks", [1, 2])
def test_bad_configurations_do_not_stop_the_others(finished_run, ranks):
    shutil.copytree(finished_run, "run")
    flip_bit("run/conf.000004.h5", -5000)
    files = ["run/conf.*.h5", "missing.5.h5", "conf.7.h5"]
    settings = {"configurations": files, "output.propagators": False}
    missing, damaged = errors(lqcd("invert", "prop.cfg", settings=settings, code=4, ranks=ranks))
    assert "missing.5.h5: cannot read: No such file" in missing
    assert "run/conf.000004.h5: damaged" in damaged
    assert results() == ["corr.000002.h5", "corr.000006.h5", "corr.000007.h5"]


def test_an_unconverged_solve_leaves_no_result():
    result = lqcd("invert", "prop.cfg", settings={"solver.max_iterations": 5}, code=3)
    assert "conf.7.h5: quark light, source 0" in only_error(result)
    assert results() == []


@pytest.mark.parametrize(
    ("settings", "code", "words"),
    [
        ({"sources[0].position": [0, 6, 0, 0]}, 2, "y = 6 lies outside conf.7.h5"),
        ({"lattice.size": [4, 4, 4, 4]}, 2, "conf.7.h5 has the extents [4, 6, 4, 8]"),
        ({"quarks[0].name": "../../x"}, 2, "part of file names"),
        ({"configurations": ["none.*.h5"]}, 4, "none.*.h5: cannot read"),
        ({"output.directory": "prop.cfg/x"}, 4, "cannot create directory"),
    ],
)
def test_impossible_jobs_are_refused(settings, code, words):
    assert words in only_error(lqcd("invert", "prop.cfg", settings=settings, code=code))
    assert not Path("props").exists()


def test_a_long_path_works():
    directory = "/".join(["deep" * 25] * 5)
    lqcd("invert", "prop.cfg", settings={"output.directory": directory}, ranks=2)
    assert array(f"{directory}/prop.000007.light.0.h5", "propagator").any()


def test_results_of_format_version_1_are_reproduced():
    stored = ROOT / "tests/formats/1"
    settings = {"configurations": [stored / "run/conf.000002.h5"], **NO_LANES}
    lqcd("invert", "prop.cfg", settings=settings)
    for name in (PION, "solves/true_residual"):
        expected = array(stored / "corr.000002.h5", name)
        assert array("props/corr.000002.h5", name) == pytest.approx(expected, abs=1e-10)


@pytest.mark.parametrize(
    ("command", "name"),
    [("invert", "pion/corr"), ("invert", "hadrons/corr"), ("measure", "flow/gauge")],
)
def test_stored_results_stay_finished(command, name):
    shutil.copytree(ROOT / "tests/formats/1", ".", dirs_exist_ok=True)
    Path("stored.cfg").write_text(attributes(f"{name}.000002.h5")["settings"])
    assert "of which 1 are finished" in lqcd(command, "stored.cfg", "--dry-run").stdout
    if name == "pion/corr":
        result = lqcd(command, "stored.cfg", "--dry-run", settings={"correlators": "{}"})
        assert "correlators was absent" in result.stderr
