"""A project of any task, from its own simulator, for `voxeval init` to find in the working directory."""

import numpy as np
import pandas as pd

from voxeval.tasks.simulator import in_form

NAMES = ["angry", "calm", "happy", "sad"]


class OneRecipe(np.random.Generator):
    """A simulator draws whether a model rounds its outputs. The models of one recipe never do."""

    def choice(self, options, *more, **keywords):
        return 4 if np.array_equal(options, [0, 4]) else super().choice(options, *more, **keywords)


def trained(task, clips, skill, rng):
    """Return the outputs of a model that is trained anew. Models of one skill are equally good."""
    outputs = task.simulator.outputs(clips, skill, OneRecipe(rng.bit_generator))
    return in_form(outputs, task.simulator.forms[-1])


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
