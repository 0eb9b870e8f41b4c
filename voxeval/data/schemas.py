"""The table contracts. ``pandera_schemas`` makes schemas of them, and ``schemas/`` holds those as YAML."""

from typing import Literal, NamedTuple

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


class Rule(NamedTuple):
    """What one column must hold. ``kind`` is "filled" or any "text", a finite "number", or a "start" or "end" time."""

    kind: Literal["filled", "text", "number", "start", "end"]
    description: str | None = None
    required: bool = False
    is_pattern: bool = False

    @property
    def is_numeric(self) -> bool:
        return self.kind not in ("filled", "text")


class Contract(NamedTuple):
    name: str
    description: str
    columns: dict[str, Rule]


def _contract(name: str, description: str, columns: dict[str, Rule]) -> Contract:
    shared = {
        "path": Rule("filled", _PATH),
        "label": Rule("filled", "The true class.", required=True),
        "speaker": Rule("text"),
        "recording": Rule("text", "The recording that the clip was cut from."),
        "start": Rule("start", "Seconds into the file."),
        "end": Rule("end", "Seconds into the file."),
        "split": Rule("filled", "train, validation or test."),
        "fold": Rule("filled", "The fold in which the row is held out."),
    }
    return Contract(name, description, shared | columns)


_PATH = "The audio file, relative to the table."
_FEATURES = {
    r"^.+_\d+$": Rule("number", "Every feature obeys this rule, whatever its name.", is_pattern=True)
}
_SCORES = {f"^{SCORE_PREFIX}.+": Rule("number", "Higher means more likely.", is_pattern=True)}
_OUTPUTS = {"prediction": Rule("filled", "The predicted class.", required=True), **_SCORES}
_OF_DETECTION = {
    "label": Rule("filled", "One of two classes.", required=True),
    "prediction": Rule("filled", "The model's decision."),
    **_SCORES,
}
_OF_TAGGING = {
    "label": Rule("text", "The true tags, as in dog|rain. There may be none.", required=True),
    "prediction": Rule("text", "The predicted tags."),
    **_SCORES,
}
_OF_RATING = {
    "label": Rule("number", "The true rating.", required=True),
    "prediction": Rule("number", "The predicted rating.", required=True),
}
# One for each kind of table, and one for the predictions of each further task.
CONTRACTS = {
    "clips": _contract(
        "Clips", "One row for each audio clip.", {"path": Rule("filled", _PATH, required=True)}
    ),
    "features": _contract(
        "Features", "The columns of a clips table, and then finite numeric features.", _FEATURES
    ),
    "predictions": _contract("Predictions", "One row for each clip that a model was tested on.", _OUTPUTS),
    "detection": _contract("Detection", "The predictions of a detector.", _OF_DETECTION),
    "tagging": _contract("Tagging", "The predictions of a tagger.", _OF_TAGGING),
    "rating": _contract("Rating", "The predictions of a model of ratings.", _OF_RATING),
}
