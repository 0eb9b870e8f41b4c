"""Assertions that run the gate's rules on arrays and data frames, for use in your own tests."""

from collections.abc import Callable
from pathlib import Path
from typing import Any, Unpack

import numpy as np
import pandas as pd

from voxeval.columns.standard import SCORE_PREFIX
from voxeval.data.loading import Source
from voxeval.errors import InputError
from voxeval.gate.asserting import raise_failures, verdicts_of
from voxeval.gate.config import read_gates
from voxeval.gate.keywords import ArrayKeys, GateKeys, LeakageKeys, ScoreKeys
from voxeval.gate.marks import GATE_FILE
from voxeval.gate.rules import rules_of
from voxeval.gate.subject import Subject
from voxeval.metrics.inputs import Column, check_rows, read_numbers
from voxeval.metrics.labels import compact, read_flat_labels, read_pair
from voxeval.tasks.tagging.cells import SEPARATOR, cells_of

__all__ = [
    "assert_better_than_null",
    "assert_gate",
    "assert_no_leakage",
    "assert_scores",
    "gate_test",
    "predictions_table",
]


def predictions_table(
    y_true: Column,
    y_pred: Column | None,
    *,
    groups: Column | None = None,
    scores: dict[Any, Column] | None = None,
    **columns: Column,
) -> pd.DataFrame:
    """Build a predictions table from arrays.

    Parameters
    ----------
    y_true, y_pred : array-like
        The true and the predicted labels, ratings, sets of tags or multi-hot rows. With scores, ``y_pred`` may be None.
    groups : array-like, optional
        It becomes the column ``speaker``.
    scores : dict, optional
        Each class's scores, by its label.
    **columns
        Any other columns, such as ``path``.

    Returns
    -------
    pandas.DataFrame

    Examples
    --------
    >>> list(predictions_table([0, 1], [0, 0], groups=["ann", "bo"], scores={1: [0.1, 0.4]}))
    ['label', 'prediction', 'speaker', 'score_1']
    """
    are_matrices = getattr(y_pred, "ndim", 1) == getattr(y_true, "ndim", 1) == 2 and y_true.shape[1] > 1
    if are_matrices and scores is None and not np.isin(np.asarray(y_pred), [0, 1]).all():
        y_pred, scores = None, dict(enumerate(np.asarray(y_pred).T))  # the scores of tags
    table: dict[str, Any] = {}
    for name, values in {"label": y_true, "prediction": y_pred, "speaker": groups, **columns}.items():
        if values is not None:
            check_rows(y_true, values, name)
            is_named = name in ("label", "prediction", "speaker")
            table[name] = (
                _cells(values, name, list(scores or ())) if is_named else pd.Series(values).to_numpy()
            )
    if y_pred is not None and not any(map(_are_ratings_or_tags, (y_true, y_pred))):
        read_pair(y_true, y_pred)
    for label, values in (scores or {}).items():
        check_rows(y_true, values, "scores")
        table[f"{SCORE_PREFIX}{int(label) if isinstance(label, bool) else label}"] = read_numbers(
            values, "scores"
        )
    return pd.DataFrame(table)


def _are_ratings_or_tags(values: Column) -> bool:
    cells = np.asarray(values, object) if getattr(values, "ndim", 1) == 2 else list(values)
    is_several = isinstance(cells[0], set | frozenset) or (np.ndim(cells[0]) == 1 and len(cells[0]) != 1)
    return is_several or any(isinstance(each, float | np.floating) and each % 1 > 0 for each in cells)


def _cells(values: Column, name: str, tags: list[Any]) -> Any:
    """Multi-hot rows are of the tags that have scores, in that order, or else of the tags 0, 1, 2 and so on."""
    if not _are_ratings_or_tags(values):
        return _labels(values, name)
    if isinstance(
        first := next(iter(np.asarray(values) if hasattr(values, "ndim") else values)), set | frozenset
    ):
        return [SEPARATOR.join(sorted(map(str, each))) for each in values]
    if np.ndim(first) == 0:
        return read_numbers(values, name)
    if not np.isin(np.asarray(values), [0, 1]).all():
        raise InputError(f"The rows of {name} are not all 0 and 1. Pass probabilities as scores=, by label.")
    return cells_of(np.asarray(values) > 0, [str(tag) for tag in tags or range(len(first))])


def _labels(values: Column, name: str) -> Any:
    codes, names = compact(read_flat_labels(values, name))
    return pd.Series([int(each) if isinstance(each, bool) else each for each in names]).to_numpy()[codes]


def assert_gate(predictions: Source | None = None, **keys: Unpack[GateKeys]) -> None:
    """Run all of a gate's rules, and raise their failures as one ``AssertionError``.

    Parameters
    ----------
    predictions : path, data frame or Table, optional
        Leave it out for a gate of ``data`` and a ``model``.
    **keys
        Those of a section of ``voxeval.toml``. As there, leakage is checked against ``train`` unless
        ``leakage=False``.

    Examples
    --------
    >>> table = predictions_table([0, 1] * 40, [0, 1] * 40, groups=sorted("abcdefgh" * 10))
    >>> assert_gate(table, leakage=False, min={"f1_macro": 0.9})
    """
    __tracebackhide__ = True
    raise_failures(verdicts_of({"predictions": predictions, **keys}))


def assert_scores(
    y_true: Column,
    y_pred: Column | None,
    *,
    groups: Column | None,
    scores: dict[Any, Column] | None = None,
    **limits: Unpack[ScoreKeys],
) -> None:
    """Check limits on the scores of some predictions.

    Parameters
    ----------
    y_true, y_pred : array-like
        The true and the predicted labels.
    groups : array-like or None
        Each row's speaker or recording. None declares the rows independent.
    scores : dict, optional
        Each class's scores, by its label.
    **limits
        A gate's ``min``, ``max``, ``min_bound``, ``max_bound``, ``classes``, ``min_support``, ``task`` or ``positive``.

    Examples
    --------
    >>> assert_scores([0, 1, 1, 1], [0, 1, 1, 0], groups=list("aabb"), min={"accuracy": 0.7})
    """
    __tracebackhide__ = True
    table = predictions_table(y_true, y_pred, groups=groups, scores=scores)
    keys = {"predictions": table, "independent": groups is None, **limits}
    raise_failures(verdicts_of(keys, kinds=("limit", "class", "slice", "support", "regression")))


def assert_better_than_null(
    y_true: Column,
    y_pred: Column | None,
    *,
    groups: Column | None,
    scores: dict[Any, Column] | None = None,
    **keys: Unpack[ArrayKeys],
) -> None:
    """Check that the predictions beat the null model, by a paired test over groups.

    Parameters
    ----------
    y_true, y_pred : array-like
        The true and the predicted labels.
    groups : array-like or None
        Each row's speaker or recording. None declares the rows independent.
    scores : dict, optional
        Each class's scores, by its label.
    **keys
        A gate's ``task`` or ``positive``.

    Examples
    --------
    >>> assert_better_than_null([0, 1] * 40, [0, 1] * 40, groups=sorted("abcdefgh" * 10))
    """
    __tracebackhide__ = True
    table = predictions_table(y_true, y_pred, groups=groups, scores=scores)
    raise_failures(verdicts_of({**keys, "predictions": table, "independent": groups is None}, kinds=["null"]))


def assert_no_leakage(train: Source, validation: Source, **keys: Unpack[LeakageKeys]) -> None:
    """Check that no group, file, audio or feature row is on both sides.

    Parameters
    ----------
    train, validation : path, data frame or Table
        Neither needs labels. If either has paths, the audio must be found, unless ``audio_match=False``.
    **keys
        A gate's keys, such as ``group``.

    Examples
    --------
    >>> train, validation = pd.DataFrame({"speaker": ["ann"]}), pd.DataFrame({"speaker": ["bo"]})
    >>> assert_no_leakage(train, validation)
    """
    __tracebackhide__ = True
    raise_failures(
        verdicts_of({"predictions": validation, "train": train, **keys}, kinds=["leakage"], scored=False)
    )


def gate_test(test_file: str, gates: str) -> Callable[[], None]:
    """Make a test that runs a ``voxeval.toml`` from a folder where pytest would not meet that file.

    Each rule is still a test of its own, and runs once if pytest does meet the file too.

    Parameters
    ----------
    test_file : str
        The test module's ``__file__``.
    gates : str
        The path of the ``voxeval.toml``, from the test module's folder.

    Returns
    -------
    callable
        Assign it to a name that starts with ``test_``.

    Examples
    --------
    >>> test_model_gate = gate_test("tests/test_model_gate.py", "../voxeval.toml")
    """
    file = Path(test_file).parent.joinpath(gates).resolve()

    def test() -> None:  # runs only where the plugin is not loaded
        __tracebackhide__ = True
        subjects = {name: Subject(gate, file.parent) for name, gate in read_gates(file).items()}
        raise_failures(
            {
                f"{name}: {rule.name}": rule.judge(each)
                for name, each in subjects.items()
                for rule in rules_of(each)
            }
        )

    setattr(test, GATE_FILE, file)
    return test
