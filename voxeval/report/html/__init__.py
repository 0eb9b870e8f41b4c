"""The report: one HTML file that needs nothing else. Only writing one loads the templates."""

import os
from collections.abc import Sequence
from pathlib import Path
from typing import Any, Protocol

from voxeval.errors import InputError
from voxeval.findings import Finding
from voxeval.storage import write_text

MARKER = '<meta name="generator" content="voxeval-report">'


class Reportable(Protocol):
    """Any result of voxeval."""

    @property
    def findings(self) -> Sequence[Finding]: ...

    def to_dict(self) -> dict[str, Any]: ...


def check_report_file(file: str | os.PathLike[str]) -> None:
    """Refuse a name that does not end in ``.html``, and a file that is not an earlier report."""
    file = Path(file)
    if file.suffix.lower() != ".html" or file.is_dir():
        raise InputError(f"{file} cannot hold the report. Give a file whose name ends in .html.")
    try:
        if not (nearest := next(each for each in file.absolute().parents if each.exists())).is_dir():
            raise InputError(f"{nearest} is a file, so the report cannot go inside it. Give another name.")
        if not os.access(nearest, os.W_OK):
            raise InputError(f"{nearest} cannot be written to. Put the report in another folder.")
        if file.exists():
            with file.open("rb") as stream:
                head = stream.read(200)
            if head and MARKER.encode() not in head:
                raise InputError(f"{file} exists and is not a voxeval report. Give another name.")
    except OSError as error:
        raise InputError(f"{file} cannot hold the report ({error.strerror}). Give another name.") from None


def write_report(result: Reportable, file: str | os.PathLike[str], *, audio: bool = False) -> None:
    """Write the result of ``evaluate``, ``score``, ``compare``, ``check_leakage`` or an audit as a page.

    ``audio`` puts the sound of the worst mistakes and of the matching pairs into the file.
    """
    from voxeval.report.html.pages import page

    check_report_file(file)
    write_text(Path(file), page(result, audio=audio))
