"""Classification metrics, written by hand on numpy alone.

The truth comes first. Keywords and their meanings are scikit-learn's. Input that could be misread,
such as text labels against numbers or a missing value, raises ``InputError``, a ``ValueError``.
"""

from voxeval.metrics.confusion import ConfusionMatrix, confusion_matrix
from voxeval.metrics.curves import (
    DetCurve,
    PrecisionRecallCurve,
    RocCurve,
    det_curve,
    precision_recall_curve,
    roc_curve,
)
from voxeval.metrics.overall import (
    accuracy,
    cohen_kappa,
    error_rate,
    matthews_correlation,
    null_accuracy,
    support,
    unweighted_average_recall,
)
from voxeval.metrics.ranking import average_precision, equal_error_rate, hinge_loss, log_loss, roc_auc
from voxeval.metrics.ratios import (
    f1,
    false_negative_rate,
    false_positive_rate,
    fbeta,
    fbeta_harmonic_macro,
    precision,
    recall,
    specificity,
)
from voxeval.metrics.registry import REGISTRY, register
from voxeval.metrics.report import ClassReport, ReportRow, classification_report

__all__ = [
    "REGISTRY",
    "ClassReport",
    "ConfusionMatrix",
    "DetCurve",
    "PrecisionRecallCurve",
    "ReportRow",
    "RocCurve",
    "accuracy",
    "average_precision",
    "classification_report",
    "cohen_kappa",
    "confusion_matrix",
    "det_curve",
    "equal_error_rate",
    "error_rate",
    "f1",
    "false_negative_rate",
    "false_positive_rate",
    "fbeta",
    "fbeta_harmonic_macro",
    "hinge_loss",
    "log_loss",
    "matthews_correlation",
    "null_accuracy",
    "precision",
    "precision_recall_curve",
    "recall",
    "register",
    "roc_auc",
    "roc_curve",
    "specificity",
    "support",
    "unweighted_average_recall",
]
