"""The models that a job was asked to run, built-in or the user's own."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager, nullcontext
from pathlib import Path
from typing import Any

from voxeval.data.options import Names, listed
from voxeval.errors import InputError
from voxeval.importing import own_modules
from voxeval.models.own import load_model, made
from voxeval.models.specs import is_own
from voxeval.tasks.task import Task


@contextmanager
def named_models(
    models: Names | Mapping[str, Any],
    task: Task,
    balanced: bool,
    tune: bool,
    seed: int,
    folder: Path = Path(),
) -> Iterator[dict[str, Any]]:
    """Yield the models by name. The user's own modules stay importable meanwhile."""
    from voxeval.models.builtin import built_in

    if not isinstance(models, str | Mapping | list | tuple) or not models:
        raise InputError("models must be names, or your own models by name, as in {'mine': estimator}.")
    if not isinstance(models, Mapping) and not all(isinstance(spec, str) for spec in listed(models)):
        raise InputError("Your own models need names. Give them as in models={'mine': estimator}.")
    has_own = isinstance(models, Mapping) or any(map(is_own, listed(models)))
    if has_own and (balanced or tune):
        raise InputError(
            "Balancing and tuning apply to the built-in models. Set up your own estimator to do that."
        )
    if isinstance(models, Mapping):
        yield {name: made(model, name, {}) for name, model in models.items()}
        return
    with own_modules(folder) if has_own else nullcontext():
        yield {
            spec: load_model(spec)
            if is_own(spec)
            else built_in(spec, task, balanced=balanced, tune=tune, seed=seed)
            for spec in listed(models)
        }
