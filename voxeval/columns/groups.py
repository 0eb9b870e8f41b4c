"""Which columns say that clips share a speaker or a recording."""

from voxeval.columns.cells import as_text
from voxeval.columns.sheet import Sheet
from voxeval.columns.standard import INFERRED_GROUP_COLUMN
from voxeval.columns.usual_names import usual_column

_FEW_ROWS = 20


def usual_groups(table: Sheet) -> list[str]:
    speaker, recording = (usual_column(table.rows.columns, role) for role in ("speaker", "recording"))
    if speaker_is_label(table):
        return [name for name in (recording, "session") if name is not None and name in table]
    inferred = [INFERRED_GROUP_COLUMN] if has_one_inference(table) and not table.independent else []
    return [name for name in (speaker, recording) if name is not None] or inferred


def groups_nothing(table: Sheet, column: str) -> bool:
    """Tell a column with one row a value, which is as good as a row number."""
    sizes = table.rows[column].value_counts()
    return len(table) >= _FEW_ROWS and int((sizes == 1).sum()) >= 0.98 * len(table)


def labels_are(table: Sheet, column: str) -> bool:
    """Tell whether the task is to name this column's value, as in speaker identification."""
    if "label" not in table:
        return False
    parts = table.rows.iloc[:_FEW_ROWS], table.rows  # the first rows nearly always settle it
    return len(table) > 1 and all(as_text(rows[column]).equals(as_text(rows["label"])) for rows in parts)


def has_one_inference(table: Sheet) -> bool:
    """Groups that were inferred in separate runs may be the same voices, and a new row has none."""
    if INFERRED_GROUP_COLUMN not in table:
        return False
    runs = {str(name).partition("-")[0] for name in table.rows[INFERRED_GROUP_COLUMN].unique()}
    return len(runs) == 1


def speaker_is_label(table: Sheet) -> bool:
    speaker = usual_column(table.rows.columns, "speaker")
    return speaker is not None and labels_are(table, speaker)
