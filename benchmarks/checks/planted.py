"""Cues to plant in audio. Each takes a clip, its rate, a strength and a random generator."""

import io

import numpy as np
import soundfile
from scipy import signal


def _at(samples, added, decibels):
    return samples + added * samples.std() / added.std() * 10 ** (decibels / 20)


def hum(samples, rate, decibels, rng):
    phase = 2 * np.pi * (50 * np.arange(len(samples)) / rate + rng.random())
    return _at(samples, sum(np.sin(n * phase) / n for n in (1, 2, 3)), decibels)


def whine(samples, rate, decibels, rng):
    return _at(samples, np.sin(2 * np.pi * (3150 * np.arange(len(samples)) / rate + rng.random())), decibels)


def hiss(samples, rate, decibels, rng):
    return _at(samples, rng.normal(size=len(samples)), decibels)


def rumble(samples, rate, decibels, rng):
    return _at(samples, signal.lfilter([1], [1, -0.98], rng.normal(size=len(samples))), decibels)


def leading_silence(samples, rate, seconds, rng):
    return np.append(rng.normal(0, 1e-4, round(seconds * rate * rng.uniform(0.7, 1.3))), samples)


def trailing_silence(samples, rate, seconds, rng):
    return np.append(samples, np.zeros(round(seconds * rate * rng.uniform(0.7, 1.3))))


def level(samples, rate, decibels, rng):
    return samples * 10 ** (decibels / 20)


def length(samples, rate, share, rng):
    cut = round(len(samples) * (1 - share) / 2)
    return samples[cut : len(samples) - cut]


def low_pass(samples, rate, share, rng):
    return signal.sosfilt(signal.ellip(10, 0.1, 70, share * min(1, 16_000 / rate), output="sos"), samples)


def mp3(samples, rate, compression, rng):
    file = io.BytesIO()
    soundfile.write(file, samples, rate, format="MP3", compression_level=compression, bitrate_mode="CONSTANT")
    file.seek(0)
    return soundfile.read(file)[0][: len(samples)]


def dc_offset(samples, rate, offset, rng):
    return samples + offset


def clipping(samples, rate, share, rng):
    return samples.clip(*np.array([-1, 1]) * share * np.abs(samples).max())


def bit_depth(samples, rate, bits, rng):
    return np.round(samples * 2 ** (bits - 1)) / 2 ** (bits - 1)


def microphone(samples, rate, emphasis, rng):
    return signal.lfilter([1, -emphasis], [1], samples)


STRENGTHS = {
    hum: (-40, -25, -10),
    whine: (-45, -30, -15),
    hiss: (-45, -30, -15),
    rumble: (-35, -20, -10),
    leading_silence: (0.1, 0.3, 1.0),
    trailing_silence: (0.1, 0.3, 1.0),
    level: (-6, -12, -24),
    length: (0.9, 0.75, 0.5),
    low_pass: (0.9, 0.7, 0.45),
    mp3: (0.5, 0.8, 0.95),
    dc_offset: (0.0005, 0.005, 0.05),
    clipping: (0.5, 0.2, 0.05),
    bit_depth: (12, 10, 8),
    microphone: (0.3, 0.6, 0.95),
}
