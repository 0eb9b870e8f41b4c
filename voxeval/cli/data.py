"""The commands about data. Each is one call into the library."""

from pathlib import Path
from typing import Annotated, Any, Literal

import typer
from typer import Argument

import voxeval
from voxeval.cli import options as opt
from voxeval.cli.options import flags
from voxeval.cli.output import Shown, command
from voxeval.data.options import Option
from voxeval.errors import counted
from voxeval.report import terminal
from voxeval.report.text import finding_lines, plain

Data = Annotated[Path, Argument(help="A folder of audio, a clips table or a feature table.")]
Out = Annotated[Path, typer.Option(metavar="FILE", help="The table to write: .csv, .tsv or .parquet.")]

_SHARES = flags(
    validation=Option(float, "SHARE", "The share of rows to validate on."),
    test=Option(float, "SHARE", "The share of rows to test on."),
    folds=Option(int, "N", "Make N stratified folds, instead of train, validation and test."),
    leave_one_out=Option(bool, None, "Make a fold of each group, instead of train, validation and test."),
)
_REVIEW = flags(
    out=Option(Path, "FILE", "Write each clip's issues, and how doubtful its label is, to this new table.")
)
_PAIRS = flags(
    out=Option(Path, "FILE", "Write the pairs of clips that share a group or a sound to this table.")
)
_EXPLAIN = flags("Output", verbose=Option(bool, None, "Explain each issue, and list every class and group."))
_KIND = flags(
    kind=Option(
        Literal["clips", "features", "predictions"],
        "KIND",
        "clips, features or predictions. Default: detected from the columns.",
    )
)


@command(_REVIEW, opt.READING, opt.FEATURES, opt.RUNNING, _EXPLAIN, opt.REPORT_WITH_AUDIO)
def check(
    data: Annotated[Path, Argument(help="A folder of audio, or a table of clips, features or predictions.")],
    **options: Any,
) -> Shown:
    """Find bad recordings, copies, lopsided groups, and labels or speakers that look wrong."""
    from voxeval.report.corpus import corpus_view

    verbose = options.pop("verbose", False)
    result = voxeval.check(data, **opt.with_feature_settings(options))
    wrote = [plain(f"Wrote {options['out']}.")] if "out" in options else []
    return result, [*corpus_view(result, verbose=verbose), *wrote]


@command(_PAIRS, opt.SHORTCUTS, opt.READING, opt.TRAIN_AUDIO, opt.RUNNING, opt.REPORT_WITH_AUDIO)
def leakage(
    train: Annotated[Path, Argument(help="The training set, or all the data.")],
    validation: Annotated[Path | None, Argument(help="The validation set.")] = None,
    **options: Any,
) -> Shown:
    """Find speakers, recordings, files and audio that are on both sides of a split."""
    result = voxeval.check_leakage(train, validation, **options)
    return result, terminal.leakage(result)


@command(_SHARES, opt.SEED, opt.READING, opt.RUNNING)
def split(data: Data, out: Out, **options: Any) -> Shown:
    """Make a split that cannot leak. Default: 70% train, 15% validation and 15% test."""
    result = voxeval.split(data, out=out, **options)
    return result, [*terminal.split(result), plain(f"Wrote {out}.")]


@command(opt.READING, opt.FEATURES, opt.RUNNING)
def features(data: Data, out: Out, **options: Any) -> Shown:
    """Write the feature table of a folder of audio or a clips table."""
    from voxeval.data.readings import reading_of

    table = voxeval.extract_features(data, out=out, **opt.with_feature_settings(options))
    wrote = plain(f"Wrote {counted(len(table), 'clip')} by {len(table.features)} features to {out}.", "bold")
    return table, [plain(reading_of(table), "dim"), *finding_lines(table.findings), wrote]


@command(_KIND, opt.READING)
def validate(
    table: Annotated[Path, Argument(help="A clips, feature or predictions table.")], **options: Any
) -> Shown:
    """Check a table, and report every failure by row and column."""
    result = voxeval.validate(table, **options)
    return result, terminal.validation(result)


@command(flags(out=Option(Path, "DIR", "A new folder. Default: in the cache.")), opt.CACHE)
def fetch(corpus: Annotated[str, Argument(help="The corpus: ravdess.")], **options: Any) -> Shown:
    """Download a public corpus, verify it and state its licence."""
    result = voxeval.fetch(corpus, **options)
    return result, terminal.download(result)


@command(opt.CACHE)
def cache(
    action: Annotated[Literal["info", "clear"], Argument(help="info or clear.")] = "info", **options: Any
) -> Shown:
    """Show or clear the cached features and fingerprints. Downloaded corpora are never cleared."""
    result = voxeval.inspect_cache(clear=action == "clear", **options)
    held = f"{counted(result.entries, 'entry', 'entries')}, {result.size / 1e6:,.1f} MB"
    told = f"cleared {held}" if action == "clear" else held
    return result, [plain(f"{result.folder}: {told}"), *finding_lines(result.findings)]
