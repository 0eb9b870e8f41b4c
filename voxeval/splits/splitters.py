"""Splitters for scikit-learn's ``cv=``. ``groups`` may be one column, or a table of several that all hold.

A row's part depends on its groups and labels, and never on the order of the rows.
"""

from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd
from sklearn.model_selection import BaseCrossValidator

from voxeval.columns.cells import as_text
from voxeval.errors import InputError
from voxeval.leakage.links import Links, codes_of
from voxeval.metrics.inputs import Array, Column, len_of
from voxeval.metrics.labels import compact, read_flat_labels
from voxeval.splits.assignment import assign, holdout_shares


def _group_codes(groups: Column | None) -> Array:
    if groups is None:
        raise InputError(
            "groups is missing. Pass each row's speaker or recording, as in cross_val_score(..., groups=...)."
        )
    columns = pd.DataFrame(groups if isinstance(groups, pd.DataFrame | dict) else np.asarray(groups, object))
    ids = {str(name): codes_of(as_text(column)) for name, column in columns.items()}
    for codes in ids.values():
        if codes.min(initial=0) < 0:
            raise InputError(
                f"groups has a missing value in row {codes.argmin()} (counting from 0). Fill it in."
            )
    joined = Links(len(columns), ids, ()).groups()
    least = pd.Series(next(iter(ids.values()))).groupby(joined).transform("min")
    return pd.factorize(least, sort=True)[0]


def _assigned(y: Column | None, groups: Column | None, shares: list[float], seed: int) -> Array:
    codes = _group_codes(groups)
    labels = np.zeros_like(codes) if y is None else compact(read_flat_labels(y, "y"))[0]
    if len(labels) != len(codes):
        raise InputError(
            f"y has {len(labels):,} rows but groups has {len(codes):,}. Pass one value a row in each."
        )
    return assign(labels, codes, shares, seed)


class _GroupSplitter(BaseCrossValidator):  # type: ignore[misc]
    __metadata_request__split = {"groups": True}  # noqa: RUF012

    def assign(self, y: Column | None, groups: Column | None) -> Array:
        """Return each row's part, to save or to inspect.

        Parameters
        ----------
        y : array-like or None
            The labels to spread evenly.
        groups : array-like or data frame
            One column, or several that all hold.
        """
        raise NotImplementedError

    def _folds(self, parts: Array) -> Iterator[tuple[Array, Array]]:
        return ((parts != part, parts == part) for part in np.unique(parts))

    def split(
        self, X: Any, y: Column | None = None, groups: Column | None = None
    ) -> Iterator[tuple[Array, Array]]:
        """Yield the positions of the training rows and of the held-out rows.

        Parameters
        ----------
        X : array-like
            The rows, which are only counted.
        y : array-like or None
            The labels to spread evenly.
        groups : array-like or data frame
            One column, or several that all hold.
        """
        parts = self.assign(y, groups)
        if len_of(X) != len(parts):
            raise InputError(
                f"X has {len_of(X):,} rows but groups has {len(parts):,}. Pass one value a row in each."
            )
        return ((np.flatnonzero(train), np.flatnonzero(test)) for train, test in self._folds(parts))


class StratifiedGroupKFold(_GroupSplitter):
    """Folds of whole groups with the classes spread evenly. No fold is ever empty.

    Parameters
    ----------
    n_splits : int
        The number of folds.
    seed : int
        Chooses among splits that are equally well balanced.

    Examples
    --------
    >>> StratifiedGroupKFold(2).assign(list("abab"), ["ann", "ann", "bo", "bo"])
    array([0, 0, 1, 1])
    """

    def __init__(self, n_splits: int = 10, *, seed: int = 0) -> None:
        if n_splits < 2:
            raise InputError(f"n_splits is {n_splits}. Use 2 or more.")
        self.n_splits, self.seed = n_splits, seed

    def assign(self, y: Column | None, groups: Column | None) -> Array:
        return _assigned(y, groups, [1] * self.n_splits, self.seed)

    def get_n_splits(self, X: Any = None, y: Column | None = None, groups: Column | None = None) -> int:
        return self.n_splits


class LeaveOneGroupOut(_GroupSplitter):
    """A fold for each group.

    Examples
    --------
    >>> LeaveOneGroupOut().assign(None, ["ann", "bo", "ann"])
    array([0, 1, 0])
    """

    def assign(self, y: Column | None, groups: Column | None) -> Array:
        codes = _group_codes(groups)
        if not codes.any():
            raise InputError("The rows form one group, so none can be left out. Add rows of other groups.")
        return codes

    def get_n_splits(self, X: Any = None, y: Column | None = None, groups: Column | None = None) -> int:
        return int(self.assign(y, groups).max()) + 1


class GroupHoldout(_GroupSplitter):
    """One stratified split of whole groups.

    As ``cv=`` it yields the training and the validation rows, and leaves the test rows untouched.

    Parameters
    ----------
    validation, test : float
        Those parts' shares of the rows.
    seed : int
        Chooses among splits that are equally well balanced.

    Examples
    --------
    >>> parts = GroupHoldout(validation=0.25).assign(None, list("aaaaaaabcd"))
    >>> parts[:7].tolist() == ["train"] * 7
    True
    """

    def __init__(self, validation: float = 0.2, test: float = 0.0, *, seed: int = 0) -> None:
        self._shares = holdout_shares(validation, test)
        self.validation, self.test, self.seed = validation, test, seed

    def assign(self, y: Column | None, groups: Column | None) -> Array:
        names: Array = np.array(list(self._shares))[
            _assigned(y, groups, list(self._shares.values()), self.seed)
        ]
        return names

    def _folds(self, parts: Array) -> Iterator[tuple[Array, Array]]:
        yield parts == "train", parts == list(self._shares)[1]

    def get_n_splits(self, X: Any = None, y: Column | None = None, groups: Column | None = None) -> int:
        return 1
