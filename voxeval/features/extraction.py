"""From a clips table to a feature table."""

import json
import re
from collections.abc import Sequence
from dataclasses import asdict, replace

import numpy as np
import pandas as pd

from voxeval.data.feature_columns import FEATURE_TABLE_FORMAT, stored_settings
from voxeval.data.schemas import SETTINGS_COLUMN
from voxeval.data.table import Table
from voxeval.data.validation import checked
from voxeval.errors import InputError
from voxeval.features.settings import FeatureSettings
from voxeval.features.summaries import Summary, summary_for
from voxeval.metrics.inputs import Array


def feature_table(clips: Table, summary: Summary, vectors: Sequence[Array]) -> Table:
    """Join the clips' columns, the settings and the features."""
    if taken := [name for name in summary.names if name in clips]:
        raise InputError(
            f"{clips.name} already has a column {taken[0]!r}. Give the clips without their features."
        )
    settings = {"format": FEATURE_TABLE_FORMAT, **asdict(summary.settings), "columns": summary.columns}
    rows = clips.rows.assign(**{SETTINGS_COLUMN: json.dumps(settings, separators=(",", ":"))})
    values = pd.DataFrame(np.stack(vectors), index=rows.index, columns=summary.names)
    table = replace(
        clips, rows=pd.concat([rows, values], axis=1), kind="features", features=tuple(summary.names)
    )
    return checked(table, optional=["label"])


def feature_families(table: Table) -> dict[str, str]:
    """Map each feature to its family. In a table made elsewhere, that is its name without the numbers."""
    known: dict[str, str] = {}
    if SETTINGS_COLUMN in table:
        stored = stored_settings(table)
        summary = summary_for(FeatureSettings(**{name: stored[name] for name in asdict(FeatureSettings())}))
        known = dict(zip(summary.names, summary.families, strict=True))
    return {
        name: known.get(name) or " ".join(re.findall(r"[^\W\d_]+", name)) or "numbered"
        for name in table.features
    }
