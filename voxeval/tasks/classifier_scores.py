"""What a fitted scikit-learn classifier says of each class."""

from typing import Any

import numpy as np

from voxeval.metrics.inputs import Array


def class_scores(fitted: Any, features: Any) -> tuple[Array, float] | None:
    """Return a column for each of its classes, and a score under all others for a class that it never saw."""
    settings = fitted.get_params() if hasattr(fitted, "get_params") else {}
    # An SVC's probabilities can invert its own ranking.
    is_svc = any(key.endswith("probability") and value is True for key, value in settings.items())
    if hasattr(fitted, "predict_proba") and not is_svc:
        return fitted.predict_proba(features), 0.0
    if not hasattr(fitted, "decision_function"):
        return None
    scores = fitted.decision_function(features)
    scores = np.column_stack([-scores, scores]) if scores.ndim == 1 else scores
    return scores, scores.min() - 1
