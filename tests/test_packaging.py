import importlib.util
import os
import runpy
import shutil
import subprocess
import sys
from pathlib import Path
from types import SimpleNamespace

import pytest

from harness import ROOT, array, lqcd


def spack_recipe(source, monkeypatch):
    """Its class and its directives, under a stand-in for the little of Spack that it uses."""
    said = []
    directives = dict.fromkeys(("version", "depends_on"), lambda text, **_: said.append(text))
    monkeypatch.setitem(sys.modules, "spack.package", SimpleNamespace(**directives))
    base = SimpleNamespace(MakefilePackage=SimpleNamespace)
    monkeypatch.setitem(sys.modules, "spack_repo.builtin.build_systems.makefile", base)
    path = f"{source}/packaging/spack_repo/lqcd/packages/lqcd/package.py"
    return runpy.run_path(path)["Lqcd"], said


def test_the_recipes_name_this_version(monkeypatch):
    version = lqcd("--version").stdout.split()[1]
    recipe, said = spack_recipe(ROOT, monkeypatch)
    assert version in said
    assert recipe.url == (ROOT / f"build/lqcd-{version}.tar.gz").as_uri()
    assert f"build/lqcd-{version}.tar.gz" in (ROOT / "packaging/lqcd.def").read_text()


def test_a_program_installed_from_the_tarball_needs_no_source(tmp_path, monkeypatch):
    """It is built as the Spack recipe would build it."""
    subprocess.run(["make", "-s", "-C", ROOT, "dist", f"BUILD={tmp_path}"], check=True)
    (tarball,) = Path().glob("lqcd-*.tar.gz")
    subprocess.run(["tar", "xf", tarball], check=True)
    source = tarball.name.removesuffix(".tar.gz")
    lapack = SimpleNamespace(libs=SimpleNamespace(ld_flags="-llapack"))
    spec = {"mpi": SimpleNamespace(mpicc="mpicc"), "lapack": lapack}
    recipe = spack_recipe(source, monkeypatch)[0](spec=spec, prefix="/opt/lqcd")
    make = ["make", "-s", "-j2", "-C", source, "BUILD=build", "CFLAGS=-O0"]
    make.append(f"DESTDIR={tmp_path}/staging area")
    subprocess.run([*make, *recipe.build_targets], check=True)
    subprocess.run([*make, *recipe.install_targets], check=True)
    shutil.rmtree(source)
    installed = tmp_path / "staging area/opt/lqcd"
    lqcd("hmc", "run.cfg", settings={"hmc.trajectories": 1}, program=installed / "bin/lqcd")
    assert list(array("run/history.h5", "trajectory")) == [1]
    assert (installed / "share/lqcd/configs/demo-hmc.cfg").exists()
    assert os.access(installed / "share/lqcd/scripts/slurm-amd.sh", os.X_OK)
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
