"""The three commands of ``voxeval audit``."""

import ast
from pathlib import Path
from typing import Annotated, Any, Literal

from typer import Argument

import voxeval
from voxeval.cli import options as opt
from voxeval.cli.options import flags
from voxeval.cli.output import Shown, command
from voxeval.data.options import Option
from voxeval.errors import InputError
from voxeval.report.audit_metric import metric_audit
from voxeval.report.audit_scores import scores_audit
from voxeval.storage import check_output, json_text, marked, write_text

_CODE = flags(
    select=Option(list, "CODE", "Report only the findings with this code."),
    ignore=Option(list, "CODE", "Leave out the findings with this code."),
    baseline=Option(Path, "FILE", "A file of known findings. Report only the new ones."),
    update_baseline=Option(bool, None, "First write today's findings to the baseline."),
    sarif=Option(Path, "FILE", "Also write the findings as SARIF."),
)
_METRIC = flags(
    as_metric=Option(
        str, "METRIC", "What it should compute, such as f1_macro or right.py:f. Default: find out."
    ),
    beta=Option(float, "N", "The beta of --as fbeta."),
    timeout=Option(float, "SECONDS", "Stop the audit after this time. Default: 30."),
)
_CONVENTION = flags(
    "Calling convention (default: worked out)",
    takes=Option(
        str,
        "FORM",
        "Its input: labels, one-hot, scores, logits, score-rows, logit-rows, batches, matrix or ratings.",
    ),
    order=Option(str, "ORDER", "The order of its arguments: truth-first or prediction-first."),
    container=Option(str, "KIND", "The type of its arguments: numpy, list, torch or pandas."),
    labels=Option(
        str, "STYLE", "How it writes classes: from-zero, from-one, signs, booleans, floats or text."
    ),
    classes=Option(int, "N", "The number of classes that it is written for."),
    scores_of=Option(int, "CLASS", "The class whose scores it takes, 0 or 1. Default: 1."),
    output=Option(str, "KEY", "The key or index of the figure in its result."),
    arguments=Option(list, "NAME=VALUE", "Another argument to pass."),
)
_EVIDENCE = flags(
    positives=Option(int, "N", "The number of positive test rows."),
    negatives=Option(int, "N", "The number of negative test rows."),
    counts=Option(str, "N,N,N", "The number of test rows in each class, for three classes or more."),
    matrix=Option(str, "COUNTS|FILE", "A confusion matrix: '455,32;19,70', or a file."),
    rows=Option(
        Literal["true", "predicted"], "SIDE", "The classes in the matrix's rows: true (default) or predicted."
    ),
    predictions=Option(Path, "FILE", "A predictions table to recompute the figures from."),
)


@command(_CODE, opt.REPORT)
def code(
    paths: Annotated[list[Path], Argument(help="Scripts, notebooks or folders.")], **options: Any
) -> Shown:
    """Find leaks and scoring faults in evaluation code, without running it."""
    from voxeval.report.audit_code import code_audit
    from voxeval.report.sarif import sarif_log

    if sarif := options.pop("sarif", None):
        check_output(sarif, marked('"driver": {\n          "name": "voxeval"'))
    result = voxeval.audit.code.audit_code(*paths, **options)
    if sarif:
        write_text(sarif, json_text(sarif_log(result)))
    return result, code_audit(result)


@command(_METRIC, _CONVENTION, opt.REPORT)
def metric(
    target: Annotated[str, Argument(help="The function to test, as file.py:function or module:function.")],
    **options: Any,
) -> Shown:
    """Test a metric function in a script or a notebook. This runs its code, and is no sandbox."""
    arguments = dict(map(_argument, options.pop("arguments", ())))
    result = voxeval.audit.metric.audit_metric(target, arguments=arguments, **options)
    return result, metric_audit(result)


@command(_EVIDENCE, opt.READING_PREDICTIONS, opt.REPORT)
def scores(
    claims: Annotated[list[str], Argument(help="The reported figures, as in recall=0.78 accuracy=91.1%.")],
    **options: Any,
) -> Shown:
    """Check reported figures against class counts, a confusion matrix or predictions."""
    if (counts := options.get("counts")) is not None:
        if not all(size.strip().isdecimal() for size in counts.split(",")):
            raise InputError(f"--counts is {counts!r}. Give whole numbers, as in 120,80,40.")
        options["counts"] = [int(size) for size in counts.split(",")]
    result = voxeval.audit.scores.audit_scores(claims, **options)
    return result, scores_audit(result)


def _argument(text: str) -> tuple[str, object]:
    name, equals, value = text.partition("=")
    if not equals:
        raise InputError(f"--arg {text!r} has no value. Write NAME=VALUE, as in --arg threshold=0.5.")
    try:
        return name, ast.literal_eval(value)
    except (ValueError, SyntaxError):
        return name, value
