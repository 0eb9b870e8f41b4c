"""How far several raters agree."""

import numpy as np

from voxeval.metrics.inputs import Array


def alpha_of(values: Array, units: Array) -> float:
    """Krippendorff's alpha of votes, which are the rows of ``values``, for the squared distance between them.

    That is the nominal alpha of classes as indicators, and the interval alpha of numbers. A unit with one vote does
    not count.

    >>> round(alpha_of(np.array([[1.0], [2.0], [4.0], [4.0]]), np.array([0, 0, 1, 1])), 3)
    0.889
    """
    is_paired = np.bincount(units)[units] > 1
    values, units = values[is_paired].astype(np.float64), np.unique(units[is_paired], return_inverse=True)[1]
    if not len(values) or not (expected := values.var(axis=0, ddof=1).sum()):
        return np.nan
    sizes, sums = np.bincount(units), np.zeros((units.max() + 1, values.shape[1]))
    np.add.at(sums, units, values)
    squares = np.square(values - (sums / sizes[:, None])[units]).sum(axis=1)
    return float(1 - np.mean(squares * (sizes / (sizes - 1))[units]) / expected)
