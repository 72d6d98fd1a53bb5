import importlib.util
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from harness import ROOT, array, lqcd


def test_a_program_installed_from_the_tarball_needs_no_source(tmp_path):
    subprocess.run(["make", "-s", "-C", ROOT, "dist", f"BUILD={tmp_path}"], check=True)
    (tarball,) = Path().glob("lqcd-*.tar.gz")
    subprocess.run(["tar", "xf", tarball], check=True)
    source = tarball.name.removesuffix(".tar.gz")
    places = ["BUILD=build", "PREFIX=/opt/lqcd", f"DESTDIR={tmp_path}/staging area"]
    subprocess.run(
        ["make", "-s", "-j2", "-C", source, "CFLAGS=-O0", "install", *places], check=True
    )
    shutil.rmtree(source)
    installed = tmp_path / "staging area/opt/lqcd"
    lqcd("hmc", "run.cfg", settings={"hmc.trajectories": 1}, program=installed / "bin/lqcd")
    assert list(array("run/history.h5", "trajectory")) == [1]
    assert (installed / "share/lqcd/configs/demo-hmc.cfg").exists()
    if importlib.util.find_spec("pyerrors"):
        assert (
            "masses" in lqcd(installed / "bin/lqcd-analysis", "-h", program=sys.executable).stdout
        )


def test_pip_installs_the_analysis_alone_and_leaves_the_checkout_as_it_was(tmp_path):
    pytest.importorskip("hatchling", reason="without the network, pip needs hatchling installed")
    pytest.importorskip("pyerrors")
    for folder in ("scripts", "docs", "src/base"):
        shutil.copytree(ROOT / folder, f"checkout/{folder}")
    shutil.copy(ROOT / "pyproject.toml", "checkout")
    Path("checkout/build").mkdir()
    Path("checkout/build/lqcd").touch()
    before = set(Path("checkout").rglob("*"))
    offline = ["--no-build-isolation", "--no-deps", "--no-index", "--disable-pip-version-check"]
    pip = [sys.executable, "-m", "pip", "install", "--quiet", *offline]
    subprocess.run([*pip, "--target", "site", "./checkout"], check=True)
    assert set(Path("checkout").rglob("*")) == before
    version = lqcd("--version").stdout.split()[1]
    expected = {"bin", "lqcd_analysis", f"lqcd_analysis-{version}.dist-info"}
    assert {path.name for path in Path("site").iterdir()} == expected
    shutil.rmtree("checkout")
    environment = os.environ | {"PYTHONPATH": str(tmp_path / "site")}
    assert b"potential" in subprocess.check_output(
        ["site/bin/lqcd-analysis", "-h"], env=environment
    )


def test_the_package_needs_what_the_script_needs():
    project = pytest.importorskip("tomllib").loads((ROOT / "pyproject.toml").read_text())["project"]
    lines = (ROOT / "scripts/requirements.txt").read_text().splitlines()
    assert project["dependencies"] == [line.split()[0] for line in lines if line[0] != "#"]
