"""The commands. Each is one call into the library, imported late so that ``--help`` is instant."""

from pathlib import Path
from typing import Annotated, Any, Literal

import typer
from typer import Argument, Option

import voxeval
from voxeval.cli import options as opt
from voxeval.cli.output import finish
from voxeval.errors import counted
from voxeval.report import terminal
from voxeval.report.text import finding_lines, plain

app = typer.Typer(
    help="Is this audio classifier's score real?\n\n"
    "Exit status: 0 sound, 1 a finding of severity error, 2 unusable input.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
)


def _print_version(asked: bool) -> None:
    if asked:
        print(f"voxeval {voxeval.__version__}")
        raise typer.Exit


@app.callback()
def _main(
    version: Annotated[bool, Option("--version", callback=_print_version, help="Print the version.")] = False,
) -> None:
    pass


def _feature_settings(**asked: Any) -> "voxeval.FeatureSettings | None":
    given = {name: value for name, value in asked.items() if value is not None}
    return voxeval.FeatureSettings(**given) if given else None


@app.command()
def demo(
    out: Annotated[
        Path | None, Option(metavar="DIR", help="Keep the corpus and the gate in this new folder.")
    ] = None,
    jobs: opt.Jobs = None,
    cache_dir: opt.CacheDir = None,
    json: opt.Json = False,
) -> None:
    """Evaluate synthetic voices, catch a leaky split and run a gate. Needs no download."""
    from voxeval.gate.demo import run_demo

    result = run_demo(out=out, jobs=jobs, cache_dir=cache_dir)
    finish(result, result.story(), json)


@app.command()
def evaluate(
    data: opt.Data,
    model: Annotated[
        list[str] | None,
        Option(metavar="NAME", help="svc-linear, svc-rbf or knn; repeatable. Default: all three."),
    ] = None,
    folds: Annotated[
        int | None, Option(help="Default: the table's own fold or split column, or else 10.")
    ] = None,
    balanced: Annotated[bool, Option("--balanced", help="Weigh rare classes up in training.")] = False,
    inflation: Annotated[bool, Option(help="Also show what a split by clip would have claimed.")] = True,
    seed: opt.Seed = 0,
    out: Annotated[
        Path | None, Option(metavar="DIR", help="Save the result, predictions and folds here.")
    ] = None,
    layout: opt.Layout = None,
    pattern: opt.Pattern = None,
    label: opt.Label = None,
    group: opt.Group = None,
    path: opt.PathColumn = None,
    where: opt.Where = None,
    feature_columns: opt.FeatureColumns = None,
    independent: opt.Independent = False,
    features: opt.Features = None,
    sample_rate: opt.SampleRate = None,
    n_mels: opt.Mels = None,
    n_mfcc: opt.Mfccs = None,
    window_ms: opt.WindowMs = None,
    hop_ms: opt.HopMs = None,
    trim: opt.Trim = None,
    normalise: opt.Normalise = None,
    audio_match: opt.AudioMatch = True,
    jobs: opt.Jobs = None,
    cache_dir: opt.CacheDir = None,
    json: opt.Json = False,
) -> None:
    """Cross-validate models with speakers and recordings kept apart."""
    settings = _feature_settings(
        features=features, sample_rate=sample_rate, n_mels=n_mels, n_mfcc=n_mfcc,
        window_ms=window_ms, hop_ms=hop_ms, trim=trim, normalise=normalise,
    )  # fmt: skip
    result = voxeval.evaluate(
        data, models=model, features=settings, folds=folds, balanced=balanced, inflation=inflation, seed=seed,
        out=out, layout=layout, pattern=pattern, label=label, group=group, path=path, where=where,
        feature_columns=feature_columns, independent=independent, audio_match=audio_match, jobs=jobs,
        cache_dir=cache_dir,
    )  # fmt: skip
    finish(result, terminal.evaluation(result), json)


@app.command()
def features(
    data: opt.Data,
    out: Annotated[Path, Option(metavar="FILE", help="The table to write: .parquet, .csv or .tsv.")],
    layout: opt.Layout = None,
    pattern: opt.Pattern = None,
    label: opt.Label = None,
    group: opt.Group = None,
    path: opt.PathColumn = None,
    where: opt.Where = None,
    features: opt.Features = None,
    sample_rate: opt.SampleRate = None,
    n_mels: opt.Mels = None,
    n_mfcc: opt.Mfccs = None,
    window_ms: opt.WindowMs = None,
    hop_ms: opt.HopMs = None,
    trim: opt.Trim = None,
    normalise: opt.Normalise = None,
    audio_match: opt.AudioMatch = True,
    jobs: opt.Jobs = None,
    cache_dir: opt.CacheDir = None,
    json: opt.Json = False,
) -> None:
    """Write the feature table of a folder of audio or a clips table."""
    settings = _feature_settings(
        features=features, sample_rate=sample_rate, n_mels=n_mels, n_mfcc=n_mfcc,
        window_ms=window_ms, hop_ms=hop_ms, trim=trim, normalise=normalise,
    )  # fmt: skip
    table = voxeval.extract_features(
        data, features=settings, out=out, layout=layout, pattern=pattern, label=label, group=group, path=path,
        where=where, audio_match=audio_match, jobs=jobs, cache_dir=cache_dir,
    )  # fmt: skip
    wrote = plain(f"Wrote {counted(len(table), 'clip')} by {len(table.features)} features to {out}.", "bold")
    finish(table, [*finding_lines(table.findings), wrote], json)


@app.command()
def validate(
    table: Annotated[Path, Argument(help="A clips, feature or predictions table.", show_default=False)],
    kind: Annotated[
        Literal["clips", "features", "predictions"] | None, Option(help="Default: told from the columns.")
    ] = None,
    layout: opt.Layout = None,
    pattern: opt.Pattern = None,
    label: opt.Label = None,
    prediction: opt.Prediction = None,
    group: opt.Group = None,
    path: opt.PathColumn = None,
    feature_columns: opt.FeatureColumns = None,
    json: opt.Json = False,
) -> None:
    """Check a table, and report every failure by row and column."""
    result = voxeval.validate(
        table, kind, layout=layout, pattern=pattern, label=label, prediction=prediction, group=group, path=path,
        feature_columns=feature_columns,
    )  # fmt: skip
    finish(result, terminal.validation(result), json)


@app.command()
def leakage(
    train: Annotated[Path, Argument(help="The training set, or all the data.", show_default=False)],
    validation: Annotated[Path | None, Argument(help="The validation set.", show_default=False)] = None,
    layout: opt.Layout = None,
    pattern: opt.Pattern = None,
    label: opt.Label = None,
    prediction: opt.Prediction = None,
    group: opt.Group = None,
    path: opt.PathColumn = None,
    where: opt.Where = None,
    feature_columns: opt.FeatureColumns = None,
    independent: opt.Independent = False,
    audio_match: opt.AudioMatch = True,
    jobs: opt.Jobs = None,
    cache_dir: opt.CacheDir = None,
    json: opt.Json = False,
) -> None:
    """Find speakers, recordings, files and audio that stand on both sides of a split."""
    result = voxeval.check_leakage(
        train, validation, layout=layout, pattern=pattern, label=label, prediction=prediction, group=group,
        path=path, where=where, feature_columns=feature_columns, independent=independent,
        audio_match=audio_match, jobs=jobs, cache_dir=cache_dir,
    )  # fmt: skip
    finish(result, terminal.leakage(result), json)


@app.command()
def split(
    data: opt.Data,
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
    layout: opt.Layout = None,
    pattern: opt.Pattern = None,
    label: opt.Label = None,
    group: opt.Group = None,
    path: opt.PathColumn = None,
    where: opt.Where = None,
    feature_columns: opt.FeatureColumns = None,
    independent: opt.Independent = False,
    audio_match: opt.AudioMatch = True,
    jobs: opt.Jobs = None,
    cache_dir: opt.CacheDir = None,
    json: opt.Json = False,
) -> None:
    """Make a split that cannot leak. Default: 70% train, 15% validation and 15% test."""
    result = voxeval.split(
        data, out=out, validation=validation, test=test, folds=folds, leave_one_out=leave_one_out, seed=seed,
        layout=layout, pattern=pattern, label=label, group=group, path=path, where=where,
        feature_columns=feature_columns, independent=independent, audio_match=audio_match, jobs=jobs,
        cache_dir=cache_dir,
    )  # fmt: skip
    finish(result, [*terminal.split(result), plain(f"Wrote {out}.")], json)


@app.command()
def fetch(
    corpus: Annotated[str, Argument(help="The corpus: ravdess.", show_default=False)],
    out: Annotated[Path | None, Option(metavar="DIR", help="A new folder. Default: in the cache.")] = None,
    cache_dir: opt.CacheDir = None,
    json: opt.Json = False,
) -> None:
    """Download a public corpus, verify it and state its licence."""
    result = voxeval.fetch(corpus, out=out, cache_dir=cache_dir)
    finish(result, terminal.download(result), json)


@app.command()
def score(
    predictions: Annotated[Path, Argument(help="A predictions table.", show_default=False)],
    metric: opt.Metric = None,
    positive: opt.Positive = None,
    vote: opt.Vote = None,
    slices: Annotated[
        list[str] | None, Option("--slice", metavar="COL", help="Also score by this column.")
    ] = None,
    out: Annotated[Path | None, Option(metavar="DIR", help="Save the result here.")] = None,
    layout: opt.Layout = None,
    pattern: opt.Pattern = None,
    label: opt.Label = None,
    prediction: opt.Prediction = None,
    group: opt.Group = None,
    path: opt.PathColumn = None,
    where: opt.Where = None,
    independent: opt.Independent = False,
    json: opt.Json = False,
) -> None:
    """Score any model's predictions, with intervals over groups."""
    result = voxeval.score(
        predictions, metrics=metric or (), positive=positive, vote=vote, slices=slices or (), out=out,
        layout=layout, pattern=pattern, label=label, prediction=prediction, group=group, path=path, where=where,
        independent=independent,
    )  # fmt: skip
    finish(result, terminal.evaluation(result), json)


@app.command()
def compare(
    a: Annotated[Path, Argument(help="One model's predictions.", show_default=False)],
    b: Annotated[Path, Argument(help="Another's, for the same clips.", show_default=False)],
    metric: opt.Metric = None,
    positive: opt.Positive = None,
    vote: opt.Vote = None,
    layout: opt.Layout = None,
    pattern: opt.Pattern = None,
    label: opt.Label = None,
    prediction: opt.Prediction = None,
    group: opt.Group = None,
    path: opt.PathColumn = None,
    where: opt.Where = None,
    independent: opt.Independent = False,
    json: opt.Json = False,
) -> None:
    """Say whether one model is really better than another. Rows are paired by path."""
    result = voxeval.compare(
        a, b, metrics=metric or (), positive=positive, vote=vote, layout=layout, pattern=pattern, label=label,
        prediction=prediction, group=group, path=path, where=where, independent=independent,
    )  # fmt: skip
    finish(result, terminal.comparison(result), json)


@app.command()
def init(
    predictions: Annotated[Path | None, Argument(help="Default: found below this folder.")] = None,
    train: Annotated[
        Path | None, Argument(help="The training table. Default: found below this folder.")
    ] = None,
    label: opt.Label = None,
    prediction: opt.Prediction = None,
    group: opt.Group = None,
    path: opt.PathColumn = None,
    json: opt.Json = False,
) -> None:
    """Look at your predictions and training files, and write a voxeval.toml for pytest."""
    result = voxeval.init(
        predictions, train, label=label, prediction=prediction, group=group or (), path=path
    )
    finish(
        result,
        [
            plain(result.text, "dim"),
            *finding_lines(result.findings),
            plain(f"Wrote {result.file}. Next: pytest", "bold"),
        ],
        json,
    )
