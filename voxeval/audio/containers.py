"""M4A, AAC, WebM, MP4 and other containers that libsndfile lacks, through PyAV."""

from collections.abc import Collection, Iterator
from typing import Any

import numpy as np

from voxeval.audio.decoding import Audio, Samples, gather, past_the_end
from voxeval.errors import InputError, require

# FFmpeg also knows playlists, which would have it open other files and addresses.
_OPTIONS = {"format_whitelist": "mov,aac,matroska,amr,asf", "protocol_whitelist": "file"}
_ADTS = (b"\xff\xf0", b"\xff\xf1", b"\xff\xf8", b"\xff\xf9")  # raw AAC
_SIGNATURES = (b"\x1a\x45\xdf\xa3", b"#!AMR", b"\x30\x26\xb2\x75", b"ID3", *_ADTS)
_SEEK_AFTER = 10.0  # seconds


def is_container(head: bytes) -> bool:
    return head[4:8] == b"ftyp" or head.startswith(_SIGNATURES)


def decode_container(file: str, rates: Collection[int], start: float, end: float) -> Audio:
    av = require("av", "av", "This format")
    try:
        with open(file, "rb") as raw, av.open(raw, container_options=_OPTIONS) as container:
            if not container.streams.audio:
                raise InputError("The file has no sound track. Remove it.")
            stream = container.streams.audio[0]
            audio = Audio(stream.codec_context.sample_rate, len(stream.codec_context.layout.channels))
            return gather(audio, _blocks(av, container, stream, audio, start, end), rates)
    except av.FFmpegError as error:
        raise InputError(
            f"The file cannot be decoded ({error.strerror}). Convert it to WAV or FLAC, or remove it."
        ) from None


def _blocks(
    av: Any, container: Any, stream: Any, audio: Audio, start: float, end: float
) -> Iterator[Samples]:
    to_floats = av.AudioResampler("fltp", stream.codec_context.layout, audio.rate)
    origin, position = stream.start_time or 0, None
    if start > _SEEK_AFTER:
        container.seek(origin + int((start - 1) / stream.time_base), stream=stream)
    first, last = round(start * audio.rate), np.rint(end * audio.rate)
    for frame in container.decode(stream):
        if position is None:
            position = (
                round((frame.pts - origin) * stream.time_base * audio.rate) if start > _SEEK_AFTER else 0
            )
        for converted in to_floats.resample(frame):
            block = converted.to_ndarray().T
            wanted = block[max(0, first - position) : int(min(len(block), max(0, last - position)))]
            position += len(block)
            if len(wanted):
                yield np.ascontiguousarray(wanted if audio.channels > 1 else wanted[:, 0])
        if position >= last:
            return
    seconds = (position or 0) / audio.rate
    if start and seconds <= start:
        raise past_the_end(start, seconds)
    # A raw AAC or AMR stream states no length, and FFmpeg's guess from the bit rate is rough.
    states_length = container.format.name not in ("aac", "amr") and stream.duration
    if states_length and seconds < stream.duration * stream.time_base - 0.5:
        audio.faults.add("truncated")
    elif seconds + 0.1 < end < np.inf:
        audio.faults.add("ends_early")
