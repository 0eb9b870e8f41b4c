"""Coverage of the intervals of tags and ratings, and false passes of the null test of tags.

Usage: python -m benchmarks coverage_of_tags_and_ratings [RUNS] [tags | ratings | chance]...
"""

import sys
from typing import NamedTuple

import numpy as np
from scipy.special import ndtri

from benchmarks.timing import header, row
from voxeval.metrics.ratings import RATING_FORMULAS
from voxeval.metrics.registry import lookup
from voxeval.metrics.tags import TAG_FORMULAS
from voxeval.stats.intervals import interval_of
from voxeval.stats.permutation import permutation_test
from voxeval.stats.ratings import jackknife_ratings
from voxeval.stats.tags import jackknife_tags

GROUPS, POPULATION = (12, 24), 8000


def draw_groups(random, n_groups, unequal, clips=20):
    sizes = np.ceil(clips * random.lognormal(-(unequal**2) / 2, unequal, n_groups)).astype(int)
    return np.arange(n_groups).repeat(sizes)


class Tags(NamedTuple):
    """Each group has its own taste for each tag, its own offset in each tag's scores, and its own ease."""

    shares: np.ndarray
    skill: float | np.ndarray = 2.0
    clustering: float = 0.2  # the groups' share in the variance behind the tags, and behind the scores
    unequal: float = 0.3  # the standard deviation of the logarithm of a group's size

    def draw(self, random, n_groups):
        groups = draw_groups(random, n_groups, self.unequal)

        def noise():
            shared, own = (random.normal(size=(n, len(self.shares))) for n in (n_groups, len(groups)))
            return np.sqrt(self.clustering) * shared[groups] + np.sqrt(1 - self.clustering) * own

        truth = noise() < ndtri(self.shares)
        ease = random.lognormal(0, 0.25, n_groups)[groups, None]
        return truth, truth * self.skill * ease + noise() - 1.5, groups


class Ratings(NamedTuple):
    """Each speaker has their own level, their own bias in the predictions, and their own noise."""

    error: float = 0.6
    speakers: float = 0.3  # their share in the variance of the ratings, and of the errors
    unequal: float = 0.3
    tails: float = 100  # degrees of freedom of the errors

    def draw(self, random, n_groups):
        groups = draw_groups(random, n_groups, self.unequal)
        level, bias, noisy = random.normal(size=(3, n_groups))[:, groups]
        shared, own = np.sqrt([self.speakers, 1 - self.speakers])
        true = (3 + shared * level + own * random.normal(size=len(groups))).clip(1, 5)
        errors = shared * bias + own * np.exp(0.25 * noisy) * random.standard_t(self.tails, len(groups))
        return true, 0.4 + 0.9 * true + self.error * errors, groups


COMMON, RARE = np.geomspace(0.4, 0.1, 6), np.geomspace(0.2, 0.004, 20)
TAGS = {
    "6 common tags": Tags(COMMON),
    "20 tags, 20% to 0.4%": Tags(RARE),
    "the same, rare ones harder": Tags(RARE, np.linspace(3, 1, 20)),
    "the same, a strong model": Tags(RARE, 4.0),
    "the same, very unequal groups": Tags(RARE, clustering=0.5, unequal=0.9),
    "60 tags of 1.5%": Tags(np.full(60, 0.015)),
    "one tag of 3%": Tags(np.array([0.03])),
    "one tag of 3%, a strong model": Tags(np.array([0.03]), 3.5),
}
RATINGS = {
    "speakers 30%": Ratings(),
    "speakers 70%": Ratings(speakers=0.7),
    "speakers 95%": Ratings(speakers=0.95),
    "a strong model": Ratings(error=0.2),
    "a weak model": Ratings(error=2.5),
    "very unequal speakers": Ratings(speakers=0.5, unequal=0.9),
    "heavy-tailed errors": Ratings(tails=4),
}
USELESS = {
    "6 common tags": Tags(COMMON, 0.0),
    "20 tags, 20% to 0.4%": Tags(RARE, 0.0),
    "one tag of 3%": Tags(np.array([0.03]), 0.0),
    "60 tags of 1.5%, groups 90%": Tags(np.full(60, 0.015), 0.0, 0.9),
    "the same, very unequal groups": Tags(np.full(60, 0.015), 0.0, 0.9, 0.9),
}


def outputs_for(formula, outputs):
    return outputs >= 0 if getattr(formula, "ratio", None) else outputs


def versus_chance(truth, scores, groups):
    model = jackknife_tags(TAG_FORMULAS["mean_average_precision"], truth, scores, groups)
    return permutation_test(model, truth, scores, groups)


def coverage(setting, metrics, jackknife, runs, counts=GROUPS):
    """Yield, for each number of groups, each metric's coverage, and its median width over the least possible."""
    random = np.random.default_rng(0)
    truth, outputs, _ = setting.draw(random, POPULATION)
    targets = {name: each.of_rows(truth, outputs_for(each, outputs)) for name, each in metrics.items()}
    for n_groups in counts:
        found = {name: [] for name in metrics}
        for _ in range(runs):
            truth, outputs, groups = setting.draw(random, n_groups)
            for name, each in metrics.items():
                interval = interval_of(
                    jackknife(each, truth, outputs_for(each, outputs), groups), lookup(name).bounds
                )
                if not np.isnan(interval.value):
                    found[name].append(
                        np.subtract([interval.low, interval.value, interval.high], targets[name])
                    )
        yield {name: summary(*np.transpose(errors)) for name, errors in found.items()}


def summary(low, value, high):
    """The arguments are relative to the truth. The least width holds 95% of the finite scores' errors."""
    least = 2 * np.quantile(np.abs(value[np.isfinite(value)]), 0.95)
    return np.mean((low <= 0) & (high >= 0)), np.median(high - low) / least if least else np.nan


def coverage_table(settings, metrics, jackknife, runs):
    header("Coverage in %, 12 / 24 groups", *(f"`{name}`" for name in metrics))
    widths = []
    for title, setting in settings.items():
        cells = list(coverage(setting, metrics, jackknife, runs))
        widths += [[cell[name][1] for name in metrics] for cell in cells]
        row(title, *(" / ".join(f"{100 * cell[name][0]:.1f}" for cell in cells) for name in metrics))
    row("Median relative width", *(f"{width:.2f}x" for width in np.nanmedian(widths, axis=0)))


def passes(setting, n_groups, runs):
    random = np.random.default_rng(0)
    return np.mean([versus_chance(*setting.draw(random, n_groups)).low > 0 for _ in range(runs)])


def chance_table(runs):
    counts = (3, 6, *GROUPS)
    header("Passes the null test", *(f"{count} groups" for count in counts))
    for title, setting in {**USELESS, "a real model, d' 1, 20 tags": Tags(RARE, 1.0)}.items():
        row(title, *(f"{passes(setting, count, runs):.1%}" for count in counts))


if __name__ == "__main__":
    runs, parts = int(sys.argv[1]) if sys.argv[1:] else 1000, sys.argv[2:] or ["tags", "ratings", "chance"]
    if "tags" in parts:
        coverage_table(TAGS, TAG_FORMULAS, jackknife_tags, runs)
    if "ratings" in parts:
        coverage_table(RATINGS, RATING_FORMULAS, jackknife_ratings, runs)
    if "chance" in parts:
        chance_table(runs)
