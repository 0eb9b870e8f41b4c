"""Simulated detectors, classifiers with probabilities, and streams of false alarms.

Each population has ``sample(rng, groups)``, giving the keywords of ``stats.interval``, and ``value(name, rng)``,
giving the metric on so many groups that it is the population's own.
"""

from typing import NamedTuple

import numpy as np
from scipy.special import ndtri, softmax

from voxeval import metrics, stats
from voxeval.metrics.registry import settings_of
from voxeval.metrics.settings import base_name, read_settings


def _of_rows(name, rows):
    settings = read_settings(name, settings_of(base_name(name))) if "(" in name else {}
    return getattr(metrics, base_name(name))(rows["y_true"], rows["y_pred"], **settings)


def _members(rng, groups, clips, size_spread):
    return np.arange(groups).repeat(np.ceil(clips * rng.lognormal(0, size_spread, groups)).astype(int))


class Detector(NamedTuple):
    """Normal scores, of whose variance ``speaker_share`` is the speaker's own on each side.

    They are true log-likelihood ratios times ``boldness``.
    """

    eer: float
    clips: int
    prevalence: float = 0.3
    speaker_share: float = 0.3
    size_spread: float = 0.0
    boldness: float = 1.0
    one_label_each: bool = False

    def sample(self, rng, groups):
        members = _members(rng, groups, self.clips, self.size_spread)
        truth = members % 3 == 0 if self.one_label_each else rng.random(len(members)) < self.prevalence
        own = rng.normal(size=(groups, 2))[members, truth * 1]
        noise = np.sqrt(self.speaker_share) * own + np.sqrt(1 - self.speaker_share) * rng.normal(
            size=len(own)
        )
        gap = -2 * ndtri(self.eer)
        return {
            "y_true": truth,
            "y_pred": self.boldness * gap * (gap * (truth - 0.5) + noise),
            "groups": members,
        }

    def value(self, name, rng):
        return _of_rows(name, self._replace(clips=1, size_spread=0).sample(rng, 2_000_000))


class Classifier(NamedTuple):
    """Labels are drawn from true probabilities, whose logits the model reports times ``boldness``."""

    classes: int
    clips: int
    sharpness: float = 2.0
    boldness: float = 1.0
    size_spread: float = 0.0

    def sample(self, rng, groups):
        members = _members(rng, groups, self.clips, self.size_spread)
        shape = (len(members), self.classes)
        logits = rng.normal(size=shape) * self.sharpness * rng.lognormal(0, 0.4, (groups, 1))[members]
        # Half of a speaker's clips share their luck, which leaves each clip's probabilities true.
        shared = rng.gumbel(size=(groups, self.classes))[members]
        luck = np.where(rng.random((len(members), 1)) < 0.5, shared, rng.gumbel(size=shape))
        reported = softmax(self.boldness * logits, axis=1)
        output = reported[:, 1] if self.classes == 2 else reported
        return {"y_true": (logits + luck).argmax(axis=1), "y_pred": output, "groups": members} | (
            {} if self.classes == 2 else {"labels": np.arange(self.classes)}
        )

    def value(self, name, rng):
        if name == "expected_calibration_error" and self.boldness == 1:
            return 0.0
        return _of_rows(name, self._replace(clips=1, size_spread=0).sample(rng, 1_000_000))


class Stream(NamedTuple):
    """Negative clips of about a minute. A group's own rate is gamma, with the relative deviation ``spread``."""

    per_hour: float
    spread: float
    clips: int = 60
    size_spread: float = 0.5

    def sample(self, rng, groups):
        members = _members(rng, groups, self.clips, self.size_spread)
        seconds = rng.uniform(30, 90, len(members))
        rates = self.per_hour * rng.gamma(self.spread**-2, self.spread**2, groups)[members]
        alarms = rng.random(len(members)) < rates * seconds / 3600
        return {"y_true": np.zeros_like(alarms), "y_pred": alarms, "groups": members, "seconds": seconds}

    def value(self, name, rng):
        return self.per_hour


DETECTORS = {
    "EER 15%, 40 clips a group": Detector(0.15, 40),
    "EER 2%, 40 clips": Detector(0.02, 40),
    "EER 8%, about 400 clips, overconfident": Detector(0.08, 400, size_spread=0.7, boldness=2),
    "EER 10%, 5% positives, alike groups": Detector(0.1, 100, prevalence=0.05, speaker_share=0.02),
    "EER 10%, one label a group": Detector(0.1, 40, speaker_share=0.5, one_label_each=True),
}
CLASSIFIERS = {
    "2 classes, calibrated": Classifier(2, 40),
    "2 classes, rarely wrong": Classifier(2, 20, sharpness=20, boldness=2),
    "6 classes, calibrated": Classifier(6, 40),
    "6 classes, overconfident": Classifier(6, 40, boldness=2),
    "6 classes, about 200 clips, shy": Classifier(6, 200, boldness=0.7, size_spread=0.7),
}
STREAMS = {
    "0.05 an hour": Stream(0.05, 0.5),
    "0.5 an hour": Stream(0.5, 0.5),
    "0.5 an hour, in bursts": Stream(0.5, 2),
    "5 an hour": Stream(5, 0.5),
    "3 an hour, in bursts": Stream(3, 1.5),
}
OF_DETECTORS = [
    "min_dcf",
    "min_dcf(p_target=0.95, c_fa=10)",
    "act_dcf",
    "act_dcf(p_target=0.95, c_fa=10)",
    "cllr",
    "min_cllr",
    "miss_rate_at",
    "miss_rate_at(false_alarm_rate=0.1)",
    "false_alarm_rate_at",
    "false_alarm_rate_at(miss_rate=0.1)",
    "partial_auc",
]
OF_PROBABILITIES = ["expected_calibration_error", "brier_score", "top_k_accuracy"]


def coverage(population, name, group_counts, runs, rng):
    """Yield the share of intervals that hold the population's value, and their median width."""
    truth = population.value(name, rng)
    for groups in group_counts:
        results = [stats.interval(**population.sample(rng, groups), metric=name) for _ in range(runs)]
        low, high = np.array([(each.low, each.high) for each in results]).T
        yield np.mean((low <= truth) & (truth <= high)), np.median(high - low)
