"""Clips that cannot be read stop the run, or are left out and counted if the user asked for that."""

import os
from collections.abc import Mapping

import numpy as np

from voxeval.audio.decoding import Clip
from voxeval.columns.standard import FILE_COLUMN
from voxeval.data.table import Table
from voxeval.errors import InputError, counted, listing, option
from voxeval.features.scan import clips_of
from voxeval.findings import Finding, FindingsError, Place
from voxeval.metrics.inputs import Array
from voxeval.storage import short_path


class NoReadableClipError(InputError):
    """Skipping the clips that cannot be read leaves none."""


def skipped_clips(table: Table, problems: Mapping[Clip, str]) -> tuple[Array, Finding]:
    """Mark the rows of these clips, and report them. Raises unless they may be skipped and others remain."""
    skipped = np.array([clip in problems for clip in clips_of(table)])
    names = dict(
        zip(
            table.files,
            table.rows["path"] if FILE_COLUMN in table else map(short_path, table.files),
            strict=True,
        )
    )
    reasons = {names[clip.file]: why for clip, why in problems.items()}
    if not table.skip_unreadable:
        message = f"{counted(len(reasons), 'file')} cannot be read."
        total = Finding("unreadable-audio", "error", message, _remedy(table, skipped))
        each = (Finding("unreadable-audio", "error", why, place=Place(file)) for file, why in reasons.items())
        raise FindingsError([total, *each])
    if skipped.all():
        raise NoReadableClipError(
            f"{table.name}: no clip can be read. {': '.join(next(iter(reasons.items())))}"
        )
    message, by_class = f"Skipped {counted(int(skipped.sum()), 'unreadable clip')} of {len(table):,}", {}
    if "label" in table:
        by_class = table.strata[skipped].value_counts().sort_index().to_dict()
        message += f" ({listing((f'{label}: {size:,}' for label, size in by_class.items()), 50)})"
    evidence = {"by_class": by_class, "files": reasons}
    return skipped, Finding(
        "clips-skipped", "warning", f"{message}: {listing(reasons, 3)}.", "", table.place(), evidence
    )


def _remedy(table: Table, unreadable: Array) -> str:
    """A score without many of the clips would mislead, so leaving them out is advised only for a few."""
    if unreadable.sum() <= max(2, 0.05 * len(table)) and not unreadable.all():
        return f"To go on without them, use {option('skip_unreadable')}."
    share = f"That is {unreadable.mean():.0%} of the clips"
    if not any(map(os.path.isfile, table.located[unreadable].iloc[:20])):
        return f"{share}. Name the folder that the paths start from with {option('audio_dir')}."
    if table.has_times:
        return f"{share}. If the times are not seconds into these files, say so with {option('times')}."
    return f"{share}, so find the cause that they share."
