"""The shape that every task has. Rows come as data frames with the standard column names."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Iterator, Sequence
from copy import copy
from typing import Any, Literal, NamedTuple, Protocol, Self, TypeAlias

import numpy as np
import pandas as pd

from voxeval.errors import listing
from voxeval.findings import Finding, Place
from voxeval.metrics.inputs import Array
from voxeval.metrics.labels import Labels, compact
from voxeval.metrics.registry import lookup
from voxeval.stats import Comparison, Interval
from voxeval.stats.intervals import interval_of
from voxeval.stats.jackknife import Jackknife

SCORE_PREFIX = "score_"
_LUCKY_PAIRS = 5000  # enough for a share to within a point or so

OPTIMISTIC_COLUMN = (
    "optimistic_threshold"  # there if the predictions come from a threshold chosen on these rows
)

Locate: TypeAlias = Callable[[int | None, str | None], Place]
"""Gives the place of a row, by its number in the file, and of a column."""


class Breakdown(Protocol):
    """A task's own section of a result, such as the scores of each class."""

    def to_dict(self) -> dict[str, Any]: ...


class LabelShare(NamedTuple):
    """How well one label is found, from 0 to 1, and the rows and groups that have it."""

    value: float
    n_rows: int
    n_groups: int


class Scorer(ABC):
    """Labels and a model's outputs, encoded once, which then give any registered metric over groups.

    ``positive`` is the label that one-class metrics are of, unless a call names another.
    """

    def __init__(self, rows: pd.DataFrame, groups: Array, positive: str | None, source: str) -> None:
        self._all_rows, self._all_groups, self.source = rows, groups, source
        self._folds = pd.factorize(rows["fold"])[0] if "fold" in rows else None
        self.positions = np.arange(len(rows))
        self._jackknives: dict[tuple[str, str | None], Jackknife] = {}
        self.n_borrowed_rows = 0  # from outside a slice, to score it against
        self.positive = None if positive is None else str(positive)
        self.stated_threshold: float | None = None

    def decided_at(self, threshold: float | None) -> Self:
        """Know the threshold that made the predictions, if one did."""
        told = copy(self)
        told.stated_threshold = threshold
        return told

    def take(self, positions: Array) -> Self:
        """Score these rows alone."""
        part = copy(self)
        part.positions, part._jackknives = self.positions[positions], {}
        return part

    def sliced(self, positions: Array) -> Self:
        """Score these rows as a slice, such as one device's."""
        return self.take(positions)

    def pooled(self) -> Self:
        """Rank the scores of all folds together."""
        whole = copy(self)
        whole._folds, whole._jackknives = None, {}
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

    def interval(self, metric: str, label: str | None = None) -> Interval:
        return interval_of(self.jackknife(metric, label), lookup(metric).bounds)

    def jackknife(self, metric: str, label: str | None = None) -> Jackknife:
        """Score all labels or, with ``label``, that one against the rest."""
        if (metric, label) not in self._jackknives:
            self._jackknives[metric, label] = self._jackknife(metric, label)
        return self._jackknives[metric, label]

    @abstractmethod
    def _jackknife(self, metric: str, label: str | None) -> Jackknife: ...

    @abstractmethod
    def versus_null(self) -> Comparison:
        """Compare the model with the task's null model, on the headline metric."""

    def versus_chance(self) -> Comparison:
        """Compare the model with chance, on the task's balanced metric."""
        return self.versus_null()

    @abstractmethod
    def null_test(self) -> tuple[str, Comparison]:
        """Test whether the model knows anything of the label, on a metric that imbalance cannot sway. Name it."""

    @abstractmethod
    def score_metrics(self) -> list[str]:
        """Name the metrics of scores that a baseline watches unasked, as the headline metric ignores scores."""

    @abstractmethod
    def usual_metrics(self) -> list[str]:
        """Name the metrics that are shown unasked, of those that these outputs allow."""

    def losses(self) -> Array:
        """Return each row's loss, which is 0 where the model is right."""
        return 1 - self.hits()

    def hits(self) -> Array:
        """Return how right the model is on each row, from 0 to 1."""
        return self._hits_between(self.positions, self.positions)

    def lucky_share(self) -> float:
        """Return the mean of the hits that the outputs would have if they were shuffled among the rows."""
        random = np.random.default_rng(0)
        truth, outputs = random.choice(self.positions, (2, _LUCKY_PAIRS))
        return float(self._hits_between(truth, outputs).mean())

    @abstractmethod
    def _hits_between(self, truth: Array, outputs: Array) -> Array:
        """Judge the outputs at some positions, among all rows, by the labels at others."""

    @abstractmethod
    def label_shares(self) -> tuple[str, dict[str, LabelShare]]:
        """Name the measure of how well a label is found, and give it for each true label."""

    @abstractmethod
    def margins(self) -> Array:
        """Return how sure the model was of each row's mistake; NaN where it gave no scores."""

    @abstractmethod
    def support(self) -> dict[str, int]:
        """Count the rows of each label that is true or predicted somewhere."""

    @abstractmethod
    def weaknesses(self, label: str | None = None) -> list[str]:
        """Say in a few sentences what pulls the score down."""

    @abstractmethod
    def breakdown(self) -> Breakdown: ...


class Task(Protocol):
    """``headline`` ranks models, and ``companion`` is shown beside it. The rest are words for reports.

    A report's section for the task is the template, and the terminal view, of its ``name``.
    """

    name: str
    headline: str
    companion: str
    companion_title: str
    balanced_metric: str  # higher is better, and guessing the commonest label gains nothing
    null_model: str
    is_better: str
    is_unchanged: str
    margin_title: str  # heads the scorer's margins, by which the worst mistakes are ranked
    margin_meaning: str
    has_labels: bool  # whether there are classes or tags, each with a score of its own
    is_exclusive: bool  # whether a clip has exactly one of them
    estimator: Literal["classifier", "tagger", "regressor"]
    default_models: tuple[str, ...]
    scorer: Callable[[pd.DataFrame, Array, str | None, str], Scorer]

    def fits(self, rows: pd.DataFrame) -> bool:
        """Tell whether these labels, as they were written, can only be of this task."""

    def labels_in(self, rows: pd.DataFrame) -> list[str]:
        """Return the classes or tags that the rows have, sorted."""

    def in_words(self, cell: str) -> str:
        """Write a label or a prediction for a reader."""
        return cell

    def decided(self, rows: pd.DataFrame, positive: str | None, threshold: float | None) -> tuple[Any, str]:
        """Return the ``prediction`` that follows from the scores, and how, in words."""

    def best_threshold(self, rows: pd.DataFrame, positive: str | None) -> float:
        """Choose a threshold on these rows."""

    def harmonised(self, rows: pd.DataFrame, *, predicted: bool) -> pd.DataFrame:
        """Spell the labels and, if the rows are ``predicted``, the outputs in one way."""

    def failures(self, rows: pd.DataFrame, place: Locate, *, predicted: bool) -> Iterator[Finding]:
        """Say why the labels or the outputs cannot be used."""

    def doubts(self, rows: pd.DataFrame, place: Locate) -> Iterator[Finding]:
        """Report outputs that can be scored, but look as if they were written wrongly."""

    def strata(self, rows: pd.DataFrame) -> "pd.Series[str]":
        """Name each row's stratum, which splits and samples spread evenly."""

    def targets(self, rows: pd.DataFrame) -> Array:
        """Return what an estimator is fitted to."""

    def unlearnable(
        self, targets: Array, folds: Sequence[tuple[Array, Array]], place: Place
    ) -> list[Finding]:
        """Report held-out rows that their fold's training rows cannot teach. Raises if that is all of them."""

    def outputs(self, fitted: Any, features: Any, labels: Sequence[str]) -> dict[str, Array]:
        """Return a fitted estimator's columns for a predictions table. ``labels`` are those of all rows."""

    def indicators(self, rows: pd.DataFrame) -> pd.DataFrame:
        """Return the labels as numbers that can be averaged: a column for each class or tag, or the rating."""

    def guessed(self, means: pd.DataFrame, usual: Array) -> dict[str, Any]:
        """Turn each row's expected indicators into outputs. ``usual`` are those of its training rows."""

    def opposes(self, means: Array, usual: Array, indicators: Array) -> Array:
        """Mark the rows whose expected indicators point away from their own."""
        return np.asarray(np.vecdot(means - usual, indicators - usual) < 0)

    def credit(self, fitted: Any, features: Array, targets: Array) -> Array:
        """Return what each row adds to the headline metric, as smoothly as the estimator allows."""

    def voted(self, rows: pd.DataFrame, units: Array) -> dict[str, Array]:
        """Return the output columns with one value for each unit, such as a recording."""

    def unchanged(self, before: pd.DataFrame, after: pd.DataFrame) -> Array:
        """Mark the rows whose prediction a user would call the same, as ``is_unchanged`` says in words."""
        return np.asarray(before["prediction"] == after["prediction"].array, bool)


def score_columns(names: Iterable[str]) -> list[str]:
    return [name for name in names if name.startswith(SCORE_PREFIX)]


def scored_labels(names: Iterable[str]) -> list[str]:
    """Name the classes or tags that have a score column, in the columns' order."""
    return [name.removeprefix(SCORE_PREFIX) for name in score_columns(names)]


def weakest_few(weakest_first: Sequence[str], n_labels: int) -> str:
    """Name up to three labels, and never all of several: the strongest is not among the weakest."""
    return listing(weakest_first[: min(3, max(1, n_labels - 1))])


def are_probabilities(scores: Array) -> bool:
    return not ((scores < 0) | (scores > 1)).any()


def opposite_scores(scores: Array) -> Array:
    """Of two classes, one's scores rank the other in reverse."""
    return 1 - scores if are_probabilities(scores) else -scores
