"""The two rules on leakage: one for what the tables show, and one for the audio."""

from dataclasses import replace

from voxeval.errors import counted, listing
from voxeval.findings import errors_in
from voxeval.gate.subject import Subject
from voxeval.gate.verdicts import Verdict
from voxeval.leakage.results import Leakage
from voxeval.scoring.results import Evaluation


def _cross_validation(subject: Subject) -> Evaluation | None:
    outcome = None if subject.gate.data is None else subject.outcome()
    return outcome if isinstance(outcome, Evaluation) else None


def judge_tables(subject: Subject) -> Verdict:
    if (result := _cross_validation(subject)) is not None and result.settings.training:
        findings = tuple(each for each in result.findings if each.code != "no-better-than-null")
        kept = f"{counted(result.n_groups, 'group')} kept apart in {result.settings.training.split}"
        return Verdict("the given split leaks" if errors_in(findings) else kept, findings)
    leakage = subject.leakage()
    # The audio has a rule of its own, unless that is switched off; identical audio must fail either way.
    elsewhere = ("audio-not-checked", *(["shared-audio"] if subject.gate.audio_match is not False else []))
    found = [
        replace(each, severity="error")
        if each.code in ("groups-not-checked", "features-not-checked")
        else each
        for each in leakage.findings
    ]
    findings = tuple(each for each in found if each.code not in elsewhere)
    compared = listing(leakage.compared._replace(identical_audio=False, altered_audio=False).names())
    if not compared:
        return Verdict.failing(
            "groups-not-checked",
            "nothing could be compared",
            [],
            "Give both tables a path or a group column.",
        )
    if not (errors := errors_in(findings)):
        return Verdict(f"nothing shared in: {compared}", findings)
    return Verdict(errors[0].message.rstrip(".") + _cost(leakage), findings)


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
    if shared := tuple(each for each in findings if each.code == "shared-audio"):
        return Verdict(
            f"{counted(shared[0].evidence['n_pairs'], 'pair')} of clips across the split hold the same audio",
            shared,
        )
    absent = [each for each in findings if each.code in ("audio-not-checked", "paths-not-checked")]
    is_misnamed = any(each.code == "paths-not-checked" for each in absent)
    if matched and not absent:
        return Verdict(summary)
    if subject.gate.audio_match is None and not matched and not is_misnamed:
        return Verdict("the audio files were not found; set audio_match = true to require them", skipped=True)
    remedy = (
        "Give both tables paths that are relative to them, or switch this rule off with audio_match = false."
    )
    return Verdict.failing(
        "audio-not-checked", "the audio could not all be compared", [each.message for each in absent], remedy
    )
