"""What a drill does to a model's outputs: it trains the model anew, in effect, and breaks it in a task's own ways."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from typing import NamedTuple

import numpy as np
import pandas as pd

from voxeval.columns.sheet import Sheet
from voxeval.metrics.inputs import Array
from voxeval.stats.drops import LEAST_GROUP_DRIFT
from voxeval.tasks.scales import are_probabilities
from voxeval.tasks.scorer import Scorer

_SMALLEST_POOL = 4  # a group with fewer rows of a label draws on the other small groups too
_LABEL_DRIFT = 0.006  # as LEAST_GROUP_DRIFT, for the score of one label


class ModelFault(NamedTuple):
    """``inject`` takes the output columns, and returns them with the fault."""

    name: str
    meaning: str
    inject: Callable[[pd.DataFrame, np.random.Generator], pd.DataFrame]


class Mutator(ABC):
    """``sheet`` holds one run's predictions, and ``scorer`` is theirs."""

    def __init__(self, sheet: Sheet, scorer: Scorer) -> None:
        self.sheet, self.scorer = sheet, scorer
        self.outputs = sheet.rows[sheet.output_columns].reset_index(drop=True)

    @abstractmethod
    def retrained(self, rng: np.random.Generator) -> pd.DataFrame:
        """Draw the output columns of an equally good model."""

    @abstractmethod
    def faults(self) -> list[ModelFault]:
        """List the task's own gross faults that these outputs can have."""

    def found_labels(self) -> list[int]:
        """Return the codes of the labels that the model finds at all, and so could lose."""
        hits = self.scorer.label_hits()
        return list(np.unique(hits.codes[hits.is_found > 0]).tolist())


class Donors:
    """Draws for each entry another of the same group and label, whose output it takes.

    Each group and each label also drifts: its entries of more ``merit`` become more or less likely to be drawn.
    What one label gains, the others lose: all of them, or those whose entries have the same code in ``rivals``.
    """

    def __init__(self, groups: Array, labels: Array, merits: Array, rivals: Array | None = None) -> None:
        cells = pd.factorize(groups * (labels.max() + 1) + labels)[0]
        own_groups = np.where(np.bincount(cells)[cells] < _SMALLEST_POOL, 0, groups + 1)
        pools = pd.factorize(own_groups * (labels.max() + 1) + labels)[0]
        ranks = pd.Series(merits).groupby(pools).rank().groupby(pools)
        standard = (ranks.obj - ranks.transform("mean")) / ranks.transform("std", ddof=0)
        self._order, sizes = pools.argsort(kind="stable"), np.bincount(pools)
        self._groups, self._labels = own_groups[self._order], labels[self._order]
        self._rivals = np.zeros_like(pools) if rivals is None else rivals[self._order]
        self._merits = standard.fillna(0).to_numpy()[self._order]
        self._ends = sizes.cumsum().repeat(sizes)
        self._starts = self._ends - sizes.repeat(sizes)

    def draw(self, rng: np.random.Generator) -> Array:
        of_groups = rng.normal(0, np.sqrt(2 * LEAST_GROUP_DRIFT), self._groups.max() + 1)
        of_groups[0] = 0
        of_labels = rng.normal(0, np.sqrt(2 * _LABEL_DRIFT), self._labels.max() + 1)[self._labels]
        gains = np.bincount(self._rivals, of_labels) / np.bincount(self._rivals).clip(1)
        tilts = of_groups[self._groups] + of_labels - gains[self._rivals]
        passed = np.append(0, (1 + tilts * self._merits).clip(0).cumsum())
        drawn = passed.searchsorted(rng.uniform(passed[self._starts], passed[self._ends]), "right") - 1
        donors: Array = np.empty_like(self._order)
        donors[self._order] = self._order[drawn.clip(self._starts, self._ends - 1)]
        return donors


def taken_from(outputs: pd.DataFrame, donors: Array) -> pd.DataFrame:
    return outputs.take(donors).reset_index(drop=True)


def replaced(
    outputs: pd.DataFrame, is_replaced: Array, among: Array, rng: np.random.Generator
) -> pd.DataFrame:
    """Give the marked rows the outputs of rows that are drawn from the positions ``among``."""
    donors = np.arange(len(outputs))
    if len(among):
        donors[is_replaced] = rng.choice(among, np.count_nonzero(is_replaced))
    return taken_from(outputs, donors)


def lowered(scores: Array, cuts: Array, thresholds: Array) -> Array:
    """Move each column's scores, in their order, so that what stood at its cut stands at its threshold."""
    cuts = np.maximum(cuts, thresholds)
    if are_probabilities(scores):
        return np.asarray(scores * thresholds / cuts.clip(np.finfo(float).tiny))
    return np.asarray(scores - (cuts - thresholds))


def just_over(score: float) -> float:
    return score + 1e-6 * (1 + abs(score))
