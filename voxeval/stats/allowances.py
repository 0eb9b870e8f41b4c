"""What a jackknife cannot see when a score rests on few rows or groups of some class."""

import math
from typing import NamedTuple

import numpy as np

from voxeval.metrics.inputs import Array

_FEWEST_DEGREES = 3  # below this, t makes one scarce class among many fill the whole range


class Allowance(NamedTuple):
    """Room that an interval leaves beyond the jackknife's. The defaults leave none.

    Small-sample bias may put the population's value as far as ``below`` under the score or ``above``
    over it. The score is no surer than a share of ``rows`` independent rows, and its variance has at
    most ``degrees`` degrees of freedom.
    """

    below: float = 0.0
    above: float = 0.0
    rows: float = math.inf
    degrees: float = math.inf


def degrees_of(holders: Array) -> float:
    """Welch and Satterthwaite's degrees of freedom for a mean of classes, each held by so many groups.

    Groups are taken to vary alike in every class: three groups often agree by chance, so their own
    spread cannot say how much they matter.
    """
    variances = 1 / holders[holders > 0]
    return max(float(variances.sum() ** 2 / np.sum(variances**3)) - 1, _FEWEST_DEGREES)
