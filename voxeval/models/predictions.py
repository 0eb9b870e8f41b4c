"""Score and compare the predictions of any model."""

import os
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, Unpack

import pandas as pd

from voxeval.data.loading import Source, TableOptions, load
from voxeval.data.table import Table
from voxeval.errors import InputError, counted
from voxeval.findings import Finding, Shown, worst_first
from voxeval.leakage.links import recorded_links
from voxeval.metrics.registry import lookup
from voxeval.models.grouping import require_groups
from voxeval.models.pairing import pair_rows
from voxeval.models.results import Evaluation, null_findings
from voxeval.models.scoring import USUAL_METRICS, Scorecard, Scorer
from voxeval.models.slices import slice_scores
from voxeval.models.voting import by_vote
from voxeval.stats import Comparison
from voxeval.stats.comparisons import comparison_of


def scorer_of(table: Table, independent: bool, positive: str | None) -> Scorer:
    require_groups(table, independent)
    links = recorded_links(table)
    if "path" in table and not table.groups:  # rows of one file are not independent, whatever was declared
        links = replace(links, ids={"path": pd.factorize(table.rows["path"])[0]})
    return Scorer(table, links.groups(), positive)


def repeat_findings(table: Table) -> Iterator[Finding]:
    keys = [name for name in ("path", "start", "end", *table.groups) if name in table]
    if (
        "path" in table
        and table.rows["path"].nunique() < len(table)
        and (repeated := table.rows.duplicated(keys)).any()
    ):
        row = int(table.rows.index[repeated][0])
        subject = counted(int(repeated.sum()), "row repeats", "rows repeat")
        message = f"{subject} a clip, such as {table.rows.loc[row, 'path']!r}."
        yield Finding(
            "repeated-rows",
            "error",
            message,
            "Keep one row a clip, or tell them apart with start and end.",
            table.place(row),
        )


def score(
    predictions: Source,
    *,
    metrics: Sequence[str] = (),
    positive: str | None = None,
    vote: str | None = None,
    slices: Sequence[str] = (),
    independent: bool = False,
    out: str | os.PathLike[str] | None = None,
    **options: Unpack[TableOptions],
) -> Evaluation:
    """Score a predictions table. The one model in the result is named after the file.

    ``metrics`` adds to the usual ones. ``vote`` names a column, such as ``recording``, whose clips
    vote on one prediction. ``slices`` names columns to give the accuracy by.
    """
    table = load(predictions, "predictions", **options)
    scorer = by_vote(scorer_of(table, independent, positive), vote)
    name = (
        Path(predictions).stem.removeprefix("predictions-")
        if isinstance(predictions, str | os.PathLike)
        else "model"
    )
    card = Scorecard.of(scorer, more=metrics)
    findings = worst_first(
        [*table.findings, *repeat_findings(table), *null_findings({name: card.versus_null})]
    )
    settings = {"groups": list(table.groups), "positive": positive, "vote": vote}
    result = Evaluation(table.name, {name: card}, findings, settings, slices=slice_scores(scorer, slices))
    if out is not None:
        result.save(out)
    return result


@dataclass(frozen=True)
class ModelComparison(Shown):
    """Paired tests of table ``a`` against table ``b``, by metric."""

    a: str
    b: str
    n_clips: int
    n_groups: int
    metrics: dict[str, Comparison]
    only_a_right: int
    only_b_right: int
    findings: tuple[Finding, ...]

    @property
    def better(self) -> dict[str, str | None]:
        """For each metric, "A" or "B" if the data support a difference."""
        return {
            name: "AB"[(test.difference > 0) != lookup(name).higher_is_better]
            if test.p_value < 0.05
            else None
            for name, test in self.metrics.items()
        }

    def to_dict(self) -> dict[str, Any]:
        tests = {name: {**test.to_dict(), "better": self.better[name]} for name, test in self.metrics.items()}
        return {**vars(self), "metrics": tests, "findings": [finding.to_dict() for finding in self.findings]}


def compare(
    a: Source,
    b: Source,
    *,
    metrics: Sequence[str] = (),
    positive: str | None = None,
    vote: str | None = None,
    independent: bool = False,
    **options: Unpack[TableOptions],
) -> ModelComparison:
    """Compare two predictions tables of the same clips, paired by path and tested group by group."""
    tables = [load(source, "predictions", **options) for source in (a, b)]
    rows, differences = pair_rows(tables[0], tables[1], ("A", "B"))
    if differences:
        raise InputError(
            f"{tables[0].name} (A) and {tables[1].name} (B) are not of the same clips: {'; '.join(differences)}. "
            "Predict the same clips with both models."
        )
    clips = scorer_of(tables[0], independent, positive)
    first, second = (
        by_vote(each, vote) for each in (clips, Scorer(tables[1].take(rows), clips.groups, positive))
    )
    ranked = [] if first.lacks_scores_for() or second.lacks_scores_for() else ["roc_auc"]
    tests = {
        name: comparison_of(first.jackknife(name), second.jackknife(name), lookup(name).bounds)
        for name in (*USUAL_METRICS, *ranked, *metrics)
    }
    findings = [finding for table in tables for finding in table.findings]
    if "path" not in tables[0]:
        findings.append(
            Finding("paired-by-position", "info", "There is no path column, so rows were paired in order.")
        )
    only_a, only_b = int((first.right & ~second.right).sum()), int((second.right & ~first.right).sum())
    return ModelComparison(
        tables[0].name,
        tables[1].name,
        len(first),
        first.counts.n_groups,
        tests,
        only_a,
        only_b,
        worst_first(findings),
    )
