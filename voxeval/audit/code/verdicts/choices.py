"""Epochs, settings, thresholds and runs that are chosen by the score that is then reported."""

import re

from voxeval.audit.code.clues import Clues
from voxeval.audit.code.ledger import Choice, Ledger, ScoreCall
from voxeval.audit.code.library.learning import SAVED_CHECKPOINT
from voxeval.audit.code.values import Rows

_GIVEN_VALIDATION = "These rows are called validation rows. Is their score reported as the result?"


def judge(ledger: Ledger, clues: Clues) -> None:
    _sweeps(ledger)
    for position, choice in enumerate(ledger.choices):
        if choice.code == "best-run-reported":
            _best_run(ledger, choice, _is_shown(ledger, position))
        elif choice.code == "tuned-on-test" and choice.facts.rows and choice.facts.is_whole:
            _search_before_the_split(ledger, choice)
        else:
            for rows in choice.facts.held:
                _tuning(ledger, choice, rows, _is_shown(ledger, position), clues)


def _sweeps(ledger: Ledger) -> None:
    """Find a setting that is swept in a loop, after which one more such model is scored on the same rows."""
    swept: dict[tuple[str, Rows], Choice] = {}
    for position, (facts, step, *_) in enumerate(ledger.scorings):
        for model in (mark.source for mark in facts.marked("predicted") if mark.source):
            wrapped = [model, *model.entries.values()]
            settings = [
                value for each in wrapped for key, value in each.entries.items() if key != "random_state"
            ]
            for rows in facts.held:
                if any(value.maker == "range" for value in settings):
                    swept[model.maker, rows] = Choice(
                        facts, step.with_note("Settings are compared"), position + 1
                    )
                elif (model.maker, rows) in swept:
                    ledger.choices.append(swept.pop((model.maker, rows)))


def _is_shown(ledger: Ledger, position: int) -> bool:
    """Whether the winning score is printed. Inside the loop that chooses, that is only a log."""
    choice = ledger.choices[position]
    return any(
        shown.choices_before > position
        and choice.loop not in shown.loops
        and choice.facts.rows <= shown.facts.rows
        for shown in ledger.shown_as_best
    )


def _tuning(ledger: Ledger, choice: Choice, rows: Rows, is_shown: bool, clues: Clues) -> None:
    later = [
        each.step
        for each in ledger.scorings[choice.scorings_before :]
        if rows in each.facts.held and not each.is_loss and choice.loop not in each.loops
        if each.has_caller or not choice.has_caller
    ]
    is_test = rows.called == "test" and choice.code == "tuned-on-test"
    if not (later or is_shown or is_test) or _has_separate_test(ledger, choice, rows):
        return
    # A corpus that comes with validation rows mostly has test rows too, which another script may score.
    # A library that watches the rows it is handed does not know what else is done with them.
    is_handed = rows.split and rows.split.block.file != choice.step.block.file and choice.loop
    is_final = choice.has_caller and (later or (is_shown and "test" not in clues.code))
    is_open = (is_handed and not is_shown) or (rows.by_name and not is_final)
    question = _GIVEN_VALIDATION if rows.called in ("validation", "evaluation") and is_open else ""
    if choice.step.note == SAVED_CHECKPOINT and not re.search("load_(weights|model)", clues.code):
        question = "No audited code loads it. Is a score of that checkpoint reported?"
    message = f"{choice.step.note} on the held-out rows, and no other rows are kept for the final score."
    trail = [*choice.facts.trail, choice.step, *later[:1]]
    ledger.report(choice.code, choice.step, message, trail, question=question, cause=rows.split or rows)


def _search_before_the_split(ledger: Ledger, choice: Choice) -> None:
    if choice.facts.role:  # not a search, but scores of rows whose part is unknown
        return
    for scoring in ledger.scorings[choice.scorings_before :]:
        is_refitted = all(
            mark.source and not mark.source.kind.endswith("SearchCV")
            for mark in scoring.facts.marked("predicted")
        )
        if is_refitted and any(rows.split and rows.within(choice.facts.rows) for rows in scoring.facts.held):
            message = f"{choice.step.note} on all rows, including those that are then held out and scored."
            ledger.report(choice.code, choice.step, message, [*choice.facts.trail, choice.step, scoring.step])


def _related(one: Rows, other: Rows) -> bool:
    """Whether two different sets of rows belong to one experiment."""
    if one.within(frozenset({other})) or other.within(frozenset({one})):
        return False
    if one.by_name or other.by_name:
        return True
    splits = {rows.split for rows in (one, *one.ancestors) if rows.split}
    return any(rows.split in splits for rows in (other, *other.ancestors))


def _has_separate_test(ledger: Ledger, choice: Choice, chosen_on: Rows) -> bool:
    others = {rows for rows in ledger.parts if rows.side == "held" and _related(rows, chosen_on)}
    if chosen_on.called == "validation":
        # Beside a split, a mere name with no score is more often a clip to try the model on.
        kept = [rows for rows in others if rows.split or chosen_on.by_name]
        return any(rows.called == "test" for rows in kept) or _any_scored(ledger.scorings, others)
    unused = others - {rows for each in ledger.choices for rows in each.facts.held}
    is_kept = chosen_on.split and any(rows.split and rows.called == "test" for rows in unused)
    return bool(is_kept) or _any_scored(ledger.scorings[choice.scorings_before :], unused)


def _any_scored(scorings: list[ScoreCall], rows: set[Rows]) -> bool:
    return any(not rows.isdisjoint(scoring.facts.rows) for scoring in scorings)


def _best_run(ledger: Ledger, choice: Choice, is_shown: bool) -> None:
    later = [each for each in ledger.scorings[choice.scorings_before :] if not each.is_loss]
    later = [each for each in later if choice.loop not in each.loops]
    seen = choice.facts.rows.union(
        *(each.facts.rows for each in ledger.scorings if choice.loop in each.loops)
    )
    if any(each.facts.held and not each.facts.rows & seen for each in later):
        return  # the best run's model goes on to other rows
    runs = [mark.step for mark in choice.facts.marked("run")]
    is_averaged = not ledger.averaged.isdisjoint(runs)
    is_kept = is_shown or (choice.loop and any(rows.called == "test" for rows in choice.facts.held))
    if not later and (is_averaged or not is_kept):
        return
    question = "Their mean is computed too. Which is reported?" if is_averaged else ""
    message = (
        "The best of several folds or seeds is picked by its held-out score, which is therefore too high."
    )
    trail = [*(step.with_note("one run each") for step in runs), choice.step]
    ledger.report(choice.code, choice.step, message, trail, question=question, cause=runs[0])
