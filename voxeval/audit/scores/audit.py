"""Gather the evidence, and check each claim against it."""

import io
import math
import os
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any, Unpack

import numpy as np

from voxeval.audit.scores.claims import Claim, read_claims
from voxeval.audit.scores.from_counts import Fits, check_binary, check_total
from voxeval.audit.scores.recomputing import Evidence, Recomputed, recompute, recompute_rows
from voxeval.audit.scores.search import Binary
from voxeval.audit.scores.signs import null_findings
from voxeval.errors import InputError, option, unknown
from voxeval.findings import Finding, Result, worst_first
from voxeval.metrics import ConfusionMatrix
from voxeval.metrics.confusion import Rows

if TYPE_CHECKING:
    from voxeval.data.loading import Source
    from voxeval.data.options import TableOptions

MAX_CLASS_SIZE = 2_000_000


@dataclass(frozen=True)
class ScoresAudit(Result):
    """The result of :func:`audit_scores`.

    Attributes
    ----------
    null_accuracy : float or None
        The accuracy of always predicting the most frequent class. Tags and ratings have none.
    fits : Fits or None
        From the counts of two classes: the matrices that give the claims.
    claims : list of Recomputed
        From a matrix or predictions: each claim, recomputed.
    findings : tuple of Finding
        Worst first.
    """

    subject = "audit"

    null_accuracy: float | None
    fits: Fits | None
    claims: list[Recomputed]
    findings: tuple[Finding, ...]

    def to_dict(self) -> dict[str, Any]:
        return {
            "null_accuracy": self.null_accuracy,
            "fits": self.fits and self.fits._asdict(),
            "claims": [claim.to_dict() for claim in self.claims],
            "findings": [finding.to_dict() for finding in self.findings],
        }


def audit_scores(
    claims: Mapping[str, str | float] | Sequence[str],
    *,
    positives: int | None = None,
    negatives: int | None = None,
    counts: Sequence[int] | None = None,
    matrix: Any = None,
    rows: Rows = "true",
    predictions: "Source | None" = None,
    **options: "Unpack[TableOptions]",
) -> ScoresAudit:
    """Check reported figures against one kind of evidence.

    That is ``positives`` with ``negatives``, ``counts``, ``matrix`` or ``predictions``.

    Parameters
    ----------
    claims : mapping or sequence of str
        Such as ``{"recall": "0.78"}`` or ``["accuracy=91.1%"]``. Text keeps a trailing zero.
    positives : int, optional
        The number of positive test rows.
    negatives : int, optional
        The number of negative test rows.
    counts : sequence of int, optional
        The test rows of each class. Of two, the second is positive.
    matrix : array-like, ConfusionMatrix, str or path-like, optional
        A confusion matrix, its text (as "455,32;19,70") or a file.
    rows : {"true", "predicted"}, default="true"
        Which classes lie along the rows of ``matrix``.
    predictions : table or path-like, optional
        A predictions table.
    **options
        How to read ``predictions``; see :class:`TableOptions`. ``positive`` is for a ``matrix`` too, and
        is 1 by default if the classes are 0 and 1.

    Returns
    -------
    ScoresAudit
        The matrices that fit or the recomputed claims, and the findings.

    Examples
    --------
    >>> result = audit_scores({"recall": "0.70"}, positives=10, negatives=2)
    >>> [(fit["tp"], fit["fp"]) for fit in result.fits.matrices]
    [(7, 0), (7, 1), (7, 2)]
    """
    read = read_claims(claims)
    kinds = [each for each in (positives, counts, matrix, predictions) if each is not None]
    if len(kinds) != 1 or (positives is None) != (negatives is None):
        raise InputError(
            f"Give one kind of evidence: {option('positives')} with {option('negatives')}, "
            f"{option('counts')}, {option('matrix')} or {option('predictions')}."
        )
    if predictions is None and (
        unused := sorted({key for key in options if options.get(key)} - {"positive"})
    ):
        raise InputError(f"{option(unused[0])} says how to read predictions. Give those, or leave it out.")
    scorer: Any = None if predictions is None else _scorer(predictions, options)
    confusion = None if scorer is None else scorer.confusion_matrix()
    if scorer is not None and confusion is None:
        return _of_rows(read, scorer)
    findings: list[Finding] = []
    fits, recomputed = None, []
    if matrix is None and predictions is None:
        support = list(counts or (negatives or 0, positives or 0))
        if len(support) < 2 or not all(0 < size <= MAX_CLASS_SIZE for size in support):
            raise InputError(
                f"The class counts are {support}. Give two or more, each from 1 to {MAX_CLASS_SIZE:,}."
            )
        if len(support) == 2:
            fits, findings = check_binary(read, Binary(*support[::-1]))
        else:
            findings = list(check_total(read, sum(support)))
    else:
        evidence = (
            Evidence(_matrix(matrix, rows), None)
            if confusion is None
            else Evidence(confusion, scorer.positive, scorer)
        )
        positive = evidence.positive or options.get("positive")
        evidence = evidence._replace(positive=_positive_class(evidence.matrix, positive))
        support = evidence.matrix.class_counts().true.tolist()
        for claim in read:
            outcome, found = recompute(claim, evidence)
            recomputed.append(outcome)
            findings += found
    if sum(finding.code == "claim-not-checked" for finding in findings) >= len(read):
        findings.append(
            Finding("nothing-checked", "error", "No claim could be checked.", "Ask for the predictions.")
        )
    findings += null_findings(read, support)
    return ScoresAudit(max(support) / sum(support), fits, recomputed, worst_first(findings))


def _scorer(source: "Source", options: "TableOptions") -> Any:
    from voxeval.data.loading import load
    from voxeval.leakage.sides import held_out_rows

    table = held_out_rows(load(source, "predictions", **options))
    return table.scorer(np.zeros(len(table), np.intp))  # no groups


def _of_rows(claims: Sequence[Claim], scorer: Any) -> ScoresAudit:
    recomputed, found = zip(*(recompute_rows(claim, scorer) for claim in claims), strict=True)
    return ScoresAudit(None, None, list(recomputed), worst_first(each for some in found for each in some))


def _positive_class(matrix: ConfusionMatrix, asked: str | None) -> Any:
    names = {str(label): label for label in matrix.labels}
    if asked is not None and str(asked) not in names:
        raise InputError(unknown("class", asked, names))
    return names[str(asked)] if asked is not None else names["1"] if sorted(names) == ["0", "1"] else None


def _matrix(given: Any, rows: Rows) -> ConfusionMatrix:
    if isinstance(given, str | os.PathLike):
        given = _parsed(given, rows)
    matrix = given if isinstance(given, ConfusionMatrix) else ConfusionMatrix.from_array(given, rows=rows)
    cells = np.asarray(matrix)
    if len(cells) < 2 or not cells.any() or (cells != cells.round()).any():
        raise InputError("The confusion matrix must hold whole counts of two classes or more, not shares.")
    return matrix


def _parsed(given: str | os.PathLike[str], rows: Rows) -> Any:
    """Read bare counts in any brackets and separators, or a CSV file with labels along both axes."""
    is_inline = isinstance(given, str) and not re.search(r"[^\d\s.,;\[\]]", given)
    try:
        text = str(given) if is_inline else Path(given).read_text(encoding="utf-8-sig")
        cells = re.findall(r"[^\s,;\[\]]+", text)
        side = math.isqrt(len(cells))
        if side**2 == len(cells) and all(re.fullmatch(r"\d+(\.\d*)?", cell) for cell in cells):
            return np.array(cells, float).reshape(side, side)
        import pandas as pd

        separator = max(",;\t", key=text.count)
        frame = pd.read_csv(io.StringIO(text), sep=separator, dtype=str, keep_default_na=False)
        names = [name.strip() for name in frame.iloc[:, 0]]
        counts = frame.rename(columns=str.strip)[names].to_numpy(float)
        if not names:
            raise ValueError("it is not square")
    except (OSError, ValueError, KeyError) as error:
        raise InputError(
            f"The confusion matrix {str(given)!r} cannot be read ({error}). Give a square of counts, as in "
            "'455,32;19,70', or a CSV file with the same labels on its rows and columns."
        ) from None
    return ConfusionMatrix.from_array(counts, labels=names, rows=rows)
