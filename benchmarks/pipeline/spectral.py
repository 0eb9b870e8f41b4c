"""Time the ``spectral`` features against librosa's functions, one by one.

Usage: python -m benchmarks spectral FOLDER...
"""

import sys
import warnings
from pathlib import Path

import numpy as np
from threadpoolctl import threadpool_limits

import voxeval
from benchmarks.timing import cpu_seconds, duration, header, row
from voxeval.audio.decoding import decode
from voxeval.audio.librosa_import import import_librosa

RATE, N_CLIPS = 16_000, 60
OURS = voxeval.FeatureSettings(features="spectral")


def one_by_one(audio, constant_q=False):
    """Give the same values. With ``constant_q``, tonnetz computes a chroma of its own, as it does from ``y``."""
    y, feature = audio.at(RATE), import_librosa().feature
    mfcc, chroma = feature.mfcc(y=y, sr=RATE), feature.chroma_stft(y=y, sr=RATE)
    cepstra = [mfcc, feature.delta(mfcc), feature.delta(mfcc, order=2)]
    others = [
        chroma,
        feature.spectral_contrast(y=y, sr=RATE),
        feature.tonnetz(y=y, sr=RATE) if constant_q else feature.tonnetz(chroma=chroma),
        feature.spectral_centroid(y=y, sr=RATE),
        feature.spectral_bandwidth(y=y, sr=RATE),
        feature.spectral_rolloff(y=y, sr=RATE),
        feature.spectral_flatness(y=y),
        feature.zero_crossing_rate(y),
    ]
    return np.concatenate(
        [moment(np.vstack(each), axis=1) for each in (cepstra, others) for moment in (np.mean, np.std)]
    )


def compare(folder):
    files = sorted(str(file) for file in Path(folder).rglob("*") if file.suffix in (".wav", ".flac", ".ogg"))
    clips = [decode(file, [RATE]) for file in files[:: max(1, len(files) // N_CLIPS)]]
    clips = [clip for clip in clips if len(clip.at(RATE)) >= 4096]  # librosa's deltas need 9 frames
    for clip in clips:
        np.testing.assert_allclose(OURS(clip), one_by_one(clip), rtol=1e-3, atol=1e-3)
    ours, *theirs = cpu_seconds([OURS, one_by_one, lambda clip: one_by_one(clip, constant_q=True)], clips)
    seconds = np.mean([clip.length / clip.rate for clip in clips])
    cells = [f"{duration(each)}, {each / ours:.2f}x" for each in theirs]
    row(f"{Path(folder).name}, {seconds:.1f} s", duration(ours), *cells)


if __name__ == "__main__":
    warnings.filterwarnings("ignore", module="librosa")  # of short and of silent clips
    np.empty(16 << 20, np.uint8)  # as in voxeval's scan, glibc then keeps its heap, for both sides alike
    header("Clips", "voxeval", "librosa, the same values", "librosa, with `tonnetz(y=y)`")
    with threadpool_limits(1):
        for folder in sys.argv[1:]:
            compare(folder)
