"""Refusals and notices."""

import sys
from collections.abc import Sequence


class AnalysisError(Exception):
    """What the user must change."""


def notice(text: str) -> None:
    print(f"notice: {text}", file=sys.stderr)


def listed(items: Sequence[object]) -> str:
    shown = ", ".join(map(str, items[:20]))
    return shown if len(items) <= 20 else f"{shown} and {len(items) - 20} more"


def marked(text: str, flaw: str) -> str:
    """The mark comes last, and so moves no column."""
    return f"{text}  [{flaw}]" if flaw else text


def in_words(error: OSError) -> str:
    return f"{error.filename}: {error.strerror}" if error.filename else str(error)
