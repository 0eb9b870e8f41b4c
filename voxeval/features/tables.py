"""From a clips table to a feature table."""

import json
import re
from collections.abc import Sequence
from dataclasses import asdict, replace

import numpy as np
import pandas as pd

from voxeval.data.feature_columns import FEATURE_TABLE_FORMAT, numbered_names, stored_settings
from voxeval.data.schemas import SETTINGS_COLUMN
from voxeval.data.table import Table
from voxeval.data.validation import checked
from voxeval.errors import InputError
from voxeval.features.extractor import Extractor
from voxeval.features.registry import REGISTRY, FeatureSettings, settings_of
from voxeval.metrics.inputs import Array


def feature_table(clips: Table, extractor: Extractor, vectors: Sequence[Array]) -> Table:
    """Join the clips' columns, the settings and the features."""
    widths = np.array([len(vector) for vector in vectors])
    if (odd := (widths != widths[0]) | (widths == 0)).any():
        raise InputError(
            f"{extractor.features} gave {widths[odd][0]} features for {clips.clip_names[odd.argmax()]}, and "
            f"{widths[0]} for the first clip. Return as many for each clip, such as a mean over the frames."
        )
    columns = extractor.columns or {extractor.features: int(widths[0])}
    names = numbered_names(columns)
    if taken := [name for name in names if name in clips]:
        raise InputError(
            f"{clips.name} already has a column {taken[0]!r}. Give the clips without their features."
        )
    settings = {"format": FEATURE_TABLE_FORMAT, **asdict(extractor), "columns": columns}
    rows = clips.rows.assign(**{SETTINGS_COLUMN: json.dumps(settings, separators=(",", ":"), default=str)})
    values = pd.DataFrame(np.stack(vectors), index=rows.index, columns=names)
    table = replace(clips, rows=pd.concat([rows, values], axis=1), kind="features", features=tuple(names))
    return checked(table, optional=["label"])


def stored_extractor(table: Table) -> Extractor | None:
    """Return the feature set that made a table, if it is known here."""
    stored = stored_settings(table) if SETTINGS_COLUMN in table else {}
    if (name := stored.get("features", "")) not in REGISTRY:
        return None
    return FeatureSettings(features=name, **{key: stored[key] for key in settings_of(name) if key in stored})


def feature_families(table: Table) -> dict[str, str]:
    """Map each feature to its family. In a table made elsewhere, that is its name without the numbers."""
    known: dict[str, str] = {}
    if extractor := stored_extractor(table):
        known = dict(zip(numbered_names(extractor.columns), extractor.families, strict=True))
    return {
        name: known.get(name) or " ".join(re.findall(r"[^\W\d_]+", name)) or "numbered"
        for name in table.features
    }
