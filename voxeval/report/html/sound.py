"""Clips as data URIs, for a report that was asked to hold audio."""

import base64
import io
import os
from collections.abc import Iterable
from typing import NamedTuple

import numpy as np
import soundfile

from voxeval.audio.alterations.base import resampled
from voxeval.audio.decoding import Clip, decode_all
from voxeval.audio.gathering import NATIVE
from voxeval.audio.source import Samples
from voxeval.errors import InputError
from voxeval.probes.stress.results import StressTest

_RATE, _LONGEST_SECONDS = 24_000, 10

Stretch = tuple[str | None, float, float | None]  # a file, a start and an end


class EmbeddedAudio(NamedTuple):
    """One of the two is empty."""

    uri: str
    problem: str


def sounds_of(stretches: Iterable[Stretch]) -> dict[Stretch, EmbeddedAudio]:
    """Encode each stretch, or its first seconds."""
    sounds = dict.fromkeys(stretches, EmbeddedAudio("", "The table has no paths."))
    found = [(file, start, end) for file, start, end in sounds if file is not None]
    clips = [Clip(file, start, min(end or np.inf, start + _LONGEST_SECONDS)) for file, start, end in found]
    for index, audio in decode_all(clips, [_RATE]):
        sounds[found[index]] = (
            _unavailable(clips[index], audio) if isinstance(audio, InputError) else _encoded(audio.at(_RATE))
        )
    return sounds


def flipped_sounds(result: StressTest) -> dict[str, list[EmbeddedAudio]]:
    """Make each condition's flipped clip again, clean and altered, as the model heard it."""
    flips = {name: each.flip for name, each in result.conditions.items() if each.flip}
    names, sounds = list(flips), {}
    for index, audio in decode_all([flip.clip for flip in flips.values()], [NATIVE]):
        name = names[index]
        if isinstance(audio, InputError):
            sounds[name] = [_unavailable(flips[name].clip, audio)] * 2
            continue
        both = audio.at(NATIVE), result.conditions[name].condition.alteration.of(audio, result.seed)
        heads = [resampled(each[: _LONGEST_SECONDS * audio.rate], audio.rate, _RATE) for each in both]
        peak = max(1.0, *(float(np.abs(each).max()) for each in heads))  # one scale keeps a gain audible
        sounds[name] = [_encoded(each / peak) for each in heads]
    return sounds


def _unavailable(clip: Clip, error: InputError) -> EmbeddedAudio:
    return EmbeddedAudio("", str(error) if os.path.exists(clip.file) else "The file was not found.")


def _encoded(samples: Samples) -> EmbeddedAudio:
    encoded = io.BytesIO()
    soundfile.write(encoded, np.clip(samples, -1, 1), _RATE, format="MP3")
    return EmbeddedAudio(f"data:audio/mpeg;base64,{base64.b64encode(encoded.getvalue()).decode()}", "")
