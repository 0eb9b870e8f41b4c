"""The rules of reading, over every task and format."""

import re
import shlex

import numpy as np
import pandas as pd
from common.harness import WRITERS, answers, assert_same, common_check, figures
from hypothesis import assume
from hypothesis import strategies as st
from scipy.special import logit

from voxeval import InputError, load, score
from voxeval.columns.standard import score_columns

ODD_CELLS = ["36", "-1", "2.5", "1,256", "a;b", "a|b", "a b", "True", "label", "?", "", '{"a": 1}']


def written(rows, name, examples):
    ending = examples.draw(st.sampled_from(list(WRITERS)))
    WRITERS[ending](rows, f"{name}.{ending}")
    return f"{name}.{ending}"


def attempt(file, **options):
    try:
        return load(file, "predictions", **options)
    except InputError as error:
        return error


def outcomes(table):
    """A threshold that is chosen on the rows themselves follows all of them, and says so."""
    decided = [] if "optimistic_threshold" in table else ["prediction"]
    return table.rows[["path", "speaker", "label", *decided, *table.score_columns]]


def remedies(error):
    """Yield each option that a message spells out with its value."""
    for flag, value in re.findall(r"--(task|score-kind|tag-separator|where) ('[^']+'|[\w-]+)", str(error)):
        yield {flag.replace("-", "_"): shlex.split(value)[0]}


@common_check(few=4)
def test_one_cell_changes_its_own_row_or_is_named(task, examples):
    rows = examples.table()
    if examples.draw(st.booleans()):
        rows = as_logits(rows)
    ending, rng = examples.draw(st.sampled_from(list(WRITERS))), examples.rng()
    options = examples.draw(st.sampled_from([{}, {"task": task.name}]))
    WRITERS[ending](rows, f"a.{ending}")
    before = attempt(f"a.{ending}", **options)
    assume(not isinstance(before, InputError))
    for column in rows.columns.difference(["path", "start", "end"]):
        at, changed = rng.integers(len(rows)), rows.astype({column: str})
        changed.loc[changed.index[at], column] = rng.choice(ODD_CELLS)
        WRITERS[ending](changed, f"b.{ending}")
        after, row = attempt(f"b.{ending}", **options), before.rows.index[at]
        if isinstance(after, InputError):
            assert re.search(rf"row {row}\b.*column {re.escape(repr(column))}", str(after))
            for remedy in remedies(after):
                assert str(attempt(f"b.{ending}", **options | remedy)) != str(after)
        else:
            assert after.task is before.task
            pd.testing.assert_frame_equal(
                outcomes(after).drop(row), outcomes(before).drop(row), check_dtype=False
            )


def as_logits(rows):
    columns = [name for name in score_columns(rows.columns) if rows[name].between(0, 1).all()]
    logits = {name: logit(rows[name].clip(1e-6, 1 - 1e-6)).round(6) for name in columns}
    return rows.assign(**logits).rename(columns={name: name.replace("score", "logit", 1) for name in columns})


def with_ids(rows, form):
    """Return the rows with ids of that form, their columns, and any options that name them."""
    rows, numbers = rows.drop(columns=["start", "end"], errors="ignore"), np.arange(len(rows))
    if form == "path":
        return rows, ["path"], {}
    rows = rows.drop(columns="path").assign(video=[f"v{each // 3}" for each in numbers], take=numbers % 3 * 2)
    return rows, ["video", "take"], {"path": "video+take"} if form == "named pair" else {}


ID_FORMS = st.sampled_from(["pair", "named pair", "path"])


def apart(rows, ids):
    return rows.drop(columns=["speaker", "label"]), rows[[*ids, "speaker", "label"]]


@common_check(few=3)
def test_shuffling_outputs_or_clips_changes_nothing(task, examples):
    whole, rng = examples.table(), examples.rng()
    rows, ids, options = with_ids(whole, examples.draw(ID_FORMS))
    outputs, clips = (each.sample(frac=1, random_state=rng) for each in apart(rows, ids))
    files = written(outputs, "outputs", examples), written(clips, "clips", examples)
    joined = score(files[0], clips=files[1], task=task.name, **options)
    assert_same(figures(joined.best.to_dict()), figures(score(rows, task=task.name).best.to_dict()))


@common_check(few=1)
def test_shuffling_either_compared_table_changes_nothing(task, examples):
    a, b = (with_ids(rows, "pair")[0] for rows in examples.two_models())
    rng = examples.rng()
    assert_same(
        answers(task, *(rows.sample(frac=1, random_state=rng) for rows in (a, b))), answers(task, a, b)
    )


@common_check(few=1)
def test_rows_without_ids_must_agree_in_what_they_share(task, examples):
    rows = examples.table().drop(columns=["path", "start", "end"], errors="ignore")
    outputs, clips = apart(rows, [])
    outputs = outputs.assign(speaker=np.roll(rows["speaker"], 1))
    assume(not rows["speaker"].is_unique)
    assert "column 'speaker'" in str(attempt(outputs, clips=clips, task=task.name))


@common_check(few=2)
def test_every_row_is_scored_or_counted(task, examples):
    rows, ids, options = with_ids(examples.table(), examples.draw(ID_FORMS))
    outputs, clips = apart(rows, ids)
    n_unscored, n_unlisted = (examples.draw(st.integers(0, 2)) for _ in range(2))
    outputs, clips = outputs.iloc[n_unscored:], clips.iloc[: len(clips) - n_unlisted]
    table = attempt(
        written(outputs, "outputs", examples),
        clips=written(clips, "clips", examples),
        task=task.name,
        **options,
    )
    assume(not isinstance(table, InputError))  # those rows may have been the only ones of a class
    counted = {each.code: each.evidence.get("n_ids") for each in table.findings}
    assert len(table) + counted.get("ids-extra", 0) == len(outputs)
    assert len(table) + counted.get("ids-missing", 0) == len(clips)
