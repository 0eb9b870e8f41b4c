"""Tagging's section of a result: each tag's average precision."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any, NamedTuple

from voxeval.tasks.reliability import Bin
from voxeval.tasks.scorer import Breakdown, Grid

_SHOWN = 20


class TagScores(NamedTuple):
    average_precision: float
    support: int


@dataclass(frozen=True)
class TagBreakdown(Breakdown):
    """``per_tag`` has the best tag first."""

    per_tag: dict[str, TagScores]
    without_positives: list[str]
    reliability: Callable[[], list[Bin]]

    def details(self) -> Iterator[str | Grid]:
        rows = [
            [tag, f"{each.average_precision:.3f}", f"{each.support:,}"] for tag, each in self.per_tag.items()
        ]
        if len(rows) > _SHOWN:
            rows[_SHOWN // 2 : -_SHOWN // 2] = [[f"... {len(rows) - _SHOWN:,} more", "", ""]]
        yield Grid(["tag", "average precision", "clips"], rows)

    def to_dict(self) -> dict[str, Any]:
        per_tag = {tag: scores._asdict() for tag, scores in self.per_tag.items()}
        return {"per_tag": per_tag, "tags_without_positives": self.without_positives}
