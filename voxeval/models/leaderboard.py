"""Rank models, and say which differences the data support."""

from collections.abc import Mapping
from itertools import combinations
from typing import Any, NamedTuple

from voxeval.models.scoring import Scorecard
from voxeval.stats import Comparison, Interval
from voxeval.stats.comparisons import comparison_of


class Rank(NamedTuple):
    """``behind_best`` is the best model's accuracy less this one's. ``supported`` says if that is significant."""

    model: str
    accuracy: Interval
    behind_best: Comparison | None
    supported: bool

    def to_dict(self) -> dict[str, Any]:
        behind = self.behind_best and self.behind_best.to_dict()
        return {
            "model": self.model,
            "accuracy": self.accuracy.value,
            "behind_best": behind,
            "supported": self.supported,
        }


def leaderboard(cards: Mapping[str, Scorecard]) -> list[Rank]:
    """The best is only known afterwards, so Holm's correction runs over all pairs, at 5%."""
    ranked = sorted(cards, key=lambda name: -cards[name].metrics["accuracy"].value)
    jackknives = {name: cards[name].scorer.jackknife("accuracy") for name in ranked}
    tests = {(a, b): comparison_of(jackknives[a], jackknives[b]) for a, b in combinations(ranked, 2)}
    supported: set[tuple[str, str]] = set()
    for pair in sorted(tests, key=lambda pair: tests[pair].p_value):
        if tests[pair].p_value * (len(tests) - len(supported)) >= 0.05:
            break
        supported.add(pair)
    pairs = [(ranked[0], name) for name in ranked]
    return [
        Rank(pair[1], cards[pair[1]].metrics["accuracy"], tests.get(pair), pair in supported)
        for pair in pairs
    ]
