"""The features: where the clips lie, how kernels would divide them, and which ones a model uses."""

from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from voxeval.errors import InputError
from voxeval.metrics.inputs import Array
from voxeval.report.html.marks import DISTINCT, mark
from voxeval.report.plots.canvas import legend_beside, literal, model_named, most_lines, name_rows, new_figure
from voxeval.scoring.projection import Categories
from voxeval.scoring.results import Evaluation

_FAMILIES, _PROFILES = 30, 4
_MEASURES = {
    "together": "lost, shuffled together",
    "permutation": "lost one by one, summed",
    "trees": "share in the trees",
}


def tsne_map(result: Evaluation, by: str = "label") -> Figure:
    """A t-SNE map of a sample of the clips.

    Parameters
    ----------
    result : Evaluation
    by : str
        The column that marks the points, such as ``label`` or ``speaker``.

    Returns
    -------
    matplotlib.figure.Figure

    Examples
    --------
    >>> tsne_map(result, by="speaker").savefig("plot.png")
    """
    embedding = result.projections.map
    categories = embedding.by(by, DISTINCT)
    figure = new_figure(6.5, 5.5)
    axes = figure.subplots()
    axes.set_title(f"t-SNE of {len(embedding.points):,} clips, by {literal(by)}")
    legend_beside(figure, _scatter(axes, embedding.points, categories), list(map(literal, categories.names)))
    return figure


def decision_boundaries(result: Evaluation) -> Figure:
    """How three SVC kernels divide two principal components. These are not the models that were scored.

    Parameters
    ----------
    result : Evaluation

    Returns
    -------
    matplotlib.figure.Figure

    Examples
    --------
    >>> decision_boundaries(result).savefig("plot.png")
    """
    points, classes, regions, variance_kept, _ = result.projections.boundaries
    figure = new_figure(11, 4.2)
    for axes, (kernel, grid) in zip(figure.subplots(1, len(regions)), regions.items(), strict=True):
        for code in np.unique(grid).tolist():
            inside, square = (grid == code).astype(float), {"extent": (0, 1, 0, 1), "origin": "lower"}
            axes.contourf(inside, [0.5, 1.5], colors=[mark(code).colour], alpha=0.17, **square)
            if not inside.all():
                axes.contour(inside, [0.5], colors="black", linewidths=0.7, **square)
        handles = _scatter(axes, points, classes)
        axes.set_title(kernel)
    figure.supxlabel(f"Illustration only: two principal components, with {variance_kept:.0%} of the variance")
    legend_beside(figure, handles, list(map(literal, classes.names)))
    return figure


def _scatter(axes: Axes, points: Array, categories: Categories) -> list[Any]:
    handles = []
    for code in range(len(categories.names)):
        own, (x, y) = mark(code), points[categories.codes == code].T
        face = own.colour if own.filled else "none"
        handles.append(axes.scatter(x, y, 20, marker=own.symbol, facecolors=face, edgecolors=own.colour))
    axes.set(xlim=(0, 1), ylim=(0, 1), xticks=[], yticks=[])
    return handles


def importance(result: Evaluation, *, model: str | None = None) -> Figure:
    """Each family's importance. A few families, as of log-mel summaries, are also shown feature by feature.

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
    >>> importance(result).savefig("plot.png")
    """
    name = model_named(result, model)
    if name not in result.importance:
        raise InputError("The result holds no importance. Evaluate with importance=True.")
    own = result.importance[name]
    families = dict(list(own.families.items())[:_FAMILIES])
    profiles = own.profiles
    heights = [1.2 + 0.3 * len(families) * most_lines(list(map(literal, families)))]
    if len(families) <= _PROFILES:
        heights.append(2.6)
    figure = new_figure(10, sum(heights))
    figure.suptitle(f"What {literal(name)} uses, by the {result.task.headline} lost")
    rows = figure.add_gridspec(len(heights), 1, height_ratios=heights)
    colours = [mark(position if len(heights) > 1 else 0).colour for position in range(len(families))]
    measures = [measure for measure in _MEASURES if measure != "trees" or own.trees]
    panels = rows[0].subgridspec(1, len(measures)).subplots(sharey=True, squeeze=False)[0]
    for axes, measure in zip(panels, measures, strict=True):
        values = [getattr(family, measure) for family in families.values()]
        axes.bar_label(axes.barh(range(len(values)), values, color=colours), fmt="%.3f", padding=3)
        axes.set(xlabel=_MEASURES[measure], xmargin=0.45)
        axes.locator_params("x", nbins=4)
        name_rows(axes, [f"{literal(family)} ({len(profiles[family])})" for family in families])
    if len(heights) > 1:
        panels = rows[1].subgridspec(1, len(families)).subplots(sharey=True, squeeze=False)[0]
        for axes, (family, values), colour in zip(panels, profiles.items(), colours, strict=True):
            axes.stairs(values, np.arange(len(values) + 1) + 0.5, fill=True, color=colour)
            axes.set_xlabel(f"{literal(family)}, feature by feature")
        panels[0].set_ylabel(_MEASURES["trees"] if own.trees else f"{result.task.headline} lost")
    return figure
