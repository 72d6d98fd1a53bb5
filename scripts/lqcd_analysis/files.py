"""Reading HDF5 files, so that an error of the operating system is never taken for damage."""

import errno
import os
import re
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import h5py

from .messages import AnalysisError


class DamageError(AnalysisError):
    """The bytes could be read, but are not what the program writes."""


@contextmanager
def opened(path: Path) -> Iterator[h5py.File]:
    """Raises OSError or DamageError, also for what goes wrong within the block. h5py has many
    classes for either, but HDF5's message has the errno of a system call that failed."""
    try:
        with h5py.File(path) as file:
            yield file
    except (OSError, LookupError, RuntimeError, TypeError, ValueError, OverflowError) as cause:
        quoted = re.search(r"errno = (\d+)", str(cause))
        code = int(quoted[1]) if quoted else getattr(cause, "errno", None)
        if code == errno.EWOULDBLOCK or "already open for write" in str(cause):
            raise OSError(
                f"{path}: another program has it open for writing, or left it so"
            ) from None
        if code:
            raise OSError(code, os.strerror(code), str(path)) from cause
        raise DamageError(f"{path} is damaged ({cause})") from cause


def member(group: h5py.Group, name: str, default: Any) -> Any:
    """h5py's `get`, `items` and `values` would hide that a member cannot be read."""
    return group[name] if name in group else default  # noqa: SIM401


def replica_folders(directory: Path) -> list[Path]:
    pattern = r"replica-?\d+(\.seed-?\d+)?"
    return sorted(path for path in directory.iterdir() if re.fullmatch(pattern, path.name))


def numbered(folder: Path, kind: str) -> dict[Path, int]:
    """The files <kind>.<number>.h5"""
    matches = {path: re.fullmatch(rf"{kind}\.(\d+)\.h5", path.name) for path in folder.iterdir()}
    return {path: int(match[1]) for path, match in sorted(matches.items()) if match}
