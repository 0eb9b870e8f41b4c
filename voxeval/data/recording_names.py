"""Find recordings by their names, which different tools write differently."""

import numpy as np
import pandas as pd

from voxeval.columns.cells import as_text
from voxeval.data.folders import AUDIO_ENDING
from voxeval.data.readers.frames import numbered
from voxeval.data.table import Table
from voxeval.errors import option, shortened
from voxeval.metrics.inputs import Array


def places_among(names: "pd.Series[str]", known: "pd.Series[str]") -> Array:
    """Find each name among the known ones, or give -1. Endings and folders may differ, where that leaves no doubt."""
    places = np.full(len(names), -1)
    for ignored in ("^$", f"(?i){AUDIO_ENDING}", f"(?i)^.*/|{AUDIO_ENDING}"):
        ours, theirs = (as_text(each).str.replace(ignored, "", regex=True) for each in (names, known))
        is_clear = ~theirs.duplicated(keep=False).to_numpy()
        found = np.append(np.flatnonzero(is_clear), -1)[
            pd.Index(theirs[is_clear]).get_indexer(pd.Index(ours))
        ]
        is_new = (places < 0) & ~ours.duplicated(keep=False).to_numpy() & ~np.isin(found, places)
        if (places := np.where(is_new, found, places)).min(initial=0) >= 0:
            break
    return places


def recording_places(table: Table, recordings: Table) -> Array:
    """Return the position of each row's recording."""
    codes, names = pd.factorize(table.rows["path"])
    places = places_among(pd.Series(names), recordings.rows["path"])
    if (places < 0).any():
        remedy = (
            f"Write its name as the truth does, such as {shortened(recordings.rows['path'].iloc[0])!r}. If it has no "
            f"event, give it a row there with the name alone, or list it in {option('durations')}."
        )
        raise table.refusal(
            "path", places[codes] < 0, "is not a recording in the table of true events", remedy
        )
    return np.asarray(places[codes])


def with_recordings(rows: pd.DataFrame, paths: "pd.Series[str]") -> pd.DataFrame:
    """Add a row for each of these recordings that has none."""
    new = paths[places_among(paths, rows["path"]) < 0].drop_duplicates().to_frame("path")
    return numbered(pd.concat([rows, new], ignore_index=True) if len(new) else rows)
