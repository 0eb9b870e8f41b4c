"""The one error that voxeval raises for unusable input, and helpers to word it."""

import os
import re
import shlex
from collections.abc import Collection, Iterable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from importlib import import_module
from threading import Event
from typing import Any

_IN_A_GATE = ContextVar("in a gate", default=False)
_COMMAND = Event()
# The flags that are not their keywords with dashes.
_FLAGS = {
    "models": "--model",
    "metrics": "--metric",
    "slices": "--slice",
    "cues": "--cue",
    "conditions": "--condition",
    "as_metric": "--as",
    "arguments": "--arg",
}


class InputError(ValueError):
    """The input cannot be used. The message names the place and the remedy."""


class UndefinedMetricWarning(UserWarning):
    """A metric was 0/0, and a conventional value stands in for it."""


class SlowModelWarning(UserWarning):
    """A model will take very long on so many rows."""


def listing(items: Iterable[object], limit: int = 6) -> str:
    """Join the first few items, and count the rest.

    >>> listing("abcde", limit=3)
    'a, b, c and 2 more'
    """
    words = list(items)
    rest = f" and {len(words) - limit:,} more" if len(words) > limit else ""
    return ", ".join(shortened(str(word), 300) for word in words[:limit]) + rest


def shortened(text: str, limit: int = 80) -> str:
    """Cut the middle out of a long cell or path.

    >>> shortened("abcdefghijklmnop", 9)
    'abc...nop'
    """
    kept = (limit - 3) // 2
    return text if len(text) <= limit else f"{text[:kept]}...{text[-kept:]}"


def counted(number: int, noun: str, plural: str | None = None) -> str:
    """Write a number with its noun.

    >>> counted(1, "clip"), counted(1440, "clip")
    ('1 clip', '1,440 clips')
    """
    return f"{number:,} {noun if number == 1 else plural or noun + 's'}"


def unknown(kind: str, name: object, known: Iterable[object]) -> str:
    """Say that a name is not known, and suggest the nearest one.

    >>> unknown("model", "knnn", ["knn", "svc-rbf"])
    "There is no model 'knnn'. Did you mean 'knn'? Choose from: knn, svc-rbf."
    """
    from difflib import get_close_matches

    choices = {str(choice).casefold(): str(choice) for choice in known}
    nearest = get_close_matches(str(name).casefold(), choices, n=1)
    guess = f" Did you mean {shortened(choices[nearest[0]])!r}?" if nearest else ""
    return (
        f"There is no {kind} {name!r}.{guess} Choose from: {listing(map(shortened, choices.values()), 12)}."
    )


def how_to_accept(code: str) -> str:
    """Write the option that accepts a finding.

    >>> how_to_accept("shortcut:level")
    'accept="shortcut:level=YOUR REASON"'
    """
    return (
        f'accept = {{ "{code}" = "YOUR REASON" }}' if in_a_gate() else option("accept", f"{code}=YOUR REASON")
    )


def option(name: str, value: str = "") -> str:
    """Write an option as the user gives it: as a keyword, as a flag of a command, or as a key of a gate.

    >>> option("audio_dir"), option("layout", "esc")
    ("the keyword 'audio_dir'", 'layout="esc"')
    >>> with options_as_flags():
    ...     option("audio_dir"), option("layout", "esc")
    ('--audio-dir', '--layout esc')
    """
    if in_a_gate():
        return f'{name} = "{value}"' if value else f"the key '{name}'"
    if _COMMAND.is_set():
        return f"{flag(name)} {shlex.quote(value) if value else ''}".strip()
    return f'{name}="{value}"' if value else f"the keyword '{name}'"


def flag(name: str) -> str:
    return _FLAGS.get(name, f"--{name.replace('_', '-')}")


def in_a_gate() -> bool:
    return _IN_A_GATE.get()


@contextmanager
def options_as_keys() -> Iterator[None]:
    token = _IN_A_GATE.set(True)
    try:
        yield
    finally:
        _IN_A_GATE.reset(token)


@contextmanager
def options_as_flags() -> Iterator[None]:
    """It holds for all threads, as a command has the process to itself."""
    was_set = _COMMAND.is_set()
    _COMMAND.set()
    try:
        yield
    finally:
        if not was_set:
            _COMMAND.clear()


def printable(value: object) -> str:
    """Spell control characters out, so that a label cannot steer the terminal."""
    return "".join(each if each.isprintable() or each == "\n" else ascii(each)[1:-1] for each in str(value))


def markdown_text(text: str) -> str:
    """Keep users' text from being read as markup, a link or a mention."""
    markup = r"[\\`*_\[\]<>|$~&@#!]|:(?! )|(?<=www)\."
    return re.sub(markup, lambda sign: f"\\{sign[0]}", " ".join(printable(text).split()))


def require(module: str, extra: str, purpose: str) -> Any:
    """Import an optional library, or say which extra brings it."""
    try:
        return import_module(module)
    except ImportError:
        raise InputError(
            f"{purpose} needs {module}. Install the '{extra}' extra: pip install '.[{extra}]'"
        ) from None


def refuse_unknown(kind: str, names: Iterable[object], known: Collection[object], place: object = "") -> None:
    """Raise for the first name that is not known."""
    for name in names:
        if name not in known:
            raise InputError(f"{place}: {unknown(kind, name, known)}".removeprefix(": "))


def check_registration(name: str, function: object, files: dict[str, str]) -> None:
    """Refuse a name that another file has registered, as two teams' conftest.py might. ``files`` remembers them."""
    file = getattr(getattr(function, "__code__", None), "co_filename", "")
    if os.path.isfile(file) and files.setdefault(name, file) != file:
        raise InputError(
            f"{name} is already registered, by {files[name]}. Give the one in {file} another name."
        )
