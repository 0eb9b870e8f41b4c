"""Predictions that can be scored, but look as if a script wrote them wrongly."""

from collections.abc import Iterator

import numpy as np
import pandas as pd
from scipy.special import bdtr

from voxeval.columns.cells import as_numbers
from voxeval.columns.sheet import Sheet
from voxeval.columns.standard import score_columns, scored_labels
from voxeval.errors import listing, option
from voxeval.findings import Finding
from voxeval.metrics import areas
from voxeval.metrics.scores import Scored
from voxeval.tasks.label_names import misspelt_name
from voxeval.tasks.scales import class_log_odds

_MANY_CLIPS, _LEAST_GAIN = 10, 0.3
_MANY_VOICES = 12
_CLEAR_GAP, _ENOUGH_ROWS = 0.02, 2000  # between two AUCs, and to see it
_LOPSIDED, _EXCHANGE_LEVEL = 3, 0.001
_LEAST_AUC = 0.7  # a model's own scores rank its own predictions far better than this


def unknown_classes(sheet: Sheet) -> Iterator[Finding]:
    """A model may rightly predict a class that these clips lack. Beside a like label that it never does, it cannot."""
    rows = sheet.rows
    labels, predicted = set(rows["label"].unique()), set(rows["prediction"].unique())
    if not (strange := sorted(predicted - labels)):
        return
    if (misspelt := misspelt_name(sheet, labels, predicted, likeness=0.75)) is not None:
        yield misspelt
        return
    message = f"No clip has the label {listing(map(repr, strange))}, so each such prediction is a mistake."
    remedy = "Check the spelling, or add clips of that class."
    yield Finding(
        "unknown-class", "warning", message, remedy, sheet.place(None, "prediction"), {"classes": strange}
    )


def unpredicted_classes(sheet: Sheet) -> Iterator[Finding]:
    rows = sheet.rows
    sizes = rows["label"].value_counts()
    if never := sorted(set(sizes.index[sizes >= _MANY_CLIPS]) - set(rows["prediction"].unique())):
        message = f"The model never predicts {listing(map(repr, never))}."
        remedy = "Check that it was trained on every class."
        yield Finding(
            "class-never-predicted",
            "warning",
            message,
            remedy,
            sheet.place(None, "prediction"),
            {"classes": never},
        )


def permuted_classes(sheet: Sheet) -> Iterator[Finding]:
    """A model whose classes are in another order, or counted from 1, is wrong in a very regular way."""
    rows = sheet.rows
    n_voices = rows["speaker"].nunique() if "speaker" in rows else _MANY_VOICES
    if n_voices < _MANY_VOICES and len(rows[["speaker", "label"]].drop_duplicates()) == n_voices:
        return  # a few voices, each with one label, may go against their labels by luck
    accuracy = float((rows["label"] == rows["prediction"]).mean())
    pairs = rows[["prediction", "label"]].value_counts().reset_index()
    if not (reading := _all_renamed(pairs, accuracy) or _some_exchanged(pairs)):
        return
    guesses = pairs["prediction"].map(lambda guess: reading.get(guess, guess))
    reachable = pairs["count"][guesses == pairs["label"]].sum() / len(rows)
    swaps = (f"{guess!r} as {label!r}" for guess, label in reading.items() if guess != label)
    message = f"The accuracy is {accuracy:.3f}, but {reachable:.3f} if one reads {listing(swaps, 3)}."
    remedy = f"Check the order of the classes, and give it with {option('classes')}."
    yield Finding("classes-permuted", "error", message, remedy, sheet.place(None, "prediction"))


def _all_renamed(pairs: pd.DataFrame, accuracy: float) -> dict[str, str]:
    """Return the label that each prediction stands for, if that gains much. ``pairs`` come commonest first."""
    commonest, n_rows = pairs.drop_duplicates("prediction").drop_duplicates("label"), pairs["count"].sum()
    gain = commonest["count"].sum() / n_rows - accuracy
    if len(commonest) > 1 and gain >= _LEAST_GAIN and n_rows >= 2 * _MANY_CLIPS * len(commonest):
        return dict(zip(commonest["prediction"], commonest["label"], strict=True))
    return {}


def _some_exchanged(pairs: pd.DataFrame) -> dict[str, str]:
    """Find classes that are each taken for the next in a ring, and seldom for themselves, among others that are not.

    Classes that merely sound alike are right about as often as they are exchanged.
    """
    commonest = pairs.drop_duplicates("label")
    usual = dict(zip(commonest["label"], commonest["prediction"], strict=True))
    taken = dict(zip(commonest["label"], commonest["count"], strict=True))
    right = pairs[pairs["label"] == pairs["prediction"]].set_index("label")["count"].to_dict()
    lost = {
        label: guess
        for label, guess in usual.items()
        if taken[label] >= _LOPSIDED * (right.get(label, 0) + 1)
    }
    reading: dict[str, str] = {}
    while lost:
        label, guess = lost.popitem()
        ring = [label]
        while guess in lost:
            ring.append(guess)
            guess = lost.pop(guess)
        if guess not in ring:
            continue
        ring = ring[ring.index(guess) :]
        own, exchanged = sum(right.get(each, 0) for each in ring), sum(taken[each] for each in ring)
        if bdtr(own, own + exchanged, 0.5) < _EXCHANGE_LEVEL / len(usual):
            reading |= {usual[each]: each for each in ring}
    others = [label == guess for label, guess in usual.items() if label not in reading]
    return reading if others and np.mean(others) > 0.5 else {}


def contradicting_scores(sheet: Sheet) -> Iterator[Finding]:
    """Whatever the thresholds, a class's scores should be higher where that class is predicted."""
    rows = sheet.rows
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
            "scores-contradict", "error", message, remedy, sheet.place(None, worst), {"auc": contradicting}
        )


def possible_logits(sheet: Sheet) -> Iterator[Finding]:
    """Scores of no stated kind rank each class by its own column. As logits, the other columns would count too."""
    labels = scored_labels(sheet.rows.columns)
    if sheet.reading.score_kind != "other" or len(labels) < 2:
        return
    sample = sheet.rows.iloc[:: 1 + len(sheet) // _ENOUGH_ROWS]
    scores = np.column_stack([as_numbers(sample[name]) for name in sheet.score_columns])
    true = pd.Index(labels).get_indexer(pd.Index(sample["label"]))
    if len(present := np.unique(true[true >= 0])) < 2 or not np.isfinite(scores).all():
        return
    as_written, as_logits = (
        np.mean([areas.roc_auc(Scored(true == at, each[:, at], None)) for at in present])
        for each in (scores, class_log_odds(scores))
    )
    if abs(as_logits - as_written) > _CLEAR_GAP:
        message = (
            f"The scores are not probabilities, and were ranked as they are, for an AUC of about {as_written:.2f}. "
            f"As logits they give about {as_logits:.2f}."
        )
        remedy = (
            f"Say which they are, with {option('score_kind', 'logit')} or {option('score_kind', 'other')}."
        )
        yield Finding("score-kind-unclear", "warning", message, remedy, sheet.place())
