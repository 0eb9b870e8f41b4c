"""The confusion matrix: counts keyed by true and predicted label, which add up exactly.

Rows are true classes unless ``rows="predicted"`` is asked for; the printed table names both axes.
"""

from collections.abc import Iterator, Sequence
from typing import Any, Literal, NamedTuple, TypeAlias

import numpy as np

from voxeval.errors import InputError, unknown
from voxeval.metrics.count_formulas import count_formula
from voxeval.metrics.counts import Counts, chunks, fits_table, from_sides, pair_table, tally
from voxeval.metrics.inputs import Array, Column, Floats, read_numbers, read_weights
from voxeval.metrics.labels import (
    Encoded,
    Label,
    check_same_kind,
    encode,
    one_hot_error,
    positions,
    read_chosen,
    read_flat_labels,
    read_pair,
)

Rows: TypeAlias = Literal["true", "predicted"]
MAX_DENSE_CLASSES = 10_000
_PRINTED_CLASSES = 50


class _Cells(NamedTuple):
    """The pairs that occur, as codes into the sorted ``names``. Many classes thus cost little."""

    names: Sequence[Label]
    true: Array
    pred: Array
    size: Array


class ConfusionMatrix:
    """How often each true class was given each predicted class.

    ``np.asarray(matrix)`` gives the counts, in the order of ``labels``. Matrices of batches, folds
    or machines add up by label, even if they saw different classes. Rows of classes outside
    ``labels`` are not shown, yet still count in every score.

    Attributes
    ----------
    labels : tuple
        The classes shown, in order.
    rows : {"true", "predicted"}
        Which classes lie along the rows.
    axes : tuple of str
        What the rows and the columns are.
    shape : tuple of int
        The number of labels, twice.

    Examples
    --------
    >>> first = confusion_matrix(["a", "b"], ["a", "a"])
    >>> total = first + confusion_matrix(["b", "c"], ["b", "c"])
    >>> total
    true \\ predicted  a  b  c
    a                 1  0  0
    b                 1  1  0
    c                 0  0  1
    >>> total.cell(true="b", predicted="a"), total.score("accuracy")
    (1, 0.75)
    """

    __slots__ = ("_cells", "_chosen", "rows")

    def __init__(self, cells: _Cells, chosen: Sequence[Label] | None = None, rows: Rows = "true") -> None:
        if rows not in ("true", "predicted"):
            raise InputError(unknown("orientation", rows, ["true", "predicted"]))
        self._cells, self._chosen, self.rows = cells, chosen, rows

    @classmethod
    def from_counts(
        cls, *, tp: float, fp: float, tn: float, fn: float, labels: Column = (0, 1)
    ) -> "ConfusionMatrix":
        """Build a binary matrix.

        Parameters
        ----------
        tp : float
            True positives.
        fp : float
            False positives.
        tn : float
            True negatives.
        fn : float
            False negatives.
        labels : array-like, default=(0, 1)
            The negative and then the positive class.

        Returns
        -------
        ConfusionMatrix
            With true rows.

        Examples
        --------
        >>> ConfusionMatrix.from_counts(tp=70, fp=32, tn=455, fn=19).score("recall") == 70 / 89
        True
        """
        return cls.from_array([[tn, fp], [fn, tp]], labels=labels)

    @classmethod
    def from_array(
        cls, counts: Column, *, labels: Column | None = None, rows: Rows = "true"
    ) -> "ConfusionMatrix":
        """Build a matrix from a square array.

        Parameters
        ----------
        counts : array-like
            A square of counts or weights, none negative.
        labels : array-like, optional
            The class of each row and column; by default 0, 1, ...
        rows : {"true", "predicted"}, default="true"
            Which classes lie along the rows of ``counts``.

        Returns
        -------
        ConfusionMatrix
            In the same orientation.

        Examples
        --------
        >>> ConfusionMatrix.from_array([[5, 1], [2, 4]], labels=["a", "b"]).cell(true="b", predicted="a")
        2
        """
        table = read_numbers(counts, "counts")
        table = table.reshape(len(table), -1).astype(np.float64 if table.dtype.kind == "f" else np.int64)
        labels = range(len(table)) if labels is None else labels
        names = read_chosen(labels, read_flat_labels(labels, "labels").first())
        if table.shape != (len(names), len(names)) or table.min() < 0:
            raise InputError(
                f"counts must be {len(names)} by {len(names)}, one for each label, and never negative."
            )
        order = sorted(range(len(names)), key=names.__getitem__)
        table = (table if rows == "true" else table.T)[np.ix_(order, order)]
        cells = _cells_of(sorted(names), table)
        cells = _without_unused(cells) if table.any() else cells
        return cls(cells, None if names == cells.names else names, rows)

    @property
    def labels(self) -> tuple[Label, ...]:
        return tuple(self._cells.names if self._chosen is None else self._chosen)

    @property
    def axes(self) -> tuple[str, str]:
        """What the rows and the columns are."""
        return ("true", "predicted") if self.rows == "true" else ("predicted", "true")

    @property
    def shape(self) -> tuple[int, int]:
        return len(self.labels), len(self.labels)

    def oriented(self, *, rows: Rows) -> "ConfusionMatrix":
        """Return the same counts with these rows. No score changes.

        Parameters
        ----------
        rows : {"true", "predicted"}
            Which classes lie along the rows.

        Returns
        -------
        ConfusionMatrix
            Transposed, if ``rows`` differs.

        Examples
        --------
        >>> confusion_matrix([0, 1, 1], [0, 0, 1]).oriented(rows="predicted").tolist()
        [[1, 1], [0, 1]]
        """
        return ConfusionMatrix(self._cells, self._chosen, rows)

    def cell(self, *, true: Label, predicted: Label) -> float:
        """Return the number of rows of one class that were predicted as another.

        Parameters
        ----------
        true : label
            The true class.
        predicted : label
            The predicted class.

        Returns
        -------
        int or float
            The count, or the weight.

        Examples
        --------
        >>> confusion_matrix([0, 1, 1], [0, 0, 1]).cell(true=1, predicted=0)
        1
        """
        cells = self._cells
        for label in (true, predicted):
            if label not in cells.names and label not in self.labels:
                raise InputError(unknown("class", label, self.labels))
        row, column = positions([true, predicted], cells.names)
        size: float = cells.size[(cells.true == row) & (cells.pred == column)].sum().item()
        return size

    def class_counts(self) -> Counts:
        """Return TP, FP, TN and FN for each of ``labels``.

        Returns
        -------
        Counts
            Its arrays ``tp``, ``fp``, ``tn`` and ``fn`` follow ``labels``.

        Examples
        --------
        >>> confusion_matrix([0, 1, 1], [0, 0, 1]).class_counts().fn
        array([0, 1])
        """
        names, true, pred, size = self._cells
        counts = from_sides(names, *(side.astype(size.dtype) for side in tally(true, pred, size, len(names))))
        return counts if self._chosen is None else counts.select(self._chosen)

    def score(self, metric: str, *, pos_label: Label | None = None, zero_division: float = 0.0) -> float:
        """Return a count-based metric by its registered name, such as ``"f1_macro"``.

        Parameters
        ----------
        metric : str
            A name in ``REGISTRY`` that needs no scores.
        pos_label : label, optional
            The class that a binary metric scores; by default 1.
        zero_division : float, default=0.0
            The value of a ratio that is 0/0.

        Returns
        -------
        float
            The metric's value.

        Examples
        --------
        >>> confusion_matrix([0, 1, 1], [0, 0, 1]).score("recall")
        0.5
        """
        formula = count_formula(metric)
        matrix = self if formula.averages_classes else ConfusionMatrix(self._cells)
        return float(formula.of_counts(matrix.class_counts(), pos_label, zero_division))

    def to_dict(self) -> dict[str, Any]:
        """Return the matrix as plain data.

        Returns
        -------
        dict
            ``labels``, ``rows`` and ``counts``.

        Examples
        --------
        >>> confusion_matrix([0, 1, 1], [0, 0, 1]).to_dict()
        {'labels': [0, 1], 'rows': 'true', 'counts': [[1, 0], [1, 1]]}
        """
        return {"labels": list(self.labels), "rows": self.rows, "counts": self.tolist()}

    def tolist(self) -> list[list[float]]:
        """Return the counts as nested lists.

        Returns
        -------
        list of list
            In the order of ``labels``.

        Examples
        --------
        >>> confusion_matrix([0, 1, 1], [0, 0, 1]).tolist()
        [[1, 0], [1, 1]]
        """
        counts: list[list[float]] = np.asarray(self).tolist()
        return counts

    def ravel(self) -> Array:
        """Return the counts flat: ``tn, fp, fn, tp`` for two classes with true rows.

        Returns
        -------
        ndarray
            Row after row.

        Examples
        --------
        >>> confusion_matrix([0, 1, 1], [0, 0, 1]).ravel()
        array([1, 0, 1, 1])
        """
        return np.asarray(self).ravel()

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> Array:
        if self.shape[0] > MAX_DENSE_CLASSES:
            raise InputError(
                f"A full table of {self.shape[0]:,} classes is past the limit of {MAX_DENSE_CLASSES:,}. "
                "Choose some with labels=, or use cell(), class_counts() or score()."
            )
        names, true, pred, size = self._cells
        position = positions(names, self.labels)
        row, column = position[true], position[pred]
        shown = (row >= 0) & (column >= 0)
        table = np.zeros(self.shape, dtype or size.dtype)
        table[row[shown], column[shown]] = size[shown]
        return table if self.rows == "true" else table.T

    def __getitem__(self, index: Any) -> Any:
        return np.asarray(self)[index]

    def __iter__(self) -> Iterator[Array]:
        return iter(np.asarray(self))

    def __len__(self) -> int:
        return self.shape[0]

    def __add__(self, other: "ConfusionMatrix | Literal[0]") -> "ConfusionMatrix":
        if not isinstance(other, ConfusionMatrix):
            return self if isinstance(other, int) and other == 0 else NotImplemented  # sum() starts at 0
        check_same_kind(self.labels[0], other.labels[0], "the other matrix")
        names = sorted({*self._cells.names, *other._cells.names})
        parts = []
        for own_names, true, pred, size in (self._cells, other._cells):
            position = positions(own_names, names)
            parts.append((position[true] * len(names) + position[pred], size))
        chosen = None
        if self._chosen is not None or other._chosen is not None:
            chosen = list(dict.fromkeys([*self.labels, *other.labels]))
        return ConfusionMatrix(_merged(names, parts), chosen, self.rows)

    __radd__ = __add__

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, ConfusionMatrix):
            return NotImplemented
        return (self.labels, self.rows, self._keyed()) == (other.labels, other.rows, other._keyed())

    def _keyed(self) -> dict[tuple[Label, Label], float]:
        names, *columns = self._cells
        cells = zip(*(column.tolist() for column in columns), strict=True)
        return {(names[true], names[pred]): size for true, pred, size in cells if size}

    def __repr__(self) -> str:
        if self.shape[0] > _PRINTED_CLASSES:
            return f"<ConfusionMatrix of {self.shape[0]:,} classes, rows {self.rows}>"
        body = ([label, *row] for label, row in zip(self.labels, self.tolist(), strict=True))
        return aligned([[" \\ ".join(self.axes), *self.labels], *body])


def aligned(rows: Sequence[Sequence[object]]) -> str:
    """Lay a table out as text: names to the left, figures to the right."""
    widths = [max(len(str(cell)) for cell in column) for column in zip(*rows, strict=True)]
    return "\n".join(
        "  ".join([str(name).ljust(widths[0]), *map(str.rjust, map(str, cells), widths[1:])])
        for name, *cells in rows
    )


def confusion_matrix(
    y_true: Column,
    y_pred: Column,
    *,
    labels: Column | None = None,
    sample_weight: Column | None = None,
    rows: Rows = "true",
) -> ConfusionMatrix:
    """Count rows by class: cell (i, j) = the rows of true class i that were predicted as j.

    Parameters
    ----------
    y_true : array-like
        True labels, one a row.
    y_pred : array-like
        Predicted labels, one a row.
    labels : array-like, optional
        The classes to show, in order; by default all, sorted.
    sample_weight : array-like, optional
        A weight of 0 or more for each row.
    rows : {"true", "predicted"}, default="true"
        Which classes lie along the rows.

    Returns
    -------
    ConfusionMatrix
        The counts, keyed by label.

    Examples
    --------
    >>> confusion_matrix([1, 1, 1], [1, 1, 0], rows="predicted")
    predicted \\ true  0  1
    0                 0  1
    1                 0  2
    """
    true, pred = read_pair(y_true, y_pred)
    if true.values.ndim == 2:
        raise one_hot_error("y_true")
    cells = _count_cells(encode(true, pred), read_weights(sample_weight, y_true))
    return ConfusionMatrix(cells, None if labels is None else read_chosen(labels, cells.names[0]), rows)


def _count_cells(pair: Encoded, weights: Floats | None) -> _Cells:
    size = len(pair.names)
    if weights is None and fits_table(pair):
        return _without_unused(_cells_of(pair.names, pair_table(pair, None)))
    parts = [_summed(true * size + pred, weight) for true, pred, weight in chunks(pair, weights)]
    return _without_unused(_merged(pair.names, parts))


def _without_unused(cells: _Cells) -> _Cells:
    present = np.zeros(len(cells.names), bool)
    present[cells.true] = present[cells.pred] = True
    if np.count_nonzero(present) == len(present):
        return cells
    code = present.cumsum() - 1
    names = [cells.names[index] for index in present.nonzero()[0].tolist()]
    return _Cells(names, code[cells.true], code[cells.pred], cells.size)


def _cells_of(names: Sequence[Label], table: Array) -> _Cells:
    true, pred = table.nonzero()
    return _Cells(names, true, pred, table[true, pred])


def _summed(keys: Array, sizes: Array | None) -> tuple[Array, Array]:
    if sizes is None:
        return np.unique(keys, return_counts=True)
    distinct, codes = np.unique(keys, return_inverse=True)
    return distinct, np.bincount(codes, sizes).astype(sizes.dtype)


def _merged(names: Sequence[Label], parts: Sequence[tuple[Array, Array]]) -> _Cells:
    """Add up parts whose keys are ``true * len(names) + pred``."""
    keys, sizes = _summed(*map(np.concatenate, zip(*parts, strict=True)))
    return _Cells(names, *np.divmod(keys, len(names)), sizes)
