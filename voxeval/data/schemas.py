"""The table contracts, as pandera schemas. ``schemas/`` holds the same contracts as YAML."""

import numpy as np
import pandera.pandas as pa

from voxeval.tasks.base import SCORE_PREFIX

SPLIT_NAMES = {
    **dict.fromkeys(["train", "training"], "train"),
    **dict.fromkeys(["validation", "valid", "val", "dev", "devel"], "validation"),
    **dict.fromkeys(["test", "testing", "eval", "evaluation"], "test"),
}
SETTINGS_COLUMN = "feature_settings"
FILE_COLUMN = "located_at"  # the file, where the path is only its name
CHANNEL_COLUMN = "channel_index"  # from 0; without it, the channels are mixed down
SOURCE_TIMES = ("source_start", "source_end")  # seconds into the recording that a clip was cut from
EMBEDDED_FOLDER = "embedded"  # in the cache: audio that was inside a table
AUDIO_ID_COLUMN = "audio_id"  # equal for identical audio
AUDIO_GROUP_COLUMN = "audio_group"  # RUN:GROUP, where GROUP is equal for clips that come from one recording
SPLIT_GROUP_COLUMN = "split_group"  # equal for clips that a split kept together


def _text(description: str, *, required: bool = False) -> pa.Column:
    return pa.Column(str, pa.Check.str_length(min_value=1), required=required, description=description)


def _optional(dtype: type, description: str | None, *checks: pa.Check) -> pa.Column:
    return pa.Column(dtype, list(checks), nullable=True, required=False, description=description)


def _finite(description: str) -> pa.Column:
    checks = [pa.Check.gt(-np.inf), pa.Check.lt(np.inf)]
    return pa.Column(float, checks, regex=True, required=False, description=description)


def _schema(name: str, description: str, columns: dict[str, pa.Column]) -> pa.DataFrameSchema:
    shared = {
        "path": _text(_PATH),
        "label": _text("The true class.", required=True),
        "speaker": _optional(str, None),
        "recording": _optional(str, "The recording that the clip was cut from."),
        "start": _optional(float, "Seconds into the file.", pa.Check.ge(0), pa.Check.lt(np.inf)),
        "end": _optional(float, "Seconds into the file.", pa.Check.gt(0), pa.Check.lt(np.inf)),
        "split": _text("train, validation or test."),
        "fold": _text("The fold in which the row is held out."),
    }
    return pa.DataFrameSchema(shared | columns, coerce=True, name=name, description=description)


_PATH = "The audio file, relative to the table."
_FEATURES = {r"^.+_\d+$": _finite("Every feature obeys this rule, whatever its name.")}
_OUTPUTS = {
    "prediction": _text("The predicted class.", required=True),
    f"^{SCORE_PREFIX}.+": _finite("Higher means more likely."),
}
SCHEMAS = {
    "clips": _schema("Clips", "One row for each audio clip.", {"path": _text(_PATH, required=True)}),
    "features": _schema(
        "Features", "The columns of a clips table, and then finite numeric features.", _FEATURES
    ),
    "predictions": _schema("Predictions", "One row for each clip that a model was tested on.", _OUTPUTS),
}
