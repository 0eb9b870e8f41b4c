"""Clips as data URIs, for a report that was asked to hold audio."""

import base64
import io
import re
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import soundfile

from voxeval.data.audio import decode
from voxeval.errors import InputError

_RATE, _LONGEST_SECONDS = 24_000, 10
_SEGMENT = re.compile(r"(.*) \(([\d.e+-]+) s to ([\d.e+-]+|inf) s\)", re.DOTALL)


class Sound(NamedTuple):
    """One of the two is empty."""

    uri: str
    problem: str


def sound_of(clip: str, stretch: Sequence[float] | None = None) -> Sound:
    """``clip`` is one of a table's ``clip_names``, and ``stretch`` the seconds of its file that matter."""
    segment = _SEGMENT.fullmatch(clip)
    file, start, end = (segment[1], float(segment[2]), float(segment[3])) if segment else (clip, 0.0, np.inf)
    if stretch:
        start, end = stretch
    try:
        samples = decode(file, [_RATE], start, min(end, start + _LONGEST_SECONDS)).at(_RATE)
    except (InputError, OSError) as error:
        return Sound("", str(error))
    encoded = io.BytesIO()
    soundfile.write(encoded, np.clip(samples, -1, 1), _RATE, format="MP3")
    return Sound(f"data:audio/mpeg;base64,{base64.b64encode(encoded.getvalue()).decode()}", "")
