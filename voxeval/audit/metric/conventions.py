"""A calling convention: how a case becomes the arguments of one function."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from importlib import import_module
from typing import Any, cast

import numpy as np

from voxeval.audit.metric.cases import Case, Tagged
from voxeval.audit.metric.references import margins
from voxeval.metrics import formulas
from voxeval.metrics.inputs import Array

_BATCH = 5
_FORMS = {
    "labels": "labels",
    "one-hot": "one-hot rows",
    "scores": "probabilities of class {}",
    "logits": "logits of class {}",
    "score-rows": "rows of probabilities",
    "logit-rows": "rows of logits",
    "batches": "batches of labels",
    "multi-hot": "multi-hot rows",
    "ratings": "ratings",
}
_WHOLES = {
    "matrix": "a confusion matrix",
    "pairs": "pairs of labels",
    "batches": "batches, each a pair of label arrays",
    "labels": "the true labels",
}


@dataclass(frozen=True)
class Convention:
    """``roles`` says what each parameter gets. ``takes`` is the form of the predictions, or of all the data."""

    roles: Mapping[str, str]
    constants: Mapping[str, object] = field(default_factory=dict)
    takes: str = "labels"
    truth: str = "labels"
    order: str = "truth-first"
    container: str = "numpy"
    labels: str = "from-zero"
    columns: tuple[str, ...] = ()
    scores_of: int = 1

    @property
    def takes_rows(self) -> bool:
        return "first" in self.roles.values()

    @property
    def takes_classes(self) -> bool:
        """Whether the function can know of a class that no row has."""
        if {"class_count", "class_list"} & set(self.roles.values()):
            return True
        return self.takes in ("matrix", "class-figures", "one-hot", "score-rows", "logit-rows")

    def arguments(self, case: Case) -> dict[str, Any]:
        return {**self.constants, **{name: self._value(role, case) for name, role in self.roles.items()}}

    def describe(self) -> dict[str, str]:
        """Say what each parameter gets."""
        said = {name: self._describe(role) for name, role in self.roles.items()}
        return said | {name: repr(value) for name, value in self.constants.items()}

    def _is_truth(self, role: str) -> bool:
        return (role == "first") == (self.order == "truth-first")

    def _describe(self, role: str) -> str:
        container = self.container + ("" if self.labels == "from-zero" else f", {self.labels}")
        if role in ("first", "second"):
            side, form = ("truth", self.truth) if self._is_truth(role) else ("predictions", self.takes)
            column = " in a column" if side in self.columns else ""
            return f"the {side}, as {_FORMS[form].format(self.scores_of)}{column} ({container})"
        if role == "whole":
            rows = "true" if self.order == "truth-first" else "predicted"
            orientation = f" whose rows are {rows}" if self.takes == "matrix" else ""
            return f"{_WHOLES[self.takes]}{orientation} ({container})"
        settings = {
            "class_count": "the number of classes",
            "class_list": "the list of classes",
            "positive": "the positive class",
            "row_count": "the number of rows",
            "positive_scores": f"the scores of class 1 ({container})",
            "negative_scores": f"the scores of class 0 ({container})",
        }
        return settings.get(role) or f"{role} of {'class 1' if self.takes == 'figures' else 'each class'}"

    def _value(self, role: str, case: Case) -> Any:
        match role:
            case "first" | "second":
                return self._side(case, self._is_truth(role))
            case "whole":
                return self._whole(case)
            case "positive_scores" | "negative_scores":
                return self._in_container(self._scores(case)[case.truth == (role == "positive_scores")])
            case "row_count":
                return len(case)
            case "class_count":
                return case.classes
            case "class_list":
                return self._names(case.classes).tolist()
            case "positive":
                return self._names(case.classes).tolist()[1]
        counts = case.counts
        if hasattr(counts, role):
            figures = getattr(counts, role)
        else:
            figures = formulas.averaged(getattr(formulas, role), counts, None, 1, 0.0)
        return figures[1].item() if self.takes == "figures" else self._in_container(figures)

    def _names(self, classes: int) -> Array:
        codes = np.arange(classes)
        styles: dict[str, Array] = {
            "from-one": codes + 1,
            "spaced": 3 * codes + 2,
            "reversed": codes[::-1],
            "signs": 2 * codes - 1,
            "booleans": codes > 0,
            "floats": codes.astype(float),
            "bytes": codes.astype(np.uint8),
            "text": np.array([f"class{code:02}" for code in codes]),
        }
        return styles.get(self.labels, codes)

    def _side(self, case: Case, is_truth: bool) -> Any:
        values, form = (case.truth, self.truth) if is_truth else (case.output, self.takes)
        if form in ("labels", "batches"):
            values = self._names(case.classes)[values]
        elif form == "one-hot":
            values = np.eye(case.classes, dtype=float if self.labels == "floats" else int)[values]
        elif form == "multi-hot":
            values = cast(Tagged, case).tags.astype(float if self.labels == "floats" else int)
        elif form != "ratings":
            values = self._scores(case)
        if ("truth" if is_truth else "predictions") in self.columns:
            values = values[:, None]
        return self._in_batches(values) if form == "batches" else self._in_container(values)

    def _scores(self, case: Case) -> Array:
        values = _probabilities(case)
        if values.ndim == 1 and self.takes.endswith("rows"):
            values = np.column_stack([1 - values, values])
        elif values.ndim == 1 and self.scores_of == 0:
            values = 1 - values
        if self.takes.startswith("logit"):
            values = margins(values) + (values.ndim - 1)  # shifted, so that rows hold both signs
        return values

    def _whole(self, case: Case) -> Any:
        if self.takes == "labels":
            return self._side(case, True)
        if self.takes == "matrix":
            matrix = case.matrix if self.order == "truth-first" else case.matrix.T
            return self._in_container(matrix.astype(float) if self.labels == "floats" else matrix)
        sides = case.truth, case.output
        first, second = sides if self.order == "truth-first" else sides[::-1]
        if self.takes == "pairs":
            return list(zip(first.tolist(), second.tolist(), strict=True))
        return list(zip(self._in_batches(first), self._in_batches(second), strict=True))

    def _in_batches(self, values: Array) -> list[Any]:
        return [self._in_container(values[start : start + _BATCH]) for start in range(0, len(values), _BATCH)]

    def _in_container(self, values: Array) -> Any:
        if self.container == "list":
            return values.tolist()
        if self.container == "torch":
            tensor = import_module("torch").from_numpy(values.copy())
            return tensor.float() if tensor.is_floating_point() else tensor
        if self.container == "pandas":
            pandas = import_module("pandas")
            return (pandas.Series if values.ndim == 1 else pandas.DataFrame)(values.copy())
        return values.copy()


def _probabilities(case: Case) -> Array:
    """Return the scores, or scores that any usual threshold or an argmax turns into the predicted classes."""
    if case.scored:
        return case.output
    if case.classes == 2:
        return np.where(case.output, 0.8, 0.2)
    rows: Array = 0.2 / case.classes + 0.8 * np.eye(case.classes)[case.output]
    return rows
