"""Which features a model uses: by shuffling them on held-out groups, and by what its trees say."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from voxeval.metrics.inputs import Array
from voxeval.tasks.task import Task

_CELLS = 1 << 22  # of the shuffled copies that are predicted at once
_FAMILY_SHUFFLES = 5


class Family(NamedTuple):
    """Features that stand in for each other lose little one by one; ``together`` shuffles them as one."""

    permutation: float
    together: float
    trees: float | None


class _Probed(NamedTuple):
    n_rows: int
    lost_by_feature: Array
    lost_by_family: Array
    trees: Array | None


@dataclass(frozen=True)
class Importance:
    """Which features one model uses.

    Attributes
    ----------
    permutation : dict
        How much of the headline metric is lost when each feature is shuffled. A classifier with
        probabilities is credited, for each clip, with the probability that it gave the true class.
    trees : dict or None
        Each feature's share of the gain of the trees' splits.
    family_of : dict
        Each feature's family.
    families : dict
        The same measures for each family, the most important first.
    """

    permutation: dict[str, float]
    trees: dict[str, float] | None
    family_of: dict[str, str]
    families: dict[str, Family]

    @classmethod
    def of(cls, family_of: Mapping[str, str], folds: Sequence[_Probed]) -> "Importance":
        n_rows, by_feature, by_family, trees = zip(*folds, strict=True)
        lost, together = (np.sum(each, axis=0) / sum(n_rows) for each in (by_feature, by_family))
        shares = None if trees[0] is None else np.mean(trees, axis=0)
        members = _members(list(family_of.values()))
        families = {
            name: Family(
                float(lost[own].sum()), float(joint), None if shares is None else float(shares[own].sum())
            )
            for (name, own), joint in zip(members.items(), together, strict=True)
        }
        return cls(
            dict(zip(family_of, lost.tolist(), strict=True)),
            None if shares is None else dict(zip(family_of, shares.tolist(), strict=True)),
            dict(family_of),
            dict(sorted(families.items(), key=lambda item: -item[1].together)),
        )

    @property
    def by_feature(self) -> dict[str, float]:
        """Each feature's share in the trees where there are any, or else what its shuffling costs."""
        return self.trees or self.permutation

    @property
    def profiles(self) -> dict[str, list[float]]:
        """Those values, sorted into the families in the features' order."""
        profiles: dict[str, list[float]] = {name: [] for name in self.families}
        for feature, family in self.family_of.items():
            profiles[family].append(self.by_feature[feature])
        return profiles

    def to_dict(self) -> dict[str, Any]:
        families = {name: family._asdict() for name, family in self.families.items()}
        return {"permutation": self.permutation, "trees": self.trees, "families": families}


def _members(families: Sequence[str]) -> dict[str, Array]:
    return {name: np.flatnonzero(np.array(families) == name) for name in dict.fromkeys(families)}


def probe_fold(
    task: Task, families: Sequence[str], seed: int, fitted: Any, features: Array, targets: Array
) -> _Probed:
    """Sum the credit that each shuffle costs in one held-out fold."""
    rng = np.random.default_rng(seed)

    def credit(copies: Array) -> Array:
        by_row = task.required_models().credit(
            fitted, np.concatenate(copies), np.concatenate([targets] * len(copies))
        )
        earned: Array = by_row.reshape(len(copies), -1).sum(axis=1)
        return earned

    right = credit(features[None])

    def lost(column_sets: Sequence[Any]) -> Array:
        still_right, step = [], max(1, _CELLS // features.size)
        for start in range(0, len(column_sets), step):
            chosen = column_sets[start : start + step]
            copies = np.tile(features, (len(chosen), 1, 1))
            for copy, columns in zip(copies, chosen, strict=True):
                copy[:, columns] = features[:, columns][rng.permutation(len(features))]
            still_right.append(credit(copies))
        losses: Array = right - np.concatenate(still_right)
        return losses

    together = (
        lost(list(_members(families).values()) * _FAMILY_SHUFFLES).reshape(_FAMILY_SHUFFLES, -1).mean(axis=0)
    )
    final = getattr(fitted, "best_estimator_", fitted)
    trees = getattr(final[-1] if hasattr(final, "steps") else final, "feature_importances_", None)
    return _Probed(
        len(targets),
        lost(range(len(families))),
        together,
        trees if trees is not None and len(trees) == len(families) else None,
    )
