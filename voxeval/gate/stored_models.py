"""One accepted model's predictions, in the form in which a baseline holds them."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple

import pandas as pd

from voxeval.columns.cells import number_text
from voxeval.columns.reading import Reading
from voxeval.columns.standard import score_columns, score_outputs
from voxeval.data.table import Table
from voxeval.scoring.pairing import row_keys, with_own_key

_TEXT = ["path", "label", "prediction"]
_FIRST_ROW = "row 0000001"

Row = list[Any]


class StoredModel(NamedTuple):
    """``rows`` are sorted, with one for each clip and run. A row's ``path`` is its clip's key."""

    columns: list[str]
    rows: list[Row]
    logits: bool = False

    @classmethod
    def of(cls, runs: Sequence[Table], keys: "pd.Index[str]", *, with_scores: bool) -> "StoredModel":
        are_logits = all(run.reading.score_kind == "logit" for run in runs)
        tables = (run if are_logits else run.with_probabilities() for run in runs)
        rows = pd.concat(
            [table.rows.assign(path=keys, run=number) for number, table in enumerate(tables, 1)], join="inner"
        )
        rows = rows.assign(label=number_text(rows["label"]), prediction=number_text(rows["prediction"]))
        columns = ["path", "run", "label", "prediction"] if len(runs) > 1 else list(_TEXT)
        if with_scores:
            columns += [name for name in rows.columns if name == "fold" or score_outputs([name])]
        cells = zip(*(rows[name].tolist() for name in columns), strict=True)
        return cls(columns, list(map(list, sorted(cells))), are_logits and bool(score_columns(columns)))

    def runs(self, name: str) -> list[Table]:
        """Give a table for each run, all in one order. Raise a ValueError if the rows are not whole."""
        rows = pd.DataFrame(self.rows, columns=self.columns)
        if rows[_TEXT].empty or rows.isna().any(axis=None):
            raise ValueError("it has empty rows")
        rows = rows.astype(dict.fromkeys(_TEXT, "string[pyarrow]"))
        runs = [run.reset_index(drop=True) for _, run in rows.groupby("run")] if "run" in rows else [rows]
        if not all(run["path"].equals(runs[0]["path"]) for run in runs[1:]):
            raise ValueError("its runs are of different clips")
        reading = Reading(score_kind="logit" if self.logits else None)
        return [Table(run, "predictions", name, Path(), reading=reading) for run in runs]

    def differences_from(self, later: "StoredModel") -> tuple[list[Row], list[Row]]:
        """Return the rows that the later model does not have as they are, and the ids of those that only it has."""
        own, inherited = self._by_id(), self._inherited_from(later)
        changed = [row for key, row in own.items() if inherited.get(key) != row]
        return changed, [list(key) for key in inherited if key not in own]

    def completed_from(self, later: "StoredModel", lacking: list[Row]) -> "StoredModel":
        """Undo ``differences_from``."""
        rows = self._inherited_from(later) | self._by_id()
        for key in lacking:
            del rows[tuple(key)]
        return self._replace(rows=sorted(rows.values()))

    def _by_id(self) -> dict[tuple[Any, ...], Row]:
        width = self.columns.index("label")
        return {tuple(row[:width]): row for row in self.rows}

    def _inherited_from(self, later: "StoredModel") -> dict[tuple[Any, ...], Row]:
        return later._by_id() if (later.columns, later.logits) == (self.columns, self.logits) else {}


def clip_keys(table: Table) -> "pd.Index[str]":
    """Name each row as a baseline knows its clip."""
    return row_keys(with_own_key(table))


def is_by_order(stored: Table) -> bool:
    return bool(stored.rows["path"].iloc[0] == _FIRST_ROW)


def keyed_as(stored: Table, table: Table) -> Table:
    """Key the rows as this baseline does. It may be from a release that did not recognise their paths or times."""
    paths = stored.rows["path"]
    if is_by_order(stored):
        keys = row_keys(replace(table, rows=table.rows.drop(columns="path", errors="ignore")))
    elif (
        "path" in table
        and table.reading.roles.keys() & {"start", "end"}
        and not paths.str.endswith(" s)").any()
        and table.rows["path"].is_unique
    ):
        keys = clip_keys(replace(table, rows=table.rows.drop(columns=["start", "end"], errors="ignore")))
    else:
        keys = clip_keys(table)
    return Table(pd.DataFrame({"path": keys}), "predictions", table.name, Path())
