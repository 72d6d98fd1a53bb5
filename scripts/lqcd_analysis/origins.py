"""What a file says of where it came from, and the refusal of mixtures."""

import os
import re
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import h5py

from .messages import AnalysisError

Facts = dict[str, Any]  # files must agree in each that they both have


class Origin(NamedTuple):
    """What is unknown is empty, or None."""

    path: Path
    number: int
    replica: str  # with its seed
    thermalising: bool | None
    source: str  # the gauge file's path, with * for the number
    plaquette: float | None
    couplings: str
    ensemble: Facts


def couplings_in(settings: str) -> list[str]:
    keys = "beta|c1|flavours|kappa|mu|csw|mass|u0|boundary"
    others = r'links = "\w*"|paths = \([^)]*|stout = \{[^}]*|clover = "exponential"'
    return re.findall(rf"\b(?:(?:{keys}) = [^;]*|{others})", settings)


def run_settings(settings: str) -> dict[str, int]:
    """The whole numbers of the group hmc or heatbath, which only a run's own files have."""
    group = re.search(r"^(?:hmc|heatbath) = .*", settings, re.M)
    pairs = re.findall(r"(\w+) = (-?\d+)L?;", group[0] if group else "")
    return {key: int(value) for key, value in pairs}


def colours_of(file: h5py.File) -> int:
    """Files without the attribute are all SU(3)."""
    return int(dict(file.attrs).get("colours", 3))


def in_four_directions(size: list[str]) -> list[str]:
    """A lattice of two or three dimensions has the extent 1 in the directions that it lacks."""
    return [*size[:-1], *["1"] * (4 - len(size)), size[-1]]


def extents_in(attributes: dict[str, Any]) -> str | None:
    if "extents" in attributes:
        return "x".join(map(str, attributes["extents"]))
    size = re.search(r"^lattice = .*\bsize = \[(.*?)\]", attributes.get("settings", ""), re.M)
    stamp = re.match(r"\d+x\d+x\d+x\d+", attributes.get("configuration_stamp", ""))
    return (
        "x".join(in_four_directions(size[1].split(", "))) if size else stamp[0] if stamp else None
    )


def ensemble_of(file: h5py.File) -> Facts:
    attributes = dict(file.attrs)
    settings = attributes.get("settings", "")
    is_of_run = bool(run_settings(settings))
    # A history does not have the attribute `colours`.
    colours = re.search(r"\bcolours = (\d+)", settings) if is_of_run else None
    facts = {
        "extents": extents_in(attributes),
        "groups": f"SU({colours[1] if colours else colours_of(file)})",
        "ensembles": attributes.get("ensemble"),
        "couplings": "; ".join(couplings_in(settings)) if is_of_run else None,
    }
    return {key: fact for key, fact in facts.items() if fact}


def source_of(configuration: str, number: int) -> str:
    """The same for all gauge files of one run, or of one series of another code."""
    folder, name = os.path.split(os.path.relpath(configuration))
    if re.fullmatch(r"(conf|checkpoint)\.\d+\.h5", name):
        return os.path.join(folder, "conf.*.h5")
    parts = re.fullmatch(rf"(.*\D|)0*{number}(\D.*|)", name)
    return os.path.join(folder, f"{parts[1]}*{parts[2]}" if parts else "*")


def replica_in(attributes: dict[str, Any], run: dict[str, int]) -> str:
    replica = attributes.get("replica", run.get("replica", 0 if "seed" in run else None))
    seed = attributes.get("replica_seed", run.get("seed"))
    if replica is None:
        return ""
    return f"replica {replica}" + ("" if seed is None else f" (seed {seed})")


def origin_of(path: Path, file: h5py.File, number_in_name: int = 0) -> Origin:
    """A run's older files have only their settings to go by."""
    attributes = dict(file.attrs)
    run = run_settings(attributes.get("settings", ""))
    number = int(attributes.get("number", number_in_name))
    by_settings = number <= run["thermalise"] if "thermalise" in run else None
    thermalising = attributes.get("thermalising", by_settings)
    beside_online = str(path.resolve().parent.parent / "conf.0.h5") if run else ""
    configuration = attributes.get("configuration", beside_online)
    return Origin(
        path,
        number,
        replica_in(attributes, run),
        None if thermalising is None else bool(thermalising),
        source_of(configuration, number) if configuration else "",
        attributes.get("plaquette"),
        " ".join(attributes.get("couplings", "").split()),
        ensemble_of(file),
    )


def require_alike(files: Iterable[tuple[Origin, Facts]], prefix: str = "") -> None:
    first: dict[str, tuple[Origin, Any]] = {}
    for origin, facts in files:
        for key, fact in facts.items():
            other, expected = first.setdefault(key, (origin, fact))
            if fact != expected:
                raise AnalysisError(
                    f"{other.path} and {origin.path} come from different {prefix}{key}: "
                    f"{expected} against {fact}"
                    + "".join(
                        f"\n  {one.path}: {one.couplings}"
                        for one in (other, origin)
                        if one.couplings != "" and other.couplings != origin.couplings
                    )
                )


def require_one_ensemble(origins: Sequence[Origin]) -> None:
    """Where all name their ensemble, it does not matter how their settings spell it."""
    ignored = "couplings" if all("ensembles" in origin.ensemble for origin in origins) else None
    require_alike(
        (origin, {key: fact for key, fact in origin.ensemble.items() if key != ignored})
        for origin in origins
    )
