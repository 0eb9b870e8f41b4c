"""Valid and invalid tables of any task. Hypothesis draws their shape and a seed, and the task fills them in."""

from collections.abc import Sequence
from typing import NamedTuple, get_args

import numpy as np
import pandas as pd
from hypothesis import strategies as st

from voxeval.columns.sheet import Kind
from voxeval.columns.standard import score_columns
from voxeval.errors import InputError, refuse_unknown
from voxeval.tasks import DEFAULT_TASK, TASKS
from voxeval.tasks.simulator import FEWEST_OF_A_LABEL, BadValue, in_form

_NAMES = (
    ("a", "b", "c", "d"),
    ("0", "1", "2", "10"),  # they sort in one way as numbers and in another as text
    ("True", "False", "NA", "None"),
    ("dog bark", "Ärger", "怒り", 'a "b"'),
    ("=1+1", "-x", "@home", "it's"),  # a spreadsheet would run them
    ("label", "score", "speaker", "path"),
)
_MOST_NAMES = len(_NAMES[0])
_SPEAKER_IDS = ("s{}", "{}", "{:03}")
_FEATURE_PREFIX, _MOST_CLIPS_EACH = "feature_", 5
_BAD_VALUES = [
    *(BadValue(column, value) for column in ("path", "speaker") for value in (None, " ")),
    *(BadValue(column, value) for column in ("start", "end") for value in (-1.0, np.inf, "soon")),
    BadValue("end", 0.25),  # before every start
]


class InvalidTable(NamedTuple):
    """A table with one faulty cell.

    Attributes
    ----------
    table : pandas.DataFrame
    column : str
    row : int
        Counted from 1, as findings count a data frame's rows. In a CSV, the header makes it one more.
    """

    table: pd.DataFrame
    column: str
    row: int


@st.composite
def class_names(draw: st.DrawFn, size: int = 3) -> list[str]:
    """Draw names for classes or tags, most of which trip up code that reads, sorts or writes them.

    Parameters
    ----------
    size : int, default=3
        How many, from 2 to 4.

    Returns
    -------
    SearchStrategy
        Of lists of names, such as digits, ``NA``, text that is not ASCII and text that looks like a formula.

    Examples
    --------
    >>> from hypothesis import find
    >>> find(class_names(), lambda names: "NA" in names)
    ['True', 'False', 'NA']
    """
    if not 2 <= size <= _MOST_NAMES:
        raise InputError(f"size is {size}. Give a number from 2 to {_MOST_NAMES}.")
    return draw(st.permutations(draw(st.sampled_from(_NAMES))))[:size]


@st.composite
def tables(
    draw: st.DrawFn,
    task: str = DEFAULT_TASK.name,
    kind: Kind = "predictions",
    *,
    classes: Sequence[str] | None = None,
    min_groups: int = 2,
    max_groups: int = 12,
) -> pd.DataFrame:
    """Draw tables that pass a task's schema, with speakers of unequal size in no order.

    The outputs take each form that the task allows: predictions, scores or both. The model may be useless or
    nearly perfect, and its scores may tie. Some tables have a ``start`` and an ``end``. Name the task when you
    read one, as whole ratings and single tags look like classes.

    Parameters
    ----------
    task : str, default="classification"
    kind : {"predictions", "clips", "features"}, default="predictions"
    classes : sequence of str, optional
        Names for the classes or tags, of which the task takes as many as it can. By default, those of
        :func:`class_names`.
    min_groups : int, default=2
        The fewest speakers.
    max_groups : int, default=12
        The most speakers.

    Returns
    -------
    SearchStrategy
        Of data frames with ``path``, ``speaker``, ``label``, and any outputs or features.

    Examples
    --------
    >>> from hypothesis import find
    >>> list(find(tables("detection"), lambda table: True))
    ['path', 'speaker', 'label', 'score_b']
    """
    refuse_unknown("task", [task], TASKS)
    refuse_unknown("kind of table", [kind], get_args(Kind))
    if classes is not None and not 2 <= len(set(classes)) == len(classes):
        raise InputError("classes must be two or more names that all differ. Give those, or leave it out.")
    if not 1 <= min_groups <= max_groups:
        raise InputError(
            f"min_groups is {min_groups}. Give a number from 1 to max_groups, which is {max_groups}."
        )
    simulator = TASKS[task].simulator
    names = draw(class_names(draw(st.integers(2, _MOST_NAMES)))) if classes is None else list(classes)
    n_groups = draw(st.integers(min_groups, max_groups))
    fewest = FEWEST_OF_A_LABEL * max(len(names), _MOST_NAMES)
    n_rows = max(fewest, n_groups * draw(st.integers(1, _MOST_CLIPS_EACH)))
    rng = np.random.default_rng(draw(st.integers(0, 2**32 - 1)))
    clips = _clips(n_rows, n_groups, draw(st.sampled_from(_SPEAKER_IDS)), rng)
    if draw(st.booleans()):
        starts = rng.integers(1, 40, n_rows) / 2
        clips = clips.assign(start=starts, end=starts + rng.integers(1, 20, n_rows) / 4)
    rows = clips.join(simulator.labels(n_rows, names, rng))
    if kind == "clips":
        return rows
    skill = draw(st.sampled_from([2.0, 0.0, 0.7, 8.0]))
    if kind == "predictions":
        return rows.join(in_form(simulator.outputs(rows, skill, rng), draw(st.sampled_from(simulator.forms))))
    # What a few models make of a clip tells as much of its label as features would.
    numbers = np.hstack([simulator.outputs(rows, skill, rng).select_dtypes("number") for _ in range(3)])
    numbers = numbers if numbers.size else np.zeros((n_rows, 3))  # some models give no number
    return rows.join(pd.DataFrame(rng.normal(numbers, 0.01).round(6)).add_prefix(_FEATURE_PREFIX))


def _clips(n_rows: int, n_groups: int, id_format: str, rng: np.random.Generator) -> pd.DataFrame:
    numbers = rng.permutation(np.append(np.arange(n_groups), rng.integers(n_groups, size=n_rows - n_groups)))
    paths = [f"audio/clip{number}.wav" for number in rng.permutation(n_rows)]
    return pd.DataFrame({"path": paths, "speaker": [id_format.format(number) for number in numbers]})


@st.composite
def invalid_tables(
    draw: st.DrawFn,
    task: str = DEFAULT_TASK.name,
    kind: Kind = "predictions",
    *,
    classes: Sequence[str] | None = None,
    min_groups: int = 2,
    max_groups: int = 12,
) -> InvalidTable:
    """Draw tables as :func:`tables` does, each with one cell that its schema refuses.

    The fault may be a blank, a word or an infinity among numbers, an end before its start, or one of the task's
    own, such as a second spelling of a class.

    Parameters
    ----------
    task, kind, classes, min_groups, max_groups
        As for :func:`tables`.

    Returns
    -------
    SearchStrategy
        Of :class:`InvalidTable`.

    Examples
    --------
    >>> from hypothesis import find
    >>> from voxeval import validate
    >>> table, column, row = find(invalid_tables("rating"), lambda case: True)
    >>> column, row
    ('label', 1)
    >>> print(validate(table, task="rating").findings[0].place)
    the data frame, row 1, column 'label'
    """
    rows = draw(tables(task, kind, classes=classes, min_groups=min_groups, max_groups=max_groups))
    numbers = [
        *score_columns(rows.columns),
        *(name for name in rows.columns if name.startswith(_FEATURE_PREFIX)),
    ]
    of_task = TASKS[task].simulator.bad_values(rows)
    of_numbers = [BadValue(column, value) for column in numbers for value in (None, np.inf, "high")]
    sources = [
        [each for each in faults if each.column in rows] for faults in (of_task, _BAD_VALUES, of_numbers)
    ]
    column, value = draw(st.one_of([st.sampled_from(faults) for faults in sources if faults]))
    position, cells = draw(st.integers(0, len(rows) - 1)), rows[column].tolist()
    cells[position] = value
    return InvalidTable(rows.assign(**{column: cells}), column, position + 1)
