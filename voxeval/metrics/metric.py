"""What every metric declares, be it ours or a team's own."""

import math
from collections.abc import Callable
from dataclasses import KW_ONLY, dataclass, field, replace
from functools import partial
from typing import Any, Literal, TypeAlias, get_args

from voxeval.errors import InputError, refuse_unknown, shortened
from voxeval.importing import failing_as, parameters_of
from voxeval.metrics.inputs import Array
from voxeval.metrics.kinds import Formula, TagFormula
from voxeval.metrics.labels import Label
from voxeval.metrics.scores import Scored

Takes: TypeAlias = Literal["predictions", "scores", "all_scores"]
SHARE, SIGNED_SHARE = (0.0, 1.0), (-1.0, 1.0)
NOT_NEGATIVE, UNBOUNDED = (0.0, math.inf), (-math.inf, math.inf)
_ROUNDING = 1e-9


@dataclass(frozen=True, eq=False)
class Metric:
    """A function, with what it takes, which way is better and its bounds. Pass it wherever a metric is named.

    Parameters
    ----------
    function : callable
        Takes arrays of the truth and of a model's outputs, and returns a number.
    takes : {"predictions", "scores", "all_scores"}
        ``"predictions"`` are labels, ratings, or rows with a 0 or a 1 for each tag. With ``"scores"``, the
        function gets whether each row is of one class, and that class's scores; several classes or tags
        are scored one by one, and averaged. With ``"all_scores"``, it gets the position of each row's true
        class, or its row of tags, and a column of scores for each. Two classes come as with ``"scores"``.
    higher_is_better : bool
        Decides which model wins a comparison, and which way a regression lies.
    bounds : (float, float), optional
        The least and the greatest value, either of which may be infinite. The interval keeps within them,
        and a value outside is an error.
    name : str, optional
        Its name in results; by default, the function's.

    Examples
    --------
    >>> import numpy as np
    >>> from voxeval import stats
    >>> def near(true, predicted):
    ...     return np.mean(abs(true - predicted) <= 1)
    >>> metric = Metric(near, takes="predictions", higher_is_better=True, bounds=(0, 1))
    >>> stats.interval([1, 2, 3, 4], [1, 3, 5, 4], metric=metric).value
    0.75
    """

    function: Callable[..., Any]
    _: KW_ONLY
    takes: Takes
    higher_is_better: bool
    bounds: tuple[float, float] = UNBOUNDED
    name: str = ""

    # The rest is voxeval's own. A built-in metric has a formula, and may have another for tags.
    formula: Formula | None = field(default=None, repr=False)
    tag_formula: TagFormula | None = field(default=None, repr=False)
    pos_label: Label | None = field(default=None, repr=False)  # bound by a partial
    # For a bare function, these two are only the manual's defaults, which are checked before they are relied on.
    is_input_assumed: bool = field(default=False, repr=False)
    is_direction_assumed: bool = field(default=False, repr=False)
    # Results are cached by this, since a name need not be unique, and a lambda would keep them from being pickled.
    key: object = field(default_factory=object, init=False, repr=False)

    def __post_init__(self) -> None:
        if not callable(self.function):
            raise InputError(f"A Metric takes a function, not {self.function!r}. Pass the function itself.")
        refuse_unknown("kind of input", [self.takes], get_args(Takes), "takes")
        if len(self.bounds) != 2 or not self.bounds[0] < self.bounds[1]:
            raise InputError(f"bounds is {self.bounds}. Give the least and the greatest value, as in (0, 1).")
        object.__setattr__(self, "bounds", tuple(map(float, self.bounds)))
        object.__setattr__(self, "name", self.name or name_of(self.function))

    def __str__(self) -> str:
        return self.name

    @property
    def is_signed(self) -> bool:
        """Whether it is best at 0, as a bias is, so that neither direction is better."""
        return getattr(self.formula, "is_signed", False)

    @property
    def needs_scores(self) -> bool:
        return self.takes != "predictions"

    def value_of(self, truth: Array, outputs: Array) -> float:
        """Call the function, and check what it returns."""
        with failing_as(self.name, "metric"):
            returned = self.function(truth, outputs)
        try:
            value = float(returned)
        except (TypeError, ValueError):
            raise InputError(f"{self} returned a {type(returned).__name__}. Return one number.") from None
        if value < self.bounds[0] - _ROUNDING or value > self.bounds[1] + _ROUNDING:
            raise InputError(f"{self} gave {value:g}, outside {self.bounds}. Give it its own bounds.")
        return value

    def of_class(self, label: Label) -> "Metric":
        """Tell the function which class is the positive one, if it has a ``pos_label`` that is still open."""
        if "pos_label" in getattr(self.function, "keywords", ()) or "pos_label" not in parameters_of(
            self.function
        ):
            return self
        return replace(self, function=partial(self.function, pos_label=label))

    def value_of_class(self, binary: Scored) -> float:
        """Call it on one class's scores. It is undefined without both positives and negatives."""
        return self.value_of(binary.truth, binary.scores) if 0 < binary.truth.mean() < 1 else math.nan


def name_of(function: Callable[..., Any]) -> str:
    """Name a function for a reader.

    >>> name_of(lambda: 0), name_of(partial(round, ndigits=2))
    ('lambda', 'round(ndigits=2)')
    """
    if isinstance(function, partial):
        settings = ", ".join(
            f"{key}={shortened(repr(value), 30)}" for key, value in function.keywords.items()
        )
        return f"{name_of(function.func)}({settings})".removesuffix("()")
    return str(getattr(function, "__name__", type(function).__name__)).strip("<>")
