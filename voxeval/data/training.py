"""Read a training set with the validation set's options. It needs only the columns that name its groups."""

import os
from dataclasses import replace
from pathlib import Path
from typing import Any, Unpack

from voxeval.data.loading import Source, load
from voxeval.data.options import TableOptions, listed
from voxeval.data.readers.headers import columns_named_by
from voxeval.data.roles import with_groups
from voxeval.data.several import concatenated, sources_in
from voxeval.data.table import Table
from voxeval.data.types import typed
from voxeval.data.validation import validated
from voxeval.errors import in_a_gate
from voxeval.findings import FindingsError
from voxeval.tasks import TASKS

_OF_OUTPUTS = (
    "prediction",
    "scores",
    "clips",
    "clips_columns",
    "durations",
    "score_kind",
    "threshold",
    "schema",
    "vote_counts",
)
_CHOOSING_ROWS = ("where", "sample", "sample_seed")  # a row that is not scored may still have been trained on
_OPTIONAL_ROLES = ("label", "path", "split", "fold", "start", "end", "rater")


def load_training(source: Source, **options: Unpack[TableOptions]) -> Table:
    if (sources := sources_in(source))[0] is not source:
        tables = tuple(load_training(each, **options) for each in sources)
        return replace(concatenated(tables), sources=tables)
    given: dict[str, Any] = {
        name: value for name, value in options.items() if name not in (*_OF_OUTPUTS, *_CHOOSING_ROWS)
    }
    if (task := TASKS.get(given.get("task", ""))) and task.rows.is_pair:  # it was trained on single clips
        given = {name: value for name, value in given.items() if name not in ("task", "positive")}
    is_folder = isinstance(source, str | os.PathLike) and os.path.isdir(source)
    if is_folder and not Path(str(source), "wav.scp").exists():
        given.pop("audio_dir", None)  # the folder is its own audio
    ignored = listed(given.get("ignore"))
    try:
        with columns_named_by("train_columns" if in_a_gate() else "columns"):
            table = load(source, labelled=False, **given)
        # A clip on which the raters were tied may still have been trained on.
        return table if isinstance(source, Table) else all_clips(table) or table
    except FindingsError as error:
        absent = error.findings[0].evidence.get("column")
        unmet = [
            role for role in _OPTIONAL_ROLES if isinstance(given.get(role), str) and given[role] == absent
        ]
        if not unmet and absent not in ignored:
            raise
    given["ignore"] = [name for name in ignored if name != absent]
    table = load_training(source, **{name: value for name, value in given.items() if name not in unmet})
    if "label" in unmet:  # a column of that name is then not the label that was meant
        return replace(table, rows=table.rows.drop(columns="label", errors="ignore"))
    return table


def all_clips(table: Table) -> Table | None:
    """Return every row as a clip with the table's groups, if a filter or a sample left some out."""
    if table.unfiltered is None:
        return None
    clips = replace(with_groups(table.unfiltered, table.groups, None), kind="clips", features=())
    return validated(typed(clips), labelled=False, cells=clips.rows)
