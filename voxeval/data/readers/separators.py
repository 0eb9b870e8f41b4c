"""The sign that stands between the cells of a text file."""

import csv
import re
from collections.abc import Collection, Sequence
from pathlib import Path

from voxeval.columns.usual_names import KNOWN_NAMES, plain_name
from voxeval.data.readers.headers import names_columns
from voxeval.errors import InputError, listing, option, refuse_unknown

SEPARATORS = {"tab": "\t", "comma": ",", "semicolon": ";", "bar": "|", "space": " "}
_SAMPLE_LINES, _SAMPLE_WIDTH = 12, 400


def split_line(line: str, separator: str) -> list[str]:
    if separator == " ":
        return line.split()
    return list(map(str.strip, next(csv.reader([line], delimiter=separator, skipinitialspace=True), [])))


def separator_of(
    file: Path, lines: Sequence[str], expected: Collection[str], columns: Sequence[str], given: str | None
) -> str:
    """``given`` is for every table of a job, so it counts only in those that hold it."""
    if given is not None:
        refuse_unknown("separator", [] if given in SEPARATORS.values() else [given], SEPARATORS)
        if any(SEPARATORS.get(given, given) in line for line in lines):
            return SEPARATORS.get(given, given)
    if len(columns) == 1 or (not columns and _is_one_column(lines, expected)):
        return ","
    signs = _candidates(lines, len(columns), expected)
    if len(signs) < 2:
        return signs[0] if signs else " "
    from clevercsv import Detector  # only where there is a choice, as the import takes a tenth of a second

    sample = "\n".join(line[:_SAMPLE_WIDTH].rstrip("\r\n") for line in lines[:_SAMPLE_LINES])
    dialect = Detector().detect(sample, delimiters=signs)
    if dialect is None or not dialect.delimiter:
        ways = [option("separator", name) for name, sign in SEPARATORS.items() if sign in signs]
        raise InputError(
            f"{file} could be separated by any of {listing(map(repr, signs))}. Say which: {' or '.join(ways)}."
        )
    return dialect.delimiter


def _candidates(lines: Sequence[str], width: int, expected: Collection[str]) -> list[str]:
    """A separator stands in the header too, so a sign that is in fewer lines than another is part of the cells."""
    signs = list(SEPARATORS.values())
    if width:
        signs = [
            sign for sign in signs if any(len(split_line(line, sign)) == width for line in lines)
        ] or signs
    counts = {sign: sum(sign in line for line in lines) for sign in signs if sign != " "}
    most = max(counts.values(), default=0)
    is_common = most > max(1, len(lines) / 3)
    common = [sign for sign, count in counts.items() if count == most and (is_common or sign in lines[0])]
    if _shows_a_header(" ", [line for line in lines if not any(sign in line for sign in common)], expected):
        return [sign for sign in common if sign in lines[0] or _shows_a_header(sign, lines, expected)]
    return common


def _shows_a_header(sign: str, lines: Sequence[str], expected: Collection[str]) -> bool:
    rows = (split_line(line, sign) for line in lines)
    return any(len(row) > 1 and names_columns(row, expected) for row in rows)


def _is_one_column(lines: Sequence[str], expected: Collection[str]) -> bool:
    """A lone name is the header of one column, unless it is a title above another header."""
    name, below = lines[0].strip(), re.split(r"[,;|\s]", "".join(lines[1:2]).strip())
    is_name = not re.search(r"[,;|\t]", name) and plain_name(name) in {
        *KNOWN_NAMES,
        *map(plain_name, expected),
    }
    return is_name and not (len(below) > 1 and names_columns(below, expected))
