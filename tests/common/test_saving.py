"""A saved table reads back as it was, without being told how."""

from typing import get_args

import pandas as pd
from common.harness import assert_same, common_check, figures
from hypothesis import strategies as st

from voxeval import load, score
from voxeval.columns.sheet import Kind
from voxeval.columns.standard import score_columns
from voxeval.tasks.thresholds import Thresholded


def reading(table):
    roles = ("kind", "task", "positive", "threshold", "groups", "features")
    return {name: getattr(table, name) for name in roles}


@common_check(few=4)
def test_a_saved_table_reads_back_as_it_was(task, examples):
    for kind in get_args(Kind):
        rows, options = examples.table(kind), {}
        if examples.draw(st.booleans()):
            rows, options["group"] = rows.rename(columns={"speaker": "household"}), "household"
        if names := task.target.names(rows):
            options["positive"] = examples.draw(st.sampled_from([None, *names]))
        if isinstance(task.outputs, Thresholded) and score_columns(rows.columns):
            options["threshold"] = examples.draw(st.sampled_from([None, 0, 0.3]))
        table = load(rows, kind, task=task.name, **options)
        file = examples.draw(st.sampled_from(["saved.csv", "saved.tsv", "saved.parquet"]))
        table.save(file)
        saved = load(file)
        assert reading(saved) == reading(table)
        pd.testing.assert_frame_equal(
            *(each.rows.reset_index(drop=True) for each in (saved, table)),
            check_exact=True,
            check_dtype=False,
        )
        if kind == "predictions":
            assert_same(figures(score(file).best.to_dict()), figures(score(table).best.to_dict()))
