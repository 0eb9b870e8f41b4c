"""Compare the predictions of two models or more."""

import os
from collections.abc import Iterator, Mapping
from dataclasses import replace
from pathlib import Path
from typing import Unpack, cast, overload

import pandas as pd

from voxeval.columns.standard import INFERRED_GROUP_COLUMN
from voxeval.data.options import TableOptions, listed, refuse_unknown_keywords
from voxeval.data.readings import reading_of
from voxeval.data.table import Table
from voxeval.errors import InputError
from voxeval.findings import Finding, accepting
from voxeval.leakage.links import codes_of
from voxeval.metrics import Metric
from voxeval.metrics.resolving import Metrics, as_metrics
from voxeval.pipeline.job import Job
from voxeval.pipeline.request import Request
from voxeval.scoring.comparison import ModelComparison, model_names
from voxeval.scoring.differences import is_visible
from voxeval.scoring.pairing import pair_rows, refuse_other_task
from voxeval.scoring.ranking import ModelRanking
from voxeval.scoring.ranking_tables import check_table_file, write_ranking
from voxeval.scoring.runs import RunSource
from voxeval.scoring.scored import ScoredTable, mean_losses
from voxeval.scoring.voting import by_vote
from voxeval.stats.runs import comparison_over_runs
from voxeval.tasks.scorer import Scorer

_UNMAPPED = "nothing-to-map"


class _Keywords(TableOptions, total=False):
    metrics: Metrics
    vote: str | None
    out: str | os.PathLike[str] | None
    audio_match: bool


@overload
def compare(a: Mapping[str, RunSource], **keywords: Unpack[_Keywords]) -> ModelRanking: ...
@overload
def compare(a: RunSource, b: RunSource, **keywords: Unpack[_Keywords]) -> ModelComparison: ...
@overload
def compare(
    a: RunSource, b: RunSource, c: RunSource, /, *more: RunSource, **keywords: Unpack[_Keywords]
) -> ModelRanking: ...
def compare(
    a: RunSource | Mapping[str, RunSource],
    b: RunSource | None = None,
    *more: RunSource,
    metrics: Metrics = (),
    vote: str | None = None,
    out: str | os.PathLike[str] | None = None,
    audio_match: bool = False,
    **options: Unpack[TableOptions],
) -> ModelComparison | ModelRanking:
    """Say whether one model is really better than another, or rank several, by paired tests over groups.

    Parameters
    ----------
    a, b, *more : path, data frame or Table
        Each model's predictions for the same clips. Rows are paired by their ids or, without any, in order. Each may
        be several training runs: a glob, a list, or a table with a ``run`` column. ``a`` alone is a dict that gives
        each model a name.
    metrics : str, callable, Metric or list of them
        Metrics to add to the usual ones: registered names, your own functions, or ``"module:function"``.
    vote : str, optional
        A column, such as ``recording``, whose clips vote on one prediction.
    out : path, optional
        A ``.md`` or ``.tex`` file for the table of the headline metric and of ``metrics``, with intervals.
    audio_match : bool
        Search the audio for altered copies too. Clips whose files are identical always count as one group.
    **options
        How to read them; see :class:`TableOptions`.

    Returns
    -------
    ModelComparison or ModelRanking
        The first is for ``a`` and ``b`` alone.

    Examples
    --------
    >>> import pandas as pd
    >>> rows = pd.DataFrame({"label": list("abab"), "prediction": list("abaa"), "speaker": [1, 1, 2, 2]})
    >>> compare(rows, rows.assign(prediction="a")).metrics["accuracy"].difference
    0.25
    >>> compare({"constant": rows.assign(prediction="a"), "ours": rows}).best
    'ours'
    """
    refuse_unknown_keywords(compare, options)
    named = a if b is None and isinstance(a, Mapping) else {}
    sources = list(named.values()) if b is None else [cast(RunSource, a), b, *more]
    if len(sources) < 2:
        raise InputError("Give the predictions of two models or more.")
    if out is not None:
        check_table_file(Path(out))
    asked = as_metrics(metrics)
    jobs = [Job(Request(each, options, stored=True, vote=vote, audio_match=audio_match)) for each in sources]
    paired = [_paired(jobs[0], other) for other in jobs[1:]]
    models = [[run.scorer for run in jobs[0].scored.values()], *(runs for runs, _ in paired)]
    runs = [run for each in models for run in each]
    usual = [name for name in runs[0].usual_metrics() if all(name in run.usual_metrics() for run in runs)]
    # Frame scores have a headline metric of their own, which a list of events lacks.
    task = next(job.table.task for job in jobs if job.table.task.headline in usual)
    compared = list({metric.name: metric for metric in as_metrics([*usual, *asked])}.values())
    names = list(map(str, named)) or model_names([job.stored.name for job in jobs])
    ranking = ModelRanking.of(task, dict(zip(names, models, strict=True)), compared)
    ranking = replace(ranking, group_words=next(iter(jobs[0].scored.values())).group_words)
    findings = [
        *_findings(jobs, is_by_order=any(is_by_order for _, is_by_order in paired)),
        *_notes(ranking, len(runs) > len(models)),
    ]
    ranking = replace(
        ranking,
        findings=accepting(findings, jobs[0].table.accepted),
        read_as=tuple(reading_of(job.table, votes=listed(vote)) for job in jobs),
    )
    if out is not None:
        shown = [task.headline, *([each.name for each in asked] or {task.scoring.companion} & set(usual))]
        write_ranking(ranking, list(dict.fromkeys(shown)), Path(out), has_runs=len(runs) > len(models))
    return ranking if more or named else _of_two(ranking, jobs, models, compared)


def _of_two(
    ranking: ModelRanking, jobs: list[Job], models: list[list[Scorer]], metrics: list[Metric]
) -> ModelComparison:
    first, second = models
    tests = {
        metric.name: comparison_over_runs(
            [run.jackknife(metric) for run in first], [run.jackknife(metric) for run in second], metric.bounds
        )
        for metric in metrics
    }
    lead = mean_losses(second) - mean_losses(first)
    return ModelComparison(
        jobs[0].stored.name,
        jobs[1].stored.name,
        ranking.task,
        ranking.n_clips,
        ranking.n_groups,
        (len(first), len(second)),
        tests,
        {each.name: None if each.is_signed else first[0].higher_is_better(each) for each in metrics},
        int((lead > 0).sum()),
        int((lead < 0).sum()),
        ranking.findings,
        ranking,
        ranking.read_as,
    )


def _findings(jobs: list[Job], *, is_by_order: bool) -> Iterator[Finding]:
    lacking = [each.evidence["name"] for job in jobs for each in job.table.findings if each.code == _UNMAPPED]
    for finding in (each for job in jobs for each in (*job.table_findings, *job.own_split_findings)):
        # One model may have been trained on the merged classes.
        if finding.code != _UNMAPPED or lacking.count(finding.evidence["name"]) == len(jobs):
            yield finding
    if is_by_order:
        yield Finding("paired-by-position", "info", "The tables share no ids, so rows were paired in order.")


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
    _refuse_other_groups(clips.table, runs[0].take(rows))
    paired = (ScoredTable.of(run.take(rows), clips.scorer.groups) for run in runs)
    return [by_vote(run, one.request.vote).scorer for run in paired], is_by_order


def _refuse_other_groups(first: Table, second: Table) -> None:
    """The tests are over the first table's groups, so the order of the tables must not matter."""
    for column in sorted({*first.groups} & {*second.groups} - {INFERRED_GROUP_COLUMN}):
        ours, theirs = (pd.factorize(codes_of(table.rows[column]))[0] for table in (first, second))
        if (differs := ours != theirs).any():
            raise InputError(
                f"{second.place(int(second.rows.index[differs][0]), column)}: the clips are grouped otherwise than in "
                f"{first.name}. Give each clip the same {column} in both tables."
            )


def _notes(ranking: ModelRanking, has_runs: bool) -> Iterator[Finding]:
    if not (lead := ranking.pairs[0]).is_apart and is_visible(lead.test):
        more = ranking.group_words.many + (" or runs" if has_runs else "")
        message = (
            f"The difference in {ranking.task.headline} is not significant. It may be real, but it would take more "
            f"{more} to show it."
        )
        remedy = "For a gate, 'voxeval drill --drop' says how many groups a difference needs."
        yield Finding("too-few-to-tell", "info", message, remedy)
