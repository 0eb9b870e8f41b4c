"""The result of comparing two models on the same clips."""

from dataclasses import dataclass
from pathlib import PurePath
from typing import Any

from voxeval.findings import Finding, Result
from voxeval.stats import Comparison
from voxeval.tasks.task import Task


@dataclass(frozen=True)
class ModelComparison(Result):
    """Paired tests of one predictions table against another.

    Attributes
    ----------
    a, b : str
        The tables' names.
    task : Task
    n_clips, n_groups : int
        The paired rows, and their groups.
    n_runs : (int, int)
        The training runs of each, over which the scores are means.
    metrics : dict
        A ``Comparison`` for each metric. ``better`` says which of them the data support.
    higher_is_better : dict
        Which way each metric runs.
    only_a_right, only_b_right : int
        The rows on which one model does better than the other.
    findings : tuple of Finding
    """

    a: str
    b: str
    task: Task
    n_clips: int
    n_groups: int
    n_runs: tuple[int, int]
    metrics: dict[str, Comparison]
    higher_is_better: dict[str, bool]
    only_a_right: int
    only_b_right: int
    findings: tuple[Finding, ...]
    read_as: tuple[str, ...] = ()

    @property
    def better(self) -> dict[str, str | None]:
        """For each metric, "A" or "B" if the data support a difference."""
        better: dict[str, str | None] = dict.fromkeys(self.metrics)
        for name, test in self.metrics.items():
            if test.p_value < 0.05:
                better[name] = "A" if (test.difference > 0) == self.higher_is_better[name] else "B"
        return better

    @property
    def names(self) -> tuple[str, str]:
        """The tables' names, without the folders that they share. Equal names are marked (A) and (B)."""
        a, b = PurePath(self.a).parts, PurePath(self.b).parts
        if a == b:
            return f"{self.a} (A)", f"{self.b} (B)"
        while min(len(a), len(b)) > 1 and a[0] == b[0]:
            a, b = a[1:], b[1:]
        return str(PurePath(*a)), str(PurePath(*b))

    def better_name(self, metric: str) -> str | None:
        """Name the better table, if the data support a difference."""
        side = self.better[metric]
        return side and self.names["AB".index(side)]

    def to_dict(self) -> dict[str, Any]:
        tests = {name: {**test.to_dict(), "better": self.better[name]} for name, test in self.metrics.items()}
        return {**super().to_dict(), "task": self.task.name, "metrics": tests}
