"""What a stress test found, and where its figures mean less than they seem to."""

from collections.abc import Iterator, Mapping

import numpy as np

from voxeval.columns.group_names import groups_in_words
from voxeval.data.table import Table
from voxeval.errors import counted, listing, option
from voxeval.findings import Finding, Severity
from voxeval.probes.stress.batches import ConditionOutputs
from voxeval.probes.stress.results import Stressed

_FEW = 0.02  # of the clips
_STEADY, _STEADY_LABEL, _SMALL_DROP = 0.8, 0.5, 0.05


def drop_findings(conditions: Mapping[str, Stressed], clean: Table) -> Iterator[Finding]:
    drops = {name: each.drop.value for name, each in conditions.items() if each.is_worse}
    if worst := sorted(drops, key=lambda name: -drops[name]):
        share = f"{len(worst)} of {counted(len(conditions), 'condition')}"
        told = listing((f"{name} by {conditions[name].shown_drop:.3f}" for name in worst), 3)
        message = f"The {clean.task.headline} gets significantly worse under {share}: {told}."
        remedy = "If the model will meet such audio in use, add some to its training data."
        yield Finding("score-drops", "warning", message, remedy, clean.place(), {"conditions": worst})
    doubts = {
        name: f"{name} ({_changes(each)}, drop {each.shown_drop:+z.3f})"
        for name, each in sorted(conditions.items(), key=lambda item: item[1].least_unchanged.share)
        if not each.is_worse
        and (
            each.unchanged < _STEADY
            or each.least_unchanged.share < _STEADY_LABEL
            or not each.drop.value < _SMALL_DROP
        )
    }
    if doubts:
        message = (
            f"No drop is significant, but the predictions are unstable under {listing(doubts.values(), 3)}."
        )
        groups = groups_in_words(clean, next(iter(conditions.values())).score.n_groups)
        remedy = (
            f"Score more {groups} to find out whether the drop is real. Even if the scores only shift, decisions at "
            "a fixed threshold will change."
        )
        yield Finding(
            "predictions-change", "warning", message, remedy, clean.place(), {"conditions": list(doubts)}
        )


def _changes(stressed: Stressed) -> str:
    label, share, _ = stressed.least_unchanged
    of_label = f", and {1 - share:.1%} of {label}" if share < min(stressed.unchanged, _STEADY_LABEL) else ""
    return f"{1 - stressed.unchanged:.1%} change{of_label}"


def constant_findings(model: str, clean: Table) -> Iterator[Finding]:
    rows = clean.rows
    if clean.task.outputs.unchanged(rows, rows.iloc[np.full(len(rows), clean.canonical_order()[0])]).all():
        message = f"{model} gives every clean clip the same prediction, so an unchanged one shows nothing."
        remedy = f"Check that it reads the audio that it is given and, if it gives scores, check {option('threshold')}."
        yield Finding("stress-not-checked", "error", message, remedy, clean.place())


def alteration_findings(name: str, altered: ConditionOutputs, clean: Table) -> Iterator[Finding]:
    if altered.n_unaltered:
        message = f"{name} left {altered.n_unaltered:,} of {counted(len(clean), 'clip')} as they were"
        evidence = {"condition": name, "n_clips": altered.n_unaltered}
        if altered.n_unaltered == len(clean):
            remedy = "Give it settings that alter these clips, or leave it out."
            yield Finding("stress-not-checked", "error", f"{message}.", remedy, clean.place(), evidence)
        else:
            message += (
                ", as when one is silent, short, clipped already or at a low rate. They count as unchanged."
            )
            severity: Severity = "warning" if altered.n_unaltered > _FEW * len(clean) else "info"
            yield Finding("clips-unaltered", severity, message, "", clean.place(), evidence)
    if altered.n_clipped:
        clips = counted(altered.n_clipped, "clip")
        message = f"Under {name}, {clips} exceeded full scale, and clipped in the 16-bit files."
        remedy = "To test without that clipping, let the model read WAV files of floats, or take samples."
        evidence = {"condition": name, "n_clips": altered.n_clipped}
        yield Finding("files-clipped", "warning", message, remedy, clean.place(), evidence)
