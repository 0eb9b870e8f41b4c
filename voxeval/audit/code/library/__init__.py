"""What calls to numpy, pandas, scikit-learn, Keras, PyTorch and the audio libraries do to the data.

Importing a module registers its handlers.
"""

import re

from voxeval.audit.code.library import arrays, containers, files, learning, scoring, splitting  # noqa: F401
from voxeval.audit.code.library.call import HANDLERS, Call
from voxeval.audit.code.values import PREDICTED, Value

__all__ = ["HANDLERS", "Call", "result_of"]

_LOSS = re.compile(r"loss|crit|cross_entropy|^cost", re.IGNORECASE)
_EVALUATES = re.compile(
    r"(test|eval|evaluate|val|valid|validate|validation)(_(one_)?(epoch|model|fn|step|loop))?$"
)
_METRIC = re.compile(r"acc|eval|metric|score|f1|recall|precision|uar|eer", re.IGNORECASE)


def result_of(call: Call) -> Value:
    """Apply the call's handler. Without one, the result is taken to be made of the arguments."""
    scoring.check_class_names(call)
    for handler in HANDLERS.get(call.name, ()):
        if (result := handler(call)) is not None:
            return result
    if learning.is_early_stopper(call):
        return Value()
    if arrays.alters_audio(call):
        return arrays.altered(call.facts, call.step.noting(call.name))
    facts = call.facts
    if facts.role in PREDICTED and len(call.arguments) > 1:
        if _LOSS.search(call.path):
            call.ledger.score(facts, call.step.noting("scored"), frozenset({"train"}))  # a loss is no result
            return Value(facts._replace(role="metric"))
        if _METRIC.search(call.name):
            return scoring.measured(call, facts)
    if _EVALUATES.match(call.name) and len(call.arguments) > 1 and facts.held and not facts.role:
        return scoring.measured(call, facts)
    if call.name[:1].isupper():
        made = Value(facts, maker=call.path, entries=dict(call.keywords))
        made.entries.update((f"#{position}", value) for position, value in enumerate(call.arguments))
        return made
    if call.receiver and call.receiver.facts.rows:
        return Value(facts._replace(role=call.receiver.facts.role, rows=call.receiver.facts.rows))
    return Value(facts, maker="" if call.receiver else call.path)
