"""Baseline files: accepted predictions as JSON, one clip a line and sorted, so that a change reads as a diff."""

import json
import math
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple

import pandas as pd

from voxeval.columns.cells import number_text
from voxeval.columns.reading import Reading
from voxeval.columns.standard import SCORE_PREFIX, score_columns
from voxeval.data.table import Table
from voxeval.errors import InputError
from voxeval.metrics import Metric
from voxeval.metrics.resolving import as_metrics
from voxeval.scoring.pairing import row_keys, with_own_key
from voxeval.scoring.scored import ScoredTable
from voxeval.scoring.voting import by_vote
from voxeval.stats.runs import mean_of
from voxeval.storage import check_output, marked, write_text

# Version 2 adds the column "run", and 3 the key "logits". A baseline is written in the first that can hold it.
BASELINE_FORMAT = 3
UPDATE = "pytest --voxeval-update"
ACCEPT = f"If the change is meant, accept it with '{UPDATE}'."
_MARKER = "voxeval-baseline"
_TEXT = ["path", "label", "prediction"]


class Stored(NamedTuple):
    """``metrics`` are those that the baseline was written for."""

    runs: list[Table]
    metrics: list[str]


def keyed(table: Table, *, by_order: bool = False) -> Table:
    """Put each row's key in place of its path, which is how a baseline knows its clips."""
    keys = row_keys(table if by_order else with_own_key(table))
    rows = table.rows.drop(columns=["start", "end"], errors="ignore").assign(path=keys)
    return Table(rows, "predictions", table.name, Path())


def keyed_as(baseline: Table, table: Table) -> Table:
    """Key the rows as this baseline does. It may be from a release that did not recognise their paths or times."""
    keys, unknown_then = baseline.rows["path"], []
    if keys.iloc[0] == "row 0000001":
        unknown_then = ["path"]
    elif "path" in table and not keys.str.endswith(" s)").any() and table.rows["path"].is_unique:
        unknown_then = ["start", "end"] if table.reading.roles.keys() & {"start", "end"} else []
    return keyed(
        replace(table, rows=table.rows.drop(columns=unknown_then, errors="ignore")),
        by_order=unknown_then == ["path"],
    )


def usual_metrics(runs: Sequence[ScoredTable]) -> list[Metric]:
    """Return the headline metric, and any metric of scores that every run allows."""
    first, *others = (run.scorer.watched_metrics() for run in runs)
    shared = (name for name in first if all(name in each for each in others))
    return as_metrics([runs[0].table.task.headline, *shared])


def write_baseline(
    file: Path, runs: Sequence[ScoredTable], metrics: list[Metric], vote: str | None = None
) -> bool:
    """Return whether the file changed. Scores are kept only if a metric or a vote needs them."""
    check_output(file, marked(_MARKER))
    are_logits = all(run.table.reading.score_kind == "logit" for run in runs)
    tables = [run.table if are_logits else run.table.with_probabilities() for run in runs]
    rows = pd.concat(
        [keyed(table).rows.assign(run=number) for number, table in enumerate(tables, 1)], join="inner"
    )
    rows = rows.assign(label=number_text(rows["label"]), prediction=number_text(rows["prediction"]))
    columns = ["path", "run", "label", "prediction"] if len(runs) > 1 else list(_TEXT)
    if vote or any(metric.needs_scores for metric in metrics):
        columns += [name for name in rows.columns if name == "fold" or name.startswith(SCORE_PREFIX)]
    voted = [by_vote(run, vote).scorer for run in runs]
    scores = {metric.name: mean_of([run.jackknife(metric) for run in voted]).value for metric in metrics}
    if undefined := [metric for metric, value in scores.items() if math.isnan(value)]:
        raise InputError(f"{undefined[0]} is undefined on these predictions, so they cannot be a baseline.")
    has_logits = are_logits and bool(score_columns(columns))
    head = {
        "format": {_MARKER: 3 if has_logits else 2 if len(runs) > 1 else 1},
        **({"logits": True} if has_logits else {}),
        "scores": {name: round(value, 6) for name, value in scores.items()},
        "columns": columns,
    }
    encode = json.JSONEncoder(ensure_ascii=False).encode
    lines = map(encode, sorted(zip(*(rows[name].tolist() for name in columns), strict=True)))
    text = "{\n" + "".join(f' "{key}": {encode(value)},\n' for key, value in head.items())
    text += ' "rows": [\n  ' + ",\n  ".join(lines) + "\n ]\n}\n"
    if file.exists() and file.read_text(encoding="utf-8-sig", errors="replace") == text:
        return False
    write_text(file, text)
    return True


def read_baseline(file: Path) -> Stored:
    if not file.exists():
        raise InputError(f"The baseline {file} does not exist. Write it with '{UPDATE}', and commit it.")
    try:
        content: dict[str, Any] = json.loads(file.read_bytes())
        if content["format"][_MARKER] <= BASELINE_FORMAT:
            return Stored(_runs(content, str(file)), list(content["scores"]))
    except (ValueError, KeyError, TypeError) as error:
        raise InputError(
            f"The baseline {file} is damaged ({error}). Restore it, or write it anew with '{UPDATE}'."
        ) from None
    raise InputError(f"The baseline {file} comes from a newer voxeval. Upgrade to read it.")


def _runs(content: dict[str, Any], name: str) -> list[Table]:
    rows = pd.DataFrame(content["rows"], columns=content["columns"])
    if rows[_TEXT].empty or rows.isna().any(axis=None):
        raise ValueError("it has empty rows")
    rows = rows.astype(dict.fromkeys(_TEXT, "string[pyarrow]"))
    runs = [run for _, run in rows.groupby("run")] if "run" in rows else [rows]
    reading = Reading(score_kind="logit" if content.get("logits") else None)
    return [Table(run.reset_index(drop=True), "predictions", name, Path(), reading=reading) for run in runs]
