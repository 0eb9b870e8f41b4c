"""A reported figure, and the true values that could have been printed so."""

import re
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from voxeval.errors import InputError
from voxeval.metrics.registry import REGISTRY
from voxeval.metrics.resolving import as_metric, names_a_module

_SLACK = 1e-12
_ALIASES = {
    "acc": "accuracy",
    "auc": "roc_auc",
    "auroc": "roc_auc",
    "balanced_accuracy": "unweighted_average_recall",
    "uar": "unweighted_average_recall",
    "eer": "equal_error_rate",
    "f1_score": "f1",
    "ccc": "concordance",
    "mae": "mean_absolute_error",
    "map": "mean_average_precision",
    "mindcf": "min_dcf",
    "actdcf": "act_dcf",
    "mse": "mean_squared_error",
    "rmse": "root_mean_squared_error",
    "kappa": "cohen_kappa",
    "mcc": "matthews_correlation",
    "sensitivity": "recall",
}


class Claim(NamedTuple):
    """A reported figure.

    Attributes
    ----------
    metric : str
        Its registered name.
    text : str
        The figure as it was printed.
    value : float
        The figure, with a percentage as a fraction.
    step : float
        The worth of the last digit that was printed.
    """

    metric: str
    text: str
    value: float
    step: float

    def __str__(self) -> str:
        return f"{self.metric} {self.text}"

    def window(self, *, cut: bool = False) -> tuple[float, float]:
        """Return the values that round to the figure or, with ``cut``, that round or are cut off to it."""
        half, whole = self.step / 2 + _SLACK, self.step - _SLACK
        below = whole if cut and self.value < 0 else half
        above = whole if cut and self.value >= 0 else half
        return self.value - below, self.value + above

    def fits(self, value: Any, *, cut: bool = False) -> Any:
        low, high = self.window(cut=cut)
        return (low <= value) & (value <= high)


def read_claims(claims: Mapping[str, str | float] | Sequence[str]) -> list[Claim]:
    """Read ``recall=0.78`` or ``accuracy=91.1%``. Give figures as text to keep a trailing zero."""
    pairs = claims.items() if isinstance(claims, Mapping) else map(_name_and_figure, claims)
    read = [_claim(name, str(text).strip()) for name, text in pairs]
    if not read:
        raise InputError("There is no figure to check. Give them as in: accuracy=0.91 recall=0.78")
    return read


def _name_and_figure(claim: str) -> tuple[str, str]:
    """A metric's settings have equals signs of their own."""
    name, equals, figure = claim.rpartition("=")
    return (name, figure) if equals and ")" not in figure else (claim, "")


def _registered_name(name: str) -> str:
    if names_a_module(name) or name in REGISTRY:
        return name
    name, bracket, settings = name.partition("(")
    name = re.sub(r"[ -]", "_", name.strip().lower())
    name = re.sub(r"^(macro|micro|weighted)_(.+)", r"\2_\1", name)
    return _ALIASES.get(name, name) + bracket + settings


def _claim(name: str, text: str) -> Claim:
    metric = _registered_name(name.strip())
    least, most = as_metric(metric).bounds
    if not (match := re.fullmatch(r"(-?(?=[.,]?\d)\d{0,9})(?:[.,](\d{1,17}))? ?(%?)", text)):
        raise InputError(
            f"{name}={text} has no figure. Write it as it was reported, as in {name}=0.91 or {name}=91.1%."
        )
    whole, decimals, percent = match.groups("")
    value, step = float(f"{whole}.{decimals}0"), 10.0 ** -len(decimals)
    if percent or (most == 1 and 1 < value <= 100):
        value, step = value / 100, step / 100
    elif not decimals and value <= 1:
        step = 0.01  # a bare 1 or 0 is reported as exact, not as anything from a half up
    if not least <= value <= most:
        raise InputError(
            f"{name} lies between {least:g} and {most:g}, so it cannot be {text}. Check the figure."
        )
    return Claim(metric, text, value, step)
