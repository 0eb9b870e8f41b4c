"""Compare the predictions of two models."""

from collections.abc import Iterator
from typing import Unpack

from voxeval.data.options import TableOptions, listed
from voxeval.data.readings import reading_of
from voxeval.data.table import Table
from voxeval.errors import InputError
from voxeval.findings import Finding, accepting
from voxeval.metrics.resolving import Metrics, as_metrics
from voxeval.pipeline.job import Job
from voxeval.pipeline.request import Request
from voxeval.scoring.comparison import ModelComparison
from voxeval.scoring.differences import is_visible
from voxeval.scoring.pairing import pair_rows, refuse_other_task
from voxeval.scoring.runs import RunSource
from voxeval.scoring.scored import ScoredTable, mean_losses
from voxeval.scoring.voting import by_vote
from voxeval.stats import Comparison
from voxeval.stats.runs import comparison_over_runs
from voxeval.tasks.scorer import Scorer

_UNMAPPED = "nothing-to-map"


def compare(
    a: RunSource,
    b: RunSource,
    *,
    metrics: Metrics = (),
    vote: str | None = None,
    audio_match: bool = False,
    **options: Unpack[TableOptions],
) -> ModelComparison:
    """Say whether one model is really better than another, by paired tests over groups.

    Parameters
    ----------
    a, b : path, data frame or Table
        Predictions for the same clips. Rows are paired by their ids or, without any, in order. Each may be
        several training runs: a glob, a list, or a table with a ``run`` column.
    metrics : str, callable, Metric or list of them
        Metrics to add to the usual ones: registered names, your own functions, or ``"module:function"``.
    vote : str, optional
        A column, such as ``recording``, whose clips vote on one prediction.
    audio_match : bool
        Search the audio for altered copies too. Clips whose files are identical always count as one group.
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
    asked = as_metrics(metrics)
    one, other = (
        Job(Request(source, options, stored=True, vote=vote, audio_match=audio_match)) for source in (a, b)
    )
    table, first = one.table, [run.scorer for run in one.scored.values()]
    second, is_by_order = _paired(one, other)
    usual = [
        name
        for name in first[0].usual_metrics()
        if all(name in run.usual_metrics() for run in first + second)
    ]
    compared = {metric.name: metric for metric in as_metrics([*usual, *asked])}
    tests = {
        name: comparison_over_runs(
            [run.jackknife(metric) for run in first], [run.jackknife(metric) for run in second], metric.bounds
        )
        for name, metric in compared.items()
    }
    headline = tests[table.task.headline]
    findings = [each for job in (one, other) for each in (*job.table_findings, *job.own_split_findings)]
    lacking = [
        each.evidence["name"] for job in (one, other) for each in job.table.findings if each.code == _UNMAPPED
    ]
    # One model may have been trained on the merged classes.
    findings = [
        each for each in findings if each.code != _UNMAPPED or lacking.count(each.evidence["name"]) > 1
    ]
    if is_by_order:
        findings.append(
            Finding("paired-by-position", "info", "The tables share no ids, so rows were paired in order.")
        )
    findings += _notes(table, headline, len(first) + len(second))
    lead = mean_losses(second) - mean_losses(first)
    return ModelComparison(
        one.stored.name,
        other.stored.name,
        table.task,
        len(lead),
        headline.n_groups,
        (len(first), len(second)),
        tests,
        {name: first[0].higher_is_better(metric) for name, metric in compared.items()},
        int((lead > 0).sum()),
        int((lead < 0).sum()),
        accepting(findings, table.accepted),
        tuple(reading_of(job.table, votes=listed(vote)) for job in (one, other)),
    )


def _paired(one: Job, other: Job) -> tuple[list[Scorer], bool]:
    """Score the other model's runs on the first one's rows and groups. Say if only their order paired them."""
    refuse_other_task(one.table, other.table)
    clips, runs = next(iter(one.clips.values())), list(other.predictions.values())
    rows, differences, is_by_order = pair_rows(clips.table, runs[0], ("A", "B"))
    if differences:
        raise InputError(
            f"{one.stored.name} (A) and {other.stored.name} (B) are not of the same clips: {'; '.join(differences)}. "
            "Predict the same clips with both models."
        )
    paired = (ScoredTable.of(run.take(rows), clips.scorer.groups) for run in runs)
    return [by_vote(run, one.request.vote).scorer for run in paired], is_by_order


def _notes(table: Table, headline: Comparison, n_runs: int) -> Iterator[Finding]:
    if headline.p_value >= 0.05 and is_visible(headline):
        more = "groups or runs" if n_runs > 2 else "groups"
        message = (
            f"The difference in {table.task.headline} may be real, but it would take more {more} to show it."
        )
        remedy = "For a gate, 'voxeval drill --drop' says how many groups a difference needs."
        yield Finding("too-few-to-tell", "info", message, remedy)
