"""What a saved table must say of itself to be read back as it was, such as its task."""

import json
import re
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from typing import Any, NamedTuple

from voxeval.columns.cells import as_text
from voxeval.columns.groups import usual_groups
from voxeval.columns.reading import Reading, ScoreKind
from voxeval.columns.sheet import Sheet
from voxeval.columns.standard import TABLE_SETTINGS_COLUMN
from voxeval.errors import InputError
from voxeval.tasks import task_of
from voxeval.tasks.score_kinds import may_be_misread
from voxeval.tasks.task import Hints, Task

TABLE_SETTINGS_FORMAT = 1


class SavedSettings(NamedTuple):
    task: str | None = None
    positive: str | None = None
    threshold: float | None = None
    groups: Sequence[str] = ()
    score_kind: ScoreKind | None = None
    tag_separator: str | None = None
    map: Mapping[str, str] | None = None  # for outputs that were not yet read as such


def settings_column(sheet: Sheet, task: Task) -> dict[str, str]:
    """Return the column to save, if the others would be read in another way without it."""
    has_own_groups = list(sheet.groups) != usual_groups(sheet)
    is_predicted, is_inferred = sheet.kind == "predictions", _is_inferred(sheet, task)
    kind, scores = sheet.reading.score_kind, sheet.rows[sheet.score_columns].to_numpy()
    if is_predicted and kind != "logit":
        kind = "other" if may_be_misread(scores) else None
    names = task.target.names(sheet.rows) if "label" in sheet else []
    settings = SavedSettings(
        task.name if is_predicted or not is_inferred else None,
        sheet.positive,
        sheet.threshold,
        sheet.groups if has_own_groups else (),
        kind,
        task.target.separator if any(re.search("[,; ]", name) for name in names) else None,
        None if is_predicted else dict(sheet.reading.new_names) or None,
    )
    if is_inferred and settings == SavedSettings(settings.task):
        return {}
    stated = {name: value for name, value in settings._asdict().items() if value not in (None, ())}
    return {
        TABLE_SETTINGS_COLUMN: json.dumps({"format": TABLE_SETTINGS_FORMAT, **stated}, ensure_ascii=False)
    }


def _is_inferred(sheet: Sheet, task: Task) -> bool:
    as_new = replace(sheet, reading=Reading())
    with suppress(InputError):  # reading it would end in a question
        return "label" not in sheet or task_of(as_new, Hints(has_outputs=sheet.kind == "predictions")) is task
    return False


def saved_settings(sheet: Sheet) -> SavedSettings:
    """Rows that were saved apart may differ, as in their threshold. Only what all of them say holds."""
    if TABLE_SETTINGS_COLUMN not in sheet or not len(sheet):
        return SavedSettings()
    first, *others = (_parsed(sheet, cell) for cell in as_text(sheet.rows[TABLE_SETTINGS_COLUMN]).unique())
    shared = {name: value for name, value in first.items() if all(each.get(name) == value for each in others)}
    return SavedSettings(**shared)


def _parsed(sheet: Sheet, cell: str) -> dict[str, Any]:
    place = sheet.place(column=TABLE_SETTINGS_COLUMN)
    try:
        settings = dict(json.loads(cell)) if cell else {"format": TABLE_SETTINGS_FORMAT}
        version = int(settings.pop("format"))
        types: dict[str, Any] = {"task": str, "positive": str, "threshold": int | float, "groups": list}
        types |= {"score_kind": str, "tag_separator": str, "map": dict}
        if version <= TABLE_SETTINGS_FORMAT and all(
            isinstance(settings[name], types[name]) for name in settings
        ):
            return settings
    except (ValueError, TypeError, KeyError):
        version = TABLE_SETTINGS_FORMAT
    if version > TABLE_SETTINGS_FORMAT:
        raise InputError(f"{place}: format {version} comes from a newer voxeval. Upgrade to read it.")
    raise InputError(f"{place}: the settings are damaged. Save the table again, or drop this column.")
