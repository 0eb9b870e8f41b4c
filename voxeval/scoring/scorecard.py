"""One model's results."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np

from voxeval.columns.cells import number_text
from voxeval.columns.group_names import groups_in_words
from voxeval.columns.ordering import natural_key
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
from voxeval.stats.comparisons import NullTest, VersusNull
from voxeval.tasks.scorer import Breakdown, Scorer


class Mistake(NamedTuple):
    """``margin`` is how sure the model was; NaN without scores. Of several tags, ``fault`` is the wrong one."""

    clip: str
    audio: Stretch
    label: str
    prediction: str
    margin: float
    fault: str = ""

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
    versus_null : VersusNull
        The headline metric of the ``model`` against that of the ``null`` model.
    null_test : NullTest
        The ``metric``, and the ``comparison`` on it, that decide ``beats_null``.
    inflated : Interval or None
        The headline metric that a leaky split would have claimed.
    """

    predictions: Table
    scorer: Scorer
    metrics: dict[str, Interval]
    breakdown: Breakdown
    versus_null: VersusNull
    null_test: NullTest
    inflated: Interval | None = None
    bands: Mapping[str, Sequence[float]] = field(default_factory=dict)  # at which columns are cut into slices

    @classmethod
    def of(
        cls, scored: ScoredTable, more: Sequence[Metric] = (), inflated: Interval | None = None
    ) -> "Scorecard":
        table, scorer = scored
        metrics = {each.name: scorer.interval(each) for each in as_metrics([*scorer.usual_metrics(), *more])}
        metric, test = scorer.null_test()
        versus_null, null_test = VersusNull.of(scorer.versus_null()), NullTest(metric, VersusNull.of(test))
        return cls(table, scorer, metrics, scorer.breakdown(), versus_null, null_test, inflated)

    @property
    def headline(self) -> Interval:
        return self.metrics[self.predictions.task.headline]

    @property
    def beats_null(self) -> bool:
        return self.null_test.comparison.low > 0 and not is_upper_bound(
            self.predictions, self.null_test.comparison
        )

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
        self,
        column: str,
        limit: int | None = None,
        asked: Sequence[MetricLike] = (),
        *,
        by: str | None = None,
    ) -> tuple[dict[str, Slice], int]:
        """Score each value of a column, or only the weakest ones, weakest first. Also count the values.

        They are ranked ``by`` a metric, which is the headline one by default. A reference slice comes last.
        """
        parts = slices_of(ScoredTable(self.predictions, self.scorer), column, self.bands)
        metric = self.predictions.task.headline
        others = [each for each in as_metrics(asked) if each.name != metric]

        def is_reference(part: Scorer) -> bool:
            return part.n_borrowed_rows > 0 and len(part) == len(self.scorer)

        def strength(name: str) -> tuple[bool, float, object]:
            value = parts[name].value(by or metric) * (1 if lookup(by or metric).higher_is_better else -1)
            return is_reference(parts[name]), np.inf if np.isnan(value) else value, natural_key(name)

        names = list(parts) if limit is None else sorted(parts, key=strength)[:limit]
        shown = {
            name: Slice(
                part.n_own_rows,
                metric,
                part.interval(metric),
                {each.name: part.interval(each) for each in others},
                part.only_class,
                is_reference(part),
            )
            for name, part in ((name, parts[name]) for name in names)
        }
        return shown, len(parts)

    def worst_mistakes(self, limit: int, label: str | None = None) -> list[Mistake]:
        """Return the mistakes of which the model was surest, then some of each common kind without scores.

        Those without scores cannot be ranked against the others, so up to half of the places are kept for them.
        ``label`` keeps the mistakes about one tag.
        """
        wrong, margins, faults = self.scorer.wrong_rows(label)
        answers = self.predictions.rows[["label", "prediction"]].iloc[wrong]
        kinds = answers.groupby(["label", "prediction"], observed=True)["label"]
        order = np.lexsort((-kinds.transform("size").to_numpy(int), kinds.cumcount(), -margins))
        ranked, unranked = order[~np.isnan(margins[order])], order[np.isnan(margins[order])]
        order = np.append(ranked[: limit - min(len(unranked), limit // 2)], unranked)[:limit]
        worst = self.predictions.take(wrong[order])
        cells = zip(
            number_text(worst.rows["label"]),
            number_text(worst.rows["prediction"]),
            margins[order].tolist(),
            [faults[at] if faults else "" for at in order],
            strict=True,
        )
        return [Mistake(worst.clip_names[row], worst.stretch(row), *each) for row, each in enumerate(cells)]

    def to_dict(self) -> dict[str, Any]:
        return {
            "metrics": {name: interval.to_dict() for name, interval in self.metrics.items()},
            f"inflated_{self.predictions.task.headline}": self.inflated and self.inflated.to_dict(),
            "versus_null": self.versus_null.to_dict(),
            "null_test": {"metric": self.null_test.metric, **self.null_test.comparison.to_dict()},
            **self.breakdown.to_dict(),
        }


def null_findings(name: str, null_test: tuple[str, Comparison], table: Table) -> Iterator[Finding]:
    metric, test = null_test
    if is_upper_bound(table, test):
        yield upper_bound_finding()
    if test.low > 0:
        return
    scores = f"{metric} {test.a:.3f} against {test.b:.3f}, difference {as_shown(test)}"
    message = f"{name} is not significantly better than {table.task.scoring.null_model}: {scores}."
    remedy = "Check the labels and the features."
    if test.difference > 0 and is_visible(test):
        groups = groups_in_words(table, test.n_groups)
        remedy = f"The gain may be real, but there are too few {groups} to show it. Score more of them."
    yield Finding(
        "no-better-than-null", "warning", message, remedy, evidence={"metric": metric, **test.to_dict()}
    )
