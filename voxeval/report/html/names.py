"""What a page calls the user's columns, groups, models and files."""

import os
import re
from collections.abc import Iterable
from typing import TYPE_CHECKING

from voxeval.columns.standard import INFERRED_GROUP_COLUMN
from voxeval.errors import counted

if TYPE_CHECKING:
    from voxeval.data.table import Table
    from voxeval.scoring.results import Evaluation

_TAKES_AN_S = re.compile(r"[a-z_]{3,}[bcdegklmnprtw]")
_BETWEEN_CLIPS = " against "  # in the name of a trial


def own_name(table: "Table", column: str) -> str:
    """A column may have been given a standard name, such as ``speaker`` for ``actor``."""
    return table.reading.roles.get(column, column)


def group_words(table: "Table", n_groups: int) -> tuple[str, str]:
    """Name one group, and several. Copies or a second column may have joined some of a column's values."""
    if not table.groups:
        noun = table.task.rows.noun
        return (
            (f"independent {noun}", f"independent {noun}s") if n_groups == len(table) else ("group", "groups")
        )
    if INFERRED_GROUP_COLUMN in table.groups:
        return "inferred group", "inferred groups"
    names = " and ".join(own_name(table, column) for column in table.groups)
    if _TAKES_AN_S.fullmatch(names) and table.rows[table.groups[0]].nunique() == n_groups:
        return names, f"{names}s"
    return f"group by {names}", f"groups by {names}"


def counted_groups(table: "Table", n_groups: int) -> str:
    return counted(n_groups, *group_words(table, n_groups))


def groups_in_words(table: "Table", n_groups: int) -> str:
    return group_words(table, n_groups)[1]


def best_model(result: "Evaluation") -> str:
    """Stored predictions are named after their file, which would read as a model's name."""
    if result.settings.training is None:
        table = result.best.predictions
        files = [file.name for file in table.read_from if table.name.endswith(file.name)]
        is_one_file = files and len(result.models) == 1
        return f"The model behind {files[0] if is_one_file else table.name}"
    return result.leaderboard[0].model


def common_folder(names: Iterable[str]) -> str:
    """Find the folder that some clips or files share.

    >>> common_folder(["data/a/1.wav", "data/a2/1.wav against data/b/2.wav"]), common_folder(["a.wav"])
    ('data/', '')
    """
    files = [file for name in names for file in name.split(_BETWEEN_CLIPS)]
    start = os.path.commonprefix(files)  # noqa: RUF071 (the paths may be URLs, or of another system)
    return start[: start.rfind("/") + 1]


def without_folder(name: str, folder: str) -> str:
    return _BETWEEN_CLIPS.join(file.removeprefix(folder) for file in name.split(_BETWEEN_CLIPS))
