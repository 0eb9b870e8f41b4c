"""Give each trial its score: from a list of scores, by both ids; or as the cosine of two embeddings."""

import os
import re
from collections import Counter
from collections.abc import Collection, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import numpy as np
import pandas as pd

from voxeval.columns.cells import as_numbers, as_text, is_among, is_measured
from voxeval.columns.standard import TEST_COLUMN, TEST_PREFIX
from voxeval.columns.usual_names import usual_column, usual_columns
from voxeval.data.event_lists import path_column
from voxeval.data.feature_columns import find_features
from voxeval.data.folders import AUDIO_ENDING
from voxeval.data.joining import extra_ids_finding, missing_ids_finding, side_by_side
from voxeval.data.locating import tidy_paths
from voxeval.data.readers.frames import numbered
from voxeval.data.table import Table
from voxeval.errors import InputError, listing, option
from voxeval.metrics.inputs import Array

_JOINED_BY = ("enrol", "test")
_SIDES = ("path", TEST_COLUMN)
_FEWEST_DIMENSIONS, _TRIALS_AT_ONCE = 3, 4096


def names_pairs(table: Table) -> bool:
    return all(name in table for name in _SIDES)


def joined_by_pair(scores: Table, trials: Table, answers: Collection[str]) -> Table:
    """A trial that is listed twice is matched twice, and reported later."""
    if all(scores.rows[name].array.equals(trials.rows[name].array) for name in _SIDES):
        return side_by_side(scores, trials, answers, _JOINED_BY)
    with ThreadPoolExecutor(len(_SIDES)) as pool:
        enrol, test = pool.map(_codes, (pd.concat([scores.rows[name], trials.rows[name]]) for name in _SIDES))
    pairs = enrol * (test.max() + 1) + test
    ours, theirs = (pd.Series(each) for each in np.split(pairs, [len(scores)]))
    if not (ours.is_unique and theirs.is_unique):
        ours, theirs = (
            keys * (len(scores) + len(trials)) + keys.groupby(keys).cumcount() for keys in (ours, theirs)
        )
    rows = pd.Index(theirs).get_indexer(pd.Index(ours))
    if not (rows >= 0).any():
        examples = [
            repr(each.take(np.arange(1)).clip_names[0]) if len(each) else "none" for each in (scores, trials)
        ]
        raise InputError(
            f"No trial of {scores.name}, such as {examples[0]}, is among those of {trials.name}, such as "
            f"{examples[1]}. Write the ids alike, with the enrolment clip first in both."
        )
    is_scored = np.zeros(len(trials), bool)
    is_scored[rows[rows >= 0]] = True
    missing, extra = trials.take(np.flatnonzero(~is_scored)), scores.take(np.flatnonzero(rows < 0))
    if len(extra) and (is_again := (rows < 0) & np.isin(pairs[: len(scores)], pairs[len(scores) :])).any():
        remedy = "Keep one score for each trial. A script that appends to its output leaves the old ones in."
        raise scores.refusal("path", is_again, "is in a trial that has a score in an earlier row", remedy)
    findings = [missing_ids_finding(scores, trials.name, missing.clip_names)] if len(missing) else []
    findings += [extra_ids_finding(scores, trials.name, extra.clip_names)] if len(extra) else []
    joint = side_by_side(
        scores.take(np.flatnonzero(rows >= 0)) if len(extra) else scores,
        trials.take(rows[rows >= 0]),
        answers,
        _JOINED_BY,
    )
    return joint.with_findings(findings)


def holds_embeddings(table: Table) -> bool:
    return (
        TEST_COLUMN not in table
        and sum(is_measured(table.rows.iloc[:, at]) for at in range(min(table.rows.shape[1], 50)))
        >= _FEWEST_DIMENSIONS
    )


def by_cosine(embeddings: Table, trials: Table, feature_columns: Sequence[str] = ()) -> Table:
    """The embeddings' speakers and recordings hold for both clips, unless the trials name their own."""
    clips = _with_ids(embeddings, trials)
    # Beside the paths of audio, a few numbers would be taken for annotations.
    numbers = replace(clips, rows=clips.rows.drop(columns="path"))
    if len(features := list(clips.features) or find_features(numbers, feature_columns)[0]) < 2:
        raise InputError(
            f"{clips.name}: name the columns of the embeddings with {option('feature_columns')}."
        )
    features = features if feature_columns or clips.features else _numbered_family(features)
    vectors = np.array([as_numbers(clips.rows[name]) for name in features], np.float64).T.copy()
    lengths = np.sqrt(np.einsum("ij,ij->i", vectors, vectors))
    if (is_bad := ~np.isfinite(lengths) | (lengths == 0)).any():
        raise clips.refusal(
            "path", is_bad, "has an embedding that is all zeros or not finite", "Compute it again."
        )
    vectors /= lengths[:, None]
    enrol, test = (_rows_of(clips, trials, name) for name in _SIDES)
    parts = (slice(at, at + _TRIALS_AT_ONCE) for at in range(0, len(trials), _TRIALS_AT_ONCE))
    scores = np.concatenate(
        [np.einsum("ij,ij->i", vectors[enrol[part]], vectors[test[part]]) for part in parts]
    )
    for role in ("speaker", "recording"):
        if (column := usual_column(clips.rows.columns, role)) and not usual_column(trials.rows.columns, role):
            known = as_text(clips.rows[column]).array
            trials = trials.with_columns({role: known[enrol], TEST_PREFIX + role: known[test]})
    rows = trials.rows.drop(columns=usual_columns(trials.rows.columns, "score")).assign(score=scores)
    scored = replace(trials, rows=rows, name=clips.name, read_from=(*clips.read_from, *trials.read_from))
    note = (
        f"each trial of {trials.name} is scored by the cosine of two embeddings of {len(features):,} numbers "
        f"({listing(features, 2)})"
    )
    return scored.read_with(score_kind="other").with_note(note)


def _numbered_family(columns: list[str]) -> list[str]:
    """Beside columns that differ only in a number, one such as ``n_frames`` is no part of the embedding."""
    stems = [re.sub(r"\d+", "", name) for name in columns]
    ((commonest, size),) = Counter(stems).most_common(1)
    return [
        name
        for name, stem in zip(columns, stems, strict=True)
        if stem == commonest or size < 0.75 * len(columns)
    ]


def _with_ids(embeddings: Table, trials: Table) -> Table:
    """An ``.npz`` may hold an array for each clip, which is read as a column."""
    rows, names = embeddings.rows, pd.Series(embeddings.rows.columns)
    if is_among(_stems(trials.rows["path"].iloc[:1]), _stems(names)).all():
        rows = numbered(pd.DataFrame(rows.to_numpy().T).add_prefix("embedding_").assign(path=names))
        return replace(embeddings, rows=rows)
    texts = (name for name in rows.columns[[0, -1]] if as_numbers(rows[name].iloc[:5]).isna().all())
    if (column := path_column(embeddings) or next(texts, None)) is None:
        raise InputError(
            f"{embeddings.name} does not say which clip each embedding is of. Add their ids as 'path'."
        )
    return embeddings.with_role("path", column).with_columns({"path": tidy_paths(rows[column])})


def _rows_of(clips: Table, trials: Table, column: str) -> Array:
    """A saved feature table has its paths from its own folder, so the files are compared if the ids differ."""
    codes, ids = pd.factorize(trials.rows[column])
    wanted = replace(trials, rows=pd.DataFrame({"path": ids}))
    for spelt in (_as_written, _as_files):
        ours, theirs = spelt(wanted, clips)
        known = pd.Index(_stems(theirs))
        if known.has_duplicates:
            raise clips.refusal(
                "path", known.duplicated(), "has an embedding in an earlier row", "Keep one for each clip."
            )
        if (rows := known.get_indexer(pd.Index(_stems(ours)))).max() >= 0:
            break
    if rows.min() < 0:
        raise InputError(
            f"{clips.name} has no embedding for {listing(ids[rows < 0], 3)}. Add them, under the ids of {trials.name}."
        )
    return np.asarray(rows[codes])


def _as_written(*tables: Table) -> list["pd.Series[str]"]:
    return [each.rows["path"] for each in tables]


def _as_files(*tables: Table) -> list["pd.Series[str]"]:
    return [pd.Series([os.path.abspath(file) for file in each.files]) for each in tables]


def _stems(ids: "pd.Series[str]") -> "pd.Series[str]":
    return as_text(ids).str.replace(f"(?i){AUDIO_ENDING}", "", regex=True)


def _codes(ids: "pd.Series[str]") -> Array:
    """Number the clips, with or without the endings of their files."""
    codes, spellings = pd.factorize(ids)
    return np.asarray(pd.factorize(_stems(pd.Series(spellings)))[0][codes])
