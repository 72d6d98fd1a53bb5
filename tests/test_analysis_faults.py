"""The analysis names the cause of what goes wrong, and leaves nothing out in silence."""

import contextlib
import os
import shutil
import subprocess
import sys
from pathlib import Path

import h5py
import numpy as np
import pytest

from harness import ROOT, flip_bit
from made_up import (
    NUMBERS,
    T,
    analyse,
    cosh,
    labelled,
    row,
    write_flows,
    write_history,
    write_pions,
)

pytest.importorskip("pyerrors")

FEW = NUMBERS[:6]


def test_a_python_without_the_packages_is_told_how_to_get_them():
    Path("lqcd-analysis").symlink_to(ROOT / "scripts/analysis.py")
    without_packages = [sys.executable, "-S", "lqcd-analysis", "--help"]
    result = subprocess.run(without_packages, capture_output=True, text=True)
    assert result.returncode == 1 and "Traceback" not in result.stderr
    assert "-m pip install -r " in result.stderr
    assert str(ROOT / "scripts/requirements.txt") in result.stderr


def break_reads_within(monkeypatch, name, member):
    """When h5py is first asked for that member of that file, the system stops reading the file."""
    plain = h5py.Group.__getitem__

    def getitem(group, key):
        if key == member and group.file.filename.endswith(name):
            write_only = os.open(os.devnull, os.O_WRONLY)
            os.dup2(write_only, group.file.id.get_vfd_handle())
            os.close(write_only)
        return plain(group, key)

    monkeypatch.setattr(h5py.Group, "__getitem__", getitem)


@pytest.mark.parametrize(
    ("command", "name", "member"),
    [
        ("pion", "corr.000020.h5", "meson"),
        ("pion", "corr.000020.h5", "quarks"),
        ("pion", "history.h5", "plaquette"),
        ("flow", "gauge.000020.h5", "E_clover"),
        ("history", "history.h5", "gauge"),
    ],
)
def test_a_read_that_fails_is_never_taken_for_damage(monkeypatch, command, name, member):
    write_pions("run0", FEW, labelled(0))
    write_flows("run0", FEW, labelled(0))
    write_history("run0", range(1, 9), labelled(0), **{"terms/gauge/force_mean": np.ones(8)})
    break_reads_within(monkeypatch, name, member)
    with pytest.raises(SystemExit, match=f"run0/{name}: Bad file descriptor"):
        analyse(command, "run0")


def test_a_file_that_cannot_be_opened_stops_the_analysis():
    write_pions("props", FEW)
    Path("props/corr.000070.h5").symlink_to("corr.000070.h5")
    with pytest.raises(SystemExit, match=r"props/corr\.000070\.h5: Too many levels"):
        analyse("pion", "props")


@pytest.mark.parametrize("locking", [True, False])
def test_a_file_that_is_open_for_writing_stops_the_analysis(locking):
    write_pions("props", FEW)
    hold = f"f = h5py.File('props/corr.000020.h5', 'a', locking={locking}); print(flush=True)"
    command = [sys.executable, "-c", f"import h5py, sys; {hold}; sys.stdin.read()"]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as writer:
        writer.stdout.readline()
        with pytest.raises(SystemExit, match=r"000020\.h5: another program has it open for writ"):
            analyse("pion", "props")


def test_bytes_after_the_end_of_a_file_are_ignored():
    write_pions("props", FEW)
    expected = analyse("pion", "props")
    with open("props/corr.000020.h5", "ab") as file:
        file.write(bytes(range(16)))
    assert analyse("pion", "props") == expected


def test_a_flipped_bit_in_a_real_file_is_damage_or_harmless():
    original = ROOT / "tests/formats/1/hadrons/corr.000002.h5"
    shutil.copy(original, ".")
    expected, refusals = analyse("pion", ".").out, []
    for offset in np.random.default_rng(1).integers(original.stat().st_size, size=40):
        shutil.copy(original, ".")
        flip_bit(original.name, offset)
        try:
            assert analyse("pion", ".").out == expected
        except SystemExit as refusal:
            refusals.append(str(refusal))
    assert refusals and all("damaged" in refusal for refusal in refusals)


@pytest.mark.parametrize("bad", [np.nan, np.inf])
def test_values_that_are_not_finite_are_named_and_left_out(bad):
    pions = cosh(0.2) * np.random.default_rng(2).normal(1, 0.01, (6, T))
    pions[2, 5] = bad
    write_pions(".", FEW, pions=pions)
    write_flows(".", FEW, charges=[0, 1, bad, 2, 1, 0])
    write_history(".", range(1, 7), dH=[0, 0.1, -bad, 0.2, -0.1, 0])
    for command in ("pion", "masses", "flow", "history"):
        out, err = analyse(command, ".")
        assert "nan" not in out.replace("nan  ", "") and "inf" not in out
        assert "is not finite, and left out" in err
        assert (" trajectories 3\n" if command == "history" else " numbers 30\n") in err


@pytest.mark.parametrize("command", ["masses", "pcac"])
@pytest.mark.parametrize(
    ("pion", "words"),
    [(cosh(0.2), "same on every"), (np.zeros(T), "same on every"), (np.full(T, np.nan), "finite")],
)
def test_correlators_that_cannot_be_fitted_are_refused(command, pion, words):
    write_pions("props", FEW, pions=[pion] * 6, axials=[pion] * 6)
    with pytest.raises(SystemExit, match=words):
        analyse(command, "props")


@pytest.mark.parametrize("seed", range(4))
def test_pure_noise_gives_a_refusal_or_a_mark(seed):
    noise = np.random.default_rng(seed).normal(size=(6, T))
    write_pions("props", FEW, pions=noise)
    with contextlib.suppress(SystemExit):
        assert analyse("masses", "props").out.endswith("]\n")


def test_flows_that_are_all_alike_have_no_error():
    write_flows("gauge", FEW, factors=np.ones(6))
    out, err = analyse("flow", "gauge", "--plot", "flow.png")
    assert row(out, "t0")[:2] == ["2.50000", "0.00000"] and "w0: an error of 0" in err


def remove_a_column():
    with h5py.File("history.h5", "r+") as file:
        del file["dH"]


@pytest.mark.parametrize(
    ("spoil", "words"),
    [
        (lambda: os.truncate("history.h5", 0), "history.h5 is damaged"),
        (lambda: os.truncate("history.h5", 3000), "history.h5 is damaged"),
        (remove_a_column, "history.h5 is damaged"),
        (lambda: write_history(".", [1, 2, 3], dH=[0]), "columns differ in length"),
        (lambda: write_history(".", [1, 3, 2]), "out of order"),
        (lambda: write_history(".", []), "fewer than two trajectories"),
        (lambda: h5py.File("history.h5", "w").close(), "fewer than two trajectories"),
        (lambda: write_history(".", [1, 2], plaquette=[np.nan] * 2), "too few .* are finite"),
        (lambda: os.remove("history.h5"), "No such file"),
    ],
)
def test_a_history_that_is_of_no_use_is_refused(spoil, words):
    write_history(".", range(1, 20))
    spoil()
    with pytest.raises(SystemExit, match=words):
        analyse("history", ".", "--plot", "history.png")
