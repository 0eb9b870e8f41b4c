"""Clips as data URIs, for a report that was asked to hold audio."""

import base64
import io
from typing import NamedTuple

import numpy as np
import soundfile

from voxeval.audio.decoding import decode
from voxeval.errors import InputError

_RATE, _LONGEST_SECONDS = 24_000, 10


class Sound(NamedTuple):
    """One of the two is empty."""

    uri: str
    problem: str


def sound_of(file: str | None, start: float, end: float | None) -> Sound:
    """Encode these seconds of a file, or the first of them."""
    if file is None:
        return Sound("", "The table has no paths.")
    try:
        samples = decode(file, [_RATE], start, min(end or np.inf, start + _LONGEST_SECONDS)).at(_RATE)
    except (InputError, OSError) as error:
        return Sound("", str(error))
    encoded = io.BytesIO()
    soundfile.write(encoded, np.clip(samples, -1, 1), _RATE, format="MP3")
    return Sound(f"data:audio/mpeg;base64,{base64.b64encode(encoded.getvalue()).decode()}", "")
