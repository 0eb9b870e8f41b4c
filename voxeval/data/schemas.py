"""The table contracts, as pandera models. ``schemas/`` holds the same contracts as YAML."""

import numpy as np
import pandera.pandas as pa

from voxeval.tasks.base import SCORE_PREFIX

SPLIT_NAMES = {
    **dict.fromkeys(["train", "training"], "train"),
    **dict.fromkeys(["validation", "valid", "val", "dev", "devel"], "validation"),
    **dict.fromkeys(["test", "testing", "eval", "evaluation"], "test"),
}
SETTINGS_COLUMN = "feature_settings"
AUDIO_ID_COLUMN = "audio_id"  # equal for identical audio
AUDIO_GROUP_COLUMN = "audio_group"  # RUN:GROUP, where GROUP is equal for clips that come from one recording
SPLIT_GROUP_COLUMN = "split_group"  # equal for clips that a split kept together

_FILLED = {"min_value": 1}


class _Rows(pa.DataFrameModel):
    path: str | None = pa.Field(str_length=_FILLED, description="The audio file, relative to the table.")
    label: str = pa.Field(str_length=_FILLED, description="The true class.")
    speaker: str | None = pa.Field(nullable=True)
    recording: str | None = pa.Field(nullable=True, description="The recording that the clip was cut from.")
    start: float | None = pa.Field(ge=0, lt=np.inf, nullable=True, description="Seconds into the file.")
    end: float | None = pa.Field(gt=0, lt=np.inf, nullable=True, description="Seconds into the file.")
    split: str | None = pa.Field(str_length=_FILLED, description="train, validation or test.")
    fold: str | None = pa.Field(str_length=_FILLED, description="The fold in which the row is held out.")

    class Config:
        coerce = True


class Clips(_Rows):
    """One row for each audio clip."""

    path: str = pa.Field(str_length=_FILLED, description="The audio file, relative to the table.")


class Features(_Rows):
    """The columns of a clips table, and then finite numeric features."""

    feature: float | None = pa.Field(
        alias=r"^.+_\d+$",
        regex=True,
        gt=-np.inf,
        lt=np.inf,
        description="Every feature obeys this rule, whatever its name.",
    )


class Predictions(_Rows):
    """One row for each clip that a model was tested on."""

    prediction: str = pa.Field(str_length=_FILLED, description="The predicted class.")
    score: float | None = pa.Field(
        alias=f"^{SCORE_PREFIX}.+", regex=True, gt=-np.inf, lt=np.inf, description="Higher means more likely."
    )


MODELS: dict[str, type[pa.DataFrameModel]] = {
    "clips": Clips,
    "features": Features,
    "predictions": Predictions,
}
