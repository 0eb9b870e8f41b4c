"""Read columns out of file names with patterns such as ``{label}_{speaker}_{take}``."""

import re

from voxeval.errors import InputError

_TOKEN = re.compile(r"(\{[^{}]*\}|\*)")
_MAX_FIELDS = 12


class NamePattern:
    """``{name}`` captures a column and ``*`` skips text; neither crosses a ``/``.

    The pattern covers the file's name, with or without its ending, and one folder for each ``/``.

    >>> NamePattern("{label}/{speaker}-*").columns("corpus/yes/ann-3.wav")
    {'label': 'yes', 'speaker': 'ann'}
    """

    def __init__(self, text: str) -> None:
        self.text = text.replace("\\", "/").removeprefix("./")
        self._first_level = -1 - self.text.count("/")
        self._parts = _TOKEN.split(self.text)
        literals, fields = self._parts[::2], self._parts[1::2]
        self._names = list(dict.fromkeys(field[1:-1] for field in fields if field not in ("*", "{}")))
        if not self._names or any("{" in literal or "}" in literal for literal in literals):
            raise self._invalid("it needs one or more names in braces, as in '{label}_{speaker}_{take}'")
        if not all(name.isidentifier() and name != "path" for name in self._names):
            raise self._invalid("a name in braces must be one word, other than 'path'")
        if not all(literals[1:-1]) or len(fields) > _MAX_FIELDS:
            raise self._invalid(
                f"it may have at most {_MAX_FIELDS} fields, with a separator between each two"
            )
        self._shortest, self._longest = self._compile("?"), self._compile("")
        self._by_folder: dict[str, dict[str, str] | None] = {}

    def _invalid(self, reason: str) -> InputError:
        return InputError(f"The pattern {self.text!r} cannot be used: {reason}.")

    def _compile(self, laziness: str) -> re.Pattern[str]:
        pieces, seen = [], set()
        for position, part in enumerate(self._parts):
            name = part[1:-1]
            if position % 2 == 0:
                pieces.append(re.escape(part))
            elif not name:
                pieces.append("[^/]*?")
            else:
                pieces.append(f"(?P={name})" if name in seen else f"(?P<{name}>[^/]+{laziness})")
                seen.add(name)
        return re.compile("".join(pieces))

    def columns(self, path: str) -> dict[str, str] | None:
        """Return what the path encodes, or None if it does not fit."""
        if not self.text.endswith("/*"):
            return self._of_path(path)
        if (folder := path.rpartition("/")[0]) not in self._by_folder:  # its clips all give the same
            self._by_folder[folder] = self._of_path(path)
        return self._by_folder[folder]

    def _of_path(self, path: str) -> dict[str, str] | None:
        tail = "/".join(path.split("/")[self._first_level :])
        stem, dot, ending = tail.rpartition(".")
        has_ending = stem and ending and "/" not in ending and not stem.endswith("/")
        for name in (stem, stem + dot + ending.lower(), tail) if has_ending else (tail,):
            if (match := self._shortest.fullmatch(name)) is None:
                continue
            other = None if "*" in self.text else self._longest.fullmatch(name)
            if other is not None and other.groupdict() != match.groupdict():
                raise InputError(
                    f"{path} fits the pattern {self.text!r} in two ways: {match.groupdict()} and "
                    f"{other.groupdict()}. Add a field for each part of the name, end with a * for the rest, "
                    "or list the clips in a table."
                )
            return match.groupdict()
        return None
