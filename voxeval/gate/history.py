"""A baseline's history: the score at each update, and what was accepted with it."""

import math
from collections.abc import Sequence
from datetime import UTC, datetime

from pydantic import BaseModel

from voxeval.metrics import Metric
from voxeval.stats.runs import interval_over_runs
from voxeval.tasks.scorer import Scorer

MOST_ENTRIES = 30


class HistoryEntry(BaseModel, frozen=True):
    """One update. ``reference`` is true if its model became the reference.

    ``accepted`` gives the failures that it was made over, by their codes and then their rules. A baseline from
    before there were histories has no date and no interval.
    """

    number: int
    date: str | None = None
    metric: str
    value: float
    low: float | None = None
    high: float | None = None
    clips: int
    reference: bool
    accepted: dict[str, dict[str, str]] = {}

    @classmethod
    def first(cls, runs: Sequence[Scorer], metric: Metric) -> "HistoryEntry":
        score = interval_over_runs([run.jackknife(metric) for run in runs], metric.bounds)
        has_interval = score.n_groups > 1 and math.isfinite(score.high - score.low)
        return cls(
            number=1,
            date=datetime.now(UTC).date().isoformat(),
            metric=metric.name,
            value=round(score.value, 6),
            low=round(score.low, 6) if has_interval else None,
            high=round(score.high, 6) if has_interval else None,
            clips=len(runs[0]),
            reference=True,
        )


def accepted_since(history: Sequence[HistoryEntry], older: HistoryEntry, rule: str) -> set[str]:
    """Return the codes of a rule's failures that later updates accepted. A history that began anew has none."""
    later = history[history.index(older) + 1 :] if older in history else []
    return {code for entry in later for code, rules in entry.accepted.items() if rule in rules}
