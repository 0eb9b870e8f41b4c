"""Write the manual's tables of finding codes from the catalogue: python docs/theme/code_tables.py"""

import re
from collections.abc import Mapping
from operator import attrgetter
from pathlib import Path

from voxeval import catalogue
from voxeval.catalogue import Code

DOCS = Path(__file__).parents[1]
# A comment such as <!-- codes: inputs.AUDIO --> names a table of the catalogue, whose rows follow it.
TABLE = re.compile(r"(?m)^(<!-- codes: (\S+) -->\n)(?:\n(?:\|.*\n)+)?")


def with_tables(page: str) -> str:
    return TABLE.sub(lambda match: f"{match[1]}\n{table(attrgetter(match[2])(catalogue))}", page)


def table(codes: Mapping[str, Code]) -> str:
    columns = {
        "Code": [f"`{code}`" for code in codes],
        "Severity": [severity(entry) for entry in codes.values()],
        "Gate rule": [f"`{entry.rule}`" if entry.rule else "None" for entry in codes.values()],
        "Meaning": [entry.meaning for entry in codes.values()],
        "Remedy": [entry.remedy or "None is needed." for entry in codes.values()],
    }
    if not any(entry.rule for entry in codes.values()):
        del columns["Gate rule"]
    head, *rows = (f"| {' | '.join(cells)} |\n" for cells in [columns, *zip(*columns.values(), strict=True)])
    return "".join([head, "|---" * len(columns) + "|\n", *rows])


def severity(entry: Code) -> str:
    *others, last = ("note" if each == "info" else each for each in entry.severities)
    words = (f"{', '.join(others)} or {last}" if others else last).capitalize()
    return f"{words}; fails a gate" if entry.fails_gate else words


if __name__ == "__main__":
    for file in DOCS.glob("*.md"):
        old = file.read_text(encoding="utf-8")
        if (new := with_tables(old)) != old:
            file.write_text(new, encoding="utf-8")
