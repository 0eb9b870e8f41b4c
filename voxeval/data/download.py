"""Download public corpora and verify them. This is the only code that uses the network."""

import os
import shutil
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

import pooch

from voxeval.errors import InputError, refuse_unknown
from voxeval.findings import Finding, Result
from voxeval.runtime import Runtime
from voxeval.storage import check_output

_PAUSES = (1, 4, 15)  # seconds before each further attempt
_PASSING = (408, 429, 500, 502, 503, 504)  # HTTP statuses that may be gone at the next attempt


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
    _unpack(_download(corpus, store / f"{name}.zip"), folder)
    return Download(name, folder, corpus)


def _download(corpus: Corpus, archive: Path) -> Path:
    """Retry here, as ``pooch.retrieve`` does not, and pooch's other way would retry a 404 too."""
    from requests import RequestException, exceptions

    pooch.get_logger().setLevel("WARNING")
    pauses = list(_PAUSES)
    while True:
        try:
            return Path(pooch.retrieve(corpus.url, corpus.checksum, fname=archive.name, path=archive.parent))
        except RequestException as error:
            if error.response is None:
                cause, remedy = type(error).__name__, "Check the connection"
                may_pass = not isinstance(error, exceptions.SSLError)
            else:
                cause = f"HTTP {error.response.status_code} {error.response.reason}".strip()
                may_pass = error.response.status_code in _PASSING
                remedy = "Try again later" if may_pass else "Check that address in a browser"
            if not (may_pass and pauses):
                raise InputError(
                    f"{corpus.url} could not be downloaded ({cause}). {remedy}, "
                    f"or save that file as {archive} and run this again."
                ) from None
        except ValueError:
            raise InputError(
                f"The download of {corpus.url} has the wrong checksum and was discarded. Try again."
            ) from None
        except OSError as error:
            raise InputError(
                f"{archive} cannot be written ({error.strerror or error}). "
                "Free some space, or name another folder in VOXEVAL_CACHE_DIR."
            ) from None
        time.sleep(pauses.pop(0))


def _unpack(archive: Path, folder: Path) -> None:
    """Unpack aside and then move, so that half a corpus is never left in place."""
    # A folder that exists is kept: it may be the working directory, a link or a mount.
    exists = folder.is_dir()
    try:
        folder.parent.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(
            prefix=".voxeval-", dir=folder if exists else folder.parent
        ) as scratch:
            unpacked = Path(scratch, "corpus")
            shutil.unpack_archive(archive, unpacked)
            if exists:
                for each in list(unpacked.iterdir()):
                    each.rename(folder / each.name)
            else:
                unpacked.rename(folder)
    except OSError as error:
        raise InputError(
            f"The corpus cannot be unpacked into {folder} ({error.strerror or error}). Give another folder."
        ) from None
