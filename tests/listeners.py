"""A small corpus of low and high tones, and models that tell them apart until noise is added."""

import numpy as np
import pandas as pd
import soundfile

RATE = 8000
QUIET = {"audio_match": False, "jobs": 1}
MODULE = """
import numpy as np, soundfile

def brightness(samples):
    return float(np.diff(samples).std() / samples.std())

def predict(paths):
    return ["high" if brightness(soundfile.read(path)[0]) > 0.5 else "low" for path in paths]

def by_name(paths):
    return [path.split("/")[-1].split("_")[0] for path in paths]

def contrary(paths):
    return [{"high": "low", "low": "high"}[each] for each in predict(paths)]
"""


def write_tones(folder):
    """Write 24 clips of 6 speakers, and return their table."""
    rng, rows = np.random.default_rng(0), []
    folder.mkdir(exist_ok=True)
    for number in range(24):
        label = ("low", "high")[number % 2]
        hertz = (300, 1200)[number % 2] * rng.uniform(0.8, 1.2)
        tone = 0.5 * np.sin(2 * np.pi * hertz * np.arange(2400) / RATE) + rng.normal(0, 0.003, 2400)
        soundfile.write(folder / f"{label}_{number}.wav", tone, RATE)
        rows.append((str(folder / f"{label}_{number}.wav"), label, f"s{number // 4}"))
    return pd.DataFrame(rows, columns=["path", "label", "speaker"])


def brightness(samples):
    return float(np.diff(samples).std() / samples.std())


def of_samples(samples, sample_rate):
    return "high" if brightness(samples) > 0.5 else "low"


def of_paths(paths):
    return [of_samples(*soundfile.read(path)) for path in paths]
