"""The command ``voxeval audit code``."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from voxeval.cli import options as opt
from voxeval.cli.output import finish
from voxeval.storage import check_output, json_text, marked, write_text


def code(
    paths: Annotated[list[Path], Argument(help="Scripts, notebooks or folders of them.", show_default=False)],
    *,
    select: Annotated[
        list[str] | None, Option(metavar="CODE", help="Report only this code; repeatable.")
    ] = None,
    ignore: Annotated[
        list[str] | None, Option(metavar="CODE", help="Leave out this code; repeatable.")
    ] = None,
    sarif: Annotated[Path | None, Option(metavar="FILE", help="Also write the findings as SARIF.")] = None,
    json: opt.Json = False,
    reporting: opt.Reporting,
) -> None:
    """Find leaks and scoring faults in evaluation code, without running it."""
    from voxeval.audit.code import audit_code
    from voxeval.report.audit_code import code_audit
    from voxeval.report.sarif import sarif_log

    if sarif:
        check_output(sarif, marked('"driver": {\n          "name": "voxeval"'))
    result = audit_code(*paths, select=select or (), ignore=ignore or ())
    if sarif:
        write_text(sarif, json_text(sarif_log(result)))
    finish(result, code_audit(result), json, reporting)
