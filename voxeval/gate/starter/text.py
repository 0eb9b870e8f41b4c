"""The text of a first ``voxeval.toml``."""

import json
import re
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from voxeval.errors import counted
from voxeval.gate.limits import Part
from voxeval.gate.starter.floors import overall_floors, rare_class_floors
from voxeval.metrics.registry import lookup
from voxeval.scoring.scored import ScoredTable

_COMMENTS = {
    "clips": "The table of the clips that were predicted.",
    "class_names": "The name of each class id.",
    "train": "The validation rows are checked against these for leakage.",
    "group": "Clips that share one of these are not independent, and must not be in training too.",
    "audio_dir": "The folder that the paths start from.",
    "audio_match": "The audio was not found, so copies of training clips are not "
    "detected. Set audio_dir, and remove this.",
    "min_support": "Each class that was trained on must have validation clips.",
    "reading": "How the tables were read today. A later table that would be read in another way fails.",
    "baseline": "Today's clips and predictions. To accept a change, run 'pytest --voxeval-update'.",
}
_SLICES = ("sex", "gender", "device", "accent", "language", "age_group")


def gate_lines(keys: Mapping[str, Any], runs: Sequence[ScoredTable], missing: Sequence[str]) -> Iterator[str]:
    """``missing`` names the keys that the gate needs, and that could not be found."""
    yield "# Plain pytest runs each rule below as a test. Paths are relative to this file.\n\n[gates.model]"
    for key, value in keys.items():
        if key in _COMMENTS:
            yield f"# {_COMMENTS[key]}"
        yield f"{key} = {_toml(value)}"
    if "train" in missing:
        yield '# train = "train.csv"  # needed to check for leakage'
    if "group" in missing:
        yield '# group = ["speaker"]  # needed: the column that says whose voice, or which recording, a clip is'
        yield '# pattern = "{speaker}_*"  # or read it from the file names'
        yield "# independent = true  # or declare that no two clips share a source"
        yield "# infer_groups = true  # or let groups that are inferred from the sound stand in for ids"
    table, scorers, floors = runs[0].table, [run.scorer for run in runs], overall_floors(runs)
    today = ", ".join(f"{name} {Part(scorers).interval(name).value:.3f}" for name in floors)
    kind = "min" if lookup(table.task.headline).higher_is_better else "max"
    if floors:
        yield f"\n# Limits that hold whatever the baseline becomes. Today: {today}."
        yield f"{kind} = {_toml(floors)}"
    else:
        yield "\n# No fixed limit was written: on these clips, any that spares an equal model would pass a guess too."
    for label, floor in rare_class_floors(runs).items():
        part = Part(scorers, label)
        yield f"\n# A rare class. Today: recall {part.interval('recall').value:.3f} on {counted(part.size, 'clip')}."
        yield f"[gates.model.classes.{_key(label)}]\nmin = {_toml({'recall': floor})}"
    if table.task.scoring.label_parts == "classes":
        metric = table.task.scoring.of_one_label
        yield '\n# [gates.model.classes."*"]  # each class, or name one'
        yield f"# min = {{ {metric} = 0.5 }}\n# min_support = 20"
    column = next((name for name in table.rows.columns if name.lower() in _SLICES), None)
    yield f"\n# [gates.model.slices.{_key(column or keys.get('group', ['speaker'])[0])}]"
    yield f"# {kind} = {_toml({table.task.headline: 0.5})}\n# max_gap = {_toml({table.task.headline: 0.15})}"


def _toml(value: Any) -> str:
    if isinstance(value, dict):
        return "{ " + ", ".join(f"{_key(key)} = {_toml(item)}" for key, item in value.items()) + " }"
    return json.dumps(value, ensure_ascii=False)


def _key(name: str) -> str:
    return name if re.fullmatch(r"[A-Za-z0-9_-]+", name) else _toml(name)
