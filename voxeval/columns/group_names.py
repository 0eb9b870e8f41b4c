"""What messages and reports call a table's groups: the name of the user's own column, as in "10 speakers"."""

import re
from typing import TYPE_CHECKING, NamedTuple

from voxeval.columns.standard import INFERRED_GROUP_COLUMN
from voxeval.errors import counted

if TYPE_CHECKING:  # it loads pandas, which the command line's help does without
    from voxeval.columns.sheet import Sheet

_TAKES_AN_S = re.compile(r"[a-z_]{3,}[bcdegklmnprtw]")


class GroupWords(NamedTuple):
    """The names of one group and of several. Where ``are_rows``, each row is a group of its own."""

    one: str = "group"
    many: str = "groups"
    are_rows: bool = False

    def counted(self, n_groups: int) -> str:
        return counted(n_groups, self.one, self.many)

    def with_rows(self, n_rows: int, noun: str, n_groups: int) -> str:
        """Say how much data stands behind a score.

        >>> GroupWords("speaker", "speakers").with_rows(384, "clip", 16)
        '384 clips from 16 speakers'
        >>> GroupWords("independent clip", "independent clips", are_rows=True).with_rows(40, "clip", 40)
        '40 independent clips'
        """
        if self.are_rows:
            return counted(n_rows, f"independent {noun}")
        return f"{counted(n_rows, noun)} from {self.counted(n_groups)}"


PLAIN_GROUPS = GroupWords()


def own_name(table: "Sheet", column: str) -> str:
    """A column may have been given a standard name, such as ``speaker`` for ``actor``."""
    return table.reading.roles.get(column, column)


def group_words(table: "Sheet", n_groups: int) -> GroupWords:
    """Name one group, and several. Copies or a second column may have joined some of a column's values."""
    if not table.groups:
        one = f"independent {table.row_noun}"
        return GroupWords(one, f"{one}s", are_rows=True) if n_groups == len(table) else PLAIN_GROUPS
    if INFERRED_GROUP_COLUMN in table.groups:
        return GroupWords("inferred group", "inferred groups")
    names = " and ".join(own_name(table, column) for column in table.groups)
    if _TAKES_AN_S.fullmatch(names) and table.rows[table.groups[0]].nunique() == n_groups:
        return GroupWords(names, f"{names}s")
    return GroupWords(f"group by {names}", f"groups by {names}")


def counted_groups(table: "Sheet", n_groups: int) -> str:
    return group_words(table, n_groups).counted(n_groups)


def groups_in_words(table: "Sheet", n_groups: int) -> str:
    return group_words(table, n_groups).many
