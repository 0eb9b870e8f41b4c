"""Score the predictions of any model."""

import os
from pathlib import Path
from typing import Unpack

from voxeval.data.options import Names, TableOptions, listed, refuse_unknown_keywords
from voxeval.data.readings import reading_of
from voxeval.findings import accepting, distinct
from voxeval.leakage.gaps import has_inferred_groups, ungrouped_findings
from voxeval.metrics.resolving import Metrics, as_metrics
from voxeval.pipeline.job import Job
from voxeval.pipeline.request import Request
from voxeval.scoring.results import Evaluation
from voxeval.scoring.runs import RunSource, are_named_sources
from voxeval.scoring.scorecard import Scorecard, null_findings
from voxeval.scoring.settings import Settings
from voxeval.scoring.slices import Bands, bands_in


def score(
    predictions: RunSource,
    *,
    metrics: Metrics = (),
    vote: str | None = None,
    slices: Names = (),
    bands: Bands | Names | None = None,
    out: str | os.PathLike[str] | None = None,
    audio_match: bool = False,
    **options: Unpack[TableOptions],
) -> Evaluation:
    """Score a predictions table, with intervals over groups.

    Parameters
    ----------
    predictions : path, data frame, Table, or a list or dict of them
        The model in the result is named after the file, or else ``"model"``. Several runs, as a glob, a
        list or a ``run`` column, are a model each. A dict gives each model its name.
    metrics : str, callable, Metric or list of them
        Metrics to add to the usual ones: registered names, your own functions, or ``"module:function"``.
    vote : str, optional
        A column, such as ``recording``, whose clips vote on one prediction.
    slices : str or list of str
        Columns to give the headline metric by. ``"sex+age"`` crosses two.
    bands : mapping or list of str, optional
        The edges at which to slice columns of numbers, as ``{"age": [35, 55]}`` or ``"age=35,55"``.
    out : path, optional
        A folder to save the result in.
    audio_match : bool
        Search the audio for altered copies too. Clips whose files are identical always count as one group.
    **options
        How to read it; see :class:`TableOptions`.

    Returns
    -------
    Evaluation

    Examples
    --------
    >>> import pandas as pd
    >>> rows = pd.DataFrame({"label": list("abab"), "prediction": list("abaa"), "speaker": [1, 1, 2, 2]})
    >>> score(rows).models["model"].metrics["accuracy"].value
    0.75
    """
    refuse_unknown_keywords(score, options)
    asked, edges = as_metrics(metrics), bands_in(bands)
    job = Job(Request(predictions, options, stored=True, vote=vote, audio_match=audio_match))
    table, runs = job.table, job.scored
    if len(runs) == 1 and not are_named_sources(predictions):
        is_file = isinstance(predictions, str | os.PathLike)
        name = Path(table.name).stem.removeprefix("predictions-") if is_file else "model"
        runs = {name: next(iter(runs.values()))}
    cards = {name: Scorecard.of(run, asked) for name, run in runs.items()}
    findings = [
        *job.table_findings,
        *job.own_split_findings,
        *ungrouped_findings(table, "warning"),
        *(
            each
            for name, card in cards.items()
            for each in null_findings(f"The model behind {name!r}", card.null_test, card.predictions)
        ),
    ]
    positive = next(iter(cards.values())).scorer.positive
    settings = Settings(table.groups, positive, vote, is_estimate=has_inferred_groups(table))
    read_as = reading_of(table, slices=[*listed(slices), *edges], votes=listed(vote))
    result = Evaluation(
        job.stored.name, cards, accepting(distinct(findings), table.accepted), settings, read_as=(read_as,)
    )
    result = result.with_raters().sliced(listed(slices), asked, edges)
    if out is not None:
        result.save(out)
    return result
