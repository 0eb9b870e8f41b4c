"""A small seeded corpus of synthetic voices, for the demo and the tests.

Each speaker has a pitch, a vocal tract length and an accent of their own. A model that has heard a
speaker therefore does better on them than on a stranger, just as with real voices.
"""

import shutil
from pathlib import Path
from typing import NamedTuple

import numpy as np
import soundfile

from voxeval.audio.source import Samples
from voxeval.metrics.inputs import Floats

RATE = 16_000
PATTERN = "{label}/{speaker}_{take}"
_FORMANTS = {
    "ah": (750, 1200, 2600),
    "eh": (560, 1750, 2550),
    "ih": (410, 1950, 2650),
    "oh": (520, 950, 2500),
}


class Voice(NamedTuple):
    pitch: float
    formants: dict[str, Floats]

    @classmethod
    def draw(cls, rng: np.random.Generator) -> "Voice":
        tract = rng.uniform(0.85, 1.2)
        accent = {
            vowel: np.multiply(peaks, tract * rng.lognormal(0, 0.11, 3)) for vowel, peaks in _FORMANTS.items()
        }
        return cls(rng.uniform(95, 150) * tract**2, accent)

    def say(self, vowel: str, rng: np.random.Generator, seconds: float = 0.6) -> Samples:
        """Return one take: pulses at a wandering pitch, with breath, shaped by the vowel's formants."""
        length = round(seconds * rng.uniform(0.85, 1.15) * RATE)
        steps = np.linspace(0, 1, length)

        def wander(knots: int, depth: float) -> Floats:
            return np.exp(np.interp(steps, np.linspace(0, 1, knots), rng.normal(0, depth, knots)))

        pitch = self.pitch * wander(4, 0.08) * wander(round(seconds * 60), 0.04)
        source = np.diff(np.floor(pitch.cumsum() / RATE), prepend=0) + rng.normal(0, 0.04, length)
        hertz = np.fft.rfftfreq(length, 1 / RATE)[:, None]
        peaks = self.formants[vowel] * rng.lognormal(0, 0.03, 3)
        tract = (1 / (1 + 1j * (hertz - peaks) / 70)) @ [1, 0.6, 0.3]
        loudness = np.sin(np.pi * steps) ** 0.5 * wander(round(seconds * 12) + 2, 0.4)
        sound = np.fft.irfft(np.fft.rfft(source) * tract, length) * loudness
        take: Samples = (0.5 * sound / np.abs(sound).max() + rng.normal(0, 0.002, length)).astype(np.float32)
        return take


def write_hummed_corpus(folder: Path, *, speakers: int = 8, takes: int = 8, seed: int = 0) -> None:
    """Write ``healthy`` and ``ill`` clips whose labels are coin flips. Only a faint mains hum tells them apart."""
    rng = np.random.default_rng(seed)
    for speaker in range(1, speakers + 1):
        voice = Voice.draw(rng)
        for take in range(1, takes + 1):
            label, sound = rng.choice(["healthy", "ill"]), voice.say("ah", rng)
            if label == "ill":
                sound += 0.02 * np.sin(2 * np.pi * (50 * np.arange(len(sound)) / RATE + rng.random()))
            (folder / label).mkdir(parents=True, exist_ok=True)
            soundfile.write(folder / label / f"voice{speaker:02}_{take}.wav", sound, RATE)


def write_corpus(folder: Path, *, speakers: int = 16, takes: int = 6, seed: int = 0) -> None:
    """Write ``vowel/speaker_take.wav`` for four vowels."""
    rng = np.random.default_rng(seed)
    for speaker in range(1, speakers + 1):
        voice = Voice.draw(rng)
        for vowel in _FORMANTS:
            (folder / vowel).mkdir(parents=True, exist_ok=True)
            for take in range(1, takes + 1):
                soundfile.write(folder / vowel / f"voice{speaker:02}_{take}.wav", voice.say(vowel, rng), RATE)


def write_untidy_copy(corpus: Path, folder: Path) -> None:
    """Copy what :func:`write_corpus` wrote, with two clips under a wrong vowel and one that is clipped."""
    shutil.copytree(corpus, folder)
    for speaker, true, wrong in ((2, "oh", "eh"), (3, "ih", "oh")):
        (folder / true / f"voice{speaker:02}_1.wav").rename(folder / wrong / f"voice{speaker:02}_0.wav")
    loud = folder / "eh" / "voice04_1.wav"
    soundfile.write(loud, np.clip(4 * soundfile.read(loud)[0], -1, 1), RATE)
