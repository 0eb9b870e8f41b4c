"""The models that a job was asked to run, built-in or the user's own."""

from collections.abc import Mapping
from typing import Any

from voxeval.data.options import listed
from voxeval.data.table import Table
from voxeval.errors import InputError, option
from voxeval.models.own import can_be_retrained, load_model, made, needs_training
from voxeval.models.specs import is_own
from voxeval.pipeline.request import Modelling
from voxeval.tasks.task import Task


def has_own(modelling: Modelling) -> bool:
    models = modelling.models
    if models is None:
        return False
    if not isinstance(models, str | Mapping | list | tuple) or not models:
        raise InputError("models must be names, or your own models by name, as in {'mine': estimator}.")
    if not isinstance(models, Mapping) and not all(isinstance(spec, str) for spec in listed(models)):
        raise InputError("Your own models need names. Give them as in models={'mine': estimator}.")
    return isinstance(models, Mapping) or any(map(is_own, listed(models)))


def model_names(modelling: Modelling, task: Task) -> list[str]:
    models = task.required_models().defaults if modelling.models is None else modelling.models
    return list(models) if isinstance(models, Mapping) else listed(models)


def named_models(modelling: Modelling, table: Table) -> dict[str, Any]:
    """Make the models. The team's own modules must be importable meanwhile."""
    if has_own(modelling) and (modelling.balanced or modelling.tune):
        raise InputError(
            "Balancing and tuning apply to the built-in models. Set up your own estimator to do that."
        )
    if isinstance(modelling.models, Mapping):
        models = {name: made(model, name, {}) for name, model in modelling.models.items()}
    else:
        names = model_names(modelling, table.task)
        models = {
            spec: load_model(spec) if is_own(spec) else _built_in(spec, table.task, modelling)
            for spec in names
        }
    if estimators := {name: model for name, model in models.items() if not is_trained(model, modelling)}:
        from voxeval.models.builtin import warn_of_a_long_wait

        warn_of_a_long_wait(estimators, len(table))
    return models


def _built_in(spec: str, task: Task, modelling: Modelling) -> Any:
    from voxeval.models.builtin import built_in  # it loads scikit-learn

    return built_in(spec, task, balanced=modelling.balanced, tune=modelling.tune, seed=modelling.seed)


def is_trained(model: Any, modelling: Modelling) -> bool:
    return not (can_be_retrained(model) if modelling.refit else needs_training(model))


def refuse_unused_settings(modelling: Modelling, *, trains: bool, takes_features: bool) -> None:
    if modelling.features is not None and not takes_features:
        raise InputError("No model here takes features. Leave the feature settings out.")
    given = {"reduce": modelling.reduce, "folds": modelling.folds, "importance": modelling.importance or None}
    if not trains and (unused := [name for name, value in given.items() if value is not None]):
        raise InputError(
            f"Every model here is already trained, so {option(unused[0])} has no effect. Leave it out."
        )


def learnt_features(modelling: Modelling) -> Any:
    """Return the transformer, such as a codebook, that is fitted in each fold before the models, if there is one."""
    from voxeval.features.bag import BagFrames
    from voxeval.features.registry import extractor_for

    extractor = extractor_for(modelling.features)
    if modelling.reduce is None and not isinstance(extractor, BagFrames):
        return None
    from voxeval.models.transformers import transformer_for

    if modelling.importance:
        raise InputError(
            "Learnt features differ from fold to fold, so they have no importance. Leave it out."
        )
    return transformer_for(extractor, modelling.reduce, modelling.seed)
