"""ARFF, as Weka and openSMILE write it. SciPy's reader refuses the text attributes that openSMILE uses."""

import csv
import re
from pathlib import Path

import pandas as pd

from voxeval.errors import InputError

_ATTRIBUTE = re.compile(r"""(?i)@attribute\s+(?:'([^']*)'|"([^"]*)"|([^\s{]+))""")


def is_arff(lines: list[str]) -> bool:
    first = next((line for line in map(str.strip, lines) if line and line[0] != "%"), "")
    return first.lower().startswith(("@relation", "@attribute"))


def read_arff(file: Path, text: str) -> pd.DataFrame:
    names, rows = [], {}
    for number, line in enumerate(map(str.strip, text.splitlines()), 1):
        if attribute := _ATTRIBUTE.match(line):
            names.append("".join(attribute.groups("")))
        elif line and line[0] not in "%@":
            quote = '"' if re.search(r'(^|,)\s*"', line) else "'"
            rows[number] = next(csv.reader([line], quotechar=quote, escapechar="\\", skipinitialspace=True))
            if line[0] == "{" or len(rows[number]) != len(names):
                raise InputError(
                    f"{file}, line {number}: this row does not have one value for each of the {len(names):,} "
                    "attributes. Repair it or, if it is sparse ARFF, save it in the plain form."
                )
    frame = pd.DataFrame(list(rows.values()), list(rows), names, dtype=object)
    # A "?" is a missing value, which openSMILE writes as the class of every clip.
    return frame.loc[:, (frame != "?").any()] if rows else frame
