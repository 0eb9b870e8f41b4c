"""Probe for shortcuts: in a cross-validation's folds, behind a model's predictions, or in data alone."""

from collections.abc import Callable, Sequence

import numpy as np
import pandas as pd

from voxeval.data.table import Table
from voxeval.findings import Finding
from voxeval.leakage.cues import Shortcuts
from voxeval.leakage.files import on_disk
from voxeval.leakage.sides import stacked
from voxeval.metrics.inputs import Array
from voxeval.pipeline.linking import Linked, link
from voxeval.probes.shortcuts.columns import column_cues
from voxeval.probes.shortcuts.findings import shortcut_findings, unprobed_findings
from voxeval.probes.shortcuts.probing import MOST_TRAINED, Model, probe_shortcuts, rare_first
from voxeval.runtime import Runtime
from voxeval.scoring.scored import ScoredTable
from voxeval.splits.assignment import assign
from voxeval.splits.folds import Fold

_FOLDS, _AMPLE_CLIPS = 5, 100

Probed = tuple[Shortcuts | None, list[Finding]]
DirectTest = Callable[[Shortcuts], Shortcuts]


def in_folds(
    linked: Linked,
    folds: Sequence[Fold],
    groups: Array,
    model: Model | None,
    columns: Sequence[str] = (),
    tested: DirectTest | None = None,
) -> Probed:
    """Clips whose audio is absent take no part, unless that is all of them and the columns alone are probed."""
    table, measured = linked.table, {}
    has_audio = linked.audio.rows if linked.cues is not None else np.zeros(len(table), bool)
    if linked.cues is not None:
        records = linked.cues[has_audio.cumsum() - 1]
        measured = {name: records[name] for name in records.dtype.names or ()}
        folds = [Fold(name, train[has_audio[train]], test[has_audio[test]]) for name, train, test in folds]
    shortcuts = probe_shortcuts(table, measured, folds, groups, model, columns)
    if shortcuts and tested:
        shortcuts = tested(shortcuts)
    found = shortcut_findings(shortcuts, table.place()) if shortcuts else ()
    return shortcuts, [*found, *unprobed_findings(shortcuts, has_audio, table.place())]


def in_data(linked: Linked) -> Probed:
    """Without a model, a cue can only be warned of."""
    table = linked.table
    if linked.cues is None:
        return None, []
    groups = linked.groups()
    labelled = np.flatnonzero(table.rows["label"].notna() & (table.rows["label"] != ""))
    shortcuts, findings = in_folds(linked, _new_folds(table, groups, labelled), groups, None)
    return shortcuts, [finding for finding in findings if not finding.is_gap]


def behind_predictions(
    run: ScoredTable, train: Table | None, runtime: Runtime, columns: Sequence[str], tested: DirectTest
) -> Probed:
    """Each cue is learnt in folds of the validation clips. Where those are few, the training clips help."""
    held_out, scorer = run
    if (on_disk(held_out) < 0).all() and not any(
        cue.is_sure for cue in column_cues(held_out, columns).values()
    ):
        return None, []
    is_ample = len(held_out) >= _AMPLE_CLIPS and scorer.groups.max() + 1 >= _FOLDS
    train = None if is_ample else _training_sample(train, held_out, columns)
    table = held_out if train is None else stacked(train, held_out)
    linked = link(table, runtime, audio_match=False, cues=True)
    # Each row's position among the predictions; a training row's is negative.
    position = table.rows.index.get_indexer(linked.table.rows.index) - (len(table) - len(held_out))
    groups, test = scorer.groups[position.clip(0)], np.flatnonzero(position >= 0)
    folds = _new_folds(linked.table, groups, test) or [Fold("all", test[:0], test)]
    folds = [fold._replace(train=np.append(fold.train, np.flatnonzero(position < 0))) for fold in folds]
    return in_folds(linked, folds, groups, Model(scorer.take(position[test]), test), columns, tested)


def _training_sample(train: Table | None, held_out: Table, columns: Sequence[str]) -> Table | None:
    """Return some training clips, if they have audio, and all that the validation clips have for a cue to learn."""
    if train is None or "label" not in train or train.task is not held_out.task:
        return None
    labels, known = set(held_out.label_names), set(train.label_names)
    if not labels <= known or any(
        cue.is_sure and name not in train for name, cue in column_cues(held_out, columns).items()
    ):
        return None
    train = train.take(rare_first(train)[:MOST_TRAINED])
    return train if (on_disk(train) >= 0).all() and (on_disk(held_out) >= 0).any() else None


def _new_folds(table: Table, groups: Array, rows: Array) -> list[Fold]:
    strata, units = (pd.factorize(each[rows], sort=True)[0] for each in (table.strata.to_numpy(), groups))
    n_folds = min(_FOLDS, units.max(initial=0) + 1)
    if n_folds < 2:
        return []
    parts = assign(strata, units, [1] * n_folds)
    return [Fold(str(part), rows[parts != part], rows[parts == part]) for part in range(n_folds)]
