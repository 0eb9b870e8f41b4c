"""Any number of models on the same clips: their order, and which of them the data tell apart."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from itertools import combinations
from typing import Any, NamedTuple

import numpy as np

from voxeval.columns.group_names import PLAIN_GROUPS, GroupWords
from voxeval.findings import Finding, Result
from voxeval.metrics import Metric
from voxeval.metrics.registry import lookup
from voxeval.scoring.frames import metric_rows
from voxeval.stats import Comparison, Interval
from voxeval.stats.comparisons import holm_adjusted
from voxeval.stats.runs import comparison_over_runs, interval_over_runs
from voxeval.tasks.scorer import Scorer
from voxeval.tasks.task import Task

LEVEL = 0.05


class ModelPair(NamedTuple):
    """``ahead`` has the better score. ``p_holm`` is corrected for all the pairs."""

    ahead: str
    behind: str
    test: Comparison
    p_holm: float

    @property
    def is_apart(self) -> bool:
        return self.p_holm < LEVEL

    def to_dict(self) -> dict[str, Any]:
        figures = {name: getattr(self.test, name) for name in ("difference", "low", "high", "p_value")}
        return {
            "ahead": self.ahead,
            "behind": self.behind,
            **figures,
            "p_holm": self.p_holm,
            "apart": self.is_apart,
        }


@dataclass(frozen=True)
class ModelRanking(Result):
    """Models in the order of their headline metric, with a paired test of every two.

    Attributes
    ----------
    task : Task
    n_clips, n_groups : int
        The clips that all the models share, and their groups.
    scores : dict
        For each model, best first, an ``Interval`` for each metric.
    pairs : list
        Each has the models ``ahead`` and ``behind``, their ``test``, and ``p_holm``, which is its p-value after
        Holm's correction. It ``is_apart`` under 0.05.
    findings : tuple of Finding
    """

    subject = "ranking"
    task: Task
    n_clips: int
    n_groups: int
    scores: dict[str, dict[str, Interval]]
    pairs: list[ModelPair]
    findings: tuple[Finding, ...] = ()
    read_as: tuple[str, ...] = ()
    group_words: GroupWords = PLAIN_GROUPS

    @classmethod
    def of(
        cls, task: Task, models: Mapping[str, Sequence[Scorer]], metrics: Sequence[Metric]
    ) -> "ModelRanking":
        """Each model has one or more training runs."""
        headline = lookup(task.headline)
        scores = {
            name: {
                each.name: interval_over_runs([run.jackknife(each) for run in runs], each.bounds)
                for each in metrics
            }
            for name, runs in models.items()
        }
        sign = -1 if headline.higher_is_better else 1
        order = sorted(
            models, key=lambda name: np.nan_to_num(sign * scores[name][headline.name].value, nan=np.inf)
        )
        jackknives = {name: [run.jackknife(headline) for run in runs] for name, runs in models.items()}
        tests = {
            (a, b): comparison_over_runs(jackknives[a], jackknives[b], headline.bounds)
            for a, b in combinations(order, 2)
        }
        adjusted = holm_adjusted([test.p_value for test in tests.values()])
        pairs = [ModelPair(*names, test, p) for (names, test), p in zip(tests.items(), adjusted, strict=True)]
        n_clips = len(models[order[0]][0])
        return cls(task, n_clips, pairs[0].test.n_groups, {name: scores[name] for name in order}, pairs)

    @property
    def best(self) -> str:
        return next(iter(self.scores))

    def level_with(self, model: str) -> list[str]:
        """Name the models that cannot be told apart from this one, best first."""
        level = {name for pair in self.pairs if model in pair[:2] and not pair.is_apart for name in pair[:2]}
        return [name for name in self.scores if name in level - {model}]

    def _tables(self) -> dict[str, Callable[[], Any]]:
        return {
            "metrics": lambda: metric_rows(self.scores),
            "pairs": lambda: [{"metric": self.task.headline, **each.to_dict()} for each in self.pairs],
        }

    def to_dict(self) -> dict[str, Any]:
        models = [
            {
                "model": name,
                "metrics": {metric: each.to_dict() for metric, each in scores.items()},
                "level_with": self.level_with(name),
            }
            for name, scores in self.scores.items()
        ]
        return {
            "read_as": list(self.read_as),
            "task": self.task.name,
            "metric": self.task.headline,
            "n_clips": self.n_clips,
            "n_groups": self.n_groups,
            "ranking": models,
            "pairs": [each.to_dict() for each in self.pairs],
            "findings": [finding.to_dict() for finding in self.findings],
        }
