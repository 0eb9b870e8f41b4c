"""Hypothesis strategies for testing your own metrics, splits and evaluation code.

They favour the cases that break such code: tied scores, a class that is never predicted, unequal
groups, and speakers who have only one label.
"""

from voxeval.strategies.task_tables import InvalidTable, class_names, invalid_tables, tables
from voxeval.strategies.values import grouped_tables, label_pairs, labels, ratings, scores, tagged

__all__ = [
    "InvalidTable",
    "class_names",
    "grouped_tables",
    "invalid_tables",
    "label_pairs",
    "labels",
    "ratings",
    "scores",
    "tables",
    "tagged",
]
