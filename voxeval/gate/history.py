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

    ``accepted`` gives, by their findings' codes, the failures that it was made over. A baseline from before there
    were histories has no date and no interval.
    """

    number: int
    date: str | None = None
    metric: str
    value: float
    low: float | None = None
    high: float | None = None
    clips: int
    reference: bool
    accepted: dict[str, list[str]] = {}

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


def accepted_since(history: Sequence[HistoryEntry], older: Sequence[HistoryEntry]) -> set[str]:
    """Return the codes of the failures that were accepted in updates which the ``older`` history lacks."""
    new = (entry for entry in history if entry not in older and entry.number >= older[0].number)
    return {code for entry in new for code in entry.accepted}
