"""Run a check on drawn tables of every task, and put each route's answer in one shape."""

import json
import math
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from hypothesis import Phase, assume, given, seed, settings
from hypothesis import strategies as st

from voxeval import compare, score, strategies
from voxeval.stats.jackknife import MAX_RECOMPUTED
from voxeval.tasks import TASKS

FEW_GROUPS = {"min_groups": 2, "max_groups": 12}
MANY_GROUPS = {
    "min_groups": MAX_RECOMPUTED + 1,
    "max_groups": MAX_RECOMPUTED + 16,
}  # these are dealt into blocks
SLOW_EXAMPLES = 12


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


class Examples:
    """What a check draws from."""

    def __init__(self, task, draw, groups):
        self.task, self.draw, self._groups = task, draw, groups

    def table(self, kind="predictions"):
        return self.draw(strategies.tables(self.task.name, kind, **self._groups))

    def invalid_table(self, kind):
        return self.draw(strategies.invalid_tables(self.task.name, kind, **self._groups))

    def rng(self):
        return np.random.default_rng(self.draw(st.integers(0, 2**32 - 1)))

    def two_models(self):
        rows = self.table()
        rival = self.task.simulator.outputs(rows, 1.0, self.rng())
        return rows, rows.assign(**rival[rival.columns.intersection(rows.columns)])


def common_check(*, few=0, many=0):
    """Make a test of ``check(task, examples)``. The default run has so many examples of few and of many groups."""
    runs = [
        pytest.param(FEW_GROUPS, few, id="few-groups"),
        pytest.param(MANY_GROUPS, many, id="many-groups"),
        pytest.param(
            FEW_GROUPS, SLOW_EXAMPLES * max(few, 1), id="few-groups-at-length", marks=pytest.mark.slow
        ),
        pytest.param(MANY_GROUPS, SLOW_EXAMPLES // 4, id="many-groups-at-length", marks=pytest.mark.slow),
    ]

    def as_test(check):
        @pytest.mark.parametrize(("groups", "n_examples"), [run for run in runs if run.values[1]])
        @pytest.mark.parametrize("task", TASKS)
        def test(task, groups, n_examples):
            @seed(f"{check.__name__} {task} {n_examples}")
            @settings(
                max_examples=n_examples, database=None, phases=[Phase.generate]
            )  # shrinking takes minutes
            @given(st.integers(), st.data())
            def run(number, data):
                assume(number)  # Hypothesis begins with the plainest example, which would be the same for all
                check(TASKS[task], Examples(TASKS[task], data.draw, groups))

            run()

        return test

    return as_test


def figures(card, comparison=None):
    """Take every value, interval and test from one model's scorecard and a comparison, both as JSON."""
    parts = {f"score {name}": each for name, each in card["metrics"].items()}
    parts |= {name: card[name] for name in ("versus_null", "null_test")}
    if comparison is not None:
        parts |= {f"compare {name}": each for name, each in comparison["metrics"].items()}
    return flat(parts)


def flat(parts):
    """JSON has null for a number that is not finite."""
    return {
        f"{part}: {name}": None if isinstance(value, float) and not np.isfinite(value) else value
        for part, values in parts.items()
        for name, value in values.items()
    }


def answers(task, a, b):
    return figures(score(a, task=task.name).best.to_dict(), compare(a, b, task=task.name).to_dict())


def assert_same(found, expected):
    """Sums in another order may differ in their last digits."""
    __tracebackhide__ = True
    assert found.keys() == expected.keys()
    differences = {
        name: (found[name], each) for name, each in expected.items() if not _is_close(found[name], each)
    }
    assert not differences, f"found, and expected: {differences}"


def _is_close(a, b):
    are_numbers = isinstance(a, float) and isinstance(b, float)
    return math.isclose(a, b, rel_tol=1e-9, abs_tol=1e-12) if are_numbers else a == b
