"""The result of a check for leakage."""

import os
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Literal, NamedTuple

import numpy as np
import pandas as pd

from voxeval.data.readers.files import read_file
from voxeval.data.table import Table
from voxeval.data.writing import check_writable, write_table
from voxeval.errors import InputError
from voxeval.findings import Finding, Result, errors_in
from voxeval.leakage.cost import Share
from voxeval.leakage.crossings import straddling
from voxeval.leakage.cues import Shortcuts
from voxeval.leakage.links import Links
from voxeval.metrics.inputs import Array
from voxeval.storage import check_output

_PAIR_COLUMNS = ["kind", "a", "b", "strength", "crosses"]


class Compared(NamedTuple):
    """What the rows were compared by."""

    groups: tuple[str, ...]
    files: bool
    feature_rows: bool
    identical_audio: bool
    altered_audio: bool

    def names(self) -> list[str]:
        return [*self.groups, *(name.replace("_", " ") for name in self._fields[1:] if getattr(self, name))]


class Mixing(NamedTuple):
    """Whether the sides sound as if they share speakers or recordings.

    ``ratio`` is how often a clip's nearest neighbour is on another side, where 1 is as in a split by clip.
    ``tendency`` is how plainly the clips cluster, from 0 to 1.
    """

    verdict: Literal["mixed", "apart", "cannot tell"]
    ratio: float
    tendency: float


@dataclass(frozen=True)
class Leakage(Result):
    """What :func:`check_leakage` found.

    Attributes
    ----------
    sides : dict
        The number of clips on each side.
    compared : Compared
        What was compared; ``checked`` has the same in words.
    pairs : list of dict
        The clips that hold the same sound, those across the split first.
    findings : tuple of Finding
        ``leaks`` says whether any shows a leak.
    cost : dict
        Given predictions, the score on the ``leaked`` and on the ``clean`` held-out clips.
    shortcuts : Shortcuts or None
        Given labels, groups and audio, how well each cue alone tells the label.
    mixing : Mixing or None
        Without ids, what the sound says of the sides. Its ``verdict`` is "mixed", "apart" or "cannot tell".
    is_audio_complete : bool
        Whether every clip was searched for altered copies.
    """

    sides: dict[str, int]
    compared: Compared
    pairs: list[dict[str, Any]]
    findings: tuple[Finding, ...]
    cost: dict[str, Share]
    read_as: tuple[str, ...] = ()
    shortcuts: Shortcuts | None = None
    mixing: Mixing | None = None
    is_audio_complete: bool = False
    shared_groups: Callable[[], Iterable[pd.DataFrame]] = field(default=tuple, repr=False, compare=False)
    read_from: tuple[Path, ...] = ()

    @property
    def checked(self) -> tuple[str, ...]:
        return tuple(self.compared.names())

    @property
    def leaks(self) -> bool:
        return any(not finding.is_gap for finding in errors_in(self.findings))

    def _tables(self) -> dict[str, Callable[[], Any]]:
        return {"pairs": self._pair_rows}

    def _pair_rows(self) -> pd.DataFrame:
        same_sound = pd.DataFrame(self.pairs, columns=_PAIR_COLUMNS)
        parts = [each for each in (*self.shared_groups(), same_sound) if len(each)]
        return pd.concat(parts, ignore_index=True)[same_sound.columns] if parts else same_sound

    def to_dict(self) -> dict[str, Any]:
        return {
            "read_as": list(self.read_as),
            "sides": self.sides,
            "checked": list(self.checked),
            "pairs": self.pairs,
            "cost": {name: share.to_dict() for name, share in self.cost.items()},
            "shortcuts": self.shortcuts and self.shortcuts.to_dict(),
            "mixing": self.mixing and self.mixing._asdict(),
            "findings": [finding.to_dict() for finding in self.findings],
        }

    def save(self, file: str | os.PathLike[str]) -> None:
        """Write the pairs of clips that share a group or a sound, as ``to_frame`` gives them.

        Parameters
        ----------
        file : path
            A ``.csv``, ``.tsv`` or ``.parquet`` file. Only an earlier table of pairs is replaced.
        """
        check_pairs_file(Path(file), self.read_from)
        write_table(self.to_frame(), Path(file))


def check_pairs_file(file: Path, inputs: Iterable[Path] = ()) -> None:
    def is_ours(file: Path) -> bool:
        with suppress(InputError):
            return list(read_file(file, _PAIR_COLUMNS).rows.columns) == _PAIR_COLUMNS
        return False

    check_writable(file)
    check_output(file, is_ours, inputs=inputs)


def pairs_by_group(table: Table, links: Links, sides: Array) -> Iterator[pd.DataFrame]:
    """Pair each clip of a group that crosses the sides with one of the group's clips on another side."""
    names = np.array(table.clip_names, object)
    for column, codes in links.ids.items():
        shared = np.flatnonzero(straddling(codes, sides))
        by_group = pd.Series(sides[shared], shared).groupby(codes[shared])
        first, last = (by_group.transform(end).to_numpy(int) for end in ("idxmin", "idxmax"))
        is_later = sides[shared] != sides[first]
        a, b = np.where(is_later, first, shared), np.where(is_later, shared, last)
        pairs = {"kind": f"same-{column}", "a": names[a], "b": names[b], "strength": 1.0, "crosses": True}
        yield pd.DataFrame(pairs).drop_duplicates()
