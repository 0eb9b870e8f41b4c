"""Tell an earlier table of the same command, which may be replaced, from one that the user has added to."""

from contextlib import suppress
from pathlib import Path

from voxeval.columns.standard import (
    AUDIO_GROUP_COLUMN,
    AUDIO_ID_COLUMN,
    INFERRED_GROUP_COLUMN,
    SETTINGS_COLUMN,
    TABLE_SETTINGS_COLUMN,
)
from voxeval.data.feature_columns import numbered_names, stored_settings
from voxeval.data.readers.files import read_file
from voxeval.data.table import Table
from voxeval.data.writing import check_writable
from voxeval.errors import InputError
from voxeval.storage import check_output

_BOOKKEEPING = {
    "label",
    "split",
    "fold",
    AUDIO_ID_COLUMN,
    AUDIO_GROUP_COLUMN,
    INFERRED_GROUP_COLUMN,
    TABLE_SETTINGS_COLUMN,
}


def check_table_output(file: Path, marker: str, source: Table) -> None:
    """The earlier table has the command's ``marker`` column, and no column that could not be made again."""

    def is_ours(file: Path) -> bool:
        with suppress(InputError):
            earlier = read_file(file, [marker])
            known = {marker, *source.rows.columns, *_BOOKKEEPING}
            if marker == SETTINGS_COLUMN and marker in earlier and len(earlier):
                known |= set(numbered_names(stored_settings(earlier)["columns"]))
            return marker in earlier and all(
                name in known or name.endswith("_original") for name in earlier.rows.columns
            )
        return False

    check_writable(file)
    check_output(file, is_ours, inputs=source.read_from)
