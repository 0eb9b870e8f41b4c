"""What all plots share. Users' text passes through ``literal``, so it is never read as mathematics."""

import io
import textwrap
from collections.abc import Sequence
from typing import Any

from matplotlib.axes import Axes
from matplotlib.figure import Figure

from voxeval.errors import printable, refuse_unknown
from voxeval.report.html.marks import COLOURS
from voxeval.scoring.results import Evaluation

BLUE, ORANGE, GREY = COLOURS[0], COLOURS[1], "#66717d"
_LONGEST, _LEGEND_ROWS = 40, 25


class _ShownFigure(Figure):
    def _repr_png_(self) -> bytes:
        """A notebook shows a plain figure only once pyplot has been loaded."""
        picture = io.BytesIO()
        self.savefig(picture, format="png")
        return picture.getvalue()


def new_figure(width: float, height: float) -> Figure:
    return _ShownFigure((width, height), layout="constrained")


def literal(value: object) -> str:
    """A long label is wrapped and never cut, as labels may differ only at their ends."""
    return textwrap.fill(printable(value), _LONGEST).replace("$", r"\$")


def most_lines(names: Sequence[str]) -> int:
    return max((name.count("\n") + 1 for name in names), default=1)


def text_inches(names: Sequence[str]) -> float:
    """Return about the width of the longest line."""
    return 0.07 * max((len(line) for name in names for line in name.splitlines()), default=0)


def name_rows(axes: Axes, names: Sequence[str]) -> None:
    """Name the rows from the top down."""
    axes.set_yticks(range(len(names)), names)
    axes.set_ylim(len(names) - 0.5, -0.5)
    axes.spines[["top", "right"]].set_visible(False)


def legend_beside(figure: Figure, handles: Sequence[Any], names: Sequence[str]) -> None:
    """Names are set afterwards, as matplotlib may skip one that starts with an underscore."""
    columns = -(-len(names) // max(_LEGEND_ROWS // most_lines(names), 1))
    figure.set_figwidth(figure.get_figwidth() + columns * (0.7 + text_inches(names)))
    legend = figure.legend(
        handles, ["name"] * len(names), loc="outside right upper", ncols=columns, frameon=False, fontsize=8
    )
    for text, name in zip(legend.get_texts(), names, strict=True):
        text.set_text(name)


def model_named(result: Evaluation, model: str | None) -> str:
    """Without a name, that is the best model."""
    name = result.leaderboard[0].model if model is None else model
    refuse_unknown("model", [name], result.models)
    return name
