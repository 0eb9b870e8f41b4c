"""From rows of tags or ratings to jackknives."""

from collections.abc import Sequence

from voxeval.metrics.inputs import Column
from voxeval.metrics.multihot import read_tagged
from voxeval.metrics.ratings import RatingMetric, read_ratings
from voxeval.metrics.registry import Metric, lookup
from voxeval.metrics.tags import TAG_METRICS, TagMetric
from voxeval.stats.jackknife import Jackknife, read_groups
from voxeval.stats.rated import jackknife_ratings
from voxeval.stats.tagged import jackknife_tags

_OF_ALL_TAGS = {"average_precision": "mean_average_precision"} | {
    name: f"{name}_macro" for name in ("f1", "precision", "recall")
}


def tag_metric(name: str) -> TagMetric | None:
    """Some names, such as roc_auc, are of classes and of tags alike."""
    return TAG_METRICS.get(_OF_ALL_TAGS.get(name, name))


def metric_for(name: str, y_true: Column) -> Metric:
    """Multi-hot rows are tags."""
    shape = getattr(y_true, "shape", None) or (
        1,
        len(y_true[0]) if isinstance(y_true, list) and y_true and isinstance(y_true[0], list) else 1,
    )
    return (tag_metric(name) if len(shape) == 2 and shape[1] > 1 else None) or lookup(name)


def jackknives_of(
    metric: TagMetric | RatingMetric, y_true: Column, outputs: Sequence[Column], groups: Column | None
) -> list[Jackknife]:
    units = read_groups(groups, y_true)
    if isinstance(metric, RatingMetric):
        return [jackknife_ratings(metric, *read_ratings(y_true, y_pred), units) for y_pred in outputs]
    pairs = [read_tagged(y_true, y_pred, "y_pred") for y_pred in outputs]
    return [
        jackknife_tags(metric, truth, each if metric.needs_scores else each >= 0.5, units)
        for truth, each in pairs
    ]
