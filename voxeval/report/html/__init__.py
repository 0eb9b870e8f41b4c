"""The report: one HTML file that needs nothing else. Only writing one loads the templates."""

import os
from pathlib import Path

from voxeval.errors import InputError
from voxeval.findings import Result
from voxeval.report.html.signature import MARKER as MARKER
from voxeval.storage import check_output, marked, write_text


def check_report_file(file: str | os.PathLike[str]) -> None:
    if Path(file).suffix.lower() != ".html":
        raise InputError(f"{file} cannot hold the report. Give a file whose name ends in .html.")
    check_output(Path(file), marked(MARKER))


def write_report(result: Result, file: str | os.PathLike[str], *, audio: bool = False) -> None:
    """Write a result as one HTML page that works offline.

    Parameters
    ----------
    result : Result
        Of ``evaluate``, ``score``, ``compare``, ``check_leakage``, an audit or any other job.
    file : path
        It ends in ``.html``. An earlier report is replaced, and any other file is refused.
    audio : bool
        Put the sound of the worst mistakes and of the matching pairs into the file.

    Examples
    --------
    >>> import voxeval
    >>> write_report(voxeval.score("validation.csv"), "report.html")
    """
    from voxeval.report.html.pages import page

    check_report_file(file)
    write_text(Path(file), page(result, audio=audio))
