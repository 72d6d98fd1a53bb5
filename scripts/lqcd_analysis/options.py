"""The commands and their options."""

import argparse
import math
import re
from itertools import permutations
from pathlib import Path
from typing import Any

from . import names, potential, ratios, scale, slices
from .reweighting import WITHOUT
from .thermalisation import KEEP

JOBS = {
    "history": "a run's means, and its plaquette, dH, topological charge and forces",
    "polyakov": "the Polyakov loop of a run, and its susceptibility",
    "pion": "the correlator of the pion, or of another pseudoscalar",
    "masses": "hadron masses from fits, and their effective masses",
    "gevp": "ground and excited states, from a matrix of smearings",
    "pcac": "the PCAC quark mass",
    "residual-mass": "the residual mass of each domain-wall quark",
    "decay": "the decay constant of a pseudoscalar",
    "ratio": "ratios of three- to two-point functions",
    "flow": "t0, w0 and the topological charge",
    "topology": "the topological susceptibility",
    "potential": "the static potential, r0 and the string tension",
    "condensate": "the chiral condensate and its susceptibility",
    "eigenvalues": "the spectral gap of the Dirac operator",
}
RANGE: dict[str, Any] = {"nargs": 2, "type": int, "metavar": ("FIRST", "LAST")}
FIRST = "the file's first by default"
SMEARING: dict[str, Any] = {"nargs": 2, "metavar": ("SOURCE", "SINK"), "help": FIRST}
DIRECTORIES: dict[str, Any] = {"type": Path, "action": "append", "default": [], "metavar": "DIR"}


def picture(text: str) -> Path:
    if Path(text).suffix.lower() not in (".png", ".pdf"):
        raise argparse.ArgumentTypeError("must end in .png or .pdf")
    return Path(text)


def archive(text: str) -> Path:
    if not text.endswith(".json.gz"):
        raise argparse.ArgumentTypeError("must end in .json.gz")
    return Path(text)


def image_data(text: str) -> Path:
    if Path(text).suffix != ".vti":
        raise argparse.ArgumentTypeError("must end in .vti")
    return Path(text)


def coordinate(text: str) -> tuple[str, int]:
    if not re.fullmatch(r"[xyzt]=[0-9]+", text):
        raise argparse.ArgumentTypeError("must be x, y, z or t with its value, as in t=3")
    return text[0], int(text[2:])


def positive(text: str) -> float:
    if not 0 < float(text) < float("inf"):
        raise argparse.ArgumentTypeError("must be greater than 0")
    return float(text)


def finite(text: str) -> float:
    if not math.isfinite(float(text)):
        raise argparse.ArgumentTypeError("must be finite")
    return float(text)


def rectangles(text: str) -> float:
    if not -10 <= float(text) < 0.25:
        raise argparse.ArgumentTypeError("must be from -10 to below 0.25")
    return float(text)


def distance(text: str) -> int:
    if int(text) < 1:
        raise argparse.ArgumentTypeError("must be at least 1")
    return int(text)


def add_reweighting(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--factors", **DIRECTORIES, help="has the reweighting factors; repeatable")
    parser.add_argument(
        "--reweight",
        action="append",
        default=[],
        metavar="NAME",
        help="applies this factor too, which changes a mass; repeatable",
    )
    parser.add_argument(WITHOUT, action="store_true", help="ignores regulators and signs")


def add_common(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("directories", nargs="+", metavar="directory", help="of one ensemble")
    parser.add_argument("skip", type=int, nargs="?", help="the last number to leave out")
    parser.add_argument(KEEP, action="store_true", help="uses thermalising trajectories too")
    parser.add_argument("--plot", type=picture, metavar="FILE", help="a .png or .pdf to write")
    parser.add_argument("--json", type=Path, metavar="FILE", help="writes the tables as JSON")
    parser.add_argument("--pyerrors", type=archive, metavar="FILE", help="a .json.gz for pyerrors")
    add_reweighting(parser)


def add_choice(parser: argparse.ArgumentParser, with_smearing: bool) -> None:
    """Which of a file's correlators are meant."""
    parser.add_argument("--quarks", nargs="+", metavar="NAME", help=f"one or two; {FIRST}")
    if with_smearing:
        parser.add_argument("--smearing", **SMEARING)
    parser.add_argument("--momentum", nargs=3, type=int, metavar="N", help=FIRST)


def add_scale(parser: argparse.ArgumentParser) -> None:
    either = parser.add_mutually_exclusive_group()
    either.add_argument("--flow", **DIRECTORIES, help="sets the scale by its t0; repeatable")
    either.add_argument("--spacing", type=positive, metavar="FM", help="sets the scale")


def add_length(parser: argparse.ArgumentParser, option: str, default: float) -> None:
    text = "its physical value; %(default)s by default"
    parser.add_argument(option, type=positive, default=default, metavar="FM", help=text)


def add_shared(of: dict[str, argparse.ArgumentParser]) -> None:
    fitted = ["masses", "gevp", "pcac", "decay"]
    for name in (*fitted, "pion", "ratio"):
        add_choice(of[name], with_smearing=name != "gevp")
    of["residual-mass"].add_argument("--smearing", **SMEARING)
    fitted.append("residual-mass")
    for name in fitted:
        add_scale(of[name])
    for name in (*fitted, "flow", "topology"):
        add_length(of[name], "--sqrt-t0", scale.SQRT_T0_FM)
    for name in (*fitted, "flow", "topology", "ratio", "condensate"):
        text = "to leave out at each open boundary; a quarter of T by default"
        of[name].add_argument("--margin", type=distance, metavar="SLICES", help=text)
    for name in ("pcac", "residual-mass", "decay", "potential"):
        of[name].add_argument("--fit", **RANGE, help="the times to fit")
    for name in ("pcac", "decay"):
        of[name].add_argument("--ca", type=finite, default=0.0, help="improves the axial current")
    for name in ("residual-mass", "condensate", "eigenvalues"):
        of[name].add_argument("--quarks", nargs="+", metavar="NAME", help="all by default")


def add_spectrum(masses: argparse.ArgumentParser, gevp: argparse.ArgumentParser) -> None:
    hadron: dict[str, Any] = {"choices": names.ALL, "metavar": "HADRON"}
    fits: dict[str, Any] = {"nargs": 3, "action": "append", "default": []}
    fits |= {"help": "the times to fit; repeatable"}
    masses.add_argument("--hadrons", nargs="+", **hadron, help=f"of {', '.join(names.ALL)}")
    masses.add_argument("--fit", **fits, metavar=("HADRON", "FIRST", "LAST"))
    masses.add_argument("--states", type=int, choices=(1, 2), default=1, help="1 by default")
    gevp.add_argument("--hadron", **hadron, default="pion", help="the pion by default")
    gevp.add_argument("--basis", nargs="+", metavar="SOURCE", help="smearings; all by default")
    gevp.add_argument("--reference", type=int, metavar="TIME", help="t0 of the GEVP; 2 by default")
    gevp.add_argument("--fit", **fits, type=int, metavar=("LEVEL", "FIRST", "LAST"))


def add_ratio(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--hadron", choices=ratios.TWO_POINT, help=FIRST)
    parser.add_argument("--current", metavar="NAME", help=f"such as GammaT or ConservedT; {FIRST}")
    parser.add_argument("--flavour", choices=ratios.FLAVOURS, help=f"in the proton; {FIRST}")
    parser.add_argument("--polarisation", choices=("none", "x", "y", "z"), help=FIRST)
    parser.add_argument("--transfer", nargs=3, type=int, metavar="N", help=FIRST)
    parser.add_argument("--separation", type=distance, metavar="SLICES", help="all by default")
    text = "the plateau's distance from source and sink; a third of the separation by default"
    parser.add_argument("--cut", type=distance, metavar="SLICES", help=text)


def add_gauge(topology: argparse.ArgumentParser, static: argparse.ArgumentParser) -> None:
    topology.add_argument("--time", type=positive, help="of the flow; the last by default")
    text = "of the correlation on an open lattice; half of the bulk by default"
    topology.add_argument("--reach", type=distance, metavar="SLICES", help=text)
    static.add_argument("--distances", **RANGE, help="that give the string tension")
    static.add_argument("--c1", type=rectangles, help="of the gauge action; the files' by default")
    add_length(static, "--r0", potential.R0_FM)


def add_slice(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("file", type=Path, help="a gauge.*.h5 with densities, or a prop.*.h5")
    parser.add_argument("--field", choices=slices.ARRAYS, help="the first that the file has")
    planes = ["".join(pair) for pair in permutations(slices.AXES, 2)]
    parser.add_argument(
        "--plane", choices=planes, metavar="AXES", help="to draw; the first two by default"
    )
    text = "coordinates, as in z=0 t=3; those of the largest value by default"
    parser.add_argument("--at", type=coordinate, nargs="+", default=[], metavar="X=N", help=text)
    parser.add_argument("--plot", type=picture, metavar="FILE", help="a .png or .pdf of the plane")
    text = "a .vti of the time slice, for ParaView"
    parser.add_argument("--vtk", type=image_data, metavar="FILE", help=text)


def make_parser() -> argparse.ArgumentParser:
    purpose = "Tables and plots, with errors, from the outputs of lqcd."
    parser = argparse.ArgumentParser(description=purpose)
    commands = parser.add_subparsers(dest="command", required=True)
    of = {name: commands.add_parser(name, help=job, description=job) for name, job in JOBS.items()}
    for own in of.values():
        add_common(own)
    add_shared(of)
    add_spectrum(of["masses"], of["gevp"])
    add_ratio(of["ratio"])
    add_gauge(of["topology"], of["potential"])
    of["history"].add_argument(
        "--flow", **DIRECTORIES, help="in place of the runs' own; repeatable"
    )
    of["decay"].add_argument("--za", type=positive, help="renormalises the axial current")
    job = "a slice of one file's action density, charge density or propagator"
    add_slice(commands.add_parser("slice", help=job, description=job))
    return parser
