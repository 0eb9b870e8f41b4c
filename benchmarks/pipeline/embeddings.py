"""Measure pretrained embeddings: their scores, what not padding does, and whether they help to infer groups.

Usage: python -m benchmarks embeddings CORPORA [scores] [padding] [groups] [--model NAME]... [--cache-dir DIR]

CORPORA holds ravdess/ and fsdd/. Times are processor time on one thread, and mean little if the cache was warm.
"""

import argparse
import tempfile
import time
from itertools import product
from pathlib import Path

import numpy as np
import pandas as pd

import voxeval
from benchmarks.leakage.voices import QUICK, real_corpora
from benchmarks.timing import duration, header, row
from voxeval.audio.decoding import Clip, decode_all
from voxeval.data.loading import load
from voxeval.leakage.voices.clusters import infer_groups
from voxeval.leakage.voices.space import learn_space
from voxeval.pipeline.linking import link
from voxeval.runtime import Runtime

TINY = "openai/whisper-tiny"
PLAIN = {"inflation": False, "shortcuts": False, **QUICK}


def embedded(clips, model, cache_dir, **settings):
    """Return the feature table, and the time for each clip without that of loading the model."""
    with voxeval.FeatureSettings(features=f"hf:{model}", **settings).opened() as features:
        features.link()
        start = time.process_time()
        table = voxeval.extract_features(
            clips, group="source", features=features, cache_dir=cache_dir, **QUICK
        )
    return table, (time.process_time() - start) / len(clips)


def accuracy(vectors, labels, groups):
    rows = pd.DataFrame(vectors).add_prefix("x_").assign(label=list(labels), source=list(groups))
    return voxeval.evaluate(rows, group="source", models="svc-linear", **PLAIN).best.metrics["accuracy"].value


def scores(corpora, models, cache_dir):
    header("Model", "Corpus", "Trimmed", "svc-linear", "svc-rbf", "knn", "For each clip")
    for model, trim in product(models, (False, True)):
        for name, clips in corpora.items():
            table, seconds = embedded(clips, model, cache_dir, trim=trim)
            cards = voxeval.evaluate(table, **PLAIN).models
            row(model, name, trim, *(card.metrics["accuracy"] for card in cards.values()), duration(seconds))


def padded_loop(clips):
    """Pad each clip to 30 s, as is usual. Pool the middle layer over all frames, and over the clip's own."""
    import torch
    import transformers

    torch.set_num_threads(1)
    preprocessor = transformers.WhisperFeatureExtractor.from_pretrained(TINY, local_files_only=True)
    encoder = transformers.WhisperModel.from_pretrained(TINY, local_files_only=True).encoder
    whole, own, start = [], [], time.process_time()
    for path in clips["path"]:
        ((_, audio),) = decode_all([Clip(path)], [16_000])
        samples = audio.at(16_000)
        with torch.inference_mode():
            inputs = preprocessor(samples, sampling_rate=16_000, return_tensors="pt")
            frames = encoder(**inputs, output_hidden_states=True).hidden_states[2][0].numpy()
        for vectors, part in ((whole, frames), (own, frames[: len(samples) // 320])):
            vectors.append(np.concatenate([part.mean(axis=0), part.std(axis=0)]))
    return np.array(whole), np.array(own), (time.process_time() - start) / len(clips)


def padding(corpora, *_):
    header("Corpus", "Clips", "Way", "svc-linear", "For each clip", "Times as fast")
    for name, clips in corpora.items():
        # The padded loop is slow. These are one take of one sentence, and the first five takes of each digit.
        clips = clips[clips["path"].str.contains(r"-01-01-\d\d\.flac$|_[0-4]\.wav$")]
        with tempfile.TemporaryDirectory() as cold:
            ours, last = (
                embedded(clips, TINY, Path(cold, "a")),
                embedded(clips, TINY, Path(cold, "b"), layer=4),
            )
        whole, own, usual = padded_loop(clips)
        for way, (vectors, seconds) in {
            "Padded, pooled over 30 s": (whole, usual),
            "Padded, pooled over the clip": (own, usual),
            "voxeval": (ours[0].feature_matrix(), ours[1]),
            "voxeval, all four layers run": (last[0].feature_matrix(), last[1]),
        }.items():
            score = accuracy(vectors, clips["label"], clips["source"])
            row(name, len(clips), way, f"{score:.3f}", duration(seconds), f"{usual / seconds:.1f}")


def groups(corpora, models, cache_dir):
    """Score the embeddings with groups that are inferred in three ways. The nearer to "True", the better."""
    from sklearn.metrics import adjusted_rand_score

    header("Model", "Corpus", "Groups", "Number", "Adjusted Rand index", "svc-linear")
    runtime = Runtime(1, cache_dir)
    for model in models:
        for name, clips in corpora.items():
            vectors, labels = embedded(clips, model, cache_dir)[0].feature_matrix(), clips["label"].to_numpy()
            own, each = link(load(clips), runtime, False, voices=True).voices, np.arange(len(clips))
            ways = {"Descriptors": own, "Embeddings": vectors, "Both": np.hstack([own, vectors])}
            found = {
                way: infer_groups(learn_space(x, labels, each, runtime), each, runtime)
                for way, x in ways.items()
            }
            for way, codes in {"True": clips["source"], **found}.items():
                agreement, score = (
                    adjusted_rand_score(clips["source"], codes),
                    accuracy(vectors, labels, codes),
                )
                row(model, name, way, len(set(codes)), f"{agreement:.2f}", f"{score:.3f}")


if __name__ == "__main__":
    parts = {each.__name__: each for each in (scores, padding, groups)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpora", type=Path)
    parser.add_argument("parts", nargs="*", default=list(parts))
    parser.add_argument("--model", action="append")
    parser.add_argument("--cache-dir", type=Path)
    given = parser.parse_args()
    speech = {name: clips for name, clips in real_corpora(given.corpora).items() if name != "ESC-10"}
    for part in given.parts:
        parts[part](speech, given.model or ["openai/whisper-small"], given.cache_dir)
        print()
