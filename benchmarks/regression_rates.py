"""How often the gate that `init` writes fails a retrained model: python benchmarks/regression_rates.py

A clip is right if a normal variable is under a threshold. Its variance has parts that two models share, from the
speaker and the clip, and parts that each model draws anew: for the speaker, for the class and for the clip.
"""

import sys
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy.special import ndtri
from timing import header, row

from voxeval import Table
from voxeval.gate import regression
from voxeval.gate.baselines import usual_metrics
from voxeval.gate.config import Baseline
from voxeval.gate.starter.floors import overall_floors, rare_class_floors
from voxeval.scoring.scored import ScoredTable

BETWEEN_SPEAKERS = 0.2  # of the variance in how hard a clip is
SPEAKER_COUNTS = (3, 6, 12, 24, 40)


class World(NamedTuple):
    """``shared`` is how much of a clip's own difficulty both models meet. ``drift`` is the variance that a
    model draws for each speaker and each class, and ``luck`` the deviation of its accuracy between seeds."""

    shares: tuple[float, ...] = (0.25,) * 4
    recalls: tuple[float, ...] = (0.8,) * 4
    n_speakers: int = 24
    least_clips: int = 0
    shared: float = 0.5
    drift: float = 0.01
    luck: float = 0


KINDS = {
    "4 even classes": World(),
    "2% positives": World((0.98, 0.02), (0.97, 0.91), least_clips=1500),
    "50 classes": World((0.02,) * 50, (0.9,) * 50, least_clips=1000),
}


class Sample:
    """One validation set, on which models can be drawn."""

    def __init__(self, world, rng):
        self.world, self.rng = world, rng
        size = max(60 * world.n_speakers, world.least_clips)
        self.speakers = np.arange(size) * world.n_speakers // size
        self.true = rng.permutation(np.searchsorted(np.cumsum(world.shares), (np.arange(size) + 0.5) / size))
        self.own = (1 - BETWEEN_SPEAKERS - 2 * world.drift) * (1 - world.shared)
        self.common = self.noise(BETWEEN_SPEAKERS, self.speakers)
        self.common += self.noise((1 - BETWEEN_SPEAKERS - 2 * world.drift) * world.shared, np.arange(size))
        self.names = pd.array([str(code) for code in range(len(world.shares))], "string[pyarrow]")

    def noise(self, variance, codes):
        return np.sqrt(variance) * self.rng.normal(size=codes.max() + 1)[codes]

    def model(self, change=lambda sample, recalls: recalls):
        world, n_classes = self.world, len(self.world.shares)
        recalls = change(self, np.array(world.recalls)[self.true]) + world.luck * self.rng.normal()
        hardness = self.common + self.noise(self.own, np.arange(len(self.true)))
        by_class = self.noise(world.drift * (n_classes > 2), self.true)
        hardness += (
            self.noise(world.drift, self.speakers) + by_class - by_class.mean()
        )  # what one gains, others lose
        lead = ndtri(recalls.clip(1e-9, 1 - 1e-9)) - hardness
        wrong = (self.true + self.rng.integers(1, n_classes, len(lead))) % n_classes
        rows = {
            "label": self.names[self.true],
            "prediction": self.names[np.where(lead > 0, self.true, wrong)],
        }
        rows |= {"score_1": np.where(self.true == 1, lead, -lead)} if n_classes == 2 else {}
        return ScoredTable.of(Table(pd.DataFrame(rows), "predictions", "", Path()), self.speakers)


def fails(before, now, floors=True):
    """Apply the rules as the gate does, without its files."""
    pair = regression.Paired(now[0].table, [run.scorer for run in now], [run.scorer for run in before])
    settings, levels = Baseline(file=""), (regression.MAIN_LEVEL, regression.EXTRA_LEVEL)
    judges = [
        partial(regression.judge_metric, *each) for each in zip(usual_metrics(before), levels, strict=False)
    ]
    if any(
        judge(settings, pair).outcome == "failed"
        for judge in [regression.judge_classes, regression.judge_groups, *judges]
    ):
        return True
    limits = [(name, None, floor) for name, floor in overall_floors(before).items()]
    limits += [("recall", label, floor) for label, floor in rare_class_floors(before).items()]
    return floors and any(
        np.mean([run.jackknife(name, label).value for run in pair.now]) < floor
        for name, label, floor in limits
    )


def unchanged(sample, recalls):
    return recalls


def five_points(sample, recalls):
    return recalls - 0.05


def class_lost(sample, recalls):
    return np.where(sample.true == 1, 0, recalls)


def speakers_lost(sample, recalls):
    return np.where(sample.speakers < max(1, sample.world.n_speakers // 20), 0, recalls)


def speaker_guessed(sample, recalls):
    return np.where(sample.speakers == 0, 1 / len(sample.world.shares), recalls)


def half_as_many(sample, recalls):
    return np.where(sample.true == 1, recalls / 2, recalls)


def four_times_the_errors(sample, recalls):
    return 1 - 4 * (1 - recalls)


def failure_rate(world, change=unchanged, trials=2000, runs=(1, 1)):
    rng, failures = np.random.default_rng(0), 0
    for _ in range(trials):
        sample = Sample(world, rng)
        failures += fails(
            [sample.model() for _ in range(runs[0])], [sample.model(change) for _ in range(runs[1])]
        )
    return failures / trials


def table(pool, titles, lines):
    """Each line is its first cells, and the arguments of a failure rate for each further cell."""
    rates = [[pool.submit(failure_rate, *arguments) for arguments in cells] for _, cells in lines]
    header(*titles)
    for (names, _), cells in zip(lines, rates, strict=True):
        row(*names, *(f"{cell.result():.1%}" for cell in cells))
    print(flush=True)


def main(pool, trials):
    sharp = World((0.5, 0.5), (0.994, 0.994), least_clips=6000)
    modest = World((0.1,) * 10, (0.58,) * 10)
    cases = [
        *((f"{kind}, equally good", world, unchanged) for kind, world in KINDS.items()),
        ("Equal error rate 0.006, equally good", sharp, unchanged),
        ("Equal error rate 0.006 to 0.024", sharp, four_times_the_errors),
        *((f"{kind}, a class falls to 0", world, class_lost) for kind, world in KINDS.items()),
        *((f"{kind}, a speaker in 20 falls to 0", world, speakers_lost) for kind, world in KINDS.items()),
        ("2% positives, half as many found", KINDS["2% positives"], half_as_many),
        ("10 classes at 0.58, equally good", modest, unchanged),
        ("10 classes at 0.58, one speaker falls to chance", modest, speaker_guessed),
    ]
    lines = [
        (
            [name],
            [
                (world._replace(n_speakers=n), change, trials // (1 if change is unchanged else 5))
                for n in SPEAKER_COUNTS
            ],
        )
        for name, world, change in cases
    ]
    table(pool, ["Retrained model", *(f"{n} speakers" for n in SPEAKER_COUNTS)], lines)

    lines = [
        (
            [accuracy, name],
            [
                (World(recalls=(accuracy,) * 4, shared=shared, drift=0), change, 2 * trials)
                for change in (unchanged, five_points)
            ],
        )
        for accuracy in (0.6, 0.75, 0.9)
        for name, shared in (("independent, given the speaker", 0), ("half shared", 0.5))
    ]
    table(pool, ["Accuracy", "Errors of the two models", "Equally good", "5 points worse"], lines)

    lines = [
        (runs, [(World(luck=0.02), change, trials // 2, runs) for change in (unchanged, five_points)])
        for runs in ((1, 1), (3, 1), (5, 1), (3, 3), (5, 5), (10, 10))
    ]
    table(pool, ["Runs in the baseline", "Runs now", "Equally good", "5 points worse"], lines)


if __name__ == "__main__":
    with ProcessPoolExecutor() as processes:
        main(processes, int(sys.argv[1]) if sys.argv[1:] else 2000)
