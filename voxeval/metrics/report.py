"""Precision, recall, F1 and support for each class, keyed by label."""

from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple

from voxeval.metrics import formulas
from voxeval.metrics.confusion import aligned
from voxeval.metrics.counts import Counts, count
from voxeval.metrics.formulas import ZeroDivision
from voxeval.metrics.inputs import Column
from voxeval.metrics.labels import Label
from voxeval.metrics.ratios import check_zero_division, chosen

_RATIOS = (formulas.precision, formulas.recall, formulas.f1)


class ReportRow(NamedTuple):
    """The scores of one class, or an average of them.

    Attributes
    ----------
    precision, recall, f1 : float
        From 0 to 1.
    support : float
        The number of true rows, or their weight.
    """

    precision: float
    recall: float
    f1: float
    support: float


class ClassReport(Mapping[Label, ReportRow]):
    """Maps each label to its :class:`ReportRow`. Made by :func:`classification_report`.

    Attributes
    ----------
    averages : dict of str to ReportRow
        "micro", "macro" and "weighted", kept apart so that no label can clash with them.
    accuracy : float
        Over all rows, whichever classes are shown.
    """

    def __init__(self, counts: Counts, zero_division: ZeroDivision) -> None:
        by_class = [formulas.divide(*ratio(counts), zero_division) for ratio in _RATIOS]
        columns = [column.tolist() for column in (*by_class, counts.true)]
        self._rows = dict(zip(counts.labels, map(ReportRow, *columns), strict=True))
        micro = (formulas.averaged(ratio, counts, "micro", None, zero_division) for ratio in _RATIOS)
        macro = (formulas.mean(column) for column in by_class)
        weighted = (formulas.mean(column, counts.true) for column in by_class)
        self.averages = {
            name: ReportRow._make([*map(float, scores), counts.true.sum().item()])
            for name, scores in (("micro", micro), ("macro", macro), ("weighted", weighted))
        }
        self.accuracy = float(formulas.accuracy(counts))

    def __getitem__(self, label: Label) -> ReportRow:
        return self._rows[label]

    def __iter__(self) -> Iterator[Label]:
        return iter(self._rows)

    def __len__(self) -> int:
        return len(self._rows)

    def to_dict(self) -> dict[str, Any]:
        return {
            "classes": {label: row._asdict() for label, row in self.items()},
            "averages": {name: row._asdict() for name, row in self.averages.items()},
            "accuracy": self.accuracy,
        }

    def __repr__(self) -> str:
        rows = [*self.items(), *((f"({name})", row) for name, row in self.averages.items())]
        lines = ([name, *(f"{score:.3f}" for score in row[:3]), f"{row.support:.10g}"] for name, row in rows)
        return aligned([["class", *ReportRow._fields], *lines])


def classification_report(
    y_true: Column,
    y_pred: Column,
    *,
    labels: Column | None = None,
    sample_weight: Column | None = None,
    zero_division: ZeroDivision = "warn",
) -> ClassReport:
    """For each class: TP / (TP + FP), TP / (TP + FN), 2 TP / (2 TP + FP + FN) and TP + FN.

    Parameters
    ----------
    y_true : array-like
        True labels, or indicator rows.
    y_pred : array-like
        Predicted labels, in the same form.
    labels : array-like, optional
        The classes to score, in order; by default all, sorted. Other rows still count as mistakes.
    sample_weight : array-like, optional
        A weight of 0 or more for each row.
    zero_division : {"warn", 0, 1, nan}, default="warn"
        The value of 0/0. "warn" gives 0 and a warning; averages leave NaN out.

    Returns
    -------
    ClassReport
        A row for each label, and the averages.

    Examples
    --------
    >>> report = classification_report(["a", "a", "a", "b"], ["a", "a", "b", "b"])
    >>> report["b"].precision
    0.5
    >>> report
    class       precision  recall     f1  support
    a               1.000   0.667  0.800        3
    b               0.500   1.000  0.667        1
    (micro)         0.750   0.750  0.750        4
    (macro)         0.750   0.833  0.733        4
    (weighted)      0.875   0.750  0.767        4
    """
    check_zero_division(zero_division)
    return ClassReport(chosen(count(y_true, y_pred, sample_weight), labels), zero_division)
