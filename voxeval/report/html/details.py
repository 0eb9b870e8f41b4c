"""The lower part of an evaluation's page, which is worked out only when a page is written."""

from collections.abc import Callable
from typing import Any

from voxeval.models import diagnosis
from voxeval.models.importance import Importance
from voxeval.models.results import Evaluation
from voxeval.report.html import drawing, marks

CLASSES, MATRIX_CLASSES, SLICES, MISTAKES, CONFUSIONS, FEATURES = 100, 60, 30, 10, 20, 12


def details_of(result: Evaluation) -> dict[str, Any]:
    classes = diagnosis.weakest_classes(result, CLASSES)
    positive = result.settings.get("positive")
    return {
        "classes": classes,
        "first_class": classes.index(positive) if positive in classes else 0,
        "models": [_model(result, rank.model, classes) for rank in result.leaderboard],
        "drawing": drawing,
        "mark": marks.mark,
        **_pictures(result),
    }


def _model(result: Evaluation, name: str, classes: list[str]) -> dict[str, Any]:
    card = result.models[name]
    columns = diagnosis.slice_columns(result)
    return {
        "name": name,
        "card": card,
        "matrix": card.confusion.tolist() if len(card.confusion) <= MATRIX_CLASSES else None,
        "confusions": diagnosis.common_confusions(card, CONFUSIONS),
        "counts": diagnosis.one_against_rest(card, classes),
        "curves": diagnosis.class_curves(card, classes),
        "slices": {column: diagnosis.weakest_slices(card, column, SLICES) for column in columns},
        "mistakes": diagnosis.worst_mistakes(card, MISTAKES),
        "importance": _importance(result.importance[name]) if name in result.importance else None,
    }


def _importance(importance: Importance) -> dict[str, Any]:
    each = importance.trees or importance.permutation
    return {
        "families": importance.families,
        "from_trees": bool(importance.trees),
        "profiles": diagnosis.by_family(importance, each),
        "top": max(each.values()),
        "leading": [
            (name, importance.permutation[name], each[name])
            for name in sorted(each, key=lambda name: -each[name])[:FEATURES]
        ],
    }


def _pictures(result: Evaluation) -> dict[str, Any]:
    if result.features is None:
        return {"embedding": None, "boundaries": None, "undrawn": []}
    from voxeval.models import projection

    undrawn: list[str] = []

    def attempt(draw: Callable[[Evaluation], Any]) -> Any:
        try:
            return draw(result)
        except projection.NoProjectionError as reason:
            undrawn.append(str(reason))
            return None

    embedding, boundaries = attempt(projection.tsne_map), attempt(projection.kernel_boundaries)
    columns = ("label", *result.features.groups) if embedding else ()
    return {
        "embedding": embedding,
        "colourings": {column: embedding.by(column, marks.DISTINCT) for column in columns},
        "boundaries": boundaries,
        "undrawn": list(dict.fromkeys(undrawn)),
    }
