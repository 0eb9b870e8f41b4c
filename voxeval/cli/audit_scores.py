"""``voxeval audit scores``."""

from pathlib import Path
from typing import Annotated, Literal

from typer import Argument, Option

from voxeval.cli import options as opt
from voxeval.cli.output import finish
from voxeval.errors import InputError
from voxeval.report.audit_scores import scores_audit


def scores(
    claims: Annotated[
        list[str], Argument(help="The figures as reported: recall=0.78 accuracy=91.1%.", show_default=False)
    ],
    *,
    positives: Annotated[int | None, Option(help="The number of positive test rows.")] = None,
    negatives: Annotated[int | None, Option(help="The number of negative test rows.")] = None,
    counts: Annotated[
        str | None, Option(metavar="N,N,N", help="The test rows of each of more classes.")
    ] = None,
    matrix: Annotated[str | None, Option(help="A confusion matrix: '455,32;19,70', or a file.")] = None,
    rows: Annotated[Literal["true", "predicted"], Option(help="What the matrix's rows are.")] = "true",
    predictions: Annotated[Path | None, Option(metavar="FILE", help="A predictions table.")] = None,
    positive: opt.Positive = None,
    json: opt.Json = False,
    columns: opt.Outputs,
    reporting: opt.Reporting,
) -> None:
    """Check reported figures against class counts, a confusion matrix or predictions."""
    from voxeval.audit.scores import audit_scores

    if counts is not None and not all(size.strip().isdecimal() for size in counts.split(",")):
        raise InputError(f"--counts is {counts!r}. Give whole numbers, as in 120,80,40.")
    sizes = None if counts is None else [int(size) for size in counts.split(",")]
    result = audit_scores(
        claims, positives=positives, negatives=negatives, counts=sizes, matrix=matrix, rows=rows,
        predictions=predictions, positive=positive, **columns,
    )  # fmt: skip
    finish(result, scores_audit(result), json, reporting)
