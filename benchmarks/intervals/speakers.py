"""Simulated speakers whose accuracies differ, for measuring coverage and false alarms."""

from typing import NamedTuple

import numpy as np
from scipy.special import expit, logit, stdtrit


class Population(NamedTuple):
    """A speaker's accuracy is logit-normal. Their number of clips is 60, or log-normal around 40."""

    centre: float = 1.0
    spread: float = 0.8
    classes: tuple = (0.25, 0.25, 0.25, 0.25)
    size_spread: float = 0.0
    one_label_each: bool = False

    def speakers(self, rng, count):
        """Return each clip's speaker, true class and logit of being predicted rightly."""
        sizes = np.full(count, 60)
        if self.size_spread:
            sizes = rng.lognormal(np.log(40), self.size_spread, count).astype(int).clip(3)
        groups = np.repeat(np.arange(count), sizes)
        truth = (
            groups % len(self.classes)
            if self.one_label_each
            else rng.choice(len(self.classes), len(groups), p=self.classes)
        )
        return groups, truth, rng.normal(self.centre, self.spread, count)[groups]

    def predict(self, rng, truth, skill):
        wrong = (truth + rng.integers(1, len(self.classes), len(truth))) % len(self.classes)
        return np.where(rng.random(len(truth)) < expit(skill), truth, wrong)

    def sample(self, rng, count):
        groups, truth, skill = self.speakers(rng, count)
        return truth, self.predict(rng, truth, skill), groups

    def two_equal_models(self, rng, count):
        """The models are equally good on the whole, and each has its own luck with each speaker."""
        groups, truth, skill = self.speakers(rng, count)
        a, b = (self.predict(rng, truth, skill + rng.normal(0, 0.4, count)[groups]) for _ in range(2))
        return truth, a, b, groups


POPULATIONS = {
    "equal speakers": Population(),
    "very unequal speakers": Population(size_spread=1.2),
    "a 5% class": Population(centre=1.8, classes=(0.95, 0.05)),
    "one label a speaker, 0.93": Population(3.4, 1.5, (0.5, 0.5), one_label_each=True),
}


def plain_jackknife(jackknife):
    """The reference: leave one speaker out, with t(G-1) on the logit scale."""
    value, left_out = np.clip(jackknife.value, 1e-9, 1 - 1e-9), jackknife.left_out
    error = np.sqrt((len(left_out) - 1) * left_out.var()) / (value * (1 - value))
    return expit(logit(value) + np.array([-1, 1]) * stdtrit(len(left_out) - 1, 0.975) * error)
