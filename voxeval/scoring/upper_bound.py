"""Tell when a score on inferred groups may come from recognising voices, as where each speaker has one label."""

import numpy as np

from voxeval.columns.standard import INFERRED_GROUP_COLUMN
from voxeval.data.table import Table
from voxeval.findings import Finding
from voxeval.leakage.gaps import has_inferred_groups, how_to_group
from voxeval.leakage.links import codes_of
from voxeval.metrics.inputs import Array
from voxeval.stats import Comparison


def is_upper_bound(table: Table, versus_null: Comparison) -> bool:
    """Most groups have one label, or groups go with labels closely enough to explain the gain that is shown."""
    if not has_inferred_groups(table):
        return False
    groups, labels = codes_of(table.rows[INFERRED_GROUP_COLUMN]), codes_of(table.strata)
    cells = groups * (labels.max() + 1) + labels
    fellows, alike = np.bincount(groups)[groups] - 1, np.bincount(cells)[cells] - 1
    has_fellows = fellows > 0
    if not has_fellows.any():
        return False
    agreement = alike[has_fellows] / fellows[has_fellows]
    if len(np.unique(groups[has_fellows][agreement == 1])) > len(np.unique(groups[has_fellows])) / 2:
        return True
    room = 1 - versus_null.b if versus_null.a > versus_null.b else versus_null.b
    return 0 < versus_null.low <= _kappa(float(agreement.mean()), labels) * room


def _kappa(agreement: float, labels: Array) -> float:
    by_chance = float(np.mean((np.bincount(labels)[labels] - 1) / (len(labels) - 1)))
    return (agreement - by_chance) / (1 - by_chance)


def upper_bound_finding() -> Finding:
    message = (
        "The score is only an upper bound, as the groups were inferred from the sound, and each tends to have one "
        "label. If each speaker has one label, a model can score by recognising a voice that fell into two groups."
    )
    return Finding("score-is-upper-bound", "warning", message, how_to_group())
