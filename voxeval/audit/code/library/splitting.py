"""The ways in which rows are divided."""

import re

from voxeval.audit.code.hints import names_an_alteration
from voxeval.audit.code.ledger import SplitKind
from voxeval.audit.code.library.call import Call, handles
from voxeval.audit.code.library.files import as_named
from voxeval.audit.code.values import UNKNOWN, DataFacts, Mark, Rows, Step, Value, lineage, merge, sequence

_HANDFUL = 10
_K_FOLDS = {"KFold", "RepeatedKFold", "RepeatedStratifiedKFold", "StratifiedKFold"}
_UNGROUPED = _K_FOLDS | {"LeaveOneOut", "ShuffleSplit", "StratifiedShuffleSplit"}
_GROUP_FOLDS = {"GroupKFold", "LeaveOneGroupOut", "LeavePGroupsOut", "StratifiedGroupKFold"}
_GROUPED = _GROUP_FOLDS | {"GroupHoldout", "GroupShuffleSplit", "PredefinedSplit", "TimeSeriesSplit"}


def restricted(value: Value, rows: Rows, step: Step) -> Value:
    """Return one side of a split of the value."""
    side = "training" if rows.side == "train" else "held-out"
    step = step.with_note(f"the {side} side of a split")

    def change(facts: DataFacts) -> DataFacts:
        return (
            facts._replace(rows=frozenset({rows})).without("shuffled", "reshuffled", "random").through(step)
        )

    part = value.changed(change)
    if part.items is not None:
        part.element, part.items = next(iter(part.items), None), None
    return part


def divide(call: Call, data: list[Value], how: str, *, random: bool, parts: int = 2) -> list[Rows]:
    for value in data:
        value.own_rows()
    given = [value.facts for value in data]
    if len(given) > 1:  # statistics that only make the labels define the task, and shape no features
        given[-1] = given[-1].without("fitted")
    facts = merge(given).without("reshuffled")
    if data and not data[0].facts.marked("distinct"):
        facts = facts.without("distinct")
    sides = [*call.ledger.divide(facts, call.step)]
    sides += [call.ledger.divide(facts, call.step)[1] for _ in range(parts - 2)]
    for rows in sides:
        rows.divided = tuple(data)
    call.ledger.split(facts, call.step.with_note(how), "call", sides, random=random)
    return sides


@handles("train_test_split")
def _train_test_split(call: Call) -> Value:
    owner = None if call.argument(0) and call.arguments[0].constant is UNKNOWN else call.receiver
    data = [owner] if owner else call.arguments or [Value()]
    random = call.option("shuffle", True) is not False or bool(data[0].facts.marked("shuffled"))
    sides = divide(call, data, "train_test_split splits the rows", random=random)
    parts = [restricted(value, rows, call.step) for value in data for rows in sides]
    if owner:  # the method of a Hugging Face dataset
        return Value(owner.facts, entries={"train": parts[0], "test": parts[1]}, maker="parts")
    return sequence(parts)


@handles("random_split split_dataset")
def _random_split(call: Call) -> Value:
    lengths = call.argument(1, "lengths")
    parts = len(lengths.members) if lengths else 2
    sides = divide(call, [call.subject], f"{call.name} splits the rows", random=True, parts=parts)
    return sequence([restricted(call.subject, rows, call.step) for rows in sides])


@handles("split")
def _folds(call: Call) -> Value | None:
    kind = call.receiver.kind if call.receiver else ""
    if kind not in _UNGROUPED | _GROUPED:
        return None
    data = call.operands[1:3] or [Value()]
    sides = divide(call, data, f"{kind} splits the rows", random=kind in _UNGROUPED)
    is_once = call.receiver and call.receiver.option("n_splits", call.receiver.option("#0")) == 1
    fold = sequence([restricted(Value(), rows, call.step) for rows in sides])
    return Value(element=fold, maker="" if is_once else "folds")


@handles("split array_split")
def _cut_shuffled_rows(call: Call) -> Value | None:
    if call.receiver or len(call.arguments) < 2 or not call.subject.facts.marked("shuffled"):
        return None
    cuts = call.arguments[1].items
    if call.subject.facts.unit == "clip" or (not cuts and call.subject.facts.is_split):
        return None  # frames, or batches of training rows
    sides = divide(
        call, [call.subject], "Shuffled rows are cut into parts", random=True, parts=len(cuts or ()) + 1
    )
    if not cuts:
        return Value(call.subject.facts)
    return sequence([restricted(call.subject, rows, call.step) for rows in sides])


@handles(" ".join(_UNGROUPED))
def _folds_of_old_scikit_learn(call: Call) -> Value | None:
    """These were given the data, and were looped over without a call to ``split``."""
    if "cross_validation" not in call.path and "n_folds" not in call.keywords:
        return None
    sides = divide(call, [call.subject], f"{call.name} splits the rows", random=True)
    return Value(maker=call.path, element=sequence([restricted(Value(), rows, call.step) for rows in sides]))


@handles("RandomSplitter split_by_rand_pct randomSplit ratio fixed setup")
@handles("from_folder from_df from_csv from_name_func from_name_re from_path_func from_lists")
def _split_by_framework(call: Call) -> None:
    """fastai, Spark, split-folders and PyCaret draw the held-out rows themselves."""
    draws = "rand" in call.name.lower() or "valid_pct" in call.keywords
    if draws or call.path.startswith(("splitfolders", "split_folders", "pycaret")):
        kind: SplitKind = "call" if call.path.startswith("split") else "folds"
        call.ledger.split(call.facts, call.step.with_note(f"{call.name} splits the rows"), kind)


def _is_a_setting(folds: Value) -> bool:
    """Whether the value comes from options or a configuration, and so is a number of folds."""
    is_splitter = re.search(r"group|logo|cv$|split", folds.path, re.IGNORECASE)
    return not (is_splitter or folds.maker or folds.items or folds.facts.rows)


def cross_validate(call: Call, data: Value, folds: Value | None, *, inner: bool) -> None:
    """Check data that scikit-learn divides by itself."""
    ungrouped = folds is None or folds.kind in _UNGROUPED or isinstance(folds.constant, int | None)
    if folds and folds.element and folds.maker in ("", "folds"):
        return  # the splitter has been called, and was judged there
    if folds and _is_a_setting(folds) and "groups" not in call.keywords:
        ungrouped = True
    name = call.subject.kind if inner else call.name
    sides = [Rows(side, lineage(data.facts.rows), call.step) for side in ("train", "held")]
    step = call.step.with_note(f"{name} makes folds")
    call.ledger.split(data.facts, step, "inner" if inner else "folds", sides, random=ungrouped)


@handles("cross_val_score cross_validate cross_val_predict learning_curve validation_curve")
@handles("permutation_test_score")
def _cross_validation(call: Call) -> Value:
    data = call.argument(1, "X") or Value()
    cross_validate(call, data, call.argument(None, "cv"), inner=False)
    if call.name != "cross_val_predict":
        is_folds = call.name.startswith("cross")
        return Value(DataFacts(role="metric").adding(Mark("run", call.step))) if is_folds else Value()
    hard = call.option("method", "predict") == "predict"
    facts = data.facts._replace(role="hard" if hard else "score")
    return Value(facts.through(call.step.with_note("predicted classes" if hard else "predicted scores")))


def _is_from_random(call: Call) -> bool:
    """Whether the call is to a ``random`` module or to one of its generators."""
    if call.receiver:
        return "random" in call.receiver.maker.lower() or call.receiver.kind == "default_rng"
    return "random" in call.path.lower()


@handles("shuffle permutation randperm")
def _shuffle(call: Call) -> Value:
    mark = Mark("shuffled", call.step)
    if _is_from_random(call) and call.name == "shuffle" and call.arguments:
        call.arguments[0].facts = call.arguments[0].facts.adding(mark)
        return call.arguments[0]  # TensorFlow's returns the rows
    data = [call.receiver] if call.receiver and call.receiver.facts.rows else call.arguments or [Value()]
    marks = {mark}
    is_tf_data = call.receiver and call.argument(0, "buffer_size") and not _is_from_random(call)
    if call.receiver and is_tf_data and call.name == "shuffle":
        data = [call.receiver]
        call.receiver.own_rows()
        if call.option("reshuffle_each_iteration", True) is True:
            marks.add(Mark("reshuffled", call.step.with_note("shuffled anew on every pass")))
    shuffled = [value.changed(lambda facts: facts.adding(*marks)) for value in data]
    return shuffled[0] if len(shuffled) == 1 else sequence(shuffled)


def _is_preview(count: Value | None) -> bool:
    """A handful of rows is drawn to be looked at."""
    return count is None or (isinstance(count.constant, int) and count.constant <= _HANDFUL)


@handles("sample")
def _sample(call: Call) -> Value | None:
    is_preview = "frac" not in call.keywords and _is_preview(call.argument(0, "n"))
    if call.receiver is None or _is_from_random(call) or is_preview:
        return None
    fraction = call.option("frac")
    if isinstance(fraction, float) and 0.5 <= fraction < 1:
        training, _ = divide(call, [call.receiver], "sample draws rows", random=True)
        return restricted(call.receiver, training, call.step)
    drawn = call.receiver.changed(lambda facts: facts.adding(Mark("shuffled", call.step)))
    if fraction != 1 and drawn is not call.receiver and drawn.facts.is_whole:
        drawn.maker = "draw"  # a split only if it is then called training or held-out data
    return drawn


@handles("sample choice")
def _draw(call: Call) -> Value | None:
    without_replacement = call.name == "sample" or call.option("replace") is False
    if not (_is_from_random(call) and without_replacement) or _is_preview(call.argument(1, "k", "size")):
        return None
    return Value((call.argument(0) or Value()).facts.adding(Mark("shuffled", call.step)), maker="draw")


@handles("drop")
def _drop(call: Call) -> Value:
    dropped = call.argument(0, "index")
    for taken in dropped.facts.rows if dropped else ():
        for rows in call.ledger.parts:
            is_same_split = taken.split and (rows.split, rows.ancestors) == (taken.split, taken.ancestors)
            if is_same_split and rows is not taken:
                return restricted(call.subject, rows, call.step)
    return Value(call.subject.facts)


@handles("take skip head tail")
def _take_or_skip(call: Call) -> Value | None:
    data = call.receiver
    if data is None or not data.facts.marked("shuffled"):
        return None
    if data not in call.ledger.selections:
        call.ledger.selections[data] = call.ledger.divide(data.facts, call.step)
    is_rest = call.name in ("skip", "tail")
    if call.name in ("head", "tail") and (not call.arguments or call.arguments[0].constant is not UNKNOWN):
        return None  # a look at a few rows
    if is_rest:
        step = call.step.with_note("Shuffled rows are cut in two")
        call.ledger.split(data.facts, step, "call", call.ledger.selections[data])
    return restricted(data, call.ledger.selections[data][is_rest], call.step)


def _turns_on_changes(name: str, setting: Value) -> bool:
    is_on = setting.items or (isinstance(setting.constant, int | float) and setting.constant)
    return bool(is_on) and (name.endswith("_range") or names_an_alteration(name))


@handles("audio_dataset_from_directory image_dataset_from_directory flow_from_directory flow_from_dataframe")
@handles("flow")
def _keras_subset(call: Call) -> Value | None:
    data = Value(as_named(call.facts, call.argument(0, "directory") or Value(), call))
    if call.receiver and any(_turns_on_changes(*setting) for setting in call.receiver.entries.items()):
        data.facts = call.ledger.changed(data.facts, call.step.with_note("the generator's random changes"))
    subset = call.option("subset")
    if call.name != "flow" and call.option("class_names") is None and call.option("classes") is None:
        data.facts = data.facts._replace(labels="sorted")
    if subset is None:
        is_shuffled = "dataset" in call.name and call.option("shuffle", True) is True
        return Value(data.facts.adding(Mark("shuffled", call.step))) if is_shuffled else data
    source = (call.argument(0, "directory", "dataframe") or data).text or "subsets"
    if source not in call.ledger.selections:  # two calls give the two sides of one split
        training, held = divide(call, [data], "validation_split cuts off rows", random=True)
        call.ledger.selections[source] = training, held
    parts = [restricted(data, rows, call.step) for rows in call.ledger.selections[source]]
    return sequence(parts) if subset == "both" else parts[subset == "validation"]


@handles("Subset")
def _subset(call: Call) -> Value | None:
    indices = call.argument(1, "indices")
    if indices is None:
        return None
    rows = indices.facts.rows or frozenset({Rows("some")})
    return call.subject.changed(lambda facts: facts._replace(rows=rows))
