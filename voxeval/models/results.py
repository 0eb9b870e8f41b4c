"""The result of an evaluation, and the folder that it is saved to."""

import json
import os
import platform
import re
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from importlib.metadata import version
from pathlib import Path
from typing import TYPE_CHECKING, Any

from voxeval.data.table import Table
from voxeval.errors import InputError, listing
from voxeval.findings import Finding, Shown
from voxeval.models.leaderboard import Rank, leaderboard
from voxeval.models.scoring import Scorecard
from voxeval.models.slices import Slice
from voxeval.stats import Comparison
from voxeval.storage import json_text, write_text

if TYPE_CHECKING:
    from voxeval.models.importance import Importance

RESULT_FORMAT = 1
RESULT_FILE = "result.json"
_LIBRARIES = ("voxeval", "numpy", "scipy", "pandas", "scikit-learn", "librosa", "soundfile", "soxr")


@dataclass(frozen=True)
class Evaluation(Shown):
    """Scores by model, with what stands behind them. ``folds`` is the clips table with each row's fold."""

    source: str
    models: dict[str, Scorecard]
    findings: tuple[Finding, ...]
    settings: dict[str, Any] = field(default_factory=dict)
    folds: Table | None = None
    slices: dict[str, dict[str, Slice]] = field(default_factory=dict)
    features: Table | None = None
    importance: dict[str, "Importance"] = field(default_factory=dict)

    @cached_property
    def leaderboard(self) -> list[Rank]:
        return leaderboard(self.models)

    @property
    def _any(self) -> Scorecard:
        return next(iter(self.models.values()))

    @property
    def n_clips(self) -> int:
        return len(self._any.predictions)

    @property
    def n_groups(self) -> int:
        return self._any.scorer.counts.n_groups

    @property
    def null_accuracy(self) -> float:
        return self._any.scorer.null_accuracy

    def to_dict(self) -> dict[str, Any]:
        return {
            "format": {"voxeval-result": RESULT_FORMAT},
            "source": self.source,
            "n_clips": self.n_clips,
            "n_groups": self.n_groups,
            "null_accuracy": self.null_accuracy,
            "models": {name: card.to_dict() for name, card in self.models.items()},
            "leaderboard": [rank.to_dict() for rank in self.leaderboard],
            "importance": {name: each.to_dict() for name, each in self.importance.items()},
            "slices": {
                column: {name: each.to_dict() for name, each in parts.items()}
                for column, parts in self.slices.items()
            },
            "findings": [finding.to_dict() for finding in self.findings],
            "settings": self.settings,
            "versions": {"python": platform.python_version(), **{name: version(name) for name in _LIBRARIES}},
        }

    def save(self, folder: str | os.PathLike[str]) -> None:
        """Write ``result.json``, each model's predictions and the folds. Others' files are never replaced."""
        folder = Path(folder)
        tables = {predictions_file(name): card.predictions for name, card in self.models.items()}
        if self.folds is not None:
            tables["folds.csv"] = self.folds
        earlier = claim(folder, tables)
        listed = {"format": {"voxeval-result": RESULT_FORMAT}, "files": sorted({*tables, *earlier})}
        # Until its last file is written, the folder says that it holds no result, and whose the files are.
        write_text(folder / RESULT_FILE, json_text({**listed, "complete": False}))
        for name, table in tables.items():
            table.save(folder / name)
        write_text(
            folder / RESULT_FILE,
            json_text({**self.to_dict(), **listed, "complete": True, "written": list(tables)}),
        )


def predictions_file(model: str) -> str:
    return f"predictions-{re.sub(r'[^A-Za-z0-9_.=-]+', '-', model).strip('-')[:200]}.csv"


def claim(folder: Path, names: Iterable[str]) -> list[str]:
    """Make sure that these files can be written, and return those that an earlier result wrote."""
    if folder.exists() and not folder.is_dir():
        raise InputError(f"{folder} is a file. Give a folder for the results.")
    try:
        earlier = json.loads((folder / RESULT_FILE).read_bytes())
        ours = [RESULT_FILE, *earlier["files"]] if "voxeval-result" in earlier["format"] else []
    except (OSError, ValueError, KeyError, TypeError):
        ours = []
    if theirs := [name for name in (RESULT_FILE, *names) if name not in ours and (folder / name).exists()]:
        raise InputError(
            f"{folder} already holds {listing(theirs)}, which voxeval did not write. Give another folder."
        )
    return ours[1:]


def null_findings(tests: Mapping[str, Comparison]) -> Iterator[Finding]:
    for name, test in tests.items():
        if not test.low > 0:
            message = (
                f"{name} is not shown to beat always guessing the most frequent class: "
                f"accuracy {test.a:.3f} against {test.b:.3f}, difference {test}."
            )
            remedy = (
                "More groups would settle it."
                if test.difference > 0
                else "Check the labels and the features."
            )
            yield Finding("no-better-than-null", "warning", message, remedy, evidence=test.to_dict())
