"""How to read a table, declared once. The command line's flags and a gate's keys are derived from this.

``--help`` reads this module, so it imports no library.
"""

import math
import os
import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from inspect import signature
from numbers import Real
from pathlib import Path
from typing import Annotated, Any, NamedTuple, TypeAlias, TypedDict

from voxeval.catalogue import ACCEPTABLE
from voxeval.data.layouts import LAYOUTS
from voxeval.errors import InputError, option, refuse_unknown

Names: TypeAlias = str | Sequence[str]
Values: TypeAlias = Any
"""A data frame, or one value for each row."""


class Option(NamedTuple):
    """``kind`` is what a flag or a key takes: text, a number, a switch, a path, a list, a mapping, or any."""

    kind: Any
    metavar: str | None
    help: str


class TableOptions(TypedDict, total=False):
    """How to read a source. Each option is also a flag of the command line and a key of a gate.

    Parameters
    ----------
    task : str
        The kind of target: ``"classification"``, ``"detection"``, ``"tagging"``, ``"rating"``, ``"verification"`` or
        ``"events"``. By default it is told from the labels and the outputs.
    positive : str
        The class that is to be detected, and that one-class metrics are of.
    threshold : float, path or data frame
        The score from which a clip is positive or has a tag; or the predictions for other rows, to choose it on.
    layout, pattern : str
        Read columns from file names, by a known corpus's layout or as in ``"{label}_{speaker}_{take}"``.
    label, prediction, path : str or array-like
        The column that holds these, or the values themselves. As ``path``, ``"video+utterance"`` is one id made of
        two columns.
    speaker, recording, start, end, split, fold : str
        The column that holds these. Every role is found by its usual names, so few need naming.
    rater : str
        The column of raters, in a table with a row for each clip and rater. A clip's label is then their majority, or
        for ratings their mean. Clips on which they are tied are counted and left out.
    vote_counts : str or list of str
        The columns that count the votes for each class, and are named after it.
    scores : str
        The column of a two-class model's score, or a pattern such as ``"p_*"`` whose ``*`` is the class.
    score_kind : {"probability", "logit", "other", "percent", "log-probability"}
        What the scores are. By default it is told from the names of their columns, and then from their values.
    map : mapping or list of str
        New names for classes or tags, as ``{"exc": "hap"}`` or ``["exc=hap"]``. Those that get one name are merged.
    tag_separator : {"space", "comma", "semicolon", "bar"}
        What stands between the tags of one cell.
    times : {"seconds", "milliseconds", "samples", "source"}
        The unit of the times; or that they are seconds into the recording which the clips were cut from.
    group : str, list of str or array-like
        The columns whose values must stay on one side of a split, or such values. ``"corpus+speaker"`` is one
        key made of two columns. The default is the speaker and the recording.
    independent : bool
        Declare that no two clips share a speaker or a recording.
    columns : str or list of str
        The names of the columns of a file that has no header, as a list or with commas between them.
    separator : {"tab", "comma", "semicolon", "bar", "space"}
        What separates the cells, in each text table that holds that sign. By default it is told from the text.
    clips : path or data frame
        The clips that an array or a score file is of. Rows are joined by id or, without one, in order.
    clips_columns : str or list of str
        Its columns, if it has no header.
    durations : path or data frame
        For events, a table of the recordings and their seconds. By default those are read from the audio.
    classes : path, list of str or mapping
        The names of the classes by id: a file such as ``config.json``, or the names in order.
    ignore : str or list of str
        Columns to leave out.
    rename : mapping or list of str
        New names for columns, as ``{"old": "new"}`` or ``["old=new"]``.
    where : mapping or list of str
        Keep rows, as in ``{"sex": "female"}`` or ``["age=20..30"]``.
    join : path or data frame
        Add the columns of a table with one row a speaker.
    join_on : str
        Its key, as ``"column"`` or ``"ours=theirs"``. The default is ``speaker``.
    sample, sample_seed : int
        Draw so many clips of each class, with this seed.
    audio_dir : path
        What paths are relative to. The default is the table's folder, or else the nearest that holds the files.
    feature_columns : str or list of str
        The features' names or glob patterns.
    skip_unreadable : bool
        Leave out, and count, clips that cannot be read.
    schema : str, path, pandera schema or model
        Your own rules, which the table must meet as well: a pandera schema or model, its ``"module:name"``, or
        a YAML file.
    accept : mapping or list of str
        Findings that are to fail nothing, as ``{"code": "reason"}`` or ``["code=reason"]``.
    """

    task: Annotated[
        str | None,
        Option(
            str,
            "NAME",
            "classification, detection, tagging, rating, verification or events. Default: detected from the data.",
        ),
    ]
    positive: Annotated[
        Any,
        Option(object, "CLASS", "The class to detect, such as wake. Recall and precision are of this class."),
    ]
    threshold: Annotated[
        Any,
        Option(
            object,
            "N|TABLE",
            "A score at or over this is positive, or gives a tag. Or other predictions to choose it on.",
        ),
    ]
    layout: Annotated[
        str | None, Option(str, "NAME", f"Read a known corpus's file names: {', '.join(LAYOUTS)}.")
    ]
    pattern: Annotated[
        str | None, Option(str, "TEXT", "Read columns from file names, as in '{label}_{speaker}_{take}'.")
    ]
    label: Annotated[str | Values, Option(str, "COL", "The column of true labels.")]
    prediction: Annotated[str | Values, Option(str, "COL", "The column of predictions.")]
    path: Annotated[
        str | Values,
        Option(str, "COL[+COL]", "The column of audio paths or ids. A+B is one id made of two columns."),
    ]
    speaker: Annotated[str | None, Option(str, "COL", "The column of speakers.")]
    recording: Annotated[str | None, Option(str, "COL", "The column of source recordings.")]
    start: Annotated[str | None, Option(str, "COL", "The column of start times.")]
    end: Annotated[str | None, Option(str, "COL", "The column of end times.")]
    split: Annotated[str | None, Option(str, "COL", "The column that says train or test.")]
    fold: Annotated[
        str | None, Option(str, "COL", "The column whose values are held out in turn, such as the corpus.")
    ]
    rater: Annotated[
        str | None, Option(str, "COL", "The column of raters, if there is a row for each clip and rater.")
    ]
    vote_counts: Annotated[
        Names | None, Option(list, "A,B,C", "The columns that count the raters' votes for each class.")
    ]
    scores: Annotated[str | None, Option(str, "COL", "The column of scores, or 'p_*' where * is the class.")]
    score_kind: Annotated[
        str | None,
        Option(
            str,
            "KIND",
            "probability, logit, other, percent or log-probability. Default: detected from the columns.",
        ),
    ]
    map: Annotated[
        Mapping[Any, Any] | Names | None,
        Option(dict, "OLD=NEW", "Merge or rename a class or a tag, in the labels and the outputs alike."),
    ]
    tag_separator: Annotated[
        str | None, Option(str, "NAME", "What stands between a cell's tags: space, comma, semicolon or bar.")
    ]
    times: Annotated[
        str | None,
        Option(
            str,
            "UNIT",
            "The unit of the start and end columns: seconds, milliseconds or samples. "
            "Give source if the clips are already cut, and the times are seconds into the original recording.",
        ),
    ]
    group: Annotated[
        Names | Values,
        Option(
            list,
            "COL[+COL]",
            "Clips that share a value of this column stay on one side of a split, and count as one group in "
            "intervals. A+B is one key made of two columns. Default: speaker and recording.",
        ),
    ]
    independent: Annotated[
        bool, Option(bool, None, "Declare that no two clips share a speaker or a recording.")
    ]
    columns: Annotated[Names | None, Option(list, "A,B,C", "The columns of a file without a header.")]
    separator: Annotated[
        str | None,
        Option(str, "NAME", "tab, comma, semicolon, bar or space. Default: detected from the text."),
    ]
    clips: Annotated[
        str | os.PathLike[str] | Values,
        Option(
            Path,
            "TABLE",
            "The labels and paths for an array or a score file; or the true events, or the trials.",
        ),
    ]
    clips_columns: Annotated[
        Names | None, Option(list, "A,B,C", "The columns of the clips table, if it has no header.")
    ]
    durations: Annotated[
        str | os.PathLike[str] | Values,
        Option(Path, "TABLE", "For events: each recording's seconds. Default: read from the audio."),
    ]
    classes: Annotated[Any, Option(object, "FILE", "Class names by id: config.json, a list file, or a,b,c.")]
    ignore: Annotated[Names | None, Option(list, "COL", "Leave a column out.")]
    rename: Annotated[Mapping[str, str] | Names | None, Option(dict, "OLD=NEW", "Rename a column.")]
    where: Annotated[
        Mapping[str, Any] | Names | None,
        Option(dict, "FILTER", "Keep only the rows that match, as in sex=female or age=20..30."),
    ]
    join: Annotated[
        str | os.PathLike[str] | Values,
        Option(Path, "TABLE", "Add the columns of another table, such as one of speakers."),
    ]
    join_on: Annotated[
        str | None, Option(str, "COL[=COL]", "The column to join on, or yours=theirs. Default: speaker.")
    ]
    sample: Annotated[int | None, Option(int, "N", "Use only N clips of each class, drawn at random.")]
    sample_seed: Annotated[int, Option(int, "N", "The seed for drawing the sample. Default: 0.")]
    audio_dir: Annotated[
        str | os.PathLike[str] | None,
        Option(Path, "DIR", "The folder that audio paths start from. Default: the table's."),
    ]
    feature_columns: Annotated[
        Names | None, Option(list, "GLOB", "The columns that hold features, as in 'mfcc_*'.")
    ]
    skip_unreadable: Annotated[bool, Option(bool, None, "Leave out, and count, clips that cannot be read.")]
    schema: Annotated[
        Any, Option(object, "NAME|FILE", "Your own pandera schema to check too: module:name, or a YAML file.")
    ]
    accept: Annotated[
        Mapping[str, str] | Names | None,
        Option(
            dict,
            "CODE=REASON",
            "Accept the findings with this code, so that they do not fail the run. Give a reason.",
        ),
    ]


OPTIONS: dict[str, Option] = {
    name: hint.__metadata__[0] for name, hint in TableOptions.__annotations__.items()
}


VALUE_ROLES = ("label", "prediction", "path", "group")  # these may also be given as values
COLUMN_ROLES = ("speaker", "recording", "split", "fold", "start", "end")


def listed(names: Names | None) -> list[str]:
    return [names] if isinstance(names, str) else list(names or ())


def comma_listed(names: Names | None) -> list[str]:
    return [name.strip() for name in (",".join(listed(names)).split(",") if names else ())]


def pairs_in(given: Mapping[str, str] | Names | None, name: str, example: str) -> dict[str, str]:
    """Read an option that is a mapping, or a list of ``KEY=VALUE``."""
    pairs = (
        dict(given)
        if isinstance(given, Mapping)
        else dict(each.partition("=")[::2] for each in listed(given))
    )
    if not all(isinstance(value, str) and value.strip() for value in pairs.values()):
        raise InputError(f"Give {option(name)} a text for each name, as in {example}.")
    return pairs


def accepted_codes(accept: Mapping[str, str] | Names | None) -> dict[str, str]:
    reasons = pairs_in(accept, "accept", "label-giveaway='pitch does separate them'")
    codes = (name for name in reasons if not name.startswith(("shortcut:", "fault-missed:")))
    refuse_unknown("finding that can be accepted", codes, ACCEPTABLE)
    return reasons


def is_number(given: object) -> bool:
    try:
        return isinstance(given, Real | str) and math.isfinite(float(given))
    except ValueError:
        return False


def names_a_schema_file(given: object) -> bool:
    """Tell a file from a ``module:name``."""
    return isinstance(given, os.PathLike) or (
        isinstance(given, str) and not re.fullmatch(r".+:[\w.]+", given)
    )


def is_names(given: object) -> bool:
    return isinstance(given, str) or (
        isinstance(given, list | tuple) and all(isinstance(each, str) for each in given)
    )


def refuse_unknown_keywords(function: Callable[..., Any], options: Iterable[str]) -> None:
    """The nearest name may be one of the function's own keywords, and not an option of reading."""
    own = [name for name, each in signature(function).parameters.items() if each.kind is each.KEYWORD_ONLY]
    refuse_unknown("keyword", options, [*own, *OPTIONS])
