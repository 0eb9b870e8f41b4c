"""What moved between two models, as JSON values for the reports of a gate."""

from typing import Any

import numpy as np

from voxeval.data.table import Table
from voxeval.gate.regressions.matching import Paired
from voxeval.gate.regressions.standards import PartsOf
from voxeval.gate.stored_models import clip_keys
from voxeval.tasks.parts import Parts
from voxeval.tasks.scorer import Scorer

_MOST_PARTS, _MOST_CLIPS = 4, 10
_WENT_WRONG = 0.5  # by how much less right a clip must be
_VISIBLE = 0.0005


def part_in_words(parts: Parts, figure: int, pair: Paired) -> str:
    names = {}
    if parts.labels is not None:
        names["label"] = repr(parts.labels[figure])
    if parts.groups is not None:
        names["group"] = _group_name(pair.table, int(np.argmax(pair.now[0].groups == parts.groups[figure])))
    return parts.measure.format(**names)


def _group_name(table: Table, row: int) -> str:
    column = next((name for name in (*table.groups, "path") if name in table), None)
    return f"row {table.rows.index[row]}" if column is None else f"{column} {table.rows[column].iloc[row]!r}"


def moved_most(parts_of: PartsOf, pair: Paired) -> list[dict[str, Any]]:
    """A change counts for more in a larger part, or else the smallest parts would always lead."""
    runs = [parts_of(run)[0] for run in pair.now]
    before = pair.before.of_parts(parts_of)[0].noise.shares.mean(axis=0)
    now = np.mean([run.shares for run in runs], axis=0)
    order = np.argsort(-np.abs(now - before) * np.sqrt(runs[0].sizes), kind="stable")
    return [
        {
            "part": part_in_words(runs[0], figure, pair),
            "before": float(before[figure]),
            "now": float(now[figure]),
            "n_clips": int(runs[0].sizes[figure]),
        }
        for figure in order[:_MOST_PARTS].tolist()
        if abs(now[figure] - before[figure]) >= _VISIBLE
    ]


def newly_wrong(pair: Paired) -> dict[str, Any]:
    """List the clips that lost most, and of those the surest mistakes. Of several runs, it shows the extremes."""
    before, now = (np.array([run.hits() for run in runs]) for runs in (pair.before.runs, pair.now))
    lost, names = before.mean(axis=0) - now.mean(axis=0), clip_keys(pair.table)
    wrong = np.flatnonzero(lost >= _WENT_WRONG)
    order = np.lexsort((-np.nan_to_num(pair.now[0].margins()[wrong]), -lost[wrong]))

    def in_words(run: Scorer, column: str, row: int) -> str:
        cell = run.rows[column].iloc[row]
        return pair.table.task.target.in_words(cell) if isinstance(cell, str) else f"{cell:.4g}"

    clips = [
        {
            "clip": names[row],
            "label": in_words(pair.now[0], "label", row),
            "before": in_words(pair.before.runs[int(before[:, row].argmax())], "prediction", row),
            "now": in_words(pair.now[now[:, row].argmin()], "prediction", row),
        }
        for row in wrong[order[:_MOST_CLIPS]].tolist()
    ]
    return {
        "n_wrong": len(wrong),
        "n_mended": int(np.count_nonzero(lost <= -_WENT_WRONG)),
        "clips": clips,
        "over_runs": len(before) + len(now) > 2,
    }
