"""The rules that a score is real. Each judges what one of the job's checks found."""

import json
from collections.abc import Iterator, Mapping
from pathlib import Path

from voxeval.columns.group_names import group_words
from voxeval.columns.standard import OPTIMISTIC_COLUMN
from voxeval.data.options import listed
from voxeval.data.readings import reading_of, written_out
from voxeval.data.table import Table
from voxeval.errors import InputError, counted, listing
from voxeval.findings import Finding, distinct, errors_in
from voxeval.gate.gate_rule import GateRule
from voxeval.gate.limits import Part, evidence
from voxeval.gate.subject import Subject
from voxeval.gate.verdicts import Verdict, enforced
from voxeval.leakage.giveaways import giveaway_findings
from voxeval.leakage.results import Leakage
from voxeval.leakage.sides import held_out_rows
from voxeval.pipeline.job import Job
from voxeval.pipeline.probing import shortcuts_of
from voxeval.scoring.differences import as_shown, scope_of
from voxeval.scoring.scorecard import null_findings
from voxeval.tasks.thresholds import optimistic_finding

_OF_SCORES = {"scores", "score_kind"}
_AUDIO_REMEDY = (
    "Set audio_dir and train_audio_dir to the folders that the paths start from, or switch this rule off with "
    "audio_match = false."
)


def judge_schema(subject: Subject) -> Verdict:
    job = subject.job
    tables = [table for table in (job.table, job.train) if table is not None]
    findings = [each for each in job.table_findings if each.severity != "info"]
    if job.train is not None:
        findings += [*(each for each in job.train.findings if each.fails_gate), *giveaway_findings(job.train)]
    if not all(
        metric.needs_scores for metric in subject.metrics.values()
    ):  # a limit on decisions needs a threshold from elsewhere
        runs = job.predictions.values()
        findings += [optimistic_finding(run, "error") for run in runs if OPTIMISTIC_COLUMN in run][:1]
    gate = subject.gate
    for table in job.stored.wholes if job.request.stored else [job.table]:
        findings += _reading_changes(table, gate.expected_reading, "reading")
    if job.train is not None:
        findings += _reading_changes(job.train, gate.train_reading, "train_reading")
    uses = {"slices": list(gate.slices), "votes": listed(gate.vote), "cues": gate.cues}
    findings += [Finding("read-as", "info", reading_of(table, **uses)) for table in tables]
    summary = listing(f"{counted(len(table), 'valid row')} in {Path(table.name).name}" for table in tables)
    if job.request.stored and len(job.predictions) > 1:
        summary += f"; {len(job.predictions)} runs"
    if subject.against is not None and gate.baseline is None:
        message = f"The gate has no baseline, so the model was not compared with {subject.against}."
        findings.append(Finding("baseline-is-new", "warning", message, "Give the gate the key 'baseline'."))
    return Verdict.of_findings(enforced(findings, "schema"), summary)


def _reading_changes(table: Table, expected: Mapping[str, str] | None, key: str) -> Iterator[Finding]:
    """A table may lose its scores, or gain some: a rule that needs them says so itself."""
    if expected is None:
        return
    found = written_out(table)
    parts = {**expected, **found}.keys() - (
        set() if "scores" in expected and "scores" in found else _OF_SCORES
    )
    for part in sorted(parts):
        if (was := expected.get(part)) != (now := found.get(part)):
            before, after = ("absent" if each is None else repr(each) for each in (was, now))
            message = (
                f"The table's format differs from the one that the gate records: {part} is {after}, and was "
                f"{before}."
            )
            edit = (
                f"remove {part} from"
                if now is None
                else f"write {part} = {json.dumps(now, ensure_ascii=False)} in"
            )
            remedy = f"Save the table as before or, if the change is meant, {edit} the gate's {key}."
            yield Finding("reading-changed", "error", message, remedy, table.place())


def _split_findings(job: Job) -> list[Finding]:
    if job.trains:
        return [*job.link_findings, *job.independence_findings]
    if not job.has_sides:
        raise InputError(
            "There is nothing to check the validation clips against. Name the training table or folder with "
            'train = "...", or switch this rule off with leakage = false.'
        )
    found = list(job.leakage.findings)
    has_own_split = job.train is None or len(held_out_rows(job.table)) < len(job.table)
    if job.request.stored and has_own_split and not errors_in(found):
        found += job.own_split_findings  # each run may have a split of its own
    return distinct(found)


def judge_leakage(subject: Subject) -> Verdict:
    job = subject.job

    def is_own(finding: Finding) -> bool:
        if (
            finding.rule == "leakage-audio"
        ):  # identical audio that is at hand fails even without the search for copies
            return not subject.gate.audio_match and not finding.is_gap
        return finding.rule != "schema" or finding.severity == "error"

    findings = enforced(filter(is_own, _split_findings(job)), "leakage")
    if job.trains:
        clips = subject.clips[0]
        n_groups = clips.group_words.counted(int(clips.scorer.groups.max()) + 1)
        return Verdict.of_findings(findings, f"{n_groups} kept apart in {job.folding.plan.method}")
    leakage = job.leakage
    if errors := errors_in(findings):
        return Verdict(errors[0].message.rstrip(".") + _cost(leakage), findings)
    compared = (
        listing(leakage.compared._replace(identical_audio=False, altered_audio=False).names()) or "nothing"
    )
    if leakage.mixing and leakage.mixing.verdict == "apart":
        compared += "; the two sets sound like different speakers or recordings"
    is_clean = not any("accepted" in each.evidence for each in findings)
    return Verdict(f"no leak found; compared: {compared}" if is_clean else f"compared: {compared}", findings)


def _cost(leakage: Leakage) -> str:
    shares = (
        f"{share.score} on {share.n_clips:,} {name} clips"
        for name, share in leakage.cost.items()
        if share.n_clips
    )
    return f"; {leakage.cost['leaked'].metric} is {' and '.join(shares)}" if leakage.cost else ""


def judge_audio(subject: Subject) -> Verdict:
    job = subject.job
    found = [each for each in _split_findings(job) if each.rule == "leakage-audio"]
    if not subject.is_scored and not any(
        table is not None and "path" in table for table in (job.table, job.train)
    ):
        return Verdict("the tables name no audio", skipped=True)  # assert_no_leakage checks what it is given
    shared, gaps = tuple(each for each in found if not each.is_gap), [each for each in found if each.is_gap]
    if not (job.linked.audio.is_complete if job.trains else job.leakage.is_audio_complete):
        details = [each.message for each in gaps if "accepted" not in each.evidence]
        verdict = Verdict.failing(
            "audio-not-checked", "the audio could not all be compared", details, _AUDIO_REMEDY
        )
    elif errors_in(enforced(gaps, "leakage-audio")):
        verdict = Verdict("some clips could not be searched for copies", enforced(gaps, "leakage-audio"))
    elif job.trains:
        verdict = Verdict("clips that hold the same audio were kept together")
    else:
        verdict = Verdict("no audio is shared, whether identical or altered")
    if not shared:
        return verdict
    pairs = counted(shared[0].evidence["n_pairs"], "pair")
    return Verdict(f"{pairs} of clips across the split hold the same audio", shared + verdict.findings)


def judge_shortcuts(subject: Subject) -> Verdict:
    shortcuts, found = shortcuts_of(subject.job)
    task = subject.job.table.task
    why_not = (
        "there is no audio to check" if task.guesser else f"voxeval has no shortcut check for {task.name}"
    )
    summary = why_not if shortcuts is None else shortcuts.summary
    is_unprobed = shortcuts is None or not shortcuts.has_audio
    return Verdict.of_findings(enforced(found, "shortcuts"), summary, skipped=is_unprobed)


def judge_null(subject: Subject) -> Verdict:
    """Of several runs, the weakest decides."""
    tests = [(run, run.scorer.null_test()) for run in subject.scored]
    (table, scorer), (metric, test) = min(tests, key=lambda each: each[1][1].low)
    summary = (
        f"{metric} is {test.a:.3f} against {test.b:.3f} for {table.task.scoring.null_model}: difference "
        f"{as_shown(test)}"
    )
    figures = {"value": test.a, "limit": test.b, "low": test.low, "high": test.high, "p_value": test.p_value}
    if finding := next(null_findings("The model", (metric, test), table), None):
        if finding.is_gap:
            return Verdict.of_findings(enforced([finding], "better-than-null"), summary)
        part = Part([scorer], group_words=group_words(table, test.n_groups))
        return Verdict.failing(finding.code, summary, evidence(part), finding.remedy, figures)
    return Verdict(summary + scope_of(test, group_words(table, test.n_groups)), figures=figures)


SOUNDNESS_RULES = (
    GateRule("schema", "schema", judge_schema),
    GateRule("leakage", "leakage", judge_leakage),
    GateRule("leakage-audio", "leakage", judge_audio),
    GateRule("shortcuts", "shortcuts", judge_shortcuts),
    GateRule("better-than-null", "null", judge_null),
)
