"""Plots of an ``Evaluation``. Each returns a new matplotlib figure, and leaves pyplot and its settings alone.

``model`` names one of the result's models, and is the best one by default.
"""

from voxeval.report.plots.classes import confusion_matrix, precision_recall_curves, roc_curves
from voxeval.report.plots.features import decision_boundaries, importance, tsne_map
from voxeval.report.plots.scores import leaderboard, slices

__all__ = [
    "confusion_matrix",
    "decision_boundaries",
    "importance",
    "leaderboard",
    "precision_recall_curves",
    "roc_curves",
    "slices",
    "tsne_map",
]
