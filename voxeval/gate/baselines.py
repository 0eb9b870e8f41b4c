"""Baseline files: accepted predictions as JSON, one clip a line and sorted, so that a change reads as a diff."""

import json
from pathlib import Path
from typing import Any

import pandas as pd

from voxeval.data.table import Table
from voxeval.errors import InputError
from voxeval.metrics.registry import needs_scores
from voxeval.scoring.pairing import clip_keys
from voxeval.scoring.scored import ScoredTable
from voxeval.scoring.voting import by_vote
from voxeval.storage import check_output, marked, write_text
from voxeval.tasks.base import SCORE_PREFIX

BASELINE_FORMAT = 1
UPDATE = "pytest --voxeval-update"
_MARKER = "voxeval-baseline"


def keyed(table: Table) -> Table:
    """Put each row's key in place of its path, which is how a baseline knows its clips."""
    rows = table.rows.drop(columns=["start", "end"], errors="ignore").assign(path=clip_keys(table))
    return Table(rows, "predictions", table.name, Path())


def write_baseline(file: Path, clips: ScoredTable, metrics: list[str], vote: str | None) -> bool:
    """Return whether the file changed. Scores are kept only if a metric or a vote needs them."""
    check_output(file, marked(_MARKER))
    rows, columns = keyed(clips.table).rows, ["path", "label", "prediction"]
    if vote or any(map(needs_scores, metrics)):
        columns += [name for name in rows.columns if name == "fold" or name.startswith(SCORE_PREFIX)]
    voted = by_vote(clips, vote).scorer
    scores = {metric: voted.jackknife(metric).value for metric in metrics}
    if undefined := [metric for metric, value in scores.items() if value != value]:
        raise InputError(f"{undefined[0]} is undefined on these predictions, so they cannot be a baseline.")
    head = {
        "format": {_MARKER: BASELINE_FORMAT},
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


def read_baseline(file: Path) -> Table:
    if not file.exists():
        raise InputError(f"The baseline {file} does not exist. Write it with '{UPDATE}', and commit it.")
    try:
        content: dict[str, Any] = json.loads(file.read_bytes())
        is_newer = content["format"][_MARKER] > BASELINE_FORMAT
        rows = pd.DataFrame() if is_newer else pd.DataFrame(content["rows"], columns=content["columns"])
        if not is_newer and (rows[["path", "label", "prediction"]].empty or rows.isna().any(axis=None)):
            raise ValueError("it has empty rows")
    except (ValueError, KeyError, TypeError) as error:
        raise InputError(
            f"The baseline {file} is damaged ({error}). Restore it, or write it anew with '{UPDATE}'."
        ) from None
    if is_newer:
        raise InputError(f"The baseline {file} comes from a newer voxeval. Upgrade to read it.")
    return Table(
        rows.astype(dict.fromkeys(["path", "label", "prediction"], "string[pyarrow]")),
        "predictions",
        str(file),
        Path(),
    )
