"""The result of an evaluation, and the folder that it is saved to."""

import json
import os
import platform
import re
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import cached_property
from importlib.metadata import version
from pathlib import Path
from typing import TYPE_CHECKING, Any

from xxhash import xxh3_64_hexdigest

from voxeval.columns.group_names import group_words, own_name
from voxeval.data.table import Table
from voxeval.findings import Finding, Result, accepting
from voxeval.leakage.cues import Shortcuts
from voxeval.metrics.resolving import MetricLike, as_metrics
from voxeval.scoring import frames
from voxeval.scoring.checklist import Check, Separation, checklist_of
from voxeval.scoring.leaderboard import Rank, leaderboard
from voxeval.scoring.raters import RaterAgreement, agreement_of
from voxeval.scoring.scorecard import Scorecard
from voxeval.scoring.settings import Settings
from voxeval.scoring.slices import Bands, Gap, Slice, gap_between, slice_names
from voxeval.storage import check_output, json_text, marked, write_text
from voxeval.tasks.task import Task

if TYPE_CHECKING:
    from voxeval.models.importance import Importance
    from voxeval.scoring.projection import Projections

RESULT_FORMAT = 1
RESULT_FILE, FOLDS_FILE = "result.json", "folds.csv"
_MARKER = "voxeval-result"
_LIBRARIES = ("voxeval", "numpy", "scipy", "pandas", "scikit-learn", "soundfile", "soxr")


@dataclass(frozen=True)
class Evaluation(Result):
    """Scores by model, with what stands behind them.

    Attributes
    ----------
    source : str
        The name of the data.
    models : dict
        A :class:`Scorecard` for each model, by name. ``leaderboard`` ranks them.
    findings : tuple of Finding
    settings : Settings
    slices : dict
        For each column that was asked for, the best model's :class:`Slice` of each value.
    folds : Table or None
        The clips, with each one's fold.
    features : Table or None
        The feature table that the models learnt from.
    importance : dict
        An :class:`Importance` for each model, if that was asked for.
    shortcuts : Shortcuts or None
        How well each cue that should not matter tells the label, beside the best model.
    higher_is_better : dict
        Which way each metric of the slices runs.
    raters : RaterAgreement or None
        How well the raters agree, if the labels came from several and no vote was taken.
    """

    source: str
    models: dict[str, Scorecard]
    findings: tuple[Finding, ...]
    settings: Settings
    slices: dict[str, dict[str, Slice]] = field(default_factory=dict)
    folds: Table | None = None
    features: Table | None = None
    importance: dict[str, "Importance"] = field(default_factory=dict)
    read_as: tuple[str, ...] = ()
    shortcuts: Shortcuts | None = None
    higher_is_better: dict[str, bool] = field(default_factory=dict)
    raters: RaterAgreement | None = None

    @property
    def task(self) -> Task:
        return next(iter(self.models.values())).predictions.task

    @cached_property
    def leaderboard(self) -> list[Rank]:
        return leaderboard(self.models, self.task.headline)

    @property
    def best(self) -> Scorecard:
        return self.models[self.leaderboard[0].model]

    @property
    def n_clips(self) -> int:
        return len(self.best.predictions)

    @property
    def n_groups(self) -> int:
        return self.best.headline.n_groups

    @property
    def null_score(self) -> float:
        """The null model's headline metric."""
        return self.best.versus_null.null

    @property
    def checklist(self) -> list[Check]:
        """What was checked, what was found, and what was not checked."""
        training, separation = self.settings.training, None
        if training is not None and self.leaderboard[0].model not in training.pretrained:
            columns = tuple(own_name(self.best.predictions, column) for column in self.settings.groups)
            separation = Separation(columns, self.n_groups, training.audio_match, self.settings.is_estimate)
        groups = group_words(self.best.predictions, self.n_groups)
        return checklist_of(self.findings, separation, self.shortcuts, self.best.null_test, groups)

    @property
    def slice_columns(self) -> list[str]:
        """The columns that were asked for as slices, and then the group columns that can be scored."""
        table, groups = self.best.predictions, list(self.settings.groups)
        if not table.label_names:  # nothing can agree with a rating that never varies
            groups = [
                name
                for name in groups
                if name not in table or table.rows.groupby(name)["label"].nunique().max() > 1
            ]
        return list(dict.fromkeys([*self.slices, *groups]))

    def with_raters(self) -> "Evaluation":
        table = self.best.predictions
        if self.settings.vote or (raters := agreement_of(table, self.best.scorer.groups)) is None:
            return self
        return replace(
            self, raters=raters, findings=accepting([*self.findings, *raters.findings(table)], table.accepted)
        )

    @cached_property
    def projections(self) -> "Projections":
        """Flat pictures of the features. They take a second or two, so they are made once, when first needed."""
        from voxeval.scoring.projection import Projections

        return Projections(self.features, self.settings.training.seed if self.settings.training else 0)

    def sliced(
        self, columns: Sequence[str], metrics: Sequence[MetricLike] = (), bands: Bands | None = None
    ) -> "Evaluation":
        bands = bands or {}
        asked, columns = as_metrics(metrics), slice_names(self.best.predictions, columns, bands)
        cards = {name: replace(card, bands=bands) for name, card in self.models.items()}
        slices = {
            column: cards[self.leaderboard[0].model].slices(column, asked=asked)[0] for column in columns
        }
        directions = {each.name: each.higher_is_better for each in as_metrics([self.task.headline, *asked])}
        return replace(self, models=cards, slices=slices, higher_is_better=directions) if columns else self

    def gaps(self, column: str) -> dict[str, Gap]:
        """For each metric of a column's slices, how far the best is from the worst."""
        parts = self.slices[column]
        by_metric = {
            metric: {name: part.scores[metric] for name, part in parts.items()}
            for metric in next(iter(parts.values())).scores
        }
        gaps = {
            metric: gap_between(scores, self.higher_is_better[metric]) for metric, scores in by_metric.items()
        }
        return {metric: gap for metric, gap in gaps.items() if gap}

    def _tables(self) -> dict[str, Callable[[], Any]]:
        return {
            "metrics": lambda: frames.metric_rows({name: card.metrics for name, card in self.models.items()}),
            "slices": lambda: frames.slice_rows({self.leaderboard[0].model: self.slices}),
            "classes": lambda: frames.class_rows(self.models),
            "groups": lambda: frames.group_rows(self.models),
            "pairs": lambda: frames.pair_rows(self.findings),
        }

    def to_dict(self) -> dict[str, Any]:
        return {
            "format": {_MARKER: RESULT_FORMAT},
            "source": self.source,
            "read_as": list(self.read_as),
            "task": self.task.name,
            "checklist": [check._asdict() for check in self.checklist],
            "n_clips": self.n_clips,
            "n_groups": self.n_groups,
            f"null_{self.task.headline}": self.null_score,
            "models": {name: card.to_dict() for name, card in self.models.items()},
            "leaderboard": [rank.to_dict() for rank in self.leaderboard],
            "importance": {name: each.to_dict() for name, each in self.importance.items()},
            "shortcuts": self.shortcuts and self.shortcuts.to_dict(),
            **({"raters": self.raters.to_dict()} if self.raters else {}),
            "slices": {
                column: {name: each.to_dict() for name, each in parts.items()}
                for column, parts in self.slices.items()
            },
            "slice_gaps": {
                column: {name: gap.to_dict() for name, gap in self.gaps(column).items()}
                for column in self.slices
            },
            "findings": [finding.to_dict() for finding in self.findings],
            "settings": self.settings.to_dict(),
            "versions": {"python": platform.python_version(), **{name: version(name) for name in _LIBRARIES}},
        }

    def save(self, folder: str | os.PathLike[str]) -> None:
        """Write ``result.json``, each model's predictions and the folds.

        Parameters
        ----------
        folder : path
            An earlier result there is replaced; any other file, or this result's own input, never is.
        """
        folder, files = Path(folder), predictions_files(self.models)
        tables = {files[name]: card.predictions for name, card in self.models.items()}
        if self.folds is not None:
            tables[FOLDS_FILE] = self.folds
        inputs = [file for card in self.models.values() for file in card.predictions.read_from]
        save_result(folder, {**self.to_dict(), "predictions": files}, tables, inputs)


def save_result(
    folder: Path, document: dict[str, Any], tables: dict[str, Table], inputs: Sequence[Path]
) -> None:
    earlier = check_result_folder(folder, tables, inputs)
    others = {name: checksum for name, checksum in earlier.items() if name not in tables}
    listed = {
        "format": {_MARKER: RESULT_FORMAT, **document["format"]},
        "files": sorted({*tables, *earlier}),
        "checksums": others,
    }
    # Until its last file is written, the folder says that it holds no result, and whose the files are.
    write_text(folder / RESULT_FILE, json_text({**listed, "complete": False}))
    for name, table in tables.items():
        table.save(folder / name)
    listed["checksums"] = others | {name: _checksum(folder / name) for name in tables}
    whole = {**document, **listed, "complete": True, "written": list(tables)}
    write_text(folder / RESULT_FILE, json_text(whole))


def predictions_files(models: Iterable[str]) -> dict[str, str]:
    """Name each model's file. Names that a file system would take for one are numbered."""
    files: dict[str, str] = {}
    for model in models:
        stem = f"predictions-{re.sub(r'[^A-Za-z0-9_.=+-]+', '-', model).strip('-')[:200]}"
        taken = {file.casefold() for file in files.values()}
        files[model] = f"{stem}~{len(files) + 1}.csv" if f"{stem}.csv".casefold() in taken else f"{stem}.csv"
    return files


def check_result_folder(folder: Path, names: Iterable[str], inputs: Sequence[Path]) -> dict[str, str | None]:
    """Make sure that these files can be written. Return those that an earlier result wrote, with any checksum."""
    check_output(folder / RESULT_FILE, marked(_MARKER), inputs=inputs)
    earlier: dict[str, str | None] = {}
    with suppress(OSError, ValueError, KeyError):
        stored = json.loads((folder / RESULT_FILE).read_bytes())
        earlier = dict.fromkeys(stored["files"]) | stored.get("checksums", {})

    def is_unchanged(file: Path) -> bool:
        return file.name in earlier and earlier[file.name] in (None, _checksum(file))

    for name in names:
        check_output(folder / name, is_unchanged, inputs=inputs)
    return earlier


def _checksum(file: Path) -> str:
    return xxh3_64_hexdigest(file.read_bytes().replace(b"\r\n", b"\n"))  # Git may change the line endings
