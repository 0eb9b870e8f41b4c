"""A model of each task, as a table with its truth and its outputs as arrays."""

import numpy as np
import pandas as pd
import pytest
from scipy.special import expit, softmax

from voxeval import score


def speakers(n_groups, rng):
    """They come in no order, so a route that numbers them in its own way is found out."""
    return np.array([f"s{each}" for each in rng.permutation(n_groups)]).repeat(6)


def classifier(seed=0, n_groups=12, skill=2.0, n_classes=3):
    rng = np.random.default_rng(seed)
    groups = speakers(n_groups, rng)
    truth = np.arange(len(groups)) % n_classes
    scores = softmax(skill * np.eye(n_classes)[truth] + rng.normal(size=(len(truth), n_classes)), axis=1)
    rows = pd.DataFrame({"speaker": groups, "label": truth, "prediction": scores.argmax(axis=1)})
    return rows.join(pd.DataFrame(scores).add_prefix("score_")), truth, scores.argmax(axis=1)


def detector(seed=0, n_groups=12, skill=2.0):
    rows, truth, _ = classifier(seed, n_groups, skill, n_classes=2)
    return rows.drop(columns=["prediction", "score_0"]), truth, rows["score_1"]


def tagger(seed=0, n_groups=12, skill=2.0):
    rng = np.random.default_rng(seed)
    groups = speakers(n_groups, rng)
    truth = (np.arange(len(groups))[:, None] % 7 + 1 >> np.arange(3)) % 2
    scores = expit(skill * (truth - 0.5) + rng.normal(size=truth.shape))
    rows = pd.DataFrame({"speaker": groups, "label": [";".join(np.array(list("abc"))[t > 0]) for t in truth]})
    return rows.join(pd.DataFrame(scores, columns=["score_a", "score_b", "score_c"])), truth, scores


def rater(seed=0, n_groups=12, skill=2.0):
    rng = np.random.default_rng(seed)
    groups = speakers(n_groups, rng)
    truth = np.linspace(1, 5, len(groups)).round(3)
    guessed = (truth + rng.normal(size=len(truth)) / (1 + skill)).clip(0.5).round(3)
    return pd.DataFrame({"speaker": groups, "label": truth, "prediction": guessed}), truth, guessed


def same(one, other):
    return one.to_dict() == pytest.approx(other.to_dict(), nan_ok=True)


def added(rows, metric, **options):
    """The interval of a metric that is not among the usual ones."""
    return list(score(rows, metrics=metric, **options).best.metrics.values())[-1]
