"""Class by class: the confusion matrix, and each class's curves against the rest."""

from collections.abc import Sequence
from typing import Literal

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from voxeval.errors import InputError, refuse_unknown
from voxeval.report.html.marks import DISTINCT, mark
from voxeval.report.plots.canvas import (
    GREY,
    legend_beside,
    literal,
    model_named,
    most_lines,
    new_figure,
    text_inches,
)
from voxeval.scoring.results import Evaluation
from voxeval.tasks.classification.breakdown import ClassBreakdown

_NUMBERED_CLASSES, _NAMED_CLASSES = 20, 60


def confusion_matrix(result: Evaluation, *, model: str | None = None) -> Figure:
    """True classes in rows and predicted ones in columns, shaded by the share of the row.

    Parameters
    ----------
    result : Evaluation
    model : str, optional
        One of the result's models; the best by default.

    Returns
    -------
    matplotlib.figure.Figure

    Examples
    --------
    >>> confusion_matrix(result).savefig("plot.png")
    """
    name = model_named(result, model)
    breakdown = _of_classes(result, name)
    counts, names = breakdown.counts(), [literal(label) for label in breakdown.labels]
    shares = counts / np.maximum(counts.sum(axis=1, keepdims=True), 1)
    side = min(3.5 + 0.3 * len(names), 11) + 0.15 * min(len(names), _NAMED_CLASSES) * (most_lines(names) - 1)
    side += text_inches(names)
    figure = new_figure(side + 1, side)
    axes = figure.subplots()
    figure.colorbar(axes.imshow(shares, cmap="Blues", vmin=0, vmax=1), label="share of the row", shrink=0.7)
    axes.set(title=literal(name), xlabel="predicted", ylabel="true")
    if len(names) <= _NAMED_CLASSES:
        size = 10 if len(names) <= _NUMBERED_CLASSES else 7
        is_flat = len(names) <= 3 and text_inches(names) < 1
        axes.set_xticks(range(len(names)), names, rotation=0 if is_flat else 90, fontsize=size)
        axes.set_yticks(range(len(names)), names, fontsize=size)
    if len(names) <= _NUMBERED_CLASSES:
        for (row, column), count in np.ndenumerate(counts):
            colour = "white" if shares[row, column] > 0.55 else "black"
            axes.text(column, row, f"{count:,}", ha="center", va="center", color=colour, fontsize=9)
    return figure


def roc_curves(
    result: Evaluation, *, model: str | None = None, labels: Sequence[str] | None = None
) -> Figure:
    """The ROC curve of each class, with its area in the legend.

    Parameters
    ----------
    result : Evaluation
    model : str, optional
        One of the result's models; the best by default.
    labels : list of str, optional
        The classes to draw; all by default.

    Returns
    -------
    matplotlib.figure.Figure

    Examples
    --------
    >>> roc_curves(result).savefig("plot.png")
    """
    figure, axes = _curves(result, model, labels, "roc")
    axes.plot([0, 1], [0, 1], "--", color=GREY, linewidth=1)
    axes.set(xlabel="false positive rate", ylabel="true positive rate")
    return figure


def precision_recall_curves(
    result: Evaluation, *, model: str | None = None, labels: Sequence[str] | None = None
) -> Figure:
    """The precision-recall curve of each class, with its average precision in the legend.

    Parameters
    ----------
    result : Evaluation
    model : str, optional
        One of the result's models; the best by default.
    labels : list of str, optional
        The classes to draw; all by default.

    Returns
    -------
    matplotlib.figure.Figure

    Examples
    --------
    >>> precision_recall_curves(result).savefig("plot.png")
    """
    figure, axes = _curves(result, model, labels, "precision_recall")
    axes.set(xlabel="recall", ylabel="precision")
    return figure


def _curves(
    result: Evaluation,
    model: str | None,
    labels: Sequence[str] | None,
    kind: Literal["roc", "precision_recall"],
) -> tuple[Figure, Axes]:
    name = model_named(result, model)
    breakdown = _of_classes(result, name)
    chosen = [labels] if isinstance(labels, str) else [str(label) for label in labels or ()]
    refuse_unknown("class", chosen, breakdown.per_class)
    curves = breakdown.curves(chosen or breakdown.weakest(DISTINCT))
    if not curves or len(curves) < len(set(chosen)):
        raise InputError("A class's curve takes its score_<class> column, and clips both in and outside it.")
    figure = new_figure(5.2, 5)
    axes = figure.subplots()
    names = []
    for position, (label, both) in enumerate(curves.items()):
        (x, y, area), own = getattr(both, kind), mark(position)
        filling: Literal["full", "none"] = "full" if own.filled else "none"
        axes.plot(x, y, color=own.colour, marker=own.symbol, fillstyle=filling, markevery=0.2, markersize=5)
        names.append(f"{literal(label)} ({area:.3f})")
    legend_beside(figure, list(axes.lines), names)
    axes.set(xlim=(-0.02, 1.02), ylim=(-0.02, 1.02), title=f"{literal(name)}: each class against the rest")
    return figure, axes


def _of_classes(result: Evaluation, name: str) -> ClassBreakdown:
    if not isinstance(breakdown := result.models[name].breakdown, ClassBreakdown):
        raise InputError(
            f"This plot is of classes, and the task is {result.task.name}. The HTML report has its plots."
        )
    return breakdown
