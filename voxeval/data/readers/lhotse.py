"""Lhotse's manifests. Each supervision is a clip; a cut without any is one too."""

from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

from voxeval.columns.standard import CHANNEL_COLUMN
from voxeval.errors import InputError

Record = dict[str, Any]
_OF_A_SUPERVISION = {"recording_id", "start", "duration", "channel"}
_BOOKKEEPING = {"duration", "channel", "alignment", "custom"}


def is_lhotse(first: Record) -> bool:
    return (
        "supervisions" in first
        or "tracks" in first
        or "sources" in first
        or first.keys() >= _OF_A_SUPERVISION
    )


def lhotse_clips(
    file: Path, records: dict[int, Record], read: Callable[[Path], dict[int, Record]]
) -> Iterator[Record]:
    """``read`` gives the records of the recordings' manifest, which lies beside one of supervisions."""
    first = next(iter(records.values()))
    recordings: dict[str, Record] = {}
    if first.keys() >= _OF_A_SUPERVISION and "supervisions" not in first:
        beside = file.with_name(file.name.replace("supervisions", "recordings"))
        if beside == file or not beside.exists():
            raise InputError(
                f"{file} needs its recordings beside it, named alike. Add them, or give the cuts."
            )
        recordings = {each["id"]: each for each in read(beside).values()}
    for number, record in records.items():
        try:
            yield from _clips_of(record, recordings)
        except (KeyError, ValueError, TypeError):
            raise InputError(
                f"{file}, line {number}: this is not a plain stretch of one audio file. "
                "Save the cuts' audio as files, and give those cuts."
            ) from None


def _clips_of(record: Record, recordings: dict[str, Record]) -> Iterator[Record]:
    tracks = [track["cut"] for track in record.get("tracks", ()) if track["type"] != "PaddingCut"]
    record = tracks[0] if len(tracks) == 1 else record  # a padded cut
    if "sources" in record:
        yield {"id": record["id"], **_source(record, None)}
    elif recordings:
        yield _clip(
            record, recordings[record["recording_id"]], float(record["start"]), float(record["duration"])
        )
    else:
        start, duration = float(record["start"]), float(record["duration"])
        whole = {"id": record["id"], "start": 0, "duration": duration}
        for each in record["supervisions"] or [whole]:
            # A supervision's times are from the start of its cut, and may reach past the cut's ends.
            begin, end = (
                max(0.0, float(each["start"])),
                min(duration, float(each["start"]) + float(each["duration"])),
            )
            described = {**(record.get("custom") or {}), **each, "channel": record["channel"]}
            yield _clip(described, record["recording"], start + begin, end - begin)


def _clip(supervision: Record, recording: Record, start: float, duration: float) -> Record:
    fields = {name: value for name, value in supervision.items() if name not in _BOOKKEEPING}
    times = {"recording_id": recording["id"], "start": round(start, 8), "end": round(start + duration, 8)}
    return {
        **fields,
        **(supervision.get("custom") or {}),
        **_source(recording, supervision["channel"]),
        **times,
    }


def _source(recording: Record, channel: Any) -> Record:
    sources = [
        each for each in recording["sources"] if not isinstance(channel, str) or channel in each["channels"]
    ]
    if len(sources) != 1 or sources[0]["type"] != "file" or recording.get("transforms"):
        raise ValueError("it is a command, is in several files, or is transformed")
    channels = sources[0]["channels"]
    is_one_of_several = isinstance(channel, str) and len(channels) > 1
    return {
        "path": sources[0]["source"],
        **({CHANNEL_COLUMN: channels.index(channel)} if is_one_of_several else {}),
    }
