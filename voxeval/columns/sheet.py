"""Rows of cells, and the roles of their columns: a table as a task sees it."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, Literal, Self, TypeAlias, TypeVar

import pandas as pd

from voxeval.columns.cells import as_text
from voxeval.columns.reading import Reading
from voxeval.columns.standard import score_columns, score_outputs
from voxeval.errors import counted, listing, shortened
from voxeval.findings import Finding, FindingsError, Place
from voxeval.metrics.inputs import Array

Kind: TypeAlias = Literal["clips", "features", "predictions"]
_LISTED_ROWS = 1000


@dataclass(frozen=True, eq=False, repr=False)
class Sheet:
    rows: pd.DataFrame
    kind: Kind
    name: str
    root: Path
    groups: tuple[str, ...] = ()
    features: tuple[str, ...] = ()
    findings: tuple[Finding, ...] = ()
    from_folder: bool = False
    independent: bool = False
    positive: str | None = None
    threshold: float | None = None  # the one that made the predictions from the scores
    classes: Mapping[str, str] = field(default_factory=dict)  # the name of each class, by its id
    non_features: tuple[str, ...] = ()  # columns that have another role, or were joined
    reading: Reading = field(default_factory=Reading)

    def __len__(self) -> int:
        return len(self.rows)

    def __contains__(self, column: str) -> bool:
        return column in self.rows.columns

    @property
    def row_noun(self) -> str:
        """What messages call one row."""
        return "clip"

    @property
    def score_columns(self) -> list[str]:
        return score_columns(self.rows.columns) if self.kind == "predictions" else []

    @property
    def output_columns(self) -> list[str]:
        return ["prediction", *score_outputs(self.rows.columns)]

    @property
    def target_columns(self) -> list[str]:
        """The columns that hold labels: the true ones, and any that a model predicted."""
        names = ["label", "prediction"] if self.kind == "predictions" else ["label"]
        return [name for name in names if name in self]

    @property
    def own_columns(self) -> list[str]:
        """The columns that may hold a model's outputs."""
        return [name for name in self.rows.columns if name not in self.reading.of_clips]

    def refusal(self, column: str, is_bad: Array, problem: str, remedy: str) -> FindingsError:
        """Make the error for the marked cells of a column, which each have this ``problem``."""
        cells = as_text(self.rows[column][is_bad])
        message = f"{shortened(cells.iloc[0])!r} {problem}." if cells.iloc[0] else "The cell is empty."
        return FindingsError(
            [self.finding_at("invalid-value", column, cells.index.tolist(), message, remedy)]
        )

    def finding_at(
        self, code: str, column: str | None, rows: list[int], message: str, remedy: str
    ) -> Finding:
        """The ``message`` is of the first row, and the others are counted."""
        if len(rows) > 1:
            others = self.rows.loc[rows[1:], "path"] if self.from_folder else rows[1:]
            message += f" The same holds for {counted(len(rows) - 1, 'more row')}: {listing(others, 10)}."
        evidence = {"rows": rows[:_LISTED_ROWS], "n_rows": len(rows)}
        return Finding(code, "error", message, remedy, self.place(rows[0], column), evidence)

    def place(self, row: int | None = None, column: str | None = None) -> Place:
        """Locate a row by its number in the file. In a folder, a row is a file."""
        if self.from_folder and row is not None:
            return Place(str(self.root / str(self.rows.loc[row, "path"])), column=column)
        return Place(self.name, row, column)

    def take(self, positions: Array) -> Self:
        return replace(self, rows=self.rows.iloc[positions])

    def with_columns(self, columns: Mapping[str, Any]) -> Self:
        return replace(self, rows=self.rows.assign(**columns))

    def with_findings(self, findings: list[Finding]) -> Self:
        return replace(self, findings=(*self.findings, *findings))

    def read_with(self, **decided: Any) -> Self:
        return replace(self, reading=self.reading._replace(**decided))

    def with_note(self, note: str) -> Self:
        return self.read_with(notes=(*self.reading.notes, note))

    def with_role(self, role: str, column: str | None) -> Self:
        """Copy the user's column to the standard name. What stood there is kept under another."""
        if column is None or column == role:
            return self
        rows = self.rows
        if role in self and not any(
            rows[role].equals(rows[other]) for other in rows.columns if other != role
        ):
            rows = rows.assign(**{f"{role}_original": rows[role]})
        return replace(
            self,
            rows=rows.assign(**{role: rows[column]}),
            non_features=(*self.non_features, column),
            reading=self.reading._replace(roles={**self.reading.roles, role: column}),
        )


AnySheet = TypeVar("AnySheet", bound=Sheet)
