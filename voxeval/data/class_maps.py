"""The names of the classes, by the ids that a model knows them by."""

import json
import os
import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from voxeval.data.options import comma_listed
from voxeval.errors import InputError, option

_ENCODER_LINE = re.compile(r"""['"]?(.*?)['"]? => (\d+)""")  # SpeechBrain's label_encoder.txt
_NUMBERED_LINE = re.compile(r"(\d+)[\t,: ]\s*(.+)|(.+?)[\t,: ]\s*(\d+)")


def names_a_file(given: Any) -> bool:
    return isinstance(given, os.PathLike) or (isinstance(given, str) and "," not in given)


def read_classes(given: Any) -> dict[str, str]:
    """Read a file, names with commas between them, a list of names, or a mapping either way round."""
    if names_a_file(given):
        return _of_file(Path(given))
    return _by_id(comma_listed(given) if isinstance(given, str) else given, option("classes"))


def _of_file(file: Path) -> dict[str, str]:
    try:
        text = file.read_text(encoding="utf-8-sig")
        content = json.loads(text) if text.lstrip()[:1] in ("{", "[") else _of_lines(text)
    except (OSError, ValueError) as error:
        raise InputError(
            f"The class names in {file} cannot be read ({error}). Give JSON, or a name on each line."
        ) from None
    if isinstance(content, dict):
        content = next(
            (
                content[key]
                for key in ("id2label", "label2id", "labels", "classes", "names")
                if key in content
            ),
            content,
        )
    return _by_id(content, str(file))


def _of_lines(text: str) -> list[str] | dict[str, str]:
    lines = [line.strip() for line in text.partition("\n====")[0].splitlines() if line.strip()]
    if encoded := {match[2]: match[1] for line in lines if (match := _ENCODER_LINE.fullmatch(line))}:
        return encoded
    matches = [match for line in lines if (match := _NUMBERED_LINE.fullmatch(line))]
    numbered = {match[1] or match[4]: match[2] or match[3] for match in matches}
    has_each_id = numbered.keys() == {str(number) for number in range(len(matches))}
    return numbered if has_each_id and len(matches) >= max(2, len(lines) - 1) else lines


def _by_id(content: Any, source: str) -> dict[str, str]:
    pairs = list(content.items()) if isinstance(content, Mapping) else list(enumerate(content))
    has_int_values = all(isinstance(key, str) and isinstance(value, int) for key, value in pairs)
    if has_int_values or not all(str(key).isdecimal() for key, _ in pairs):
        pairs = [(number, name) for name, number in pairs]
    names = {str(number): str(name) for number, name in pairs if not isinstance(name, dict | list)}
    if len(set(names.values())) < max(2, len(pairs)) or not all(map(str.isdecimal, names)):
        raise InputError(
            f"{source} does not give two or more classes a name each. Give an id2label map, or a list of names."
        )
    return names
