"""Train the models that need it, fold by fold."""

from collections.abc import Mapping, Sequence
from functools import partial
from typing import Any, NamedTuple

from voxeval.features.bag import BagFrames
from voxeval.features.registry import extractor_for
from voxeval.features.tables import feature_families
from voxeval.models.cross_validation import CrossValidation, Design, cross_validate
from voxeval.models.importance import Importance, probe_fold
from voxeval.pipeline.folding import Folding
from voxeval.pipeline.linking import Linked
from voxeval.pipeline.models import learnt_features
from voxeval.pipeline.request import Modelling
from voxeval.runtime import Runtime
from voxeval.scoring.scored import ScoredTable
from voxeval.splits.folds import Fold
from voxeval.stats import Interval


class FoldTraining(NamedTuple):
    """The ``outcomes`` of the ``estimators``, by name, and what they learnt from."""

    design: Design
    estimators: Mapping[str, Any]
    outcomes: dict[str, CrossValidation]
    modelling: Modelling

    @classmethod
    def of(
        cls,
        linked: Linked,
        folding: Folding,
        estimators: Mapping[str, Any],
        modelling: Modelling,
        runtime: Runtime,
    ) -> "FoldTraining":
        table, extractor = linked.table, extractor_for(modelling.features)
        inputs = (
            extractor.frames(linked.features) if isinstance(extractor, BagFrames) else table.feature_matrix()
        )
        design, probe = Design(table, inputs, folding.groups, learnt_features(modelling)), None
        if modelling.importance:
            probe = partial(probe_fold, table.task, list(feature_families(table).values()), modelling.seed)
        folds = folding.plan.folds
        outcomes = cross_validate(
            design, estimators, folds, runtime, probe=probe, keep_fitted=modelling.keep_fitted
        )
        return cls(design, estimators, outcomes, modelling)

    def with_fitted(self, name: str, folds: Sequence[Fold], runtime: Runtime) -> CrossValidation:
        """Train the model again if its fits were not kept."""
        if self.modelling.keep_fitted:
            return self.outcomes[name]
        return cross_validate(self.design, {name: self.estimators[name]}, folds, runtime, keep_fitted=True)[
            name
        ]

    def importance(self) -> dict[str, Importance]:
        families = feature_families(self.design.table)
        return {name: Importance.of(families, each.probed) for name, each in self.outcomes.items()}

    def inflated_scores(self, leaky: Sequence[Fold], runtime: Runtime) -> dict[str, Interval]:
        """Return the headline metric that these folds would claim. If every clip is its own group, none can leak."""
        if self.design.groups.max() + 1 == len(self.design.table):
            return {}
        outcomes = cross_validate(self.design, self.estimators, leaky, runtime, headline_only=True)
        return {name: headline_of(self.design, each) for name, each in outcomes.items()}


def headline_of(design: Design, outcome: CrossValidation) -> Interval:
    rows = design.table.rows.index.get_indexer(outcome.predictions.rows.index)
    return ScoredTable.of(outcome.predictions, design.groups[rows]).scorer.interval(
        design.table.task.headline
    )
