"""Bring the times of segments, however they are named and counted, to ``start`` and ``end`` in seconds."""

import os
import re
from contextlib import suppress
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from voxeval.columns.cells import as_numbers, as_text
from voxeval.columns.reading import are_few
from voxeval.columns.standard import SOURCE_TIMES
from voxeval.columns.usual_names import plain_name, usual_column, usual_columns
from voxeval.data.columns import column_named
from voxeval.data.table import Table
from voxeval.errors import InputError, listing, option, refuse_unknown
from voxeval.metrics.inputs import Array

UNITS = ("seconds", "milliseconds", "samples", "source")
_CLOCK = r"\d+ days?|(\d+ days? )?\d+:\d\d(:\d\d)?([.,]\d+)?"
_USUAL_RATES = np.array([8000, 11025, 16000, 22050, 24000, 32000, 44100, 48000, 96000])
_RATE_NAMES = ("samplerate", "samplingrate", "sr")
_SLACK = 0.1  # seconds


def with_times(table: Table, start: str | None, end: str | None, unit: str | None) -> Table:
    """``start`` and ``end`` are the columns that the user named."""
    refuse_unknown("unit of times", [unit or "seconds"], UNITS)
    columns = _time_columns(table, start, end)
    if not columns:
        if unit is not None:
            raise InputError(
                f"{table.name} has no times. Name them with {option('start')} and {option('end')}."
            )
        return table
    times = {role: _seconds(table.rows[column]) for role, column in columns.items()}
    unread = {
        "start" if role == "start" else "end": table.rows[column].where(
            times[role].isna() & ~_is_blank(table.rows[column])
        )
        for role, column in columns.items()
        if times[role].isna().any()
    }
    if "duration" in times:  # in NeMo, a missing offset is 0, and a duration of 0 or none means the rest
        times["start"] = times["start"].fillna(0)
    stated_rates = _rates_by_duration(table, times)
    units = {role: unit or _unit_in_name(column) for role, column in columns.items()}
    usual = next(filter(None, units.values()), None) or (
        "samples" if stated_rates is not None else _unit_by_audio(table, columns, times)
    )
    seconds = {}
    for role, values in times.items():
        own = units[role] or usual
        if not (units[role] or stated_rates is not None) and own in ("samples", "milliseconds"):
            if role == "duration" and _are_many(values % 1 > 0):
                own = "seconds"
            elif role == "duration" or own == "samples":
                _refuse_few(
                    table, columns[role], values % 1 > 0, f"is a fraction, but the others are whole {own}"
                )
        rates = (_rates(table) if stated_rates is None else stated_rates) if own == "samples" else 1
        seconds[role] = values / (1000 if own == "milliseconds" else rates)
    unit = usual
    if (duration := seconds.pop("duration", None)) is not None:
        seconds["end"] = (seconds["start"] + duration.where(duration != 0)).round(9)
    role_columns = {
        "start" if role == "start" else "end": name
        for role, name in columns.items()
        if name != role or name == "duration"
    }
    table = replace(table, non_features=(*table.non_features, *columns.values()))
    table = table.read_with(roles={**table.reading.roles, **role_columns}, times=unit)
    if unit == "source":
        table = replace(table, rows=table.rows.drop(columns=["start", "end"], errors="ignore"))
        table = table.with_columns({f"source_{role}": values for role, values in seconds.items()})
        return table.with_note("the times are into the source recording, so clips are read whole")
    # A cell that cannot be read stays as it is, so that validation reports it with all other faults.
    kept = {
        role: cells.astype(object).where(cells.notna(), seconds[role])
        for role, cells in unread.items()
        if cells.notna().any()
    }
    table = table.with_columns(seconds | kept)
    return table if unit == "seconds" else table.with_note(f"the times are in {unit}")


def _time_columns(table: Table, start: str | None, end: str | None) -> dict[str, str]:
    """Name the column of the start, and that of the end or else of the duration."""

    def found(role: str) -> str | None:
        names = usual_columns(table.rows.columns, role)
        return next(
            (name for name in names if name in ("start", "end") or _holds_times(table.rows[name])), None
        )

    first, last = (
        column_named(table, start) if start else found("start"),
        column_named(table, end) if end else found("end"),
    )
    offset = found("offset")
    if first is None and (last or usual_column(table.rows.columns, "duration")):  # NeMo's may all be null
        first = offset
    elif last is None and offset != first and "onset" in (first or "").lower():
        last = offset
    columns = {"start": first, "end": last, "duration": found("duration") if first and not last else None}
    named = {role: name for role, name in columns.items() if name is not None}
    is_sure = len(named) == 2 or start or end or set(named.values()) <= {"start", "end"} or "path" in table
    return named if is_sure and not all(name in table for name in SOURCE_TIMES) else {}


def _seconds(column: "pd.Series[Any]") -> "pd.Series[float]":
    if column.dtype.kind == "m":
        return pd.to_timedelta(column).dt.total_seconds()
    numbers = as_numbers(column)
    if column.dtype.kind in "biuf" or not numbers.isna().any():
        return numbers.astype(np.float64)
    text = as_text(column)
    clock = (
        text[text.str.fullmatch(_CLOCK)]
        .str.replace(",", ".")
        .str.replace(r"^(\d+:[\d.]+)$", r"0:\1", regex=True)
    )
    return numbers.fillna(pd.to_timedelta(clock.astype(object), errors="coerce").dt.total_seconds())


def _is_blank(column: "pd.Series[Any]") -> "pd.Series[bool]":
    return column.isna() | column.astype(str).str.strip().isin(["", "NaT"])


def _holds_times(column: "pd.Series[Any]") -> bool:
    """A date, or a count of seconds since 1970, is no time in a file."""
    filled = column.iloc[:: max(1, len(column) // 200)]
    filled = filled[~_is_blank(filled)]
    return (
        len(filled) > 0 and filled.dtype.kind != "M" and bool(_seconds(filled).between(0, 1e9).mean() >= 0.5)
    )


def _unit_in_name(column: str) -> str | None:
    endings = {
        "(ms|msec|milliseconds)$": "milliseconds",
        "samples?$": "samples",
        "(sec|secs|seconds)$": "seconds",
    }
    return next((unit for ending, unit in endings.items() if re.search(ending, plain_name(column))), None)


def _are_many(marks: Any) -> bool:
    """Tell whether enough rows are marked to decide the unit of all."""
    count = int(marks.sum())
    return count > 0 and not (are_few(count, len(marks)) and 2 * count < len(marks))


def _refuse_few(table: Table, column: str, marks: Any, fault: str) -> None:
    if marks.any() and not _are_many(marks):
        rows = table.rows.index[marks]
        others = f" Do the same in the rows {listing(rows[1:])}." if len(rows) > 1 else ""
        raise InputError(f"{table.place(int(rows[0]), column)}: this time {fault}. Correct it.{others}")


def _rates_by_duration(table: Table, times: dict[str, "pd.Series[float]"]) -> Array | None:
    """Beside a duration in seconds, as in SpeechBrain, the times show themselves whether they count samples."""
    column = usual_column(table.rows.columns, "duration")
    if column is None or times.keys() != {"start", "end"}:
        return None
    durations = as_numbers(table.rows[column])
    rates = _usual_rates((times["end"] - times["start"]) / durations)
    misfits = rates.isna() & times["end"].notna() & durations.notna()
    if rates.isna().all() or _are_many(misfits):
        return None
    if "path" in table:  # SpeechBrain's chunks have the duration of their whole file, which may fit by chance
        step = max(1, len(table) // 20)
        frames, own = np.array([_exact_length(file) for file in table.files[::step]]).T
        of_files = _usual_rates(times["end"].groupby(table.rows["path"]).transform("max") / durations)
        are_whole = (np.abs(frames / own - durations[::step]) <= _SLACK) & (own > rates[::step])
        if _are_many(are_whole) or not (frames.any() or _are_many(~(of_files > rates))):
            return _rates(table)
    _refuse_few(table, column, misfits, "does not fit the row's start and end, which count samples")
    return rates.fillna(rates.mode()[0]).to_numpy()


def _usual_rates(measured: "pd.Series[float]") -> "pd.Series[float]":
    """Return the usual sample rate that each is, or NaN."""
    nearest = _USUAL_RATES[np.abs(np.nan_to_num(measured.to_numpy())[:, None] - _USUAL_RATES).argmin(axis=1)]
    return pd.Series(nearest, measured.index, float).where(np.abs(measured - nearest) <= 0.01 * nearest)


def _unit_by_audio(table: Table, columns: dict[str, str], times: dict[str, "pd.Series[float]"]) -> str:
    """Seconds into the file, unless they cannot be that."""
    if "slice_file_name" in table:
        return "source"  # UrbanSound8K
    start = times.get("start", pd.Series(0.0, table.rows.index)).fillna(0).to_numpy()
    end = times["end"].to_numpy() if "end" in times else start + times.get("duration", np.nan)
    step = max(1, len(table) // 40)
    rows = np.argsort(-np.nan_to_num(np.asarray(end)))[::step][:20]  # of the half that ends latest
    files = table.take(rows).files if "path" in table else []
    lengths = np.array([_exact_length(file) for file in files]).reshape(-1, 2)
    known = np.flatnonzero(lengths[:, 0] > 0)
    start, end, (frames, rates) = start[rows[known]], np.asarray(end)[rows[known]], lengths[known].T
    durations = frames / rates
    overruns = end > durations + _SLACK
    if not _are_many(overruns):
        return "seconds"
    spans_its_file = np.abs(end - start - durations) <= _SLACK + 0.02 * durations
    if not _are_many(overruns & ~spans_its_file) and not _are_many(table.rows["path"].duplicated()):
        return "source"
    if _are_many((start % 1 > 0) | (end % 1 > 0)) or not _are_many(end > 50 * durations):
        return "seconds"
    if not _are_many(end > frames + 1) and _are_many(end > 1000 * (durations + _SLACK)):
        return "samples"
    raise InputError(
        f"{table.name}: the times in {listing(map(repr, columns.values()))} run far past the ends of the files, so "
        f"they are not seconds. Say what they are: {option('times', 'samples')} or {option('times', 'milliseconds')}."
    )


def _exact_length(file: str) -> tuple[int, int]:
    """An MP3's header may only estimate it."""
    return (0, 1) if file.lower().endswith(".mp3") else length_of(file)


def length_of(file: str) -> tuple[int, int]:
    """Return the samples and the rate, as a file's header states them."""
    if os.path.isfile(file):
        import soundfile

        with suppress(soundfile.LibsndfileError), soundfile.SoundFile(file) as audio:
            return audio.frames, audio.samplerate
    return 0, 1


def _rates(table: Table) -> Array:
    if stated := [name for name in table.rows.columns if plain_name(name) in _RATE_NAMES]:
        return as_numbers(table.rows[stated[0]]).to_numpy()  # the audio may have been resampled since
    rates = {file: length_of(file) for file in set(table.files)} if "path" in table else {}
    if absent := [file for file, (frames, _) in rates.items() if not frames] if rates else ["the audio"]:
        raise InputError(
            f"{table.name}: times in samples need each file's sample rate, but {listing(absent, 2)} cannot be read. "
            f"Point {option('audio_dir')} at the audio, or add a column 'sample_rate'."
        )
    return np.array([rates[file][1] for file in table.files], np.float64)
