"""How often the 95% intervals of events and trials hold the truth.

Usage: python -m benchmarks coverage_of_events_and_trials

It also counts how often a detector that knows nothing beats the null model.
"""

from concurrent.futures import ProcessPoolExecutor

import numpy as np

from benchmarks.intervals.simulated_events import detections, frame_scores, true_events
from benchmarks.timing import header, row
from voxeval import stats
from voxeval.metrics.registry import lookup

LABELS, GROUPS, RECORDINGS_EACH = list("abcde"), (12, 40), 8
OF_LISTS = (
    "event_f1_macro",
    "event_f1_micro",
    "segment_f1_macro",
    "segment_f1_micro",
    "segment_error_rate",
    "intersection_f1_macro",
    "false_alarms_per_hour",
)
OF_FRAMES, OF_TRIALS = ("psds1", "psds2"), ("equal_error_rate", "min_dcf")


def sample_of_events(n_groups, rng, *, as_frames):
    groups = np.arange(n_groups).repeat(RECORDINGS_EACH)
    true, skills = true_events(len(groups), LABELS, rng), rng.normal(0, 0.7, n_groups)[groups]
    outputs = frame_scores(true, LABELS, skills, rng) if as_frames else detections(true, skills + 0.8, rng)
    return true, outputs, {"groups": groups, "seconds": np.full(len(groups), 10.0)}


def sample_of_trials(n_speakers, rng):
    """Some speakers are hard to recognise, and some resemble many others, on either side of a trial."""
    ease, likeness = rng.normal(0, 0.5, (2, n_speakers))
    enrol, is_target = np.arange(n_speakers).repeat(200), np.arange(200 * n_speakers) % 2 == 0
    test = (enrol + rng.integers(1, n_speakers, len(enrol))) % n_speakers
    means = np.where(is_target, 3.5 + 1.4 * ease[enrol], likeness[enrol] + likeness[test])
    return is_target, rng.normal(means), {"groups": enrol, "test_groups": np.where(is_target, enrol, test)}


def sample(names, n_groups, seed):
    rng = np.random.default_rng([n_groups, seed])
    if names == OF_TRIALS:
        return sample_of_trials(n_groups, rng)
    return sample_of_events(n_groups, rng, as_frames=names == OF_FRAMES)


def coverage(names, n_groups, n_trials):
    *population, options = sample(names, 1500, 0)
    truths = [stats.interval(*population, metric=name, **options).value for name in names]
    held = []
    for seed in range(n_trials):
        *arrays, options = sample(names, n_groups, seed)
        found = (stats.interval(*arrays, metric=name, **options) for name in names)
        held.append([each.low <= truth <= each.high for each, truth in zip(found, truths, strict=True)])
    return np.mean(held, axis=0)


def false_passes(name, n_groups, n_trials):
    """The outputs are right for other recordings."""
    passes = []
    for seed in range(n_trials):
        names = OF_FRAMES if lookup(name).needs_scores else OF_LISTS
        (true, _, options), (_, outputs, _) = (sample(names, n_groups, 2 * seed + other) for other in (0, 1))
        passes.append(stats.compare_to_null(true, outputs, metric=name, **options).low > 0)
    return np.mean(passes)


if __name__ == "__main__":
    with ProcessPoolExecutor() as pool:
        header("Metric", *(f"{n_groups} groups" for n_groups in GROUPS))
        for names, n_trials in ((OF_LISTS, 1000), (OF_FRAMES, 400), (OF_TRIALS, 1000)):
            shares = list(pool.map(coverage, [names] * 2, GROUPS, [n_trials] * 2))
            for name, *each in zip(names, *shares, strict=True):
                row(name, *(f"{share:.1%}" for share in each))
        header("Useless detectors that pass", "1 group", "3 groups", "12 groups")
        for name in ("event_f1_macro", "psds1"):
            row(
                name, *(f"{share:.1%}" for share in pool.map(false_passes, [name] * 3, (1, 3, 12), [200] * 3))
            )
