"""Labels, predictions and scores that Hypothesis draws value by value, so that they shrink to a few rows."""

from collections.abc import Sequence
from typing import Any

import pandas as pd
from hypothesis import strategies as st

from voxeval.errors import InputError

Classes = int | Sequence[Any]
"""A number of classes, counted from 0, or their names."""


def _names(classes: Classes) -> list[Any]:
    names = list(range(classes)) if isinstance(classes, int) else list(classes)
    if not names:
        raise InputError("classes is empty. Give a number of classes, or their names.")
    return names


@st.composite
def labels(
    draw: st.DrawFn, classes: Classes = 3, *, min_size: int = 1, max_size: int = 30, all_present: bool = False
) -> list[Any]:
    """Draw lists of labels.

    Parameters
    ----------
    classes : int or sequence, default=3
        A number of classes, counted from 0, or their names.
    min_size : int, default=1
        The fewest rows.
    max_size : int, default=30
        The most rows.
    all_present : bool, default=False
        Make each class occur.

    Returns
    -------
    SearchStrategy
        Of lists.

    Examples
    --------
    >>> from hypothesis import find
    >>> find(labels(["a", "b"]), lambda y: "b" in y)
    ['b']
    """
    names = _names(classes)
    sure = names if all_present else []
    if len(sure) > max_size:
        raise InputError(f"{len(sure)} classes cannot all be present in {max_size} rows. Raise max_size.")
    rest = draw(
        st.lists(st.sampled_from(names), min_size=max(0, min_size - len(sure)), max_size=max_size - len(sure))
    )
    return draw(st.permutations(sure + rest)) if sure else rest


@st.composite
def label_pairs(
    draw: st.DrawFn, classes: Classes = 3, *, min_size: int = 1, max_size: int = 30
) -> tuple[list[Any], list[Any]]:
    """Draw true and predicted labels.

    Parameters
    ----------
    classes : int or sequence, default=3
        A number of classes, counted from 0, or their names.
    min_size : int, default=1
        The fewest rows.
    max_size : int, default=30
        The most rows.

    Returns
    -------
    SearchStrategy
        Of ``(y_true, y_pred)``, two lists of one length.

    Examples
    --------
    >>> from hypothesis import find
    >>> find(label_pairs(2), lambda pair: pair[0] < pair[1])
    ([0], [1])
    """
    truth = draw(labels(classes, min_size=min_size, max_size=max_size))
    return truth, draw(labels(classes, min_size=len(truth), max_size=len(truth)))


@st.composite
def scores(draw: st.DrawFn, classes: Classes = 2, *, max_size: int = 30) -> tuple[list[Any], list[Any]]:
    """Draw labels and probabilities, with every class present.

    Parameters
    ----------
    classes : int or sequence, default=2
        A number of classes, counted from 0, or their names.
    max_size : int, default=30
        The most rows.

    Returns
    -------
    SearchStrategy
        Of ``(y_true, y_score)``. For two classes a score is the probability of the second; for more it
        is a row of probabilities.

    Examples
    --------
    >>> from hypothesis import find
    >>> find(scores(), lambda pair: True)
    ([0, 1], [0.5, 0.5])
    """
    truth, width = draw(labels(classes, max_size=max_size, all_present=True)), len(_names(classes))
    weights = st.lists(st.integers(1, draw(st.sampled_from([3, 1000]))), min_size=width, max_size=width)
    rows = [
        [weight / sum(row) for weight in row]
        for row in draw(st.lists(weights, min_size=len(truth), max_size=len(truth)))
    ]
    return truth, [row[1] for row in rows] if width == 2 else rows


@st.composite
def grouped_tables(
    draw: st.DrawFn,
    classes: Classes = ("a", "b", "c"),
    *,
    min_groups: int = 2,
    max_groups: int = 8,
    max_group_size: int = 8,
) -> pd.DataFrame:
    """Draw predictions tables of several speakers, with the rows shuffled.

    Parameters
    ----------
    classes : int or sequence, default=("a", "b", "c")
        A number of classes, counted from 0, or their names.
    min_groups : int, default=2
        The fewest speakers.
    max_groups : int, default=8
        The most speakers.
    max_group_size : int, default=8
        The most clips of one speaker.

    Returns
    -------
    SearchStrategy
        Of data frames with ``path``, ``speaker``, ``recording``, ``label`` and ``prediction``.

    Examples
    --------
    >>> from hypothesis import find
    >>> find(grouped_tables(), lambda table: True)["speaker"].tolist()
    ['s0', 's1']
    """
    label, one_label_each, rows = st.sampled_from(_names(classes)), draw(st.booleans()), []
    for speaker in range(draw(st.integers(min_groups, max_groups))):
        own = st.just(draw(label)) if one_label_each else label
        clips = draw(st.lists(st.tuples(st.integers(0, 2), own, label), min_size=1, max_size=max_group_size))
        for number, (recording, true, predicted) in enumerate(clips):
            rows.append(
                (f"s{speaker}/{number}.wav", f"s{speaker}", f"s{speaker}-r{recording}", true, predicted)
            )
    return pd.DataFrame(
        draw(st.permutations(rows)), columns=["path", "speaker", "recording", "label", "prediction"]
    )


@st.composite
def tagged(
    draw: st.DrawFn, tags: int = 3, *, max_size: int = 30
) -> tuple[list[list[int]], list[list[float]]]:
    """Multi-hot rows and their scores, with ties. The first tag has rows with and without it; others may not.

    Parameters
    ----------
    tags : int
        The number of columns.
    max_size : int
        The most rows.

    Examples
    --------
    >>> from hypothesis import find
    >>> truth, scores = find(tagged(2), lambda case: True)
    >>> len(truth), len(scores[0])
    (2, 2)
    """
    truth = draw(
        st.lists(st.lists(st.integers(0, 1), min_size=tags, max_size=tags), min_size=2, max_size=max_size)
    )
    truth[0][0], truth[1][0] = 1, 0
    row = st.lists(st.sampled_from([0.0, 0.5, 1.0]) | st.floats(0, 1), min_size=tags, max_size=tags)
    return truth, draw(st.lists(row, min_size=len(truth), max_size=len(truth)))


@st.composite
def ratings(
    draw: st.DrawFn, low: float = 1, high: float = 5, *, max_size: int = 30
) -> tuple[list[float], list[float]]:
    """True and predicted ratings, with ties. Either may be constant.

    Parameters
    ----------
    low, high : float
        The ends of the scale.
    max_size : int
        The most rows.

    Examples
    --------
    >>> from hypothesis import find
    >>> find(ratings(), lambda case: True)
    ([1.0, 1.0], [1.0, 1.0])
    """
    rating = st.integers(0, 40).map(lambda step: low + (high - low) * step / 40)
    pairs = draw(st.lists(st.tuples(rating, rating), min_size=2, max_size=max_size))
    return [true for true, _ in pairs], [predicted for _, predicted in pairs]
