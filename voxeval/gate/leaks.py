"""The two rules on leakage: one for what the tables show, and one for the audio."""

from dataclasses import replace

from voxeval.errors import counted, listing
from voxeval.findings import Finding, errors_in
from voxeval.gate import shortcuts
from voxeval.gate.subject import Subject
from voxeval.gate.verdicts import Verdict, as_errors
from voxeval.leakage.gaps import has_inferred_groups
from voxeval.leakage.results import Leakage
from voxeval.leakage.sides import held_out_rows
from voxeval.scoring.results import Evaluation
from voxeval.scoring.runs import own_split_findings

_FAILING = ("groups-not-checked", "features-not-checked", "shared-speaker", "split-kept")
_OF_OTHER_RULES = (
    "audio-not-checked",
    "no-better-than-null",
    "label-copy",
    "label-giveaway",
    "ids-missing",
    "ids-extra",
    *shortcuts.CODES,
)


def _cross_validation(subject: Subject) -> Evaluation | None:
    outcome = None if subject.gate.data is None else subject.outcome()
    return outcome if isinstance(outcome, Evaluation) else None


def judge_tables(subject: Subject) -> Verdict:
    if (result := _cross_validation(subject)) is not None and result.settings.training:
        own = [each for each in result.findings if each.code not in _OF_OTHER_RULES]
        findings = as_errors(_without_ids(own, subject, is_apart=True), _FAILING)
        kept = f"{counted(result.n_groups, 'group')} kept apart in {result.settings.training.split}"
        return Verdict(errors[0].message.rstrip(".") if (errors := errors_in(findings)) else kept, findings)
    leakage = subject.leakage()
    is_apart = leakage.mixing is not None and leakage.mixing.verdict == "apart"
    is_apart |= subject.train() is None and has_inferred_groups(subject.table())
    found = list(leakage.findings)
    is_own_split = subject.train() is None or len(held_out_rows(subject.table())) < len(subject.table())
    if subject.is_scored and is_own_split and not errors_in(found):
        found += own_split_findings(subject.predictions())  # each run may have a split of its own
    # The audio has a rule of its own. With audio_match = false, identical audio that is at hand still fails here.
    elsewhere = (
        *_OF_OTHER_RULES,
        "paths-not-checked",
        *(["shared-audio"] if subject.gate.audio_match else []),
    )
    distinct = list({each.message: each for each in found if each.code not in elsewhere}.values())
    findings = as_errors(_without_ids(distinct, subject, is_apart), _FAILING)
    if errors := errors_in(findings):
        return Verdict(errors[0].message.rstrip(".") + _cost(leakage), findings)
    compared = (
        listing(leakage.compared._replace(identical_audio=False, altered_audio=False).names()) or "nothing"
    )
    compared += "; the sides sound like different sources" if leakage.mixing and is_apart else ""
    is_clean = not any("accepted" in each.evidence for each in findings)
    return Verdict(f"nothing shared in: {compared}" if is_clean else f"compared: {compared}", findings)


def _without_ids(findings: list[Finding], subject: Subject, is_apart: bool) -> list[Finding]:
    """Where the sound keeps the sides apart, that stands in for ids, but only if the gate asks for it."""
    heard = [each for each in findings if each.code in ("groups-inferred", "sides-compared")]
    gaps = [each for each in findings if (each.code, each.severity) == ("groups-not-checked", "warning")]
    if not heard or not gaps:
        return findings
    others = [each for each in findings if each not in (*heard, *gaps)]
    if not subject.gate.infer_groups:
        offer = "To let groups that are inferred from the sound pass, add infer_groups = true."
        return [*others, *heard, *(replace(each, remedy=f"{each.remedy} {offer}".strip()) for each in gaps)]
    if is_apart:
        return [*others, *(replace(each, severity="warning") for each in heard)]
    return [*others, *(replace(each, message=f"{heard[-1].message} {each.message}") for each in gaps)]


def _cost(leakage: Leakage) -> str:
    shares = (
        f"{share.score} on {share.n_clips:,} {name} clips"
        for name, share in leakage.cost.items()
        if share.n_clips
    )
    return f"; {leakage.cost['leaked'].metric} is {' and '.join(shares)}" if leakage.cost else ""


def judge_audio(subject: Subject) -> Verdict:
    if (result := _cross_validation(subject)) is not None and result.settings.training:
        findings, matched = result.findings, result.settings.training.audio_match
        summary = "clips that hold the same audio were kept together"
    else:
        leakage = subject.leakage()
        findings, matched = leakage.findings, leakage.compared.altered_audio
        summary = "no audio is shared, whether identical or altered"
    if not subject.is_scored and not any(
        table is not None and "path" in table for table in (subject.table(), subject.train())
    ):
        return Verdict("the tables name no audio", skipped=True)  # assert_no_leakage checks what it is given
    absent = [each for each in findings if each.code in ("audio-not-checked", "paths-not-checked")]
    verdict = Verdict(summary) if matched and not absent else _not_compared(absent)
    too_short = [each for each in findings if (each.code, each.severity) == ("copies-not-checked", "warning")]
    if too_short and not verdict.findings:
        verdict = Verdict(
            "some clips could not be searched for copies", as_errors(too_short, ["copies-not-checked"])
        )
    if shared := tuple(each for each in findings if each.code == "shared-audio"):
        pairs = counted(shared[0].evidence["n_pairs"], "pair")
        return Verdict(f"{pairs} of clips across the split hold the same audio", shared + verdict.findings)
    return verdict


def _not_compared(absent: list[Finding]) -> Verdict:
    remedy = (
        "Set audio_dir and train_audio_dir to the folders that the paths start from, or switch this rule off "
        "with audio_match = false."
    )
    details = [each.message for each in absent if "accepted" not in each.evidence]
    return Verdict.failing("audio-not-checked", "the audio could not all be compared", details, remedy)
