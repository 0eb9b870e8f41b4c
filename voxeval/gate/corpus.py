"""The rules that check a corpus: no file is unusable, and no issue is commoner than its limit."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial

from voxeval.catalogue import CODES
from voxeval.data.training import load_training
from voxeval.errors import counted
from voxeval.gate.config import CorpusLimits
from voxeval.gate.gate_rule import GateRule
from voxeval.gate.subject import Subject
from voxeval.gate.verdicts import Verdict
from voxeval.pipeline.request import Request
from voxeval.pipeline.stages import once
from voxeval.probes.corpus.results import CorpusCheck
from voxeval.workflows.check import checked


def corpus_rules(limits: CorpusLimits) -> Iterator[GateRule]:
    result = once(partial(_result, limits))
    yield GateRule("check", "check", lambda subject: _judge_files(result(subject), limits))
    for code, most in limits.max_share.items():
        yield GateRule(f"check-max_share-{code}", "check", partial(_judge_share, result, code, most))


def _result(limits: CorpusLimits, subject: Subject) -> CorpusCheck:
    gate, source = subject.gate, limits.corpus
    request = Request(source, gate.reading, audio_match=gate.audio_match, folder=subject.folder)
    if source is None:
        request = replace(request, source=subject.job.table, reading={})
    elif not gate.has_no_model:  # the gate's keys are for its own table
        request = replace(request, source=load_training(source, **gate.reading_train), reading={})
    return checked(request, limits.features or gate.features)


def _judge_files(result: CorpusCheck, limits: CorpusLimits) -> Verdict:
    """Without limits on other things, the recordings are what the rule is for."""
    if "recordings" not in result.checked and not limits.max_share:
        return _unchecked(result, "the recordings")
    findings = tuple(each for each in result.findings if each.code not in limits.max_share)
    return Verdict.of_findings(
        findings, f"{result.n_flagged:,} of {counted(len(result.table), 'clip')} have an issue"
    )


def _judge_share(
    result_of: Callable[[Subject], CorpusCheck], code: str, most: float, subject: Subject
) -> Verdict:
    result = result_of(subject)
    if code not in result.shares:
        return _unchecked(result, code)
    share, n_clips = result.shares[code], len(result.issues[code].clips)
    clips = f"{n_clips:,} of {counted(len(result.table), 'clip')}"
    summary = f"{clips} ({share:.2%}) have {code}, and the limit is {most:.2%}"
    figures = {"value": share, "limit": most}
    if share <= most:
        return Verdict(summary, figures=figures)
    worst = [f"{each.clip}: {each.detail}" for each in result.flagged(code, 5)]
    return Verdict.failing("too-many-issues", summary, worst, CODES[code].plain_remedy, figures)


def _unchecked(result: CorpusCheck, what: str) -> Verdict:
    reasons = [f"{each.message} {each.remedy}" for each in result.findings if each.is_gap]
    reasons = reasons or [
        "The corpus lacks what that check needs, such as labels, several speakers or 30 clips."
    ]
    remedy = "Give the check what it lacks, or remove this rule."
    return Verdict.failing("unusable-input", f"{what} could not be checked", reasons, remedy)
