"""The commands about data. Each is one call into the library."""

from pathlib import Path
from typing import Annotated, Literal

from typer import Argument, Option

import voxeval
from voxeval.cli import options as opt
from voxeval.cli.output import finish
from voxeval.errors import counted
from voxeval.report import terminal
from voxeval.report.text import finding_lines, plain


def leakage(
    train: Annotated[Path, Argument(help="The training set, or all the data.", show_default=False)],
    validation: Annotated[Path | None, Argument(help="The validation set.", show_default=False)] = None,
    *,
    json: opt.Json = False,
    reading: opt.Reading,
    running: opt.Running,
    reporting: opt.Reporting,
) -> None:
    """Find speakers, recordings, files and audio that stand on both sides of a split."""
    result = voxeval.check_leakage(train, validation, **reading, **running)
    finish(result, terminal.leakage(result), json, reporting)


def split(
    data: opt.Data,
    *,
    out: Annotated[Path, Option(metavar="FILE", help="The table to write, with a split or a fold column.")],
    validation: Annotated[
        float | None, Option(metavar="SHARE", help="The share of rows to validate on.")
    ] = None,
    test: Annotated[float | None, Option(metavar="SHARE", help="The share of rows to test on.")] = None,
    folds: Annotated[int | None, Option(help="Make stratified folds instead.")] = None,
    leave_one_out: Annotated[
        bool, Option("--leave-one-out", help="Make a fold of each group instead.")
    ] = False,
    seed: opt.Seed = 0,
    json: opt.Json = False,
    reading: opt.Reading,
    running: opt.Running,
) -> None:
    """Make a split that cannot leak. Default: 70% train, 15% validation and 15% test."""
    result = voxeval.split(
        data,
        out=out,
        validation=validation,
        test=test,
        folds=folds,
        leave_one_out=leave_one_out,
        seed=seed,
        **reading,
        **running,
    )
    finish(result, [*terminal.split(result), plain(f"Wrote {out}.")], json)


def features(
    data: opt.Data,
    *,
    out: Annotated[Path, Option(metavar="FILE", help="The table to write: .parquet, .csv or .tsv.")],
    json: opt.Json = False,
    reading: opt.Reading,
    settings: opt.Features,
    running: opt.Running,
) -> None:
    """Write the feature table of a folder of audio or a clips table."""
    table = voxeval.extract_features(
        data, features=voxeval.FeatureSettings(**settings), out=out, **reading, **running
    )
    wrote = plain(f"Wrote {counted(len(table), 'clip')} by {len(table.features)} features to {out}.", "bold")
    finish(table, [*finding_lines(table.findings), wrote], json)


def validate(
    table: Annotated[Path, Argument(help="A clips, feature or predictions table.", show_default=False)],
    *,
    kind: Annotated[
        Literal["clips", "features", "predictions"] | None, Option(help="Default: told from the columns.")
    ] = None,
    json: opt.Json = False,
    reading: opt.Reading,
) -> None:
    """Check a table, and report every failure by row and column."""
    result = voxeval.validate(table, kind, **reading)
    finish(result, terminal.validation(result), json)


def fetch(
    corpus: Annotated[str, Argument(help="The corpus: ravdess.", show_default=False)],
    *,
    out: Annotated[Path | None, Option(metavar="DIR", help="A new folder. Default: in the cache.")] = None,
    cache_dir: opt.CacheDir = None,
    json: opt.Json = False,
) -> None:
    """Download a public corpus, verify it and state its licence."""
    result = voxeval.fetch(corpus, out=out, cache_dir=cache_dir)
    finish(result, terminal.download(result), json)


def cache(
    action: Annotated[
        Literal["info", "clear"], Argument(help="Downloaded corpora are never cleared.")
    ] = "info",
    *,
    cache_dir: opt.CacheDir = None,
    json: opt.Json = False,
) -> None:
    """Show or clear the cached features and fingerprints."""
    result = voxeval.inspect_cache(cache_dir, clear=action == "clear")
    held = f"{counted(result.entries, 'entry', 'entries')}, {result.size / 1e6:,.1f} MB"
    told = plain(f"{result.folder}: {'cleared ' if action == 'clear' else ''}{held}")
    finish(result, [told, *finding_lines(result.findings)], json)
