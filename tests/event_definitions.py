"""The metrics of events as their papers define them, in plain loops over lists of (onset, offset, label)."""

from itertools import groupby

import numpy as np
from scipy.optimize import linear_sum_assignment


def own(events, label):
    return sorted(event[:2] for event in events if event[2] == label)


def joined(spans):
    runs = []
    for start, end in sorted(spans):
        if runs and start <= runs[-1][1]:
            runs[-1][1] = max(runs[-1][1], end)
        else:
            runs.append([start, end])
    return runs


def is_covered(span, others, share):
    overlap = sum(max(min(span[1], end) - max(span[0], start), 0) for start, end in joined(others))
    return overlap > 0 and overlap >= share * (span[1] - span[0]) - 1e-9


def by_collars(true, found, collar=0.2, offset_share=0.2):
    """Return the hits, the true events and the detections of one label in one recording."""
    fits = np.zeros((len(true), len(found)))
    for row, (onset, offset) in enumerate(true):
        reach = max(collar, offset_share * (offset - onset))
        fits[row] = [abs(onset - start) <= collar and abs(offset - end) <= reach for start, end in found]
    return fits[linear_sum_assignment(-fits)].sum(), len(true), len(found)


def by_intersection(true, found, dtc=0.5, gtc=0.5):
    relevant = [span for span in found if is_covered(span, true, dtc)]
    hits = sum(is_covered(span, relevant, gtc) for span in joined(true))
    return hits, len(joined(true)), hits + len(found) - len(relevant)


def f1(count, y_true, y_pred, average, **settings):
    labels = sorted({event[2] for events in (*y_true, *y_pred) for event in events})
    counts = np.array(
        [
            np.sum(
                [
                    count(own(a, label), own(b, label), **settings)
                    for a, b in zip(y_true, y_pred, strict=True)
                ],
                0,
            )
            for label in labels
        ]
    )
    hits, true, found = counts.sum(0) if average == "micro" else counts[counts[:, 1] > 0].T
    return np.mean(2 * hits / (true + found))


def detections(frames, label, threshold):
    is_on = [score >= threshold for score in frames[label]]
    runs = (list(run) for on, run in groupby(range(len(is_on)), is_on.__getitem__) if on)
    return [(frames["onset"][run[0]], frames["offset"][run[-1]]) for run in runs]


def operating_point(y_true, y_score, label, threshold, lengths, dtc, gtc, cttc, alpha_ct):
    hits = n_true = rate = 0
    hours = sum(frames["offset"][-1] for frames in y_score) / 3600
    for events, frames in zip(y_true, y_score, strict=True):
        found = detections(frames, label, threshold)
        counts = by_intersection(own(events, label), found, dtc, gtc)
        hits, n_true = hits + counts[0], n_true + counts[1]
        for span in (span for span in found if not is_covered(span, own(events, label), dtc)):
            crossed = [
                3600 / lengths[other] * is_covered(span, own(events, other), cttc)
                for other in lengths.keys() - {label}
            ]
            rate += 1 / hours + alpha_ct * np.mean(crossed or 0)
    return rate, hits / n_true


def psds(y_true, y_score, dtc, gtc, cttc, alpha_ct, alpha_st, max_false_alarms):
    labels = {event[2] for events in y_true for event in events}
    lengths = {
        label: sum(b - a for events in y_true for a, b in joined(own(events, label))) for label in labels
    }
    curves = [
        [
            operating_point(y_true, y_score, label, threshold, lengths, dtc, gtc, cttc, alpha_ct)
            for threshold in {np.inf, *(score for frames in y_score for score in frames[label])}
        ]
        for label in labels
    ]
    rates = sorted({rate for curve in curves for rate, _ in curve if rate < max_false_alarms})
    area = 0
    for rate, following in zip(rates, [*rates[1:], max_false_alarms], strict=True):
        best = [max(hits for own_rate, hits in curve if own_rate <= rate) for curve in curves]
        area += (following - rate) * max(np.mean(best) - alpha_st * np.std(best), 0)
    return area / max_false_alarms
