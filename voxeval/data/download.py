"""Download public corpora and verify them. This is the only code that uses the network."""

import os
import shutil
import tempfile
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

import pooch

from voxeval.errors import InputError, refuse_unknown
from voxeval.findings import Finding, Result
from voxeval.runtime import Runtime
from voxeval.storage import check_output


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
class Download(Result):
    """A corpus on this machine.

    Attributes
    ----------
    name : str
    folder : pathlib.Path
        Where its clips are.
    corpus : Corpus
        Its address, checksum, credit and licence.
    """

    name: str
    folder: Path
    corpus: Corpus
    findings: tuple[Finding, ...] = ()

    def to_dict(self) -> dict[str, Any]:
        return {"folder": str(self.folder), **self.corpus._asdict(), "findings": []}


def fetch(
    name: str, *, out: str | os.PathLike[str] | None = None, cache_dir: str | os.PathLike[str] | None = None
) -> Download:
    """Download a corpus, verify its checksum, and unpack it.

    Parameters
    ----------
    name : {"ravdess"}
        The corpus.
    out : path, optional
        A new or empty folder. By default the corpus lies in the cache, as its archive always does.
    cache_dir : path, optional
        The cache.

    Returns
    -------
    Download

    Examples
    --------
    >>> import voxeval
    >>> voxeval.fetch("ravdess", out="ravdess")  # doctest: +SKIP
    """
    refuse_unknown("corpus", [name], CORPORA)
    corpus, store = CORPORA[name], Runtime(cache_dir=cache_dir).cache_folder / "corpora"
    folder = store / name if out is None else Path(out)
    if out is None and folder.exists() and any(folder.iterdir()):
        return Download(name, folder, corpus)
    check_output(folder)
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
