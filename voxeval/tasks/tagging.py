"""Any number of tags a clip.

A table holds a clip's tags sorted, with bars between them. A model gives ``score_<tag>`` columns, its own tags in
``prediction``, or both. The null model's scores know nothing.
"""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
import pandas as pd

from voxeval.errors import InputError, counted, listing, option
from voxeval.findings import Finding, Place
from voxeval.metrics.inputs import Array
from voxeval.metrics.scores import Scored, levels
from voxeval.tasks.base import SCORE_PREFIX, Locate, Task, score_columns, scored_labels
from voxeval.tasks.class_names import canonical
from voxeval.tasks.estimates import class_scores
from voxeval.tasks.tag_names import cells_of, harmonised_tags, hold_tags, multi_hot, tags_in
from voxeval.tasks.tag_scorer import TagScorer
from voxeval.tasks.thresholds import usual_threshold

_MANY_CLIPS = 10
_MOST_CELLS = 5000  # that are looked at to tell the task


class Tagging(Task):
    name = "tagging"
    headline = balanced_metric = "mean_average_precision"
    companion = "f1_micro"
    companion_title = "micro F1"
    null_model = "scores that know nothing"
    is_better = "better at tagging"
    is_unchanged = "it is the same set of tags"
    margin_title = "Past the threshold"
    margin_meaning = (
        "Clips are ranked by how far a false tag scored over the threshold, or a missed one under it."
    )
    has_labels, is_exclusive = True, False
    estimator = "tagger"
    default_models = ("logistic", "knn")
    scorer = TagScorer

    def fits(self, rows: pd.DataFrame) -> bool:
        columns = [rows[name] for name in ("label", "prediction") if name in rows]
        cells = [cell for column in columns for cell in column.unique()[:_MOST_CELLS].tolist() if cell]
        return hold_tags(cells, self._names_in_header(rows))

    def labels_in(self, rows: pd.DataFrame) -> list[str]:
        return tags_in(rows["label"])

    def in_words(self, cell: str) -> str:
        return cell.replace("|", " | ") or "no tags"

    def decided(self, rows: pd.DataFrame, positive: str | None, threshold: float | None) -> tuple[Any, str]:
        scores = rows[score_columns(rows.columns)].to_numpy()
        threshold = usual_threshold(scores) if threshold is None else threshold
        return cells_of(
            scores >= threshold, scored_labels(rows.columns)
        ), f"a score of {threshold:.6g} or more gives a tag"

    def best_threshold(self, rows: pd.DataFrame, positive: str | None) -> float:
        """The one with the best micro F1."""
        truth = multi_hot(rows["label"], scored_labels(rows.columns))
        thresholds, tp, fp = levels(
            Scored(truth.ravel(), rows[score_columns(rows.columns)].to_numpy().ravel(), None)
        )
        return float(thresholds[(tp / (tp + fp + tp[-1])).argmax()])

    def harmonised(self, rows: pd.DataFrame, *, predicted: bool) -> pd.DataFrame:
        columns = [name for name in ("label", "prediction")[: 1 + predicted] if name in rows]
        return rows.assign(
            **{name: harmonised_tags(rows[name], self._names_in_header(rows)) for name in columns}
        )

    def _names_in_header(self, rows: pd.DataFrame) -> set[str]:
        return {ending for name in rows.columns for ending in (name, name.partition("_")[2])}

    def failures(self, rows: pd.DataFrame, place: Locate, *, predicted: bool) -> Iterator[Finding]:
        if "label" not in rows:
            return
        tags, scored = self.labels_in(rows), scored_labels(rows.columns) if predicted else []
        guessed = tags_in(rows["prediction"]) if predicted and "prediction" in rows else []
        spellings = pd.Series(sorted({*tags, *guessed}), dtype=object)
        if not tags:
            yield Finding(
                "invalid-value", "error", "No clip has a tag.", "Check the labels.", place(None, "label")
            )
        if len(alike := spellings[spellings.map(canonical).duplicated(keep=False)]):
            message = f"The tags {listing(map(repr, alike))} look alike, but would be scored apart."
            yield Finding("lookalike-labels", "error", message, "Spell them alike.", place(None, "label"))
        if scored and (lacking := sorted(set(tags) - set(scored))):
            message = f"There are no scores for the tags {listing(map(repr, lacking))}."
            remedy = (
                f"Add their columns, check the commas between tags, or name them with {option('classes')}."
            )
            yield Finding("missing-column", "error", message, remedy, place(None, "label"))
        if guessed and not set(guessed) & set(tags) and not scored:
            message = f"No predicted tag ({listing(map(repr, guessed), 3)}) is among the true ones."
            yield Finding(
                "labels-disjoint", "error", message, "Use the same names.", place(None, "prediction")
            )

    def doubts(self, rows: pd.DataFrame, place: Locate) -> Iterator[Finding]:
        unused = sorted(set(self.labels_in(rows)) - set(tags_in(rows["prediction"])))
        sizes = multi_hot(rows["label"], unused).sum(axis=0) if unused else []
        if never := [tag for tag, size in zip(unused, sizes, strict=True) if size >= _MANY_CLIPS]:
            message, remedy = f"The model never gives {listing(map(repr, never))}.", "Check its threshold."
            yield Finding(
                "class-never-predicted", "warning", message, remedy, place(None, None), {"classes": never}
            )
        if absent := sorted(
            {*scored_labels(rows.columns), *tags_in(rows["prediction"])} - set(self.labels_in(rows))
        ):
            message = f"No clip has {counted(len(absent), 'tag')} ({listing(absent, 3)}), so no average counts them."
            yield Finding(
                "tags-without-positives",
                "info",
                message,
                place=place(None, "label"),
                evidence={"tags": absent},
            )

    def strata(self, rows: pd.DataFrame) -> "pd.Series[str]":
        """A clip's rarest tag, so that rare tags are spread first."""
        tags = self.labels_in(rows)
        truth = multi_hot(rows["label"], tags)
        order = np.argsort(truth.sum(axis=0), kind="stable")
        names = pd.array([*(tags[at] for at in order), "(no tag)"], "string[pyarrow]")
        return pd.Series(
            names[np.column_stack([truth[:, order], np.ones(len(rows), bool)]).argmax(axis=1)], rows.index
        )

    def targets(self, rows: pd.DataFrame) -> Array:
        return multi_hot(rows["label"], self.labels_in(rows)).astype(np.int8)

    def unlearnable(
        self, targets: Array, folds: Sequence[tuple[Array, Array]], place: Place
    ) -> list[Finding]:
        unseen = sum(int(targets[test][:, ~targets[train].any(axis=0)].sum()) for train, test in folds)
        message = (
            f"{counted(unseen, 'true tag')} cannot be found, as no training row of their fold has that tag."
        )
        return (
            [Finding("class-not-in-training", "warning", message, "Add those tags from more groups.", place)]
            if unseen
            else []
        )

    def outputs(self, fitted: Any, features: Any, labels: Sequence[str]) -> dict[str, Array]:
        decided = np.asarray(fitted.predict(features)) > 0
        if decided.shape[1:] != (len(labels),):
            raise InputError(
                f"The model gives the shape {decided.shape} for {counted(len(labels), 'tag')}. "
                "Return a data frame with a score_<tag> column for each."
            )
        columns = {"prediction": cells_of(decided, labels)}
        if (scores := _tag_scores(fitted, features)) is not None:
            columns |= {SCORE_PREFIX + tag: column for tag, column in zip(labels, scores.T, strict=True)}
        return columns

    def indicators(self, rows: pd.DataFrame) -> pd.DataFrame:
        return pd.DataFrame(self.targets(rows), columns=self.labels_in(rows), dtype=np.float32)

    def guessed(self, means: pd.DataFrame, usual: Array) -> dict[str, Any]:
        scores = {SCORE_PREFIX + tag: means[tag].to_numpy() for tag in means.columns}
        return {"prediction": cells_of(means.to_numpy() >= 0.5, means.columns.tolist()), **scores}

    def credit(self, fitted: Any, features: Array, targets: Array) -> Array:
        """The share of the tags that are decided rightly."""
        return np.asarray((np.asarray(fitted.predict(features)) == targets).mean(axis=1))

    def voted(self, rows: pd.DataFrame, units: Array) -> dict[str, Array]:
        """The scores are averaged, and a tag is given if half of the clips or more have it."""
        tags, scores = tags_in(rows["prediction"]), rows[score_columns(rows.columns)].groupby(units).mean()
        shares = pd.DataFrame(multi_hot(rows["prediction"], tags)).groupby(units).mean().to_numpy()
        return {
            "prediction": cells_of(shares >= 0.5, tags),
            **{name: scores[name].to_numpy() for name in scores.columns},
        }


def _tag_scores(fitted: Any, features: Any) -> Array | None:
    """Scikit-learn's forests and neighbours give a list, with a pair of columns for each tag that they have seen."""
    if (scored := class_scores(fitted, features)) is None:
        return None
    if isinstance(scored[0], list):
        return np.column_stack([each[:, -1] * (each.shape[1] > 1) for each in scored[0]])
    return scored[0]
