"""Every finding code, with its meaning, its remedy and the gate rule that it fails.

The manual's tables are written from it. It imports no library, as pytest imports it in every run.
"""

from collections.abc import Mapping

from voxeval.catalogue import (
    audit_code,
    audit_metric,
    audit_scores,
    corpus,
    gaps,
    gate,
    inputs,
    leakage,
    probes,
)
from voxeval.catalogue.entry import Code, RuleName

__all__ = ["ACCEPTABLE", "CODES", "Code", "RuleName"]

# A few codes, such as crash, also have an entry in an audit's own words. The later table wins here,
# so that a code has the entry that a gate goes by.
CODES: Mapping[str, Code] = {
    **audit_scores.CODES,
    **audit_metric.CODES,
    **audit_code.CODES,
    **inputs.TABLES,
    **inputs.AUDIO,
    **inputs.PREDICTIONS,
    **leakage.LEAKS,
    **leakage.SPLITS,
    **probes.SHORTCUTS,
    **probes.STRESS,
    **corpus.CODES,
    **corpus.RATERS,
    **gaps.CODES,
    **gate.CODES,
}

ACCEPTABLE = tuple(code for code, entry in CODES.items() if entry.acceptable)
