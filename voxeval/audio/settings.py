"""Settings as the fields of a dataclass, each with what it may be."""

from dataclasses import field, fields
from typing import Any

from voxeval.errors import InputError

_LIMITS = "limits"


def setting(default: float, least: float, most: float) -> Any:
    """Declare a numeric setting with its range."""
    return field(default=default, metadata={_LIMITS: (least, most)})


def check_fields(settings: Any) -> None:
    for each in fields(settings):
        value = getattr(settings, each.name)
        if each.type is bool and not isinstance(value, bool):
            raise InputError(f"{each.name} is {value!r}. Use true or false, without quotes.")
        if _LIMITS in each.metadata:
            least, most = each.metadata[_LIMITS]
            is_number = isinstance(value, (int, type(each.default))) and not isinstance(value, bool)
            if not (is_number and least <= value <= most):
                raise InputError(f"{each.name} is {value!r}. Use a number from {least:,} to {most:,}.")
