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
from voxeval.metrics.detection import (
    act_dcf,
    cllr,
    false_alarm_rate_at,
    false_alarms_per_hour,
    min_cllr,
    min_dcf,
    miss_rate_at,
    partial_auc,
)
from voxeval.metrics.events import event_f1, intersection_f1, psds1, psds2, segment_error_rate, segment_f1
from voxeval.metrics.metric import Metric
from voxeval.metrics.overall import (
    accuracy,
    cohen_kappa,
    error_rate,
    matthews_correlation,
    null_accuracy,
    support,
    unweighted_average_recall,
)
from voxeval.metrics.probability import brier_score, expected_calibration_error, top_k_accuracy
from voxeval.metrics.ranking import average_precision, equal_error_rate, hinge_loss, log_loss, roc_auc
from voxeval.metrics.ratings import (
    bias,
    concordance,
    mean_absolute_error,
    mean_squared_error,
    pearson,
    quadratic_kappa,
    root_mean_squared_error,
    spearman,
)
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
from voxeval.metrics.tags import d_prime, lwlrap, tag_f1

__all__ = [
    "REGISTRY",
    "ClassReport",
    "ConfusionMatrix",
    "DetCurve",
    "Metric",
    "PrecisionRecallCurve",
    "ReportRow",
    "RocCurve",
    "accuracy",
    "act_dcf",
    "average_precision",
    "bias",
    "brier_score",
    "classification_report",
    "cllr",
    "cohen_kappa",
    "concordance",
    "confusion_matrix",
    "d_prime",
    "det_curve",
    "equal_error_rate",
    "error_rate",
    "event_f1",
    "expected_calibration_error",
    "f1",
    "false_alarm_rate_at",
    "false_alarms_per_hour",
    "false_negative_rate",
    "false_positive_rate",
    "fbeta",
    "fbeta_harmonic_macro",
    "hinge_loss",
    "intersection_f1",
    "log_loss",
    "lwlrap",
    "matthews_correlation",
    "mean_absolute_error",
    "mean_squared_error",
    "min_cllr",
    "min_dcf",
    "miss_rate_at",
    "null_accuracy",
    "partial_auc",
    "pearson",
    "precision",
    "precision_recall_curve",
    "psds1",
    "psds2",
    "quadratic_kappa",
    "recall",
    "register",
    "roc_auc",
    "roc_curve",
    "root_mean_squared_error",
    "segment_error_rate",
    "segment_f1",
    "spearman",
    "specificity",
    "support",
    "tag_f1",
    "top_k_accuracy",
    "unweighted_average_recall",
]
