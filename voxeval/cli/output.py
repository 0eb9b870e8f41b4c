"""Run a command: call the library, print the result, and exit with 0, or with 1 for a finding of severity error."""

import sys
from collections.abc import Callable, Iterable
from contextlib import redirect_stdout
from inspect import Parameter, signature
from pathlib import Path
from typing import Any, TypeAlias

from rich.console import RenderableType

import voxeval
from voxeval.cli.options import JSON, Flags
from voxeval.errors import InputError
from voxeval.findings import Result, errors_in
from voxeval.report.html import check_report_file
from voxeval.report.text import prose, show
from voxeval.storage import json_text

Shown: TypeAlias = tuple[Result, Iterable[RenderableType]]
"""A result, and its view for a terminal."""


def command(*groups: Flags) -> Callable[[Callable[..., Shown]], Callable[..., None]]:
    """Give a function these flags, beside its own parameters. It gets those that were given as keywords."""

    def decorate(job: Callable[..., Shown]) -> Callable[..., None]:
        def run(
            *, json: bool | None, report: Path | None = None, report_audio: bool = False, **values: Any
        ) -> None:
            if report is not None:
                check_report_file(report)
            elif report_audio:
                raise InputError("--report-audio puts audio into a report. Add --report FILE.html.")
            with redirect_stdout(sys.stderr):  # what a user's model prints is no part of the result
                result, view = job(**{name: value for name, value in values.items() if value is not None})
            if report is not None:
                voxeval.write_report(result, report, audio=report_audio)
            if json:
                print_json(result.to_dict())
            else:
                show([*(prose(line, "dim") for line in result.read_as), *view])
            sys.exit(1 if errors_in(result.findings) else 0)

        parameters = [
            each for each in signature(job).parameters.values() if each.kind is not Parameter.VAR_KEYWORD
        ]
        for group in (*groups, JSON):
            parameters += [
                Parameter(name, Parameter.KEYWORD_ONLY, default=None, annotation=group[name])
                for name in group
            ]
        run.__name__, run.__doc__ = job.__name__, job.__doc__
        run.__annotations__ = {each.name: each.annotation for each in parameters}
        run.__signature__ = signature(job).replace(parameters=parameters)  # type: ignore[attr-defined]
        return run

    return decorate


def print_json(document: dict[str, Any]) -> None:
    sys.stdout.flush()
    sys.stdout.buffer.write(json_text(document).encode(errors="backslashreplace"))
