"""Find evaluation faults in scripts and notebooks by following their data, without running them."""

from voxeval.audit import source as source
from voxeval.audit.code.catalogue import RULES
from voxeval.audit.code.project import CodeAudit, audit_code

__all__ = ["RULES", "CodeAudit", "audit_code"]
