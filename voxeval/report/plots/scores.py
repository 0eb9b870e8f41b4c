"""Accuracies with their intervals: by model, and by slice."""

from collections.abc import Sequence

from matplotlib.axes import Axes
from matplotlib.figure import Figure

from voxeval.errors import InputError, counted
from voxeval.models import diagnosis
from voxeval.models.results import Evaluation
from voxeval.report.plots.canvas import BLUE, GREY, ORANGE, literal, name_rows, new_figure
from voxeval.stats import Interval

_SLICES = 40


def leaderboard(result: Evaluation) -> Figure:
    """Each model's accuracy, beside what a leaky split would claim and the null accuracy."""
    ranks = result.leaderboard
    names = [literal(rank.model) + " (worse)" * rank.supported for rank in ranks]
    figure, axes = _dots(names, [rank.accuracy for rank in ranks])
    claims = {
        row: claim.value for row, rank in enumerate(ranks) if (claim := result.models[rank.model].inflated)
    }
    if claims:
        label = f"inflated: {result.settings['inflated_split']}"
        axes.plot(list(claims.values()), list(claims), "D", color=ORANGE, fillstyle="none", label=label)
    axes.axvline(result.null_accuracy, color=GREY, linestyle="--", label="null accuracy")
    axes.set_title(f"{counted(result.n_clips, 'clip')} in {counted(result.n_groups, 'group')}")
    figure.legend(loc="outside lower center", ncols=3, frameon=False)
    return figure


def slices(result: Evaluation, column: str | None = None, *, model: str | None = None) -> Figure:
    """Accuracy by a column, weakest first. By default that is the first slice or group column."""
    name = diagnosis.model_named(result, model)
    card = result.models[name]
    if (column := column or next(iter(diagnosis.slice_columns(result)), None)) is None:
        raise InputError("The result has no slices and no groups. Name a column to slice by.")
    parts, n_parts = diagnosis.weakest_slices(card, column, _SLICES)
    names = [f"{literal(value)} ({part.n_clips:,})" for value, part in parts.items()]
    figure, axes = _dots(names, [part.accuracy for part in parts.values()])
    axes.axvline(card.metrics["accuracy"].value, color=GREY, linestyle="--", label="all clips")
    cut = f": the weakest {len(parts)} of {n_parts:,}" if n_parts > len(parts) else ""
    axes.set(title=f"{literal(name)} by {literal(column)}{cut}", ylabel=f"{literal(column)} (clips)")
    figure.legend(loc="outside lower center", ncols=2, frameon=False)
    return figure


def _dots(names: Sequence[str], scores: Sequence[Interval]) -> tuple[Figure, Axes]:
    figure = new_figure(7.5, 1.7 + 0.26 * len(names))
    axes = figure.subplots()
    axes.plot([score.value for score in scores], range(len(scores)), "o", color=BLUE, label="accuracy")
    if spans := [(row, score.low, score.high) for row, score in enumerate(scores) if score.n_groups > 1]:
        axes.hlines(*zip(*spans, strict=True), color=BLUE)
    axes.set(xlim=(-0.02, 1.02), xlabel="accuracy" + ", with its 95% interval over groups" * bool(spans))
    name_rows(axes, names)
    return figure, axes
