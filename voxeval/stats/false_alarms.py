"""The jackknife of events an hour."""

import numpy as np

from voxeval.metrics import formulas
from voxeval.metrics.inputs import Array
from voxeval.stats.allowances import Allowance
from voxeval.stats.jackknife import Jackknife


def jackknife_false_alarms(events: Array, seconds: Array, groups: Array) -> Jackknife:
    """Return events an hour, or NaN without any time. ``groups`` are numbered from 0.

    The units' sizes are hours, so that the step which intervals and comparisons allow for is one event.

    >>> jackknife_false_alarms(np.array([True, False]), np.array([900.0, 900.0]), np.array([0, 1])).value
    2.0
    """
    counts, hours = np.bincount(groups, events), np.bincount(groups, seconds) / 3600
    rates = formulas.divide(counts.sum() - np.append(0, counts), hours.sum() - np.append(0, hours), np.nan)
    allowance = Allowance(rows=float(hours.sum()))
    return Jackknife(float(rates[0]), rates[1:], hours, np.ones(len(hours), np.intp), len(hours), allowance)
