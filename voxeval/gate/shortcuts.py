"""The rule that a model's score is not explained by what should not matter."""

from voxeval.findings import errors_in
from voxeval.gate.subject import Subject
from voxeval.gate.verdicts import Verdict, as_errors
from voxeval.leakage.sides import held_out_rows, training_rows
from voxeval.runtime import Runtime
from voxeval.scoring.results import Evaluation
from voxeval.workflows.shortcuts import Probed, behind_predictions

CODES = ("shortcut", "shortcuts-not-checked")


def judge_shortcuts(subject: Subject) -> Verdict:
    shortcuts, found = _probed(subject)
    findings = as_errors(found, ["shortcuts-not-checked"])
    if errors := errors_in(findings):
        return Verdict(errors[0].message.rstrip("."), findings)
    if shortcuts is None:
        why = findings[0].message if findings else "There is no audio to probe."
        return Verdict(why[0].lower() + why[1:-1], findings, skipped=True)
    return Verdict(shortcuts.summary, findings, skipped=not shortcuts.has_audio)


def _probed(subject: Subject) -> Probed:
    if isinstance(outcome := subject.outcome(), Evaluation):
        return outcome.shortcuts, [each for each in outcome.findings if each.code in CODES]
    table, train = subject.table(), subject.train()
    if train is None and len(held_out_rows(table)) < len(table):
        train = table
    run = subject.clips()[0]  # the runs of one recipe hear the same clips
    return behind_predictions(run, train and training_rows(train, run.table), Runtime(), subject.gate.cues)
