"""The result of a check for leakage."""

from dataclasses import dataclass
from typing import Any, Literal, NamedTuple

from voxeval.findings import Finding, Result, errors_in
from voxeval.leakage.cost import Share
from voxeval.leakage.cues import Shortcuts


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

    @property
    def checked(self) -> tuple[str, ...]:
        return tuple(self.compared.names())

    @property
    def leaks(self) -> bool:
        return any(not finding.is_gap for finding in errors_in(self.findings))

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
