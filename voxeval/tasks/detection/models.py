"""Detectors are classifiers that are judged by their scores."""

from collections.abc import Sequence
from typing import Any

from voxeval.metrics.inputs import Array
from voxeval.tasks.classification.models import ClassModels


class DetectionModels(ClassModels):
    defaults = ("logistic", "svc-rbf")

    def headline_outputs(self, fitted: Any, features: Any, labels: Sequence[str]) -> dict[str, Array]:
        return self.fold_outputs(fitted, features, labels)
