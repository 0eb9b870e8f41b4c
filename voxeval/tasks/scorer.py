"""What every task's scorer does. Rows come as data frames with the standard column names."""

from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from copy import copy
from functools import cached_property
from typing import Any, NamedTuple, Self

import numpy as np
import pandas as pd

from voxeval.columns.reading import ScoreKind
from voxeval.errors import InputError, listing, refuse_unknown
from voxeval.metrics import ConfusionMatrix
from voxeval.metrics.inputs import Array
from voxeval.metrics.kinds import CalibrationFormula, LossFormula
from voxeval.metrics.labels import Labels, compact
from voxeval.metrics.metric import Metric
from voxeval.metrics.resolving import MetricLike, as_metric
from voxeval.metrics.undeclared import check_direction, check_input
from voxeval.stats import Comparison, Interval
from voxeval.stats.dispatch import jackknife_of
from voxeval.stats.intervals import interval_of
from voxeval.stats.jackknife import Jackknife
from voxeval.stats.null_models import versus_null
from voxeval.stats.outputs import ModelOutputs
from voxeval.tasks.parts import LabelHits, Parts, mean_by


class Grid(NamedTuple):
    """A table for a terminal, whose first ``n_names`` columns are names. A matrix has its diagonal marked."""

    header: Sequence[object]
    rows: Sequence[Sequence[object]]
    n_names: int = 1
    is_matrix: bool = False


class WrongRows(NamedTuple):
    """The rows with a mistake, and each one's margin. Of a row's several labels, ``faults`` names the worst."""

    rows: Array
    margins: Array
    faults: Sequence[str] | None = None


class Breakdown(ABC):
    """A task's own section of a result, such as the scores of each class."""

    @abstractmethod
    def to_dict(self) -> dict[str, Any]: ...

    @abstractmethod
    def details(self) -> Iterator[str | Grid]:
        """Give the sentences and tables of the long view."""

    def remarks(self) -> list[str]:
        """Give any sentences that the short view needs beside the model's weaknesses."""
        return []


class Scorer(ModelOutputs):
    """Labels and a model's outputs, encoded once, which then give any metric over groups.

    ``positive`` is the label that one-class metrics are of, unless a call names another.
    """

    headline: str

    def __init__(self, rows: pd.DataFrame, groups: Array, positive: str | None, source: str) -> None:
        self._all_rows, self._all_groups, self.source = rows, groups, source
        self._folds = pd.factorize(rows["fold"])[0] if "fold" in rows else None
        self.positions = np.arange(len(rows))
        self._names: list[str] = []  # of the classes or tags
        self._jackknives: dict[tuple[object, str | None], Jackknife] = {}
        self._versus_null: Comparison | None = None
        self.n_borrowed_rows = 0  # from outside a slice, to score it against
        self.only_class: str | None = None  # of a slice that has to borrow rows
        self.positive = None if positive is None else str(positive)
        self.stated_threshold: float | None = None
        self.score_kind: ScoreKind | None = None

    def as_read(self, threshold: float | None, score_kind: ScoreKind | None) -> Self:
        """Know the kind of the scores, and the threshold that made the predictions, if one did."""
        told = copy(self)
        told.stated_threshold, told.score_kind = threshold, score_kind
        return told

    def takes_log_odds(self, metric: Metric) -> bool:
        """Of logits, our metrics of ranks take the log-odds, which never saturate. Others get probabilities."""
        is_ours = (metric.formula or metric.tag_formula) is not None
        return (
            self.score_kind == "logit"
            and is_ours
            and not isinstance(metric.formula, LossFormula | CalibrationFormula)
        )

    def take(self, positions: Array) -> Self:
        """Score these rows alone."""
        part = copy(self)
        part.positions = self.positions[positions]
        part._forget_derived()
        return part

    def _forget_derived(self) -> None:
        """A copy must work out anew all that depends on its rows."""
        self._jackknives, self._versus_null = {}, None
        for name in [
            name for name in vars(self) if isinstance(getattr(type(self), name, None), cached_property)
        ]:
            delattr(self, name)

    def sliced(self, positions: Array) -> Self:
        """Score these rows as a slice, such as one device's."""
        return self.take(positions)

    def pooled(self) -> Self:
        """Rank the scores of all folds together."""
        whole = copy(self)
        whole._folds = None
        whole._forget_derived()
        return whole

    def ungrouped(self) -> Self:
        """Take the rows to be independent."""
        rows = self.take(np.arange(len(self)))
        rows._all_groups = np.arange(len(self._all_rows))
        return rows

    def __len__(self) -> int:
        return len(self.positions)

    @property
    def n_own_rows(self) -> int:
        return len(self) - self.n_borrowed_rows

    @property
    def rows(self) -> pd.DataFrame:
        return self._all_rows if len(self) == len(self._all_rows) else self._all_rows.iloc[self.positions]

    @property
    def groups(self) -> Array:
        return compact(Labels(self._all_groups[self.positions]))[0]

    @property
    def folds(self) -> Array | None:
        return None if self._folds is None else compact(Labels(self._folds[self.positions]))[0]

    def interval(self, metric: MetricLike, label: str | None = None) -> Interval:
        metric = as_metric(metric)
        return interval_of(self.jackknife(metric, label), metric.bounds)

    def value(self, metric: MetricLike) -> float:
        """Give a metric without its interval. In one group there is nothing to leave out, which is quick."""
        whole = self.ungrouped()
        whole._all_groups = np.zeros_like(whole._all_groups)
        return whole.jackknife(metric).value

    def jackknife(self, metric: MetricLike, label: str | None = None) -> Jackknife:
        """Score all labels or, with ``label``, that one against the rest."""
        metric = as_metric(metric)
        if label is None:
            label = self.positive if metric.pos_label is None else str(metric.pos_label)
        if (metric.key, label) not in self._jackknives:
            if self.kind != "ratings":  # which have neither labels nor scores
                self._check_label(label)
                check_input(metric)
            self._jackknives[metric.key, label] = jackknife_of(metric, self, label)
        return self._jackknives[metric.key, label]

    def _check_label(self, label: str | None) -> None:
        if label is not None:
            refuse_unknown("tag" if self.kind == "tags" else "class", [label], self._names, self.source)

    def higher_is_better(self, metric: MetricLike) -> bool:
        """Say which way a metric runs, where that decides a verdict. A direction that is only assumed is checked."""
        metric = as_metric(metric)
        if metric.is_signed:
            raise InputError(
                f"{metric} is best at 0, so it cannot be said to fall. Give it a min and a max instead."
            )
        if metric.is_direction_assumed:
            takes_scores = metric.needs_scores and self.kind != "ratings"
            check_direction(metric, None if takes_scores else self.predictions(self.positive)[0])
        return metric.higher_is_better

    def versus_null(self) -> Comparison:
        """Compare the model with the task's null model, on the headline metric."""
        if self._versus_null is None:  # it may take hundreds of permutations
            metric = as_metric(self.headline)
            self._versus_null = versus_null(metric, self.jackknife(metric), self, self.positive)
        return self._versus_null

    def versus_chance(self) -> Comparison:
        """Compare the model with chance, on the task's balanced metric."""
        return self.versus_null()

    @abstractmethod
    def null_test(self) -> tuple[str, Comparison]:
        """Test whether the model knows anything of the label, on a metric that imbalance cannot sway. Name it."""

    def watched_metrics(self) -> list[str]:
        """Name any metrics that a baseline watches unasked, as the headline metric ignores part of the outputs."""
        return []

    @abstractmethod
    def usual_metrics(self) -> list[str]:
        """Name the metrics that are shown unasked, of those that these outputs allow."""

    def losses(self) -> Array:
        """Return each row's loss, which is 0 where the model is right."""
        return 1 - self.hits()

    @abstractmethod
    def hits(self) -> Array:
        """Return how right the model is on each row, from 0 to 1."""

    @abstractmethod
    def label_hits(self) -> LabelHits:
        """Say which of the rows' true classes, tags or bands of ratings the model found."""

    def kept_labels(self, other: "Scorer", is_unchanged: Array) -> Array:
        """Mark the entries of ``label_hits`` that another model answers alike, given the rows that it does."""
        return is_unchanged

    def label_parts(self) -> list[Parts]:
        """Give the parts of each label. The first kind says best how well a label is found."""
        return [self.label_hits().by_label()]

    def group_parts(self) -> list[Parts]:
        """Give the parts of each group: all its rows, and its rows of one label."""
        groups = self.groups
        codes, shares, sizes = mean_by(groups, self.hits())
        whole = Parts("the share right for {group}", shares, sizes, groups=codes)
        return [whole, self.label_hits().by_group_and_label(groups)]

    @abstractmethod
    def margins(self) -> Array:
        """Return how sure the model was of each row's mistake; NaN where it gave no scores."""

    def wrong_rows(self, label: str | None = None) -> WrongRows:
        """Find all the mistakes or, with one of ``labels_with_mistakes``, those about that label."""
        rows = np.flatnonzero(self.losses())
        return WrongRows(rows, self.margins()[rows])

    def labels_with_mistakes(self) -> list[str]:
        """If a row may be wrong about several labels, name those that have mistakes, weakest first."""
        return []

    def support(self) -> dict[str, int]:
        """Count the rows of each class or tag that is true or predicted somewhere, if there are any."""
        return {}

    def confusion_matrix(self) -> ConfusionMatrix | None:
        """Count each pair of a true and a predicted class, if a row has one of each."""
        return None

    @abstractmethod
    def weaknesses(self, label: str | None = None) -> list[str]:
        """Say in a few sentences what pulls the score down."""

    @abstractmethod
    def breakdown(self) -> Breakdown: ...


def weakest_few(weakest_first: Sequence[str], n_labels: int) -> str:
    """Name up to three labels, and never all of several: the strongest is not among the weakest."""
    return listing(weakest_first[: min(3, max(1, n_labels - 1))])
