"""The commands about models and their scores. Each is one call into the library."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

import voxeval
from voxeval.cli import options as opt
from voxeval.cli.output import finish
from voxeval.report import terminal
from voxeval.report.text import finding_lines, plain

_MODELS = (
    "svc-linear, svc-rbf and knn by default; also svc-erbf, random-forest, extra-trees, adaboost, gradient-boosting, "
    "xgboost, dense, most-frequent or module:name. Settings go in brackets: 'svc-rbf(C=3)'. Repeatable."
)


def demo(
    *,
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


def evaluate(
    data: opt.Data,
    *,
    model: Annotated[list[str] | None, Option(metavar="NAME", help=_MODELS)] = None,
    reduce: Annotated[
        str | None, Option(metavar="HOW", help="Reduce inside each fold: pca, pca:N or tsne.")
    ] = None,
    folds: Annotated[
        int | None, Option(help="Default: the table's own fold or split column, or else 10.")
    ] = None,
    balanced: Annotated[bool, Option("--balanced", help="Weigh rare classes up in training.")] = False,
    tune: Annotated[
        bool, Option("--tune", help="Tune by nested cross-validation, with groups apart.")
    ] = False,
    importance: Annotated[
        bool, Option("--importance", help="Measure which features each model uses.")
    ] = False,
    inflation: Annotated[bool, Option(help="Also show what a split by clip would have claimed.")] = True,
    slices: opt.Slices = None,
    seed: opt.Seed = 0,
    out: Annotated[
        Path | None, Option(metavar="DIR", help="Save the result, predictions and folds here.")
    ] = None,
    json: opt.Json = False,
    reading: opt.Reading,
    settings: opt.Features,
    running: opt.Running,
    reporting: opt.Reporting,
) -> None:
    """Cross-validate models with speakers and recordings kept apart."""
    result = voxeval.evaluate(
        data,
        models=model,
        features=voxeval.FeatureSettings(**settings) if settings else None,
        reduce=reduce,
        folds=folds,
        balanced=balanced,
        tune=tune,
        importance=importance,
        inflation=inflation,
        slices=slices or (),
        seed=seed,
        out=out,
        **reading,
        **running,
    )
    finish(result, terminal.evaluation(result), json, reporting)


def score(
    predictions: Annotated[Path, Argument(help="A predictions table.", show_default=False)],
    *,
    metric: opt.Metric = None,
    positive: opt.Positive = None,
    vote: opt.Vote = None,
    slices: opt.Slices = None,
    out: Annotated[Path | None, Option(metavar="DIR", help="Save the result here.")] = None,
    json: opt.Json = False,
    reading: opt.ReadingPredictions,
    reporting: opt.Reporting,
) -> None:
    """Score any model's predictions, with intervals over groups."""
    result = voxeval.score(
        predictions,
        metrics=metric or (),
        positive=positive,
        vote=vote,
        slices=slices or (),
        out=out,
        **reading,
    )
    finish(result, terminal.evaluation(result), json, reporting)


def compare(
    a: Annotated[Path, Argument(help="One model's predictions.", show_default=False)],
    b: Annotated[Path, Argument(help="Another's, for the same clips.", show_default=False)],
    *,
    metric: opt.Metric = None,
    positive: opt.Positive = None,
    vote: opt.Vote = None,
    json: opt.Json = False,
    reading: opt.ReadingPredictions,
    reporting: opt.Reporting,
) -> None:
    """Say whether one model is really better than another. Rows are paired by path."""
    result = voxeval.compare(
        a,
        b,
        metrics=metric or (),
        positive=positive,
        vote=vote,
        **reading,
    )
    finish(result, terminal.comparison(result), json, reporting)


def init(
    predictions: Annotated[Path | None, Argument(help="Default: found below this folder.")] = None,
    train: Annotated[
        Path | None, Argument(help="The training table. Default: found below this folder.")
    ] = None,
    *,
    json: opt.Json = False,
    columns: opt.Roles,
) -> None:
    """Look at your predictions and training files, and write a voxeval.toml for pytest."""
    result = voxeval.init(predictions, train, **columns)
    wrote = plain(f"Wrote {result.file}. Next: pytest", "bold")
    finish(result, [plain(result.text, "dim"), *finding_lines(result.findings), wrote], json)
