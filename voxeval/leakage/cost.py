"""What a leak is worth: the accuracy on the held-out clips that it touches, beside that on the rest."""

from typing import Any, NamedTuple

import numpy as np

from voxeval.data.table import Table
from voxeval.leakage.crossings import straddling
from voxeval.leakage.links import Links, recorded_links
from voxeval.metrics.inputs import Array
from voxeval.stats import Interval, interval


class Share(NamedTuple):
    n_clips: int
    accuracy: Interval | None

    def to_dict(self) -> dict[str, Any]:
        return {"n_clips": self.n_clips, "accuracy": self.accuracy and self.accuracy.to_dict()}


def cost_of_leak(held_out: Table, links: Links, sides: Array) -> dict[str, Share]:
    """The held-out rows are the last ones of ``links``. Without predictions or a leak there is no cost."""
    if held_out.kind != "predictions" or "label" not in held_out:
        return {}
    ties = [*links.ids.values(), links.audio_groups()]
    leaked = np.logical_or.reduce([straddling(codes, sides) for codes in ties])[-len(held_out) :]
    if not leaked.any():
        return {}
    rows, groups = held_out.rows, recorded_links(held_out).groups()

    def share(chosen: Array) -> Share:
        if not chosen.any():
            return Share(0, None)
        return Share(
            int(chosen.sum()),
            interval(rows["label"][chosen], rows["prediction"][chosen], groups=groups[chosen]),
        )

    return {"leaked": share(leaked), "clean": share(~leaked)}
