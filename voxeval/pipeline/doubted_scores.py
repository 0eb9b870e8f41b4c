"""How far a score could move, if the doubtful labels that it is measured on are wrong."""

from collections.abc import Iterator
from typing import Any

import pandas as pd

from voxeval.catalogue import CODES
from voxeval.data.table import Table
from voxeval.errors import counted
from voxeval.findings import Finding
from voxeval.leakage.sides import held_out_rows
from voxeval.metrics.inputs import Array


def score_findings(clips: Table, groups: Array, doubtful: pd.DataFrame) -> Iterator[Finding]:
    held_out = held_out_rows(clips)
    rows = doubtful.index.intersection(held_out.rows.index)
    if not len(rows) or (clips.kind != "predictions" and len(held_out) == len(clips)):
        return
    share = len(rows) / len(held_out)
    message = (
        f"The label is doubtful for {len(rows):,} of the {counted(len(held_out), 'clip')} that are scored. "
    )
    evidence: dict[str, Any] = {"n_clips": len(rows), "share": share}
    if clips.kind == "predictions":
        labels, metric = held_out.rows["label"].copy(), clips.task.headline
        labels.loc[rows] = doubtful.loc[rows, "suggested_label"].to_numpy()
        own_groups = pd.factorize(groups[clips.rows.index.get_indexer(held_out.rows.index)])[0]
        given, mended = (
            each.scorer(own_groups).jackknife(metric).value
            for each in (held_out, held_out.with_columns({"label": labels}))
        )
        message += (
            f"With the suggested labels, {metric} would be {mended:.3f} in place of {given:.3f}. The suggestions "
            "come partly from the model's own outputs, so that figure is optimistic."
        )
        evidence |= {"metric": metric, "given": given, "mended": mended}
    else:
        message += f"A model's share of correct predictions on them could be off by up to {share:.3f}."
    yield Finding(
        "score-could-move", "warning", message, CODES["score-could-move"].remedy, clips.place(), evidence
    )
