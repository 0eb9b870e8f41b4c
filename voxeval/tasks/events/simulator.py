"""Simulated recordings and detectors of events."""

from collections.abc import Mapping, Sequence

import numpy as np
import pandas as pd
from scipy.special import ndtr

from voxeval.metrics import Metric
from voxeval.tasks.events.cells import WrittenEvents, written
from voxeval.tasks.events.scorer import EventScorer
from voxeval.tasks.events.target import with_labels_renamed
from voxeval.tasks.simulator import BadValue, Simulator, StatsInput, uneven_codes

_SECONDS, _EVENTS_A_ROW, _LONGEST = 10.0, 1.5, 2.0
_JITTER = 0.06  # seconds


class EventSimulator(Simulator):
    forms = ("predictions",)

    def labels(self, n_rows: int, names: Sequence[str], rng: np.random.Generator) -> pd.DataFrame:
        """Some recordings have no event, and some events overlap."""
        n_events = round(_EVENTS_A_ROW * n_rows)
        labels = np.array(names, object)[uneven_codes(n_events, len(names), rng)]
        onsets = rng.uniform(0, _SECONDS - _LONGEST, n_events).round(3)
        offsets = onsets + rng.uniform(0.2, _LONGEST, n_events).round(3)
        cells = written(rng.integers(n_rows, size=n_events), onsets, offsets, labels, n_rows)
        return pd.DataFrame({"label": cells, "duration": _SECONDS})

    def outputs(self, rows: pd.DataFrame, skill: float, rng: np.random.Generator) -> pd.DataFrame:
        """An event is found about where it is. For one that is missed, the detector may fire anywhere."""
        true = WrittenEvents.of(rows["label"])
        n_events, lengths = len(true.rows), true.offsets - true.onsets
        is_found, is_astray = rng.random((2, n_events)) < [[2 * ndtr(skill / 2) - 1], [0.7]]
        onsets = np.where(
            is_found, rng.normal(true.onsets, _JITTER), rng.uniform(0, _SECONDS - lengths)
        ).clip(0)
        offsets = onsets + rng.normal(lengths, _JITTER).clip(0.05)
        places, kept = (
            np.where(is_found, true.rows, rng.integers(len(rows), size=n_events)),
            is_found | is_astray,
        )
        labels = np.array(true.names, object)[true.codes]
        cells = written(places[kept], onsets[kept].round(3), offsets[kept].round(3), labels[kept], len(rows))
        return pd.DataFrame({"prediction": cells}, rows.index)

    def renamed(self, rows: pd.DataFrame, names: Mapping[str, str]) -> pd.DataFrame:
        return with_labels_renamed(rows, names)

    def bad_values(self, rows: pd.DataFrame) -> list[BadValue]:
        cells = ("dog", "2.5-1 dog", "1.5-2", "1.5-60 dog")
        faults = [BadValue(column, cell) for column in ("label", "prediction") for cell in cells]
        return [*faults, BadValue("duration", -1.0)]

    def arrays(self, rows: pd.DataFrame, metric: Metric) -> StatsInput:
        true, found = EventScorer(rows, np.arange(len(rows)), None, "the table").predictions()
        return StatsInput(true, found, {"seconds": rows["duration"].to_numpy()})
