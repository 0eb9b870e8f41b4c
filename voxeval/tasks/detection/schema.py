"""The rules for tables of a detector."""

from collections.abc import Iterator

import numpy as np
import pandas as pd
import pandera.pandas as pa

from voxeval.columns.cells import as_text
from voxeval.columns.standard import score_columns
from voxeval.errors import listing, option
from voxeval.tasks.checks import FINITE_SCORES, Fault, filled_column, table_check
from voxeval.tasks.classification.schema import class_names
from voxeval.tasks.classification.target import spelt_alike, spelt_classes


@table_check
def two_classes(rows: pd.DataFrame) -> Iterator[Fault]:
    """There are no more than two classes."""
    if "label" in rows and len(labels := spelt_classes(rows["label"])) > 2:
        message = f"Detection takes two classes, and there are {len(labels):,}: {listing(map(repr, labels))}."
        names = spelt_alike(rows[["label"]].apply(as_text), ["label"])["label"]
        rarest = int(np.argmax(names == names[names != ""].value_counts().idxmin()))
        remedy = (
            f"Correct any slip, merge classes with {option('map')}, or name one with {option('positive')}."
        )
        yield Fault("invalid-value", message, remedy, "label", rarest)


@table_check
def has_score(rows: pd.DataFrame) -> Iterator[Fault]:
    """There is a column of scores."""
    if not score_columns(rows.columns):
        remedy = f"Name the column with {option('scores')}."
        yield Fault("missing-column", "Detection needs a score for each clip.", remedy)


_LABEL = {"label": filled_column("One of two classes.", required=True)}
LABELS = pa.DataFrameSchema(_LABEL, [class_names(columns=["label"]), two_classes()])
PREDICTIONS = pa.DataFrameSchema(
    {**_LABEL, "prediction": filled_column("The model's decision.")},
    [has_score(), FINITE_SCORES, class_names(columns=["label", "prediction"]), two_classes()],
)
