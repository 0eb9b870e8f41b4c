"""The speed of the metrics of events against sed_eval and sed_scores_eval.

Usage: python -m benchmarks events DATA

DATA holds truth.tsv and detections.csv. sed_scores_eval needs pandas 2.
"""

import sys
from pathlib import Path

import numpy as np
import pandas as pd
import sed_eval
from sed_scores_eval import intersection_based

from benchmarks.intervals.simulated_events import detections, frame_scores, true_events
from benchmarks.timing import duration, header, row, seconds
from voxeval import metrics, stats

LABELS = list("abcdefghij")
PEER_SETTINGS = {
    "psds1": {"dtc_threshold": 0.7, "gtc_threshold": 0.7, "alpha_st": 1},
    "psds2": {
        "dtc_threshold": 0.1,
        "gtc_threshold": 0.1,
        "cttc_threshold": 0.3,
        "alpha_ct": 0.5,
        "alpha_st": 1,
    },
}


def compared(name, ours, theirs):
    values = []
    times = [seconds(lambda work=work: values.append(work())) for work in (ours, theirs)]
    gap = np.abs(np.subtract(values[0], values[-1])).max()
    row(name, *map(duration, times), f"{times[1] / times[0]:.1f}", f"{gap:.0e}")


def of_lists(folder):
    true, found = pd.read_csv(folder / "truth.tsv", sep="\t"), pd.read_csv(folder / "detections.csv")
    sides = [
        {name: rows.dropna().to_dict("records") for name, rows in each.groupby("filename")}
        for each in (true, found)
    ]
    labels = sorted(true["event_label"].dropna().unique())
    lists = [
        {
            name: [(each["onset"], each["offset"], each["event_label"]) for each in rows]
            for name, rows in side.items()
        }
        for side in sides
    ]

    def ours():
        scores = [
            f1(*lists, average=each)
            for f1 in (metrics.event_f1, metrics.segment_f1)
            for each in ("micro", "macro")
        ]
        return [*scores, metrics.segment_error_rate(*lists)]

    def theirs():
        both = (
            sed_eval.sound_event.EventBasedMetrics(labels, percentage_of_length=0.2),
            sed_eval.sound_event.SegmentBasedMetrics(labels),
        )
        for name, events in sides[0].items():
            for each in both:
                each.evaluate(events, sides[1].get(name, []))
        results = [
            each
            for one in both
            for each in (one.results_overall_metrics(), one.results_class_wise_average_metrics())
        ]
        return [*(each["f_measure"]["f_measure"] for each in results), results[2]["error_rate"]["error_rate"]]

    compared("Five event and segment metrics", ours, theirs)


def of_frames(rng):
    true = true_events(1168, LABELS, rng)
    frames = frame_scores(true, LABELS, rng.normal(0, 0.5, len(true)), rng)
    true, frames, lengths = (
        {f"r{at}": each for at, each in enumerate(values)} for values in (true, frames, [10.0] * 1168)
    )
    for name, settings in PEER_SETTINGS.items():
        compared(
            name,
            lambda name=name: getattr(metrics, name)(true, frames, lengths),
            lambda settings=settings: intersection_based.psds(frames, true, lengths, **settings)[0],
        )
        ours = seconds(lambda name=name: stats.interval(true, frames, metric=name, seconds=lengths))
        theirs = seconds(
            lambda settings=settings: intersection_based.bootstrapped_psds(frames, true, lengths, **settings)
        )
        row(f"{name} with its interval", duration(ours), duration(theirs), f"{theirs / ours:.1f}", "")


def by_length(rng):
    header("Hours, in four recordings", "event_f1_macro", "psds1")
    for hours in (2, 20):
        true = true_events(4, LABELS, rng, 900 * hours)
        found, frames = detections(true, [1] * 4, rng), frame_scores(true, LABELS, [0] * 4, rng, 900 * hours)
        works = (
            lambda true=true, found=found: metrics.event_f1(true, found),
            lambda true=true, frames=frames: metrics.psds1(true, frames),
        )
        row(hours, *(duration(seconds(work)) for work in works))


if __name__ == "__main__":
    header("Work", "voxeval", "Peer", "Ratio", "Largest difference")
    of_lists(Path(sys.argv[1]))
    of_frames(np.random.default_rng(0))
    by_length(np.random.default_rng(0))
