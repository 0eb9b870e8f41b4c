"""Rank models, and say which differences the data support."""

from collections.abc import Mapping
from itertools import combinations
from typing import Any, NamedTuple

from voxeval.metrics.registry import lookup
from voxeval.scoring.scorecard import Scorecard
from voxeval.stats import Comparison, Interval
from voxeval.stats.comparisons import comparison_of, holm_adjusted


class Rank(NamedTuple):
    """A model's place on the leaderboard.

    Attributes
    ----------
    model, metric : str
        The names of the model and of the headline metric.
    score : Interval
        Its value.
    behind_best : Comparison or None
        The best model's score less this one's.
    supported : bool
        Whether that difference is significant.
    """

    model: str
    metric: str
    score: Interval
    behind_best: Comparison | None
    supported: bool

    def to_dict(self) -> dict[str, Any]:
        behind = self.behind_best and self.behind_best.to_dict()
        return {
            "model": self.model,
            self.metric: self.score.value,
            "behind_best": behind,
            "supported": self.supported,
        }


def leaderboard(cards: Mapping[str, Scorecard], metric: str) -> list[Rank]:
    """The best is only known afterwards, so Holm's correction runs over all pairs, at 5%."""
    ranked = sorted(
        cards, key=lambda name: cards[name].headline.value, reverse=lookup(metric).higher_is_better
    )
    jackknives = {name: cards[name].scorer.jackknife(metric) for name in ranked}
    tests = {
        (a, b): comparison_of(jackknives[a], jackknives[b], lookup(metric).bounds)
        for a, b in combinations(ranked, 2)
    }
    p_values = holm_adjusted([test.p_value for test in tests.values()])
    supported = {pair for pair, p_value in zip(tests, p_values, strict=True) if p_value < 0.05}
    pairs = [(ranked[0], name) for name in ranked]
    return [
        Rank(pair[1], metric, cards[pair[1]].headline, tests.get(pair), pair in supported) for pair in pairs
    ]
