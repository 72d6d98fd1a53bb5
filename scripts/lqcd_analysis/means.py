"""The table of means, errors and autocorrelation times that several commands print."""

from collections.abc import Mapping

import pyerrors as pe

from . import estimates
from .estimates import Numbers
from .findings import Findings, entry
from .messages import marked


def print_means(
    values: Mapping[str, pe.Obs], numbers: Numbers, marks: Mapping[str, str] | None = None
) -> Findings:
    means = {name: entry(value, numbers) for name, value in values.items()}
    estimates.voice_doubts(values)
    print(f"{'':16} {'mean':>12} {'error':>12} {'tau':>6}")
    for name, mean in means.items():
        row = f"{name:16} {mean.value:12.6g} {mean.error:12.3g} {mean.tau:6.1f}"
        print(marked(row, (marks or {}).get(name, "")))
    found = {"configurations": estimates.count(numbers), "means": means}
    return found | ({"marks": dict(marks)} if marks else {})
