"""The kinds of formula behind the built-in metrics: arithmetic on validated rows, which intervals can shorten."""

from collections.abc import Callable
from typing import NamedTuple, TypeAlias

import numpy as np

from voxeval.metrics import moments
from voxeval.metrics.counts import Counts
from voxeval.metrics.formulas import Ratio
from voxeval.metrics.inputs import Array, Floats
from voxeval.metrics.labels import Label
from voxeval.metrics.scores import Scored
from voxeval.metrics.steps import Steps
from voxeval.metrics.tagwise import Tallies
from voxeval.metrics.timelines import Timeline


class CountFormula(NamedTuple):
    """``of_counts`` also takes the positive class and the value of 0/0. ``ratio`` gives a value for each class."""

    of_counts: Callable[[Counts, Label, float], Array]
    ratio: Ratio | None = None
    average: str | None = None

    @property
    def is_binary(self) -> bool:
        return self.average == "binary"

    @property
    def averages_classes(self) -> bool:
        return self.average not in (None, "binary")


class RankFormula(NamedTuple):
    """A formula of one class's scores against the rest's, and how it is averaged over the classes.

    Two fields are for intervals. ``leverage`` is set if the metric moves with single errors, and says how many
    times as far as a plain rate it does so for a positive and for a negative. ``is_minimum`` marks the
    best value over choices that are made on the scored rows.
    """

    area: Callable[[Scored], float]
    average: str = "macro"
    leverage: tuple[float, float] | None = None
    is_minimum: bool = False


class LossFormula(NamedTuple):
    """The mean of a loss, or a gain, for each row. ``rare_loss`` is set if it may rest on a few that large."""

    losses: Callable[[Scored], Floats]
    rare_loss: float | None = None


class CalibrationFormula(NamedTuple):
    """The gap between probabilities and outcomes, in so many bins."""

    bins: int


class AlarmFormula:
    """False alarms an hour, which takes decisions and the clips' durations."""


class RatingFormula(NamedTuple):
    """``of_blocks`` scores all the rows of two validated columns, and then those without each block."""

    of_blocks: Callable[[Floats, Floats, moments.Blocks], Floats]
    is_error: bool = False
    is_signed: bool = False  # best at 0, so that neither way is better

    def of_rows(self, true: Array, predicted: Array) -> float:
        """An undefined value is NaN."""
        return float(self.of_blocks(np.asarray(true, float), np.asarray(predicted, float), [slice(None)])[0])


class TagFormula(NamedTuple):
    """``of_rows`` takes validated truth and outputs, and gives NaN where undefined.

    ``area`` is set if it ranks the clips for each tag, and ``is_distance`` if that becomes a d'. ``ratio`` is
    set if it counts decisions, which ``is_pooled`` adds up over the tags.
    """

    of_rows: Callable[[Array, Array], float]
    area: Callable[[Steps], Floats] | None = None
    is_distance: bool = False
    ratio: Callable[[Tallies], Floats] | None = None
    is_pooled: bool = False


class EventFormula(NamedTuple):
    """``tallies`` counts the events for each unit of recordings. ``is_pooled`` adds them up over the labels."""

    tallies: Callable[[Timeline, Array], Tallies]
    ratio: Callable[[Tallies], Floats]
    is_pooled: bool


class PsdsFormula(NamedTuple):
    """The settings of a polyphonic sound detection score, under the names that its authors gave them."""

    dtc: float
    gtc: float
    cttc: float
    alpha_ct: float
    alpha_st: float
    max_false_alarms: float


ScoreFormula: TypeAlias = RankFormula | LossFormula | CalibrationFormula
Formula: TypeAlias = (
    CountFormula | ScoreFormula | AlarmFormula | RatingFormula | TagFormula | EventFormula | PsdsFormula
)
