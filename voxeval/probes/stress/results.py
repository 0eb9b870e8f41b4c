"""The result of a stress test."""

import os
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from voxeval.audio.decoding import Clip
from voxeval.columns.cells import number_text
from voxeval.data.table import Table
from voxeval.features.scan import clips_of
from voxeval.findings import Finding, Result
from voxeval.metrics.inputs import Array
from voxeval.metrics.registry import lookup
from voxeval.probes.stress.batches import CLEAN
from voxeval.probes.stress.conditions import Condition
from voxeval.scoring.checklist import Check
from voxeval.scoring.differences import shown_difference
from voxeval.scoring.results import predictions_files, save_result
from voxeval.scoring.scored import ScoredTable
from voxeval.stats import Comparison, Interval
from voxeval.stats.comparisons import comparison_of
from voxeval.tasks.parts import mean_by
from voxeval.tasks.task import Task

STRESS_FORMAT = 1
_FEWEST_CLIPS = 5  # of a label that is counted by itself


class Flip(NamedTuple):
    """A clip whose prediction changed."""

    name: str
    label: str
    before: str
    after: str
    clip: Clip


class LeastUnchanged(NamedTuple):
    """The label whose clips keep their predictions least often, in words, and the share that do."""

    label: str
    share: float
    n_clips: int


class MetricDrop(NamedTuple):
    metric: str
    drop: Interval


@dataclass(frozen=True)
class Stressed:
    """What one condition did. ``drop`` is above 0 where the score got worse, whichever way the metric runs.

    Messages print ``shown_drop``, which is the difference of the two scores as they are printed. ``worst_drop``
    is the largest of the headline metric's and those of the task's other watched metrics, such as of decisions.
    """

    condition: Condition
    predictions: Table
    unchanged: float
    score: Interval
    drop: Interval
    flip: Flip | None
    shown_drop: float
    least_unchanged: LeastUnchanged
    worst_drop: MetricDrop

    @classmethod
    def of(cls, condition: Condition, clean: ScoredTable, predictions: Table, unchanged: Array) -> "Stressed":
        altered, metric = ScoredTable.of(predictions, clean.scorer.groups), clean.table.task.headline
        tests = {name: _drop_test(name, clean, altered) for name in (metric, *clean.scorer.watched_metrics())}
        drops = {
            name: Interval(test.difference, test.low, test.high, test.n_groups)
            for name, test in tests.items()
        }
        worst = max(drops, key=lambda name: np.nan_to_num(drops[name].value, nan=np.inf))
        return cls(
            condition,
            predictions,
            float(unchanged.mean()),
            altered.scorer.interval(metric),
            drops[metric],
            _flip(clean, altered, unchanged),
            shown_difference(tests[metric].a, tests[metric].b),
            _least_unchanged(clean, altered, unchanged),
            MetricDrop(worst, drops[worst]),
        )

    @property
    def is_worse(self) -> bool:
        """Whether the data show that the score fell."""
        return self.drop.low > 0

    def to_dict(self) -> dict[str, Any]:
        flip = self.flip and {key: value for key, value in self.flip._asdict().items() if key != "clip"}
        return {
            "kind": self.condition.kind,
            "settings": self.condition.settings,
            "unchanged": self.unchanged,
            "score": self.score.to_dict(),
            "drop": self.drop.to_dict(),
            "least_unchanged": self.least_unchanged._asdict(),
            "worst_drop": {"metric": self.worst_drop.metric, **self.worst_drop.drop.to_dict()},
            "is_worse": self.is_worse,
            "flip": flip,
        }


def _drop_test(metric: str, clean: ScoredTable, altered: ScoredTable) -> Comparison:
    before, after = (each.scorer.jackknife(metric) for each in (clean, altered))
    entry = lookup(metric)
    return comparison_of(*((before, after) if entry.higher_is_better else (after, before)), entry.bounds)


def _least_unchanged(clean: ScoredTable, altered: ScoredTable, unchanged: Array) -> LeastUnchanged:
    """Count each label's clips apart, so that many of one cannot hide the few of another. Rare labels count as one."""
    candidates = [LeastUnchanged("all clips", float(unchanged.mean()), len(unchanged))]
    hits = clean.scorer.label_hits()
    kept = clean.scorer.kept_labels(altered.scorer, unchanged)
    is_rare = np.bincount(hits.codes)[hits.codes] < _FEWEST_CLIPS
    for code, share, size in zip(
        *mean_by(np.where(is_rare, -1, hits.codes.astype(np.intp)), kept), strict=True
    ):
        if size >= _FEWEST_CLIPS:
            label = "the rare labels" if code < 0 else repr(hits.names[code])
            candidates.append(LeastUnchanged(label, float(share), int(size)))
    return min(candidates, key=lambda each: each.share)


def _flip(clean: ScoredTable, altered: ScoredTable, unchanged: Array) -> Flip | None:
    """Choose the changed clip that lost the most."""
    order = clean.table.canonical_order()
    if not len(changed := order[~unchanged[order]]):
        return None
    lost = altered.scorer.losses() - clean.scorer.losses()
    row = changed[lost[changed].argmax()]
    one = clean.table.take(np.array([row]))
    columns = one.rows["label"], one.rows["prediction"], altered.table.rows["prediction"].iloc[[row]]
    label, before, after = (number_text(cells).iloc[0] for cells in columns)
    return Flip(one.clip_names[0], label, before, after, clips_of(one)[0])


@dataclass(frozen=True)
class StressTest(Result):
    """How a model's predictions and score stand up to altered audio.

    Attributes
    ----------
    source, model : str
        The names of the data and of the model.
    method : str
        How the model was trained and called, in words.
    predictions : Table
        Those for the clean audio.
    clean : Interval
        Their headline metric.
    null_score : float
        The null model's.
    conditions : dict
        By name, each with the share ``unchanged``, the ``score``, the paired ``drop``, a clip that did ``flip``
        and all the ``predictions``.
    seed : int
    findings : tuple of Finding
    checklist : list of Check
    """

    subject = "stress test"
    source: str
    model: str
    method: str
    predictions: Table
    clean: Interval
    null_score: float
    conditions: dict[str, Stressed]
    seed: int
    findings: tuple[Finding, ...]
    checklist: list[Check]
    read_as: tuple[str, ...] = ()

    @property
    def task(self) -> Task:
        return self.predictions.task

    @property
    def by_snr(self) -> dict[str, list[str]]:
        """For each kind of noise, its conditions from the most noise to the least."""
        noisy = {name: each.condition for name, each in self.conditions.items() if each.condition.noise}
        curves: dict[str, list[str]] = {str(each.noise): [] for each in noisy.values()}
        for name in sorted(noisy, key=lambda name: noisy[name].settings["snr"]):
            curves[str(noisy[name].noise)].append(name)
        return curves

    def _tables(self) -> dict[str, Callable[[], Any]]:
        def row(name: str, score: Interval, unchanged: float, drop: Interval) -> dict[str, Any]:
            named = {"model": self.model, "condition": name, "metric": self.task.headline, **score.to_dict()}
            return named | {
                "unchanged": unchanged,
                "drop": drop.value,
                "drop_low": drop.low,
                "drop_high": drop.high,
            }

        altered = [row(name, each.score, each.unchanged, each.drop) for name, each in self.conditions.items()]
        return {
            "metrics": lambda: [row(CLEAN, self.clean, 1, Interval(0, 0, 0, self.clean.n_groups)), *altered]
        }

    def to_dict(self) -> dict[str, Any]:
        return {
            "format": {"voxeval-stress": STRESS_FORMAT},
            "source": self.source,
            "read_as": list(self.read_as),
            "checklist": [check._asdict() for check in self.checklist],
            "model": self.model,
            "method": self.method,
            "task": self.task.name,
            "metric": self.task.headline,
            "unchanged_if": self.task.outputs.unchanged_if,
            "n_clips": len(self.predictions),
            "n_groups": self.clean.n_groups,
            "clean": self.clean.to_dict(),
            "null": self.null_score,
            "conditions": {name: each.to_dict() for name, each in self.conditions.items()},
            "by_snr": self.by_snr,
            "seed": self.seed,
            "findings": [finding.to_dict() for finding in self.findings],
        }

    def save(self, folder: str | os.PathLike[str]) -> None:
        """Write ``result.json``, and the predictions for the clean audio and under each condition.

        Parameters
        ----------
        folder : path
            An earlier result there is replaced; any other file, or this result's own input, never is.
        """
        tables = {CLEAN: self.predictions} | {
            name: each.predictions for name, each in self.conditions.items()
        }
        files = predictions_files(tables)
        document = {**self.to_dict(), "predictions": files}
        by_file = {files[name]: table for name, table in tables.items()}
        save_result(Path(folder), document, by_file, self.predictions.read_from)
