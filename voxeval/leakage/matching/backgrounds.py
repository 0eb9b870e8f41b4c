"""Recognise a noise recording that was mixed under different clips, as augmentation does.

Copies agree where they are loudest. Clips that only share a background agree in their pauses, and faintly beneath
the sounds of their own.
"""

from collections.abc import Callable

import numpy as np

from voxeval.leakage.matching.overlaps import CrossSpectra
from voxeval.metrics.inputs import Array

# Kinds of pair that link no clips by themselves. Two windows of one recording may also overlap in a pause alone.
BACKGROUND, PAUSE = "background", "pause"

_FAINT = 0.45  # of a clip's loudest power
_OWN = 0.6  # the highest correlation of a frame with a sound that the other clip lacks
_SAME = 0.9  # the lowest of a shared pause
_FEWEST_OWN, _FEWEST_SAME = 24, 8  # frames
_BENEATH = 0.08  # the agreement of the phases in a typical frame, from 0 to 1


def faint_kind(spectra: CrossSpectra, loudest: Callable[[], tuple[float, float]]) -> str | None:
    """Return None if the clips share more than something faint. ``loudest`` gives each whole clip's highest power."""
    cells, signed, in_one, in_other = spectra
    likeness = np.abs(signed) / (np.sqrt(in_one * in_other) + 1e-30)
    is_own, is_same = likeness < _OWN, likeness > _SAME
    kind = PAUSE if is_own.sum() < _FEWEST_OWN else BACKGROUND
    if is_same.sum() < _FEWEST_SAME or (kind == BACKGROUND and not _goes_on(cells, is_same, is_own)):
        return None
    shared = np.array([(power * likeness**2).max() for power in (in_one, in_other)])
    return kind if (shared < _FAINT * np.array(loudest())).all() else None


def _goes_on(cells: Array, is_same: Array, is_own: Array) -> bool:
    """Say whether the weak cells beneath the clips' own sounds still agree. Beside a spliced passage they do not."""
    phases = cells / (np.abs(cells) + 1e-30)
    expected = phases[is_same].sum(axis=0)
    beneath = (phases[is_own] * (expected / (np.abs(expected) + 1e-30)).conj()).real
    return bool(np.median(beneath.mean(axis=1)) > _BENEATH)
