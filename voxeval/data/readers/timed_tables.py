"""A folder with a table of times for each recording, such as DCASE's score files or BirdNET's results."""

import re
from collections import defaultdict
from collections.abc import Collection, Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd

from voxeval.columns.usual_names import edge_columns, usual_column
from voxeval.data.readers.annotations import recording_of
from voxeval.data.readers.files import read_file
from voxeval.data.readers.frames import check_size
from voxeval.data.table import Table
from voxeval.errors import InputError
from voxeval.storage import short_path

_ENDINGS = (".tsv", ".csv", ".txt")


def read_timed_tables(
    root: Path, names: Sequence[str], expected: Collection[str], separator: str | None
) -> Table | None:
    """Return None if none of the named files is such a table."""
    by_header: dict[bytes, dict[str, bytes]] = defaultdict(dict)
    for name in (
        name for name in names if name.lower().endswith(_ENDINGS) and not Path(name).name.startswith(".")
    ):
        with (root / name).open("rb") as stream:
            header = stream.readline(1 << 20).rstrip(b"\r\n")
            if (
                header in by_header
                or len(edge_columns(re.split("[\t,;]", header.decode(errors="replace")))) > 1
            ):
                check_size(root / name, (root / name).stat().st_size)
                by_header[header][name] = stream.read().removesuffix(b"\n") + b"\n"
    parts, first_rows, n_lines = [], dict[int, str](), 0
    for header, bodies in by_header.items():
        rows = _read_together(root, header, bodies, expected, separator)
        firsts = np.cumsum([0, *(body.count(b"\n") for body in bodies.values())])
        if not usual_column(rows.columns, "path"):
            recordings = pd.array(list(map(recording_of, bodies)), "string[pyarrow]")
            rows["path"] = recordings[firsts.searchsorted(rows.index - 2, "right") - 1]
        parts.append(rows.set_axis(rows.index + n_lines))
        first_rows |= {int(n_lines + first + 2): name for first, name in zip(firsts, bodies, strict=False)}
        n_lines += int(firsts[-1])
    if not parts:
        return None
    files = [name for bodies in by_header.values() for name in bodies]
    table = Table(
        pd.concat(parts), "clips", short_path(root), root, read_from=tuple(root / name for name in files)
    )
    has_own_names = any(
        usual_column(re.split("[\t,;]", header.decode(errors="replace")), "path") for header in by_header
    )
    return replace(
        table, first_rows=first_rows, annotated=() if has_own_names else tuple(map(recording_of, files))
    )


def _read_together(
    root: Path, header: bytes, bodies: dict[str, bytes], expected: Collection[str], separator: str | None
) -> pd.DataFrame:
    """Reading a thousand small files as one is many times as fast. A fault is then looked for in each by itself."""
    files = [root / name for name in bodies]
    try:
        return read_file(files[0], expected, (), separator, b"".join([header, b"\n", *bodies.values()])).rows
    except InputError:
        for file in files:
            read_file(file, expected, (), separator)
        raise
