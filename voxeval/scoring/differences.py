"""Differences as they are printed: those of the rounded figures beside them, so that a reader's sums agree."""

from dataclasses import replace

from voxeval.columns.group_names import GroupWords
from voxeval.stats import Comparison


def shown_difference(a: float, b: float) -> float:
    """Subtract two figures as they read with three decimals.

    >>> shown_difference(0.8334, 0.6666)  # 0.833 - 0.667, where the exact difference would read 0.167
    0.166
    """
    return round(float(f"{a:.3f}") - float(f"{b:.3f}"), 3)


def is_visible(test: Comparison) -> bool:
    """Whether there is a difference to speak of: one that is printed, and is more than rounding error."""
    return shown_difference(test.a, test.b) != 0 and abs(test.difference) > 1e-9


def as_shown(test: Comparison) -> Comparison:
    return replace(test, difference=shown_difference(test.a, test.b))


def scope_of(test: Comparison, groups: GroupWords) -> str:
    """Say why a null test may pass though the score's interval, which is for new groups, reaches chance."""
    if not test.within_groups:
        return ""
    return f", within {groups.counted(test.n_groups)} (too few to generalise to new ones)"
