"""Metrics, and the faults that show in a single call to one."""

import ast
import re

from voxeval.audit.code.hints import names_the_truth, words
from voxeval.audit.code.ledger import Ledger
from voxeval.audit.code.library.call import Call, handles
from voxeval.audit.code.values import PREDICTED, DataFacts, Mark, Step, Value, merge
from voxeval.errors import listing

_SYMMETRIC = "accuracy_score cohen_kappa_score matthews_corrcoef hamming_loss zero_one_loss"
_SYMMETRIC += " mean_squared_error mean_absolute_error"
_RANKING = "roc_auc_score roc_curve average_precision_score precision_recall_curve det_curve"
_RATIOS = "precision_score recall_score f1_score fbeta_score precision_recall_fscore_support balanced_accuracy_score"
_TABLES = "confusion_matrix classification_report multilabel_confusion_matrix from_predictions"
_NAME_KEYWORDS = (
    "target_names", "display_labels", "xticklabels", "yticklabels", "index", "columns", "classes", "class_names",
)  # fmt: skip
_METER = re.compile(
    r"(Binary|Multiclass|Multilabel)?(Accuracy|AUROC|(Average)?Precision|Recall|F(1|Beta)(Score)?)"
)
_ANY_ORDER = "classes are in a fixed order"
_TICKS = re.compile(r"(set_)?[xy]ticks|set_[xy]?ticklabels")


@handles(f"{_SYMMETRIC} {_RANKING} {_RATIOS} {_TABLES} log_loss r2_score")
def _metric(call: Call) -> Value | None:
    first = call.argument(0, "y_true", "y1", "y_target") or call.argument(None, "labels")
    second = call.argument(1, "y_pred", "y_score", "probas_pred", "y2", "predictions", "y_predicted")
    if first is None or second is None:
        return None
    swapped = first.facts.role in PREDICTED and not (second.facts.role or second.facts.marked("predicted"))
    if (
        swapped
        and call.node.args
        and names_the_truth(ast.unparse(call.node.args[0]))
        and not second.facts.rows
    ):
        swapped = False  # nothing is known of the other argument, so the name is the better guide
    truth, prediction = (second.facts, first.facts) if swapped else (first.facts, second.facts)
    here = call.step.with_note(f"passed to {call.name}")
    cause = tuple(mark.step for mark in prediction.marked("predicted"))
    if swapped and _order_matters(call):
        message = f"{call.name} takes the true labels first, and is given the predictions there."
        call.ledger.report("swapped-arguments", call.step, message, [*prediction.trail, here], cause=cause)
    _check_ranking(call, first if swapped else second, here, cause)
    # Predictions whose rows were lost on the way are of the rows of their labels.
    result = call.measured(prediction._replace(rows=prediction.rows or truth.rows))
    if call.name in _TABLES.split():
        result.maker = "table"  # its largest count is not a best score
    elif call.name.endswith("_curve"):
        result.facts = result.facts.adding(Mark("curve", call.step))
    if _is_no_mean(call):
        result = as_a_ratio(result, call.step.with_note(call.name))
    chosen = call.argument(None, "labels") if call.arguments else None
    names = call.argument(None, "target_names")
    if names and not chosen and names.facts.labels != "number" and names.facts.marked("first-seen"):
        truth = truth._replace(labels=truth.labels or "text")  # values that serve as names are text
    if call.name in _TABLES.split() and _is_alphabetical(truth, chosen):
        result.facts = result.facts.adding(Mark("matrix", call.step.with_note("classes are in sorted order")))
        _check_names(call, merge([truth, result.facts]))
    elif call.name in _TABLES.split() and not (chosen or truth.labels):
        result.facts = result.facts.adding(Mark("matrix", call.step.with_note(_ANY_ORDER)))
        _check_names(call, result.facts)
    return result


def _check_ranking(call: Call, prediction: Value, here: Step, cause: object) -> None:
    """Predictions of an unknown kind are classes if a metric of classes is given them too."""
    uses = call.ledger.uses.setdefault(prediction, {})
    if call.name in _RANKING.split():
        uses["ranked"] = here
    elif call.name in f"accuracy_score {_RATIOS} {_TABLES}".split() and call.name != "from_predictions":
        uses["counted"] = here
    if "ranked" in uses and (prediction.facts.role == "hard" or "counted" in uses):
        step = uses.pop("ranked")
        message = f"Predicted classes are {step.note}, so the curve has one point and ranks nothing."
        trail = [*prediction.facts.trail, *uses.values(), step]
        call.ledger.report("auc-from-labels", step, message, trail, cause=cause)


def _order_matters(call: Call) -> bool:
    if call.name in _SYMMETRIC.split() or "torchmetrics" in call.path or call.option("average") == "micro":
        return False
    # Swapping exchanges precision and recall, which F1 treats alike; only its weights change.
    return call.name != "f1_score" or call.option("average") == "weighted"


def _is_no_mean(call: Call) -> bool:
    return call.name in f"{_RATIOS} {_RANKING}".split() and call.option("average") != "micro"


def _is_alphabetical(truth: DataFacts, chosen: Value | None) -> bool:
    if chosen and not (chosen.items and all(isinstance(item.constant, int) for item in chosen.items)):
        return False
    return truth.labels in ("text", "sorted")


@handles("from_estimator plot_confusion_matrix")
def _matrix_of_a_model(call: Call) -> None:
    truth, chosen = call.argument(2, "y", "y_true"), call.argument(None, "labels")
    if truth and "display_labels" in call.keywords and _is_alphabetical(truth.facts, chosen):
        _check_names(call, truth.facts)


@handles("auc brentq trapz trapezoid")
def _figure_of_a_curve(call: Call) -> Value:
    return Value(call.facts.without("curve"))


@handles("make_scorer")
def _make_scorer(call: Call) -> Value:
    ranks = call.subject.path.rpartition(".")[2] in _RANKING.split()
    asks_for_scores = any(call.option(name) for name in ("needs_proba", "needs_threshold", "response_method"))
    if ranks and (not asks_for_scores or call.option("response_method") == "predict"):
        message = "make_scorer passes predicted classes to this ranking metric unless response_method asks for scores."
        call.ledger.report("auc-from-labels", call.step, message, [call.step.with_note("made into a scorer")])
    return Value()


def running_metric(meter: Value) -> Value | None:
    """Return the object if it is a metric of torchmetrics, or the member of a collection that is no mean."""
    if meter.kind == "MetricCollection":
        members = [
            each for entry in meter.entries.values() for each in (*entry.members, *entry.entries.values())
        ]
        return next(filter(_varies_with_batches, members), meter)
    return meter if _METER.fullmatch(meter.kind) and "__class__" not in meter.entries else None


def _varies_with_batches(meter: Value) -> bool:
    if not _METER.fullmatch(meter.kind) or meter.kind.endswith("Accuracy"):
        return False
    # Over several classes, the default of the plain names is the micro average, which is the accuracy.
    is_plain = meter.kind in ("F1", "F1Score", "Precision", "Recall") and meter.option("task") != "binary"
    return meter.option("average", "micro" if is_plain else "") != "micro"


def as_a_ratio(score: Value, step: Step) -> Value:
    """Note that a score which is no mean over clips is of one batch, if it is. ``step`` names the metric."""
    if score.facts.unit == "batch":
        score.facts = score.facts.adding(Mark("batch-metric", step))
    return score


def measured_by(meter: Value, score: Value, step: Step) -> Value:
    """Called on a batch, such an object returns that batch's value."""
    return as_a_ratio(score, step.with_note(meter.kind)) if _varies_with_batches(meter) else score


@handles("eq equal")
def _equal(call: Call) -> Value | None:
    return call.measured(call.facts) if call.facts.role in PREDICTED else None


@handles("update precision recall auroc average_precision")
def _torchmetric(call: Call) -> None:
    meter = call.receiver and running_metric(call.receiver)
    if len(call.arguments) != 2 or not (meter or "torchmetrics" in call.path):
        return
    name, first, second = meter.kind if meter else call.name, *(each.facts for each in call.arguments)
    if meter and call.facts.role in PREDICTED:
        call.measured(call.facts)
    is_swapped = second.role in PREDICTED and first.rows and not first.role
    if is_swapped and re.search(
        "(?i)torchmetrics.*(precision|recall|auroc)", meter.maker if meter else call.path
    ):
        message = f"{name} takes the predictions first, and is given the true labels there."
        call.ledger.report("swapped-arguments", call.step, message, [*second.trail, call.step])


@handles("update log log_dict")
def _meter(call: Call) -> None:
    if call.receiver:
        call.ledger.accumulate(call.facts, call.step)
        if call.name == "update" and call.receiver.kind.endswith("Meter") and call.facts.role == "metric":
            call.receiver.facts = call.facts._replace(unit="")  # its average is a score of these rows


def check_class_names(call: Call) -> None:
    """Check names that are laid over a confusion matrix by a table or a plot."""
    if _TICKS.fullmatch(call.name) and call.ledger.plotted:
        _check_names(call, call.ledger.plotted, call.operands)
    elif call.name in ("show", "figure", "subplots"):
        call.ledger.plotted = None
    elif any(value.facts.role == "metric" and value.facts.marked("matrix") for value in call.operands):
        takes_names = call.name == "DataFrame" or bool({"plot", "confusion", "cm"} & set(words(call.name)))
        _check_names(call, call.facts, call.arguments[1:] if takes_names else [])
        if call.name in ("imshow", "matshow", "heatmap"):
            call.ledger.plotted = call.facts


def _check_names(call: Call, matrix: DataFacts, others: list[Value] | None = None) -> None:
    for names in [*(call.keywords[key] for key in _NAME_KEYWORDS if key in call.keywords), *(others or ())]:
        check_order(names, matrix, call.step, call.ledger)


def check_order(names: Value, classes: DataFacts, step: Step, ledger: Ledger) -> None:
    """Check names that are matched by position to classes in sorted order."""
    texts = [item.text for item in names.items or () if item.text]
    folded = [text.casefold() for text in texts]
    if names.maker == "set" and len(texts) > 1:
        order = "in the arbitrary order of a set"
    elif any(mark.step.note == _ANY_ORDER for mark in classes.marked("matrix")):
        return
    elif texts != sorted(texts) and folded != sorted(folded):
        order = f"as {listing(texts, limit=4)}"
    elif names.facts.marked("first-seen"):
        order = "in an order that the data gave them"
    else:
        return
    message = f"The names run {order}, but the classes beneath them are sorted."
    trail = [*classes.trail, *(mark.step for mark in classes.marked("matrix")), step.with_note("named")]
    ledger.report("label-name-order", step, message, trail, cause=tuple(texts))
