"""Compare a pull request's model with the baseline of the branch that it is to join."""

from collections.abc import Collection
from dataclasses import replace
from typing import NamedTuple

from voxeval.catalogue.gate import FALLS
from voxeval.errors import InputError
from voxeval.findings import Finding, errors_in
from voxeval.gate.baselines import MARKER, UPDATE, parsed_baseline
from voxeval.gate.git_files import file_at_ref
from voxeval.gate.history import accepted_since
from voxeval.gate.regressions.watching import Watch
from voxeval.gate.subject import Subject
from voxeval.gate.verdicts import Verdict
from voxeval.pipeline.stages import once
from voxeval.storage import short_path


class _AtRef(NamedTuple):
    """The gate as it would be with the ref's baseline, and the command that restores that."""

    subject: Subject
    restore: str


def judged_against_ref(rule: str, watch: Watch, subject: Subject) -> Verdict:
    """The working tree's baseline must hold too, as it is the one that will be merged."""
    own, at_ref = watch.verdict(subject), _at_ref(subject)
    if at_ref is None:
        message = f"{subject.against} has no baseline of this gate, so the model was compared with its own."
        return replace(own, findings=(*own.findings, Finding("baseline-is-new", "warning", message)))
    try:
        verdict = watch.verdict(at_ref.subject)
    except InputError as error:
        verdict = Verdict.of_error(error)
    if own.outcome != "failed":
        accepted = accepted_since(subject.baseline.history, at_ref.subject.baseline.history[-1], rule)
        excused = as_accepted(verdict, accepted)
        if excused.outcome != verdict.outcome:
            return replace(excused, summary=f"an update accepted that {verdict.summary}")
        return _with_remedy(excused, subject, at_ref.restore)
    codes = {error.code for error in errors_in(verdict.findings)}
    further = (error for error in errors_in(own.findings) if error.code not in codes)
    return replace(verdict, findings=(*verdict.findings, *further)) if codes else own


def as_accepted(verdict: Verdict, codes: Collection[str]) -> Verdict:
    """Turn the failures that an update was made over into warnings."""

    def accepted(error: Finding) -> Finding:
        code = "fall-accepted" if error.code in FALLS else "change-accepted"
        told = (
            f"a drop: {error.message.splitlines()[0]}"
            if error.code in FALLS
            else "a change. " + error.message
        )
        return Finding(code, "warning", f"The update of the baseline accepts {told}", evidence=error.evidence)

    findings = (
        accepted(each) if each.severity == "error" and each.code in codes else each
        for each in verdict.findings
    )
    return replace(verdict, findings=tuple(findings))


def _with_remedy(verdict: Verdict, subject: Subject, restore: str) -> Verdict:
    """A plain update would change nothing, as the working tree's baseline already suits the model."""
    file = short_path(subject.baseline_settings.file)
    remedy = (
        f"No update of {file} accepts this failure against {subject.against}. If the change is meant, run "
        f"'{restore}', and then '{UPDATE}'."
    )
    findings = (
        replace(each, remedy=remedy) if each.severity == "error" else each for each in verdict.findings
    )
    return replace(verdict, findings=tuple(findings))


@once
def _at_ref(subject: Subject) -> _AtRef | None:
    """A deleted baseline that shares no clip with this gate was another gate's."""
    file, ref = subject.baseline_settings.file, subject.against
    assert ref is not None
    if (committed := file_at_ref(file, ref, MARKER)) is None:
        return None
    name, at_ref = short_path(file), subject
    if committed.content != file.read_bytes():
        baseline = parsed_baseline(committed.content, f"{name} at {ref}")
        at_ref = subject.supposing(("job", "metrics"), baseline=baseline, history=subject.history)
    if committed.old_name is None:
        return _AtRef(at_ref, f"git checkout {ref} -- {name}")
    return (
        _AtRef(at_ref, f"git show {ref}:{committed.old_name} > {name}")
        if len(at_ref.matched[-1].shared)
        else None
    )
