"""Synthetic recordings, events, detections and frame scores, in which groups differ in how hard they are."""

import numpy as np
import pandas as pd
from scipy.ndimage import uniform_filter1d
from scipy.special import expit

HOP = 0.064


def true_events(n_recordings, labels, rng, seconds=10.0):
    """Each label has at most one event in any ten seconds, so that the peers accept them."""
    shares, events = np.linspace(0.5, 0.15, len(labels)), [[] for _ in range(n_recordings)]
    for row, stretch, label in np.argwhere(
        rng.random((n_recordings, round(seconds / 10), len(labels))) < shares
    ):
        onset = round(10 * stretch + rng.uniform(0, 6.5), 3)
        events[row].append((onset, round(onset + rng.uniform(0.5, 3), 3), labels[label]))
    return events


def detections(true, skills, rng):
    """``skills`` are the recordings' log-odds of finding an event."""
    found = []
    for events, skill in zip(true, skills, strict=True):
        own = [
            (max(onset + rng.normal(0, 0.1), 0), offset + abs(rng.normal(0, 0.15)), label)
            for onset, offset, label in events
            if rng.random() < expit(skill)
        ]
        strays = [(rng.uniform(0, 9), label) for _, _, label in events if rng.random() < expit(-skill)]
        found.append(own + [(onset, onset + 0.8, label) for onset, label in strays])
    return found


def frame_scores(true, labels, skills, rng, seconds=10.0):
    edges, tables = (np.arange(int(seconds / HOP) + 1) * HOP).round(3), []
    for events, skill in zip(true, skills, strict=True):
        logits = 3 * uniform_filter1d(rng.normal(size=(len(edges) - 1, len(labels))), 7, axis=0) - 3
        for onset, offset, label in events:
            logits[round(onset / HOP) : round(offset / HOP), labels.index(label)] += rng.normal(3.5 + skill)
        scores = expit(logits).astype(np.float32).astype(np.float64)
        tables.append(
            pd.DataFrame(
                np.column_stack([edges[:-1], edges[1:], scores]), columns=["onset", "offset", *labels]
            )
        )
    return tables


def as_list(events):
    """Return DCASE's table, in which a recording without events has an empty row."""
    rows = [
        (f"r{row}.wav", *event) for row, own in enumerate(events) for event in own or [(None, None, None)]
    ]
    return pd.DataFrame(rows, columns=["filename", "onset", "offset", "event_label"])
