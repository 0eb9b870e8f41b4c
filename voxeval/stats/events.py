"""Jackknives of the metrics of events."""

import numpy as np

from voxeval.metrics import tagwise
from voxeval.metrics.inputs import Array
from voxeval.metrics.kinds import EventFormula, PsdsFormula
from voxeval.metrics.psds import PsdRoc
from voxeval.metrics.tagwise import Tallies
from voxeval.metrics.timelines import Timeline
from voxeval.stats import tag_allowances
from voxeval.stats.jackknife import MAX_RECOMPUTED, Jackknife, in_blocks, recomputed
from voxeval.stats.tags import of_tallies


def jackknife_events(formula: EventFormula | PsdsFormula, timeline: Timeline, groups: Array) -> Jackknife:
    """``groups`` are those of the recordings. A unit weighs as much as it has true events, or segments of them."""
    units = in_blocks(groups, MAX_RECOMPUTED)
    if isinstance(formula, EventFormula):
        each = formula.tallies(timeline, units)
        values, allowance = of_tallies(formula.ratio, formula.is_pooled, each)
    else:
        areas, true = recomputed(PsdRoc(timeline, formula).area, groups), timeline.tally(units, timeline.true)
        values, each = np.append(areas.value, areas.left_out), Tallies(true, true, true)
        allowance = tag_allowances.of_mean_ratio(tagwise.recall, each, values)
    sizes = each.true.sum(axis=1)
    n_groups = int(groups.max()) + 1
    return Jackknife(float(values[0]), values[1:], sizes, np.ones(len(sizes), np.intp), n_groups, allowance)
