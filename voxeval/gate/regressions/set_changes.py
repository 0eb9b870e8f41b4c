"""How the validation set has changed since the baseline, and whether that could hide a fault."""

from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from voxeval.errors import counted, listing, option
from voxeval.findings import Finding
from voxeval.gate.baselines import ACCEPT
from voxeval.gate.regressions.matching import MatchedModel
from voxeval.metrics.inputs import Array
from voxeval.scoring.scored import ScoredTable

_FEW_LABELS, _FEW_OF_ALL = 5, 0.02
_FEWEST_FAVOURS, _MOSTLY, _CLEAR_GAIN = 4, 2 / 3, 0.25  # the last is in how right a clip is, from 0 to 1


class SetChange:
    """``runs`` are today's, before any vote."""

    def __init__(self, model: MatchedModel, runs: Sequence[ScoredTable]) -> None:
        self._model, self._runs, stored = model, runs, model.stored[0].rows
        self._added = np.delete(np.arange(len(model.keys)), model.shared)
        self._dropped = np.delete(np.arange(len(stored)), model.in_stored)
        self._relabelled = np.zeros(0, np.intp)
        if len(model.shared):
            labels = model.clips[0].table.rows["label"]
            self._relabelled = np.flatnonzero(_differ(labels, stored["label"].iloc[model.in_stored]))

    def in_words(self) -> list[str]:
        model = self._model
        if model.is_order_lost:
            return [
                f"the baseline has {counted(len(self._dropped), 'row')}, and the table {len(self._added):,}"
            ]
        kinds: list[tuple[Collection[str], str, str]] = [
            (model.keys.iloc[self._added], "clip was added", "clips were added"),
            (model.stored[0].rows["path"].iloc[self._dropped], "clip was dropped", "clips were dropped"),
            (model.keys.iloc[model.shared[self._relabelled]], "label was changed", "labels were changed"),
            ([repr(name) for name in model.new_labels], "label is new", "labels are new"),
        ]
        return [
            f"{counted(len(items), one, many)} ({listing(items, 3)})"
            for items, one, many in kinds
            if len(items)
        ]

    def findings(self, scores: Sequence[str] = ()) -> tuple[Finding, ...]:
        """Give a note of a harmless change, or else an error, which tells the ``scores`` on the shared clips."""
        if not (told := "; ".join(self.in_words())):
            return ()
        shared = counted(len(self._model.shared), "clip")
        if not (doubts := list(self._doubts())):
            message = f"Since the baseline, {told}. The models were compared on the {shared} that both have."
            return (Finding("compared-on-shared-clips", "info", message, evidence=self._counts()),)
        details = [*doubts, *(f"On the {shared} that both have, {each}." for each in scores)]
        message = "\n  ".join([f"The validation set changed: {told}.", *details])
        remedy = f"Restore those clips and labels. {ACCEPT}"
        return (Finding("validation-set-changed", "error", message, remedy, evidence=self._counts()),)

    def _counts(self) -> dict[str, int]:
        sets = {"added": self._added, "dropped": self._dropped, "relabelled": self._relabelled}
        return {"shared": len(self._model.shared), **{name: len(each) for name, each in sets.items()}}

    def _doubts(self) -> Iterator[str]:
        if self._model.is_order_lost:
            yield f"Rows without ids are matched in order. Name a column of ids with {option('path')}."
        elif len(self._dropped):
            stored = replace(self._model.stored[0], task=self._model.today.table.task)
            hits = stored.scorer(np.zeros(len(stored), np.intp), self._model.today.scorer.positive).hits()
            wrong = np.count_nonzero(hits[self._dropped] < 1)
            yield f"Dropped clips could hide mistakes. The baseline was wrong on {wrong:,} of them."
        n_changed, n_few = len(self._relabelled), max(_FEW_LABELS, int(_FEW_OF_ALL * len(self._model.shared)))
        if n_changed > n_few:
            yield f"More than {n_few:,} changed labels could hide a fault."
        if n_changed >= _FEWEST_FAVOURS:
            now, before = _mean_hits(map(self._model.on_shared, self._runs)), _mean_hits(self._model.clips)
            n_favours = np.count_nonzero((now - before)[self._relabelled] > _CLEAR_GAIN)
            if n_favours >= max(_FEWEST_FAVOURS, _MOSTLY * n_changed):
                yield f"{n_favours:,} of the changed labels favour the new model. Were its predictions copied?"
            elif now.min() == 1:
                yield "The changed labels leave the new model without a mistake. Were its predictions copied?"


def _differ(labels: pd.Series, stored: pd.Series) -> Array:
    """A number that has passed through float32 is still the same label."""
    if labels.dtype.kind == stored.dtype.kind == "f":
        return ~np.isclose(labels, stored, rtol=1e-6, atol=0)
    return np.asarray(labels.array != stored.array)


def _mean_hits(runs: Iterable[ScoredTable]) -> Array:
    return np.asarray(np.mean([run.scorer.hits() for run in runs], axis=0))
