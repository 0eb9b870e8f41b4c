"""Models that are as good as a given one, or worse by some amount, or broken. All are made from its predictions."""

from collections.abc import Callable, Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from voxeval.columns.standard import OPTIMISTIC_COLUMN
from voxeval.data.table import Table
from voxeval.scoring.scored import ScoredTable
from voxeval.tasks.faults import ModelFault, replaced, taken_from

Injection = Callable[[pd.DataFrame, np.random.Generator], pd.DataFrame]

_LEAST_LOST = 10  # right clips, for a group's constant answer to be a gross fault


class Mutations:
    """``runs`` are a recipe's training runs, on the same rows."""

    def __init__(self, runs: Sequence[ScoredTable]) -> None:
        self._runs = runs
        self._mutators = [run.table.task.mutator(*run) for run in runs]
        self._strata = pd.factorize(runs[0].table.strata, sort=True)[0]

    def drawn(self, injections: Sequence[Injection | None], rng: np.random.Generator) -> list[Table]:
        """Return a retrained run for each injection. A fault strikes the same part in every run."""
        seed, tables = rng.integers(2**63), []
        for inject in injections:
            run = int(rng.integers(len(self._runs)))
            outputs = self._mutators[run].retrained(rng)
            outputs = outputs if inject is None else inject(outputs, np.random.default_rng(seed))
            tables.append(_with_outputs(self._runs[run].table, outputs))
        return tables

    def spoilt(self, share: float, rng: np.random.Generator) -> Table:
        """Return the first run as it is, but for ``spoiling``."""
        return _with_outputs(self._runs[0].table, self.spoiling(share)(self._mutators[0].outputs, rng))

    def spoiling(self, share: float) -> Injection:
        """Give that share of each label's rows the outputs of rows with other labels."""
        sizes = np.bincount(self._strata)
        starts, n_rows = sizes.cumsum() - sizes, len(self._strata)

        def inject(outputs: pd.DataFrame, rng: np.random.Generator) -> pd.DataFrame:
            order = (self._strata + rng.random(n_rows)).argsort()
            chosen = order[np.diff(np.floor(share * np.arange(n_rows + 1) + rng.random())) > 0]
            own, donors = self._strata[chosen], np.arange(n_rows)
            past_own = starts[own] + sizes[own] + rng.integers((n_rows - sizes[own]).clip(1))
            donors[chosen] = order[past_own % n_rows]
            return taken_from(outputs, donors)

        return inject

    def faults(self) -> list[ModelFault]:
        """The task's own, and a group's constant answer if some group has enough to lose by one."""
        scorer, faults = self._runs[0].scorer, self._mutators[0].faults()
        groups, hits = scorer.groups, scorer.hits()
        is_large = np.bincount(groups, hits)[groups] >= _LEAST_LOST
        right = pd.crosstab(groups[is_large], self._strata[is_large], hits[is_large], aggfunc="sum").fillna(0)
        right = right.reindex(columns=range(self._strata.max() + 1), fill_value=0)
        choices = np.argwhere(right.to_numpy().sum(axis=1, keepdims=True) - right.to_numpy() >= _LEAST_LOST)

        def constant_group(outputs: pd.DataFrame, rng: np.random.Generator) -> pd.DataFrame:
            group, stratum = rng.choice(choices)
            own = np.flatnonzero(self._strata == stratum)
            typical = rng.choice(own[hits[own] == hits[own].max()], 1)
            stacked = pd.concat([outputs, self._mutators[0].outputs.take(typical)], ignore_index=True)
            is_constant = np.append(groups == right.index[group], False)
            return replaced(stacked, is_constant, np.array([len(outputs)]), rng).iloc[:-1]

        meaning = f"one group gets the same prediction throughout, and {_LEAST_LOST} or more of its clips turn wrong"
        constant = ModelFault("constant-group", meaning, constant_group)
        return [*faults, *([constant] if len(choices) else [])]


def _with_outputs(table: Table, outputs: pd.DataFrame) -> Table:
    """A threshold that is chosen on the scored rows is chosen anew, as it would be on reading."""
    kept = table.rows.drop(columns=table.output_columns)
    table = replace(table, rows=pd.concat([kept, outputs.set_axis(kept.index)], axis=1))
    return table.task.outputs.decide(table, table) if OPTIMISTIC_COLUMN in table else table
