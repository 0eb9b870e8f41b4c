"""Each task's own section of a result, as it is shown in a terminal."""

from collections.abc import Callable, Iterable, Iterator
from typing import TYPE_CHECKING, Any

from rich.console import RenderableType

from voxeval.report.text import grid, plain, prose

if TYPE_CHECKING:
    from voxeval.tasks.class_breakdown import ClassBreakdown
    from voxeval.tasks.detection import DetectionBreakdown
    from voxeval.tasks.rating import RatingBreakdown
    from voxeval.tasks.tag_scorer import TagBreakdown

_FULL_MATRIX = 16  # classes
_SHOWN = 20
_OPTIMISTIC = "These counts are optimistic: their threshold was chosen on the same rows."


def _classes(breakdown: "ClassBreakdown") -> Iterator[RenderableType]:
    rows = (
        [label, *(each.text(2) for each in scores[:3]), scores.support]
        for label, scores in breakdown.per_class.items()
    )
    yield grid(["class", "recall", "precision", "F1", "clips"], rows)
    yield _confusion(breakdown)


def _confusion(breakdown: "ClassBreakdown") -> RenderableType:
    labels = breakdown.confusion.labels
    if len(labels) > _FULL_MATRIX:
        return grid(
            ["true class", "most often mistaken for", "clips"], breakdown.scorer.confusions()[:_SHOWN], left=2
        )
    counts = breakdown.confusion.tolist()
    numbered = sum(len(label) + 2 for label in labels) + max(16, *map(len, labels)) > 76
    names = [f"{number} {label}" for number, label in enumerate(labels, 1)] if numbered else labels
    rows = (
        [
            name,
            *(
                plain(size, "bold" if at == row else "" if size else "dim")
                for at, size in enumerate(counts[row])
            ),
        ]
        for row, name in enumerate(names)
    )
    return grid(["true \\ predicted", *(range(1, len(labels) + 1) if numbered else labels)], rows)


def _detection(breakdown: "DetectionBreakdown") -> Iterator[RenderableType]:
    if breakdown.optimistic:
        yield prose(f"  {_OPTIMISTIC}")
    yield _confusion(breakdown)


def _tags(breakdown: "TagBreakdown") -> Iterator[RenderableType]:
    rows = [
        [tag, f"{each.average_precision:.3f}", f"{each.support:,}"] for tag, each in breakdown.per_tag.items()
    ]
    if len(rows) > _SHOWN:
        rows[_SHOWN // 2 : -_SHOWN // 2] = [[f"... {len(rows) - _SHOWN:,} more", "", ""]]
    yield grid(["tag", "average precision", "clips"], rows)


def _ratings(breakdown: "RatingBreakdown") -> Iterator[RenderableType]:
    yield prose(f"  {breakdown.calibration}\n")


def _positive_class(breakdown: "ClassBreakdown") -> Iterator[str]:
    if (label := breakdown.scorer.positive) is not None and (scores := breakdown.per_class.get(label)):
        yield f"For {label}, recall is {scores.recall} and precision is {scores.precision}."


def _decisions(breakdown: "DetectionBreakdown") -> Iterator[str]:
    yield from _positive_class(breakdown)
    if breakdown.optimistic:
        yield _OPTIMISTIC


# The sentences that follow a model's weaknesses in the short view.
BRIEFS: dict[str, Callable[[Any], Iterable[str]]] = {
    "classification": _positive_class,
    "detection": _decisions,
    "tagging": lambda _: (),
    "rating": lambda _: (),
}
SECTIONS: dict[str, Callable[[Any], Iterator[RenderableType]]] = {
    "classification": _classes,
    "detection": _detection,
    "tagging": _tags,
    "rating": _ratings,
}
