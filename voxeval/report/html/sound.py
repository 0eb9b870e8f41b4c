"""Clips as data URIs, for a report that was asked to hold audio."""

import base64
import io
from collections.abc import Iterable
from typing import NamedTuple

import numpy as np
import soundfile

from voxeval.audio.decoding import Clip, decode_all
from voxeval.audio.gathering import Audio
from voxeval.errors import InputError

_RATE, _LONGEST_SECONDS = 24_000, 10

Stretch = tuple[str | None, float, float | None]  # a file, a start and an end


class Sound(NamedTuple):
    """One of the two is empty."""

    uri: str
    problem: str


def sounds_of(stretches: Iterable[Stretch]) -> dict[Stretch, Sound]:
    """Encode each stretch, or its first seconds."""
    sounds = dict.fromkeys(stretches, Sound("", "The table has no paths."))
    found = [(file, start, end) for file, start, end in sounds if file is not None]
    clips = [Clip(file, start, min(end or np.inf, start + _LONGEST_SECONDS)) for file, start, end in found]
    for index, audio in decode_all(clips, [_RATE]):
        sounds[found[index]] = Sound("", str(audio)) if isinstance(audio, InputError) else _encoded(audio)
    return sounds


def _encoded(audio: Audio) -> Sound:
    encoded = io.BytesIO()
    soundfile.write(encoded, np.clip(audio.at(_RATE), -1, 1), _RATE, format="MP3")
    return Sound(f"data:audio/mpeg;base64,{base64.b64encode(encoded.getvalue()).decode()}", "")
