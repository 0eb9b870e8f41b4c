"""Say how a table was read: the role of each column, and those that have none."""

from collections.abc import Collection

from voxeval.columns.standard import (
    AUDIO_GROUP_COLUMN,
    AUDIO_ID_COLUMN,
    CHANNEL_COLUMN,
    FILE_COLUMN,
    INFERRED_GROUP_COLUMN,
    OPTIMISTIC_COLUMN,
    SETTINGS_COLUMN,
    SOURCE_TIMES,
    SPLIT_GROUP_COLUMN,
)
from voxeval.data.table import Table
from voxeval.errors import counted, listing, shortened

_ROLES = ("path", "start", "end", "label", "prediction", "split", "fold")
_OUR_OWN = {
    OPTIMISTIC_COLUMN,
    AUDIO_GROUP_COLUMN,
    AUDIO_ID_COLUMN,
    CHANNEL_COLUMN,
    FILE_COLUMN,
    INFERRED_GROUP_COLUMN,
    SETTINGS_COLUMN,
    SPLIT_GROUP_COLUMN,
    *SOURCE_TIMES,
}


def reading_of(table: Table, cues: Collection[str] = ()) -> str:
    """``cues`` are the columns that were probed for shortcuts."""
    roles = [role for role in _ROLES if role in table.reading.roles or role in table]
    told = [
        f"{role} from {table.reading.roles[role]!r}" if role in table.reading.roles else role
        for role in roles
    ]
    told += [f"as {table.task.name}"] if "label" in table else []
    told += [f"groups by {' and '.join(table.groups)}"] if table.groups else []
    told += [counted(len(table.score_columns), "score column")] if table.score_columns else []
    told += (
        [f"{counted(len(table.features), 'feature')} ({listing(table.features, 2)})"]
        if table.features
        else []
    )
    probed = [name for name in unused_columns(table) if name in cues]
    told += [f"cues from {listing(probed)}"] if probed else []
    unused = [shortened(name, 40) for name in unused_columns(table) if name not in probed]
    text = f"Read {table.name}: {'; '.join([', '.join(told), *table.reading.notes])}."
    return f"{text} Not used unless named: {listing(unused, 10)}." if unused else text


def unused_columns(table: Table) -> list[str]:
    used = {
        *_ROLES,
        *table.reading.roles.values(),
        *table.groups,
        *table.features,
        *table.score_columns,
        *_OUR_OWN,
    }
    used |= {part for name in table.groups for part in name.split("+")}
    return [name for name in table.rows.columns if name not in used and name != table.verified_labels]
