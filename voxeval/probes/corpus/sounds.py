"""Clips that sound like nothing else in the corpus, or like another speaker than the one named."""

import numpy as np
import pandas as pd

from voxeval.data.table import Table
from voxeval.leakage.links import codes_of
from voxeval.metrics.inputs import Array
from voxeval.probes.corpus.issues import Issue, deviations
from voxeval.probes.corpus.kernel import group_means, spread_over, squared_distances, standardised

_COMPARED, _CHUNK = 3000, 2048  # clips that each clip is compared with, and that are compared at once
_NEIGHBOURS, _FAR, _FAR_RATIO = 10, 4.5, 1.6
_FEWEST_OF_A_SPEAKER = 5
_SHRINKAGE, _BY_CHANCE = 0.05, 3
_LEAST_RECOGNISED = 0.88
_FAR_FROM_SPEAKER, _PLAINLY = (
    3,
    0.33,
)  # robust standard deviations; and a share of the usual lead of the own speaker
_MOST_FEATURES = 1024


def unusual_sounds(table: Table, features: Array, twins: Array) -> Issue:
    """The tenth nearest clip decides, so that a few files of noise do not vouch for each other."""
    points, others = standardised(features), spread_over(len(features), _COMPARED)
    distances, rank = np.empty(len(points)), min(_NEIGHBOURS, len(others) // 10)
    for start in range(0, len(points), _CHUNK):
        chunk = slice(start, start + _CHUNK)
        squares = squared_distances(points[chunk], points[others])
        squares[twins[chunk, None] == twins[others]] = squares.max()
        distances[chunk] = np.log(np.partition(squares, rank - 1, axis=1)[:, rank - 1] + 1e-6) / 2
    usual, far = deviations(distances)
    ratios = np.exp(distances - usual)
    return Issue.among(
        table,
        "unusual-sound",
        "sound like nothing else in the corpus",
        (far > _FAR) & (ratios > _FAR_RATIO),
        ratios,
        lambda at: f"{ratios[at]:.1f} times the usual distance to similar clips",
    )


def other_speakers(table: Table, features: Array, twins: Array) -> Issue | None:
    """Return None unless the features tell the speakers apart. One with very few clips is not judged."""
    codes = codes_of(table.rows["speaker"])
    sets = pd.DataFrame({"speaker": codes, "twins": twins}).groupby(["speaker", "twins"]).ngroup().to_numpy()
    n_distinct = pd.Series(sets).groupby(codes).transform("nunique").to_numpy()
    judged = np.flatnonzero((n_distinct >= _FEWEST_OF_A_SPEAKER) & (codes >= 0))
    speakers, sets = pd.factorize(codes[judged])[0], pd.factorize(sets[judged])[0]
    if not speakers.any():
        return None
    nearest, misfits = _nearest_speakers(_whitened(features[judged], speakers), speakers, sets)
    if np.mean(misfits < 0) < _LEAST_RECOGNISED:
        return None
    usual, far = deviations(misfits)
    names, badness = table.rows["speaker"].to_numpy(), np.zeros(len(table))
    likeliest = names.copy()
    badness[judged] = np.where((far > _FAR_FROM_SPEAKER) & (misfits > -usual * _PLAINLY), misfits, 0)
    likeliest[judged] = names[judged[np.unique(speakers, return_index=True)[1]]][nearest]
    return Issue.among(
        table,
        "other-speaker",
        "sound like another speaker than the one named",
        badness > 0,
        badness,
        lambda at: f"named {names[at]}, sounds like {likeliest[at]}",
    )


def _whitened(features: Array, speakers: Array) -> Array:
    """Play down the directions in which one speaker's clips differ."""
    points = standardised(features[:, spread_over(features.shape[1], _MOST_FEATURES)])
    within = points - group_means(points, speakers)[speakers]
    variances, directions = np.linalg.eigh(within.T @ within / len(within))
    # With few clips for so many features, each clip's own deviation would be played down too.
    shrinkage = _SHRINKAGE + _BY_CHANCE * points.shape[1] / len(points)
    return np.asarray(points @ (directions / np.sqrt(variances + shrinkage)))


def _nearest_speakers(points: Array, speakers: Array, sets: Array) -> tuple[Array, Array]:
    """Return the nearest other speaker, and the logarithm of how much farther the named one is."""
    centres, sizes, n_twins = (
        group_means(points, speakers),
        np.bincount(speakers),
        np.bincount(sets)[sets, None],
    )
    n_clips = sizes[speakers, None]
    own = (centres[speakers] * n_clips - group_means(points, sets)[sets] * n_twins) / (n_clips - n_twins)
    nearest, to_nearest = np.empty(len(points), np.intp), np.empty(len(points))
    # The mean of few clips lies farther from a new one.
    to_own = np.square(points - own).sum(axis=1) / (1 + 1 / (n_clips - n_twins)[:, 0])
    for start in range(0, len(points), _CHUNK):
        chunk = slice(start, start + _CHUNK)
        to_all = squared_distances(points[chunk], centres) / (1 + 1 / sizes)
        to_all[np.arange(len(to_all)), speakers[chunk]] = np.inf
        nearest[chunk], to_nearest[chunk] = to_all.argmin(axis=1), to_all.min(axis=1)
    return nearest, np.log((to_own + 1e-9) / (to_nearest + 1e-9))
