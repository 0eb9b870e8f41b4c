"""One model's results."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from voxeval.columns.cells import number_text
from voxeval.data.table import Stretch, Table
from voxeval.findings import Finding
from voxeval.metrics import Metric
from voxeval.metrics.registry import lookup
from voxeval.metrics.resolving import MetricLike, as_metrics
from voxeval.scoring.differences import as_shown, is_visible, shown_difference
from voxeval.scoring.scored import ScoredTable
from voxeval.scoring.slices import Slice, slices_of
from voxeval.scoring.upper_bound import is_upper_bound, upper_bound_finding
from voxeval.stats import Comparison, Interval
from voxeval.tasks.scorer import Breakdown, Scorer


class Mistake(NamedTuple):
    """``margin`` is how sure the model was; NaN without scores."""

    clip: str
    audio: Stretch
    label: str
    prediction: str
    margin: float

    @property
    def is_ranked(self) -> bool:
        return not np.isnan(self.margin)


@dataclass(frozen=True)
class Scorecard:
    """One model's results.

    Attributes
    ----------
    predictions : Table
        The rows that were scored.
    scorer : Scorer
        Its ``interval(metric)`` gives any other metric.
    metrics : dict
        An ``Interval`` for each metric, by name.
    breakdown
        The task's own section. For classification it has ``per_class`` and ``confusion``.
    versus_null : Comparison
        The headline metric against the null model's.
    null_test : (str, Comparison)
        The metric, and the test on it, that decide ``beats_null``.
    inflated : Interval or None
        The headline metric that a leaky split would have claimed.
    """

    predictions: Table
    scorer: Scorer
    metrics: dict[str, Interval]
    breakdown: Breakdown
    versus_null: Comparison
    null_test: tuple[str, Comparison]
    inflated: Interval | None = None

    @classmethod
    def of(
        cls, scored: ScoredTable, more: Sequence[Metric] = (), inflated: Interval | None = None
    ) -> "Scorecard":
        table, scorer = scored
        metrics = {each.name: scorer.interval(each) for each in as_metrics([*scorer.usual_metrics(), *more])}
        return cls(
            table, scorer, metrics, scorer.breakdown(), scorer.versus_null(), scorer.null_test(), inflated
        )

    @property
    def headline(self) -> Interval:
        return self.metrics[self.predictions.task.headline]

    @property
    def beats_null(self) -> bool:
        return self.null_test[1].low > 0 and not is_upper_bound(self.predictions, self.null_test[1])

    @property
    def leaky_change(self) -> float:
        """What the leaky split adds to the headline metric, as both are printed; 0 without one."""
        return shown_difference(self.inflated.value, self.headline.value) if self.inflated else 0.0

    @property
    def is_flattered(self) -> bool:
        """Whether the leaky split gives the better score. It need not."""
        is_rising = lookup(self.predictions.task.headline).higher_is_better
        return self.leaky_change > 0 if is_rising else self.leaky_change < 0

    def slices(
        self, column: str, limit: int | None = None, asked: Sequence[MetricLike] = ()
    ) -> tuple[dict[str, Slice], int]:
        """Score each value of a column, or only the weakest ones, weakest first. Also count the values."""
        parts = slices_of(ScoredTable(self.predictions, self.scorer), column)
        names = (
            list(parts)
            if limit is None
            else sorted(parts, key=lambda name: -parts[name].losses().mean())[:limit]
        )
        metric = self.predictions.task.headline
        others = [each for each in as_metrics(asked) if each.name != metric]
        shown = {
            name: Slice(
                part.n_own_rows,
                metric,
                part.interval(metric),
                {each.name: part.interval(each) for each in others},
            )
            for name, part in ((name, parts[name]) for name in names)
        }
        if limit is not None:
            sign = 1 if lookup(metric).higher_is_better else -1
            shown = dict(
                sorted(shown.items(), key=lambda item: np.nan_to_num(sign * item[1].score.value, nan=np.inf))
            )
        return shown, len(parts)

    def worst_mistakes(self, limit: int) -> list[Mistake]:
        """Return the mistakes of which the model was surest, then some of each common kind without scores.

        Those without scores cannot be ranked against the others, so up to half of the places are kept for them.
        """
        wrong = np.flatnonzero(self.scorer.losses())
        margins = self.scorer.margins()[wrong]
        kinds = self.predictions.rows.iloc[wrong].groupby(["label", "prediction"], observed=True)["label"]
        order = np.lexsort((-kinds.transform("size").to_numpy(int), kinds.cumcount(), -margins))
        ranked, unranked = order[~np.isnan(margins[order])], order[np.isnan(margins[order])]
        order = np.append(ranked[: limit - min(len(unranked), limit // 2)], unranked)[:limit]
        worst = self.predictions.take(wrong[order])
        cells = zip(
            number_text(worst.rows["label"]),
            number_text(worst.rows["prediction"]),
            margins[order].tolist(),
            strict=True,
        )
        return [Mistake(worst.clip_names[row], worst.stretch(row), *each) for row, each in enumerate(cells)]

    def to_dict(self) -> dict[str, Any]:
        return {
            "metrics": {name: interval.to_dict() for name, interval in self.metrics.items()},
            f"inflated_{self.predictions.task.headline}": self.inflated and self.inflated.to_dict(),
            "versus_null": self.versus_null.to_dict(),
            "null_test": {"metric": self.null_test[0], **self.null_test[1].to_dict()},
            **self.breakdown.to_dict(),
        }


def null_findings(name: str, null_test: tuple[str, Comparison], table: Table) -> Iterator[Finding]:
    metric, test = null_test
    if is_upper_bound(table, test):
        yield upper_bound_finding()
    if test.low > 0:
        return
    scores = f"{metric} {test.a:.3f} against {test.b:.3f}, difference {as_shown(test)}"
    message = f"{name} is not shown to beat {table.task.scoring.null_model}: {scores}."
    remedy = "Check the labels and the features."
    if test.difference > 0 and is_visible(test):
        remedy = "The gain may be real, but these groups are too few to show it. Score more of them."
    yield Finding(
        "no-better-than-null", "warning", message, remedy, evidence={"metric": metric, **test.to_dict()}
    )
