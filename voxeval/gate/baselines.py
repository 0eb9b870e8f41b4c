"""Baseline files: accepted predictions as JSON, one clip a line and sorted, so that a change reads as a diff."""

import json
import math
import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any

from voxeval.data.table import Table
from voxeval.errors import InputError
from voxeval.gate.history import HistoryEntry
from voxeval.gate.stored_models import StoredModel, clip_keys
from voxeval.metrics import Metric
from voxeval.metrics.resolving import as_metrics
from voxeval.scoring.scored import ScoredTable
from voxeval.scoring.voting import by_vote
from voxeval.stats.runs import mean_of
from voxeval.storage import check_output, marked, short_path, write_text

# Version 2 adds the column "run", 3 the key "logits", and 4 the keys "history" and "earlier".
BASELINE_FORMAT = 4
MARKER = "voxeval-baseline"
UPDATE = "pytest --voxeval-update"
ACCEPT = f"If the change is meant, accept it with '{UPDATE}'."

_encode = json.JSONEncoder(ensure_ascii=False).encode


class NoBaselineError(InputError):
    """The baseline is missing or damaged, so an update loses nothing."""


@dataclass
class Stored:
    """``scores`` are those of the ``latest`` model. The first of any ``earlier`` ones is the reference."""

    latest: StoredModel
    scores: dict[str, float]
    history: list[HistoryEntry]
    earlier: list[StoredModel] = field(default_factory=list)
    name: str = "the baseline"

    @classmethod
    def first(cls, runs: Sequence[ScoredTable], metrics: list[Metric], vote: str | None = None) -> "Stored":
        """Scores are kept only if a metric or a vote needs them."""
        voted = [by_vote(run, vote).scorer for run in runs]
        scores = {
            metric.name: round(mean_of([run.jackknife(metric) for run in voted]).value, 6)
            for metric in metrics
        }
        if undefined := [metric for metric, value in scores.items() if math.isnan(value)]:
            raise InputError(
                f"{undefined[0]} is undefined on these predictions, so they cannot be a baseline."
            )
        with_scores = bool(vote) or any(metric.needs_scores for metric in metrics)
        model = StoredModel.of([run.table for run in runs], clip_keys(runs[0].table), with_scores=with_scores)
        return cls(model, scores, [HistoryEntry.first(voted, metrics[0])])

    @cached_property
    def models(self) -> list[list[Table]]:
        """The runs of each model, the oldest first."""
        return [model.runs(self.name) for model in (*self.earlier, self.latest)]

    @property
    def runs(self) -> list[Table]:
        return self.models[-1]


def usual_metrics(runs: Sequence[ScoredTable]) -> list[Metric]:
    """Return the headline metric, and any metric of scores that every run allows."""
    first, *others = (run.scorer.watched_metrics() for run in runs)
    shared = (name for name in first if all(name in each for each in others))
    return as_metrics([runs[0].table.task.headline, *shared])


def write_baseline(file: Path, baseline: Stored) -> None:
    check_output(file, marked(MARKER))
    latest = baseline.latest
    members = {
        "format": _encode({MARKER: BASELINE_FORMAT}),
        "scores": _encode(baseline.scores),
        "history": _array(_encode(entry.model_dump(exclude_defaults=True)) for entry in baseline.history),
        **_model_members(latest),
    }
    if baseline.earlier:
        members["earlier"] = _array(_earlier_text(model, latest) for model in baseline.earlier)
    write_text(file, _object(members) + "\n")


def _model_members(model: StoredModel) -> dict[str, str]:
    logits = {"logits": "true"} if model.logits else {}
    return {**logits, "columns": _encode(model.columns), "rows": _array(map(_encode, model.rows))}


def _earlier_text(model: StoredModel, latest: StoredModel) -> str:
    """An earlier model is written as its differences from the latest, so that a small change stays a small diff."""
    changed, lacking = model.differences_from(latest)
    return _object(_model_members(model._replace(rows=changed)) | {"lacking": _array(map(_encode, lacking))})


def _array(items: Iterable[str]) -> str:
    return _indented("[", items, "]")


def _object(members: dict[str, str]) -> str:
    return _indented("{", (f'"{key}": {text}' for key, text in members.items()), "}")


def _indented(opening: str, items: Iterable[str], closing: str) -> str:
    body = ",\n".join(items).replace("\n", "\n ")
    return f"{opening}\n {body}\n{closing}" if body else opening + closing


def read_baseline(file: Path) -> Stored:
    if not file.exists():
        raise NoBaselineError(f"The baseline {file} does not exist. Write it with '{UPDATE}', and commit it.")
    return parsed_baseline(file.read_bytes(), str(file))


def parsed_baseline(text: bytes, name: str) -> Stored:
    try:
        content: dict[str, Any] = json.loads(text)
        if content["format"][MARKER] <= BASELINE_FORMAT:
            return _stored(content, name)
    except (ValueError, LookupError, TypeError, AttributeError) as error:
        if conflict := re.search(rb"(?m)^<{7} ", text):
            line = text.count(b"\n", 0, conflict.start()) + 1
            raise InputError(
                f"The baseline {name} has git's conflict markers, from line {line}, as two branches both updated it. "
                "Do not merge it by hand. Take the file of the branch that you will merge into, as with "
                f"'git checkout main -- {short_path(name)}'. Then run pytest on the merged model, and '{UPDATE}'."
            ) from None
        reason = str(error).partition("\n")[0]
        raise NoBaselineError(
            f"The baseline {name} is damaged ({reason}). Restore it, or write it anew with '{UPDATE}'."
        ) from None
    raise InputError(f"The baseline {name} comes from a newer voxeval. Upgrade to read it.")


def _stored(content: dict[str, Any], name: str) -> Stored:
    latest = _model(content)
    earlier = [_model(each).completed_from(latest, each["lacking"]) for each in content.get("earlier", [])]
    history = [HistoryEntry.model_validate(entry) for entry in content.get("history", [])]
    baseline = Stored(latest, content["scores"], history, earlier, name)
    n_clips = len(baseline.runs[0])  # which also shows any damage to the rows
    (metric, value), *_ = baseline.scores.items()
    baseline.history = history or [
        HistoryEntry(number=1, metric=metric, value=value, clips=n_clips, reference=True)
    ]
    return baseline


def _model(members: dict[str, Any]) -> StoredModel:
    return StoredModel(members["columns"], members["rows"], bool(members.get("logits")))
