"""Plant cues in real audio under random labels, and count those that `evaluate` calls a shortcut.

Usage: python benchmarks/shortcuts.py CORPORA [SEED]
"""

import sys
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd
import soundfile
from planted import STRENGTHS
from timing import duration, header, row, seconds

import voxeval

CLIPS, LIFT = 240, 0.2
LAYOUTS = {"ravdess": "ravdess", "fsdd": "fsdd", "esc10": "esc"}


def is_caught(result):
    return any((each.code, each.severity) == ("shortcut", "error") for each in result.findings)


def trials(table, rng, folder):
    """One of two classes gets the cue: all of its clips or, in half of the trials, nine in ten."""
    table = table.take(rng.permutation(len(table))[:CLIPS])
    sounds = [soundfile.read(file, frames=132_300, always_2d=True) for file in table.files]
    rows = pd.DataFrame(
        {"path": [f"{folder}/{n}.wav" for n in range(CLIPS)], "speaker": table.rows[table.groups[0]]}
    )
    for plant, strengths in STRENGTHS.items():
        for strength in strengths:
            labels = rng.integers(0, 2, CLIPS)
            marked = labels * (rng.random(CLIPS) < rng.choice([0.9, 1]))
            for path, (samples, rate), is_marked in zip(rows.path, sounds, marked, strict=True):
                mono = samples.mean(axis=1)
                soundfile.write(
                    path, (plant(mono, rate, strength, rng) if is_marked else mono).clip(-1, 1), rate
                )
            features = str(rng.choice(["voice", "mfcc"]))  # the first trims silence
            result = voxeval.evaluate(
                rows, label=labels, features=features, audio_match=False, inflation=False, cache_dir=folder
            )
            if result.shortcuts.model.value - result.shortcuts.chance >= LIFT:
                yield plant.__name__, is_caught(result)


def cold_seconds(table, shortcuts):
    def run():
        with tempfile.TemporaryDirectory() as cache:
            voxeval.evaluate(table, cache_dir=cache, shortcuts=shortcuts)

    return min(seconds(run) for _ in range(2))


if __name__ == "__main__":
    rng = np.random.default_rng(int(sys.argv[2]) if sys.argv[2:] else 0)
    tables = {name: voxeval.load(Path(sys.argv[1], name), layout=layout) for name, layout in LAYOUTS.items()}
    with tempfile.TemporaryDirectory() as folder:
        found = [(name, *trial) for name, table in tables.items() for trial in trials(table, rng, folder)]
    found = pd.DataFrame(found, columns=["corpus", "cue", "caught"])
    header("Cue", *tables, "All")
    for cue, part in [*found.groupby("cue", sort=False), ("all", found)]:
        parts = [*(part.caught[part.corpus == name] for name in tables), part.caught]
        row(cue, *(f"{each.sum()} of {len(each)}" for each in parts))
    print()
    header("Clean corpus", "Model", "Strongest cue", "Error", "Without", "With", "Added")
    for name, table in tables.items():
        result = voxeval.evaluate(table)
        cue, strongest = next(iter(result.shortcuts.cues.items()))
        off, on = cold_seconds(table, False), cold_seconds(table, True)
        scores = f"{result.shortcuts.model.value:.2f}", f"{cue}, {strongest.score.value:.2f}"
        row(name, *scores, is_caught(result), duration(off), duration(on), f"{on / off - 1:.0%}")
