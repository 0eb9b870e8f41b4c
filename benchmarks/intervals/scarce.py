"""Simulated tables in which a score rests on little: many small classes, or few positives.

Each population has ``sample(rng)``, giving truth, output and groups, and ``huge(rng)``, giving truth and
output of so many rows and speakers that a metric of them is the population's own.
"""

from typing import NamedTuple

import numpy as np
from scipy.special import expit, logit, ndtri

from voxeval import metrics
from voxeval.metrics import areas
from voxeval.metrics.registry import needs_scores
from voxeval.metrics.scores import read_scored


class ManyClasses(NamedTuple):
    """Class shares follow Zipf's law. The rarest class's logit of a hit is ``harder`` below the commonest's."""

    classes: int
    rows: int
    accuracy: float = 0.7
    zipf: float = 0.0
    harder: float = 0.0
    errors_to_frequent: bool = False
    fixed_sizes: bool = False
    speakers: int = 0  # none: the rows are independent
    spread: float = 0.6
    one_label_each: bool = False

    def sample(self, rng, times=1):
        shares = np.arange(1, self.classes + 1) ** -float(self.zipf)
        shares /= shares.sum()
        draws = self.speakers if self.one_label_each else self.rows
        if self.fixed_sizes:
            truth = np.repeat(np.arange(self.classes), np.round(shares * draws).astype(int).clip(1) * times)
        else:
            truth = rng.choice(self.classes, draws * times, p=shares)
        groups = rng.integers(self.speakers * times, size=len(truth)) if self.speakers else None
        if self.one_label_each:
            groups = np.repeat(np.arange(len(truth)), self.rows // self.speakers)
            truth = truth[groups]
        skill = logit(self.accuracy) - self.harder * (np.log1p(truth) / np.log(self.classes) - 0.5)
        if self.speakers:
            skill += rng.normal(0, self.spread, groups.max() + 1)[groups]
        wrong = rng.choice(self.classes, len(truth), p=shares if self.errors_to_frequent else None)
        wrong = np.where(wrong == truth, (truth == 0) * 1 if self.errors_to_frequent else wrong - 1, wrong)
        return truth, np.where(rng.random(len(truth)) < expit(skill), truth, wrong % self.classes), groups

    def huge(self, rng, rows=2_000_000):
        draws = self.speakers if self.one_label_each else self.rows
        alone = self._replace(rows=draws, speakers=self.speakers and draws, one_label_each=False)
        return alone.sample(rng, rows // draws)[:2]


class FewPositives(NamedTuple):
    """Normal scores, of whose variance ``speaker_share`` is the speaker's. Class 0 is the negative one.

    With ``positive_speakers``, that many speakers have each other class and a speaker has one label.
    Otherwise each clip has each other class with the chance ``prevalence``.
    """

    auc: float = 0.85
    speakers: int = 24
    clips: int = 15
    positive_speakers: int = 0
    prevalence: float = 0.03
    speaker_share: float = 0.3
    positive_spread: float = 1.0
    classes: int = 2
    grouped: bool = True
    size_spread: float = 0.0
    alike_negatives: bool = False  # only the positives have a speaker's share
    skewed: bool = False  # a few speakers are much harder than the rest

    def sample(self, rng):
        sizes = np.ceil(self.clips * rng.lognormal(0, self.size_spread, self.speakers)).astype(int)
        groups = np.repeat(np.arange(self.speakers), sizes)
        if self.positive_speakers:
            truth = groups // self.positive_speakers + 1
        else:
            truth = (rng.random(len(groups)) / self.prevalence).astype(int) + 1
        truth[truth >= self.classes] = 0
        if len(np.unique(truth)) < self.classes:
            return self.sample(rng)
        shape = (self.speakers, self.classes)
        own = (1 - rng.exponential(size=shape) if self.skewed else rng.normal(size=shape))[groups]
        share = np.where(self.alike_negatives & (truth == 0), 0, self.speaker_share)[:, None]
        noise = np.sqrt(share) * own + np.sqrt(1 - share) * rng.normal(size=own.shape)
        gap = ndtri(self.auc) * np.hypot(1, self.positive_spread)
        scores = np.where(
            truth[:, None] == np.arange(self.classes), gap + self.positive_spread * noise, noise
        )
        return (
            truth,
            scores[:, 1] - gap / 2 if self.classes == 2 else scores,
            groups if self.grouped else None,
        )

    def huge(self, rng, rows=600_000):
        times = rows // self.speakers
        many = self._replace(speakers=self.speakers * times, positive_speakers=self.positive_speakers * times)
        return many._replace(clips=1, size_spread=0).sample(rng)[:2]


def output_for(metric, output):
    """Turn scores into labels for a metric that takes labels."""
    if output.dtype.kind != "f" or needs_scores(metric):
        return output
    return (output > 0) * 1 if output.ndim == 1 else output.argmax(axis=1)


_POSITIVES_OF_24 = FewPositives(0.9, 24, 20, positive_speakers=3, speaker_share=0.5, size_spread=0.7)
_ONE_LABEL_OF_12 = FewPositives(0.95, 12, 20, positive_speakers=4, speaker_share=0.7, skewed=True)
SCARCE = {
    "500 classes of about 5 clips": (
        ManyClasses(500, 2500, 0.8, speakers=100),
        ("f1_macro", "precision_macro", "precision_weighted"),
    ),
    "500 classes of exactly 5 clips": (
        ManyClasses(500, 2500, 0.8, fixed_sizes=True, speakers=100),
        ("f1_macro", "precision_macro"),
    ),
    "100 long-tailed classes": (
        ManyClasses(100, 1000, 0.8, zipf=1.3, speakers=40),
        ("recall_macro", "f1_macro", "unweighted_average_recall"),
    ),
    "100 long-tailed classes, the rare ones harder": (
        ManyClasses(100, 1000, 0.6, zipf=1.3, harder=3, errors_to_frequent=True),
        ("recall_macro", "precision_macro", "unweighted_average_recall"),
    ),
    "3% positives in 360 clips, AUC 0.8": (FewPositives(0.8), ("average_precision",)),
    "3% positives in 360 clips, AUC 0.99": (
        FewPositives(0.99, positive_spread=1.6),
        ("average_precision", "equal_error_rate"),
    ),
    "3 positive speakers of 24": (
        _POSITIVES_OF_24,
        ("roc_auc", "equal_error_rate", "unweighted_average_recall"),
    ),
    "one label a speaker among 12": (_ONE_LABEL_OF_12, ("roc_auc", "equal_error_rate")),
}


def population_value(population, metric, rng):
    truth, output = population.huge(rng)
    if not needs_scores(metric):
        return metrics.confusion_matrix(truth, output_for(metric, output)).score(metric)
    formula = metrics.REGISTRY[metric].formula
    return float(areas.over_classes(formula.area, read_scored(truth, output), formula.average))
