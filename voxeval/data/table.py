"""The one shape in which data travels: rows, and what their columns are for."""

import os
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from voxeval.columns.cells import are_distinct, as_text
from voxeval.columns.groups import usual_groups
from voxeval.columns.reading import Reading
from voxeval.columns.sheet import Sheet
from voxeval.columns.standard import (
    CHANNEL_COLUMN,
    FILE_COLUMN,
    SETTINGS_COLUMN,
    SOURCE_TIMES,
    TEST_COLUMN,
    TEST_PREFIX,
    score_columns,
)
from voxeval.data.readers.frames import numbered
from voxeval.data.saved_settings import settings_column
from voxeval.data.writing import write_table
from voxeval.errors import InputError, shortened
from voxeval.findings import Result
from voxeval.metrics.inputs import Array
from voxeval.storage import relative_path
from voxeval.tasks import DEFAULT_TASK
from voxeval.tasks.scorer import Scorer
from voxeval.tasks.task import Task


class Stretch(NamedTuple):
    """Where a clip's sound is. A row without a path has no ``file``."""

    file: str | None
    start: float
    end: float


class Opinions(NamedTuple):
    """Each rater's label for each clip. In ``rows``, ``clip`` is the number of the table's row."""

    rows: pd.DataFrame
    source: str
    column: str | None  # of the raters, unless only their votes were counted
    tied: tuple[int, ...] = ()  # the rows on which they are tied


@dataclass(frozen=True, eq=False, repr=False)
class Table(Sheet, Result):
    """A clips, feature or predictions table, with the roles of its columns. :func:`load` makes one.

    Attributes
    ----------
    rows : pandas.DataFrame
        It uses the standard column names, and its index is each row's number in the file.
    kind : {"clips", "features", "predictions"}
    name : str
        What messages call it.
    root : pathlib.Path
        What its paths are relative to.
    groups, features : tuple of str
        The columns that play those roles.
    findings : tuple of Finding
        What reading it showed.
    task : Task
        All that depends on the kind of target.
    """

    subject = "validation"
    _repr_html_ = None  # type: ignore[assignment]  # a notebook shows its repr

    task: Task = DEFAULT_TASK
    parts: tuple["Table", ...] = ()  # the tables that were stacked to make this one
    sources: tuple["Table", ...] = ()  # of a training set that was given as several tables
    unfiltered: "Table | None" = (
        None  # all the rows, not yet validated, if a filter or a sample left some out
    )
    skip_unreadable: bool = False
    opinions: Opinions | None = None
    tied: pd.DataFrame | None = None  # the valid rows that were left out, as their raters were tied
    accepted: Mapping[str, str] = field(default_factory=dict)  # the reason for each finding's code
    read_from: tuple[Path, ...] = ()
    column_classes: Mapping[str, list[str]] = field(default_factory=dict)  # as a Parquet file orders them
    annotated: tuple[str, ...] = ()  # the recordings, if each has a file of annotations, be it empty
    points: pd.DataFrame | None = None  # the annotations of no length, which are no clips
    first_rows: Mapping[int, str] = field(
        default_factory=dict
    )  # of a folder's tables: where each one's rows begin
    verified_labels: str | None = (
        None  # the outputs' own column of labels, which was compared with the clips'
    )

    @property
    def row_noun(self) -> str:
        return self.task.rows.noun

    def __repr__(self) -> str:
        return f"<{self.kind} table {self.name}: {len(self):,} rows, {self.rows.shape[1]} columns>"

    def _tables(self) -> dict[str, Callable[[], Any]]:
        return {"rows": lambda: self.rows}

    def to_dict(self) -> dict[str, Any]:
        """Describe the table, without its rows."""
        findings = [finding.to_dict() for finding in self.findings]
        return {
            "kind": self.kind,
            "n_clips": len(self),
            "n_features": len(self.features),
            "findings": findings,
        }

    @property
    def has_times(self) -> bool:
        return any(name in self for name in ("start", "end", *SOURCE_TIMES))

    @property
    def strata(self) -> "pd.Series[str]":
        return self.task.target.strata(self.rows)

    @property
    def label_names(self) -> list[str]:
        """The classes or tags that the rows have, sorted."""
        return self.task.target.names(self.rows) if "label" in self else []

    @property
    def key(self) -> list[str]:
        """The columns that tell the rows apart. Without any, only their order does."""
        key = self.task.rows.key
        return [name for name in key if name in self] if key[0] in self else []

    @property
    def may_repeat(self) -> bool:
        """Whether the key's first column repeats, which is far quicker to tell than whether whole keys do."""
        return bool(self.key) and not are_distinct(self.rows[self.key[0]])

    def test_side(self) -> "Table":
        """Return the second clip of each pair, under the usual names of the columns."""
        columns = {
            name: name.removeprefix(TEST_PREFIX) for name in self.rows.columns if name.startswith(TEST_PREFIX)
        }
        rows = self.rows[[TEST_COLUMN, *columns]].rename(columns={**columns, TEST_COLUMN: "path"})
        rows = rows.loc[:, ~rows.columns.duplicated()]
        if FILE_COLUMN in self:  # ids were given an ending to find their files
            rows[FILE_COLUMN] = rows["path"] + self.rows[FILE_COLUMN].iloc[0].removeprefix(
                self.rows["path"].iloc[0]
            )
        return replace(
            self, rows=rows, kind="clips", task=DEFAULT_TASK, groups=(), features=(), reading=Reading()
        )

    def named_clips(self) -> "Table":
        """Return a row for each clip. Of pairs, those are both sides, with the columns that both have."""
        if not (self.task.rows.is_pair and "path" in self):
            return self
        second = self.test_side().with_columns(
            {name: self.rows[name] for name in ("split", "fold") if name in self}
        )
        rows = numbered(pd.concat([self.rows, second.rows], join="inner").drop_duplicates())
        clips = replace(second, rows=rows, positive=None, threshold=None)
        return replace(
            clips, groups=tuple([name for name in self.groups if name in clips] or usual_groups(clips))
        )

    def paths_from(self, prefix: str) -> "pd.Series[str]":
        """Return the paths with a folder put before the relative ones."""
        paths = self.rows[FILE_COLUMN if FILE_COLUMN in self else "path"].astype("string[pyarrow]")
        return paths if prefix == "." else paths.where(paths.str.match("([A-Za-z]:)?/"), f"{prefix}/" + paths)

    @cached_property
    def located(self) -> "pd.Series[str]":
        """Each row's file, as a path that opens from the working directory."""
        return self.paths_from(self.root.as_posix())

    @cached_property
    def files(self) -> list[str]:
        return self.located.tolist()

    @cached_property
    def clip_names(self) -> list[str]:
        """What to call each row in a message: its file and segment, or else its row number."""
        if self.parts:
            names = [name for part in self.parts for name in part.clip_names]
            return [names[row] for row in self.rows.index]
        if "path" not in self:
            return [f"{self.name}, row {row}" for row in self.rows.index]
        if self.task.rows.is_pair and TEST_COLUMN in self:
            return list(self.rows["path"] + " against " + self.rows[TEST_COLUMN])
        files = (
            self.rows["path"]
            if FILE_COLUMN in self
            else self.located.str.removeprefix(f"{Path.cwd().as_posix()}/")
        )
        return [
            file if start == 0 and end == np.inf else f"{file} ({start:g} s to {end:g} s)"
            for file, (start, end) in zip(files.tolist(), self.segments.tolist(), strict=True)
        ]

    @cached_property
    def short_names(self) -> list[str]:
        """The same, without the folders that all the clips share."""
        names = self.clip_names
        shared = os.path.commonprefix(names).rfind("/") + 1 if "path" in self else 0  # noqa: RUF071
        return [name[shared:] for name in names]

    @property
    def written_paths(self) -> "pd.Series[str]":
        """Each row's path as its own table gave it."""
        if not self.parts:
            return self.rows["path"]
        return pd.concat([part.rows["path"] for part in self.parts], ignore_index=True).loc[self.rows.index]

    def stretch(self, position: int) -> Stretch:
        return Stretch(self.files[position] if "path" in self else None, *self.segments[position].tolist())

    @cached_property
    def segments(self) -> Array:
        """Each row's start and end in seconds; 0 and infinity where none is given."""
        if "start" not in self and "end" not in self:
            return np.broadcast_to([0, np.inf], (len(self), 2))
        edges = self.rows.reindex(columns=["start", "end"]).to_numpy(np.float64)
        return np.where(np.isnan(edges), [0, np.inf], edges)

    @property
    def channels(self) -> list[int | None]:
        """Each row's channel, from 0; None where all are mixed down."""
        if CHANNEL_COLUMN not in self:
            return [None] * len(self)
        cells = as_text(self.rows[CHANNEL_COLUMN])
        if len(strange := cells[~cells.str.fullmatch(r"(\d{1,4}(\.0)?)?")]):
            place = self.place(int(strange.index[0]), CHANNEL_COLUMN)
            raise InputError(
                f"{place}: {shortened(strange.iloc[0])!r} is not a channel number. Count channels from 0."
            )
        return [int(float(cell)) if cell else None for cell in cells.tolist()]

    def canonical_order(self) -> Array:
        """Return the rows' positions in an order that depends only on what they hold."""
        described = dict.fromkeys((*self.task.rows.key, CHANNEL_COLUMN, *self.groups))
        keys = self.rows[[name for name in described if name in self]].reset_index(drop=True)
        if self.features:
            keys[""] = pd.util.hash_pandas_object(self.rows[list(self.features)], index=False).to_numpy()
        if "label" in self:  # last, so that the classes' names decide as little as possible
            keys["label"] = self.rows["label"].array
        return keys.sort_values(list(keys.columns), kind="stable").index.to_numpy()

    def feature_matrix(self) -> Array:
        """Return the features as floats, with a row for each clip."""
        return self.rows[list(self.features)].to_numpy(np.float64)

    def without_features(self) -> "Table":
        rows = self.rows.drop(columns=[*self.features, SETTINGS_COLUMN], errors="ignore")
        return replace(self, rows=rows, kind="clips", features=(), findings=())

    def with_outputs(self, outputs: pd.DataFrame) -> "Table":
        """Put a model's outputs, row by row, in place of the features and of any earlier outputs."""
        clips = self.without_features()
        kept = clips.rows.drop(
            columns=[*outputs.columns, "fold", *score_columns(self.rows.columns)], errors="ignore"
        )
        rows = pd.concat([kept, outputs.set_axis(kept.index)], axis=1)
        return replace(clips, rows=rows).read_with(score_kind=None, scores=(), is_decided=False)

    def with_probabilities(self) -> "Table":
        """Turn any logits into probabilities."""
        if self.reading.score_kind != "logit" or not self.score_columns:
            return self
        values = self.task.outputs.probabilities(self.rows[self.score_columns].to_numpy(np.float64))
        scores = pd.DataFrame(values, self.rows.index, self.score_columns)
        rows = pd.concat([self.rows.drop(columns=self.score_columns), scores], axis=1)
        return replace(self, rows=rows).read_with(score_kind="probability")

    def scorer(self, groups: Array, positive: str | None = None) -> Scorer:
        scorer = self.task.scoring.scorer(self.rows, groups, positive or self.positive, self.name)
        return scorer.as_read(self.threshold, self.reading.score_kind)

    def save(self, file: str | os.PathLike[str]) -> None:
        """Write the table, with its paths made relative to the new file.

        Parameters
        ----------
        file : path
            It ends in ``.csv``, ``.tsv`` or ``.parquet``, and is replaced if it exists.
        """
        rows, file = self.rows, Path(file)
        if "path" in self:
            shift = relative_path(self.root.resolve(), file.parent.resolve())
            rows = rows.assign(path=self.paths_from(shift)).drop(columns=FILE_COLUMN, errors="ignore")
            rows = (
                rows.assign(**{TEST_COLUMN: self.test_side().paths_from(shift)})
                if self.task.rows.is_pair
                else rows
            )
        write_table(rows.assign(**settings_column(self, self.task)), file)
