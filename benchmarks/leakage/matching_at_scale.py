"""Time audio matching on synthetic voices, with 1% noisy copies.

Usage: python -m benchmarks matching_at_scale [CLIPS...]
"""

import sys
import tempfile
import time
from pathlib import Path

import numpy as np
import soundfile

import voxeval
from benchmarks.timing import duration, header, row
from voxeval.audio.synthetic import RATE, Voice


def write(folder, clips):
    rng = np.random.default_rng(0)
    voices = [Voice.draw(rng) for _ in range(clips // 100)]
    for number in range(clips):
        if number % 100 != 99:
            samples = voices[number // 100].say(rng.choice(["ah", "eh", "ih", "oh"]), rng)
        else:
            samples = samples[1000:] + rng.normal(0, samples.std() / 10, len(samples) - 1000)
        soundfile.write(folder / f"{number}.wav", samples, RATE)


header("Clips", "Cold cache", "A clip", "Warm cache", "Copies found", "False pairs")
for clips in map(int, sys.argv[1:] or [5000, 50_000]):
    with tempfile.TemporaryDirectory() as audio, tempfile.TemporaryDirectory() as cache:
        write(Path(audio), clips)
        times = []
        for _ in range(2):
            start = time.perf_counter()
            pairs = voxeval.check_leakage(audio, cache_dir=cache).pairs
            times.append(time.perf_counter() - start)
    numbers = [sorted(int(Path(pair[side]).stem) for side in "ab") for pair in pairs]
    found = sum(b == a + 1 and b % 100 == 99 for a, b in numbers)
    cold, warm = times
    row(
        f"{clips:,}",
        duration(cold),
        duration(cold / clips),
        duration(warm),
        f"{found} of {clips // 100}",
        len(pairs) - found,
    )
