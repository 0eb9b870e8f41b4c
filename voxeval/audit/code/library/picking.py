"""Calls that pick the best of several scores, average them or print them."""

import re

from voxeval.audit.code import hints
from voxeval.audit.code.library.call import Call, handles
from voxeval.audit.code.values import Value, element_of

_OF_ONE_THRESHOLD = re.compile(r"f1|f_?score|f_?measure|acc", re.IGNORECASE)
_TRIES = re.compile(r"epoch|val_|acc|f1|auc", re.IGNORECASE)
_OVER_ALL_THRESHOLDS = re.compile(r"eer|dcf|equal.error", re.IGNORECASE)


@handles("print info")
def _print(call: Call) -> Value:
    if call.facts.role == "metric":
        call.ledger.show(call.facts, call.step, call.shown_as())
    return Value()


@handles("max min amax nanmax argmax argmin nanargmax idxmax idxmin nlargest", first=True)
def _pick(call: Call) -> Value | None:
    key = call.argument(None, "key")
    facts = (call.apply(key, [element_of(call.subject)]) if key and key.definition else call).facts
    if facts.role != "metric" or call.subject.maker == "table" or _OVER_ALL_THRESHOLDS.search(call.step.text):
        return None
    if facts.marked("curve"):
        if _OF_ONE_THRESHOLD.search(call.step.text) and hints.speaks_of_the_best(call.step.text):
            call.ledger.choose(
                facts, call.step.with_note("The best threshold is chosen"), code="threshold-on-test"
            )
        return Value(facts)
    # The largest score is also looked up to lay out a plot.
    finds_a_place = "arg" in call.name or "idx" in call.name
    is_over_tries = facts.marked("run") or facts.marked("swept") or _TRIES.search(call.step.text)
    if key or hints.speaks_of_the_best(call.step.text) or (finds_a_place and is_over_tries):
        is_running = call.path in ("max", "min") and len(call.arguments) == 2
        record = min(call.arguments, key=lambda value: value.born) if is_running else None
        call.ledger.choose(facts, call.step.with_note("The best of several scores is picked"), record)
    return Value(facts)


@handles("mean nanmean average sum std", first=True)
def _average(call: Call) -> Value | None:
    facts = call.subject.facts
    ended = {mark.step for mark in facts.marked("run")} - {loop.step for loop in call.ledger.loops}
    if not ended:
        return None
    call.ledger.averaged |= ended
    kept = frozenset(mark for mark in facts.marks if mark.kind != "run" or mark.step not in ended)
    return Value(facts._replace(marks=kept))


def is_early_stopper(call: Call) -> bool:
    """Recognise ``early_stopping(loss, model)`` from a module that is not being audited."""
    called = f"{call.path} {call.receiver.kind if call.receiver else ''}"
    if call.facts.role != "metric" or not re.search(
        r"early_?stop|best_?(model|checkpoint)_?sav", called, re.IGNORECASE
    ):
        return False
    call.ledger.choose(call.facts, call.step.with_note("Early stopping decides"), Value())
    return True


@handles("optimize fmin gp_minimize")
def _optimise(call: Call) -> Value | None:
    objective = call.argument(0, "func", "fn")
    if objective is None or objective.definition is None:
        return None
    result = call.apply(objective, [Value()])
    if result.facts.role == "metric":
        call.ledger.choose(
            result.facts, call.step.with_note("The search objective is computed"), code="tuned-on-test"
        )
    return Value()
