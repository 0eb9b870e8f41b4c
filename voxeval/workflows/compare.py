"""Compare the predictions of two models."""

from typing import Unpack

from voxeval.data.loading import Source, load
from voxeval.data.options import Names, TableOptions, listed
from voxeval.errors import InputError
from voxeval.findings import Finding, worst_first
from voxeval.metrics.registry import lookup
from voxeval.scoring.comparison import ModelComparison
from voxeval.scoring.pairing import pair_rows
from voxeval.scoring.scored import ScoredTable
from voxeval.scoring.voting import by_vote
from voxeval.stats.comparisons import comparison_of


def compare(
    a: Source,
    b: Source,
    *,
    metrics: Names = (),
    positive: str | None = None,
    vote: str | None = None,
    **options: Unpack[TableOptions],
) -> ModelComparison:
    """Say whether one model is really better than another, by paired tests over groups.

    Parameters
    ----------
    a, b : path, data frame or Table
        Predictions for the same clips. Rows are paired by path or, without one, in order.
    metrics : str or list of str
        Registered metrics to add to the usual ones.
    positive : str, optional
        The class that one-class metrics are of.
    vote : str, optional
        A column, such as ``recording``, whose clips vote on one prediction.
    **options
        How to read both; see :class:`TableOptions`.

    Returns
    -------
    ModelComparison

    Examples
    --------
    >>> import pandas as pd
    >>> rows = pd.DataFrame({"label": list("abab"), "prediction": list("abaa"), "speaker": [1, 1, 2, 2]})
    >>> compare(rows, rows.assign(prediction="a")).metrics["accuracy"].difference
    0.25
    """
    one, other = (load(source, "predictions", **options) for source in (a, b))
    rows, differences = pair_rows(one, other, ("A", "B"))
    if differences:
        raise InputError(
            f"{one.name} (A) and {other.name} (B) are not of the same clips: {'; '.join(differences)}. "
            "Predict the same clips with both models."
        )
    clips = ScoredTable.of(one, positive=positive)
    paired = ScoredTable.of(other.take(rows), clips.scorer.groups, positive)
    first, second = by_vote(clips, vote).scorer, by_vote(paired, vote).scorer
    usual = [name for name in first.usual_metrics() if name in second.usual_metrics()]
    tests = {
        name: comparison_of(first.jackknife(name), second.jackknife(name), lookup(name).bounds)
        for name in (*usual, *listed(metrics))
    }
    findings = [*one.findings, *other.findings]
    if "path" not in one:
        message = "There is no path column, so rows were paired in order."
        findings.append(Finding("paired-by-position", "info", message))
    lead = second.losses() - first.losses()
    n_groups, only_a, only_b = tests[one.task.headline].n_groups, int((lead > 0).sum()), int((lead < 0).sum())
    return ModelComparison(
        one.name, other.name, one.task, len(first), n_groups, tests, only_a, only_b, worst_first(findings)
    )
