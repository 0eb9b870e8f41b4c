"""Predictions that can be scored, but look as if a script wrote them wrongly."""

import re
from collections.abc import Iterator
from difflib import get_close_matches

import numpy as np
import pandas as pd

from voxeval.errors import listing, option
from voxeval.findings import Finding
from voxeval.metrics import areas
from voxeval.metrics.scores import Scored
from voxeval.tasks.base import Locate, score_columns, scored_labels
from voxeval.tasks.class_names import canonical

_MANY_CLIPS, _LEAST_GAIN = 10, 0.3
_LEAST_AUC = 0.7  # a model's own scores rank its own predictions far better than this


def unknown_classes(rows: pd.DataFrame, place: Locate) -> Iterator[Finding]:
    """A model may rightly predict a class that these clips lack. Beside a like label that it never does, it cannot."""
    labels, predicted = set(rows["label"].unique()), set(rows["prediction"].unique())
    if not (strange := sorted(predicted - labels)):
        return
    missed = {re.sub(r"\W", "", canonical(label)): label for label in labels - predicted}
    for name in strange[:100]:
        plain = re.sub(r"\W", "", canonical(name))
        if (
            near := [plain]
            if plain in missed
            else get_close_matches(plain, missed, 1, 0.75 if plain.isalpha() else 1)
        ):
            message = f"{name!r} is predicted, but is no label, while the label {missed[near[0]]!r} is never predicted."
            remedy = "Write both columns with the same class names."
            yield Finding(
                "unknown-class", "error", message, remedy, place(None, "prediction"), {"classes": strange}
            )
            return
    message = f"No clip has the label {listing(map(repr, strange))}, so each such prediction is a mistake."
    remedy = "Check the spelling, or add clips of that class."
    yield Finding(
        "unknown-class", "warning", message, remedy, place(None, "prediction"), {"classes": strange}
    )


def unpredicted_classes(rows: pd.DataFrame, place: Locate) -> Iterator[Finding]:
    sizes = rows["label"].value_counts()
    if never := sorted(set(sizes.index[sizes >= _MANY_CLIPS]) - set(rows["prediction"].unique())):
        message = f"The model never predicts {listing(map(repr, never))}."
        remedy = "Check that it was trained on every class."
        yield Finding(
            "class-never-predicted", "warning", message, remedy, place(None, "prediction"), {"classes": never}
        )


def permuted_classes(rows: pd.DataFrame, place: Locate) -> Iterator[Finding]:
    """A model whose classes are in another order, or counted from 1, is wrong in a very regular way."""
    accuracy = float((rows["label"] == rows["prediction"]).mean())
    if accuracy > 1 - _LEAST_GAIN:
        return
    pairs = rows[["prediction", "label"]].value_counts().reset_index()
    commonest = pairs.drop_duplicates("prediction").drop_duplicates("label")
    reachable = commonest["count"].sum() / len(rows)
    if (
        len(commonest) > 1
        and reachable - accuracy >= _LEAST_GAIN
        and len(rows) >= 2 * _MANY_CLIPS * len(commonest)
    ):
        swaps = (f"{guess!r} as {label!r}" for guess, label, _ in commonest.to_numpy() if guess != label)
        message = f"The accuracy is {accuracy:.3f}, but {reachable:.3f} if one reads {listing(swaps, 3)}."
        remedy = f"Check the order of the classes, and give it with {option('classes')}."
        yield Finding("classes-permuted", "error", message, remedy, place(None, "prediction"))


def contradicting_scores(rows: pd.DataFrame, place: Locate) -> Iterator[Finding]:
    """Whatever the thresholds, a class's scores should be higher where that class is predicted."""
    if not (columns := score_columns(rows.columns)):
        return
    scores = rows[columns].to_numpy()
    chosen = pd.Index(scored_labels(columns)).get_indexer(pd.Index(rows["prediction"]))
    is_highest = (scores[np.arange(len(rows)), chosen] == scores.max(axis=1)) & (len(columns) > 1)
    sizes, agreeing = (
        np.bincount(chosen + 1, weights, len(columns) + 1)[1:] for weights in (None, is_highest)
    )
    contradicting = {}
    for code in np.flatnonzero((agreeing < 0.9 * sizes) & (sizes < len(rows))):
        area = areas.roc_auc(Scored(chosen == code, scores[:, code], None))
        error = np.sqrt((1 / sizes[code] + 1 / (len(rows) - sizes[code])) / 12)
        if area + 2 * error < _LEAST_AUC:
            contradicting[columns[code]] = area
    if contradicting:
        worst = min(contradicting, key=contradicting.__getitem__)
        how = "lower" if contradicting[worst] < 0.35 else "no higher"
        message = (
            f"The scores contradict the predictions in {listing(map(repr, contradicting), 4)}: {worst!r} is {how} "
            f"where its class is predicted than elsewhere (AUC {contradicting[worst]:.3f})."
        )
        remedy = "Check that the columns are named in the model's order of classes, and that higher means more likely."
        yield Finding(
            "scores-contradict", "error", message, remedy, place(None, worst), {"auc": contradicting}
        )
