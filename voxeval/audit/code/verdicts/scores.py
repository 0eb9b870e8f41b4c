"""Scores that come from the wrong rows, from altered rows, or from a model in the wrong state."""

from collections.abc import Sequence

from voxeval.audit.code.hints import parts_in
from voxeval.audit.code.ledger import Ledger, ScoreCall
from voxeval.audit.code.values import Mark, Rows, Step


def judge(ledger: Ledger) -> None:
    _training_rows(ledger)
    results = [each for each in ledger.scorings if not each.is_loss]
    for scoring in results:
        _train_mode(ledger, scoring)
        if scoring.facts.held:
            _carried_model(ledger, scoring)
            _own_statistics(ledger, scoring)
    _altered_rows(ledger, results)


def _overlap(scored: frozenset[Rows], prediction: Mark) -> str:
    """Say how the scored rows relate to those that the model was fitted on."""
    fitted = prediction.rows
    if not fitted or not scored or len({rows.side for rows in scored}) > 1:
        return ""
    if all(rows.within(fitted) for rows in scored):
        if any(rows.side == "held" and rows.split for rows in scored):
            return "meant to be held out"
        return "same" if scored <= fitted else ""
    whole = all(rows.side == "all" for rows in scored)
    return "whole" if whole and all(rows.split and scored <= rows.ancestors for rows in fitted) else ""


def _training_rows(ledger: Ledger) -> None:
    judged = [
        (scoring, mark, _overlap(scoring.facts.rows, mark))
        for scoring in ledger.scorings
        for mark in scoring.facts.marked("predicted")
    ]
    honest = {mark.source for _, mark, overlap in judged if mark.rows and not overlap}
    # A routine that is run on both parts shows the training score as such.
    shared = {
        (mark.source, scoring.step) for scoring, mark, overlap in judged if scoring.facts.held and not overlap
    }
    for scoring, mark, overlap in judged:
        shown_as = scoring.shown_as | ledger.captions.get(mark, frozenset())
        if not overlap or scoring.is_loss or "train" in shown_as or mark in ledger.learned_from:
            continue
        training = mark.source and mark.source.fitted_on
        if overlap == "meant to be held out" and training and (copies := training.facts.marked("augmented")):
            _twins(ledger, copies[0].step, [scoring.step])
            continue
        if overlap == "meant to be held out":
            message = "The model was fitted on the held-out rows that it is scored on."
        elif overlap == "whole":
            message = "The score is over all rows, including those that the model was fitted on."
        elif (mark.source in honest and not shown_as) or (mark.source, scoring.step) in shared:
            continue
        else:
            message = "The score comes from the rows that the model was fitted on, and is not shown as such."
        # A learner's own code scores its training rows in order to learn.
        is_reported = scoring.has_caller or mark in ledger.captions or overlap != "same"
        ledger.report(
            "scored-on-train",
            scoring.step,
            message,
            [*scoring.facts.trail, scoring.step],
            question="" if is_reported else "Is it reported as a result?",
            cause=(mark.source, scoring.facts.rows),
        )


def _carried_model(ledger: Ledger, scoring: ScoreCall) -> None:
    for mark in scoring.facts.marked("predicted"):
        if mark.source in ledger.carried and any(loop.over == "folds" for loop in scoring.loops):
            fit = ledger.carried[mark.source]
            message = (
                "The model is not made anew for each fold, so it has trained on the later folds' test rows."
            )
            ledger.report("scored-on-train", fit, message, [fit, scoring.step])


def _own_statistics(ledger: Ledger, scoring: ScoreCall) -> None:
    for mark in scoring.facts.marked("fitted"):
        is_known = all(rows.split for rows in mark.rows) or parts_in(mark.step.text) - {"train"}
        if mark.rows == scoring.facts.rows and is_known:
            what = mark.source.kind if mark.source else "This step"
            message = f"{what} is fitted anew on the held-out rows, which then shape their own features."
            ledger.report(
                "preprocess-before-split", mark.step, message, [mark.step, scoring.step], cause=mark.source
            )


def _train_mode(ledger: Ledger, scoring: ScoreCall) -> None:
    facts = scoring.facts
    if not ledger.learned_from.isdisjoint(facts.marks) or any(rows.side == "train" for rows in facts.rows):
        return
    for mark in facts.marked("train-mode"):
        if mark.source and (facts.held or "train" not in scoring.shown_as):
            layer = mark.source.entries.get("#unsteady")
            message = "The network is scored in training mode, without a call to eval()."
            message += f" Its {layer.text} makes the score depend on chance or on the batch." if layer else ""
            question = "" if layer else "Does it have dropout or batch normalisation?"
            trail = [*facts.trail, mark.step, scoring.step]
            ledger.report(
                "missing-eval-mode", mark.step, message, trail, question=question, cause=mark.source
            )


def _altered_rows(ledger: Ledger, results: list[ScoreCall]) -> None:
    """Beside a score of the same rows as they were, one of altered rows is a test of robustness."""
    plain = {rows for each in results if not each.facts.marked("changed") for rows in each.facts.held}
    # Copies that enter a random split are a fault of that split.
    copies = {
        mark.step for split in ledger.splits if split.random for mark in split.facts.marked("augmented")
    }
    tested = any(rows.called != "validation" for rows in plain)
    for facts in [*(each.facts for each in results if each.has_caller or ledger.fits), *ledger.monitored]:
        if (
            not facts.held
            or not plain.isdisjoint(facts.held)
            or (tested and facts.held[0].called == "validation")
        ):
            continue
        is_drawn = any(split.random and facts.held[0] in split.sides for split in ledger.splits)
        for mark in facts.marked("changed"):
            if mark.step in copies or any(rows.side == "train" for rows in mark.rows):
                continue
            is_of_all = mark.rows and not any(rows.split or rows.by_name for rows in mark.rows)
            if is_drawn and is_of_all and facts.marked("augmented"):  # the split was one of positions
                _twins(ledger, mark.step, facts.trail[1:])
                continue
            message = f"The scored rows have been altered ({mark.step.note}), so they are unlike real ones."
            trail = [mark.step, *facts.trail[1:]]
            ledger.report(
                "test-set-altered", mark.step, message, trail, cause=facts.held[0].split or facts.held[0]
            )


def _twins(ledger: Ledger, made: Step, trail: Sequence[Step]) -> None:
    message = f"Copies are made of all rows ({made.note}), so held-out rows have copies in the training set."
    ledger.report("augment-before-split", made, message, [made, *trail], cause=made)
