"""Real models, trained anew with each seed, in all four tasks on RAVDESS, FSDD and ESC-10."""

import warnings
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd
from sklearn.ensemble import RandomForestClassifier, RandomForestRegressor
from sklearn.linear_model import LogisticRegression, Ridge
from sklearn.multiclass import OneVsRestClassifier
from sklearn.neural_network import MLPClassifier, MLPRegressor
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

import voxeval

AROUSAL = {"01": 2, "02": 1, "03": 4, "04": 2, "05": 5, "06": 4.5, "07": 3, "08": 4}
LINEAR_SHARE = 0.8  # a linear model has no seed, so each one learns from another draw of the training clips


class Corpus(NamedTuple):
    """``labels`` are those of each task. Tags are a column each."""

    clips: pd.DataFrame
    features: np.ndarray
    is_held_out: np.ndarray
    labels: dict


def _read(folder, pattern):
    table = voxeval.extract_features(folder, pattern=pattern, features="mfcc", audio_match=False)
    return table.rows.astype({"speaker": str, "label": str}), table.feature_matrix()


def corpora(folder):
    rows, features = _read(folder / "ravdess", "*/*-*-{label}-{intensity}-{statement}-*-{speaker}")
    is_strong = rows["intensity"].astype(int) == 2
    emotion = rows["label"].str.zfill(2)
    labels = {
        "classification": "emotion " + emotion,
        "detection": emotion == "05",
        "tagging": pd.get_dummies(emotion, prefix="emotion").assign(strong=is_strong),
        "rating": emotion.map(AROUSAL) + 0.7 * is_strong,
    }
    yield "RAVDESS", Corpus(rows, features, rows["speaker"].astype(int) > 12, labels)

    rows, features = _read(folder / "fsdd", "{label}_{speaker}_*")
    digit = rows["label"].astype(int)
    labels = {
        "classification": "digit " + rows["label"],
        "detection": digit == 7,
        "tagging": pd.get_dummies(digit, prefix="digit").assign(odd=digit % 2 == 1),
        "rating": digit + 0.5,
    }
    yield "FSDD", Corpus(rows, features, rows["speaker"].isin(["george", "nicolas", "theo"]), labels)

    rows, features = _read(folder / "esc10", "{label}/{part}-{speaker}-*")
    number = rows["label"].str[:3].astype(int)
    labels = {
        "classification": rows["label"].str[6:],
        "detection": number.isin([1, 4, 9]),
        "tagging": pd.get_dummies(number, prefix="sound").assign(water=number.isin([2, 3])),
        "rating": number + 0.5,
    }
    yield "ESC-10", Corpus(rows, features, rows["part"].astype(int) > 3, labels)


def _estimator(recipe, task, seed):
    is_rating = task == "rating"
    if recipe == "network":
        return (MLPRegressor if is_rating else MLPClassifier)(
            hidden_layer_sizes=64, max_iter=80, alpha=0.1, random_state=seed
        )
    if recipe == "forest":
        return (RandomForestRegressor if is_rating else RandomForestClassifier)(
            40, max_features="sqrt", random_state=seed
        )
    linear = LogisticRegression(C=0.3, max_iter=200)
    return Ridge(100) if is_rating else OneVsRestClassifier(linear) if task == "tagging" else linear


def predictions(corpus, task, recipe, seed):
    """Return a predictions table of the held-out clips."""
    labels, held_out = corpus.labels[task], np.asarray(corpus.is_held_out)
    trained = ~held_out
    if recipe == "linear":
        trained = trained & (np.random.default_rng(seed).random(len(held_out)) < LINEAR_SHARE)
    model = make_pipeline(StandardScaler(), _estimator(recipe, task, seed))
    with warnings.catch_warnings(action="ignore"):
        model.fit(corpus.features[trained], labels[trained].to_numpy())
    rows, labels = corpus.clips.loc[held_out, ["path", "speaker"]], labels[held_out]
    if task == "rating":
        return rows.assign(label=labels, prediction=model.predict(corpus.features[held_out]))
    scores = model.predict_proba(corpus.features[held_out])
    if task == "detection":
        return rows.assign(label=np.where(labels, "target", "other"), score_target=scores[:, 1])
    if task == "tagging":
        scores = np.column_stack([each[:, 1] for each in scores]) if isinstance(scores, list) else scores
        names, labels = labels.columns, labels.apply(lambda given: ";".join(given.index[given]), axis=1)
    else:
        names = model.classes_
    return rows.assign(label=labels).join(pd.DataFrame(scores, rows.index, names).add_prefix("score_"))


def write_all(data, out, n_seeds=12):
    """Write out/CORPUS TASK RECIPE/SEED.csv, unless it is there."""
    for name, corpus in corpora(Path(data)):
        for task in corpus.labels:
            for recipe in ("network", "forest", "linear"):
                folder = Path(out, f"{name} {task} {recipe}")
                folder.mkdir(parents=True, exist_ok=True)
                for seed in range(n_seeds):
                    if not (file := folder / f"{seed}.csv").exists():
                        predictions(corpus, task, recipe, seed).to_csv(file, index=False)
