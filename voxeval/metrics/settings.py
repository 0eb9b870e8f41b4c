"""How a metric is written: its other names, and the settings that may follow in brackets."""

import math
import re
from collections.abc import Callable, Collection
from numbers import Real

from voxeval.errors import InputError, refuse_unknown

ALIASES = {
    "eer": "equal_error_rate",
    "uar": "unweighted_average_recall",
    "balanced_accuracy": "unweighted_average_recall",
}
_COST = (lambda value: 0 < value < math.inf, "a number above 0")
_RATE = (lambda value: 0 <= value <= 1, "a share from 0 to 1, such as 0.01")
_OVERLAP = (lambda value: 0 < value <= 1, "a share above 0 and up to 1, such as 0.5")
_WEIGHT = (lambda value: 0 <= value < math.inf, "a number of 0 or more")
_ALLOWED: dict[str, tuple[Callable[[float], bool], str]] = {
    "p_target": (lambda value: 0 < value < 1, "a share above 0 and below 1, such as 0.05"),
    "c_miss": _COST,
    "c_fa": _COST,
    "false_alarm_rate": _RATE,
    "miss_rate": _RATE,
    "max_false_alarm_rate": (lambda value: 0 < value <= 1, "a share above 0 and up to 1, such as 0.1"),
    "bins": (lambda value: 1 <= value <= 1000 and value % 1 == 0, "a whole number from 1 to 1,000"),
    "k": (lambda value: 1 <= value < 2**31 and value % 1 == 0, "a whole number of 1 or more"),
    "collar": (lambda value: 0 <= value <= 3600, "seconds from 0 to 3,600, such as 0.2"),
    "offset_share": (lambda value: value >= 0, "a share of 0 or more, such as 0.2, or inf to ignore offsets"),
    "segment": (lambda value: 0.001 <= value <= 1e7, "seconds from 0.001 on, such as 1"),
    "dtc": _OVERLAP,
    "gtc": _OVERLAP,
    "cttc": _OVERLAP,
    "alpha_ct": _WEIGHT,
    "alpha_st": _WEIGHT,
    "max_false_alarms": _COST,
}


def check_settings(**settings: float) -> None:
    for name, value in settings.items():
        is_allowed, remedy = _ALLOWED[name]
        if isinstance(value, bool) or not (isinstance(value, Real) and is_allowed(value)):
            raise InputError(f"{name} is {value!r}. Use {remedy}.")


def base_name(text: str) -> str:
    """Return a metric's name without its settings.

    >>> base_name("top_k_accuracy(k=5)")
    'top_k_accuracy'
    """
    return text.partition("(")[0].strip()


def read_settings(text: str, known: Collection[str]) -> dict[str, float]:
    """Return the settings in the brackets after a name.

    >>> read_settings("min_dcf(p_target=0.95, c_fa=10)", ["p_target", "c_miss", "c_fa"])
    {'p_target': 0.95, 'c_fa': 10}
    """
    if not (brackets := re.fullmatch(r"[^()]*\(([^()]*)\)\s*", text)):
        raise InputError(
            f"{text}: the settings need one pair of brackets, at the end. Write name(key=value)."
        )
    settings: dict[str, float] = {}
    for part in filter(str.strip, brackets[1].split(",")):
        name, equals, value = map(str.strip, part.partition("="))
        if not known:
            raise InputError(f"{text}: {base_name(text)} has no settings. Leave the brackets out.")
        if not equals:
            raise InputError(f"{text}: {name!r} is not key=value. The keys are {', '.join(known)}.")
        refuse_unknown("setting", [name], known, text)
        if name in settings:
            raise InputError(f"{text}: {name} is given twice. Keep one.")
        try:
            number = float(value)
        except ValueError:
            raise InputError(f"{text}: {name} is {value!r}. Use {_ALLOWED[name][1]}.") from None
        settings[name] = int(number) if abs(number) < 2**53 and number.is_integer() else number
    return settings
