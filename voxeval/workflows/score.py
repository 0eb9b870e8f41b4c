"""Score the predictions of any model."""

import os
from pathlib import Path
from typing import Unpack

from voxeval.data.loading import Source, load
from voxeval.data.options import Names, TableOptions, listed
from voxeval.findings import worst_first
from voxeval.scoring.results import Evaluation
from voxeval.scoring.scorecard import Scorecard, null_findings
from voxeval.scoring.scored import ScoredTable, repeat_findings
from voxeval.scoring.settings import Settings
from voxeval.scoring.voting import by_vote


def score(
    predictions: Source,
    *,
    metrics: Names = (),
    positive: str | None = None,
    vote: str | None = None,
    slices: Names = (),
    out: str | os.PathLike[str] | None = None,
    **options: Unpack[TableOptions],
) -> Evaluation:
    """Score a predictions table, with intervals over groups.

    Parameters
    ----------
    predictions : path, data frame or Table
        The one model in the result is named after the file, or else ``"model"``.
    metrics : str or list of str
        Registered metrics to add to the usual ones.
    positive : str, optional
        The class that one-class metrics are of.
    vote : str, optional
        A column, such as ``recording``, whose clips vote on one prediction.
    slices : str or list of str
        Columns to give the headline metric by.
    out : path, optional
        A folder to save the result in.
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
    table = load(predictions, "predictions", **options)
    scored = by_vote(ScoredTable.of(table, positive=positive), vote)
    card = Scorecard.of(scored, listed(metrics))
    is_file = isinstance(predictions, str | os.PathLike)
    name = Path(table.name).stem.removeprefix("predictions-") if is_file else "model"
    findings = [*table.findings, *repeat_findings(table), *null_findings(name, card.versus_null, table.task)]
    settings = Settings(table.groups, scored.scorer.positive, vote)
    result = Evaluation(table.name, {name: card}, worst_first(findings), settings).sliced(listed(slices))
    if out is not None:
        result.save(out)
    return result
