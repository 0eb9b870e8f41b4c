"""Labels, and the outputs of a model of a given skill, drawn from a seeded generator."""

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from typing import Any, Literal, NamedTuple, TypeAlias

import numpy as np
import pandas as pd

from voxeval.columns.standard import SCORE_PREFIX, score_columns
from voxeval.metrics import Metric
from voxeval.metrics.inputs import Array

OutputForm: TypeAlias = Literal["predictions", "scores", "both"]
FEWEST_OF_A_LABEL = 3  # so that one faulty cell is still outnumbered


class BadValue(NamedTuple):
    """A value that the schema refuses in any one cell of this column."""

    column: str
    value: object


class StatsInput(NamedTuple):
    """What ``stats.interval`` takes, besides the metric and the groups."""

    y_true: Array
    y_pred: Array
    options: Mapping[str, Any] = {}


class Simulator(ABC):
    """``forms`` are those that a model's outputs may take. Rows have the standard column names."""

    forms: tuple[OutputForm, ...]

    @abstractmethod
    def labels(self, n_rows: int, names: Sequence[str], rng: np.random.Generator) -> pd.DataFrame:
        """Draw the true labels. Any classes or tags take the first of the ``names`` that they need."""

    @abstractmethod
    def outputs(self, rows: pd.DataFrame, skill: float, rng: np.random.Generator) -> pd.DataFrame:
        """Draw every output column for these labels. ``skill`` is the signal in units of the noise; 0 guesses."""

    @abstractmethod
    def renamed(self, rows: pd.DataFrame, names: Mapping[str, str]) -> pd.DataFrame:
        """Give each class or tag its new name, wherever it stands."""

    @abstractmethod
    def bad_values(self, rows: pd.DataFrame) -> list[BadValue]:
        """List faults that could be planted in the labels and the predictions of these valid rows."""

    @abstractmethod
    def arrays(self, rows: pd.DataFrame, metric: Metric) -> StatsInput:
        """Return a loaded table's labels and outputs, as ``stats`` takes them for this metric."""


def in_form(outputs: pd.DataFrame, form: OutputForm) -> pd.DataFrame:
    scores = score_columns(outputs.columns)
    if form == "predictions":
        return outputs.drop(columns=scores)
    return outputs[scores] if form == "scores" else outputs


def uneven_codes(n_rows: int, n_labels: int, rng: np.random.Generator) -> Array:
    """Draw each row's label by its number. Some are rare, and none is absent if there are rows enough."""
    codes = rng.choice(n_labels, n_rows, p=rng.dirichlet(np.full(n_labels, 2)))
    sure = np.tile(np.arange(n_labels), FEWEST_OF_A_LABEL)[:n_rows]
    codes[: len(sure)] = sure
    return rng.permutation(codes)


def noisy(signal: Array, rng: np.random.Generator) -> Array:
    """Half of all models are coarse, so that their outputs tie."""
    return np.asarray(rng.normal(signal).round(rng.choice([0, 4])))


def score_frame(scores: Array, names: Sequence[str], rows: pd.DataFrame) -> pd.DataFrame:
    """The digits are few enough for every file format to keep them."""
    return pd.DataFrame(scores.round(8), rows.index, [SCORE_PREFIX + name for name in names])


def with_scores_renamed(rows: pd.DataFrame, names: Mapping[str, str]) -> pd.DataFrame:
    return rows.rename(columns={SCORE_PREFIX + old: SCORE_PREFIX + new for old, new in names.items()})


def lookalike(name: str) -> str:
    """Spell a name so that it reads the same, with a soft hyphen as a word processor leaves it."""
    return f"{name}\N{SOFT HYPHEN}"
