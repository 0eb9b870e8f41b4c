"""What a page calls the user's models and files."""

import os
from collections.abc import Iterable
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from voxeval.scoring.results import Evaluation

_BETWEEN_CLIPS = " against "  # in the name of a trial


def best_model(result: "Evaluation") -> str:
    """Stored predictions are named after their file, which would read as a model's name."""
    if result.settings.training is None:
        table = result.best.predictions
        files = [file.name for file in table.read_from if table.name.endswith(file.name)]
        is_one_file = files and len(result.models) == 1
        return f"The model behind {files[0] if is_one_file else table.name}"
    return result.leaderboard[0].model


def common_folder(names: Iterable[str]) -> str:
    """Find the folder that some clips or files share.

    >>> common_folder(["data/a/1.wav", "data/a2/1.wav against data/b/2.wav"]), common_folder(["a.wav"])
    ('data/', '')
    """
    files = [file for name in names for file in name.split(_BETWEEN_CLIPS)]
    start = os.path.commonprefix(files)  # noqa: RUF071 (the paths may be URLs, or of another system)
    return start[: start.rfind("/") + 1]


def without_folder(name: str, folder: str) -> str:
    return _BETWEEN_CLIPS.join(file.removeprefix(folder) for file in name.split(_BETWEEN_CLIPS))
