"""Decide whether a function's figures are a formula's, up to a percentage, rounding or an epsilon."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from voxeval.metrics.inputs import Array

_EXACT, _LEAST, _WIDEST_EPSILON, _INTERPOLATED = 1e-12, 1e-4, 3e-3, 0.02


class Agreement(NamedTuple):
    """``gap`` is the largest difference seen, and ``tolerance`` the largest allowed, as fractions of 1."""

    scale: float = 1.0
    decimals: int | None = None
    gap: float = 0.0
    tolerance: float = _LEAST

    @property
    def is_exact(self) -> bool:
        return self.gap <= _EXACT

    @property
    def is_close(self) -> bool:
        return self.gap <= _LEAST

    def holds(self, got: Array, expected: Array) -> bool:
        got, expected = np.squeeze(got), np.squeeze(expected)
        return got.shape == expected.shape and bool(
            np.allclose(got / self.scale, expected, rtol=1e-7, atol=self.tolerance, equal_nan=True)
        )


def agreement(
    got: Sequence[Array], expected: Sequence[Array], interpolated: bool = False
) -> Agreement | None:
    if any(one.shape != other.shape for one, other in zip(got, expected, strict=True)):
        return None
    values, wanted = np.concatenate(got, axis=None), np.concatenate(expected, axis=None)
    if not (np.isfinite(values).all() and np.isfinite(wanted).all()):
        return None
    for scale in (1.0, 100.0):
        gap = float(np.abs(values / scale - wanted).max())
        if gap > _INTERPOLATED:
            continue
        if interpolated:
            return Agreement(scale, None, gap, _INTERPOLATED)
        if gap <= _EXACT:
            return Agreement(scale)
        decimals = _decimals(values, fewest=2 if scale == 1 else 0)
        # A whole step and a half: figures are cut off too, and rounded on the way.
        if decimals is not None and gap <= (slack := 1.5 * 10.0**-decimals / scale):
            return Agreement(scale, decimals, gap, max(slack, _LEAST))
        if gap <= _WIDEST_EPSILON:  # an epsilon weighs more on the smaller cases that follow
            return Agreement(scale, None, gap, min(max(30 * gap, _LEAST), _INTERPOLATED))
    return None


def _decimals(values: Array, fewest: int) -> int | None:
    places = range(fewest, fewest + 5)
    return next((n for n in places if np.allclose(values, values.round(n), 1e-7, 1e-12)), None)
