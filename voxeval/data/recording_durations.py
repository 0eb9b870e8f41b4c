"""Give each recording its duration, from a table or from its audio."""

from dataclasses import replace

import numpy as np

from voxeval.columns.cells import as_numbers
from voxeval.columns.usual_names import plain_name, usual_column
from voxeval.data import event_lists
from voxeval.data.locating import sample_of, with_audio_found, with_tidy_paths
from voxeval.data.options import TableOptions
from voxeval.data.readers.sources import read_source
from voxeval.data.recording_names import places_among, with_recordings
from voxeval.data.table import Table
from voxeval.data.times import length_of
from voxeval.data.validation import meeting
from voxeval.errors import InputError, counted, listing, option
from voxeval.findings import Finding
from voxeval.metrics.timelines import END_SLACK


def with_durations(recordings: Table, options: TableOptions) -> Table:
    """A recording that only the table of durations names has no event. That table's other columns are kept."""
    from voxeval.tasks.events.schema import DURATION_LIST

    if "durations" not in options:
        recordings = with_audio_found(recordings, elsewhere="audio_dir" not in options)
        samples, rates = np.array([length_of(file) for file in recordings.files]).T
        return recordings.with_columns({"duration": np.where(samples > 0, samples / rates, np.nan)})
    table = read_source(options["durations"], ["duration"], separator=options.get("separator"))
    path, seconds = event_lists.path_column(table), usual_column(table.rows.columns, "duration")
    if (
        path is None
        or seconds is None
        or plain_name(seconds).endswith(("ms", "msec", "milliseconds", "sample", "samples"))
    ):
        raise InputError(
            f"{table.name} needs the columns 'filename' and 'duration', in seconds. Name them so."
        )
    table = with_tidy_paths(table.with_role("path", path))
    typed = table.with_columns({"duration": as_numbers(table.rows[seconds])})
    listed_rows = meeting(DURATION_LIST, typed, table.rows).rows.drop_duplicates(["path", "duration"])
    if (is_repeated := table.rows.index.isin(listed_rows.index[listed_rows["path"].duplicated()])).any():
        raise table.refusal("path", is_repeated, "has another duration in an earlier row", "Keep one.")
    rows = with_recordings(recordings.rows, listed_rows["path"])
    if (places := places_among(rows["path"], listed_rows["path"])).min() < 0:
        raise InputError(
            f"{table.name} has no duration for {listing(rows['path'][places < 0], 3)}. Add those rows."
        )
    added = (
        listed_rows.drop(columns=list({path, seconds, "path"} - {"duration"}))
        .iloc[places]
        .set_axis(rows.index)
    )
    rows = rows.combine_first(added)[list(dict.fromkeys([*rows.columns, *added.columns]))]
    joint = replace(
        recordings,
        rows=rows,
        non_features=tuple(rows.columns),
        read_from=(*recordings.read_from, *table.read_from),
    )
    _refuse_other_lengths(with_audio_found(joint, elsewhere="audio_dir" not in options), table.name)
    if len(rows) == len(recordings):
        return joint
    extra = rows["path"].iloc[len(recordings) :]
    message = (
        f"{counted(len(extra), 'recording')} of {table.name} with no row in {recordings.name} counted as having no "
        f"event: {listing(extra, 3)}."
    )
    remedy = "Remove any from the durations that was not annotated, or that the model was not run on."
    return joint.with_findings(
        [Finding("recordings-without-events", "warning", message, remedy, table.place())]
    )


def _refuse_other_lengths(recordings: Table, source: str) -> None:
    """Where the audio is at hand, a few files show whether the durations are its seconds."""
    some = sample_of(recordings)
    for file, stated in zip(some.files, some.rows["duration"], strict=True):
        samples, rate = length_of(file)
        if samples and not 0.5 < (stated + END_SLACK) / (samples / rate + END_SLACK) < 2:
            raise InputError(
                f"{source} gives {stated:,g} for {file}, which lasts {samples / rate:,.1f} s. Give the durations in "
                f"seconds, or leave {option('durations')} out to have them read from the audio."
            )
