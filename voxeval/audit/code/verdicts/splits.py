"""Splits that let the held-out rows, their groups or their twins into training."""

import re
from collections.abc import Callable

from voxeval.audit.code.clues import PIECES, Clues
from voxeval.audit.code.hints import names_files, names_groups, part_named
from voxeval.audit.code.ledger import Ledger, SplitEvent
from voxeval.audit.code.values import DataFacts, Mark, Rows, Step, lineage

_FIRST_TARGET = re.compile(r"^\s*([\w.]+)[^(=]*=")
_DIVIDED = re.compile(r"(?:(?<=split\()[^,]+|\w+(?=\[[^\[\],]*:))")
_UNSCORED = "No score from the held-out rows was found. Is one reported elsewhere?"
_TUNING = "Other rows seem to be kept for the test. Is any score from this split reported as a result?"
_TOGETHER = (
    "The two steps are in different files, and settings decide whether they run. Do they run together?"
)
_SHARED = "Do several clips come from one person or recording?"
_COMPARED = "The same code also splits by group. Which of the two gives the reported score?"


def judge(ledger: Ledger, clues: Clues) -> None:
    results = [each.facts for each in ledger.scorings if not each.is_loss and _may_be_held_out(each.facts)]
    doubts = [(split, _doubt(ledger, split, results)) for split in ledger.splits]
    judged: list[SplitEvent] = []
    for split, doubt in sorted(doubts, key=lambda pair: bool(pair[1])):
        is_named = not split.sides or any(rows.called for rows in split.sides)
        if doubt and split.kind == "guess" and not is_named:
            continue  # such as a queue, or a mask over time steps
        _leaks(ledger, split, doubt)
        if split.random and not any(_has_one_cause(split, other) for other in judged):
            judged.append(split)
            _groups(ledger, split, doubt, clues)
    is_scored = any(facts.held for facts in [*results, *ledger.monitored])
    for facts, step in ledger.fits:
        _leaks_into_a_fit(ledger, facts, step, "" if is_scored else _UNSCORED)


def _may_be_held_out(facts: DataFacts) -> bool:
    return not facts.rows or any(rows.side != "train" for rows in facts.rows)


def _comes_from(facts: DataFacts, sides: frozenset[Rows]) -> bool:
    return any(rows.within(sides) for rows in facts.rows)


def _doubt(ledger: Ledger, split: SplitEvent, results: list[DataFacts]) -> str:
    """Return the question that stands between this split and a reported score, or nothing."""
    sides = frozenset(split.sides)
    others = [facts for facts in results if not _comes_from(facts, sides)]
    if split.kind == "inner":
        return _TUNING if others else "" if split.sides else _UNSCORED
    is_for_tuning = _is_training_part(split.facts) or any(rows.called == "validation" for rows in sides)
    tested = {rows for facts in others for rows in facts.held if rows.called == "test"}
    if is_for_tuning and tested and not any(rows.called == "test" for rows in sides) and split.sides:
        return _TUNING
    scored, held = [*results, *ledger.monitored], frozenset(split.sides[1:])
    if split.kind == "folds" or any(_comes_from(facts, held) for facts in scored):
        return ""
    # The rows may have reached a score by a way that was not followed, such as folders on disk.
    known = frozenset(rows for each in ledger.splits for rows in each.sides)
    is_plain = split.kind == "call" or not split.sides or any(rows.called for rows in sides)
    is_followed = any(_comes_from(each.facts, held) for each in ledger.scorings)
    is_lost = (
        is_plain
        and not is_followed
        and ledger.fits
        and any(not _comes_from(facts, known) for facts in scored)
    )
    return "" if is_lost else _UNSCORED


def _is_training_part(facts: DataFacts) -> bool:
    return bool(facts.rows) and all(rows.side == "train" for rows in facts.rows)


def _has_one_cause(one: SplitEvent, other: SplitEvent) -> bool:
    """Whether one split goes on with the other's work: it divides a side, or cuts the same shuffled rows."""
    if _comes_from(one.facts, frozenset(other.sides)) or _comes_from(other.facts, frozenset(one.sides)):
        return True
    if not set(one.sides).isdisjoint(other.sides):
        return True
    return one.kind == "guess" and not set(one.facts.marked("shuffled")).isdisjoint(other.facts.marks)


def _groups(ledger: Ledger, split: SplitEvent, doubt: str, clues: Clues) -> None:
    step, facts = split.step, split.facts
    by_group = [each for each in ledger.splits if not each.random and each.sides]
    # Below a split by group, a further one only serves tuning.
    if _divides(step, names_groups) or any(_comes_from(facts, frozenset(each.sides)) for each in by_group):
        return
    if any("Group" in each.step.note and each.step.block is step.block for each in by_group):
        doubt = doubt or _COMPARED
    opening = f"{step.note} without regard to"
    cuts, clue = facts.marked("segment") or ledger.cuts_on_disk, clues.find(facts, step)
    if clue and PIECES.search(clue.step.note) and _divides(step, names_files):
        clue = None  # the pieces follow their files
    is_given_part = any(rows.by_name and rows.side == "train" for rows in lineage(facts.rows))
    if doubt and split.kind == "inner":
        message = (
            f"{opening} speakers or recordings. It seems to be used only in training, "
            "and not for a reported score."
        )
        ledger.report("split-not-judged", step, message, [*facts.trail, step])
    elif cuts:
        trail = [cuts[0].step.with_note("cut into segments"), step]
        message = f"{opening} the recordings that they were cut from."
        ledger.report("ungrouped-split", step, message, trail, question=doubt)
    elif clue and (clue.is_proof or not (is_given_part and doubt)):
        verb, doubt = ("shows", doubt) if clue.is_proof else ("suggests", doubt or _SHARED)
        trail = [clue.step.with_note("a sign of shared speakers or recordings"), *facts.trail, step]
        message = f"{opening} speakers or recordings, and {clue.step.note!r} {verb} that clips share them."
        ledger.report("ungrouped-split", step, message, trail, question=doubt)
    else:
        message = f"{opening} speakers or recordings. The code does not show whether clips share any."
        ledger.report("split-not-judged", step, message, [*facts.trail, step])


def _divides(split: Step, is_named: Callable[[str], bool]) -> bool:
    """Whether the parts, or what is divided, have such a name, as ``test_speakers`` is one of groups."""
    return any(map(is_named, _FIRST_TARGET.findall(split.text) + _DIVIDED.findall(split.text)))


def _leaks(ledger: Ledger, split: SplitEvent, doubt: str) -> None:
    """Check what was done to the data before it entered the split."""
    step, facts = split.step, split.facts

    def question(cause: Step, otherwise: str) -> str:
        if cause.block.file == step.block.file:
            return otherwise
        return _TOGETHER if split.is_optional else _TUNING if _is_training_part(facts) else otherwise

    if split.random and (copies := facts.marked("augmented")):
        made = copies[0].step
        message = f"Copies are added before the split ({made.note}), so held-out rows have copies in the training set."
        trail = [made, *facts.trail[1:], step]
        # Twins inflate any score that is shown, even if other rows are scored too.
        held = frozenset(split.sides[1:])
        is_shown = split.kind == "folds" or any(
            _comes_from(each.facts, held) for each in ledger.scorings if not each.is_loss
        )
        ledger.report(
            "augment-before-split",
            step,
            message,
            trail,
            question=question(made, "" if is_shown else doubt),
            cause=made,
        )
    if (thinned := facts.marked("thinned")) and not facts.is_split and _is_cross_validated(ledger, split):
        made = thinned[0].step
        message = (
            f"All rows are rebalanced before the folds are made ({made.note}), so the scored ones are too."
        )
        ledger.report("test-set-altered", made, message, [made, step], question=question(made, doubt))
    if facts.marked("reshuffled") and split.sides and split.sides[0].side == "train":
        message = (
            "The rows are shuffled anew on every pass, so take and skip overlap and training sees them all."
        )
        trail = [facts.marked("reshuffled")[0].step, step]
        ledger.report("scored-on-train", step, message, trail, question=doubt, cause=trail[0])
    for mark in facts.marked("fitted"):
        if all(rows.split is None for rows in mark.rows):
            if not (doubt == _TUNING and any(rows.by_name for rows in mark.rows)):
                _leak(ledger, mark, facts, step, question(mark.step, doubt))
        elif facts.rows and all(facts.rows <= rows.ancestors for rows in mark.rows):
            _leak(ledger, _before_another_split(mark), facts, step, question(mark.step, doubt))


def _is_cross_validated(ledger: Ledger, split: SplitEvent) -> bool:
    in_folds = (each for each in ledger.scorings if any(loop.over == "folds" for loop in each.loops))
    return split.kind == "folds" or any(not each.facts.rows.isdisjoint(split.sides) for each in in_folds)


def _leaks_into_a_fit(ledger: Ledger, facts: DataFacts, step: Step, doubt: str) -> None:
    """Check training rows for preprocessing that has also seen the other side of their split."""
    training = frozenset(rows for rows in facts.rows if rows.side == "train")
    if not training or any(rows.side == "held" for rows in facts.rows):
        return
    for mark in facts.marked("fitted"):
        sides = {rows.side for rows in mark.rows}
        whole = sides == {"all"} and any(
            rows.side == "held" and mark.rows <= rows.ancestors for rows in ledger.parts
        )
        if sides == {"train"} and all(_is_resplit(one, other) for one in mark.rows for other in training):
            _leak(ledger, _before_another_split(mark), facts, step, doubt)
        elif part_named(mark.step.text) == "train":
            continue  # where branches have mixed the parts up, the name is the better guide
        elif {"train", "held"} <= sides or (whole and any(rows.within(mark.rows) for rows in training)):
            _leak(ledger, mark, facts, step, doubt)


def _leak(ledger: Ledger, mark: Mark, facts: DataFacts, step: Step, doubt: str) -> None:
    message = f"{mark.step.note}, including those that are then held out."
    ledger.report(
        "preprocess-before-split", mark.step, message, [*facts.trail, mark.step, step], question=doubt
    )


def _is_resplit(one: Rows, other: Rows) -> bool:
    """Whether two splits have divided the same rows."""
    is_same_data = bool(one.ancestors) and one.ancestors <= other.ancestors and one not in other.ancestors
    return bool(one.split and other.split) and one.split != other.split and is_same_data


def _before_another_split(mark: Mark) -> Mark:
    note = mark.step.note.replace("all rows", "rows that are split anew")
    return mark._replace(step=mark.step.with_note(note))
