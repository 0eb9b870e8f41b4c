"""Count what `evaluate` calls a shortcut: in unaltered pairs of classes, and with cues planted in real audio.

Usage: python -m benchmarks shortcuts CORPORA [SEED] [pairs] [random] [true] [time]
"""

import sys
import tempfile
from concurrent.futures import ProcessPoolExecutor
from itertools import combinations, repeat
from pathlib import Path

import numpy as np
import pandas as pd
import soundfile

import voxeval
from benchmarks.checks.planted import STRENGTHS
from benchmarks.timing import duration, header, row, seconds

CLIPS, LIFT = 240, 0.2
LAYOUTS = {"ravdess": "ravdess", "fsdd": "fsdd", "esc10": "esc"}


def errors(result):
    found = (each for each in result.findings if (each.code, each.severity) == ("shortcut", "error"))
    return [each.evidence["cue"] for each in found]


def evaluated(rows, rng, **options):
    features = str(rng.choice(["voice", "mfcc"]))  # the first trims silence
    return voxeval.evaluate(rows, features=features, audio_match=False, inflation=False, jobs=1, **options)


def of_classes(table, pair, rng):
    return table.take(rng.permutation(np.flatnonzero(table.rows["label"].isin(pair)))[:CLIPS])


def unaltered(table, seed):
    """Name each pair with an error, and say whether the corpus really has that artefact."""
    rng, pairs = np.random.default_rng(seed), list(combinations(table.label_names, 2))
    wrong = {}
    for pair in pairs:
        result = evaluated(of_classes(table, pair, rng), rng)
        if cues := errors(result):
            wrong[" and ".join(pair)] = "silence" in cues and result.shortcuts.cues["silence"].is_artefact
    return len(pairs), wrong


def planted(table, seed, labelling):
    """One of two classes gets the cue. Of a random class, in half of the trials, only nine clips in ten do."""
    rng, found = np.random.default_rng(seed), []
    for plant, strengths in STRENGTHS.items():
        for strength in strengths:
            if labelling == "random":
                clips, labels = of_classes(table, table.label_names, rng), rng.integers(0, 2, CLIPS)
                marked = labels * (rng.random(CLIPS) < rng.choice([0.9, 1]))
            else:
                pair = rng.permutation(table.label_names)[:2]
                clips = of_classes(table, pair, rng)
                marked = labels = (clips.rows["label"] == pair[0]).to_numpy(int)
            with tempfile.TemporaryDirectory() as folder:
                paths = [f"{folder}/{number}.wav" for number in range(len(clips))]
                for path, file, is_marked in zip(paths, clips.files, marked, strict=True):
                    samples, rate = soundfile.read(file, frames=132_300, always_2d=True)
                    mono = samples.mean(axis=1)
                    mono = plant(mono, rate, strength, rng) if is_marked else mono
                    soundfile.write(path, mono.clip(-1, 1), rate)
                rows = pd.DataFrame({"path": paths, "speaker": clips.rows[clips.groups[0]]})
                result = evaluated(rows, rng, label=labels, cache_dir=folder)
            probed = result.shortcuts
            # Under true labels, the model is good anyway. A cue counts if it could have given as much.
            strongest = max(cue.share or 0 for cue in probed.cues.values())
            if probed.model.value - probed.chance >= LIFT and (labelling == "random" or strongest >= 0.8):
                found.append((plant.__name__, bool(errors(result))))
    return found


def cold_seconds(table, shortcuts):
    def run():
        with tempfile.TemporaryDirectory() as cache:
            voxeval.evaluate(table, cache_dir=cache, shortcuts=shortcuts)

    return min(seconds(run) for _ in range(2))


def print_pairs(tables, seed, pool):
    header("Corpus", "Pairs", "Errors for digital silence", "Other errors")
    for name, (n_pairs, wrong) in zip(
        tables, pool.map(unaltered, tables.values(), repeat(seed)), strict=True
    ):
        listed = ([pair for pair in wrong if wrong[pair] == is_true] for is_true in (True, False))
        row(name, n_pairs, *(f"{len(each)} ({'; '.join(each)})" for each in listed))


def print_planted(tables, seed, pool, labelling):
    trials = zip(tables, pool.map(planted, tables.values(), repeat(seed), repeat(labelling)), strict=True)
    found = pd.DataFrame(
        [(name, *one) for name, each in trials for one in each], columns=["corpus", "cue", "caught"]
    )
    header(f"Cue, under {labelling} labels", *tables, "All")
    for cue, part in [*found.groupby("cue", sort=False), ("all", found)]:
        parts = [*(part.caught[part.corpus == name] for name in tables), part.caught]
        row(cue, *(f"{each.sum()} of {len(each)}" for each in parts))


def print_times(tables):
    header("Clean corpus", "Model", "Strongest cue", "Errors", "Without", "With", "Added")
    for name, table in tables.items():
        result = voxeval.evaluate(table)
        cue, strongest = next(iter(result.shortcuts.cues.items()))
        off, on = cold_seconds(table, False), cold_seconds(table, True)
        scores = f"{result.shortcuts.model.value:.2f}", f"{cue}, {strongest.score.value:.2f}"
        row(name, *scores, len(errors(result)), duration(off), duration(on), f"{on / off - 1:.0%}")


if __name__ == "__main__":
    seed, parts = int(sys.argv[2]) if sys.argv[2:] else 0, sys.argv[3:] or ["pairs", "random", "true", "time"]
    corpora = {name: voxeval.load(Path(sys.argv[1], name), layout=layout) for name, layout in LAYOUTS.items()}
    with ProcessPoolExecutor() as processes:
        if "pairs" in parts:
            print_pairs(corpora, seed, processes)
        for labelling in ("random", "true"):
            if labelling in parts:
                print_planted(corpora, seed, processes, labelling)
    if "time" in parts:
        print_times(corpora)
