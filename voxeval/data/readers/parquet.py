"""Parquet, also as Hugging Face writes it: with the audio inside, and the names of the classes in its metadata."""

import json
from contextlib import suppress
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet
from xxhash import xxh3_128_hexdigest

from voxeval.columns.standard import EMBEDDED_FOLDER, FILE_COLUMN
from voxeval.columns.usual_names import plain_name
from voxeval.data.readers.frames import check_size, numbered
from voxeval.errors import InputError
from voxeval.runtime import Runtime
from voxeval.storage import replacing


def read_parquet(file: Path) -> tuple[pd.DataFrame, dict[str, list[str]]]:
    """Return the rows, with names in place of class ids, and the classes of each such column by its plain name."""
    rows, classes = _rows(file), _class_names(pyarrow.parquet.read_schema(file))
    for column in rows.columns.intersection(list(classes)):
        names = {-1: "-1", **dict(enumerate(classes[column]))}  # -1 marks a withheld label
        if strange := [
            (at, each) for at, each in rows[column].explode().dropna().items() if each not in names
        ]:
            raise InputError(
                f"{file}, row {strange[0][0]}, column {column!r}: the file names no class with the id "
                f"{strange[0][1]!r}. Correct the id, or save the data set again with all its classes."
            )
        cells = [
            [*map(names.get, cell)] if isinstance(cell, np.ndarray) else names.get(cell)
            for cell in rows[column]
        ]
        rows[column] = pd.Series(cells, rows.index, object)
    return rows, {plain_name(column): names for column, names in classes.items()}


def _rows(file: Path) -> pd.DataFrame:
    with pyarrow.parquet.ParquetFile(file) as stored:
        schema = stored.schema_arrow
        check_size(file, 4 * stored.metadata.num_rows * len(schema))
        audio = next((field.name for field in schema if _is_audio(field.type)), None)
        if audio is None:
            check_size(file, file.stat().st_size)
            return numbered(pd.read_parquet(file))
        rows = numbered(stored.read([name for name in schema.names if name != audio]).to_pandas())
        clips = [
            _unpacked(clip)
            for batch in stored.iter_batches(64, columns=[audio])
            for clip in batch[0].to_pylist()
        ]
    paths = {"path": [name for name, _ in clips], FILE_COLUMN: [location for _, location in clips]}
    return rows.rename(columns={"path": "path_original"}).assign(**paths)


def _is_audio(kind: pa.DataType) -> bool:
    return bool(pa.types.is_struct(kind) and {field.name for field in kind} == {"bytes", "path"})


def _unpacked(clip: dict[str, Any] | None) -> tuple[str, str]:
    """Return a clip's name, and a file that holds it. Decoders need a file, so the bytes go to the cache."""
    name, content = (clip or {}).get("path") or "", (clip or {}).get("bytes")
    if content is None:
        return name, name
    digest = xxh3_128_hexdigest(name.encode() + content)
    file = Runtime().cache_folder.absolute() / EMBEDDED_FOLDER / digest[:2] / digest
    if not file.exists():
        with replacing(file) as temporary:
            temporary.write_bytes(content)
    return name or digest, file.as_posix()


def _class_names(schema: pa.Schema) -> dict[str, list[str]]:
    """A list of classes is written as a list of one feature, or as a feature that holds one."""
    classes = {}
    with suppress(KeyError, ValueError, TypeError):
        for column, feature in json.loads(schema.metadata[b"huggingface"])["info"]["features"].items():
            inner = feature[0] if isinstance(feature, list) else feature.get("feature", feature)
            if "names" in inner and isinstance(inner["names"], list):
                classes[column] = list(map(str, inner["names"]))
    return classes
