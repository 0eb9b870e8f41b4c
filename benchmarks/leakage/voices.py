"""Measure inferred groups, the check of independence, the verdict on two sides, and their time.

Usage: python -m benchmarks voices CORPORA [scores] [sides] [shared] [guesses] [time]
           [--seed N] [--draws N] [--emodb FOLDER]

CORPORA holds ravdess/, fsdd/ and esc10/. The seed decides the subsets, the random labels and the splits.
"""

import argparse
import tempfile
import time
from collections import Counter
from itertools import product
from pathlib import Path

import numpy as np
import pandas as pd
import soundfile

import voxeval
from benchmarks.timing import duration, header, row
from voxeval.audio.synthetic import RATE, Voice, write_corpus
from voxeval.leakage.voices.clusters import infer_groups
from voxeval.leakage.voices.mixing import mixing_of
from voxeval.leakage.voices.space import learn_space
from voxeval.runtime import Runtime

QUICK = {"audio_match": False, "jobs": 1}


def clips_in(folder, pattern, label, source):
    files = sorted(Path(folder).resolve().rglob(pattern))
    return pd.DataFrame([{"path": str(file), "label": label(file), "source": source(file)} for file in files])


def real_corpora(folder, emodb=None):
    corpora = {
        "RAVDESS": clips_in(
            folder / "ravdess", "*.flac", lambda file: file.stem[6:8], lambda file: file.stem[-2:]
        ),
        "FSDD": clips_in(
            folder / "fsdd", "*.wav", lambda file: file.stem[0], lambda file: file.stem.split("_")[1]
        ),
        "ESC-10": clips_in(
            folder / "esc10", "*.ogg", lambda file: file.parent.name, lambda file: file.stem.split("-")[1]
        ),
    }
    if emodb:
        corpora["EmoDB"] = clips_in(emodb, "*.wav", lambda file: file.stem[5], lambda file: file.stem[:2])
    return corpora


def strangers(folder, count, rng):
    """Write one synthetic clip for each of so many voices."""
    for number in range(count):
        vowel, voice = ["ah", "eh", "ih", "oh"][number % 4], Voice.draw(rng)
        register = "high" if voice.pitch > 127 else "low"
        soundfile.write(folder / f"{vowel}_{register}_{number}.wav", voice.say(vowel, rng), RATE)
    return clips_in(folder, "*.wav", lambda file: file.stem[:2], lambda file: file.stem)


def label_each_source(clips, rng):
    sources = rng.permutation(clips["source"].unique())
    return clips.assign(label=clips["source"].map({name: "ab"[at % 2] for at, name in enumerate(sources)}))


def some_sources(clips, count, rng):
    return clips[clips["source"].isin(rng.permutation(clips["source"].unique())[:count])]


def variations(corpora, folder, rng):
    ravdess, fsdd, esc = (corpora[name] for name in ("RAVDESS", "FSDD", "ESC-10"))
    digits = fsdd.sample(900, random_state=rng)
    yield "RAVDESS emotion", ravdess
    yield "FSDD digits, 900 clips", digits
    yield "RAVDESS, a random label a speaker", label_each_source(ravdess, rng)
    alone = strangers(folder, 600, rng)
    yield "One clip a speaker, 600 synthetic", alone
    yield "The same, labelled high or low", alone.assign(label=alone["source"].str.split("_").str[1])
    yield "ESC-10, one clip a recording", esc.sample(frac=1, random_state=rng).drop_duplicates("source")
    yield "ESC-10", esc
    yield "RAVDESS sex", ravdess.assign(label=np.where(ravdess["source"].astype(int) % 2, "male", "female"))
    yield "RAVDESS emotion, 12 speakers", some_sources(ravdess, 12, rng)
    yield "RAVDESS emotion, 360 clips", ravdess.sample(360, random_state=rng)
    yield "FSDD digits, 4 speakers", some_sources(digits, 4, rng)
    yield "FSDD, a random label a speaker", label_each_source(digits, rng)
    pooled = pd.concat([ravdess.sample(720, random_state=rng), digits[:300]])
    yield "RAVDESS and FSDD pooled, a random label a speaker", label_each_source(pooled, rng)
    write_corpus(folder / "vowels", speakers=10, takes=8, seed=rng.integers(1 << 30))
    vowels = clips_in(folder / "vowels", "*.wav", lambda file: file.parent.name, lambda file: file.stem[:7])
    yield "Synthetic vowels, 10 speakers", vowels
    if "EmoDB" in corpora:
        yield "EmoDB emotion", corpora["EmoDB"]
        yield "EmoDB, a random label a speaker", label_each_source(corpora["EmoDB"], rng)


def scores_of(clips, seed):
    """Return the accuracy by clip, by true source and by inferred group, and whether independence is contradicted."""
    options = {"models": "svc-rbf", "inflation": False, "seed": seed, **QUICK}
    declared, true, inferred = (
        voxeval.evaluate(clips, **options, **grouping)
        for grouping in ({"independent": True}, {"group": "source"}, {})
    )
    contradicted = any(each.code == "not-independent" for each in declared.findings)
    return *(each.best.headline.value for each in (declared, true, inferred)), inferred.n_groups, contradicted


def scores(corpora, seeds):
    results = {}
    for seed in seeds:
        with tempfile.TemporaryDirectory() as folder:
            for name, clips in variations(corpora, Path(folder), np.random.default_rng(seed)):
                results.setdefault(name, []).append(scores_of(clips, seed))
    header(
        "Labels",
        "By clip",
        "By true source",
        "Inferred",
        "Furthest off",
        "Gap closed",
        "Groups",
        "`not-independent`",
    )
    for name, draws in results.items():
        by_clip, true, inferred, groups, contradicted = np.mean(draws, axis=0)
        furthest = max((draw[2] - draw[1] for draw in draws), key=abs)
        closed = f"{(by_clip - inferred) / (by_clip - true):.0%}" if by_clip - true > 0.05 else ""
        means = (f"{value:.3f}" for value in (by_clip, true, inferred))
        row(
            name,
            *means,
            f"{furthest:+.3f}",
            closed,
            f"{groups:.0f}",
            f"{contradicted * len(draws):.0f} of {len(draws)}",
        )


def verdict_on(clips, by, rng):
    units = clips[by].unique()
    held_out = clips[by].isin(rng.permutation(units)[: max(1, round(len(units) * rng.uniform(0.15, 0.4)))])
    return voxeval.check_leakage(clips[~held_out], clips[held_out], **QUICK).mixing


def sides(corpora, seeds):
    header("Corpus", "Split by", "Mixed", "Apart", "Cannot tell", "Ratio", "Tendency")
    rng = np.random.default_rng(list(seeds))
    with tempfile.TemporaryDirectory() as folder:
        cases = {
            **corpora,
            "RAVDESS, 360 clips, no labels": corpora["RAVDESS"]
            .sample(360, random_state=rng)
            .drop(columns="label"),
            "FSDD, 300 clips": corpora["FSDD"].sample(300, random_state=rng),
            "One clip a speaker, 2,000 synthetic": strangers(Path(folder), 2000, rng),
        }
        for name, clips in cases.items():
            for by in ["path", "source"] if clips["source"].duplicated().any() else ["source"]:
                found = pd.DataFrame([verdict_on(clips, by, rng) for _ in range(4 * len(seeds))])
                counts = Counter(found["verdict"])
                spans = (f"{found[key].min():.2f} to {found[key].max():.2f}" for key in ("ratio", "tendency"))
                row(
                    name,
                    "clip" if by == "path" else by,
                    counts["mixed"],
                    counts["apart"],
                    counts["cannot tell"],
                    *spans,
                )


def shared(corpora, seeds):
    """Some of one validation speaker's clips are in training. FSDD has too few speakers to hold out six."""
    header("Corpus", "Validation speakers", "Called apart: none shared", "Half of one", "A quarter of one")
    rng, n_draws = np.random.default_rng(list(seeds)), 8 * len(seeds)
    for name, size, n_speakers in [
        ("RAVDESS", 1440, 6),
        ("RAVDESS", 600, 6),
        ("FSDD", 3000, 4),
        ("FSDD", 300, 4),
    ]:
        counts = Counter()
        for _, moved in product(range(n_draws), (0, 0.5, 0.25)):
            clips = corpora[name].sample(size, random_state=rng)
            speakers = rng.permutation(clips["source"].unique())[:n_speakers]
            is_moved = (clips["source"] == speakers[0]) & (rng.random(size) < moved)
            held_out = clips["source"].isin(speakers) & ~is_moved
            mixing = voxeval.check_leakage(clips[~held_out], clips[held_out], shortcuts=False, **QUICK).mixing
            counts[moved] += mixing.verdict == "apart"
        row(f"{name}, {size:,} clips", n_speakers, *(f"{count} of {n_draws}" for count in counts.values()))


def guesses(corpora, seeds):
    """Each speaker has a random label, so no model can beat chance."""
    header("Corpus", "Called an upper bound", "Passes the null test", "Passes 'Beats chance'")
    rng, n_draws = np.random.default_rng(list(seeds)), 8 * len(seeds)
    for name, size in [("RAVDESS", 1440), ("RAVDESS", 480), ("FSDD", 600)]:
        counts = np.zeros(3, int)
        for _ in range(n_draws):
            clips = label_each_source(corpora[name].sample(size, random_state=rng), rng)
            result = voxeval.evaluate(clips, models="svc-rbf", inflation=False, shortcuts=False, **QUICK)
            is_bound = any(each.code == "score-is-upper-bound" for each in result.findings)
            counts += [is_bound, result.best.null_test[1].low > 0, result.best.beats_null]
        row(f"{name}, {size:,} clips", *(f"{count} of {n_draws}" for count in counts))


def times(seed):
    """Simulated descriptors: 40 clips a speaker, and speakers that differ in 30 of 242 directions."""
    header(
        "Clips", "Inferring groups", "For each clip", "Clips with their speaker's group", "Judging two sides"
    )
    rng, runtime = np.random.default_rng(seed), Runtime(1)
    for count in (5_000, 10_000, 25_000, 50_000, 100_000):
        speakers = np.arange(count) // 40
        voices = rng.normal(size=(count // 40, 30)) @ rng.normal(0, 0.15, (30, 242))
        vectors = (voices[speakers] + rng.normal(size=(count, 242))).astype(np.float32)
        start = time.process_time()
        space = learn_space(vectors, rng.integers(8, size=count), np.arange(count), runtime)
        learnt = time.process_time()
        groups = infer_groups(space, np.arange(count), runtime)
        inferred = time.process_time()
        mixing_of(space, rng.integers(2, size=count), runtime)
        judging = time.process_time() - inferred + learnt - start
        together = pd.Series(groups).groupby(speakers).value_counts().groupby(level=0).max().sum() / count
        spent = inferred - start
        row(f"{count:,}", duration(spent), duration(spent / count), f"{together:.1%}", duration(judging))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpora", type=Path)
    parser.add_argument("parts", nargs="*", default=["scores", "sides", "shared", "guesses", "time"])
    parser.add_argument("--seed", type=int, default=200)
    parser.add_argument("--draws", type=int, default=5)
    parser.add_argument("--emodb", type=Path, help="a folder of EmoDB's WAV files")
    asked = parser.parse_args()
    corpora, seeds = real_corpora(asked.corpora, asked.emodb), range(asked.seed, asked.seed + asked.draws)
    if "scores" in asked.parts:
        scores(corpora, seeds)
    if "sides" in asked.parts:
        sides(corpora, seeds)
    if "shared" in asked.parts:
        shared(corpora, seeds)
    if "guesses" in asked.parts:
        guesses(corpora, seeds)
    if "time" in asked.parts:
        times(asked.seed)
