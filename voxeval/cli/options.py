"""Options that several commands share. They reach the library under the same names.

A command takes a whole group as one parameter, and gets a dictionary of the options that were given.
"""

import inspect
from collections.abc import Callable
from functools import partial, wraps
from pathlib import Path
from typing import Annotated, Any, TypedDict, get_args, is_typeddict

from typer import Argument, Option

from voxeval.data.options import OPTIONS
from voxeval.errors import option

_input, _features, _run, _output = (
    partial(Option, rich_help_panel=panel, show_default=False)
    for panel in ("Input", "Features", "Running", "Output")
)

Data = Annotated[
    Path, Argument(help="A folder of audio, a clips table or a feature table.", show_default=False)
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

_FEATURE_SETS = "voice (the default), mfcc, log-mel, log-mel-bands, log-mel-frames or bag-of-features"


def _flag(name: str) -> Any:
    """Declare one of the tables' options to typer."""
    kind, metavar, text = OPTIONS[name]
    if kind in (list, dict):
        kind, text = list[str], f"{text} Repeatable."
    return Annotated[kind, _input(option(name), metavar=metavar, help=text)]


def _group(*names: str) -> dict[str, Any]:
    return {name: _flag(name) for name in names}


_OF_CLIPS_ALONE = ("feature_columns", "skip_unreadable")
Reading = Annotated[dict[str, Any], _group(*OPTIONS)]
ReadingPredictions = Annotated[
    dict[str, Any], _group(*(name for name in OPTIONS if name not in _OF_CLIPS_ALONE))
]
Roles = Annotated[dict[str, Any], _group("label", "prediction", "path", "group")]
Outputs = Annotated[dict[str, Any], _group("label", "prediction")]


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


def _options_in(group: Any) -> dict[str, Any]:
    """A group is a typed dictionary, or a dictionary that is annotated with its options."""
    if is_typeddict(group):
        return dict(group.__annotations__)
    return next((each for each in get_args(group) if isinstance(each, dict)), {})


def with_groups(command: Callable[..., None]) -> Callable[..., None]:
    """Show typer each option of a group as a parameter of its own."""
    signature = inspect.signature(command)
    groups = {
        name: options
        for name, each in signature.parameters.items()
        if (options := _options_in(each.annotation))
    }

    @wraps(command)
    def gathered(**values: Any) -> None:
        for name, options in groups.items():
            values[name] = {key: value for key in options if (value := values.pop(key)) is not None}
        command(**values)

    parameters = [each for name, each in signature.parameters.items() if name not in groups]
    for name, annotation in (item for options in groups.values() for item in options.items()):
        kind, declaration = get_args(annotation)
        optional: Any = Annotated[kind | None, declaration]
        parameters.append(
            inspect.Parameter(name, inspect.Parameter.KEYWORD_ONLY, default=None, annotation=optional)
        )
    gathered.__signature__ = signature.replace(parameters=parameters)  # type: ignore[attr-defined]
    gathered.__annotations__ = {each.name: each.annotation for each in parameters}
    return gathered
