"""What the values of scores mean: probabilities, logits, or numbers that only rank."""

import numpy as np
from scipy.special import expit, softmax

from voxeval.metrics.inputs import Array


def are_probabilities(scores: Array) -> bool:
    return not ((scores < 0) | (scores > 1)).any()


def opposite_scores(scores: Array) -> Array:
    """Of two classes, one's scores rank the other in reverse."""
    return 1 - scores if are_probabilities(scores) else -scores


def class_probabilities(logits: Array) -> Array:
    """A class's logit means nothing without the others. A lone one is of one class against the other."""
    return np.asarray(softmax(logits, axis=1) if logits.shape[1] > 1 else expit(logits))


def class_log_odds(logits: Array) -> Array:
    """They rank as the probabilities do, and keep apart those that would all round to 1.

    >>> class_log_odds(np.array([[50.0, 0.0], [40.0, 0.0]])).tolist()
    [[50.0, -50.0], [40.0, -40.0]]
    """
    if logits.shape[1] == 1:
        return logits
    behind = logits - logits.max(axis=1, keepdims=True)
    is_top = np.arange(logits.shape[1]) == behind.argmax(axis=1)[:, None]
    shares = np.exp(behind)
    others = np.log((shares.sum(axis=1, keepdims=True) - shares).clip(1))
    rivals = np.where(is_top, -np.inf, behind)  # taking the top share from the sum would lose the others
    second = rivals.max(axis=1, keepdims=True)
    others[is_top] = second[:, 0] + np.log(np.exp(rivals - second).sum(axis=1))
    return np.asarray(behind - others)
