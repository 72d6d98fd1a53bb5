import importlib.util
import shutil
import subprocess
import sys
from pathlib import Path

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
