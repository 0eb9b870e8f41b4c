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
from voxeval.errors import listing
from voxeval.report import terminal
from voxeval.report.text import finding_lines, plain

_MODELS = (
    "svc-linear, svc-rbf and knn by default; also svc-erbf, random-forest, extra-trees, adaboost, gradient-boosting, "
    "xgboost, dense, most-frequent or module:name. Settings go in brackets: 'svc-rbf(C=3)'."
)
_OUT = flags(out=Option(Path, "DIR", "Save the result and its tables in this folder."))
_TRAINING = flags(
    models=Option(list, "NAME", _MODELS),
    reduce=Option(str, "HOW", "Reduce inside each fold: pca, pca:N or tsne."),
    folds=Option(int, "N", "Default: the table's own fold or split column, or else 10."),
    balanced=Option(bool, None, "Weigh rare classes up in training."),
    tune=Option(bool, None, "Tune by nested cross-validation, with groups apart."),
    importance=Option(bool, None, "Measure which features each model uses."),
    inflation=Option(bool, None, "Also show what a split by clip would have claimed. Default: on."),
    cues=Option(list, "COLUMN", "Another column that should not matter, such as the ward or the decade."),
)
_STRESS = flags(
    model=Option(str, "NAME", "Your module:name, or a built-in model, which is trained on the clean clips."),
    conditions=Option(
        list,
        "NAME",
        "gain, cut, pad, silence, white-noise, pink-noise, noise, reverb, mp3, opus, telephone, resample, "
        "clipping or tilt. Settings go in brackets: 'white-noise(snr=10)'. Default: a set of most of them.",
    ),
    seed=Option(int, "N", "Decides the noise, the rooms and any folds. Default: 0."),
) | {name: _TRAINING[name] for name in ("reduce", "folds", "balanced", "tune")}


@command(
    flags(out=Option(Path, "DIR", "Keep the corpus and the gate in this new folder.")), opt.JOBS, opt.CACHE
)
def demo(**options: Any) -> Shown:
    """Evaluate synthetic voices, catch a leaky split and a shortcut, and run a gate. Needs no download."""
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
    opt.REPORT,
)
def evaluate(data: Data, **options: Any) -> Shown:
    """Cross-validate models with speakers and recordings kept apart."""
    verbose, cues = options.pop("verbose", False), bool(options.get("cues") or options.get("shortcuts"))
    result = voxeval.evaluate(data, **opt.with_feature_settings(options))
    return result, terminal.evaluation(result, verbose=verbose, metrics=options.get("metrics", ()), cues=cues)


@command(opt.SCORING, opt.SLICES, _OUT, opt.READING_PREDICTIONS, opt.VERBOSE, opt.REPORT)
def score(predictions: Annotated[Path, Argument(help="A predictions table.")], **options: Any) -> Shown:
    """Score any model's predictions, with intervals over groups."""
    verbose = options.pop("verbose", False)
    result = voxeval.score(predictions, **options)
    return result, terminal.evaluation(result, verbose=verbose, metrics=options.get("metrics", ()))


@command(opt.SCORING, opt.READING_PREDICTIONS, opt.REPORT)
def compare(
    a: Annotated[Path, Argument(help="One model's predictions, or a quoted glob of its runs.")],
    b: Annotated[Path, Argument(help="Another's, for the same clips.")],
    **options: Any,
) -> Shown:
    """Say whether one model is really better than another. Rows are paired by path."""
    result = voxeval.compare(a, b, **options)
    return result, terminal.comparison(result)


@command(_STRESS, _OUT, opt.READING, opt.FEATURES, opt.RUNNING, opt.REPORT)
def stress(data: Data, **options: Any) -> Shown:
    """Run a model on slightly altered audio, and say how many predictions change and what the score loses."""
    from voxeval.report.stress import stress_view

    result = voxeval.stress(data, **opt.with_feature_settings(options))
    return result, stress_view(result)


@command(opt.READING_PREDICTIONS, opt.TRAIN_AUDIO)
def init(
    predictions: Annotated[Path | None, Argument(help="Default: found below this folder.")] = None,
    train: Annotated[Path | None, Argument(help="The training table. Default: found there too.")] = None,
    **options: Any,
) -> Shown:
    """Look at your predictions and training files, and write a voxeval.toml for pytest."""
    result = voxeval.init(predictions, train, **options)
    wrote = plain(f"Wrote {listing(result.written)}. Commit them. Next: pytest", "bold")
    return result, [plain(result.text, "dim"), *finding_lines(result.findings), wrote]
