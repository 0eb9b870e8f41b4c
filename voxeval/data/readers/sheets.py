"""Spreadsheets."""

import zipfile
from collections.abc import Collection
from pathlib import Path

import pandas as pd

from voxeval.columns.reading import Reading
from voxeval.columns.usual_names import KNOWN_NAMES, plain_name
from voxeval.data.readers.frames import check_size, column_names, without_blanks
from voxeval.data.readers.headers import HEADER_WITHIN, header_among
from voxeval.errors import InputError, listing, option


def read_sheet(file: Path, expected: Collection[str]) -> tuple[pd.DataFrame, Reading]:
    with zipfile.ZipFile(file) as archive:
        check_size(file, sum(member.file_size for member in archive.infolist()))
    tables, known = {}, {plain_name(name) for name in expected} | KNOWN_NAMES
    sheets = pd.read_excel(file, None, header=None, dtype=object, na_filter=False, engine="calamine")
    for name, sheet in sheets.items():
        texts = [list(map(str, row)) for row in sheet.to_numpy().tolist()]
        top = [list(map(str.strip, row)) for row in texts[:HEADER_WITHIN]]
        number = header_among(top, expected)
        if number is not None and (
            len(sheets) == 1 or any(plain_name(cell) in known for cell in texts[number])
        ):
            frame = pd.DataFrame(texts, index=pd.RangeIndex(1, len(texts) + 1), dtype="string[pyarrow]")
            frame = frame.iloc[number + 1 :].set_axis(column_names(texts[number]), axis=1)
            tables[name] = without_blanks(frame), Reading(header_row=number + 1)
    if len(tables) != 1:
        found = f"the sheets {listing(tables)} each have" if tables else "no sheet has"
        raise InputError(
            f"{file}: {found} a header such as 'label' or 'path'. Keep one such sheet, or use {option('label')}."
        )
    return next(iter(tables.values()))
