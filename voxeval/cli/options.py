"""Options that several commands share. They reach the library under the same names.

A command takes a whole group as one parameter, and gets a dictionary of the options that were given.
"""

import inspect
from collections.abc import Callable
from functools import partial, wraps
from pathlib import Path
from typing import Annotated, Any, TypedDict, get_args, is_typeddict

from typer import Argument, Option

_input, _features, _run, _output = (
    partial(Option, rich_help_panel=panel, show_default=False)
    for panel in ("Input", "Features", "Running", "Output")
)

Data = Annotated[
    Path, Argument(help="A folder of audio, a clips table or a feature table.", show_default=False)
]
Label = Annotated[str | None, _input(metavar="COL", help="The column of true classes.")]
Prediction = Annotated[str | None, _input(metavar="COL", help="The column of predicted classes.")]
PathColumn = Annotated[str | None, _input("--path", metavar="COL", help="The column of audio paths.")]
Group = Annotated[
    list[str] | None, _input(metavar="COL", help="Keep apart; repeatable. Default: speaker and recording.")
]
Independent = Annotated[
    bool, _input("--independent", help="Declare that no two clips share a speaker or a recording.")
]
Positive = Annotated[str | None, Option(metavar="CLASS", help="The class that one-class metrics are of.")]
Metric = Annotated[list[str] | None, Option(metavar="NAME", help="Add a registered metric; repeatable.")]
Vote = Annotated[
    str | None, Option(metavar="COL", help="Score each recording or speaker by a vote of its clips.")
]
Slices = Annotated[
    list[str] | None, Option("--slice", metavar="COL", help="Also score by this column; repeatable.")
]
Seed = Annotated[int, Option(min=0, help="Decides the folds, and any chance in a model.")]
Jobs = Annotated[int | None, _run(help="The most threads to use. Default: all cores.")]
CacheDir = Annotated[Path | None, _run(metavar="DIR", help="The cache. Default: your cache folder.")]
Json = Annotated[bool, _output("--json", help="Print one JSON document.")]

_LAYOUTS = "ravdess, fsdd, emodb, crema-d, tess, savee, esc, urbansound8k or speech-commands"
_FEATURE_SETS = "voice (the default), mfcc, log-mel, log-mel-bands, log-mel-frames or bag-of-features"


class Reading(TypedDict, total=False):
    layout: Annotated[
        str, _input(metavar="NAME", help=f"Read columns from a known corpus's names: {_LAYOUTS}.")
    ]
    pattern: Annotated[str, _input(help="Read columns from file names, as in '{label}_{speaker}_{take}'.")]
    label: Label
    group: Group
    path: PathColumn
    where: Annotated[
        list[str], _input(metavar="FILTER", help="Keep rows, as in sex=female or age=20..30; repeatable.")
    ]
    join: Annotated[Path, _input(metavar="TABLE", help="Add the columns of a table with one row a speaker.")]
    join_on: Annotated[str, _input(metavar="COL[=COL]", help="Its key, here and there. Default: speaker.")]


class ReadingClips(Reading, total=False):
    audio_dir: Annotated[
        Path, _input(metavar="DIR", help="What paths are relative to. Default: the table's folder.")
    ]
    feature_columns: Annotated[
        list[str], _input(metavar="GLOB", help="A table's features, as in 'mfcc_*'; repeatable.")
    ]
    skip_unreadable: Annotated[
        bool, _input("--skip-unreadable", help="Leave out, and count, clips that cannot be read.")
    ]
    sample: Annotated[int, _input(metavar="N", help="Draw N clips of each class.")]
    sample_seed: Annotated[int, _input(min=0, help="The seed of that draw. Default: 0.")]


class Features(TypedDict, total=False):
    features: Annotated[str, _features(metavar="NAME", help=f"{_FEATURE_SETS}.")]
    sample_rate: Annotated[int, _features(help="Resample to this rate. Default: 16000.")]
    n_mels: Annotated[int, _features(help="Mel bands. Default: 40.")]
    n_mfcc: Annotated[int, _features(help="Coefficients. Default: 20.")]
    n_frames: Annotated[int, _features(help="The fixed length of log-mel frames. Default: 501.")]
    n_codewords: Annotated[int, _features(help="The size of the bag's codebook. Default: 128.")]
    window_ms: Annotated[float, _features(help="The length of a frame. Default: 25.")]
    hop_ms: Annotated[float, _features(help="The step between frames. Default: 10.")]
    trim: Annotated[bool, _features("--trim", help="Cut leading and trailing silence.")]
    normalise: Annotated[bool, _features("--normalise", help="Scale each clip to a peak of 1.")]


class Running(TypedDict, total=False):
    audio_match: Annotated[bool, _run(help="Search for cut, re-encoded and altered copies. Default: on.")]
    jobs: Jobs
    cache_dir: CacheDir
    scheduler: Annotated[str, _run(metavar="ADDRESS", help="Run on this Dask scheduler.")]


def _checked_report(file: Path | None) -> Path | None:
    if file is not None:
        from voxeval.report.html import check_report_file

        check_report_file(file)
    return file


class Reporting(TypedDict, total=False):
    report: Annotated[
        Path, _output(metavar="FILE", callback=_checked_report, help="Write a self-contained HTML report.")
    ]
    report_audio: Annotated[
        bool, _output("--report-audio", help="Put players for mistakes and leaked pairs in it.")
    ]


def with_groups(command: Callable[..., None]) -> Callable[..., None]:
    """Show typer each option of a group as a parameter of its own."""
    signature = inspect.signature(command)
    groups = {
        name: each.annotation.__annotations__
        for name, each in signature.parameters.items()
        if is_typeddict(each.annotation)
    }

    @wraps(command)
    def gathered(**values: Any) -> None:
        for name, options in groups.items():
            values[name] = {option: value for option in options if (value := values.pop(option)) is not None}
        command(**values)

    parameters = [each for name, each in signature.parameters.items() if name not in groups]
    for option, annotation in (item for options in groups.values() for item in options.items()):
        kind, declaration = get_args(annotation)
        optional: Any = Annotated[kind | None, declaration]
        parameters.append(
            inspect.Parameter(option, inspect.Parameter.KEYWORD_ONLY, default=None, annotation=optional)
        )
    gathered.__signature__ = signature.replace(parameters=parameters)  # type: ignore[attr-defined]
    gathered.__annotations__ = {each.name: each.annotation for each in parameters}
    return gathered
