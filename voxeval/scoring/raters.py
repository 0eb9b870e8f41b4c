"""How well the raters of a table agree, which is the yardstick for a model's score."""

from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from voxeval.data.table import Table
from voxeval.errors import counted, listing, option
from voxeval.findings import Finding, Place
from voxeval.metrics.agreement import alpha_of
from voxeval.metrics.inputs import Array
from voxeval.stats import Interval
from voxeval.tasks.reviewer import Consensus

_FEWEST_RATERS, _FEWEST_VOTES = 3, 10
_APART, _SURE = 2.0, 4.0  # times the typical rater's disagreement, and standard errors over it


class RaterAgreement(NamedTuple):
    """How well several raters agree.

    Attributes
    ----------
    n_raters, n_votes : int
        ``n_raters`` is 0 where only the votes were counted.
    alpha : float
        Krippendorff's alpha, over all clips that have several votes. It is 1 for perfect agreement and 0 for chance.
    metric : str
    one_rater : Interval or None
        That metric for one rater's labels against those that the clip's other raters agree on.
    disagreement : dict
        Each rater's mean squared distance from the other raters of the same clips.
    apart : list of str
        The raters who disagree far more than the rest.
    """

    n_raters: int
    n_votes: int
    alpha: float
    metric: str
    one_rater: Interval | None
    disagreement: dict[str, float]
    apart: list[str]

    def to_dict(self) -> dict[str, Any]:
        return {**self._asdict(), "one_rater": self.one_rater and self.one_rater.to_dict()}

    def findings(self, table: Table) -> Iterator[Finding]:
        if self.apart and table.opinions is not None:
            column, typical = table.opinions.column, np.median(list(self.disagreement.values()))
            message = (
                f"{counted(len(self.apart), 'rater often disagrees', 'raters often disagree')} with the others: "
                f"{listing(self.apart)}. "
                f"The disagreement of {self.apart[0]} is {self.disagreement[self.apart[0]]:.2f}, and the typical "
                f"rater's is {typical:.2f}."
            )
            remedy = (
                f"Look at their work. To leave one out, give {option('where', f'{column}!={self.apart[0]}')}."
            )
            yield Finding(
                "rater-apart",
                "warning",
                message,
                remedy,
                Place(table.opinions.source),
                {"raters": self.apart},
            )


def agreement_of(table: Table, groups: Array) -> RaterAgreement | None:
    """Return None unless the table was read with several raters. ``groups`` has a number for each of its rows."""
    task = table.task
    if table.opinions is None or task.guesser is None or task.reviewer is None:
        return None
    # Tied clips count too, or the raters would seem to agree more than they do.
    votes = table.opinions.rows
    votes = votes[votes["clip"].isin([*table.rows.index, *table.opinions.tied])]
    indicators, units = task.guesser.indicators(votes).astype(np.float64), pd.factorize(votes["clip"])[0]
    n_others = np.bincount(units)[units] - 1
    others = ((indicators.groupby(units).transform("sum") - indicators) / n_others[:, None].clip(1))[
        n_others > 0
    ]
    alpha, n_votes = alpha_of(indicators.to_numpy(), units), len(votes)
    n_raters = votes["rater"].nunique() if table.opinions.column else 0
    votes, metric = votes[n_others > 0], task.reviewer.metric
    if not len(votes):
        return RaterAgreement(n_raters, n_votes, alpha, metric, None, {}, [])
    distances = np.square(indicators[n_others > 0] - others).sum(axis=1).groupby(votes["rater"].to_numpy())
    by_rater = (
        distances.agg(["mean", "sem", "size"]).sort_values("mean", ascending=False) if n_raters else None
    )
    one_rater = _one_rater(table, groups, votes, task.reviewer.consensus(others), metric)
    if by_rater is None:
        return RaterAgreement(0, n_votes, alpha, metric, one_rater, {}, [])
    return RaterAgreement(
        n_raters, n_votes, alpha, metric, one_rater, by_rater["mean"].to_dict(), _apart(by_rater)
    )


def _one_rater(
    table: Table, groups: Array, votes: pd.DataFrame, others: Consensus, metric: str
) -> Interval | None:
    rows = pd.DataFrame({"label": others.labels, "prediction": votes["label"].array})
    # The tied clips are in no row of the table, and make one more group.
    of_votes = np.append(groups, groups.max() + 1)[table.rows.index.get_indexer(pd.Index(votes["clip"]))]
    is_kept = ~others.is_tied
    if not is_kept.any():
        return None
    task = table.task.of_decisions or table.task
    return task.scoring.scorer(rows[is_kept], pd.factorize(of_votes[is_kept])[0], None, table.name).interval(
        metric
    )


def _apart(by_rater: pd.DataFrame) -> list[str]:
    judged = by_rater[by_rater["size"] >= _FEWEST_VOTES]
    if len(judged) < _FEWEST_RATERS:
        return []
    typical = judged["mean"].median()
    return list(
        judged.index[(judged["mean"] > _APART * typical) & (judged["mean"] - typical > _SURE * judged["sem"])]
    )
