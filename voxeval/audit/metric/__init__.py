"""Test someone's metric function, as a black box, against voxeval's own metrics.

This runs their code. A target given as text runs in a child process with a time limit; that is no sandbox.
"""

from voxeval.audit.metric.api import MetricCheck, audit_metric, metric_checks
from voxeval.audit.metric.loading import load_function
from voxeval.audit.metric.result import MetricAudit, Outcome
from voxeval.findings import Finding, Place

__all__ = [
    "Finding",
    "MetricAudit",
    "MetricCheck",
    "Outcome",
    "Place",
    "audit_metric",
    "load_function",
    "metric_checks",
]
