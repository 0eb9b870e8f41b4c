"""What classes and tags share: they are text, and a model may know them by ids."""

from voxeval.columns.cells import as_text, canonical
from voxeval.columns.sheet import AnySheet
from voxeval.errors import InputError, option

WITHHELD_NAMES = frozenset({"", "?", "-1", "-1.0", "-100", "unknown", "nan", "none"})


def with_text(sheet: AnySheet) -> AnySheet:
    return sheet.with_columns(
        {name: as_text(sheet.rows[name]) for name in ("label", "prediction") if name in sheet}
    )


def with_class_names(sheet: AnySheet, separator: str | None = None) -> AnySheet:
    """A column whose values are names already is left alone. ``separator`` stands between the tags of a cell."""
    names = {**sheet.classes, **{f"LABEL_{number}": name for number, name in sheet.classes.items()}}
    for column in ("label", "prediction"):
        if not names or column not in sheet:
            continue
        cells = as_text(sheet.rows[column])
        parts = {cell: cell.split(separator) if separator else [cell] for cell in cells.unique()}
        written = {part for each in parts.values() for part in each} - {"", "-1"}
        ids = {part: part if part in names else canonical(part) for part in written}
        are_names = ids.keys() <= set(names.values())
        if are_names and column == "prediction" and ids.keys() <= names.keys() and "label" in sheet:
            # Where digits name the classes, only the labels can show whether these are names or ids.
            labels = as_text(sheet.rows["label"])
            are_names = (cells.map(names) == labels).sum() <= (cells == labels).sum()
        if are_names or not all(each.isdecimal() or each in names for each in ids.values()):
            continue
        if strange := sorted(set(ids.values()) - names.keys()):
            raise InputError(
                f"{sheet.place(column=column)}: the id {strange[0]} is not among the {len(sheet.classes)} classes "
                f"that were named. Check {option('classes')}."
            )
        named = {
            cell: (separator or "").join(names.get(ids.get(part, ""), part) for part in each)
            for cell, each in parts.items()
        }
        sheet = sheet.with_columns({column: cells.map(named)})
        sheet = sheet.with_note(
            f"the ids in {sheet.reading.roles.get(column, column)!r} were given their class names"
        )
    return sheet
