"""Set a baseline's runs beside today's clips."""

from collections.abc import Sequence
from dataclasses import replace

from voxeval.data.columns import column_named
from voxeval.data.table import Table
from voxeval.errors import counted
from voxeval.gate.baselines import ACCEPT, keyed_as
from voxeval.gate.verdicts import Verdict
from voxeval.scoring.pairing import Pairing, pair_rows
from voxeval.scoring.scored import ScoredTable
from voxeval.scoring.voting import by_vote
from voxeval.tasks.scorer import Scorer


def matched(clips: ScoredTable, baseline: Sequence[Table], vote: str | None = None) -> list[Scorer] | Verdict:
    """Return the baseline's scorers in the order of the clips, or a failure if it is of other clips."""
    table, scorer = clips
    keys, before = keyed_as(baseline[0], table), []
    units = {} if vote is None else {vote: table.rows[column_named(table, vote)]}
    for stored in baseline:
        run = replace(stored, rows=table.task.target.typed(stored.rows, ["label", "prediction"]))
        pairing = pair_rows(keys, run, ("the predictions", "the baseline"))
        if pairing.differences:
            return _changed_set(pairing, run)
        rows = run.rows.iloc[pairing.rows].set_axis(table.rows.index).assign(**units)
        before.append(
            ScoredTable.of(replace(run, rows=rows, task=table.task), scorer.groups, scorer.positive)
        )
    return [by_vote(run, vote).scorer for run in before]


def _changed_set(pairing: Pairing, baseline: Table) -> Verdict:
    details = [f"{difference}." for difference in pairing.differences]
    if len(dropped := baseline.rows.drop(index=pairing.rows[pairing.rows >= 0].tolist())):
        wrong = int((dropped["label"] != dropped["prediction"]).sum())
        details.append(
            f"The baseline was wrong on {wrong:,} of the {counted(len(dropped), 'clip')} that are gone."
        )
    summary = "the validation set changed, so it was not compared with the baseline"
    return Verdict.failing("validation-set-changed", summary, details, f"Restore those clips. {ACCEPT}")
