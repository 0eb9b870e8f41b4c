"""How likely each label is to be wrong, given evidence that never saw it.

A label is the true one or, at a rate that is estimated, was drawn at random. The weights of the evidence and that
rate are fitted together by maximum likelihood, and Bayes' rule then gives each label's doubt.
"""

from typing import NamedTuple

import numpy as np
from scipy.optimize import minimize
from scipy.special import beta, expit, softmax

from voxeval.metrics.inputs import Array

# The log-odds of the rate. Were it let fall to nothing, a lone wrong label would be put down to chance.
_START, _LEAST = -3.0, -4.0
_SOUND_LABELS = 20  # to one wrong label, which settles the rate where nothing else does
_RIDGE = 1e-3
_MOST_CELLS = 400_000  # that the weights are fitted on
_TAIL = 8  # the degrees of freedom of a rating's error


class Doubts(NamedTuple):
    """``expected`` is what the evidence alone says, and ``otherwise`` a row's label if the given one is wrong."""

    doubt: Array
    expected: Array
    otherwise: Array


def doubts_of_choices(chosen: Array, shares: Array, evidence: Array) -> Doubts:
    """Each row has ``chosen`` one of some options, whose ``shares`` are how often each is chosen in such rows.

    ``evidence`` has a value for each row, option and source.
    """
    rows, (n_options, n_sources) = np.arange(len(chosen)), evidence.shape[1:]
    some = np.random.default_rng(0).permutation(len(rows))[: 1 + _MOST_CELLS // n_options]
    # A wrong label is drawn as often as it is given, or all alike. The likelier account wins.
    accounts = [np.broadcast_to(shares, evidence.shape[:2])[rows, chosen], np.full(len(rows), 1 / n_options)]
    fits = [
        minimize(
            _choice_loss,
            np.append(_START, weights),
            (chosen[some], usual[some], evidence[some].astype(np.float64)),
            "L-BFGS-B",
            jac=True,
            bounds=[(_LEAST, None), *[(0, None)] * n_sources],
        )
        for usual in accounts
        for weights in (np.ones(n_sources), np.full(n_sources, 4.0))
    ]
    best = int(np.argmin([fit.fun for fit in fits]))
    usual, fitted = accounts[best // 2], fits[best].x
    rate, scores = float(expit(fitted[0])), evidence @ fitted[1:].astype(evidence.dtype)
    expected = softmax(scores, axis=1)
    own = expected[rows, chosen]
    scores[rows, chosen] = -np.inf
    doubt = rate * usual * (1 - own) / ((1 - rate) * own + rate * usual)
    return Doubts(doubt, expected, softmax(scores, axis=1))


def _choice_loss(parameters: Array, chosen: Array, usual: Array, evidence: Array) -> tuple[float, Array]:
    rate, weights, rows = expit(parameters[0]), parameters[1:], np.arange(len(chosen))
    expected = softmax(evidence @ weights, axis=1)
    own = expected[rows, chosen]
    likelihood = (1 - rate) * own + rate * usual + 1e-300
    penalty = (
        (_SOUND_LABELS + 1) * np.logaddexp(0, parameters[0]) - parameters[0] + _RIDGE * weights @ weights
    )
    by_rate = (_SOUND_LABELS + 1) * rate - 1 - rate * (1 - rate) * ((usual - own) / likelihood).sum()
    surprise = evidence[rows, chosen] - np.einsum("ro,ros->rs", expected, evidence)
    by_weights = 2 * _RIDGE * weights - ((1 - rate) * own / likelihood) @ surprise
    return float(penalty - np.log(likelihood).sum()), np.append(by_rate, by_weights)


def doubts_of_numbers(values: Array, evidence: Array) -> Doubts:
    """``evidence`` has a column for each source. A number that is drawn at random lies anywhere in their range."""
    sources, span = np.column_stack([np.ones(len(values)), evidence]), np.ptp(values)
    rate, weights = float(expit(_START)), np.ones(len(values))
    for _ in range(50):  # expectation-maximisation, with Student's t for the errors
        expected = sources @ np.linalg.lstsq(sources.T * weights @ sources, sources.T * weights @ values)[0]
        squares = (values - expected) ** 2
        variance = max(weights @ squares / weights.sum(), (span / 100) ** 2)
        closeness = 1 / (1 + squares / variance / _TAIL)
        density = closeness ** ((_TAIL + 1) / 2) / np.sqrt(_TAIL * variance) / beta(0.5, _TAIL / 2)
        doubt = rate / span / ((1 - rate) * density + rate / span)
        rate, weights = (doubt.sum() + 1) / (len(values) + _SOUND_LABELS + 1), (1 - doubt) * closeness
    return Doubts(doubt, expected[:, None], expected[:, None])
