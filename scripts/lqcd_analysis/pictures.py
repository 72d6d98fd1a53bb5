"""The common look of the plots."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from matplotlib.axes import Axes
from matplotlib.figure import Figure


@contextmanager
def panels(path: Path, title: str, x_label: str, *y_labels: str) -> Iterator[list[Axes]]:
    """One above the other. The picture is saved at the end, with legends for what has a label."""
    figure = Figure(figsize=(7, 3.1 + 1.4 * len(y_labels)), layout="constrained")
    column = list(figure.subplots(len(y_labels), sharex=True, squeeze=False)[:, 0])
    yield column
    for axes, label in zip(column, y_labels, strict=True):
        axes.set_ylabel(label)
        axes.grid(alpha=0.25)
        if count := len(axes.get_legend_handles_labels()[1]):
            axes.legend(fontsize="small", ncols=1 + (count - 1) // 4)
    column[0].set_title(title, fontsize="medium", parse_math=False, wrap=True)
    column[-1].set_xlabel(x_label)
    figure.savefig(path, dpi=130)
