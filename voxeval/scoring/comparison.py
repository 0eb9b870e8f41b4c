"""The result of comparing two models on the same clips."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import PurePath
from string import ascii_uppercase
from typing import Any

from voxeval.findings import Finding, Result
from voxeval.scoring.ranking import LEVEL, ModelRanking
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
        Which way each metric runs; None for one that is best at 0.
    only_a_right, only_b_right : int
        The rows on which one model does better than the other.
    findings : tuple of Finding
    ranking : ModelRanking
        Each model's own scores, with their intervals.
    """

    a: str
    b: str
    task: Task
    n_clips: int
    n_groups: int
    n_runs: tuple[int, int]
    metrics: dict[str, Comparison]
    higher_is_better: dict[str, bool | None]
    only_a_right: int
    only_b_right: int
    findings: tuple[Finding, ...]
    ranking: ModelRanking
    read_as: tuple[str, ...] = ()

    @property
    def better(self) -> dict[str, str | None]:
        """For each metric, "A" or "B" if the data support a difference."""
        better: dict[str, str | None] = dict.fromkeys(self.metrics)
        for name, test in self.metrics.items():
            if test.p_value < LEVEL and self.higher_is_better[name] is not None:
                better[name] = "A" if (test.difference > 0) == self.higher_is_better[name] else "B"
        return better

    @property
    def names(self) -> tuple[str, str]:
        """The tables' names, without the folders that they share. Equal names are marked (A) and (B)."""
        a, b = model_names([self.a, self.b])
        return a, b

    def better_name(self, metric: str) -> str | None:
        """Name the better table, if the data support a difference."""
        side = self.better[metric]
        return side and self.names["AB".index(side)]

    def to_dict(self) -> dict[str, Any]:
        tests = {name: {**test.to_dict(), "better": self.better[name]} for name, test in self.metrics.items()}
        ranking = self.ranking.to_dict()["ranking"]
        return {**super().to_dict(), "task": self.task.name, "metrics": tests, "ranking": ranking}

    def _tables(self) -> dict[str, Callable[[], Any]]:
        tests = [{"metric": name, **test} for name, test in self.to_dict()["metrics"].items()]
        return {"metrics": self.ranking.to_frame, "pairs": lambda: tests}


def model_names(tables: Sequence[str]) -> list[str]:
    """Take away the folders that all share, and mark equal names with letters.

    >>> model_names(["out/a.csv", "out/b.csv", "out/a.csv"])
    ['a.csv (A)', 'b.csv', 'a.csv (C)']
    """
    parts = [PurePath(name).parts for name in tables]
    while len(set(parts)) > 1 and min(map(len, parts)) > 1 and len({each[0] for each in parts}) == 1:
        parts = [each[1:] for each in parts]
    names = [str(PurePath(*each)) for each in parts]
    marks = [*ascii_uppercase, *range(len(ascii_uppercase) + 1, len(names) + 1)]
    return [f"{name} ({marks[at]})" if names.count(name) > 1 else name for at, name in enumerate(names)]
