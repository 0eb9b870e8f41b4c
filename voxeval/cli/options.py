"""Options that several commands share. They reach the library under the same names."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

_INPUT, _FEATURES, _RUN = "Reading the input", "Features", "Running"

Data = Annotated[
    Path, Argument(help="A folder of audio, a clips table or a feature table.", show_default=False)
]
Layout = Annotated[
    str | None,
    Option(
        metavar="NAME",
        help="Read columns from the file names of a known corpus: ravdess, fsdd, emodb, crema-d, tess, savee, "
        "esc, urbansound8k or speech-commands.",
        rich_help_panel=_INPUT,
    ),
]
Pattern = Annotated[
    str | None,
    Option(help="Read columns from file names, as in '{label}_{speaker}_{take}'.", rich_help_panel=_INPUT),
]
Label = Annotated[
    str | None, Option(metavar="COL", help="The column of true classes.", rich_help_panel=_INPUT)
]
Prediction = Annotated[
    str | None, Option(metavar="COL", help="The column of predicted classes.", rich_help_panel=_INPUT)
]
PathColumn = Annotated[
    str | None, Option("--path", metavar="COL", help="The column of audio paths.", rich_help_panel=_INPUT)
]
Group = Annotated[
    list[str] | None,
    Option(
        metavar="COL",
        help="A column to keep apart; repeatable. Default: speaker and recording.",
        rich_help_panel=_INPUT,
    ),
]
Where = Annotated[
    list[str] | None,
    Option(metavar="COL=VALUE", help="Keep only such rows; repeatable.", rich_help_panel=_INPUT),
]
FeatureColumns = Annotated[
    list[str] | None,
    Option(
        metavar="GLOB",
        help="The feature columns of a table, as in 'mfcc_*'; repeatable.",
        rich_help_panel=_INPUT,
    ),
]
Independent = Annotated[
    bool,
    Option(
        "--independent",
        help="Declare that no two clips share a speaker or a recording.",
        rich_help_panel=_INPUT,
    ),
]

Features = Annotated[
    str | None, Option(metavar="NAME", help="The feature set. Default: mfcc.", rich_help_panel=_FEATURES)
]
SampleRate = Annotated[
    int | None, Option(help="Resample to this rate. Default: 16000.", rich_help_panel=_FEATURES)
]
Mels = Annotated[int | None, Option(help="Mel bands. Default: 40.", rich_help_panel=_FEATURES)]
Mfccs = Annotated[int | None, Option(help="Coefficients. Default: 20.", rich_help_panel=_FEATURES)]
WindowMs = Annotated[
    float | None, Option(help="The length of a frame. Default: 25.", rich_help_panel=_FEATURES)
]
HopMs = Annotated[
    float | None, Option(help="The step between frames. Default: 10.", rich_help_panel=_FEATURES)
]
Trim = Annotated[
    bool | None, Option("--trim", help="Cut leading and trailing silence.", rich_help_panel=_FEATURES)
]
Normalise = Annotated[
    bool | None, Option("--normalise", help="Scale each clip to a peak of 1.", rich_help_panel=_FEATURES)
]

AudioMatch = Annotated[
    bool, Option(help="Search for cut, re-encoded and altered copies.", rich_help_panel=_RUN)
]
Metric = Annotated[
    list[str] | None,
    Option(metavar="NAME", help="Add a registered metric, such as equal_error_rate; repeatable."),
]
Positive = Annotated[str | None, Option(metavar="CLASS", help="The class that one-class metrics are of.")]
Vote = Annotated[
    str | None, Option(metavar="COL", help="Score each recording or speaker by a vote of its clips.")
]
Seed = Annotated[int, Option(min=0, help="Decides which groups share a fold.")]
Jobs = Annotated[
    int | None, Option(help="The most threads to use. Default: all cores.", rich_help_panel=_RUN)
]
CacheDir = Annotated[
    Path | None, Option(metavar="DIR", help="The cache. Default: your cache folder.", rich_help_panel=_RUN)
]
Json = Annotated[bool, Option("--json", help="Print one JSON document.", rich_help_panel=_RUN)]
