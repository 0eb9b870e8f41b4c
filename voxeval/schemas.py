"""The rules of every table, as pandera schemas. Each table that voxeval reads goes through one of them.

Importing this module also registers the checks that the YAML files in the repository's ``schemas/`` folder name.
"""

from collections.abc import Iterator, Mapping, Sequence
from importlib import import_module
from typing import get_args

import numpy as np
import pandas as pd
import pandera.pandas as pa

from voxeval.columns.cells import as_numbers
from voxeval.columns.sheet import Kind
from voxeval.errors import refuse_unknown
from voxeval.tasks import DEFAULT_TASK, TASKS
from voxeval.tasks.checks import BadCells, Fault, filled_column, finite_numbers, table_check, text_column

__all__ = ["SCHEMAS", "schema_for"]


@table_check
def has_rows(rows: pd.DataFrame) -> Iterator[Fault]:
    """The table has rows."""
    if not len(rows):
        yield Fault("empty-table", "The table has no rows.", "Add a row for each clip.")


@table_check
def end_after_start(rows: pd.DataFrame) -> Iterator[BadCells]:
    """A segment ends after it starts."""
    if "start" in rows and "end" in rows:
        start, end = (as_numbers(rows[name]).to_numpy() for name in ("start", "end"))
        if (is_backwards := np.isfinite(start) & (end > 0) & (end <= start)).any():
            yield BadCells("end", is_backwards, "is not after the start", "Give seconds into the file.")


def _time_column(*, may_be_zero: bool) -> pa.Column:
    from_zero = pa.Check.ge if may_be_zero else pa.Check.gt
    return pa.Column(
        float,
        [pa.Check.lt(np.inf, error="is not a number"), from_zero(0, error="is not a time in the file")],
        nullable=True,
        required=False,
        description="Seconds into the file.",
        metadata={"remedy": "Give seconds from 0."},
    )


def schema_for(
    kind: Kind,
    task: str = DEFAULT_TASK.name,
    *,
    groups: Sequence[str] | None = None,
    features: Sequence[str] | None = None,
    labelled: bool = True,
) -> pa.DataFrameSchema:
    """Return the schema of a table whose columns have the standard names.

    Parameters
    ----------
    kind : {"clips", "features", "predictions"}
    task : str
        The kind of target.
    groups : list of str, optional
        The columns that name speakers or recordings, which must then be filled in. By default they are
        ``speaker`` and ``recording``, if the table has them.
    features : list of str, optional
        The features of a feature table. By default they are the columns that end in an underscore and a number.
    labelled : bool
        Whether the rows must have labels and, in a clips table, paths.

    Returns
    -------
    pandera.pandas.DataFrameSchema

    Examples
    --------
    >>> rows = pd.DataFrame({"label": [1.0, 2.5], "prediction": ["1.2", "2"]})
    >>> schema_for("predictions", "rating").validate(rows)["prediction"].tolist()
    [1.2, 2.0]
    """
    refuse_unknown("kind of table", [kind], get_args(Kind))
    refuse_unknown("task", [task], TASKS)
    module = import_module(TASKS[task].schema)
    of_task: pa.DataFrameSchema = module.PREDICTIONS if kind == "predictions" else module.LABELS
    id_column = filled_column if groups is None else text_column
    columns = {
        "path": filled_column(
            "The audio file, relative to the table.", required=kind == "clips" and labelled
        ),
        **{name: column for name, column in of_task.columns.items() if labelled or name != "label"},
        "speaker": id_column("Who speaks."),
        "recording": id_column("The recording that the clip was cut from."),
        "start": _time_column(may_be_zero=True),
        "end": _time_column(may_be_zero=False),
        "split": filled_column("train, validation or test."),
        "fold": filled_column("The fold in which the row is held out."),
        **{
            name: filled_column("Clips that share a value stay together.", required=True)
            for name in groups or ()
        },
    }
    checks = [has_rows(), end_after_start(), *of_task.checks]
    if kind == "features":
        checks.append(
            finite_numbers(pattern=r".+_\d+") if features is None else finite_numbers(columns=features)
        )
    return pa.DataFrameSchema(columns, checks, coerce=True, name=f"{kind} for {task}")


SCHEMAS: Mapping[str, pa.DataFrameSchema] = {
    "clips": schema_for("clips"),
    "features": schema_for("features"),
    "predictions": schema_for("predictions"),
    **{name: schema_for("predictions", name) for name in TASKS if name != DEFAULT_TASK.name},
}
"""The schemas of the ``schemas/`` folder, by their files' names: one for each kind of table, and one for the
predictions of each further task."""
