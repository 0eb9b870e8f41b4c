"""What the options state of a table's labels and outputs, as a part of its reading."""

import re
from collections.abc import Mapping
from typing import Any, cast, get_args

from voxeval.columns.cells import canonical
from voxeval.columns.reading import ScoreKind
from voxeval.data.options import TableOptions, pairs_in
from voxeval.data.readers.separators import SEPARATORS
from voxeval.data.saved_settings import SavedSettings
from voxeval.data.table import Table
from voxeval.errors import InputError, option, refuse_unknown, unknown
from voxeval.findings import Finding, FindingsError
from voxeval.tasks.label_names import label_columns


def with_stated_reading(table: Table, options: TableOptions, saved: SavedSettings) -> Table:
    """Each part comes from an option, or else from the saved table, or else stays as it was loaded."""
    reading = table.reading
    if "scores" in options:  # nothing that was settled holds for other columns
        reading, saved = reading._replace(score_kind=None, scores=()), saved._replace(score_kind=None)
    if (kind := options.get("score_kind") or saved.score_kind or reading.score_kind) is not None:
        refuse_unknown("kind of score", [kind], get_args(ScoreKind))
    separator = options.get("tag_separator") or saved.tag_separator or reading.tag_separator
    if separator not in (None, *SEPARATORS.values()):
        refuse_unknown("separator of tags", [separator], SEPARATORS)
    return table.read_with(
        scores=reading.scores,
        score_kind=cast(ScoreKind, kind),
        tag_separator=separator and SEPARATORS.get(separator, separator),
        new_names=_new_names(options.get("map"), {**reading.new_names, **(saved.map or {})}),
    )


def _new_names(given: Any, earlier: Mapping[str, str]) -> dict[str, str]:
    given = {str(old): str(new) for old, new in given.items()} if isinstance(given, Mapping) else given
    pairs = {old.strip(): new.strip() for old, new in pairs_in(given, "map", "exc=hap").items()}
    names = {**{old: pairs.get(new, new) for old, new in earlier.items()}, **pairs}
    by_spelling = {canonical(old): new for old, new in names.items()}
    for new in names.values():
        if by_spelling.get(canonical(new), new) != new:
            raise InputError(
                f"{option('map')} gives {new!r} as a new name, and renames it too. Give each class its final name."
            )
    return names


def with_names_checked(table: Table, *, has_outputs: bool) -> Table:
    """A misspelt name would silently merge nothing. A model's own classes are not known before it has run."""
    cells = [table.rows[[name]].set_axis(["label"], axis=1) for name in label_columns(table)]
    names = {name for each in cells for name in table.task.target.names(each)}
    known = set(map(canonical, [*names, *table.classes.values()]))
    for old, new in table.reading.new_names.items():
        in_a_name = re.compile(rf"(?i)(^|[\W_]){re.escape(old)}($|[\W_])").search
        if (
            canonical(old) in known
            or any(map(in_a_name, table.own_columns))
            or (not has_outputs and new in names)
        ):
            continue
        message, remedy = unknown("class or tag", old, sorted(names)), f"Check {option('map')}."
        finding = Finding("nothing-to-map", "error", message, remedy, table.place(), {"name": old})
        if new not in names:
            raise FindingsError([finding])
        table = table.with_findings([finding])  # it may be merged already
    return table
