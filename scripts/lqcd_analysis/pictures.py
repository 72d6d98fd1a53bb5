"""The common look of the plots. Legends lie above their panels, and so never hide data."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from .estimates import Numbers, Series

LEGEND_LETTERS = 12  # that fit into an inch


def finish(figure: Figure, cells: Sequence[Axes], title: str, path: Path, width: float) -> None:
    """Each panel is `width` inches wide."""
    for axes in cells:
        axes.grid(alpha=0.25)
        if labels := axes.get_legend_handles_labels()[1]:
            columns = max(1, int(LEGEND_LETTERS * width) // (max(map(len, labels)) + 6))
            place = {"loc": "lower left", "bbox_to_anchor": (0, 1), "borderaxespad": 0}
            axes.legend(fontsize="small", ncols=columns, frameon=False, **place)
    figure.suptitle(title, fontsize="medium", parse_math=False, wrap=True)
    figure.savefig(path, dpi=130)


@contextmanager
def panels(path: Path, title: str, x_label: str, *y_labels: str) -> Iterator[list[Axes]]:
    """One above the other. The picture is saved at the end, with legends for what has a label."""
    figure = Figure(figsize=(7, 3.1 + 1.6 * len(y_labels)), layout="constrained")
    column = list(figure.subplots(len(y_labels), sharex=True, squeeze=False)[:, 0])
    yield column
    for axes, label in zip(column, y_labels, strict=True):
        axes.set_ylabel(label)
    column[-1].set_xlabel(x_label)
    finish(figure, column, title, path, 7)


@contextmanager
def grid(path: Path, title: str, labels: Sequence[tuple[str, str]]) -> Iterator[list[Axes]]:
    """Two in a row, each with its own axes, which have these labels."""
    columns, rows = min(len(labels), 2), (len(labels) + 1) // 2
    size = (7, 4.5) if len(labels) == 1 else (10, 0.9 + 2.9 * rows)
    figure = Figure(figsize=size, layout="constrained")
    cells = [figure.add_subplot(rows, columns, k + 1) for k in range(len(labels))]
    yield cells
    for axes, (x_label, y_label) in zip(cells, labels, strict=True):
        axes.set(xlabel=x_label, ylabel=y_label)
    finish(figure, cells, title, path, size[0] / columns)


def draw_chains(axes: Axes, values: Series, numbers: Numbers) -> None:
    """The course of a value in each replica."""
    parts = np.split(values, np.cumsum([len(own) for own in numbers.values()])[:-1])
    for (chain, own), part in zip(numbers.items(), parts, strict=True):
        label = chain if len(numbers) > 1 else ""
        axes.plot(own, part, ".-", linewidth=0.6, markersize=3, label=label)
