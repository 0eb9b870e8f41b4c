"""A stress test as it is shown in a terminal."""

import math
from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

from rich.console import RenderableType

from voxeval.columns.group_names import group_words
from voxeval.report.terminal import checklist
from voxeval.report.text import finding_lines, grid, plain, prose
from voxeval.scoring.differences import shown_difference

if TYPE_CHECKING:
    from voxeval.probes.stress.results import StressTest


def stress_view(result: "StressTest") -> Iterator[RenderableType]:
    task = result.task
    yield checklist(result.checklist)
    groups = group_words(result.predictions, result.clean.n_groups)
    size = groups.with_rows(len(result.predictions), "clip", result.clean.n_groups)
    yield prose(f"{result.source}: {task.name}; {size}; {result.model} {result.method}", "bold")
    values = {name: each.to_dict() for name, each in result.conditions.items()}
    conditions = {name: result.conditions[name] for name in by_harm(values)}
    rows = (
        [
            name,
            share_text(each.unchanged),
            each.score,
            plain(drop_text(values[name], result.clean.value), "bold red" if each.is_worse else ""),
            "worse" if each.is_worse else "",
        ]
        for name, each in conditions.items()
    )
    yield grid(
        ["condition", "unchanged", task.headline, "drop", "verdict"],
        [["clean", "", result.clean, "", ""], *rows],
    )
    yield prose(f"Null model ({task.scoring.null_model}): {task.headline} {result.null_score:.3f}.")
    yield prose(f"A prediction is unchanged if {task.outputs.unchanged_if}. A drop above 0 is a worse score.")
    yield prose(
        f"Brackets hold 95% intervals over {groups.many}. 'worse' means that the drop is significant."
    )
    yield from finding_lines(result.findings)
    if any(each.is_worse for each in conditions.values()):
        yield prose("A drop is only a warning here. To fail on one, give a gate the key 'stress'.", "dim")


def by_harm(conditions: dict[str, dict[str, Any]]) -> dict[str, dict[str, Any]]:
    """Put the largest drop first, and of equal ones the most changed. An undefined score is the worst of all."""

    def harm(name: str) -> tuple[float, float]:
        drop = conditions[name]["drop"]["value"]
        return -math.inf if drop is None or math.isnan(drop) else -drop, conditions[name]["unchanged"]

    return {name: conditions[name] for name in sorted(conditions, key=harm)}


def share_text(share: float) -> str:
    """Only all of the clips are 100%.

    >>> share_text(0.99999), share_text(1)
    ('99.9%', '100.0%')
    """
    return f"{share if share == 1 else min(share, 0.999):.1%}"


def drop_text(condition: dict[str, Any], clean: float) -> str:
    """The condition comes as JSON values, where an undefined drop is None."""
    value, low, high = (condition["drop"][key] for key in ("value", "low", "high"))
    if value is None or math.isnan(value):
        return "undefined"
    shown = math.copysign(shown_difference(clean, condition["score"]["value"]), value)
    return f"{shown:+z.3f} [{low:+z.3f}, {high:+z.3f}]"
