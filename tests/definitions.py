"""Three routes to each registered metric: our public function, scikit-learn, and exact fractions.

The fractions follow the textbook definitions row by row, and share no code with the package.
"""

import math
from fractions import Fraction
from functools import partial
from itertools import pairwise, product

import detection_definitions
import numpy as np
from sklearn import metrics as sk

from voxeval import metrics
from voxeval.metrics.kinds import CountFormula, ScoreFormula

COUNTED = [name for name, metric in metrics.REGISTRY.items() if isinstance(metric.formula, CountFormula)]
SCORED = [name for name in metrics.REGISTRY if isinstance(metrics.REGISTRY[name].formula, ScoreFormula)]
OF_TWO_COLUMNS = COUNTED + SCORED
BETAS = {"f1": 1, "f2": 2, "f0_5": 0.5}


def split(name):
    """Return the base name and the average, which is None for a metric of all classes at once."""
    base, _, suffix = name.rpartition("_")
    if suffix in ("macro", "micro", "weighted") and name != "f1_harmonic_macro":
        return base, suffix
    return name, "binary" if f"{name}_macro" in metrics.REGISTRY else None


def ours(name):
    base, average = split(name)
    if name == "f1_harmonic_macro":
        return metrics.fbeta_harmonic_macro
    function = partial(metrics.fbeta, beta=BETAS[base]) if base in ("f2", "f0_5") else getattr(metrics, base)
    return partial(function, average=average) if average else function


def by_sklearn(name, t, p, w=None):
    """scikit-learn lacks a few metrics; those are derived from the counts or the curve that it gives."""
    base, average = split(name)
    weighted = {"sample_weight": w}
    if base in BETAS:
        return sk.fbeta_score(t, p, beta=BETAS[base], average=average, **weighted)
    if base in ("recall", "precision"):
        return getattr(sk, f"{base}_score")(t, p, average=average, **weighted)
    if base in ("specificity", "false_positive_rate", "false_negative_rate"):
        cells = sk.multilabel_confusion_matrix(t, p, labels=[1] if average == "binary" else None, **weighted)
        cells = cells.round(9).sum(axis=0, keepdims=True) if average == "micro" else cells.round(9)
        tn, fp, fn, tp = cells.reshape(-1, 4).T
        part, rest = {
            "specificity": (tn, fp),
            "false_positive_rate": (fp, tn),
            "false_negative_rate": (fn, tp),
        }[base]
        shares = fn + tp if average == "weighted" and (fn + tp).any() else None
        return np.average(np.nan_to_num(part / (part + rest)), weights=shares)
    if name == "f1_harmonic_macro":
        precision, recall, *_ = sk.precision_recall_fscore_support(t, p, average="macro", **weighted)
        return 2 * precision * recall / (precision + recall or 1)
    if name in SCORED:
        return _scored_by_sklearn(name, np.array(t), np.array(p), w)
    functions = {
        "accuracy": sk.accuracy_score,
        "error_rate": sk.zero_one_loss,
        "unweighted_average_recall": sk.balanced_accuracy_score,
        "matthews_correlation": sk.matthews_corrcoef,
        "cohen_kappa": sk.cohen_kappa_score,
    }
    return functions[name](t, p, **weighted)


def _scored_by_sklearn(name, t, s, w):
    if name in detection_definitions.NAMES:
        return detection_definitions.by_sklearn(name, t, s, w)
    if name == "equal_error_rate":
        problems = [(t, s)] if s.ndim == 1 else [(t == code, column) for code, column in enumerate(s.T)]
        curves = (sk.roc_curve(*problem, sample_weight=w) for problem in problems)
        return np.mean([np.interp(0, fpr - (1 - tpr), fpr) for fpr, tpr, _ in curves])
    functions = {
        "roc_auc": partial(sk.roc_auc_score, multi_class="ovr"),
        "roc_auc_weighted": partial(sk.roc_auc_score, multi_class="ovr", average="weighted"),
        "average_precision": sk.average_precision_score,
        "log_loss": sk.log_loss,
        "hinge_loss": sk.hinge_loss,
    }
    return functions[name](t, s, sample_weight=w)


def _share(part, whole):
    return Fraction(part) / whole if whole else Fraction(0)


def _f(precision, recall, beta):
    return _share((1 + beta**2) * precision * recall, beta**2 * precision + recall)


def _of_class(base, tp, fp, fn, tn):
    if base in BETAS:
        return _f(_share(tp, tp + fp), _share(tp, tp + fn), Fraction(BETAS[base]))
    part, rest = {
        "recall": (tp, fn),
        "precision": (tp, fp),
        "specificity": (tn, fp),
        "false_positive_rate": (fp, tn),
        "false_negative_rate": (fn, tp),
    }[base]
    return _share(part, part + rest)


def exactly(name, t, p, w=None):
    rows = list(zip(t, p, [1] * len(t) if w is None else map(Fraction, w), strict=True))
    return float(_scored_exactly(name, rows) if name in SCORED else _counted_exactly(name, rows))


def _counted_exactly(name, rows):
    def weight(keep):
        return sum(w for t, p, w in rows if keep(t, p))

    def outcomes(label):
        sides = [(True, True), (False, True), (True, False), (False, False)]
        return [weight(lambda t, p, side=side: (t == label, p == label) == side) for side in sides]

    def mean(base, labels):
        return sum(_of_class(base, *outcomes(label)) for label in labels) / len(labels)

    base, average = split(name)
    classes, total = sorted({label for row in rows for label in row[:2]}), weight(lambda t, p: True)
    support = {label: weight(lambda t, p, label=label: t == label) for label in classes}
    match average or name:
        case "binary":
            return mean(base, [1])
        case "macro":
            return mean(base, classes)
        case "micro":
            return _of_class(base, *map(sum, zip(*map(outcomes, classes), strict=True)))
        case "weighted":
            return sum(mean(base, [label]) * support[label] for label in classes) / total
        case "accuracy" | "error_rate":
            return _share(weight(lambda t, p: (t == p) == (name == "accuracy")), total)
        case "unweighted_average_recall":
            return mean("recall", [label for label in classes if support[label]])
        case "f1_harmonic_macro":
            return _f(mean("precision", classes), mean("recall", classes), 1)

    def covariance(first, second):
        """Agreement within rows, less the agreement of rows paired at random."""
        chance = sum(a[2] * b[2] for a, b in product(rows, rows) if a[first] == b[second])
        return _share(sum(row[2] for row in rows if row[first] == row[second]), total) - _share(
            chance, total**2
        )

    if name == "matthews_correlation":
        return covariance(0, 1) / (math.sqrt(covariance(0, 0) * covariance(1, 1)) or math.inf)
    room = covariance(0, 1) + _share(weight(lambda t, p: t != p), total)
    return covariance(0, 1) / room if room else math.nan


def _scored_exactly(name, rows):
    if name in detection_definitions.NAMES:
        return detection_definitions.exactly(name, rows)
    total, flat = sum(w for *_, w in rows), np.ndim(rows[0][1]) == 0
    if name == "log_loss":
        return -sum(w * math.log((s if t else 1 - s) if flat else s[t]) for t, s, w in rows) / total
    if name == "hinge_loss":
        margins = [(s if t else -s) if flat else s[t] - max(s[:t] + s[t + 1 :]) for t, s, _ in rows]
        return (
            sum(max(0, 1 - Fraction(margin)) * row[2] for margin, row in zip(margins, rows, strict=True))
            / total
        )
    codes = [1] if flat else range(len(rows[0][1]))
    areas = [_area(name, [(t == code, s if flat else s[code], w) for t, s, w in rows]) for code in codes]
    shares = [sum(w for t, _, w in rows if t == code) if name == "roc_auc_weighted" else 1 for code in codes]
    return sum(area * share for area, share in zip(areas, shares, strict=True)) / sum(shares)


def _area(name, rows):
    def above(threshold, side):
        return sum(w for t, s, w in rows if t == side and s >= threshold)

    positives, negatives = above(-math.inf, True), above(-math.inf, False)
    if name.startswith("roc_auc"):
        pairs = [(a, b) for a, b in product(rows, rows) if a[0] and not b[0]]
        return sum(a[2] * b[2] * Fraction((a[1] > b[1]) + (a[1] >= b[1]), 2) for a, b in pairs) / (
            positives * negatives
        )
    if name == "average_precision":
        return (
            sum(w * _share(above(s, True), above(s, True) + above(s, False)) for t, s, w in rows if t)
            / positives
        )
    thresholds = [math.inf, *sorted({s for _, s, _ in rows}, reverse=True)]
    points = [
        (_share(above(each, False), negatives), 1 - _share(above(each, True), positives))
        for each in thresholds
    ]
    (x0, y0), (x1, y1) = next(segment for segment in pairwise(points) if segment[1][0] >= segment[1][1])
    return x0 + (x1 - x0) * (y0 - x0) / ((x1 - x0) - (y1 - y0))
