"""Findings that any kind of evidence can lead to."""

from collections.abc import Iterator, Sequence

import numpy as np

from voxeval.audit.scores.claims import Claim
from voxeval.findings import Finding, Severity
from voxeval.metrics.count_formulas import COUNT_FORMULAS
from voxeval.metrics.counts import from_sides
from voxeval.metrics.registry import lookup


def unchecked(claim: Claim, why: str) -> Finding:
    message = f"{claim} was not checked, as {why}."
    return Finding("claim-not-checked", "warning", message, "Ask for the predictions.")


def auc_from_labels(claim: Claim, balanced_accuracy: float, severity: Severity) -> Finding:
    message = f"{claim} equals what hard labels give ({balanced_accuracy:.4f}, the balanced accuracy)."
    remedy = "Compute the AUC from scores or probabilities, not from predicted labels."
    return Finding("auc-from-labels", severity, message, remedy)


def null_findings(claims: Sequence[Claim], support: Sequence[float]) -> Iterator[Finding]:
    """Flag overall scores that always guessing the most frequent class would also reach."""
    true = np.array(support)
    is_majority = np.arange(len(true)) == true.argmax()
    guessing = from_sides(range(len(true)), true * is_majority, true, true.sum() * is_majority)
    for claim in claims:
        formula = COUNT_FORMULAS.get(claim.metric)
        if formula is not None and not formula.is_binary:
            null = float(formula.of_counts(guessing, None, 0.0))
        elif claim.metric in ("roc_auc", "equal_error_rate"):
            null = 0.5
        else:
            continue
        if claim.fits(null) or (claim.value < null) == lookup(claim.metric).higher_is_better:
            message = (
                f"{claim} is no better than always guessing the most frequent class, which gives {null:.4f}."
            )
            remedy = "Report that baseline beside it."
            yield Finding("no-better-than-null", "error", message, remedy, evidence={"null": null})
