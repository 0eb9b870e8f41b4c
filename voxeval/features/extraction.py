"""From a clips table to a feature table."""

import json
from collections.abc import Sequence
from dataclasses import asdict, replace

import numpy as np
import pandas as pd

from voxeval.data.feature_columns import FEATURE_TABLE_FORMAT
from voxeval.data.schemas import SETTINGS_COLUMN
from voxeval.data.table import Table
from voxeval.data.validation import checked
from voxeval.errors import InputError
from voxeval.features.summaries import MfccSummary
from voxeval.metrics.inputs import Array


def feature_table(clips: Table, summary: MfccSummary, vectors: Sequence[Array]) -> Table:
    """Join the clips' columns, the settings and the features."""
    if taken := [name for name in summary.names if name in clips]:
        raise InputError(
            f"{clips.name} already has a column {taken[0]!r}. Give the clips without their features."
        )
    settings = {"format": FEATURE_TABLE_FORMAT, **asdict(summary.settings), "n_features": len(summary.names)}
    rows = clips.rows.assign(**{SETTINGS_COLUMN: json.dumps(settings, separators=(",", ":"))})
    values = pd.DataFrame(np.stack(vectors), index=rows.index, columns=summary.names)
    table = replace(
        clips, rows=pd.concat([rows, values], axis=1), kind="features", features=tuple(summary.names)
    )
    return checked(table, optional=["label"])
