"""A team's files, as the gate meets them."""

import numpy as np
import pandas as pd
from scipy.special import ndtri

GATE = """
[gates.emotion]
predictions = "out/validation.csv"
train = "data/train.csv"
group = ["speaker"]
audio_match = false
min = { accuracy = 0.60, recall_macro = 0.55 }
"""


def predictions(accuracy=0.8, speakers=range(12), seed=0):
    rng = np.random.default_rng(seed)
    rows = pd.DataFrame({"speaker": np.repeat([f"s{each}" for each in speakers], 30)})
    truth = np.arange(len(rows)) % 3
    guess = np.where(rng.random(len(rows)) < accuracy, truth, (truth + rng.integers(1, 3, len(rows))) % 3)
    names = np.array(["angry", "calm", "sad"])
    return rows.assign(
        path=rows.speaker + "/" + rows.index.astype(str) + ".wav", label=names[truth], prediction=names[guess]
    )


def detections(recall=0.91, specificity=0.97, share=0.02, size=1400, speakers=range(20), seed=0):
    """A wake word, which is every so many clips, and a detector of it."""
    is_wake = np.arange(size) % round(1 / share) == 0
    scores = np.where(is_wake, ndtri(recall), -ndtri(specificity)) + np.random.default_rng(seed).normal(
        size=size
    )
    rows = pd.DataFrame({"speaker": [f"s{speakers[row * len(speakers) // size]}" for row in range(size)]})
    return rows.assign(
        path=rows.speaker + "/" + rows.index.astype(str) + ".wav",
        label=np.where(is_wake, "wake", "other"),
        prediction=np.where(scores > 0, "wake", "other"),
        score_wake=scores,
    )
