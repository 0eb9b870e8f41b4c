"""The exported YAML, ``voxeval.schemas`` and ``validate`` give one verdict."""

import os
import subprocess
import sys
from functools import cache
from pathlib import Path
from typing import get_args

import numpy as np
import pandas as pd
import pandera.pandas as pa
import pytest
from common.harness import common_check
from hypothesis import find
from hypothesis import strategies as st
from pandera.config import config_context

import voxeval
from voxeval import strategies, validate
from voxeval.columns.sheet import Kind
from voxeval.schemas import SCHEMAS, schema_for
from voxeval.tasks import TASKS
from voxeval.tasks.simulator import in_form

ROOT = Path(voxeval.__file__).parents[1]


@cache
def schemas_of(kind, task):
    """Return ours and its YAML. That of a kind which ``schemas/`` lacks for this task is exported here."""
    ours = schema_for(kind, task)
    for name, schema in SCHEMAS.items():
        if schema.name == ours.name:
            return schema, pa.DataFrameSchema.from_yaml(ROOT / "schemas" / f"{name}.yaml")
    return ours, pa.DataFrameSchema.from_yaml(ours.to_yaml())


def passes(schema, rows):
    try:
        schema.validate(rows.copy(), lazy=True)
    except pa.errors.SchemaErrors:
        return False
    return True


def verdicts(rows, kind, task):
    """Return whether pandera passes the table by each route, and where ``validate`` refuses it and its CSV."""
    rows.to_csv("table.csv", index=False)
    ours, exported = schemas_of(kind, task.name)
    read = pd.read_csv("table.csv", keep_default_na=False, na_values=[""])  # a class may be called NA
    places = []
    for source, header in ((rows, 0), ("table.csv", 1)):
        # This is what PANDERA_VALIDATION_ENABLED sets, when pandera is imported.
        with config_context(validation_enabled=bool(header)):
            result = validate(source, kind, task=task.name)
        failures = result.findings if result.table is None else ()
        places.append({(each.place.column, each.place.row and each.place.row - header) for each in failures})
    return passes(ours, rows), passes(exported, read), *places


@common_check(few=1)
def test_a_valid_table_passes_everywhere(task, examples):
    kind = examples.draw(st.sampled_from(get_args(Kind)))
    assert verdicts(examples.table(kind), kind, task) == (True, True, set(), set())


@common_check(few=3)
def test_a_planted_fault_fails_everywhere_and_is_named_by_row_and_column(task, examples):
    kind = examples.draw(st.sampled_from(get_args(Kind)))
    rows, column, row = examples.invalid_table(kind)
    assert verdicts(rows, kind, task) == (False, False, {(column, row)}, {(column, row)})


@pytest.mark.slow
@pytest.mark.parametrize("task", TASKS)
def test_each_of_a_tasks_own_faults_is_named_in_each_form_of_outputs(task):
    simulator, rng = TASKS[task].simulator, np.random.default_rng(0)
    labels = simulator.labels(20, ["a", "b", "c"], rng)
    for form in simulator.forms:
        rows = labels.join(in_form(simulator.outputs(labels, 2, rng), form)).assign(speaker=np.arange(20) % 4)
        for column, value in (each for each in simulator.bad_values(rows) if each.column in rows):
            faulty = rows.assign(**{column: [value, *rows[column][1:]]})
            assert verdicts(faulty, "predictions", TASKS[task]) == (
                False,
                False,
                {(column, 1)},
                {(column, 1)},
            )


@pytest.mark.slow
@pytest.mark.parametrize("task", TASKS)
def test_pandera_cannot_be_switched_off_by_its_environment_variable(task):
    rows, column, row = find(strategies.invalid_tables(task), lambda case: True)
    rows.to_csv("table.csv", index=False)
    command = [sys.executable, "-m", "voxeval", "validate", "table.csv", "--task", task]
    on, off = (
        subprocess.run(
            command, env=os.environ | {"PANDERA_VALIDATION_ENABLED": value}, capture_output=True, text=True
        )
        for value in ("True", "False")
    )
    assert (off.returncode, off.stdout, off.stderr) == (on.returncode, on.stdout, on.stderr)
    assert f"row {row + 1}, column {column!r}" in off.stdout + off.stderr
