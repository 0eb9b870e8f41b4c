"""A task, and the parts that it is made of. Rows come as data frames with the standard column names."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import dataclass
from typing import Any, Literal, NamedTuple

import numpy as np
import pandas as pd
from scipy.special import expit

from voxeval.columns.sheet import AnySheet, Sheet
from voxeval.columns.standard import TEST_COLUMN
from voxeval.errors import InputError, option
from voxeval.findings import Finding, Place
from voxeval.metrics.inputs import Array
from voxeval.tasks.faults import Mutator
from voxeval.tasks.reviewer import Reviewer
from voxeval.tasks.scorer import Scorer
from voxeval.tasks.simulator import Simulator


class RowShape(NamedTuple):
    """What one row stands for, which ``noun`` says in a word.

    A row that ``is_pair`` names a second clip, in the column ``test``, which has ``test_speaker`` and the like. A row
    that ``is_recording`` holds all the events of one, which a table may also list one a row.
    """

    noun: str = "clip"
    is_pair: bool = False
    is_recording: bool = False

    @property
    def key(self) -> tuple[str, ...]:
        """The columns that tell rows apart, of which a table may lack all but the first."""
        return ("path", *([TEST_COLUMN] if self.is_pair else []), "start", "end")


ONE_CLIP = RowShape()


class Hints(NamedTuple):
    """What the options say of a table, before its task is known."""

    has_outputs: bool = False
    scores: str | None = None  # their column, or a pattern in which * is the class
    has_threshold: bool = False


class Target(ABC):
    """What the labels are."""

    placeholders = frozenset({"", "?"})  # may stand in every label of a part whose labels are withheld
    markers: frozenset[str] = frozenset()  # never a label, even in a single row
    separator: str | None = None  # between the names in one cell, if it may hold several
    needs_every_label = False  # whether a validation set must have each label that was trained on

    @abstractmethod
    def fits(self, sheet: Sheet, hints: Hints) -> bool:
        """Tell whether the table, as it was written, can be of this task. If its cells leave that open, ask."""

    @abstractmethod
    def read(self, sheet: AnySheet) -> AnySheet:
        """Bring the labels, as they were written, to the ``label`` column."""

    def harmonised(self, sheet: AnySheet) -> AnySheet:
        """Bring any new predictions to the form of the labels, and give both their new names. It is safe to repeat."""
        if sheet.reading.new_names:
            raise InputError(
                f"{sheet.name}: these labels have no names, so {option('map')} has no effect. Leave it out."
            )
        return sheet

    @abstractmethod
    def typed(self, rows: pd.DataFrame, columns: Sequence[str]) -> pd.DataFrame:
        """Give these columns of labels their type, and one spelling."""

    @abstractmethod
    def strata(self, rows: pd.DataFrame) -> "pd.Series[str]":
        """Name each row's stratum, which splits and samples spread evenly."""

    def names(self, rows: pd.DataFrame) -> list[str]:
        """Return the classes or tags that the rows have, sorted. Other labels have no names."""
        return []

    def without(self, rows: pd.DataFrame, names: Collection[str]) -> pd.DataFrame:
        """Return the labels and outputs as they were before these names came in, if a row may have several."""
        return rows

    def advice_if_empty(self) -> str:
        """Say what else an empty label or prediction may mean."""
        return ""

    def in_words(self, cell: str) -> str:
        """Write a label or a prediction for a reader."""
        return cell


class Outputs(ABC):
    """What a model gives. ``unchanged_if`` says in words when two predictions count as the same."""

    unchanged_if: str

    @abstractmethod
    def decode(self, sheet: AnySheet, scores: str | None) -> AnySheet:
        """Bring the outputs, as the model wrote them, to the standard columns. ``scores`` is as in ``Hints``."""

    def decide(self, sheet: AnySheet, threshold: float | Sheet | None) -> AnySheet:
        """Add the predictions that follow from the scores. A threshold may come as other rows to choose it on."""
        if threshold is not None:
            raise InputError(
                f"{sheet.name}: a threshold is for the scores of two classes or of tags. "
                f"Leave {option('threshold')} out."
            )
        return sheet

    def probabilities(self, logits: Array) -> Array:
        """Turn logits, with a column for each class or tag, into probabilities."""
        return np.asarray(expit(logits))

    @abstractmethod
    def doubts(self, sheet: Sheet) -> Iterator[Finding]:
        """Report outputs that can be scored, but look as if they were written wrongly."""

    @abstractmethod
    def vote(self, rows: pd.DataFrame, units: Array) -> dict[str, Array]:
        """Return the output columns with one value for each unit, such as a recording, and the label if it may vary."""

    def unchanged(self, before: pd.DataFrame, after: pd.DataFrame) -> Array:
        """Mark the rows whose prediction a user would call the same."""
        return np.asarray(before["prediction"] == after["prediction"].array, bool)


class Scoring(NamedTuple):
    """``headline`` ranks models, and ``companion`` is shown beside it."""

    scorer: Callable[[pd.DataFrame, Array, str | None, str], Scorer]
    headline: str
    companion: str
    balanced: str  # higher is better, and guessing the commonest label gains nothing
    null_model: str
    label_parts: Literal["classes", "bands"] = "classes"  # what a gate's rule calls the parts of each label
    of_one_label: str = "recall"  # the metric that says best how well one label is found


class ReportSection(NamedTuple):
    """The task's words in a report, and the templates of its own part of the page."""

    templates: tuple[str, ...]
    companion_title: str
    is_better: str
    margin_title: str  # heads the scorer's margins, by which the worst mistakes are ranked
    margin_meaning: str
    draws_boundaries: bool = False
    illustrations: tuple[str, ...] = ()  # the templates that come last, folded away


class Models(ABC):
    """How estimators learn the task. ``family`` names the built-in ones that suit it."""

    family: Literal["classifiers", "taggers", "regressors"]
    defaults: tuple[str, ...]

    @abstractmethod
    def targets(self, rows: pd.DataFrame) -> Array:
        """Return what an estimator is fitted to."""

    @abstractmethod
    def unlearnable(
        self, targets: Array, folds: Sequence[tuple[Array, Array]], place: Place
    ) -> list[Finding]:
        """Report held-out rows that their fold's training rows cannot teach. Raises if that is all of them."""

    @abstractmethod
    def outputs(self, fitted: Any, features: Any, labels: Sequence[str]) -> dict[str, Array]:
        """Return a fitted estimator's columns for a predictions table. ``labels`` are those of all rows."""

    def fold_outputs(self, fitted: Any, features: Any, labels: Sequence[str]) -> dict[str, Array]:
        """The same for an estimator of one fold, whose columns must line up with the other folds'."""
        return self.outputs(fitted, features, labels)

    def headline_outputs(self, fitted: Any, features: Any, labels: Sequence[str]) -> dict[str, Array]:
        """Of those, at least the columns that the headline metric takes."""
        return self.fold_outputs(fitted, features, labels)

    @abstractmethod
    def credit(self, fitted: Any, features: Array, targets: Array) -> Array:
        """Return what each row adds to the headline metric, as smoothly as the estimator allows."""


class Guesser(ABC):
    """How a label is guessed from the mean labels of similar clips, which is how shortcuts are probed."""

    @abstractmethod
    def indicators(self, rows: pd.DataFrame) -> pd.DataFrame:
        """Return the labels as numbers that can be averaged: a column for each class or tag, or the rating."""

    @abstractmethod
    def outputs(self, means: pd.DataFrame, usual: Array) -> dict[str, Any]:
        """Turn each row's expected indicators into outputs. ``usual`` are those of its training rows."""

    def positive(self, rows: pd.DataFrame, stated: str | None) -> str | None:
        """Name the class that the guesses are scored for. By default they are scored for all labels at once."""
        return None

    def opposes(self, means: Array, usual: Array, indicators: Array) -> Array:
        """Mark the rows whose expected indicators point away from their own."""
        return np.asarray(np.vecdot(means - usual, indicators - usual) < 0)


@dataclass(frozen=True, eq=False)
class Task:
    """``schema`` names the module of its pandera schemas, which is slow to load and which workers never need.

    ``of_frames`` is the same task as it is scored if the model gives scores for each frame, and
    ``of_decisions`` if it gives no scores that the task needs.
    """

    name: str
    schema: str
    target: Target
    outputs: Outputs
    scoring: Scoring
    section: ReportSection
    simulator: Simulator
    mutator: Callable[[Sheet, Scorer], Mutator]
    models: Models | None = None
    guesser: Guesser | None = None
    reviewer: Reviewer | None = None
    rows: RowShape = ONE_CLIP
    of_frames: "Task | None" = None
    of_decisions: "Task | None" = None

    def __repr__(self) -> str:
        return f"<task {self.name}>"

    @property
    def headline(self) -> str:
        return self.scoring.headline

    def required_models(self) -> Models:
        if self.models is None:
            raise InputError(
                f"voxeval runs no models for {self.name}. Save your model's outputs, and score those."
            )
        return self.models
