"""Whether scores are probabilities, and what follows from that."""

from voxeval.metrics.inputs import Array


def are_probabilities(scores: Array) -> bool:
    return not ((scores < 0) | (scores > 1)).any()


def opposite_scores(scores: Array) -> Array:
    """Of two classes, one's scores rank the other in reverse."""
    return 1 - scores if are_probabilities(scores) else -scores
