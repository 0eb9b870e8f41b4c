"""The Trainers of Lightning and Hugging Face, which run the loops that other code writes out."""

from voxeval.audit.code.hints import part_named
from voxeval.audit.code.library.call import Call, handles
from voxeval.audit.code.library.learning import predicted
from voxeval.audit.code.values import Value, element_of, sequence

_BEST_CHECKPOINT = "The best checkpoint is chosen"


def _loader(call: Call, hook: str, position: int, *names: str) -> Value | None:
    """Return the loader that the call is given, or that a data module or the network provides."""
    given = call.argument(1, "datamodule")
    trainer = call.subject
    for provider in (given, call.argument(0, "model"), trainer.entries.get("#datamodule")):
        if provider and (method := provider.method(hook)):
            trainer.entries["#datamodule"] = provider
            if (setup := provider.method("setup")) and "#set up" not in provider.entries:
                provider.entries["#set up"] = call.apply(setup, [Value()])
            return call.apply(method, [])
    loader = call.argument(position, *names)
    return None if loader is None or loader.kind.endswith("Module") else loader


def _run_steps(call: Call, hook: str, loader: Value) -> Value | None:
    call.ledger.in_train_mode = frozenset()  # Lightning switches the mode by itself
    network = call.argument(0, "model") or call.subject.entries.get("#model")
    step = network.method(hook) if network else None
    batch = Value(element_of(loader).facts._replace(unit="batch"))
    return call.apply(step, [batch, Value()]) if step else None


@handles("fit", first=True)
def _fit_lightning(call: Call) -> Value | None:
    if not call.is_to_a_trainer:
        return None
    trainer = call.subject
    network = trainer.entries["#model"] = call.argument(0, "model") or Value()
    training = _loader(call, "train_dataloader", 1, "train_dataloaders", "train_dataloader") or Value()
    call.ledger.train(network, training, call.step.with_note("the model is fitted"), resumes=True)
    watched = _loader(call, "val_dataloader", 2, "val_dataloaders")
    if watched is None:
        return Value()
    callbacks = [*trainer.entries.values(), *trainer.entries.get("callbacks", Value()).members]
    monitors = [
        str(each.option("monitor", each.option("#0") if "Stop" in each.kind else "")) for each in callbacks
    ]
    monitors = [
        name
        for name in monitors
        if name not in ("", "None", "epoch", "loss", "step") and part_named(name) != "train"
    ]
    if watched.items:  # of several loaders, the one that the monitor is named for
        parts = set(map(part_named, monitors))
        named = [each for each in watched.items if any(rows.called in parts for rows in each.facts.rows)]
        watched = (named or watched.items)[0]
    if _run_steps(call, "validation_step", watched) is None and any("loss" not in name for name in monitors):
        call.ledger.monitored.append(watched.facts)
    if monitors:
        call.ledger.choose(watched.facts, call.step.with_note(_BEST_CHECKPOINT))
    return Value()


@handles("test validate", first=True)
def _test_lightning(call: Call) -> Value | None:
    if not call.is_to_a_trainer:
        return None
    hook, step = (
        ("test_dataloader", "test_step") if call.name == "test" else ("val_dataloader", "validation_step")
    )
    loader = _loader(call, hook, 1, "dataloaders", "test_dataloaders") or Value()
    _run_steps(call, step, loader)
    return call.measured(
        predicted(call.subject.entries.get("#model", Value()), loader, "metric", call.step).facts
    )


@handles("train evaluate predict", first=True)
def _hugging_face(call: Call) -> Value | None:
    made_with = call.subject.entries
    if not call.is_to_a_trainer or not made_with.keys() & {"train_dataset", "eval_dataset"}:
        return None
    model = made_with.get("model") or made_with.get("#0") or Value()
    data = call.argument(0, "eval_dataset", "test_dataset") if call.name != "train" else None
    data = data or made_with.get("eval_dataset") or Value()
    outputs = predicted(model, data, "score", call.step)
    truth = Value(data.facts)
    pair = sequence([outputs, truth])
    pair.entries = {"predictions": outputs, "label_ids": truth}
    if metrics := made_with.get("compute_metrics"):
        call.apply(metrics, [pair])
    if call.name == "predict":
        pair.items = [outputs, truth, pair.entries.setdefault("metrics", call.measured(outputs.facts))]
        return pair
    if call.name == "evaluate":
        return call.measured(outputs.facts)
    training = made_with.get("train_dataset", Value())
    call.ledger.train(model, training, call.step.with_note("the model is fitted"), resumes=True)
    if metrics:
        call.ledger.monitored.append(data.facts)
    if any(each.kind == "EarlyStoppingCallback" for each in made_with.get("callbacks", Value()).members):
        call.ledger.choose(data.facts, call.step.with_note("Early stopping decides"))
    elif (made_with.get("args") or made_with.get("#1") or Value()).option("load_best_model_at_end"):
        call.ledger.choose(data.facts, call.step.with_note(_BEST_CHECKPOINT))
    return Value()
