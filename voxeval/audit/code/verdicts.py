"""The faults that only show once the whole program has been followed."""

from voxeval.audit.code.clues import Clue
from voxeval.audit.code.hints import names_groups
from voxeval.audit.code.ledger import Choice, Ledger, Scoring
from voxeval.audit.code.values import Mark, Rows, Step, lineage


def conclude(ledger: Ledger, clue: Clue | None) -> None:
    _ungrouped_splits(ledger, clue)
    _sweeps(ledger)
    _tuning_on_test(ledger)
    _scores_on_training_rows(ledger)


def _ungrouped_splits(ledger: Ledger, clue: Clue | None) -> None:
    for step, facts in ledger.random_splits:
        # Below a split by group, a further one only serves tuning.
        if _divides_groups(step) or not ledger.grouped.isdisjoint(lineage(facts.rows)):
            continue
        if cuts := facts.marked("segment"):
            message = f"{step.note} without regard to the recordings that they were cut from."
            ledger.report("ungrouped-split", step, message, [cuts[0].step.noting("cut into segments"), step])
        elif clue and (clue.is_firm or not _is_training_part(facts.rows)):
            message = f"{step.note} without regard to groups, and {clue.step.note!r} shows that the clips have them."
            trail = [clue.step.noting("clips share speakers or recordings"), *facts.trail, step]
            ledger.report("ungrouped-split", step, message, trail)
        else:
            message = (
                f"{step.note} without regard to groups. The code does not show whether the clips have any."
            )
            ledger.report("split-not-judged", step, message, [*facts.trail, step])


def _is_training_part(rows: frozenset[Rows]) -> bool:
    """Whether a split that is not in the code has set test rows aside already."""
    return any(each.by_name and each.side == "train" for each in lineage(rows))


def _divides_groups(split: Step) -> bool:
    """Whether the parts are given names such as ``test_speakers``."""
    targets, is_assignment, _ = split.block.text_of(split.line).partition("=")
    return bool(is_assignment) and "(" not in targets and names_groups(targets.split(",")[0])


def _related(one: Rows, other: Rows) -> bool:
    """Whether two different sets of rows belong to one experiment."""
    if one.within(frozenset({other})) or other.within(frozenset({one})):
        return False
    if one.by_name or other.by_name:
        return True
    splits = {rows.split for rows in (one, *one.ancestors) if rows.split}
    return any(rows.split in splits for rows in (other, *other.ancestors))


def _has_separate_test(ledger: Ledger, choice: Choice) -> bool:
    others = {rows for rows in ledger.parts if rows.side == "held" and _related(rows, choice.rows)}
    if choice.rows.called == "validation":
        # Beside a split, a mere name with no score is more often a clip to try the model on.
        kept = [rows for rows in others if rows.split or choice.rows.by_name]
        return any(rows.called == "test" for rows in kept) or _any_scored(ledger.scorings, others)
    unused = others - {each.rows for each in ledger.choices}
    return _any_scored(ledger.scorings[choice.scorings_before :], unused)


def _any_scored(scorings: list[Scoring], rows: set[Rows]) -> bool:
    return any(not rows.isdisjoint(scoring.facts.rows) for scoring in scorings)


def _sweeps(ledger: Ledger) -> None:
    """Find a setting that is swept in a loop, after which one more such model is scored on the same rows."""
    swept: dict[tuple[str, Rows], Choice] = {}
    for position, (facts, step, _) in enumerate(ledger.scorings):
        for model in (mark.source for mark in facts.marked("predicted") if mark.source):
            settings = [value for key, value in model.entries.items() if key != "random_state"]
            for rows in facts.held:
                if any(value.maker == "range" for value in settings):
                    note = step.noting("Settings are compared")
                    swept[model.maker, rows] = Choice(rows, note, facts.trail, position + 1, reports=False)
                elif (model.maker, rows) in swept:
                    ledger.choices.append(swept.pop((model.maker, rows)))


def _indentation(step: Step) -> int:
    text = step.block.text_of(step.line)
    return len(text) - len(text.lstrip())


def _is_printed_at_the_end(ledger: Ledger, choice: Choice) -> bool:
    """A best score that is printed inside the loop is only a log."""
    return bool(choice.rows.split) and any(
        rows is choice.rows
        and step.order > choice.step.order
        and _indentation(step) < _indentation(choice.step)
        for rows, step in ledger.shown_as_best
    )


def _tuning_on_test(ledger: Ledger) -> None:
    for choice in {(each.rows, each.step): each for each in reversed(ledger.choices)}.values():
        later = [
            each.step
            for each in ledger.scorings[choice.scorings_before :]
            if choice.rows in each.facts.held and "train" not in each.shown_as
        ]
        is_shown = later or choice.reports or _is_printed_at_the_end(ledger, choice)
        if (is_shown or choice.rows.called == "test") and not _has_separate_test(ledger, choice):
            message = (
                f"{choice.step.note} on the held-out rows, and no other rows are kept for the final score."
            )
            ledger.report("tuned-on-test", choice.step, message, [*choice.trail, choice.step, *later[:1]])


def _overlap(scored: frozenset[Rows], prediction: Mark) -> str:
    """Say how the scored rows relate to those that the model was fitted on."""
    fitted = prediction.rows
    if not fitted or not scored or len({rows.side for rows in scored}) > 1:
        return ""
    if all(rows.within(fitted) for rows in scored):
        if any(rows.side == "held" and rows.split for rows in scored):
            return "held out in name only"
        return "same" if scored <= fitted else ""
    whole = all(rows.side == "all" for rows in scored)
    return "whole" if whole and all(rows.split and scored <= rows.ancestors for rows in fitted) else ""


def _scores_on_training_rows(ledger: Ledger) -> None:
    judged = [
        (scoring, mark, _overlap(scoring.facts.rows, mark))
        for scoring in ledger.scorings
        for mark in scoring.facts.marked("predicted")
    ]
    honest = {mark.source for _, mark, overlap in judged if mark.rows and not overlap}
    for scoring, mark, overlap in judged:
        shown_as = scoring.shown_as | ledger.captions.get(mark, frozenset())
        if not overlap or "train" in shown_as or mark in ledger.learned_from:
            continue
        if overlap == "held out in name only":
            message = "The model was fitted on the held-out rows that it is scored on."
        elif overlap == "whole":
            message = "The score is over all rows, including those that the model was fitted on."
        elif mark.source in honest and not shown_as:
            continue
        else:
            message = "The score comes from the rows that the model was fitted on, and is not shown as such."
        ledger.report("scored-on-train", scoring.step, message, [*scoring.facts.trail, scoring.step])
