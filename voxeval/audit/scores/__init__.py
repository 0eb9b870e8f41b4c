"""Check reported figures against the class counts, a confusion matrix or the predictions."""

from voxeval.audit.scores.audit import ScoresAudit, audit_scores

__all__ = ["ScoresAudit", "audit_scores"]
