"""A team's files, as the gate meets them."""

import numpy as np
import pandas as pd

GATE = """
[gates.emotion]
predictions = "out/validation.csv"
train = "data/train.csv"
group = ["speaker"]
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
