"""Each result as it is shown in a terminal."""

import shlex
from collections.abc import Iterable, Iterator, Sequence
from typing import TYPE_CHECKING, Any

from rich.console import Group, RenderableType
from rich.table import Table

from voxeval.columns.group_names import group_words
from voxeval.errors import counted, listing
from voxeval.findings import errors_in
from voxeval.report.text import finding_lines, grid, plain, prose

if TYPE_CHECKING:
    from voxeval.data.download import Download
    from voxeval.data.loading import Validation
    from voxeval.leakage.cues import Shortcuts
    from voxeval.leakage.results import Leakage
    from voxeval.models.importance import Importance
    from voxeval.scoring.checklist import Check
    from voxeval.scoring.comparison import ModelComparison
    from voxeval.scoring.ranking import ModelRanking
    from voxeval.scoring.results import Evaluation
    from voxeval.scoring.settings import Inputs
    from voxeval.tasks.scorer import Grid
    from voxeval.workflows.split import Split

_SHOWN = 20
_LEAKY = "leaky split"
_STYLES = {"passed": "green", "failed": "bold red", "not checked": "dim"}
_STYLES |= dict.fromkeys(["warning", "accepted", "estimated"], "yellow")


def evaluation(
    result: "Evaluation", *, verbose: bool = False, metrics: Sequence[str] = (), cues: bool = False
) -> Iterator[RenderableType]:
    """One screen, and what was asked for: these ``metrics``, the ``cues``, and any slices and importance.

    The findings come last, so that they stay in sight however much is printed.
    """
    yield checklist(result.checklist)
    yield prose(f"{result.source}: {'; '.join(_facts(result))}", "bold")
    yield _leaderboard(result)
    yield prose(" ".join(_legend(result)))
    yield from _weakest(result)
    if result.raters:
        from voxeval.report.wording import agreement_sentence

        yield prose(agreement_sentence(result.raters, result.best))
    if tables := list(_tables(result, verbose, metrics, cues)):
        yield from ("", *tables)
    yield from finding_lines(result.findings)
    if not verbose:
        yield prose("--verbose prints every metric and table, and --report FILE.html draws them.", "dim")


def _facts(result: "Evaluation") -> Iterator[str]:
    settings = result.settings
    unit = f"{settings.vote} vote" if settings.vote else result.task.rows.noun
    size = group_words(result.best.predictions, result.n_groups).with_rows(
        result.n_clips, unit, result.n_groups
    )
    if settings.is_estimate:
        size += " (found by sound, so the scores are estimates)"
    elif not settings.groups and not result.task.rows.is_recording:
        size += " (declared independent)" if result.n_groups < result.n_clips else " (as declared)"
    yield result.task.name
    yield size
    if settings.training:
        yield settings.training.split
        yield from _features(settings.training.features)


def _legend(result: "Evaluation") -> Iterator[str]:
    from voxeval.report.wording import leaky_split

    task, groups = result.task, group_words(result.best.predictions, result.n_groups)
    yield f"Null model ({task.scoring.null_model}): {task.headline} {result.null_score:.3f}."
    yield f"Brackets hold 95% intervals over {groups.many}."
    if leaky := result.settings.inflated_split:
        shared = "" if groups.are_rows else f", with {groups.many} on both sides"
        yield f"'{_LEAKY}' is the score of {leaky_split(leaky)}{shared}."
    if any(rank.behind_best and not rank.supported for rank in result.leaderboard):
        yield "'unclear' is not significantly worse than the best."


def _weakest(result: "Evaluation") -> Iterator[RenderableType]:
    card, name = result.best, result.leaderboard[0].model
    sentences = [*card.scorer.weaknesses(), *card.breakdown.remarks()]
    if sentences:
        yield prose((f"{name}: " if len(result.models) > 1 else "") + " ".join(sentences))


def checklist(checks: "Iterable[Check]") -> RenderableType:
    table = Table.grid(padding=(0, 0, 0, 2), pad_edge=True)
    for is_summary in (False, False, True):
        table.add_column(no_wrap=not is_summary, overflow="fold")
    for check in checks:
        table.add_row(plain(check.name), plain(check.outcome, _STYLES[check.outcome]), plain(check.summary))
    return Group(plain("Is this score real?", "bold"), table, "")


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
    yield prose(
        f"Shortcuts: {probed.metric} from each cue alone. A cue should not predict the label. Chance is "
        f"{probed.chance:.3f}{model}."
    )
    yield grid(["cue", "score", "share of model's gain", "model where cue misleads"], rows)
    if probed.model:
        yield prose(
            "A cue's share is its gain over chance, divided by the model's. A model that still scores well on the "
            "clips where a cue points to the wrong label does not rely on it."
        )


def _detail(detail: "str | Grid") -> RenderableType:
    if isinstance(detail, str):
        return prose(f"  {detail}\n")
    rows = detail.rows
    if detail.is_matrix:
        rows = [
            [
                name,
                *(
                    plain(size, "bold" if at == row else "" if size else "dim")
                    for at, size in enumerate(sizes)
                ),
            ]
            for row, (name, *sizes) in enumerate(rows)
        ]
    return grid(detail.header, rows, left=detail.n_names)


def _tables(
    result: "Evaluation", verbose: bool, metrics: Sequence[str], cues: bool
) -> Iterator[RenderableType]:
    if verbose:
        for name, card in result.models.items():
            yield plain(name, "bold underline")
            yield grid(["metric", "value [95% interval]"], card.metrics.items())
            yield from map(_detail, card.breakdown.details())
    elif metrics:
        rows = (
            [metric, rank.model, result.models[rank.model].metrics[metric]]
            for metric in dict.fromkeys(metrics)
            for rank in result.leaderboard
        )
        yield grid(["metric", "model", "value [95% interval]"], rows, left=2)
    ranked = [rank.model for rank in result.leaderboard if rank.model in result.importance]
    for name in ranked if verbose else ranked[:1]:
        yield plain(f"Feature importance of {name}", "bold")
        yield from _importance(result.importance[name], result.task.headline)
    if result.shortcuts and (verbose or cues):
        yield from shortcuts(result.shortcuts)
    for column in result.slices:
        yield from _slices(result, column)


def _slices(result: "Evaluation", column: str) -> Iterator[RenderableType]:
    from voxeval.metrics.registry import lookup
    from voxeval.report.wording import gap_sentences

    parts, is_rising = result.slices[column], lookup(result.task.headline).higher_is_better
    ranked = sorted(parts.items(), key=lambda part: part[1].score.value, reverse=not is_rising)
    ranked = sorted(ranked, key=lambda part: part[1].is_reference)[:_SHOWN]
    ranked = [(f"{name} (not ranked)" if part.is_reference else name, part) for name, part in ranked]
    title = column if len(parts) <= _SHOWN else f"{column} (worst {_SHOWN} of {len(parts):,})"
    rows = ([name, part.n_clips, part.score.n_groups, *part.scores.values()] for name, part in ranked)
    groups = group_words(result.best.predictions, result.n_groups)
    counted_unit = groups.many if groups.many.isalpha() else "groups"  # a longer name would crowd the scores
    yield grid([title, "clips", counted_unit, *ranked[0][1].scores], rows)
    yield from (prose(f"  {sentence}") for sentence in gap_sentences(result, column))
    yield ""


def _leaderboard(result: "Evaluation") -> RenderableType:
    task, rows = result.task, []
    for name, _, score, behind, supported in result.leaderboard:
        card = result.models[name]
        row = {
            "model": name,
            task.headline: plain(score, "bold"),
            task.section.companion_title: card.metrics[task.scoring.companion].text(2),
        }
        if result.settings.inflated_split:
            claim = card.inflated
            row[_LEAKY] = f"{claim.value:.3f} ({card.leaky_change:+.3f})" if claim else ""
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
    in_trees = "impurity share" if trees else ""
    families = ([name, *figures(*family)] for name, family in importance.families.items())
    yield grid(["family", f"{metric} lost, one by one", "shuffled together", in_trees], families)
    ranked = sorted(importance.permutation.items(), key=lambda item: -item[1])[:10]
    features = ([name, *figures(lost, trees.get(name))] for name, lost in ranked)
    yield grid(["feature", f"{metric} lost when shuffled", in_trees], features)


def comparison(result: "ModelComparison") -> Iterator[RenderableType]:
    from voxeval.report.wording import column_names, comparison_verdict
    from voxeval.scoring.differences import shown_difference

    a, b = result.names
    yield prose(f"{comparison_verdict(result)}.\n", "bold")
    size = result.ranking.group_words.with_rows(result.n_clips, "paired row", result.n_groups)
    yield prose(f"{size}. The difference is {a} minus {b}.")
    if max(result.n_runs) > 1:
        runs = f"{counted(result.n_runs[0], 'run')} of {a} and {result.n_runs[1]:,} of {b}"
        yield prose(f"The scores are means of {runs}.")
    rows = (
        [
            name,
            f"{test.a:.3f}",
            f"{test.b:.3f}",
            f"{shown_difference(test.a, test.b):+.3f} [{test.low:+.3f}, {test.high:+.3f}]",
            f"{test.p_value:.2g}",
        ]
        for name, test in result.metrics.items()
    )
    yield grid(["metric", *column_names(result), "difference [95% interval]", "p"], rows)
    directed = [name for name in result.metrics if result.higher_is_better[name] is not None]
    for better in (a, b, None):
        if metrics := [name for name in directed if result.better_name(name) == better]:
            verdict = f"{better} is better" if better else "There is no significant difference"
            yield prose(f"{verdict} in {listing(metrics, len(metrics))}.")
    yield prose(
        f"{a} does better on {counted(result.only_a_right, 'row')}, and {b} on {result.only_b_right:,}."
    )
    yield from finding_lines(result.findings)


def ranking(result: "ModelRanking", metrics: Sequence[str] = ()) -> Iterator[RenderableType]:
    from voxeval.report.wording import ranking_verdict

    yield prose(f"{ranking_verdict(result)}.\n", "bold")
    shown, places = list(dict.fromkeys([result.task.headline, *metrics])), list(result.scores)
    rows = (
        [
            f"{at}. {name}",
            *(scores[metric] for metric in shown),
            listing((places.index(other) + 1 for other in result.level_with(name)), 12),
        ]
        for at, (name, scores) in enumerate(result.scores.items(), 1)
    )
    yield grid(["model", *shown, "no significant difference from"], rows)
    yield prose(
        f"{result.group_words.with_rows(result.n_clips, 'paired row', result.n_groups)}. Brackets hold 95% intervals. "
        f"The {len(result.pairs):,} paired tests of {result.task.headline} are corrected by Holm's method."
    )
    yield from finding_lines(result.findings)


def leakage(result: "Leakage") -> Iterator[RenderableType]:
    sides = listing((f"{name}: {counted(size, 'clip')}" for name, size in result.sides.items()), 10)
    yield plain(sides, "bold")
    if result.pairs:
        shown = [
            [pair["kind"], f"{pair['strength']:.2f}", *(_stretch(pair, side) for side in "ab")]
            for pair in result.pairs[:_SHOWN]
        ]
        yield grid(["match", "strength", "clip", "its duplicate"], shown, left=4)
        if len(result.pairs) > _SHOWN:
            yield plain(f"  ... and {len(result.pairs) - _SHOWN:,} more pairs; --json lists them all.\n")
    if result.cost:
        yield plain("Score on leaked and clean clips", "bold")
        shares = ([name, f"{share.n_clips:,}", share.score or ""] for name, share in result.cost.items())
        yield grid(["held-out clips", "count", f"{result.cost['leaked'].metric} [95% interval]"], shares)
    yield from finding_lines(result.findings)
    compared = f"Compared: {listing(result.checked) or 'nothing'}."
    if result.leaks:
        yield prose(f"The split leaks. {compared}", "bold red")
    elif errors_in(result.findings):
        yield prose(f"Nothing was checked that could show a leak. {compared}", "bold red")
    elif len(result.sides) == 1:
        yield prose(
            f"There is no split to check; {counted(len(result.pairs), 'pair')} of clips repeat. {compared}",
            "bold",
        )
    elif any("accepted" in finding.evidence for finding in result.findings):
        yield prose(f"No leak found, other than what was accepted. {compared}", "bold yellow")
    elif any(finding.is_gap for finding in result.findings):
        yield prose(f"No leak in what could be checked, but not all could be. {compared}", "bold yellow")
    else:
        yield prose(f"No leak found. {compared}", "bold green")


def _stretch(pair: dict[str, Any], side: str) -> str:
    seconds = pair.get(f"{side}_seconds")
    return f"{pair[side]}{f' [{seconds[0]:.2f} s to {seconds[1]:.2f} s]' if seconds else ''}"


def split(result: "Split") -> Iterator[RenderableType]:
    rows = (
        [name, f"{part.n_clips:,}", f"{part.share:.1%}", f"{part.n_groups:,}", len(part.classes)]
        for name, part in result.parts.items()
    )
    groups = group_words(result.table, sum(part.n_groups for part in result.parts.values()))
    yield grid(
        [result.column, "clips", "share", "groups" if groups.are_rows else groups.many, "classes"], rows
    )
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
        if "path" in table:
            yield plain(
                "The audio was not opened. 'voxeval check' decodes every clip, and reports any faults.",
                "dim",
            )
