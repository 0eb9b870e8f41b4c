"""Each result as it is shown in a terminal."""

import shlex
from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

from rich.console import RenderableType

from voxeval.errors import counted, listing
from voxeval.report.text import finding_lines, grid, plain

if TYPE_CHECKING:
    from voxeval.data.download import Download
    from voxeval.data.loading import Validation
    from voxeval.leakage.check import Leakage
    from voxeval.metrics import ConfusionMatrix
    from voxeval.models.importance import Importance
    from voxeval.models.predictions import ModelComparison
    from voxeval.models.results import Evaluation
    from voxeval.models.scoring import Scorecard
    from voxeval.models.splitting import Split

_FULL_MATRIX = 16  # classes
_SHOWN = 20


def evaluation(result: "Evaluation", *, details: bool = True) -> Iterator[RenderableType]:
    """The details come first, so that the summary and the findings end up in sight."""
    for name, card in result.models.items() if details else ():
        yield plain(name, "bold underline")
        yield from _scorecard(card)
        if name in result.importance:
            yield from _importance(result.importance[name])
    for column, parts in result.slices.items():
        ranked = sorted(parts.items(), key=lambda part: part[1].accuracy.value)[:_SHOWN]
        title = column if len(parts) <= _SHOWN else f"{column} (worst {_SHOWN} of {len(parts):,})"
        yield grid(
            [title, "clips", "groups", "accuracy"],
            ([name, size, score.n_groups, score] for name, (size, score) in ranked),
        )
    settings = result.settings
    unit = f"{settings['vote']} vote" if settings.get("vote") else "clip"
    groups = (
        f" by {' and '.join(settings['groups'])}" if settings.get("groups") else " (declared independent)"
    )
    facts = [f"{counted(result.n_clips, unit)} in {counted(result.n_groups, 'group')}{groups}"]
    if "features" in settings:
        facts += [settings["split"], _features(settings["features"])]
        facts += [f"reduced by {reduction}"] if (reduction := settings["features"]["reduce"]) else []
    yield plain(f"{result.source}: {'; '.join(facts)}", "bold")
    leaky = settings.get("inflated_split")
    rows = []
    for name, accuracy, behind, supported in result.leaderboard:
        card = result.models[name]
        claim = (
            [f"{card.inflated.value:.3f} ({card.inflated.value - accuracy.value:+.3f})"]
            if card.inflated
            else []
        )
        standing = ["best" if behind is None else "worse" if supported else "unclear"] * (
            len(result.models) > 1
        )
        rows.append([name, plain(accuracy, "bold"), card.metrics["f1_macro"].text(2), *claim, *standing])
    yield grid(
        ["model", "accuracy", "macro F1", *([leaky] if leaky else []), *["rank"] * (len(rows) > 1)], rows
    )
    yield plain(f"Null accuracy, from always guessing the most frequent class: {result.null_accuracy:.3f}.")
    yield plain("Brackets hold 95% intervals over groups.")
    if any(rank.behind_best and not rank.supported for rank in result.leaderboard):
        yield plain("'unclear' means that the data do not show the model to be worse than the best.")
    if leaky:
        yield plain(f"'{leaky}' is the accuracy that would be claimed with groups on both sides.")
    yield from finding_lines(result.findings)


def _features(settings: dict[str, Any]) -> str:
    if "sample_rate" in settings:
        return f"{settings['n_features']} {settings['features']} features at {settings['sample_rate']:,} Hz"
    return f"{counted(settings['n_features'], 'feature')} ({listing(settings['columns'], 2)})"


def _scorecard(card: "Scorecard") -> Iterator[RenderableType]:
    yield grid(["metric", "value [95% interval]"], card.metrics.items())
    classes = (
        [label, *(each.text(2) for each in scores[:3]), scores.support]
        for label, scores in card.per_class.items()
    )
    yield grid(["class", "recall", "precision", "F1", "clips"], classes)
    yield _confusion(card.confusion)


def _importance(importance: "Importance") -> Iterator[RenderableType]:
    def figures(*values: float | None) -> list[str]:
        return ["" if value is None else f"{value:.3f}" for value in values]

    trees = importance.trees or {}
    families = ([name, *figures(*family)] for name, family in importance.families.items())
    yield grid(
        ["family", "accuracy lost, summed", "shuffled together", "share in trees" * bool(trees)], families
    )
    ranked = sorted(importance.permutation.items(), key=lambda item: -item[1])[:10]
    features = ([name, *figures(lost, trees.get(name))] for name, lost in ranked)
    yield grid(["feature", "accuracy lost when shuffled", "share in trees" * bool(trees)], features)


def _confusion(matrix: "ConfusionMatrix") -> RenderableType:
    labels, counts = matrix.labels, matrix.tolist()
    if len(labels) > _FULL_MATRIX:
        cells = [
            (true, pred, size)
            for true, row in zip(labels, counts, strict=True)
            for pred, size in zip(labels, row, strict=True)
        ]
        mistakes = sorted(
            (cell for cell in cells if cell[0] != cell[1] and cell[2]), key=lambda cell: -cell[2]
        )
        return grid(["true class", "most often mistaken for", "clips"], mistakes[:_SHOWN], left=2)
    numbered = sum(len(label) + 2 for label in labels) + max(16, *map(len, labels)) > 76
    names = [f"{number} {label}" for number, label in enumerate(labels, 1)] if numbered else labels
    rows = (
        [
            name,
            *(
                plain(size, "bold" if at == row else "" if size else "dim")
                for at, size in enumerate(counts[row])
            ),
        ]
        for row, name in enumerate(names)
    )
    return grid(["true \\ predicted", *(range(1, len(labels) + 1) if numbered else labels)], rows)


def comparison(result: "ModelComparison") -> Iterator[RenderableType]:
    yield plain(f"A: {result.a}\nB: {result.b}", "bold")
    yield plain(f"{counted(result.n_clips, 'paired row')} in {counted(result.n_groups, 'group')}")
    rows = (
        [name, f"{test.a:.3f}", f"{test.b:.3f}", test, result.better[name] or "not shown"]
        for name, test in result.metrics.items()
    )
    yield grid(["metric", "A", "B", "A - B [95% interval]", "better"], rows)
    yield plain(
        f"Only A is right on {counted(result.only_a_right, 'row')}, and only B on {result.only_b_right:,}."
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
        yield grid(["match", "strength", "this clip", "and this one"], shown, left=4)
        if len(result.pairs) > _SHOWN:
            yield plain(f"  ... and {len(result.pairs) - _SHOWN:,} more pairs; --json lists them all.\n")
    if result.cost:
        shares = ([name, f"{share.n_clips:,}", share.accuracy or ""] for name, share in result.cost.items())
        yield grid(["held-out clips", "count", "accuracy [95% interval]"], shares)
    yield from finding_lines(result.findings)
    compared = f"Compared: {listing(result.checked) or 'nothing'}."
    if result.leaks:
        yield plain(f"The split leaks. {compared}", "bold red")
    elif len(result.sides) == 1:
        yield plain(
            f"There is no split to check; {counted(len(result.pairs), 'pair')} of clips repeat. {compared}",
            "bold",
        )
    elif any(finding.code.endswith("not-checked") for finding in result.findings):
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
