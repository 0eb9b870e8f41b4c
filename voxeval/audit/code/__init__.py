"""Find evaluation faults in scripts and notebooks by following their data, without running them."""

from voxeval.audit.code.project import CodeAudit, audit_code
from voxeval.audit.code.rules import RULES, Rule
from voxeval.findings import Finding, Place

__all__ = ["RULES", "CodeAudit", "Finding", "Place", "Rule", "audit_code"]
