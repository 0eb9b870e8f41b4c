"""Row order, column order, class names and file format change nothing."""

import json
from pathlib import Path

import pandas as pd
from common.harness import answers, assert_same, common_check, figures
from hypothesis import strategies as st

from voxeval import score, strategies


def _write_workbook(rows, file):
    with pd.ExcelWriter(file, engine="openpyxl") as book:
        rows.to_excel(book, index=False)
        for cell in (cell for row in book.book.active for cell in row if cell.data_type == "f"):
            cell.data_type = "s"  # openpyxl took the text for a formula


WRITERS = {
    "csv": lambda rows, file: rows.to_csv(file, index=False),
    "tsv": lambda rows, file: rows.to_csv(file, index=False, sep="\t"),
    "parquet": pd.DataFrame.to_parquet,
    "jsonl": lambda rows, file: Path(file).write_text("\n".join(map(json.dumps, rows.to_dict("records")))),
    "xlsx": _write_workbook,
}


@common_check(many=1)
def test_row_order_changes_nothing(task, examples):
    a, b = examples.two_models()
    rng = examples.rng()
    shuffled = (rows.sample(frac=1, random_state=rng) for rows in (a, b))
    assert_same(answers(task, *shuffled), answers(task, a, b))


@common_check(few=1)
def test_column_order_changes_nothing(task, examples):
    a, b = examples.two_models()
    rng = examples.rng()
    shuffled = (rows.sample(frac=1, axis="columns", random_state=rng) for rows in (a, b))
    assert_same(answers(task, *shuffled), answers(task, a, b))


@common_check(few=1)
def test_class_names_change_nothing(task, examples):
    a, b = examples.two_models()
    names = dict(zip(task.target.names(a), examples.draw(strategies.class_names(4)), strict=False))
    renamed = [task.simulator.renamed(rows, names) for rows in (a, b)]
    assert task.target.names(renamed[0]) == sorted(names.values())
    assert_same(answers(task, *renamed), answers(task, a, b))


@common_check(few=1)
def test_file_format_changes_nothing(task, examples):
    a, b = examples.two_models()
    expected = answers(task, a, b)
    for ending, write in WRITERS.items():
        write(a, f"a.{ending}")
        found = figures(score(f"a.{ending}", task=task.name).best.to_dict())
        assert_same(
            found, {name: value for name, value in expected.items() if not name.startswith("compare")}
        )
    one, other = (examples.draw(st.sampled_from(list(WRITERS))) for _ in range(2))
    WRITERS[other](b, f"b.{other}")
    assert_same(answers(task, f"a.{one}", f"b.{other}"), expected)
