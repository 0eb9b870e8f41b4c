"""The commands about models and their scores. Each is one call into the library."""

from pathlib import Path
from typing import Annotated, Any

from typer import Argument

import voxeval
from voxeval.cli import options as opt
from voxeval.cli.data import Data
from voxeval.cli.options import flags
from voxeval.cli.output import Shown, command
from voxeval.data.options import Option
from voxeval.report import terminal

_MODELS = (
    "For classes and tags: svc-linear, svc-rbf, svc-erbf, logistic, adaboost, xgboost or most-frequent. "
    "For ratings: ridge, svr-rbf or mean. For all: knn, random-forest, extra-trees, gradient-boosting, dense, "
    "or your own module:name. Settings go in brackets: 'svc-rbf(C=3)'. Default: two or three that suit the task."
)
_OUT = flags(out=Option(Path, "DIR", "Save the result and its tables in this folder."))
_TABLE = flags(out=Option(Path, "FILE", "Write the table with its intervals, as .md or .tex."))
_TRAINING = flags(
    models=Option(list, "NAME", _MODELS),
    reduce=Option(str, "HOW", "Reduce the features' dimensions inside each fold: pca, pca:N or tsne."),
    folds=Option(int, "N", "The number of folds. Default: the table's own fold or split column, or else 10."),
    balanced=Option(bool, None, "Give rare classes more weight in training."),
    tune=Option(
        bool, None, "Tune each model's settings by nested cross-validation, keeping each group in one fold."
    ),
    importance=Option(bool, None, "Measure which features each model uses."),
    inflation=Option(
        bool, None, "Also show the score of a leaky split by clip, with speakers on both sides. Default: on."
    ),
    cues=Option(list, "COL", "Also test if this column, such as the device, predicts the label."),
)
_STRESS = flags(
    model=Option(str, "NAME", "Your module:name, or a built-in model, which is trained on the clean clips."),
    conditions=Option(
        list,
        "NAME",
        "How to alter the audio: gain, cut, pad, silence, white-noise, pink-noise, noise, reverb, mp3, opus, "
        "telephone, resample, clipping or tilt. Settings go in brackets: 'white-noise(snr=10)'. "
        "Default: a set of most of them.",
    ),
    seed=Option(int, "N", "The random seed for noise, rooms and folds. Default: 0."),
) | {name: _TRAINING[name] for name in ("reduce", "folds", "balanced", "tune")}


@command(
    flags(out=Option(Path, "DIR", "Keep the corpus and the gate in this new folder.")), opt.JOBS, opt.CACHE
)
def demo(**options: Any) -> Shown:
    """Evaluate synthetic voices, catch a leak, a shortcut and wrong labels, and run a gate. Needs no download."""
    from voxeval.gate.demo import run_demo

    result = run_demo(**options)
    return result, result.story()


@command(
    _TRAINING,
    opt.SHORTCUTS,
    opt.METRICS,
    opt.SLICES,
    opt.SEED,
    _OUT,
    opt.READING,
    opt.FEATURES,
    opt.RUNNING,
    opt.VERBOSE,
    opt.REPORT_WITH_AUDIO,
)
def evaluate(data: Data, **options: Any) -> Shown:
    """Cross-validate models with speakers and recordings kept apart."""
    verbose, cues = options.pop("verbose", False), bool(options.get("cues") or options.get("shortcuts"))
    result = voxeval.evaluate(data, **opt.with_feature_settings(options))
    return result, terminal.evaluation(result, verbose=verbose, metrics=options.get("metrics", ()), cues=cues)


@command(opt.SCORING, opt.SLICES, _OUT, opt.READING_PREDICTIONS, opt.VERBOSE, opt.REPORT_WITH_AUDIO)
def score(predictions: Annotated[Path, Argument(help="A predictions table.")], **options: Any) -> Shown:
    """Score any model's predictions, with intervals over groups."""
    verbose = options.pop("verbose", False)
    result = voxeval.score(predictions, **options)
    return result, terminal.evaluation(result, verbose=verbose, metrics=options.get("metrics", ()))


@command(opt.SCORING, _TABLE, opt.READING_PREDICTIONS, opt.REPORT)
def compare(
    models: Annotated[
        list[Path],
        Argument(help="Each model's predictions for the same clips, or a quoted glob of its runs."),
    ],
    **options: Any,
) -> Shown:
    """Say whether one model is really better than another, or rank several. Rows are paired by path."""
    result = voxeval.compare(*models, **options)
    if isinstance(result, voxeval.ModelRanking):
        return result, terminal.ranking(result, options.get("metrics", ()))
    return result, terminal.comparison(result)


@command(_STRESS, _OUT, opt.READING, opt.FEATURES, opt.RUNNING, opt.REPORT_WITH_AUDIO)
def stress(data: Data, **options: Any) -> Shown:
    """Run a model on slightly altered audio, and say how many predictions change and what the score loses."""
    from voxeval.report.stress import stress_view

    result = voxeval.stress(data, **opt.with_feature_settings(options))
    return result, stress_view(result)
