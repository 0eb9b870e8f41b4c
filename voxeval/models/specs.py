"""Models as text, with settings in brackets: ``svc-rbf(C=3)``, ``knn(n_neighbors=[3, 9])`` or ``module:name``."""

import ast
from collections.abc import Mapping
from typing import Any, TypeAlias

from voxeval.errors import InputError, refuse_unknown

Estimator: TypeAlias = Any
"""An unfitted scikit-learn estimator."""

_INNER_FOLDS = 3


def is_own(spec: str) -> bool:
    """Tell a user's ``module:name`` from a built-in model."""
    return ":" in spec.partition("(")[0]


def parse_model(
    spec: str, kind: str = "model", example: str = "svc-rbf(C=3, gamma=0.01)"
) -> tuple[str, dict[str, Any]]:
    """Split a model's name from its settings. Nothing in them is run.

    >>> parse_model("svc-rbf(C=[1, 10], margin=hard)")
    ('svc-rbf', {'C': [1, 10], 'margin': 'hard'})
    """
    name, bracket, rest = spec.strip().partition("(")

    def value(node: ast.expr) -> Any:
        if isinstance(node, ast.List):
            return [value(each) for each in node.elts]
        words = {"true": True, "false": False, "none": None}
        return words.get(node.id, node.id) if isinstance(node, ast.Name) else ast.literal_eval(node)

    try:
        call = ast.parse(f"model({rest if bracket else ')'}", mode="eval").body
        if (
            isinstance(call, ast.Call)
            and isinstance(call.func, ast.Name)
            and not call.args
            and len({each.arg for each in call.keywords} - {None}) == len(call.keywords)
        ):
            return name.strip(), {str(each.arg): value(each.value) for each in call.keywords}
    except (SyntaxError, ValueError, TypeError, RecursionError, MemoryError):
        pass
    raise InputError(f"The {kind} {spec!r} cannot be read. Write it as in {example!r}.")


def configured(model: Estimator, name: str, settings: Mapping[str, Any], prefix: str = "") -> Estimator:
    """Apply the settings, of which a list is tuned. ``prefix`` leads to the step of a pipeline that has them."""
    known = [key.removeprefix(prefix) for key in model.get_params() if key.startswith(prefix)]
    refuse_unknown("setting", settings, known, name)
    grid = {prefix + key: value for key, value in settings.items() if isinstance(value, list)}
    model.set_params(**{prefix + key: value for key, value in settings.items() if prefix + key not in grid})
    if not grid:
        return model
    from sklearn.model_selection import GridSearchCV

    return GridSearchCV(model, grid, cv=_INNER_FOLDS, error_score="raise")  # these folds are grouped later
