"""What the schemas are built from: columns, and checks that can say where and why a table fails them.

The ``error`` of a column's check says what is wrong with a cell, and the column's metadata has the remedy.
"""

import re
from collections.abc import Callable, Iterator, Sequence
from functools import partial, wraps
from typing import Any, NamedTuple, TypeAlias

import numpy as np
import pandas as pd
import pandera.pandas as pa
from pandera.api.extensions import register_check_method

from voxeval.columns.cells import as_numbers, as_text
from voxeval.columns.standard import SCORE_PREFIX
from voxeval.errors import listing, option, unknown
from voxeval.metrics.inputs import Array

TEXT = "string[pyarrow]"
EMPTY, NOT_FINITE = "is empty", "is not a finite number"
CORRECT_IT = "Correct it, or drop the row."
_SHOWN_BY_PANDERA = 10  # rows; it spells out every cell of each


class BadCells(NamedTuple):
    """The cells of a column, marked by ``rows``, that each have this ``problem``."""

    column: str
    rows: Array
    problem: str
    remedy: str


class Fault(NamedTuple):
    """What is wrong with a table as a whole. ``row`` is the position of an example."""

    code: str
    message: str
    remedy: str
    column: str | None = None
    row: int | None = None


FaultFinder: TypeAlias = Callable[..., Iterator[BadCells | Fault]]
RULES: dict[str, FaultFinder] = {}
"""The function behind each of our checks, by the name that pandera knows it by."""


def table_check(rule: FaultFinder) -> Callable[..., pa.Check]:
    """Register a function that yields a table's faults as a pandera check, which YAML can then name."""

    def passes(rows: pd.DataFrame, **settings: Any) -> "bool | pd.Series[bool]":
        faults = list(rule(rows, **settings))
        cells = [each.rows for each in faults if isinstance(each, BadCells)]
        return pd.Series(~np.any(cells, axis=0), rows.index) if cells else not faults

    name, settings = f"voxeval_{rule.__name__}", list(rule.__kwdefaults__ or ())
    passes = wraps(rule)(passes)
    passes.__name__, RULES[name] = name, rule
    register_check_method(passes, statistics=settings, supported_types=pd.DataFrame)
    return partial(
        getattr(pa.Check, name), description=rule.__doc__, ignore_na=False, n_failure_cases=_SHOWN_BY_PANDERA
    )


def voxeval_filled(cells: "pd.Series[str]") -> "pd.Series[bool]":
    return as_text(cells) != ""


register_check_method(voxeval_filled, supported_types=pd.Series)


def text_column(description: str, *, required: bool = False) -> pa.Column:
    return pa.Column(TEXT, nullable=True, required=required, description=description)


def filled_column(description: str, *, required: bool = False) -> pa.Column:
    check = pa.Check.voxeval_filled(ignore_na=False, error=EMPTY)
    remedy = {"remedy": "Fill it in, or drop the row."}
    return pa.Column(TEXT, check, required=required, description=description, metadata=remedy)


def number_column(description: str) -> pa.Column:
    finite = pa.Check.in_range(-np.inf, np.inf, include_min=False, include_max=False, error=NOT_FINITE)
    return pa.Column(float, finite, description=description, metadata={"remedy": CORRECT_IT})


@table_check
def finite_numbers(
    rows: pd.DataFrame, *, pattern: str | None = None, columns: Sequence[str] | None = None
) -> Iterator[BadCells | Fault]:
    """These columns, and those whose names fit the pattern, hold finite numbers."""
    columns = columns or []
    if absent := [name for name in columns if name not in rows]:
        message = f"The numbered feature columns lack {listing(map(repr, absent))}."
        remedy = (
            f"Restore them or, if that is on purpose, name the features with {option('feature_columns')}."
        )
        yield Fault("missing-column", message, remedy, absent[0])
    fitting = [name for name in rows.columns if pattern and re.fullmatch(pattern, str(name))]
    block = rows[[*(name for name in columns if name not in absent), *fitting]]
    if any(dtype.kind != "f" for dtype in set(block.dtypes)):
        block = block.apply(as_numbers)
    with np.errstate(all="ignore"):  # a sum is finite only if all its terms are, and is the quickest pass
        sums = np.ones(len(block), np.float32) @ block.to_numpy()
    for name in block.columns[~np.isfinite(sums)]:
        if (is_bad := ~np.isfinite(block[name].to_numpy())).any():
            yield BadCells(name, is_bad, NOT_FINITE, CORRECT_IT)


FINITE_SCORES = finite_numbers(pattern=f"{SCORE_PREFIX}.+")


def no_outputs(rows: pd.DataFrame) -> Fault:
    remedy = (
        f"Name the column that holds it with {option('prediction')}, or any scores with {option('scores')}."
    )
    return Fault("missing-column", unknown("column", "prediction", rows.columns), remedy)
