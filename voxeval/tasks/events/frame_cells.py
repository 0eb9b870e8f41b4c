"""A recording's frame scores in one cell: the labels as JSON, a bar, and the numbers in base64.

The numbers are each frame's onset and offset in microseconds, as 64-bit integers, and then each frame's scores, as
32-bit floats. Both are little-endian.
"""

import json
from base64 import b64decode, b64encode
from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd

from voxeval.metrics.inputs import Array
from voxeval.metrics.timelines import FrameTracks


class ScoredFrames(NamedTuple):
    """One recording's: ``times`` has two columns, and ``scores`` one for each of ``names``."""

    names: list[str]
    times: Array
    scores: Array

    @classmethod
    def of(cls, cell: str) -> "ScoredFrames":
        """Raises a ValueError or a TypeError if the cell is damaged."""
        head, _, body = cell.rpartition("|")
        names, numbers = list(map(str, json.loads(head))), b64decode(body)
        n_frames = len(numbers) // (16 + 4 * len(names))
        times = np.frombuffer(numbers, "<i8", 2 * n_frames).reshape(-1, 2)
        return cls(
            names, times, np.frombuffer(numbers, "<f4", offset=times.nbytes).reshape(n_frames, len(names))
        )

    def cell(self) -> str:
        numbers = self.times.astype("<i8").tobytes() + self.scores.astype("<f4").tobytes()
        return f"{json.dumps(self.names)}|{b64encode(numbers).decode()}"


def frame_labels(cells: Iterable[str]) -> list[str]:
    return sorted({name for head in {cell.rpartition("|")[0] for cell in cells} for name in json.loads(head)})


def frames_in(cells: Iterable[str], names: Sequence[str]) -> FrameTracks:
    """Number the labels by their place among these names. All cells are of the same labels."""
    parts = [ScoredFrames.of(cell) for cell in cells]
    times, scores = (
        np.concatenate([each.times for each in parts]),
        np.concatenate([each.scores for each in parts]),
    )
    recordings = np.arange(len(parts)).repeat([len(each.times) for each in parts])
    by_label = {
        names.index(name): column.copy() for name, column in zip(parts[0].names, scores.T, strict=True)
    }
    return FrameTracks(recordings, times[:, 0].copy(), times[:, 1].copy(), by_label)


def frame_cells_of(frames: FrameTracks, names: Sequence[str]) -> "pd.arrays.ArrowStringArray":
    """Each recording has some frames."""
    labels, firsts = (
        sorted(frames.scores, key=names.__getitem__),
        np.flatnonzero(np.diff(frames.recordings)) + 1,
    )
    times = np.split(np.column_stack([frames.onsets, frames.offsets]), firsts)
    scores = np.split(np.column_stack([frames.scores[label] for label in labels]), firsts)
    own = [names[label] for label in labels]
    return pd.array(
        [ScoredFrames(own, *each).cell() for each in zip(times, scores, strict=True)], "string[pyarrow]"
    )


def with_frames_relabelled(
    cells: "pd.Series[str]", new_names: Mapping[str, str | None]
) -> "pd.arrays.ArrowStringArray":
    """Labels that are merged get the highest of their scores. Those whose new name is None are dropped."""
    old = frame_labels(cells)
    frames, merged = frames_in(cells, old), dict[str, Array]()
    for label, scores in frames.scores.items():
        if (name := new_names.get(old[label], old[label])) is not None:
            merged[name] = np.maximum(merged.get(name, scores), scores)
    return frame_cells_of(frames._replace(scores=dict(enumerate(merged.values()))), list(merged))
