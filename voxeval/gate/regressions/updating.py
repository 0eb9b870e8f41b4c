"""Accept today's model as the baseline, and say what that changes."""

from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import replace

from voxeval.catalogue.gate import FALLS
from voxeval.errors import InputError, counted
from voxeval.findings import Finding, errors_in
from voxeval.gate.baselines import MARKER, NoBaselineError, Stored, usual_metrics, write_baseline
from voxeval.gate.gate_rule import GateRule
from voxeval.gate.history import MOST_ENTRIES, HistoryEntry
from voxeval.gate.regressions.against import as_accepted
from voxeval.gate.regressions.matching import MatchedModel
from voxeval.gate.regressions.movements import newly_wrong
from voxeval.gate.regressions.standards import Standards
from voxeval.gate.regressions.watching import GROWTH, main_change, main_metrics, watches_of
from voxeval.gate.soundness import SOUNDNESS_RULES
from voxeval.gate.stored_models import StoredModel, clip_keys
from voxeval.gate.subject import Subject
from voxeval.gate.verdicts import Verdict
from voxeval.pipeline.stages import once
from voxeval.report.changes import moved_clips
from voxeval.stats.drops import DropTest
from voxeval.storage import check_output, marked

_GAIN_LEVEL = 0.005  # how often luck may move the reference up, which would fail the next equally good models
_MOST_EARLIER = 4


@once
def updated(subject: Subject) -> dict[str, Verdict]:
    """Write the baseline, and return the verdict of each regression rule by its name."""
    file, watches = subject.baseline_settings.file, watches_of(subject)
    check_output(file, marked(MARKER))
    if file.exists():
        _refuse_unsound(subject)
    metrics = list(map(subject.metric, subject.baseline_settings.metrics)) or usual_metrics(subject.scored)
    new, written = (
        Stored.first(subject.clips, metrics, subject.gate.vote),
        f"the baseline {file.name} was written",
    )
    try:
        old = subject.baseline
    except NoBaselineError:
        write_baseline(file, new)
        score = f"{metrics[0]} is {new.history[0].value:.3f}"
        return dict.fromkeys(watches, Verdict(f"{written}, so nothing was compared: {score}", skipped=True))
    verdicts = {
        name: GateRule(name, "regression", each.verdict).judge(subject) for name, each in watches.items()
    }
    accepted = _failures(verdicts)
    if new.latest == old.latest and new.scores.keys() == old.scores.keys() and not accepted:
        return dict.fromkeys(watches, Verdict(f"the baseline {file.name} is up to date"))

    earlier, why = _earlier_models(subject, new.latest, has_fallen=not FALLS.isdisjoint(accepted))
    entry = {"number": old.history[-1].number + 1, "reference": not earlier, "accepted": accepted}
    history = [*old.history, new.history[0].model_copy(update=entry)][-MOST_ENTRIES:]
    note = Finding("baseline-updated", "info", "\n".join([*_changes(subject, history), why]))
    write_baseline(file, replace(new, history=history, earlier=earlier))
    return {
        name: _as_written(as_accepted(each, accepted), written, note, history)
        for name, each in verdicts.items()
    }


def _refuse_unsound(subject: Subject) -> None:
    for rule in SOUNDNESS_RULES:
        if rule.name != "leakage-audio" and rule.judge(subject).outcome == "failed":
            name = subject.baseline_settings.file.name
            raise InputError(f"The baseline {name} was kept, as the rule {rule.name} fails. Fix that first.")


def _failures(verdicts: Mapping[str, Verdict]) -> dict[str, dict[str, str]]:
    """Give the first line of each error, by its code and its rule."""
    lines: dict[str, dict[str, str]] = {}
    for rule, verdict in verdicts.items():
        for error in errors_in(verdict.findings):
            lines.setdefault(error.code, {})[rule] = error.message.splitlines()[0]
    return lines


def _earlier_models(subject: Subject, new: StoredModel, *, has_fallen: bool) -> tuple[list[StoredModel], str]:
    """Return the models that later ones must still be as good as, and say why."""
    if has_fallen:
        return [], "This model is the new reference, as its lower score was accepted."
    if not len(subject.matched[-1].shared):
        return [], "This model is the new reference, as it shares no clip with the old one."
    if _shows_gain(subject):
        return [], "This model is the new reference, as it is significantly better than the old one."
    kept, (*earlier, latest) = [], subject.matched
    if not earlier or _covers_more(latest, earlier[-1]):
        earlier.append(latest)
    keys = clip_keys(subject.clips[0].table)
    for model in (*earlier[:1], *earlier[1:][1 - _MOST_EARLIER :]):
        stored = StoredModel.of([run.table for run in model.clips], keys[model.shared], with_scores=True)
        changed, _ = stored.differences_from(new)
        if changed:
            kept.append(stored)
    if not kept:
        return [], "This model is the reference, as its predictions have not changed."
    return (
        kept,
        "The earlier model stays the reference, as this one is not significantly better. Later models are compared "
        "with both.",
    )


def _covers_more(later: MatchedModel, earlier: MatchedModel) -> bool:
    has_scores = len(later.stored[0].output_columns) > 1 and len(earlier.stored[0].output_columns) == 1
    has_labels = len(later.new_labels) < len(earlier.new_labels)
    return has_scores or has_labels or len(later.shared) >= GROWTH * len(earlier.shared)


def _shows_gain(subject: Subject) -> bool:
    """Whether the reference would fail against this model in a main metric, and is not better in any."""
    pair, is_shown = subject.pairs[0], False
    today = Standards(pair.now)
    for metric in main_metrics(subject):
        with suppress(InputError):  # the reference may lack the scores
            before = pair.before.values(metric)
            gain = today.sign(metric) * (today.values(metric).mean() - before.mean())
            if not gain >= 0:
                return False
            is_shown |= gain > DropTest(today.noise(metric), _GAIN_LEVEL).allowed(len(before))[0]
    return is_shown


def _changes(subject: Subject, history: list[HistoryEntry]) -> Iterator[str]:
    old, new = (f"{each.metric} {each.value:.3f} on {counted(each.clips, 'clip')}" for each in history[-2:])
    yield f"The old baseline had {old}. The new one has {new}."
    if told := subject.set_change.in_words():
        yield f"Since then, {'; '.join(told)}."
    if len(subject.matched[-1].shared):
        counts = moved_clips(newly_wrong(subject.pairs[-1]))
        yield f"On the clips that both have, {main_change(subject)}: {counts}."


def _as_written(verdict: Verdict, written: str, note: Finding, history: list[HistoryEntry]) -> Verdict:
    warnings = (each for each in verdict.findings if each.severity == "warning")
    attached = dict(verdict.attached())
    if "history" in attached:
        attached["history"] = [entry.model_dump() for entry in history]
    summary = f"{written}; before that, {verdict.summary}"
    return Verdict(summary, (note, *warnings), verdict.figures, skipped=True, attached=lambda: attached)
