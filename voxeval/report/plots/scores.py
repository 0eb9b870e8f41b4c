"""Scores with their intervals: by model, and by slice."""

from collections.abc import Sequence

from matplotlib.axes import Axes
from matplotlib.figure import Figure

from voxeval.columns.group_names import counted_groups
from voxeval.errors import InputError, counted
from voxeval.report.plots.canvas import (
    BLUE,
    GREY,
    ORANGE,
    literal,
    model_named,
    most_lines,
    name_rows,
    new_figure,
)
from voxeval.report.wording import leaky_split
from voxeval.scoring.results import Evaluation
from voxeval.stats import Interval

_SLICES = 40


def leaderboard(result: Evaluation) -> Figure:
    """Each model's headline metric, beside what a leaky split would claim and the null model's.

    Parameters
    ----------
    result : Evaluation

    Returns
    -------
    matplotlib.figure.Figure

    Examples
    --------
    >>> leaderboard(result).savefig("plot.png")
    """
    ranks = result.leaderboard
    names = [literal(rank.model) + (" (worse)" if rank.supported else "") for rank in ranks]
    figure, axes = _dots(names, [rank.score for rank in ranks], result.task.headline)
    claims = {
        row: claim.value for row, rank in enumerate(ranks) if (claim := result.models[rank.model].inflated)
    }
    if claims:
        label = leaky_split(str(result.settings.inflated_split))
        axes.plot(list(claims.values()), list(claims), "D", color=ORANGE, fillstyle="none", label=label)
    axes.axvline(result.null_score, color=GREY, linestyle="--", label=f"null {result.task.headline}")
    groups = counted_groups(result.best.predictions, result.n_groups)
    axes.set_title(literal(f"{counted(result.n_clips, result.task.rows.noun)} in {groups}"))
    figure.legend(loc="outside lower center", ncols=3, frameon=False)
    return figure


def slices(result: Evaluation, column: str | None = None, *, model: str | None = None) -> Figure:
    """The headline metric by a column, weakest first.

    Parameters
    ----------
    result : Evaluation
    column : str, optional
        By default the first slice or group column.
    model : str, optional
        One of the result's models; the best by default.

    Returns
    -------
    matplotlib.figure.Figure

    Examples
    --------
    >>> slices(result, "speaker").savefig("plot.png")
    """
    name = model_named(result, model)
    card = result.models[name]
    if (column := column or next(iter(result.slice_columns), None)) is None:
        raise InputError("The result has no slices and no groups. Name a column to slice by.")
    parts, n_parts = card.slices(column, _SLICES)
    names = [
        f"{literal(value)} ({part.n_clips:,}){', not ranked' if part.is_reference else ''}"
        for value, part in parts.items()
    ]
    figure, axes = _dots(names, [part.score for part in parts.values()], result.task.headline)
    axes.axvline(card.headline.value, color=GREY, linestyle="--", label="all clips")
    cut = f": the weakest {len(parts)} of {n_parts:,}" if n_parts > len(parts) else ""
    axes.set(title=f"{literal(name)} by {literal(column)}{cut}", ylabel=f"{literal(column)} (clips)")
    figure.legend(loc="outside lower center", ncols=2, frameon=False)
    return figure


def _dots(names: Sequence[str], scores: Sequence[Interval], metric: str) -> tuple[Figure, Axes]:
    figure = new_figure(7.5, 1.7 + 0.26 * len(names) * most_lines(names))
    axes = figure.subplots()
    axes.plot([score.value for score in scores], range(len(scores)), "o", color=BLUE, label=metric)
    if spans := [(row, score.low, score.high) for row, score in enumerate(scores) if score.n_groups > 1]:
        axes.hlines(*zip(*spans, strict=True), color=BLUE)
    axes.set(xlim=(-0.02, 1.02), xlabel=f"{metric}, with its 95% interval over groups" if spans else metric)
    name_rows(axes, names)
    return figure, axes
