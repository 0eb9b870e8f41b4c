"""The result of checking a corpus."""

from collections import defaultdict
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import pandas as pd

from voxeval.data.table import Stretch, Table
from voxeval.findings import Finding, Result
from voxeval.probes.corpus.issues import Issue
from voxeval.probes.corpus.makeup import Portion
from voxeval.scoring.frames import pair_rows
from voxeval.scoring.raters import RaterAgreement

REVIEW_COLUMNS = ("issues", "label_doubt", "suggested_label")


class Flagged(NamedTuple):
    """A clip that a check picked out, and a few words on why."""

    clip: str
    audio: Stretch
    detail: str


@dataclass(frozen=True)
class CorpusCheck(Result):
    """What :func:`check` found.

    Attributes
    ----------
    table : Table
        Every clip's own columns, with ``issues``, ``label_doubt`` and ``suggested_label``.
    findings : tuple of Finding
    shares : dict
        For each code that was checked for, the share of the clips that have it.
    checked : dict
        For the recordings, copies, speakers and labels, what they were judged by, if they were.
    minutes : float or None
    make_up : dict
        For the label and each group column, a ``Portion`` for each value.
    raters : RaterAgreement or None
    """

    subject = "corpus check"
    table: Table
    findings: tuple[Finding, ...]
    checked: dict[str, str]
    minutes: float | None
    make_up: dict[str, dict[str, Portion]]
    raters: RaterAgreement | None
    issues: dict[str, Issue] = field(repr=False)
    read_as: tuple[str, ...] = ()

    @property
    def shares(self) -> dict[str, float]:
        return {code: len(issue.clips) / len(self.table) for code, issue in self.issues.items()}

    @property
    def n_flagged(self) -> int:
        return int((self.table.rows["issues"] != "").sum())

    def flagged(self, code: str, limit: int | None = None) -> list[Flagged]:
        """Return the clips that have a finding's code, worst first."""
        details = list(self.issues[code].clips.items())[:limit]
        table = self.table
        positions = table.rows.index.get_indexer(pd.Index([row for row, _ in details]))
        return [
            Flagged(table.short_names[at], table.stretch(at), detail)
            for at, (_, detail) in zip(positions.tolist(), details, strict=True)
        ]

    def _tables(self) -> dict[str, Callable[[], Any]]:
        make_up = {
            column: [{"column": column, "value": name, **each._asdict()} for name, each in values.items()]
            for column, values in self.make_up.items()
        }
        return {
            "clips": lambda: self.table.rows,
            "classes": lambda: make_up.get("label", []),
            "groups": lambda: [row for column in self.table.groups for row in make_up[column]],
            "pairs": lambda: pair_rows(self.findings),
        }

    def to_dict(self) -> dict[str, Any]:
        return {
            "source": self.table.name,
            "read_as": list(self.read_as),
            "n_clips": len(self.table),
            "minutes": self.minutes,
            "checked": self.checked,
            "shares": self.shares,
            "make_up": {
                column: {name: each._asdict() for name, each in values.items()}
                for column, values in self.make_up.items()
            },
            "raters": self.raters and self.raters.to_dict(),
            "findings": [finding.to_dict() for finding in self.findings],
        }


def with_review(table: Table, issues: Iterable[Issue], doubts: pd.DataFrame) -> Table:
    """``doubts`` has the other two columns, for the rows whose labels were judged."""
    codes: dict[int, list[str]] = defaultdict(list)
    for issue in issues:
        for row in issue.clips:
            codes[row].append(issue.code)
    doubts = doubts.reindex(table.rows.index)
    joined = [";".join(codes.get(row, ())) for row in table.rows.index]
    return table.with_columns({"issues": joined, **{name: doubts[name] for name in REVIEW_COLUMNS[1:]}})
