"""A project of any task, from its own simulator, for `voxeval init` to find in the working directory."""

import numpy as np
import pandas as pd

from voxeval.tasks.simulator import in_form

NAMES = ["angry", "calm", "happy", "sad"]


def clips_of(task, speakers, n_clips, rng):
    speakers = pd.Series(np.repeat([f"s{each}" for each in speakers], n_clips))
    paths = speakers + "/" + speakers + "_" + speakers.index.astype(str) + ".wav"
    return task.simulator.labels(len(speakers), NAMES, rng).assign(path=paths, speaker=speakers)


def write_project(task, n_groups, n_clips, skill=2.0, seed=0):
    """Write validation.csv and train.csv, and return the first. ``n_clips`` are those of each group."""
    rng = np.random.default_rng(seed)
    rows = clips_of(task, range(n_groups), n_clips, rng)
    rows = rows.join(in_form(task.simulator.outputs(rows, skill, rng), task.simulator.forms[-1]))
    rows.to_csv("validation.csv", index=False)
    train = rows[["path", "speaker", "label"]].head(200)
    train.assign(path="t" + train["path"].str.replace("/", "/t"), speaker="t" + train["speaker"]).to_csv(
        "train.csv", index=False
    )
    return rows
