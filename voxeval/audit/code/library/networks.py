"""PyTorch: training steps, loaders, and whether a network is in training mode."""

import re

from voxeval.audit.code.ledger import Ledger
from voxeval.audit.code.library.call import Call, handles
from voxeval.audit.code.library.learning import dataset_of
from voxeval.audit.code.syntax import text_of
from voxeval.audit.code.values import Mark, Value, element_of, literal, merge, now, sequence

_UNSTEADY_LAYER = re.compile(r"(Dropout(?:\dd)?|BatchNorm\dd)\((?!(?:p=)?0(?:\.0)?\))")
_COMMENT = re.compile(r"#.*")
_WITH_BATCH_NORM = re.compile(
    r"(torchvision|models)\.(.*\.)?(res(ne|nex)t|densenet|efficientnet|mobilenet|vgg)"
)


def _unsteady_layer(value: Value, depth: int = 3) -> str:
    """Name a layer of the network that behaves differently in training."""
    cls = value.entries.get("__class__")
    if known := value.entries.get("#unsteady"):
        return known.text
    code = text_of(cls.definition.node, cls.definition.block) if cls and cls.definition else ""
    if match := _UNSTEADY_LAYER.search(_COMMENT.sub("", code)):
        return match[1]
    if "nn." in value.maker and (match := _UNSTEADY_LAYER.match(f"{value.kind}(")):
        return match[1]
    if _WITH_BATCH_NORM.match(value.maker):
        return "dropout or batch normalisation"
    parts = [*value.members, *value.entries.values()] if depth and not value.definition else []
    return next(filter(None, (_unsteady_layer(part, depth - 1) for part in parts if part.maker)), "")


def note_layers(network: Value, ledger: Ledger) -> dict[str, Value]:
    """A new network is in training mode, which matters if it has dropout or batch normalisation."""
    if not (layer := _unsteady_layer(network)):
        return {}
    noted = {"#unsteady": literal(layer)}
    network.entries.update(noted)
    ledger.in_train_mode |= {network}
    return noted


def note_made(made: Value, call: Call) -> None:
    if call.path.endswith("nn.Sequential") or _WITH_BATCH_NORM.match(call.path):
        note_layers(made, call.ledger)


def note_escape(call: Call) -> None:
    """Code that is not being audited may switch the mode of a network that it is given, or reset it."""
    if call.ledger.in_train_mode and call.name not in ("summary", "watch", "str"):
        given = [value for value in (*call.arguments, *call.keywords.values()) if value.maker]
        call.ledger.in_train_mode = call.ledger.in_train_mode.difference(given)
    if "reset" in call.name or "init" in call.name:
        _reset(call)


@handles("eval train parameters freeze", first=True)
def _switch_mode(call: Call) -> Value | None:
    network = call.receiver
    if network is None or call.is_to_a_trainer or len(call.operands) > 2:
        return None
    mode = call.argument(0, "mode")
    if call.name != "parameters" and (call.name != "train" or (mode and mode.constant is not True)):
        # The receiver may hold the others, or be another name for one.
        call.ledger.in_train_mode = frozenset()
    elif call.name == "train" and ("#unsteady" in network.entries or "__class__" not in network.entries):
        call.ledger.in_train_mode |= {network}
    if mode:
        return None
    network.is_network = True
    return Value() if call.name == "parameters" else network


@handles("load_state_dict load_weights set_weights reset_parameters apply", first=True)
def _reset(call: Call) -> None:
    """Weights that are set afresh inside a loop make the model a new one."""
    for model in call.operands:
        if (model.maker or model.is_network) and model not in call.ledger.carried:
            model.born = now()
    if call.name == "reset_parameters":  # of one layer after another
        call.ledger.reset_at = now()


@handles("backward")
def _backward(call: Call) -> Value:
    facts, code = call.facts, "".join(call.step.block.lines)
    is_attack = ".grad" in code and ".step(" not in code  # it wants the gradient of the input
    for mark in [] if is_attack else facts.marked("predicted"):
        call.ledger.learned_from.add(mark)
        if mark.source:
            mark.source.fitted = (mark.source.fitted or frozenset()) | facts.rows
            mark.source.fitted_on = dataset_of(call.subject)
            mark.source.fitted_at = call.step.with_note("the model is fitted")
            mark.source.facts = mark.source.facts._replace(labels=facts.labels)
            call.ledger.train(mark.source, call.subject, mark.source.fitted_at, resumes=True)
    return Value()


@handles("TensorDataset from_tensor_slices")
def _tensor_dataset(call: Call) -> Value:
    is_one_tuple = call.name == "from_tensor_slices" and call.arguments
    columns = call.arguments[0].members if is_one_tuple else call.arguments
    return Value(call.facts, element=sequence(list(columns)) if columns else None)


@handles("DataLoader batch padded_batch")
def _loader(call: Call) -> Value:
    data = call.argument(0, "dataset") if call.name == "DataLoader" else call.receiver
    data = data or Value()
    sampler = call.argument(None, "sampler")
    rows = data.own_rows()
    if sampler and any(each.split for each in sampler.facts.rows):
        rows = sampler.facts.rows
    facts = merge([data.facts, element_of(data).facts])._replace(rows=rows, role="")
    if sampler and re.search("Weighted|alanced", sampler.kind):
        facts = call.ledger.changed(facts, call.step.with_note(sampler.kind))
    if (collate := call.argument(None, "collate_fn")) and collate.definition:
        collated = call.apply(collate, [Value(facts._replace(unit="batch"))])
        facts = facts.adding(*collated.facts.marked("changed"))
    batch = Value(facts._replace(unit="batch").adding(Mark("batched", call.step, source=sampler or data)))
    return Value(facts, element=batch, entries={"dataset": data})
