"""The value of a formula of events on a whole timeline."""

import numpy as np

from voxeval.metrics import tagwise
from voxeval.metrics.kinds import EventFormula, PsdsFormula
from voxeval.metrics.psds import PsdRoc
from voxeval.metrics.timelines import Timeline


def value_on(timeline: Timeline, formula: EventFormula | PsdsFormula) -> float:
    """It is NaN without a true event."""
    if isinstance(formula, PsdsFormula):
        return PsdRoc(timeline, formula).area(np.arange(len(timeline)))
    counts = formula.tallies(timeline, np.zeros(len(timeline), np.intp))
    return float(tagwise.overall(formula.ratio, formula.is_pooled, counts)[0])
