"""How a task's labels are reviewed: what several raters agree on, and how far one label is in doubt."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from voxeval.columns.sheet import Sheet
from voxeval.metrics.inputs import Array
from voxeval.stats.label_noise import Doubts


class Consensus(NamedTuple):
    """A label for each row. That of a row which ``is_tied`` is only one of those that are level."""

    labels: Any
    is_tied: Array


class Reviewer(ABC):
    """Labels come as the indicators of the task's guesser. ``metric`` scores one rater's labels against others'."""

    metric: str
    rule: str  # by which raters' labels become one, in words

    @abstractmethod
    def consensus(self, means: pd.DataFrame) -> Consensus:
        """Turn each row's mean indicators into a label."""

    @abstractmethod
    def evidence_in(self, outputs: Sheet, names: Sequence[str]) -> Array | None:
        """Return a model's outputs, with a column for each of these ``names``. None if they are too coarse."""

    @abstractmethod
    def doubts(self, indicators: Array, evidence: Sequence[Array]) -> Doubts:
        """Weigh each label against some sources of evidence, each shaped as the indicators are."""

    def written_ties(self, rows: pd.DataFrame) -> Array:
        """Mark the rows whose label says that the raters were tied."""
        return np.zeros(len(rows), bool)
