"""The rule that a model's score is not explained by what should not matter."""

from dataclasses import replace

from voxeval.findings import errors_in
from voxeval.gate.subject import Subject
from voxeval.gate.verdicts import Verdict
from voxeval.leakage.sides import held_out_rows, training_rows
from voxeval.runtime import Runtime
from voxeval.scoring.results import Evaluation
from voxeval.workflows.shortcuts import Probed, behind_predictions

CODES = ("shortcut", "shortcuts-not-checked")


def judge_shortcuts(subject: Subject) -> Verdict:
    shortcuts, found = _probed(subject)
    findings = tuple(
        replace(each, severity="error") if each.is_gap and "accepted" not in each.evidence else each
        for each in found
    )
    if errors := errors_in(findings):
        return Verdict(errors[0].message.rstrip("."), findings)
    if shortcuts is None:
        return Verdict("there is no audio to probe", skipped=True)
    return Verdict(shortcuts.summary, findings, skipped=not shortcuts.has_audio)


def _probed(subject: Subject) -> Probed:
    if isinstance(outcome := subject.outcome(), Evaluation):
        return outcome.shortcuts, [each for each in outcome.findings if each.code in CODES]
    table, train = subject.table(), subject.train()
    if train is None and len(held_out_rows(table)) < len(table):
        train = table
    run = subject.clips()[0]  # the runs of one recipe hear the same clips
    return behind_predictions(run, train and training_rows(train, run.table), Runtime(), subject.gate.cues)
