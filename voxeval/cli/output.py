"""End a command: print its result, and exit with 0, or with 1 for a finding of severity error."""

import sys
from collections.abc import Iterable
from typing import TYPE_CHECKING, Any, NoReturn

import voxeval
from voxeval.findings import Result, errors_in
from voxeval.storage import json_text

if TYPE_CHECKING:
    from rich.console import RenderableType

    from voxeval.cli.options import Reporting


def finish(
    result: Result, view: Iterable["RenderableType"], as_json: bool, reporting: "Reporting | None" = None
) -> NoReturn:
    if reporting and "report" in reporting:
        voxeval.write_report(result, reporting["report"], audio=reporting.get("report_audio", False))
    if as_json:
        print_json(result.to_dict())
    else:
        from voxeval.report.text import show

        show(view)
    sys.exit(1 if errors_in(result.findings) else 0)


def print_json(document: dict[str, Any]) -> None:
    sys.stdout.flush()
    sys.stdout.buffer.write(json_text(document).encode(errors="backslashreplace"))
