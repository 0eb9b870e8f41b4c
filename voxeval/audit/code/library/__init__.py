"""What calls to numpy, pandas, scikit-learn, Keras, PyTorch and the audio libraries do to the data.

Importing a module registers its handlers.
"""

import ast
import re

from voxeval.audit.code import hints
from voxeval.audit.code.library import (  # noqa: F401
    arrays,
    containers,
    files,
    learning,
    networks,
    picking,
    scoring,
    splitting,
    trainers,
)
from voxeval.audit.code.library.call import HANDLERS, Call
from voxeval.audit.code.values import PREDICTED, DataFacts, Value, merge

__all__ = ["HANDLERS", "Call", "result_of"]

_LOSS = re.compile(r"loss|crit|cross_entropy|^cost", re.IGNORECASE)
_STORES = re.compile(r"write|save|dump")
_THINS = re.compile(r"(random_)?under_?sampl")
_METRIC = re.compile(r"acc|eval|metric|score|f1|recall|precision|uar|eer|auroc", re.IGNORECASE)
# Their functions rearrange, draw or store predictions. Any other that is given the labels too is a metric.
_TOOLKITS = re.compile(
    r"(np|numpy|pd|pandas|torch|tf|tensorflow|keras|plt|matplotlib|sns|seaborn|scipy|librosa|torchaudio|os)\."
)


def result_of(call: Call) -> Value:
    """Apply the call's handler. Without one, the result is taken to be made of the arguments."""
    if (
        call.receiver
        and call.receiver.maker == "parts"
        and call.name not in ("items", "keys", "values", "pop")
    ):
        return call.receiver  # Hugging Face applies the method to each part
    facts = call.facts
    if facts.marks or call.ledger.plotted:
        scoring.check_class_names(call)
    for handler in HANDLERS.get(call.name, ()):
        if (result := handler(call)) is not None:
            return result
    if picking.is_early_stopper(call):
        return Value()
    if arrays.alters_audio(call):
        return Value(call.ledger.altered(call.facts, call.step.with_note(call.name)))
    if _THINS.match(call.name):
        return learning.thinned(Value(facts), call.step.with_note(call.name))
    networks.note_escape(call)
    if (facts.rows or facts.role or call.ledger.written) and (score := _score_by_unknown_code(call, facts)):
        return score
    if call.name[:1].isupper():
        made = Value(merge([facts, files.stored_in(call)]), maker=call.path, entries=dict(call.keywords))
        made.entries.update((f"#{position}", value) for position, value in enumerate(call.arguments))
        networks.note_made(made, call)
        return made
    if call.receiver and call.receiver.facts.rows:
        return Value(facts._replace(role=call.receiver.facts.role, rows=call.receiver.facts.rows))
    made = Value(facts, maker="" if call.receiver else call.path)
    networks.note_made(made, call)
    return made


def _is_given_labels(call: Call, given: list[Value]) -> bool:
    """A prediction may as well be passed on with a file name or a setting, to be shown or stored."""
    others = [value.facts for value in given if value.facts.rows and not value.facts.role]
    if any(not facts.is_whole or facts.unit == "batch" for facts in others):
        return True
    nodes = [*call.node.args, *call.node.keywords]
    return bool(others) and any(
        hints.names_the_truth(text) or text == "y" for text in map(ast.unparse, nodes)
    )


def _score_by_unknown_code(call: Call, facts: DataFacts) -> Value | None:
    given = [*call.arguments, *call.keywords.values()]
    is_own = "." in call.path and not (call.receiver or call.name[:1].isupper() or _TOOLKITS.match(call.path))
    is_helper = is_own and not _STORES.match(call.name)
    if facts.role in PREDICTED and len(given) > 1:
        if _LOSS.search(call.path):
            return call.ledger.score(facts, call.step, frozenset(), is_loss=True)
        if _METRIC.search(call.name) or (is_helper and _is_given_labels(call, given)):
            score = call.measured(facts)
            if hints.names_a_ratio(call.name):
                return scoring.as_a_ratio(score, call.step.with_note(call.name))
            return score
    if is_helper and (stored := files.stored_in(call)).role:
        return call.measured(stored)
    if facts.role or len(given) < 2 or call.name[:1].isupper():
        return None
    held = merge(value.facts for value in given if value.facts.held)
    if held.rows and hints.names_an_evaluation(call.name):
        return call.measured(held)
    if held.rows and {"train", "fit", "run"} & set(hints.words(call.name)):
        call.ledger.monitored.append(held)
    return None
