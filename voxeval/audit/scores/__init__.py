"""Check reported figures against the class counts, a confusion matrix or the predictions."""

from voxeval.audit.scores.audit import ScoresAudit, audit_scores
from voxeval.audit.scores.claims import Claim
from voxeval.audit.scores.from_counts import Fits
from voxeval.audit.scores.recomputing import Recomputed
from voxeval.findings import Finding, Place

__all__ = ["Claim", "Finding", "Fits", "Place", "Recomputed", "ScoresAudit", "audit_scores"]
