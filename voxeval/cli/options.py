"""Turn options into flags. They reach the library under the same names, and only if they were given."""

from pathlib import Path
from typing import Annotated, Any, TypeAlias

import typer

import voxeval
from voxeval.data.options import OPTIONS, Option
from voxeval.errors import flag

Flags: TypeAlias = dict[str, Any]
"""Annotations that typer reads, by the library's keyword."""

_ON_OR_OFF = ("inflation", "shortcuts", "audio_match")


def flags(panel: str | None = None, /, **options: Option) -> Flags:
    declared = {}
    for name, (kind, metavar, text) in options.items():
        if kind in (list, dict):
            kind, text = list[str], f"{text} Repeatable."
        kind = str if kind is object else kind
        spelt = f"{flag(name)}/{flag(f'no_{name}')}" if name in _ON_OR_OFF else flag(name)
        declared[name] = Annotated[
            kind | None, typer.Option(spelt, metavar=metavar, help=text, rich_help_panel=panel)
        ]
    return declared


def reading(*names: str) -> Flags:
    return flags("Input", **{name: OPTIONS[name] for name in names})


READING = reading(*OPTIONS)
READING_PREDICTIONS = reading(
    *(name for name in OPTIONS if name not in ("feature_columns", "skip_unreadable"))
)
TRAIN_AUDIO = flags(
    "Input", train_audio_dir=Option(Path, "DIR", "The folder that the training set's audio paths start from.")
)
SEED = flags(seed=Option(int, "N", "The random seed for splits and models. Default: 0."))
SLICES = flags(
    slices=Option(
        list, "COL[+COL]", "Also give a score for each value of this column, or each pair of values."
    ),
    bands=Option(list, "COL=N,N", "Slice a column of numbers at these edges, as in age=35,55."),
)
SHORTCUTS = flags(
    shortcuts=Option(
        bool, None, "Test if the background, level or silence alone predicts the label. Default: on."
    )
)
METRICS = flags(
    metrics=Option(list, "NAME", "Add a metric, as in 'min_dcf(p_target=0.05)' or module:function.")
)
SCORING = METRICS | flags(
    vote=Option(
        str, "COL", "Let the clips of each value of this column, such as recording, vote on one prediction."
    ),
    audio_match=Option(
        bool, None, "Search the audio for altered copies, which count as one group. Default: off."
    ),
)
FEATURES = flags(
    "Features",
    features=Option(
        str,
        "NAME",
        "voice (default), mfcc, spectral, log-mel, log-mel-bands, log-mel-frames or bag-of-features; "
        "hf:NAME for a pretrained encoder, from the Hugging Face Hub or a folder; or your own module:function.",
    ),
    layer=Option(int, "N", "The layer of an hf: encoder, from 1. Default: the middle one."),
    revision=Option(
        str, "COMMIT", "The commit, tag or branch of an hf: encoder. Default: main, as it was downloaded."
    ),
    sample_rate=Option(int, "HZ", "Resample to this rate. Default: 16000."),
    n_mels=Option(int, "N", "The number of mel bands. Default: 40, or 128 for spectral."),
    n_mfcc=Option(int, "N", "The number of MFCCs. Default: 20."),
    n_frames=Option(
        int, "N", "The number of frames that log-mel features are cut or padded to. Default: 501."
    ),
    n_codewords=Option(int, "N", "The size of the codebook of bag-of-features. Default: 128."),
    window_ms=Option(float, "MS", "The length of a frame. Default: 25, or 128 for spectral."),
    hop_ms=Option(float, "MS", "The step between frames. Default: 10, or 32 for spectral."),
    trim=Option(bool, None, "Cut leading and trailing silence."),
    normalise=Option(bool, None, "Scale each clip to a peak of 1."),
)
CACHE = flags(
    "Running",
    cache_dir=Option(Path, "DIR", "Where features and downloads are kept. Default: your cache folder."),
)
JOBS = flags("Running", jobs=Option(int, "N", "The most threads to use. Default: all cores."))
RUNNING = (JOBS | CACHE) | flags(
    "Running",
    audio_match=Option(bool, None, "Search for cut, re-encoded and altered copies. Default: on."),
    scheduler=Option(str, "ADDRESS", "Run on this Dask scheduler."),
)
JSON = flags("Output", json=Option(bool, None, "Print one JSON document."))
VERBOSE = flags("Output", verbose=Option(bool, None, "Print every model's metrics and tables too."))
REPORT = flags("Output", report=Option(Path, "FILE", "Write a self-contained HTML report."))
REPORT_WITH_AUDIO = REPORT | flags(
    "Output",
    report_audio=Option(bool, None, "Put the audio of the clips that the report lists into it."),
)


def with_feature_settings(options: dict[str, Any]) -> dict[str, Any]:
    """Gather the feature flags into the one keyword that takes them."""
    settings = {name: options.pop(name) for name in FEATURES if name in options}
    return {**options, "features": voxeval.FeatureSettings(**settings) if settings else None}
