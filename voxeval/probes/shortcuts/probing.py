"""How well the label can be told from what should not matter, and whether a model leans on that."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np
import pandas as pd

from voxeval.data.table import Table
from voxeval.leakage.cues import Cue, Shortcuts
from voxeval.metrics.inputs import Array
from voxeval.probes.shortcuts.columns import column_cues
from voxeval.probes.shortcuts.cues import ARTEFACTS, SOUND
from voxeval.probes.shortcuts.guessing import from_best_measurement, from_measurements, from_names
from voxeval.probes.shortcuts.weighing import NEARLY_ALL, explains
from voxeval.splits.folds import Fold
from voxeval.tasks.scorer import Scorer

MOST_TRAINED, _MOST_SCORED = 1000, 4000  # rows; a cue needs no more, and the time grows with their product
_LEAST_ROWS = 10
_LEAST_GAIN = 0.1  # over chance, for a cue to be worth an alarm
_TOLERATED_LOSS = 0.15
_NEARLY_PERFECT = 0.9


class Model(NamedTuple):
    """``rows`` are the positions in the table of the rows that the scorer holds."""

    scorer: Scorer
    rows: Array


def probe_shortcuts(
    table: Table,
    measured: Mapping[str, Array],
    folds: Sequence[Fold],
    groups: Array,
    model: Model | None,
    columns: Sequence[str] = (),
) -> Shortcuts | None:
    """``measured`` are the cues of each row's audio. Returns None if there is no cue, or too few rows."""
    rows, sides = _sample(table, folds)
    scored = np.concatenate([test for _, test in sides]) if sides else rows[:0]
    sample, task = table.take(rows), table.task
    described = {
        f"{name} column" if name in measured else name: cue
        for name, cue in column_cues(sample, columns).items()
    }
    is_too_small = len(scored) < _LEAST_ROWS or sample.strata.iloc[scored].nunique() < 2
    if (guesser := task.guesser) is None or not (measured or described) or is_too_small:
        return None
    indicators = guesser.indicators(sample.rows)
    targets, held_out = indicators.to_numpy(), sample.rows[["label"]].iloc[scored]
    usual = np.vstack([np.tile(targets[train].mean(axis=0), (len(test), 1)) for train, test in sides])
    own = model and model.scorer.take(pd.Index(model.rows).get_indexer(pd.Index(rows[scored]))).pooled()

    def guesses(values: Array, guess: Callable[[Array, Array, Array], Array]) -> tuple[Scorer, Array]:
        means = np.vstack([guess(values[train], targets[train], values[test]) for train, test in sides])
        outputs = pd.DataFrame(guesser.outputs(pd.DataFrame(means, columns=indicators.columns), usual))
        told = pd.concat([held_out.reset_index(drop=True), outputs], axis=1)
        positive = guesser.positive(held_out, model.scorer.positive if model else table.positive)
        scorer = task.scoring.scorer(told, groups[rows[scored]], positive, table.name)
        # Where a cue is in doubt, it may merely have been measured less well than the model hears it.
        certainty = np.linalg.norm(means - usual, axis=1)
        is_clear = certainty >= 0.75 * np.median(certainty)
        return scorer, guesser.opposes(means, usual, targets[scored]) & is_clear

    values = {name: _filled(each[rows].astype(np.float32)) for name, each in measured.items()}
    guessed = {name: guesses(each, from_measurements) for name, each in values.items() if name != SOUND}
    guessed |= {
        name: guesses(cue.values, from_names)
        if cue.values.ndim == 1
        else guesses(_filled(cue.values.copy()), from_measurements)
        for name, cue in described.items()
    }
    unsure = [name for name, cue in described.items() if not cue.is_sure]
    metric = task.scoring.balanced
    chance = next(iter(guessed.values()))[0].versus_chance().b
    cues = {
        name: _judged(*each, own, metric, chance, is_column=name not in measured, is_sure=name not in unsure)
        for name, each in guessed.items()
    }
    strongest = dict(sorted(cues.items(), key=lambda item: -item[1].score.value))
    found = Shortcuts(metric, chance, own.interval(metric) if own else None, strongest, len(scored))

    if not (strong := [name for name in measured if name in cues and explains(cues[name], found)]):
        return found
    for name in ARTEFACTS.keys() & strong:
        artefact = guesses(values[name][:, ARTEFACTS[name]], from_best_measurement)[0].interval(metric)
        is_artefact = found.kept(artefact.value, cues[name].score.value) >= NEARLY_ALL
        strongest[name] = cues[name]._replace(is_artefact=is_artefact)
    return replace(found, cues=strongest, sound=guesses(values[SOUND], from_measurements)[0].interval(metric))


def rare_first(table: Table) -> Array:
    """Shuffle the rows' positions, whatever order they came in, so that the first few hold each label evenly."""
    order = np.random.default_rng(0).permutation(table.canonical_order())
    strata = pd.Series(pd.factorize(table.strata)[0][order])
    return np.asarray(order[strata.groupby(strata).cumcount().argsort(kind="stable")])


def _sample(table: Table, folds: Sequence[Fold]) -> tuple[Array, list[tuple[Array, Array]]]:
    """Choose rows, and give each fold's sides as positions among them."""
    order = rare_first(table)
    tested = np.concatenate([order[:0], *(fold.test for fold in folds)])
    held_out = order[np.isin(order, tested)][:_MOST_SCORED]
    sides = [
        (order[np.isin(order, fold.train)][:MOST_TRAINED], held_out[np.isin(held_out, fold.test)])
        for fold in folds
    ]
    sides = [(train, test) for train, test in sides if len(train) and len(test)]
    rows = order[np.isin(order, np.concatenate([order[:0], *(side for both in sides for side in both)]))]
    position = np.zeros(len(table), np.intp)
    position[rows] = np.arange(len(rows))
    return rows, [(position[train], position[test]) for train, test in sides]


def _filled(values: Array) -> Array:
    """Give what could not be measured another clip's value, so that its absence tells nothing."""
    gappy = np.flatnonzero(np.isnan(values).any(axis=0))
    known = np.count_nonzero(~np.isnan(values[:, gappy]), axis=0)
    drawn = (np.random.default_rng(0).random((len(values), 1)) * known).astype(int)
    others = np.nan_to_num(np.take_along_axis(np.sort(values[:, gappy], axis=0), drawn, axis=0))
    values[:, gappy] = np.where(np.isnan(values[:, gappy]), others, values[:, gappy])
    return values


def _judged(
    guess: Scorer,
    opposed: Array,
    model: Scorer | None,
    metric: str,
    chance: float,
    *,
    is_column: bool,
    is_sure: bool,
) -> Cue:
    score = guess.interval(metric)
    gains = score.value - chance >= _LEAST_GAIN
    is_proven = gains and guess.versus_chance().low > 0
    beats_chance = is_proven or (gains and guess.ungrouped().versus_chance().low > 0)
    share = against = used = None
    if model is not None and (whole := model.interval(metric).value) - chance >= _LEAST_GAIN:
        share = max(0.0, score.value - chance) / (whole - chance)
        if beats_chance and opposed.sum() >= _LEAST_ROWS:
            against = model.sliced(np.flatnonzero(opposed)).interval(metric)
            loss = whole - against.value
            holds_up = loss <= _TOLERATED_LOSS and (
                against.low > chance or (against.value >= _NEARLY_PERFECT and share < 1)
            )
            used = False if holds_up else True if against.high < whole else None
    n_against, marks = int(opposed.sum()), tuple(_marked(guess))
    return Cue(score, share, against, n_against, used, marks, beats_chance, is_proven, is_column, is_sure)


def _marked(guess: Scorer) -> Iterator[str]:
    found = guess.label_parts()[0]
    is_found = (
        (found.shares >= _NEARLY_PERFECT) & (found.sizes >= _LEAST_ROWS) & (found.sizes <= 2 * len(guess) / 3)
    )
    labels = () if found.labels is None else found.labels[is_found]
    for label in labels:
        if label in guess.support() and guess.interval("f1", label).value >= _NEARLY_PERFECT:
            yield label
