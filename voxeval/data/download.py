"""Download public corpora and verify them. This is the only code that uses the network."""

import os
import shutil
import tempfile
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

import pooch

from voxeval.errors import InputError, unknown
from voxeval.findings import Finding
from voxeval.runtime import Runtime


class Corpus(NamedTuple):
    url: str
    checksum: str
    credit: str
    licence: str


CORPORA = {
    "ravdess": Corpus(
        "https://zenodo.org/records/1188976/files/Audio_Speech_Actors_01-24.zip",
        "md5:bc696df654c87fed845eb13823edef8a",
        "RAVDESS speech, by Livingstone and Russo (2018)",
        "CC BY-NC-SA 4.0: give credit, no commercial use, share alike",
    )
}


@dataclass(frozen=True)
class Download:
    name: str
    folder: Path
    corpus: Corpus
    findings: tuple[Finding, ...] = ()

    def to_dict(self) -> dict[str, Any]:
        return {"folder": str(self.folder), **self.corpus._asdict(), "findings": []}


def corpus_named(name: str) -> Corpus:
    if name not in CORPORA:
        raise InputError(unknown("corpus", name, CORPORA))
    return CORPORA[name]


def fetch(
    name: str, *, out: str | os.PathLike[str] | None = None, cache_dir: str | os.PathLike[str] | None = None
) -> Download:
    """Download a corpus, verify its checksum, and unpack it.

    The archive stays in the cache. The folder is ``out``, which must be new or empty, or lies in the cache too.
    """
    corpus, store = corpus_named(name), Runtime(cache_dir=cache_dir).cache_folder / "corpora"
    folder = store / name if out is None else Path(out)
    if folder.exists() and any(folder.iterdir()):
        if out is None:
            return Download(name, folder, corpus)
        raise InputError(f"{folder} is not empty. Give a new folder, so that nothing is overwritten.")
    pooch.get_logger().setLevel("WARNING")
    try:
        archive = pooch.retrieve(corpus.url, corpus.checksum, fname=f"{name}.zip", path=store)
    except ValueError:
        raise InputError(
            f"The download of {corpus.url} has the wrong checksum and was discarded. Try again."
        ) from None
    except OSError as error:
        raise InputError(
            f"{corpus.url} could not be downloaded ({type(error).__name__}). Check the connection, "
            f"or save that file as {store / name}.zip and run this again."
        ) from None
    folder.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=folder.parent) as scratch:  # never leave half a corpus in place
        shutil.unpack_archive(archive, Path(scratch, name))
        if folder.exists():
            folder.rmdir()
        Path(scratch, name).rename(folder)
    return Download(name, folder, corpus)
