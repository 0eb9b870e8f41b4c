"""False alarms among windows that slide along a file."""

import numpy as np
import pandas as pd

from voxeval.columns.standard import CHANNEL_COLUMN
from voxeval.metrics.inputs import Array

_ROUNDING = 1e-6  # seconds


def alarms_of_windows(rows: pd.DataFrame, is_negative: Array, fires: Array) -> tuple[Array, Array]:
    """Mark the first of each run of negative windows that fire. Give each the seconds that no earlier one covers."""
    files = (
        rows.groupby(list(rows.columns.intersection(["path", CHANNEL_COLUMN])), dropna=False)
        .ngroup()
        .to_numpy()
    )
    starts, ends = rows["start"].fillna(0).to_numpy(), rows["end"].to_numpy()
    order = np.lexsort((ends, starts, files))
    windows = pd.DataFrame(
        {"end": np.where(is_negative, ends, 0), "firing_until": np.where(fires, ends, -1)}
    ).iloc[order]
    by_file = files[order]
    covered = (
        windows["end"].groupby(by_file).cummax().groupby(by_file).shift(fill_value=0).sort_index().to_numpy()
    )
    before = windows["firing_until"].groupby(by_file).shift(fill_value=-1).sort_index().to_numpy()
    return fires & (starts > before + _ROUNDING), (ends - np.maximum(starts, covered)).clip(0) * is_negative
