"""The jackknife of the calibration error, which chance alone keeps above 0."""

import numpy as np

from voxeval.metrics import formulas
from voxeval.metrics.calibration import binned
from voxeval.metrics.inputs import Array
from voxeval.metrics.scores import Scored
from voxeval.stats.allowances import Allowance
from voxeval.stats.jackknife import Jackknife, in_blocks

_MAX_BLOCKS = 1024


def jackknife_calibration(scored: Scored, bins: int, groups: Array) -> Jackknife:
    rows, units = binned(scored, bins), in_blocks(groups, _MAX_BLOCKS)
    sizes = np.bincount(units)
    cells = np.bincount(units * bins + rows.bin, rows.happened - rows.claimed, len(sizes) * bins)
    by_unit = cells.reshape(len(sizes), bins)
    gaps = by_unit.sum(axis=0)
    left_out = formulas.divide(np.abs(gaps - by_unit).sum(axis=1), len(units) - sizes, np.nan)

    # BaselineNoise in a bin's gap adds to the error whichever way it falls, unless the gap stands clear of it.
    between_units = np.square(by_unit - np.outer(sizes / len(units), gaps)).sum(axis=0)
    if_calibrated = np.bincount(rows.bin, rows.claimed * (1 - rows.claimed), bins)
    noise = np.sqrt(np.maximum(between_units, if_calibrated))
    unclear = np.exp(-np.square(formulas.divide(gaps, noise, 0.0)) / 8)
    allowance = Allowance(below=float(noise @ unclear) / len(units))
    value = float(np.abs(gaps).sum() / len(units))
    return Jackknife(value, left_out, sizes, np.ones_like(sizes), int(groups.max()) + 1, allowance)
