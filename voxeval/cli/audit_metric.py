"""``voxeval audit metric``."""

import ast
from typing import Annotated

from typer import Argument, Option

from voxeval.cli import options as opt
from voxeval.cli.output import finish
from voxeval.errors import InputError

_PANEL = "Calling convention (default: worked out)"


def _override(help_text: str, metavar: str) -> object:
    return Option(help=help_text, metavar=metavar, rich_help_panel=_PANEL)


def metric(
    target: Annotated[
        str,
        Argument(help="FILE.py:FUNCTION, NOTEBOOK.ipynb:FUNCTION or module:function.", show_default=False),
    ],
    *,
    as_metric: Annotated[
        str | None,
        Option("--as", metavar="METRIC", help="What it should compute, such as f1_macro. Default: find out."),
    ] = None,
    beta: Annotated[float | None, Option(help="The beta of --as fbeta.")] = None,
    takes: Annotated[
        str | None,
        _override("labels, one-hot, scores, logits, score-rows, logit-rows, batches or matrix.", "FORM"),
    ] = None,
    order: Annotated[str | None, _override("truth-first or prediction-first.", "ORDER")] = None,
    container: Annotated[str | None, _override("numpy, list, torch or pandas.", "KIND")] = None,
    labels: Annotated[
        str | None, _override("from-zero, from-one, signs, booleans, floats or text.", "STYLE")
    ] = None,
    classes: Annotated[int | None, _override("The number of classes that it is written for.", "N")] = None,
    output: Annotated[str | None, _override("The key or index of the figure in its result.", "KEY")] = None,
    arg: Annotated[list[str] | None, _override("Another argument to pass; repeatable.", "NAME=VALUE")] = None,
    timeout: Annotated[float, Option(metavar="SECONDS", help="When to stop the child process.")] = 30.0,
    json: opt.Json = False,
    reporting: opt.Reporting,
) -> None:
    """Test a metric function against verified metrics. This runs its code, and is no sandbox."""
    from voxeval.audit.metric import audit_metric
    from voxeval.report.audit_metric import metric_audit

    result = audit_metric(
        target, as_metric, beta=beta, takes=takes, order=order, container=container, labels=labels,
        classes=classes, output=output, arguments=dict(map(_argument, arg or ())), timeout=timeout,
    )  # fmt: skip
    finish(result, metric_audit(result), json, reporting)


def _argument(text: str) -> tuple[str, object]:
    name, equals, value = text.partition("=")
    if not equals:
        raise InputError(f"--arg {text!r} has no value. Write NAME=VALUE, as in --arg threshold=0.5.")
    try:
        return name, ast.literal_eval(value)
    except (ValueError, SyntaxError):
        return name, value
