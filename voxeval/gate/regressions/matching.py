"""Set an accepted model beside today's, on the clips that they share and against today's labels."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property
from typing import NamedTuple

import numpy as np
import pandas as pd

from voxeval.data.table import Table
from voxeval.gate.regressions.standards import Standards
from voxeval.gate.stored_models import is_by_order, keyed_as
from voxeval.scoring.pairing import matching_rows
from voxeval.scoring.scored import ScoredTable
from voxeval.scoring.voting import by_vote
from voxeval.tasks.scorer import Scorer


class Paired(NamedTuple):
    """Each run's scorer, now and in the baseline, all of the rows of ``table`` in its order."""

    table: Table
    now: list[Scorer]
    before: Standards


class MatchedModel:
    """``stored`` are an accepted model's runs. ``shared`` are the positions of today's clips that it has, and
    ``in_stored`` their positions in it.
    """

    def __init__(
        self, today: ScoredTable, stored: Sequence[Table], vote: str | None, margin: float | None
    ) -> None:
        self.today, self.vote, self._margin, target = today, vote, margin, today.table.task.target
        self.stored = [replace(run, rows=target.typed(run.rows, ["label", "prediction"])) for run in stored]
        keyed = keyed_as(stored[0], today.table)
        rows, self.keys = matching_rows(keyed, stored[0]), keyed.rows["path"]
        self.is_order_lost = is_by_order(stored[0]) and len(stored[0]) != len(keyed)
        self.shared = np.flatnonzero((rows >= 0) & (not self.is_order_lost))
        self.in_stored = rows[self.shared]
        self.new_labels = sorted({*today.table.label_names} - {*target.names(self.stored[0].rows)})
        # Scores break a vote's ties, which would favour the model that has them.
        self._hides_scores = vote is not None and not stored[0].score_columns

    @cached_property
    def clips(self) -> list[ScoredTable]:
        return [self._with_outputs_of(run) for run in self.stored]

    @cached_property
    def standards(self) -> Standards:
        return Standards([by_vote(run, self.vote).scorer for run in self.clips], self._margin)

    def on_shared(self, run: ScoredTable) -> ScoredTable:
        """Cut one of today's runs down to what the accepted model was asked."""
        table = run.table.take(self.shared) if len(self.shared) < len(run.table) else run.table
        if self._hides_scores:
            table = replace(table, rows=table.rows.drop(columns=table.score_columns))
        return run if table is run.table and not self.new_labels else self._scored(table)

    def paired(self, runs: Sequence[ScoredTable]) -> Paired:
        """``runs`` are today's, before any vote."""
        voted = [by_vote(self.on_shared(run), self.vote) for run in runs]
        return Paired(voted[0].table, [run.scorer for run in voted], self.standards)

    def _with_outputs_of(self, stored: Table) -> ScoredTable:
        today = self.today.table.take(self.shared)
        clips = today.rows.drop(columns=["fold", *today.output_columns], errors="ignore")
        outputs = stored.rows.drop(columns=["path", "run", "label"], errors="ignore").iloc[self.in_stored]
        table = replace(
            today, rows=pd.concat([clips, outputs.set_axis(clips.index)], axis=1), name=stored.name
        )
        return self._scored(table.read_with(score_kind=stored.reading.score_kind))

    def _scored(self, table: Table) -> ScoredTable:
        if self.new_labels:
            table = replace(table, rows=table.task.target.without(table.rows, self.new_labels))
        return ScoredTable.of(table, self.today.scorer.groups[self.shared], self.today.scorer.positive)
