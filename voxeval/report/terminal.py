"""Each result as it is shown in a terminal."""

import shlex
from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING, Any

from rich.console import RenderableType

from voxeval.errors import counted, listing
from voxeval.findings import errors_in
from voxeval.report.sections import SECTIONS
from voxeval.report.text import finding_lines, grid, plain

if TYPE_CHECKING:
    from voxeval.data.download import Download
    from voxeval.data.loading import Validation
    from voxeval.leakage.results import Leakage
    from voxeval.models.importance import Importance
    from voxeval.probes.shortcuts.probing import Shortcuts
    from voxeval.scoring.checklist import Check
    from voxeval.scoring.comparison import ModelComparison
    from voxeval.scoring.results import Evaluation
    from voxeval.scoring.settings import Inputs
    from voxeval.workflows.split import Split

_SHOWN = 20
_STYLES = {"passed": "green", "failed": "bold red", "not checked": "dim"}
_STYLES |= dict.fromkeys(["warning", "accepted", "estimated"], "yellow")


def evaluation(result: "Evaluation", *, details: bool = True) -> Iterator[RenderableType]:
    """The details come before the scores, so that those and the findings end up in sight."""
    task, settings = result.task, result.settings
    yield checklist(result.checklist)
    if details:
        yield from _details(result)
    unit = f"{settings.vote} vote" if settings.vote else "clip"
    groups = f"by {' and '.join(settings.groups)}" if settings.groups else "(declared independent)"
    if settings.is_estimate:
        groups = "inferred from the sound, so the scores are estimates"
    facts = [task.name, f"{counted(result.n_clips, unit)} in {counted(result.n_groups, 'group')} {groups}"]
    if settings.training:
        facts += [settings.training.split, *_features(settings.training.features)]
    yield plain(f"{result.source}: {'; '.join(facts)}", "bold")
    yield _leaderboard(result)
    yield plain(f"Null {task.headline}, from {task.null_model}: {result.null_score:.3f}.")
    yield plain("Brackets hold 95% intervals over groups.")
    if any(rank.behind_best and not rank.supported for rank in result.leaderboard):
        yield plain("'unclear' means that the data do not show the model to be worse than the best.")
    if leaky := settings.inflated_split:
        yield plain(f"'{leaky}' is the {task.headline} that would be claimed with groups on both sides.")
    yield from finding_lines(result.findings)


def checklist(checks: "Iterable[Check]") -> RenderableType:
    rows = ([check.name, plain(check.outcome, _STYLES[check.outcome]), check.summary] for check in checks)
    return grid(["Is this score real?", "", ""], rows, left=3)


def shortcuts(probed: "Shortcuts") -> Iterator[RenderableType]:
    rows = (
        [
            name,
            cue.score,
            "" if cue.share is None else f"{cue.share:.0%}",
            f"{cue.against.value:.3f} on {counted(cue.n_against, 'clip')}" if cue.against else "",
        ]
        for name, cue in probed.cues.items()
    )
    model = f", and the best model has {probed.model.value:.3f}" if probed.model else ""
    yield plain(f"What should not matter, by {probed.metric}. Chance is {probed.chance:.3f}{model}.")
    yield grid(["cue", "alone", "of the model's gain", "the model where the cue is wrong"], rows)


def _details(result: "Evaluation") -> Iterator[RenderableType]:
    from voxeval.metrics.registry import lookup

    headline = result.task.headline
    for name, card in result.models.items():
        yield plain(name, "bold underline")
        yield grid(["metric", "value [95% interval]"], card.metrics.items())
        yield from SECTIONS[result.task.name](card.breakdown)
        if name in result.importance:
            yield from _importance(result.importance[name], headline)
    if result.shortcuts:
        yield from shortcuts(result.shortcuts)
    for column, parts in result.slices.items():
        is_rising = lookup(headline).higher_is_better
        ranked = sorted(parts.items(), key=lambda part: part[1].score.value, reverse=not is_rising)[:_SHOWN]
        title = column if len(parts) <= _SHOWN else f"{column} (worst {_SHOWN} of {len(parts):,})"
        rows = ([name, part.n_clips, part.score.n_groups, *part.scores.values()] for name, part in ranked)
        yield grid([title, "clips", "groups", *ranked[0][1].scores], rows)
        for metric, gap in result.gaps(column).items():
            yield plain(f"  The gap in {metric} between {gap.best} and {gap.worst} is {gap.size}.")
        yield ""


def _leaderboard(result: "Evaluation") -> RenderableType:
    task, rows = result.task, []
    for name, _, score, behind, supported in result.leaderboard:
        card = result.models[name]
        row = {
            "model": name,
            task.headline: plain(score, "bold"),
            task.companion_title: card.metrics[task.companion].text(2),
        }
        if leaky := result.settings.inflated_split:
            claim = card.inflated
            row[leaky] = f"{claim.value:.3f} ({claim.value - score.value:+.3f})" if claim else ""
        if len(result.models) > 1:
            row["rank"] = "best" if behind is None else "worse" if supported else "unclear"
        rows.append(row)
    return grid(list(rows[0]), (list(row.values()) for row in rows))


def _features(inputs: "Inputs | None") -> Iterator[str]:
    if inputs is None:
        return
    if inputs.sample_rate is None:
        yield f"{counted(inputs.n_features, 'feature')} ({listing(inputs.made_with['columns'], 2)})"
    else:
        yield f"{inputs.n_features} {inputs.features} features at {inputs.sample_rate:,} Hz"
    if inputs.reduce:
        yield f"reduced by {inputs.reduce}"


def _importance(importance: "Importance", metric: str) -> Iterator[RenderableType]:
    def figures(*values: float | None) -> list[str]:
        return ["" if value is None else f"{value:.3f}" for value in values]

    trees = importance.trees or {}
    in_trees = "share in trees" if trees else ""
    families = ([name, *figures(*family)] for name, family in importance.families.items())
    yield grid(["family", f"{metric} lost, summed", "shuffled together", in_trees], families)
    ranked = sorted(importance.permutation.items(), key=lambda item: -item[1])[:10]
    features = ([name, *figures(lost, trees.get(name))] for name, lost in ranked)
    yield grid(["feature", f"{metric} lost when shuffled", in_trees], features)


def comparison(result: "ModelComparison") -> Iterator[RenderableType]:
    yield plain(f"A: {result.a}\nB: {result.b}", "bold")
    yield plain(f"{counted(result.n_clips, 'paired row')} in {counted(result.n_groups, 'group')}")
    if max(result.n_runs) > 1:
        yield plain(
            f"The scores are means of {counted(result.n_runs[0], 'run')} of A and {result.n_runs[1]:,} of B."
        )
    rows = (
        [name, f"{test.a:.3f}", f"{test.b:.3f}", test, result.better[name] or "not shown"]
        for name, test in result.metrics.items()
    )
    yield grid(["metric", "A", "B", "A - B [95% interval]", "better"], rows)
    yield plain(f"A does better on {counted(result.only_a_right, 'row')}, and B on {result.only_b_right:,}.")
    yield from finding_lines(result.findings)


def leakage(result: "Leakage") -> Iterator[RenderableType]:
    sides = listing((f"{name}: {counted(size, 'clip')}" for name, size in result.sides.items()), 10)
    yield plain(sides, "bold")
    if result.pairs:
        shown = [
            [pair["kind"], f"{pair['strength']:.2f}", *(_stretch(pair, side) for side in "ab")]
            for pair in result.pairs[:_SHOWN]
        ]
        yield grid(["match", "strength", "this clip", "and this one"], shown, left=4)
        if len(result.pairs) > _SHOWN:
            yield plain(f"  ... and {len(result.pairs) - _SHOWN:,} more pairs; --json lists them all.\n")
    if result.cost:
        shares = ([name, f"{share.n_clips:,}", share.score or ""] for name, share in result.cost.items())
        yield grid(["held-out clips", "count", f"{result.cost['leaked'].metric} [95% interval]"], shares)
    yield from finding_lines(result.findings)
    compared = f"Compared: {listing(result.checked) or 'nothing'}."
    if result.leaks:
        yield plain(f"The split leaks. {compared}", "bold red")
    elif errors_in(result.findings):
        yield plain(f"Nothing was checked that could show a leak. {compared}", "bold red")
    elif len(result.sides) == 1:
        yield plain(
            f"There is no split to check; {counted(len(result.pairs), 'pair')} of clips repeat. {compared}",
            "bold",
        )
    elif any("accepted" in finding.evidence for finding in result.findings):
        yield plain(f"No leak found, other than what was accepted. {compared}", "bold yellow")
    elif any(finding.is_gap for finding in result.findings):
        yield plain(f"No leak in what could be checked, but not all could be. {compared}", "bold yellow")
    else:
        yield plain(f"No leak found. {compared}", "bold green")


def _stretch(pair: dict[str, Any], side: str) -> str:
    seconds = pair.get(f"{side}_seconds")
    return f"{pair[side]}{f' [{seconds[0]:.2f} s to {seconds[1]:.2f} s]' if seconds else ''}"


def split(result: "Split") -> Iterator[RenderableType]:
    rows = (
        [name, f"{part.n_clips:,}", f"{part.share:.1%}", f"{part.n_groups:,}", len(part.classes)]
        for name, part in result.parts.items()
    )
    yield grid([result.column, "clips", "share", "groups", "classes"], rows)
    yield from finding_lines(result.findings)


def download(result: "Download") -> Iterator[RenderableType]:
    yield plain(f"{result.corpus.credit} is in {result.folder}", "bold")
    yield plain(f"Licence: {result.corpus.licence}.")
    yield plain(f"Next: voxeval evaluate {shlex.quote(str(result.folder))} --layout {result.name}")


def validation(result: "Validation") -> Iterator[RenderableType]:
    yield from finding_lines(result.findings)
    if (table := result.table) is None:
        yield plain("The table is not valid.", "bold red")
    else:
        features = f" and {counted(len(table.features), 'feature')}" if table.features else ""
        kind = "feature" if table.kind == "features" else table.kind
        yield plain(
            f"{table.name} is a valid {kind} table of {counted(len(table), 'row')}{features}.", "bold green"
        )
