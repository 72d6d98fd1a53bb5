"""A result knows its ensemble and replica, and one job takes several replicas."""

import os
import re
import shutil
import sys
from pathlib import Path

import h5py
import numpy as np
import pytest

import foreign
import reference
from harness import (
    NO_LANES,
    ROOT,
    RUN_CFG,
    SIZE,
    array,
    attributes,
    lqcd,
    only_error,
    snapshot,
)

PION = "meson/meson_0/corr"
BOTH = {"configurations": ["r?/conf.*"], "output.propagators": False}
LINKS = reference.random_links(SIZE, 1)


@pytest.fixture(scope="module")
def replicas(tmp_path_factory):
    """Two chains of seven configurations, of which the first two are thermalising."""
    directory = tmp_path_factory.mktemp("replicas")
    (directory / "run.cfg").write_text(RUN_CFG)
    for replica in (0, 1):
        settings = {"hmc.replica": replica, "output.directory": f"r{replica}"}
        settings |= {"hmc.trajectories": 7, "output.save_every": 1}
        lqcd(
            "hmc",
            "run.cfg",
            settings={**settings, "flow": "{ time = 0.02; every = 2; }"},
            cwd=directory,
        )
    return directory


@pytest.fixture(autouse=True)
def inputs(workplace, replicas):
    for name in ("r0", "r1"):
        shutil.copytree(replicas / name, name)
    Path("flow.cfg").write_text('configurations = "conf.*"; output = { directory = "props"; };')


def lineage(path):
    found = attributes(path)
    return [found.get(name) for name in ("ensemble", "replica", "replica_seed", "thermalising")]


def redone(*arguments, **options):
    return re.findall(r"configuration \d+: (\S+),", lqcd(*arguments, **options).stdout)


def test_every_file_carries_its_origin():
    lqcd("invert", "prop.cfg", settings={"configurations": ["r1/conf.00000[23].h5"]}, ranks=2)
    lqcd("measure", "flow.cfg", settings={"configurations": ["r1/conf.00000[23].h5"]})
    lqcd("convert", "r1/conf.000003.h5", "copy.000003.h5")
    ensemble = attributes("r0/history.h5")["ensemble"]
    assert re.fullmatch("4x6x4x8-beta3.9-[0-9a-f]{8}", ensemble)
    files = [*Path("props").iterdir(), *Path("r1").rglob("[cg]*.h5"), Path("copy.000003.h5")]
    assert len(files) == 17
    for path in files:
        assert lineage(path) == [ensemble, 1, 11, int(path.name.split(".")[1]) <= 2]
        assert re.search("beta = 3.9;.*kappa = 0.12;", attributes(path)["couplings"], re.S)


def test_the_name_of_an_ensemble_depends_on_its_physics_alone():
    def name(**settings):
        shutil.rmtree("run", ignore_errors=True)
        own = {key.replace("_", "."): value for key, value in settings.items()}
        lqcd("hmc", "run.cfg", settings={"hmc.trajectories": 1, "hmc.steps": 1, **own})
        return attributes("run/history.h5")["ensemble"]

    # Later releases must give this name too, or their results would not be joined with these.
    assert name() == "4x6x4x8-beta3.9-9d47f174"
    assert name() == name(hmc_seed=3, quarks='({ name = "u"; kappa = 0.12; hasenbusch = 1; })')
    others = [{"boundary": [0, 0, 0, 0]}, {"gauge_action": "iwasaki"}, {"quarks": "()"}]
    others += [{"quarks": "({ kappa = 0.12; flavours = 4; })"}, {"quarks": "({ kappa = 0.11; })"}]
    assert len({name(), *(name(**other) for other in others)}) == 6


@pytest.mark.parametrize("ending", ["ildg", "nersc"])
def test_the_lineage_passes_through_other_formats(ending):
    lqcd("convert", "r1/conf.000002.h5", f"conf.{ending}")
    lqcd("measure", "flow.cfg")
    assert lineage("props/gauge.000002.h5") == lineage("r1/conf.000002.h5")


def test_a_configuration_of_format_version_1_gives_its_origin():
    stored = ROOT / "tests/formats/1/run/conf.000002.h5"
    assert "ensemble" not in attributes(stored)
    settings = {"configurations": [stored], "quarks": "sea", **NO_LANES}
    lqcd("invert", "prop.cfg", settings=settings)
    shutil.copytree(stored.parent, "run")
    lqcd("hmc", stored.parent.parent / "run.cfg", settings={"hmc.trajectories": 3, **NO_LANES})
    assert lineage("props/corr.000002.h5")[:3] == lineage("run/history.h5")[:3]


@pytest.mark.parametrize("ranks", [1, 2])
def test_one_job_takes_several_replicas(ranks):
    some = {**BOTH, "configurations": ["r*/conf.00000[34].h5"]}
    assert len(redone("invert", "prop.cfg", settings=some, ranks=ranks)) == 4
    assert sorted(snapshot("props")) == [
        f"replica{replica}.seed11/corr.00000{number}.h5" for replica in (0, 1) for number in (3, 4)
    ]
    one = {**BOTH, "configurations": ["r1/conf.000004.h5"]}
    assert redone("invert", "prop.cfg", settings=one) == []
    lqcd("invert", "prop.cfg", settings={**one, "output.directory": "alone"}, ranks=ranks)
    expected = array("alone/corr.000004.h5", PION)
    assert (array("props/replica1.seed11/corr.000004.h5", PION) == expected).all()


def test_a_replica_that_joins_later_costs_no_finished_work():
    lqcd("invert", "prop.cfg", settings={"configurations": ["r1/conf.000003.h5"]})
    before = snapshot("props")
    both = {"configurations": ["r*/conf.000003.h5"]}
    assert (
        "of which 1 are finished" in lqcd("invert", "prop.cfg", "--dry-run", settings=both).stdout
    )
    assert redone("invert", "prop.cfg", settings=both) == ["r0/conf.000003.h5"]
    assert snapshot("props/replica1.seed11") == before
    assert not list(Path("props").glob("*.h5"))


def test_the_results_of_another_replica_are_set_aside():
    lqcd("measure", "flow.cfg", settings={"configurations": ["r0/conf.*"]})
    before = snapshot("props")
    result = lqcd("measure", "flow.cfg", settings={"configurations": ["r1/conf.*"]})
    assert "it is of another replica" in result.stderr and "kept as props/aside/1/" in result.stderr
    assert snapshot("props/aside/1") == before
    assert lineage("props/gauge.000003.h5")[1] == 1


def test_the_replicas_of_other_codes_are_named_in_the_input():
    for name in "ab":
        foreign.write_openqcd(f"{name}n5", LINKS)
    settings = {"configurations": ["a*", "b*"]}
    assert "with the key replicas" in only_error(
        lqcd("measure", "flow.cfg", settings=settings, code=2)
    )
    result = lqcd("measure", "flow.cfg", settings={**settings, "replicas": [1]}, code=2)
    assert "each of the 2 entries" in only_error(result)
    lqcd("measure", "flow.cfg", settings={**settings, "replicas": [0, 4], "ensemble": "H101"})
    assert lineage("props/replica4/gauge.000005.h5") == ["H101", 4, None, None]


def test_a_label_names_the_ensemble_unless_it_has_the_configurations_number():
    for number, label in {5: "beta 5.7", 7: "beta 5.7", 8: "beta 5.7, sweep 008"}.items():
        foreign.write_nersc(f"conf.{number}", LINKS, ENSEMBLE_LABEL=label)
    lqcd("measure", "flow.cfg")
    assert [lineage(f"props/gauge.00000{n}.h5")[0] for n in (5, 7, 8)] == [*["beta 5.7"] * 2, None]
    own = {"configurations": ["r1/conf.000003.h5"], "replicas": [4]}
    assert "do not apply" in lqcd("measure", "flow.cfg", settings=own).stderr


def test_what_cannot_share_a_job_is_refused():
    lqcd("hmc", "run.cfg", settings={"hmc.trajectories": 2, "gauge.beta": 4, "quarks": "()"})
    reference.write_hdf5("conf.9.h5", LINKS)
    numbered = '({ type = "file"; file = "s{number}.h5"; })'
    for settings, words in [
        ({"configurations": ["run/conf.*", "r1/conf.*"]}, "of different ensembles"),
        ({"configurations": ["run/conf.*", "r1/*3.h5"], "quarks": "sea"}, "of different ensembles"),
        ({"configurations": ["run/conf.*"], "quarks": "sea"}, "is quenched"),
        ({"configurations": ["conf.9.h5"], "quarks": "sea"}, "does not state its sea quarks"),
        ({**BOTH, "quarks": "ocean"}, 'must be "sea"'),
        ({**BOTH, "sources": numbered}, "the same source files"),
    ]:
        assert words in only_error(lqcd("invert", "prop.cfg", settings=settings, code=2))
    mixed = {"configurations": ["run/conf.*", "r1/*3.h5"]}
    assert "different ensembles" in lqcd("measure", "flow.cfg", settings=mixed).stderr


def test_sea_quarks_and_the_notice_of_other_ones():
    light, strange = 'name = "u"; kappa = 0.1; csw = 1.2; mu = 0.2;', "kappa = 0.09; csw = 1.2;"
    run = {"quarks": f"({{ {light} hasenbusch = 1; }}, {{ flavours = 1; {strange} }})"}
    phases = {"boundary": [0.5, 0.0, 0.0, 1.0]}
    lqcd("hmc", "run.cfg", settings={**run, **phases, "hmc.trajectories": 2, "hmc.steps": 1})
    job = {"configurations": ["run/conf.*"], "output.propagators": False}
    assert "differs" not in lqcd("invert", "prop.cfg", settings={**job, "quarks": "sea"}).stderr
    spelt = {**job, **phases, "quarks": f"({{ {light} }}, {{ {strange} }})"}
    assert redone("invert", "prop.cfg", settings=spelt) == []
    lqcd("measure", "flow.cfg", settings={"configurations": ["run/conf.*"], "quarks": "sea"})
    stored = attributes("props/gauge.000002.h5", "quarks/u")
    assert (stored["kappa"], stored["mu"], stored["csw"], stored["boundary"][0]) == (
        0.1,
        0.2,
        1.2,
        0.5,
    )
    forgetful = {**job, **phases, "quarks[0].kappa": 0.09}
    result = lqcd("invert", "prop.cfg", "--dry-run", settings=forgetful)
    assert re.search("differs from the sea.* light, csw is 0 and not 1.2$", result.stderr, re.M)


WEAKLY_CHECKED = {
    "openqcd": (foreign.write_openqcd, lambda: reference.gauge_transformed(LINKS, 1)),
    "nersc": (foreign.write_nersc, lambda: np.roll(LINKS, 1, axis=0)),
}


@pytest.mark.parametrize("form", WEAKLY_CHECKED)
def test_links_are_known_by_more_than_their_header(form):
    write, changed = WEAKLY_CHECKED[form]
    write("conf.1", LINKS)
    header = Path("conf.1").read_bytes()[:24]
    lqcd("measure", "flow.cfg")
    os.utime("conf.1", (1, 1))
    assert redone("measure", "flow.cfg") == []
    write("conf.1", changed())
    Path("conf.1").write_bytes(header + Path("conf.1").read_bytes()[24:])
    assert redone("measure", "flow.cfg") == ["conf.1"]
    with h5py.File("props/gauge.000001.h5", "r+") as file:  # as format version 1 may be
        del file.attrs["configuration_crc"], file.attrs["configuration_date"]
    assert redone("measure", "flow.cfg") == []
    os.utime("props/gauge.000001.h5", (1, 1))
    assert redone("measure", "flow.cfg") == ["conf.1"]


@pytest.mark.parametrize(("replica", "repeats"), [(1, True), (2, False)])
def test_a_run_that_would_repeat_its_parents_random_numbers_is_told(replica, repeats):
    settings = {"hmc.start": "r1/conf.000007.h5", "hmc.replica": replica}
    result = lqcd("hmc", "run.cfg", "--dry-run", settings=settings)
    assert ("repeats its random numbers" in result.stderr) == repeats


def analyse(*arguments):
    pytest.importorskip("pyerrors")
    return lqcd(ROOT / "scripts/analysis.py", *arguments, program=sys.executable)


def test_thermalising_again_gets_a_notice_and_status_agrees_with_the_analysis():
    settings = {"output.directory": "r0", "hmc.thermalise": 8, "hmc.trajectories": 11}
    assert "skips the accept test again up to 8" in lqcd("hmc", "run.cfg", settings=settings).stderr
    mean = array("r0/history.h5", "plaquette")[8:].mean()
    assert f"{mean:.7g}" in lqcd("status", "r0").stdout
    assert f"{mean:.6f}" in analyse("history", "r0").stdout


def test_thermalising_cannot_be_lengthened_in_the_past():
    settings = {"output.directory": "r0", "hmc.thermalise": 5}
    assert "keep their marks" in lqcd("hmc", "run.cfg", "--dry-run", settings=settings).stderr


def test_the_analysis_joins_the_replicas_without_their_thermalisation():
    lqcd("invert", "prop.cfg", settings={**BOTH, "quarks": "sea"})
    files = sorted(Path("props").glob("*/corr.00000[3-7].h5"))
    rows = re.findall(r"^ *\d+ +(\S+e\S+)", analyse("pion", "props").stdout, re.M)
    expected = np.mean([array(path, PION).real for path in files], axis=0)
    assert len(files) == 10 and list(map(float, rows)) == pytest.approx(expected, rel=1e-6)
