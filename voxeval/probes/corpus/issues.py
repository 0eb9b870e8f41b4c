"""One kind of trouble, and the clips that have it."""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from voxeval.catalogue import CODES
from voxeval.catalogue.entry import Severity
from voxeval.data.table import Table
from voxeval.errors import counted
from voxeval.findings import Finding
from voxeval.metrics.inputs import Array

_LISTED = 200


class Issue(NamedTuple):
    """``clips`` has a few words on each clip, worst first, by its row's number. ``fault`` ends "Two clips ..."."""

    code: str
    fault: str
    clips: dict[int, str]

    @classmethod
    def among(
        cls, table: Table, code: str, fault: str, is_hit: Array, badness: Any, describe: Callable[[int], str]
    ) -> "Issue":
        """``describe`` is given a clip's position in the table."""
        hit = np.flatnonzero(is_hit)
        worst_first = hit[np.argsort(-np.broadcast_to(badness, len(table))[hit], kind="stable")]
        return cls(code, fault, {int(table.rows.index[at]): describe(at) for at in worst_first})

    def finding(self, table: Table, severity: Severity) -> Finding:
        names, rows = table.clip_names, list(self.clips)[:_LISTED]
        listed = {
            names[at]: self.clips[row]
            for at, row in zip(table.rows.index.get_indexer(pd.Index(rows)), rows, strict=True)
        }
        name, detail = next(iter(listed.items()))
        share = len(self.clips) / len(table)
        message = f"{len(self.clips):,} of {counted(len(table), 'clip')} ({share:.1%}) {self.fault}"
        message += f"{', such as' if len(self.clips) > 1 else ':'} {name} ({detail.rstrip('.')})."
        evidence = {"n_clips": len(self.clips), "share": share, "clips": listed}
        remedy = CODES[self.code].plain_remedy
        return Finding(self.code, severity, message, remedy, table.place(), evidence)


def deviations(values: Array) -> tuple[float, Array]:
    """Return the median, and how many robust standard deviations each value lies over it."""
    median = float(np.median(values))
    return median, (values - median) / (1.4826 * np.median(np.abs(values - median)) + 1e-9)
