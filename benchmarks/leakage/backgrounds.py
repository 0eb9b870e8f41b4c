"""Mix one noise recording into many clips, and count the false and the found copies.

Usage: python -m benchmarks backgrounds CORPORA [SEED]
"""

import sys
import tempfile
from itertools import product
from pathlib import Path

import numpy as np
import soundfile
import soxr

import voxeval
from benchmarks.timing import header, row

RATE, N_CLIPS, N_COPIES = 16_000, 96, 12
NOISES = {"rain": ("002*", 1), "sea": ("003*", 1), "helicopter": ("007*", 1), "30 s of rain": ("002*", 6)}


def sound_in(file):
    samples, rate = soundfile.read(file, always_2d=True)
    return soxr.resample(samples.mean(axis=1), rate, RATE)


def mixed(speech, noise, snr, start):
    crop = np.resize(np.roll(noise, -start), len(speech))
    sound = speech + crop * speech.std() / crop.std() * 10 ** (-snr / 20)
    return sound * 0.5 / np.abs(sound).max()


def trial(speeches, noise, snr, is_cropped, rng):
    """The first few clips are there twice, each time with noise of its own crop or level."""
    with tempfile.TemporaryDirectory() as folder:
        for take, clips in enumerate((speeches, speeches[:N_COPIES])):
            for number, speech in enumerate(clips):
                start = rng.integers(len(noise)) if is_cropped else 0
                soundfile.write(
                    f"{folder}/{number}_{take}.wav", mixed(speech, noise, snr + 3 * take, start), RATE
                )
        result = voxeval.check_leakage(
            folder, pattern="{label}_*", cache_dir=f"{folder}/.cache", shortcuts=False, jobs=1
        )
    sources = [{Path(pair[side]).stem.split("_")[0] for side in "ab"} for pair in result.pairs]
    n_found = sum(len(each) == 1 for each in sources)
    return len(sources) - n_found, n_found


if __name__ == "__main__":
    corpora, rng = Path(sys.argv[1]), np.random.default_rng(int(sys.argv[2]) if sys.argv[2:] else 0)
    header("Noise", "Crop", "SNR", "False pairs", f"Of {N_COPIES} copies")
    for (name, (folder, n_files)), is_cropped, snr in product(NOISES.items(), (True, False), (20, 5)):
        noises = rng.choice(sorted(corpora.glob(f"esc10/{folder}/*.ogg")), n_files, replace=False)
        speeches = map(sound_in, rng.choice(sorted(corpora.glob("ravdess/*/*.flac")), N_CLIPS, replace=False))
        counts = trial(list(speeches), np.concatenate(list(map(sound_in, noises))), snr, is_cropped, rng)
        row(name, "random" if is_cropped else "the same", f"{snr} dB", *counts)
