"""Check the user's word that every clip has a source of its own."""

from collections.abc import Mapping
from typing import Any

from voxeval.errors import InputError
from voxeval.findings import Finding
from voxeval.leakage.voices.findings import CLEAR_TENDENCY, not_independent
from voxeval.metrics.registry import lookup
from voxeval.models.cross_validation import Design, Outcome, cross_validate
from voxeval.runtime import Runtime
from voxeval.scoring.scored import ScoredTable
from voxeval.stats import Interval
from voxeval.workflows.folding import Folding
from voxeval.workflows.preparation import Prepared
from voxeval.workflows.voices import doubtful_clusters, grouped_by

_LEAST_DROP = 0.05  # holding out groups of unrelated clips costs a little too
_FAINT, _LARGE_DROP = 0.25, 0.1  # a tendency that unrelated clips may show, and the drop that then decides


def independence_findings(
    prepared: Prepared,
    design: Design | None,
    estimators: Mapping[str, Any],
    outcomes: Mapping[str, Outcome],
    folds: int | None,
    seed: int,
    runtime: Runtime,
) -> list[Finding]:
    """If the clips cluster, score the best estimator again with the clusters kept apart."""
    if (clusters := doubtful_clusters(prepared, runtime, _FAINT)) is None:
        return []
    space, tendency = clusters
    untested = [not_independent(prepared.table, tendency)] if tendency >= CLEAR_TENDENCY else []
    if design is None:
        return untested
    grouped = grouped_by(space, prepared, runtime, keep_split=folds is None)
    table, task = grouped.table, grouped.table.task
    sign = 1 if lookup(task.headline).higher_is_better else -1
    scores = {name: _headline(design, outcome) for name, outcome in outcomes.items()}
    name = max(scores, key=lambda name: sign * scores[name].value)
    try:
        folding = Folding.of(grouped, folds, seed)
        folding.unlearnable()
    except InputError:  # the clusters are too few, or each class is one of them
        return untested
    declared, design, plan = scores[name], design._replace(groups=folding.groups), folding.plan
    apart = _headline(design, cross_validate(design, {name: estimators[name]}, plan.folds, runtime)[name])
    is_chance = declared.low <= apart.value <= declared.high
    if is_chance or sign * (declared.value - apart.value) < (
        _LEAST_DROP if tendency >= CLEAR_TENDENCY else _LARGE_DROP
    ):
        return []
    return [not_independent(table, tendency, (name, declared, apart))]


def _headline(design: Design, outcome: Outcome) -> Interval:
    rows = design.table.rows.index.get_indexer(outcome.predictions.rows.index)
    return ScoredTable.of(outcome.predictions, design.groups[rows]).scorer.interval(
        design.table.task.headline
    )
