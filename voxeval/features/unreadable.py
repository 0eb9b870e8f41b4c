"""Clips that cannot be read stop the run, or are left out and counted if the user asked for that."""

from collections.abc import Mapping

from voxeval.data.table import Table
from voxeval.errors import InputError, counted, listing, option
from voxeval.findings import Finding, FindingsError, Place
from voxeval.metrics.inputs import Array


def skipped_clips(table: Table, reasons: Mapping[str, str]) -> tuple[Array, Finding]:
    """Mark the rows of these files, and report them. Raises unless they may be skipped and others remain."""
    if not table.skip_unreadable:
        remedy = f"To go on without them, use {option('skip_unreadable')}."
        total = Finding(
            "unreadable-audio", "error", f"{counted(len(reasons), 'file')} cannot be read.", remedy
        )
        each = (Finding("unreadable-audio", "error", why, place=Place(file)) for file, why in reasons.items())
        raise FindingsError([total, *each])
    skipped = table.located.isin(reasons).to_numpy(bool)
    if skipped.all():
        raise InputError(f"{table.name}: no clip can be read. {': '.join(next(iter(reasons.items())))}")
    message, by_class = f"Skipped {counted(int(skipped.sum()), 'unreadable clip')} of {len(table):,}", {}
    if "label" in table:
        by_class = table.strata[skipped].value_counts().sort_index().to_dict()
        message += f" ({listing((f'{label}: {size:,}' for label, size in by_class.items()), 50)})"
    evidence = {"by_class": by_class, "files": reasons}
    return skipped, Finding(
        "clips-skipped", "warning", f"{message}: {listing(reasons, 3)}.", "", table.place(), evidence
    )
