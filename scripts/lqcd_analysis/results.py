"""The numbered result files of an ensemble, in one directory or several."""

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import NamedTuple, TypeVar

import h5py
import numpy as np

from .chains import sort_into_chains
from .estimates import LEAST_SAMPLES, Numbers, Series, Weights, too_short
from .files import DamageError, numbered, opened, replica_folders
from .messages import AnalysisError, listed, notice
from .numbering import holes_and_steps, thinned
from .origins import Facts, Origin, origin_of, require_alike, require_one_ensemble
from .reweighting import Request, find_factors
from .thermalisation import KEEP, last_thermalising, say_left_out

# The values in a file and how they were measured, or None if it has none.
Reader = Callable[[h5py.File], tuple[Series, Facts] | None]
Found = TypeVar("Found")


class Selection(NamedTuple):
    skip: int | None = None  # the last number to leave out
    keep_thermalising: bool = False
    margin: int | None = None  # the time slices to leave out at an open boundary
    reweighting: Request | None = None

    def admits(self, number: int) -> bool:
        return self.skip is None or number > self.skip


class Sample(NamedTuple):
    numbers: Numbers
    values: Series  # [configuration, ...]
    facts: Facts  # of the first
    weights: Weights


class Results:
    """The files <kind>.<number>.h5, sorted into chains. Whatever is left out gets a notice."""

    def __init__(self, directories: Sequence[Path], kind: str, selection: Selection) -> None:
        self.name, self.kind, self.selection = listed(directories), kind, selection
        self.said: set[str] = set()
        self.damaged: set[Path] = set()
        self.origins = self._origins(self._paths(directories))
        require_one_ensemble(self.origins)
        self.chains = sort_into_chains(self.origins)
        if not selection.keep_thermalising:
            self._leave_out_thermalisation()
        for name in self.chains:
            self._check_numbers(name)
        self.factors = find_factors(selection.reweighting, self.origins)
        self.factor_of = {
            origin.path: factor
            for origin in self.origins
            if self.factors and (factor := self.factors.of(origin.number, origin.plaquette))
        }
        if self.factors:
            self._leave_out_unweighted()

    def _say(self, text: str) -> None:
        """Once, however many quantities are read."""
        if text not in self.said:
            self.said.add(text)
            notice(text)

    def _place(self, chain: str) -> str:
        return chain if len(self.chains) > 1 else self.name

    def _paths(self, directories: Sequence[Path]) -> dict[Path, int]:
        lack = f"no {self.kind}.*.h5 files"
        beyond = "" if self.selection.skip is None else f" beyond {self.selection.skip}"
        folders: dict[Path, tuple[Path, dict[Path, int]]] = {}
        for directory in directories:
            own = {f: numbered(f, self.kind) for f in (directory, *replica_folders(directory))}
            if not any(own.values()):
                online = directory / "online"
                hint = f"; a run's own are in {online}" if online.is_dir() else ""
                raise AnalysisError(f"{directory}: {lack}{hint}")
            folders |= {f.resolve(): (f, own[f]) for f in own if own[f] or f != directory}
        paths = {
            folder: {path: n for path, n in files.items() if self.selection.admits(n)}
            for folder, files in folders.values()
        }
        if not any(paths.values()):
            raise AnalysisError(f"{self.name}: {lack}{beyond}")
        for folder in (folder for folder in paths if not paths[folder]):
            notice(f"{folder}: {lack}{beyond}")
        return {path: n for files in paths.values() for path, n in files.items()}

    def _leave_out_damaged(self, path: Path, damage: DamageError) -> None:
        self.damaged.add(path)
        notice(f"{damage}, and is left out")

    def _require_sound(self, origins: Sequence[Origin]) -> None:
        if all(origin.path in self.damaged for origin in origins):
            raise AnalysisError(f"{self.name}: every {self.kind}.*.h5 file is damaged")

    def _origins(self, paths: dict[Path, int]) -> list[Origin]:
        origins = []
        for path, number in paths.items():
            try:
                with opened(path) as file:
                    origins.append(origin_of(path, file, number))
            except DamageError as damage:
                self._leave_out_damaged(path, damage)
        self._require_sound(origins)
        return origins

    def _leave_out_thermalisation(self) -> None:
        for name, chain in self.chains.items():
            last = last_thermalising(chain)
            self.chains[name] = [origin for origin in chain if origin.number > last]
            say_left_out(self._place(name), len(chain) - len(self.chains[name]), "results", last)
        self.chains = {name: chain for name, chain in self.chains.items() if chain}
        if not self.chains:
            raise AnalysisError(f"{self.name}: nothing is left after thermalising; see {KEEP}")
        kept = [origin for chain in self.chains.values() for origin in chain]
        unknown = sum(origin.thermalising is None for origin in kept if origin.source)
        if unknown and self.selection.skip is None:
            notice(
                f"{self.name}: {unknown} results do not say whether they were thermalising. They "
                "are used; a number after the directory leaves out all up to that one"
            )

    def _leave_out_unweighted(self) -> None:
        for name, chain in self.chains.items():
            self.chains[name] = [origin for origin in chain if origin.path in self.factor_of]
            if lacking := sorted({o.number for o in chain} - {o.number for o in self.chains[name]}):
                place = self._place(name)
                notice(f"{place}: left out for lack of reweighting factors: {listed(lacking)}")
        self.chains = {name: chain for name, chain in self.chains.items() if chain}
        if not self.chains:
            raise AnalysisError(f"{self.name}: none of its configurations has reweighting factors")

    def _check_numbers(self, name: str) -> None:
        chain = self.chains[name]
        numbers = {origin.number for origin in chain}
        holes, steps = holes_and_steps(sorted(numbers))
        missing = set(holes)
        for folder in {origin.path.parent for origin in chain}:
            done = numbered(folder, self.kind)
            begun = numbered(folder, "partial").values() if self.kind == "corr" else []
            missing |= set(filter(self.selection.admits, begun)) - set(done.values())
            missing -= {done[path] for path in self.damaged if path in done}
        if missing := missing - numbers:
            notice(f"{self._place(name)}: missing configurations: {listed(sorted(missing))}")
        if len(steps) > 1:
            notice(
                f"{self._place(name)}: the numbers have steps of {listed(steps)}. "
                "The errors allow for that"
            )

    def _read_file(self, path: Path, read: Callable[[h5py.File], Found]) -> Found | None:
        try:
            if path not in self.damaged:
                with opened(path) as file:
                    return read(file)
        except DamageError as damage:
            self._leave_out_damaged(path, damage)
        return None

    def peek(self, read: Callable[[h5py.File], Found]) -> list[Found]:
        """What the first and the last file have to offer, not counting those that have nothing."""
        paths = [origin.path for chain in self.chains.values() for origin in chain]
        ends = ((self._read_file(path, read) for path in order) for order in (paths, paths[::-1]))
        return [found for end in ends if (found := next(filter(None, end), None))]

    def extents(self) -> list[int]:
        known = [o.ensemble["extents"] for o in self.origins if "extents" in o.ensemble]
        if not known:
            raise AnalysisError(f"{self.name}: no file gives the extents of the lattice")
        return list(map(int, known[0].split("x")))

    def dimensions(self) -> int:
        known = (o.ensemble["extents"] for o in self.origins if "extents" in o.ensemble)
        return 4 - str(next(known, "")).split("x").count("1")

    def couplings(self) -> str:
        """Empty for the ensembles of other codes."""
        return next((origin.couplings for origin in self.origins if origin.couplings), "")

    def read(self, what: str, read: Reader) -> Sample:
        origins = [origin for chain in self.chains.values() for origin in chain]
        found = {o.path: got for o in origins if (got := self._read_file(o.path, read))}
        self._require_sound(origins)
        if not found:
            raise AnalysisError(f"{self.name}: no file has {what}")
        require_alike(((o, found[o.path][1]) for o in origins if o.path in found), "settings, in ")
        values = {path: got[0] for path, got in found.items()}
        used = {name: own for name in self.chains if (own := self._usable(name, what, values))}
        if not used:
            raise AnalysisError(f"{self.name}: {what} is not finite in any file")
        used = self._thinned(used)
        for name in too_short({name: list(own) for name, own in used.items()}):
            size = len(used.pop(name))
            self._say(f"{name} is left out: errors need {LEAST_SAMPLES} results, and it has {size}")
        paths = [path for own in used.values() for path in own.values()]
        numbers = {name: list(own) for name, own in used.items()}
        rows = np.array([values[path] for path in paths])
        return Sample(numbers, rows, found[paths[0]][1], self._weights(paths))

    def _weights(self, paths: Sequence[Path]) -> Weights:
        if not self.factors:
            return None
        weights = self.factors.weights([self.factor_of[path] for path in paths])
        self._say(self.factors.summary(weights))
        return weights

    def _thinned(self, used: dict[str, dict[int, Path]]) -> dict[str, dict[int, Path]]:
        kept = thinned({name: list(own) for name, own in used.items()})
        for name, own in used.items():
            if dropped := sorted(set(own) - set(kept[name])):
                self._say(
                    f"{self._place(name)}: {listed(dropped)} are left out, since they lie much "
                    "closer together than most results"
                )
        return {name: {n: own[n] for n in kept[name]} for name, own in used.items()}

    def _usable(self, name: str, what: str, values: dict[Path, Series]) -> dict[int, Path]:
        """One file for each of a chain's numbers."""
        place, chain = self._place(name), self.chains[name]
        present = [origin for origin in chain if origin.path in values]
        finite = [origin for origin in present if np.isfinite(values[origin.path]).all()]
        used: dict[int, Path] = {}
        twice = [o for o in finite if used.setdefault(o.number, o.path) != o.path]
        sound = {origin.number for origin in chain if origin.path not in self.damaged}
        if lacking := sorted(sound - {origin.number for origin in present}):
            notice(f"{place}: {what} is missing on the configurations {listed(lacking)}")
        if others := sorted({origin.number for origin in present} - set(used)):
            notice(f"{place}: {what} is not finite, and left out, on the numbers {listed(others)}")
        if twice:
            self._say(
                f"{len(twice)} files repeat a chain and number, and are left out: "
                f"{twice[0].path} repeats {used[twice[0].number]}"
            )
        return used
