"""Known mistakes, each as the formula that it amounts to. One is named only if it gives the same figures."""

from collections.abc import Callable, Iterator

import numpy as np

from voxeval.audit.metric.cases import Case
from voxeval.audit.metric.references import (
    AVERAGES,
    REFERENCES,
    KnownMistake,
    Reference,
    of_beta,
    of_ratio,
)
from voxeval.audit.metric.score_mistakes import of_numbers
from voxeval.metrics import formulas
from voxeval.metrics.counts import Counts
from voxeval.metrics.inputs import Array


def mistakes(right: Reference, takes_matrix: bool = False) -> Iterator[KnownMistake]:
    """Yield the likelier explanation first, where two give the same figures."""
    if right.scored:
        yield from of_numbers(right)
    else:
        yield from _of_order(right, takes_matrix)
        yield from _of_averages(right)
        yield from _of_f_scores(right)
        yield from _of_counting(right)
    yield from other_metrics(right)
    yield KnownMistake("inverted", "it gives 1 minus the metric", lambda case: 1 - right(case))
    yield KnownMistake("missing-division", "it sums over the rows", lambda case: right(case) * len(case))
    yield KnownMistake("off-by-one", "the last row is left out", lambda case: right(case.rows(np.s_[:-1])))
    yield KnownMistake("off-by-one", "the first row is left out", lambda case: right(case.rows(np.s_[1:])))
    if right.ratio is not None or "accuracy" in right.family:
        yield KnownMistake("integer-division", "the fraction is cut off", lambda case: np.floor(right(case)))


def other_metrics(right: Reference) -> Iterator[KnownMistake]:
    for other in REFERENCES.values():
        same_shape = (other.average == "per_class") == (right.average == "per_class")
        if other.kind == right.kind and other.name != right.name and same_shape:
            yield KnownMistake("other-metric", f"it computes {other.name}", other)


def _of_order(right: Reference, takes_matrix: bool) -> Iterator[KnownMistake]:
    def swapped(case: Case) -> Array:
        return right(case.swapped())

    if right.family == "confusion_matrix":
        what = "its rows are the predicted classes"
        yield KnownMistake("transposed-matrix", what, swapped)
        yield KnownMistake("transposed-matrix", f"{what}, last first", lambda case: swapped(case.flipped()))
    elif takes_matrix:
        yield KnownMistake("transposed-matrix", "it reads the rows as the predicted classes", swapped)
    else:
        what = "truth and predictions, or false positives and false negatives, have changed places"
        if right.beta not in (None, 1):
            what += ", or beta weighs precision where it should weigh recall"
        yield KnownMistake("swapped-arguments", what, swapped)
    if right.average == "binary":
        yield KnownMistake("wrong-positive-class", "it scores class 0", lambda case: right(case.flipped()))


def _of_averages(right: Reference) -> Iterator[KnownMistake]:
    if right.family == "unweighted_average_recall":
        right = REFERENCES["recall_macro"]
    if right.ratio is None:
        return
    for average in (*AVERAGES[2::-1], "binary"):
        if average != right.average:
            has_code = right.average == "macro" and average != "binary"
            what = "it scores class 1 alone" if average == "binary" else f"it takes the {average} average"
            code = f"{average}-for-macro" if has_code else "wrong-average"
            yield KnownMistake(code, what, right.averaged(average))
    each = right.averaged("per_class")
    if right.average == "macro":
        yield KnownMistake("missing-division", "it sums over the classes", lambda case: each(case).sum())
        yield from _without_class(each, np.s_[1:], "first")
        yield from _without_class(each, np.s_[:-1], "last")
    if right.average == "weighted":
        what = "it weighs classes by their predicted rows"
        yield KnownMistake("wrong-average", what, lambda case: each(case) @ case.counts.predicted / len(case))


def _without_class(each: Reference, kept: slice, which: str) -> Iterator[KnownMistake]:
    what = f"the {which} class is left out"
    yield KnownMistake("skipped-class", what, lambda case: np.asarray(each(case)[kept].mean()))
    yield KnownMistake("skipped-class", what, lambda case: each(case)[kept].sum() / case.classes)


def _of_f_scores(right: Reference) -> Iterator[KnownMistake]:
    if right.beta is None or right.ratio is None:
        return
    beta = right.beta

    def weighing(hits: float, true: float) -> Reference:
        return _ratio(right, lambda c: (hits * c.tp, true * c.true + c.predicted))

    if right.average in ("macro", "weighted"):
        precision, recall = (REFERENCES[f"{name}_{right.average}"] for name in ("precision", "recall"))
        yield KnownMistake(
            "harmonic-macro-f",
            "it is the F-score of the mean precision and the mean recall",
            lambda case: (1 + beta**2) / (1 / precision(case) + beta**2 / recall(case)),
        )
    if beta != 1:
        for hits, true in ((1 + beta, beta), (1 + beta**2, beta), (1 + beta, beta**2)):
            yield KnownMistake(
                "beta-not-squared", "beta stands where its square belongs", weighing(hits, true)
            )
        what = "1 + beta is squared as a whole"
        yield KnownMistake("beta-not-squared", what, weighing((1 + beta) ** 2, beta**2))
        yield KnownMistake("beta-not-squared", "beta is squared twice", of_beta(beta**2, right.average))
        yield KnownMistake("other-metric", "it computes F1, whatever beta is", of_beta(1, right.average))
    what = "the factor 2 (for F-beta, 1 + beta squared) is missing"
    yield KnownMistake("missing-factor-2", what, weighing(1, beta**2))
    what = "the denominator counts true positives once"
    yield KnownMistake("missing-factor-2", what, _ratio(right, lambda c: (c.tp, c.tp + c.fp + c.fn)))
    yield KnownMistake("missing-factor-2", what, _ratio(right, lambda c: (2 * c.tp, c.tp + c.fp + c.fn)))
    arithmetic = _ratio(right, lambda c: (c.tp * (c.true + c.predicted), 2 * c.true * c.predicted))
    yield KnownMistake("wrong-mean", "it is the arithmetic mean of precision and recall", arithmetic)
    geometric = _ratio(right, lambda c: (c.tp, np.sqrt(c.true * c.predicted)))
    yield KnownMistake("wrong-mean", "it is the geometric mean of precision and recall", geometric)


def _ratio(right: Reference, ratio: formulas.Ratio) -> Reference:
    return of_ratio(right.family, ratio, right.average)


def _every_pair(case: Case) -> Case:
    case = case.rows(np.s_[:200])  # the square of a large case would not fit in memory
    return Case(case.truth.repeat(len(case)), np.tile(case.output, len(case)), case.classes)


def _of_counting(right: Reference) -> Iterator[KnownMistake]:
    what = "a column of shape (n, 1) meets a row of shape (n,), so each row is compared with all others"
    yield KnownMistake("broadcasting", what, lambda case: right(_every_pair(case)))
    yield KnownMistake("broadcasting", what, lambda case: right(_every_pair(case)) * len(case))
    if (ratio := right.ratio) is not None:

        def over(denominator: Callable[[Counts], Array]) -> Reference:
            return _ratio(right, lambda counts: (ratio(counts)[0], denominator(counts)))

        yield KnownMistake("off-by-one", "1 is added to the denominator", over(lambda c: ratio(c)[1] + 1))
        yield KnownMistake(
            "wrong-denominator", "it divides by all rows", over(lambda c: c.true + c.negatives)
        )
        yield KnownMistake("wrong-denominator", "it divides by TP + TN", over(lambda c: c.tp + c.tn))
        yield KnownMistake("wrong-denominator", "it divides by TN + FN", over(lambda c: c.tn + c.fn))
        yield KnownMistake("wrong-denominator", "it divides by TP + FP + FN", over(lambda c: c.true + c.fp))
    elif right.family in ("accuracy", "error_rate"):
        yield KnownMistake(
            "off-by-one", "it divides by n - 1", lambda c: right(c) * len(c) / max(len(c) - 1, 1)
        )
        yield KnownMistake("off-by-one", "it divides by n + 1", lambda c: right(c) * len(c) / (len(c) + 1))
        for rows in (np.s_[1:], np.s_[:-1]):
            yield _uncounted_row(right, rows)
        what = "hits of class 0 do not count"
        yield KnownMistake("skipped-class", what, lambda c: c.counts.tp[1:].sum() / len(c))
        what = "it counts the cells of one-hot rows, or each class against the rest"
        yield KnownMistake("cellwise-accuracy", what, lambda case: 1 - 2 * (1 - right(case)) / case.classes)
    elif right.family == "matthews_correlation":
        yield KnownMistake(
            "wrong-denominator",
            "the square root is missing",
            lambda case: right(case) / np.sqrt(np.prod(case.counts.true * case.counts.predicted * 1.0)),
        )
    elif right.family == "null_accuracy":
        yield KnownMistake(
            "other-metric", "it is 1 over the number of classes", lambda c: np.array(1 / c.classes)
        )
        what = "it is the rarest class's share"
        yield KnownMistake("other-metric", what, lambda c: c.counts.true.min() / len(c))


def _uncounted_row(right: Reference, rows: slice) -> KnownMistake:
    return KnownMistake(
        "off-by-one", "one row is skipped", lambda c: right(c.rows(rows)) * (len(c) - 1) / len(c)
    )
