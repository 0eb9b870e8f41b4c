"""Check the user's word that every clip has a source of its own."""

from voxeval.errors import InputError
from voxeval.findings import Finding
from voxeval.leakage.voices.findings import CLEAR_TENDENCY, not_independent
from voxeval.metrics.registry import lookup
from voxeval.models.cross_validation import cross_validate
from voxeval.pipeline.folding import Folding
from voxeval.pipeline.linking import Linked
from voxeval.pipeline.training import FoldTraining, headline_of
from voxeval.pipeline.voices import doubtful_clusters, grouped_by
from voxeval.runtime import Runtime

_LEAST_DROP = 0.05  # holding out groups of unrelated clips costs a little too
_FAINT, _LARGE_DROP = 0.25, 0.1  # a tendency that unrelated clips may show, and the drop that then decides


def independence_findings(
    linked: Linked,
    training: FoldTraining | None,
    runtime: Runtime,
) -> list[Finding]:
    """If the clips cluster, score the best estimator again with the clusters kept apart."""
    if (clusters := doubtful_clusters(linked, runtime, _FAINT)) is None:
        return []
    space, tendency = clusters
    untested = [not_independent(linked.table, tendency)] if tendency >= CLEAR_TENDENCY else []
    if training is None:
        return untested
    design, estimators, outcomes, modelling = training
    folds, seed = modelling.folds, modelling.seed
    grouped = grouped_by(space, linked, runtime, keep_split=folds is None)
    table, task = grouped.table, grouped.table.task
    sign = 1 if lookup(task.headline).higher_is_better else -1
    scores = {name: headline_of(design, outcome) for name, outcome in outcomes.items()}
    name = max(scores, key=lambda name: sign * scores[name].value)
    try:
        folding = Folding.of(grouped, folds, seed)
        folding.unlearnable()
    except InputError:  # the clusters are too few, or each class is one of them
        return untested
    declared, design, plan = scores[name], design._replace(groups=folding.groups), folding.plan
    apart = headline_of(design, cross_validate(design, {name: estimators[name]}, plan.folds, runtime)[name])
    is_chance = declared.low <= apart.value <= declared.high
    if is_chance or sign * (declared.value - apart.value) < (
        _LEAST_DROP if tendency >= CLEAR_TENDENCY else _LARGE_DROP
    ):
        return []
    return [not_independent(table, tendency, (name, declared, apart))]
