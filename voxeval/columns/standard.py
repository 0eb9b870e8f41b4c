"""The names that columns have once a table is read."""

from collections.abc import Iterable

TEXT_COLUMNS = ("path", "speaker", "recording", "session", "split", "fold")
STANDARD_COLUMNS = (*TEXT_COLUMNS, "label", "prediction", "start", "end")
SCORE_PREFIX = "score_"
SPLIT_NAMES = {
    **dict.fromkeys(["train", "training"], "train"),
    **dict.fromkeys(["validation", "valid", "val", "dev", "devel"], "validation"),
    **dict.fromkeys(["test", "testing", "eval", "evaluation"], "test"),
}
SETTINGS_COLUMN = "feature_settings"
TABLE_SETTINGS_COLUMN = (
    "table_settings"  # what the other columns of a saved table cannot show, such as its task
)
FRAMES_COLUMN = "frame_scores"  # all of a recording's, packed into one cell
TEST_COLUMN = "test"  # a trial's second clip
TEST_PREFIX = "test_"  # stands before what is known of that clip
OPTIMISTIC_COLUMN = "optimistic_threshold"  # there if the threshold was chosen on these very rows
NAMED_SPEAKER_COLUMN = (
    "speaker_in_name"  # as the file's name has it, if the table calls the speakers otherwise
)
FILE_COLUMN = "located_at"  # the file, where the path is only its name
CHANNEL_COLUMN = "channel_index"  # from 0; without it, the channels are mixed down
SOURCE_TIMES = ("source_start", "source_end")  # seconds into the recording that a clip was cut from
EMBEDDED_FOLDER = "embedded"  # in the cache: audio that was inside a table
AUDIO_ID_COLUMN = "audio_id"  # equal for identical audio
AUDIO_GROUP_COLUMN = "audio_group"  # RUN:GROUP, where GROUP is equal for clips that come from one recording
SPLIT_GROUP_COLUMN = "split_group"  # equal for clips that a split kept together
INFERRED_GROUP_COLUMN = "inferred_group"  # equal for clips that sound like one source; never a real id


def score_columns(names: Iterable[str]) -> list[str]:
    return [name for name in names if name.startswith(SCORE_PREFIX)]


def score_outputs(names: Iterable[str]) -> list[str]:
    """Name all that a model gives besides its prediction."""
    return [name for name in names if name.startswith(SCORE_PREFIX) or name == FRAMES_COLUMN]


def scored_labels(names: Iterable[str]) -> list[str]:
    """Name the classes or tags that have a score column, in the columns' order."""
    return [name.removeprefix(SCORE_PREFIX) for name in score_columns(names)]
