"""What the user asked for. Whatever is left as None is worked out."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from voxeval.errors import InputError, option, unknown
from voxeval.metrics.metric import Metric

CHOICES = {
    "takes": (
        "labels",
        "one-hot",
        "scores",
        "logits",
        "score-rows",
        "logit-rows",
        "batches",
        "matrix",
        "ratings",
    ),
    "order": ("truth-first", "prediction-first"),
    "container": ("numpy", "list", "torch", "pandas"),
    "labels": ("from-zero", "from-one", "signs", "booleans", "floats", "text"),
}
MOST_CLASSES = 100


@dataclass(frozen=True)
class AuditRequest:
    as_metric: str | None = None
    beta: float | None = None
    takes: str | None = None
    order: str | None = None
    container: str | None = None
    labels: str | None = None
    classes: int | None = None
    scores_of: int | None = None
    output: str | None = None
    arguments: Mapping[str, object] = field(default_factory=dict)
    own: Metric | None = None  # what ``as_metric`` stands for, if the user registered it

    def __post_init__(self) -> None:
        for name, choices in CHOICES.items():
            if (value := getattr(self, name)) not in (None, *choices):
                raise InputError(unknown(f"value of {option(name)} called", value, choices))
        if self.scores_of not in (None, 0, 1):
            raise InputError(f"{option('scores_of')} is {self.scores_of}. Give the class 0 or 1.")
        if self.classes is not None and not 2 <= self.classes <= MOST_CLASSES:
            raise InputError(
                f"{option('classes')} is {self.classes}. Give a number from 2 to {MOST_CLASSES}."
            )
        if self.beta is not None and not 0 < self.beta < float("inf"):
            raise InputError(
                f"{option('beta')} is {self.beta}. Give a number above 0: 1 for F1, 2 to favour recall."
            )
