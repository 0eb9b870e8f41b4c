"""Say how a table was read: the role of each column, and those that have none."""

import re
from collections.abc import Collection, Sequence

from voxeval.columns.standard import (
    AUDIO_GROUP_COLUMN,
    AUDIO_ID_COLUMN,
    CHANNEL_COLUMN,
    FILE_COLUMN,
    FRAMES_COLUMN,
    INFERRED_GROUP_COLUMN,
    NAMED_SPEAKER_COLUMN,
    OPTIMISTIC_COLUMN,
    SETTINGS_COLUMN,
    SOURCE_TIMES,
    SPLIT_GROUP_COLUMN,
    TEST_COLUMN,
    TEST_PREFIX,
)
from voxeval.data.table import Table
from voxeval.errors import counted, listing, shortened

_ROLES = ("path", "start", "end", "label", "prediction", "split", "fold")
_PLURALS = {"probability": "probabilities", "logit": "logits", "other": "scores"}
_OUR_OWN = {
    "label_original",
    OPTIMISTIC_COLUMN,
    AUDIO_GROUP_COLUMN,
    AUDIO_ID_COLUMN,
    CHANNEL_COLUMN,
    FILE_COLUMN,
    FRAMES_COLUMN,
    INFERRED_GROUP_COLUMN,
    NAMED_SPEAKER_COLUMN,
    SETTINGS_COLUMN,
    SPLIT_GROUP_COLUMN,
    *SOURCE_TIMES,
}


def reading_of(table: Table, **uses: Collection[str]) -> str:
    """``uses`` are the further columns that a command took, such as its ``slices`` or its ``cues``."""
    reading = table.reading
    told = [
        role if column == role else f"{role} from {column!r}" for role, column in role_columns(table).items()
    ]
    told[1:1] = [f"test from {reading.roles[TEST_COLUMN]!r}"] if TEST_COLUMN in reading.roles else []
    if table.score_columns:
        kind = _PLURALS.get(reading.score_kind or "other")
        told.append(f"{kind} from {listing(map(repr, reading.scores or table.score_columns), 3)}")
    told += [f"as {table.task.name}"] if "label" in table else []
    told += [f"groups by {' and '.join(table.groups)}"] if table.groups else []
    if table.features:
        told.append(f"{counted(len(table.features), 'feature')} ({listing(table.features, 2)})")
    unused = unused_columns(table)
    for use, names in uses.items():
        named = {part.strip().casefold() for name in names for part in (name, *name.split("+"))}
        if taken := [name for name in unused if name.casefold() in named]:
            told.append(f"{use} from {listing(taken)}")
            unused = [name for name in unused if name not in taken]
    renamed = [f"{old!r} as {new!r}" for old, new in reading.new_names.items()]
    notes = [*([f"counting {listing(renamed, 4)}"] if renamed else []), *reading.notes]
    text = f"Read {table.name}: {'; '.join([', '.join(told), *notes])}."
    return (
        f"{text} Unused columns: {listing((shortened(name, 40) for name in unused), 10)}." if unused else text
    )


def role_columns(table: Table) -> dict[str, str]:
    """Name the column behind each role. A prediction that follows from the scores has none."""
    roles = [role for role in _ROLES if role in table.reading.roles or role in table]
    if table.reading.is_decided:
        roles.remove("prediction")
    return {role: table.reading.roles.get(role, role) for role in roles}


def written_out(table: Table) -> dict[str, str]:
    """Return all of a reading that could change a score, as a gate records it."""
    reading, parts = table.reading, role_columns(table)
    if table.score_columns and reading.score_kind is not None:
        parts |= {"scores": _as_pattern(reading.scores), "score_kind": reading.score_kind}
    joined_by = "+".join(reading.joined_by) or "order"
    others = {"times": reading.times, "joined_by": joined_by if reading.of_clips else None}
    return parts | {name: value for name, value in others.items() if value is not None}


def _as_pattern(columns: Sequence[str]) -> str:
    """Of several columns, keep the word that their names share, as in ``logit_*``."""
    if len(columns) == 1:
        return columns[0]
    starts, ends = ({re.split(r"[\W_]", name)[at] for name in columns} for at in (0, -1))
    return f"{starts.pop()}_*" if len(starts) == 1 else f"*_{ends.pop()}" if len(ends) == 1 else "*"


def unused_columns(table: Table) -> list[str]:
    used = {
        *_ROLES,
        *table.reading.roles.values(),
        *table.groups,
        *table.features,
        *table.reading.joined_by,
        *table.score_columns,
        *_OUR_OWN,
    }
    used |= (
        {TEST_COLUMN, *(TEST_PREFIX + name for name in table.groups)} if table.task.rows.is_pair else set()
    )
    used |= {"duration"} if table.task.rows.is_recording else set()
    used |= {
        part.strip()
        for name in (*table.groups, table.reading.roles.get("path", ""))
        for part in name.split("+")
    }
    return [name for name in table.rows.columns if name not in used and name != table.verified_labels]
