"""Assertions that run the gate's rules on arrays and data frames, for use in your own tests."""

from typing import Any

import pandas as pd

from voxeval.data.loading import Source
from voxeval.data.schemas import SCORE_PREFIX
from voxeval.gate.asserting import raise_failures, verdicts_of
from voxeval.metrics.inputs import Column, check_rows, read_numbers
from voxeval.metrics.labels import compact, read_flat_labels, read_pair

__all__ = [
    "assert_better_than_null",
    "assert_gate",
    "assert_no_leakage",
    "assert_scores",
    "predictions_table",
]


def predictions_table(
    y_true: Column,
    y_pred: Column,
    *,
    groups: Column | None = None,
    scores: dict[Any, Column] | None = None,
    **columns: Column,
) -> pd.DataFrame:
    """Build a predictions table from arrays. ``scores`` maps a class to its scores; ``groups`` becomes ``speaker``."""
    read_pair(y_true, y_pred)
    table = {}
    for name, values in {"label": y_true, "prediction": y_pred, "speaker": groups, **columns}.items():
        if values is not None:
            check_rows(y_true, values, name)
            is_named = name in ("label", "prediction", "speaker")
            table[name] = _labels(values, name) if is_named else pd.Series(values).to_numpy()
    for label, values in (scores or {}).items():
        check_rows(y_true, values, "scores")
        table[f"{SCORE_PREFIX}{int(label) if isinstance(label, bool) else label}"] = read_numbers(
            values, "scores"
        )
    return pd.DataFrame(table)


def _labels(values: Column, name: str) -> Any:
    codes, names = compact(read_flat_labels(values, name))
    return pd.Series([int(each) if isinstance(each, bool) else each for each in names]).to_numpy()[codes]


def assert_gate(predictions: Source | None = None, **keys: Any) -> None:
    """Run all of a gate's rules. The keywords are those of a section of ``voxeval.toml``.

    As there, leakage is checked against ``train`` unless ``leakage=False``.
    """
    __tracebackhide__ = True
    raise_failures(verdicts_of({"predictions": predictions, **keys}))


def assert_scores(
    y_true: Column,
    y_pred: Column,
    *,
    groups: Column | None,
    scores: dict[Any, Column] | None = None,
    **limits: Any,
) -> None:
    """Check ``min``, ``max``, their ``_bound`` forms, ``classes`` or ``min_support``.

    ``groups=None`` declares the rows independent.

    >>> assert_scores([0, 1, 1, 1], [0, 1, 1, 0], groups=list("aabb"), min={"accuracy": 0.7})
    """
    __tracebackhide__ = True
    table = predictions_table(y_true, y_pred, groups=groups, scores=scores)
    keys = {"predictions": table, "independent": groups is None, **limits}
    raise_failures(verdicts_of(keys, kinds=("limit", "class", "slice", "support", "regression")))


def assert_better_than_null(y_true: Column, y_pred: Column, *, groups: Column | None) -> None:
    """Check that the accuracy beats always guessing the most frequent class, by a paired test over groups."""
    __tracebackhide__ = True
    keys = {"predictions": predictions_table(y_true, y_pred, groups=groups), "independent": groups is None}
    raise_failures(verdicts_of(keys, kinds=["null"]))


def assert_no_leakage(train: Source, validation: Source, **keys: Any) -> None:
    """Check that no group, file, audio or feature row is on both sides. Neither needs labels."""
    __tracebackhide__ = True
    raise_failures(
        verdicts_of({"predictions": validation, "train": train, **keys}, kinds=["leakage"], scored=False)
    )
