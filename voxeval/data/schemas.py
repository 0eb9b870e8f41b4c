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
INFERRED_GROUP_COLUMN = "inferred_group"  # equal for clips that sound like one source; never a real id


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
_SCORES = {f"^{SCORE_PREFIX}.+": _OUTPUTS[f"^{SCORE_PREFIX}.+"]}
_NUMBER_CHECKS = [pa.Check.gt(-np.inf), pa.Check.lt(np.inf)]
_OF_DETECTION = {
    "label": _text("One of two classes.", required=True),
    "prediction": _text("The model's decision."),
    **_SCORES,
}
_OF_TAGGING = {
    "label": pa.Column(str, nullable=True, description="The true tags, as in dog|rain. There may be none."),
    "prediction": _optional(str, "The predicted tags."),
    **_SCORES,
}
_OF_RATING = {
    "label": pa.Column(float, _NUMBER_CHECKS, description="The true rating."),
    "prediction": pa.Column(float, _NUMBER_CHECKS, description="The predicted rating."),
}
# One for each kind of table, and one for the predictions of each further task.
SCHEMAS = {
    "clips": _schema("Clips", "One row for each audio clip.", {"path": _text(_PATH, required=True)}),
    "features": _schema(
        "Features", "The columns of a clips table, and then finite numeric features.", _FEATURES
    ),
    "predictions": _schema("Predictions", "One row for each clip that a model was tested on.", _OUTPUTS),
    "detection": _schema("Detection", "The predictions of a detector.", _OF_DETECTION),
    "tagging": _schema("Tagging", "The predictions of a tagger.", _OF_TAGGING),
    "rating": _schema("Rating", "The predictions of a model of ratings.", _OF_RATING),
}
