"""Tables as JSON: lines as in NeMo and Lhotse, a list, an object keyed by id as in SpeechBrain, or pandas' forms."""

import json
import re
from pathlib import Path
from typing import Any

import pandas as pd

from voxeval.columns.usual_names import KNOWN_NAMES, plain_name
from voxeval.errors import InputError

# Numbers stay text, as they do in a CSV, so that an id keeps all its digits.
_decode = json.JSONDecoder(parse_int=str, parse_float=str).decode


def is_json(lines: list[str]) -> bool:
    return re.match(r'\s*([#/].*\s*)*(\{\s*["}#/]|\[\s*[{\]])', "".join(lines)) is not None


def read_records(file: Path, text: str) -> dict[int, dict[str, Any]]:
    """Return the rows by their number: their line, or else their position."""
    try:
        content = _decode(text)
    except (ValueError, RecursionError) as error:
        if text.lstrip().partition("\n")[0].rstrip().endswith("}"):
            return _lines(file, text)
        raise InputError(f"{file} is not valid JSON ({error}). Repair it, or write it again.") from None
    rows = _rows_of(content) if isinstance(content, dict) else content
    if not isinstance(rows, list) or not all(isinstance(row, dict) for row in rows):
        raise InputError(
            f"{file} holds no table. Give a JSON object for each clip: in a list, or one on each line."
        )
    return dict(enumerate(rows, 1))


def _lines(file: Path, text: str) -> dict[int, dict[str, Any]]:
    rows = {}
    for number, line in enumerate(text.split("\n"), 1):
        try:
            if line.strip():
                rows[number] = dict(_decode(line).items())
        except (ValueError, AttributeError, RecursionError):
            raise InputError(
                f"{file}, line {number}: this is not a JSON object. Put one on each line."
            ) from None
    return rows


def _rows_of(content: dict[str, Any]) -> Any:
    values = list(content.values())
    if content.keys() >= {"columns", "data"}:
        return [dict(zip(content["columns"], row, strict=False)) for row in content["data"]]
    names_columns = any(plain_name(key) in KNOWN_NAMES for key in content)
    if not names_columns and all(isinstance(value, dict) for value in values):
        return [{"id": key, **row} for key, row in content.items()]
    if names_columns and all(
        isinstance(value, dict | list) and len(value) == len(values[0]) for value in values
    ):
        return pd.DataFrame(content).to_dict("records")
    lists = [value for value in values if isinstance(value, list) and value and isinstance(value[0], dict)]
    return lists[0] if len(lists) == 1 and "id" not in content else [content]


def frame_of(records: dict[int, dict[str, Any]]) -> pd.DataFrame:
    return pd.DataFrame(list(records.values()), index=list(records)).rename(columns=str.strip)
