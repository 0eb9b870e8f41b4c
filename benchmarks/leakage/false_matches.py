"""Try what tempts audio matching into false pairs, or slows it.

Usage: python -m benchmarks false_matches RAVDESS [SEED]
"""

import sys
import tempfile
import time
from pathlib import Path

import numpy as np
import soundfile
import soxr

import voxeval
from benchmarks.timing import duration, header, row

RATE = 16_000
rng = np.random.default_rng(int(sys.argv[2]) if len(sys.argv) > 2 else 0)
# Actor 07 has one recording under two names.
files = sorted(path for path in Path(sys.argv[1]).rglob("*-*.*") if not path.stem.endswith("07"))


def read(path):
    samples, rate = soundfile.read(path, always_2d=True)
    return soxr.resample(samples.mean(axis=1), rate, RATE)


def drawn(count):
    return [read(path) for path in rng.choice(files, count, replace=False)]


def chime():
    times = np.arange(RATE // 4) / RATE
    notes = [
        np.sin(2 * np.pi * np.outer([1, 2.01, 2.76], note * times)).sum(axis=0) for note in (660, 880, 1320)
    ]
    return 0.1 * np.concatenate([note * np.exp(-12 * times) for note in notes])


def noisy(samples):
    return samples + rng.normal(0, samples.std() / 10, len(samples))


def with_copies(clips):
    """Each clip comes with the number of its source."""
    return [*enumerate(clips), *((number, noisy(clips[number])) for number in range(10))]


def cases():
    announcement, *clips = drawn(201)
    yield "100 distinct clips", list(enumerate(clips[:100]))
    yield "100 noisy copies of one", [(0, noisy(clips[0])) for _ in range(100)]
    yield "A chime before 200 clips, 10 copied", with_copies([np.append(chime(), each) for each in clips])
    yield "An announcement instead", with_copies([np.append(announcement, each) for each in clips])
    framed = [np.concatenate([chime(), each, announcement]) for each in clips]
    yield "A chime before and an announcement after", with_copies(framed)
    recordings = [np.concatenate(clips[first : first + 5]) for first in range(0, 50, 5)]
    windows = [
        (number, np.append(chime(), samples[start * RATE :][: 4 * RATE]))
        for number, samples in enumerate(recordings)
        for start in range(12)
    ]
    yield "A chime before overlapping windows of 10 recordings", windows
    carrier = announcement[: 2 * RATE]
    phrases = [np.append(carrier, each[3 * RATE // 2 :][: RATE * 3 // 5]) for each in clips[:40]]
    paces = np.geomspace(0.88, 1.12, len(phrases))
    warped = [soxr.resample(each, RATE * pace, RATE) for each, pace in zip(phrases, paces, strict=True)]
    yield "40 endings after one carrier phrase, each at its own speed", list(enumerate(warped))


def measure(clips):
    with tempfile.TemporaryDirectory() as audio, tempfile.TemporaryDirectory() as cache:
        for number, (_, samples) in enumerate(clips):
            soundfile.write(Path(audio, f"{number}.wav"), samples.clip(-1, 1), RATE)
        start = time.process_time()
        result = voxeval.check_leakage(audio, jobs=1, cache_dir=cache)
        spent = time.process_time() - start
    pairs = [[int(Path(pair[side]).stem) for side in "ab"] for pair in result.pairs]
    sets = np.arange(len(clips))
    for a, b in pairs:
        sets[sets == sets[a]] = sets[b]
    sources = [source for source, _ in clips]
    return (
        f"{len(set(sets))} of {len(set(sources))}",
        sum(sources[a] != sources[b] for a, b in pairs),
        sum(finding.code == "common-passage" for finding in result.findings),
        duration(spent),
    )


measure(with_copies(drawn(10)))  # loads the libraries
header("Clips", "Groups, found and true", "False pairs", "Common passages", "Time")
for name, clips in cases():
    row(name, *measure(clips))
