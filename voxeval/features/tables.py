"""From a clips table to a feature table."""

import json
import re
from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from voxeval.columns.standard import SETTINGS_COLUMN
from voxeval.data.feature_columns import FEATURE_TABLE_FORMAT, numbered_names, stored_settings
from voxeval.data.table import Table
from voxeval.data.validation import validated
from voxeval.errors import InputError
from voxeval.features.extractor import Extractor
from voxeval.features.pretrained.embedding import PREFIX
from voxeval.features.registry import REGISTRY, kind_of
from voxeval.metrics.inputs import Array


def feature_table(clips: Table, extractor: Extractor, vectors: Sequence[Array]) -> Table:
    """Join the clips' columns, the settings and the features."""
    widths = np.array([len(vector) for vector in vectors])
    if (odd := (widths != widths[0]) | (widths == 0)).any():
        raise InputError(
            f"{extractor.features} gave {widths[odd][0]} features for {clips.clip_names[odd.argmax()]}, and "
            f"{widths[0]} for the first clip. Return as many for each clip, such as a mean over the frames."
        )
    columns = extractor.columns_of(int(widths[0]))
    names = numbered_names(columns)
    if taken := [name for name in names if name in clips]:
        raise InputError(
            f"{clips.name} already has a column {taken[0]!r}. Give the clips without their features."
        )
    own = {name: getattr(extractor, name) for name in extractor.setting_names()}
    settings = {"format": FEATURE_TABLE_FORMAT, "features": extractor.features, **own, "columns": columns}
    rows = clips.rows.assign(**{SETTINGS_COLUMN: json.dumps(settings, separators=(",", ":"), default=str)})
    values = pd.DataFrame(np.stack(vectors), index=rows.index, columns=names)
    table = replace(clips, rows=pd.concat([rows, values], axis=1), kind="features", features=tuple(names))
    return validated(table, labelled=False)


def stored_extractor(table: Table) -> Extractor | None:
    """Return the feature set that made a table, if it is known here. A module that a table names is never imported."""
    stored = stored_settings(table) if SETTINGS_COLUMN in table else {}
    name = str(stored.get("features", ""))
    if name not in REGISTRY and not name.startswith(PREFIX):
        return None
    kind = kind_of(name)
    return kind(features=name, **{key: stored[key] for key in kind.setting_names() if key in stored})


def feature_families(table: Table) -> dict[str, str]:
    """Map each feature to its family. In a table made elsewhere, that is its name without the numbers."""
    known: dict[str, str] = {}
    if extractor := stored_extractor(table):
        known = dict(zip(numbered_names(extractor.columns), extractor.families, strict=True))
    return {
        name: known.get(name) or " ".join(re.findall(r"[^\W\d_]+", name)) or "numbered"
        for name in table.features
    }
