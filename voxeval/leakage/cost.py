"""What a leak is worth: the score on the held-out clips that it touches, beside that on the rest."""

from typing import Any, NamedTuple

import numpy as np

from voxeval.data.table import Table
from voxeval.leakage.crossings import straddling
from voxeval.leakage.links import Links, recorded_links
from voxeval.metrics.inputs import Array
from voxeval.stats import Interval


class Share(NamedTuple):
    """Some held-out clips, and their ``score`` on the headline metric."""

    n_clips: int
    metric: str
    score: Interval | None

    def to_dict(self) -> dict[str, Any]:
        return {"n_clips": self.n_clips, self.metric: self.score and self.score.to_dict()}


def cost_of_leak(held_out: Table, links: Links, sides: Array) -> dict[str, Share]:
    """The held-out rows are the last ones of ``links``. Without predictions or a leak there is no cost."""
    if held_out.kind != "predictions" or "label" not in held_out:
        return {}
    linked = [*links.ids.values(), links.audio_groups()]
    leaked = np.logical_or.reduce([straddling(codes, sides) for codes in linked])[-len(held_out) :]
    if not leaked.any():
        return {}
    metric = held_out.task.headline
    scorer = held_out.scorer(recorded_links(held_out).groups())
    parts = {"leaked": np.flatnonzero(leaked), "clean": np.flatnonzero(~leaked)}
    return {
        name: Share(len(rows), metric, scorer.take(rows).interval(metric) if len(rows) else None)
        for name, rows in parts.items()
    }
