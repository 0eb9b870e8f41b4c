"""The findings on sources that were inferred from the sound alone."""

from collections.abc import Iterator

from voxeval.data.table import Table
from voxeval.errors import counted, how_to_accept, option
from voxeval.findings import Finding, Severity
from voxeval.leakage.results import Mixing
from voxeval.stats import Interval

CLEAR_TENDENCY = 0.4  # the least tendency at which clips are said to cluster plainly


def mixing_findings(table: Table, mixing: Mixing | None, *, is_trusted: bool = False) -> Iterator[Finding]:
    """A verdict that ``is_trusted`` stands in for ids, which is worth a warning."""
    if mixing is None:
        return
    crossings = (
        f"a clip's nearest neighbour is on another side {mixing.ratio:.2f} times as often as in a leaky split by "
        "clip"
    )
    if mixing.verdict == "mixed":
        message = (
            "The sides sound as if they share speakers or recordings: "
            f"the clips plainly cluster, and {crossings}."
        )
        again = "List the clips of both sides in one table, and split that" if table.parts else "Split again"
        remedy = (
            f"{again} with 'voxeval split', which infers groups, or name the real ones with {option('group')}. If "
            "the model is meant only for these speakers or recordings, accept this with "
            f"{how_to_accept('sides-mixed')}."
        )
        # Clips may cluster by what is said, so the user's word counts for something.
        severity: Severity = "warning" if table.independent else "error"
        yield Finding("sides-mixed", severity, message, remedy, table.place(), mixing._asdict())
    elif not table.independent:
        verdict = (
            "The sides sound like different speakers or recordings, which is an estimate"
            if mixing.verdict == "apart"
            else "The sound cannot tell whether the sides share speakers or recordings"
        )
        yield Finding(
            "sides-compared",
            "warning" if is_trusted else "info",
            f"{verdict}: {crossings}.",
            "",
            table.place(),
            mixing._asdict(),
        )


def split_kept(table: Table, mixing: Mixing) -> Finding:
    message = "The given split was kept, so the inferred groups are used only for the intervals."
    if mixing.verdict == "apart":
        return Finding("split-kept", "info", message, place=table.place())
    message += " If it is a split by clip, it may leak and inflate the score."
    remedy = f"Ask for new folds with {option('folds')}, and compare."
    return Finding("split-kept", "warning", message, remedy, table.place())


def not_independent(
    table: Table, tendency: float, scores: tuple[str, Interval, Interval] | None = None
) -> Finding:
    """``scores`` are a model's name, its score as declared, and that with the clusters apart. Without them it warns."""
    message = "The clips were declared independent, but they cluster by sound"
    remedy = (
        f"Name the speakers or recordings with {option('group')}, or leave {option('independent')} out to have "
        "groups inferred. If the clusters are not speakers or recordings, accept this with "
        f"{how_to_accept('not-independent')}."
    )
    if scores is None:
        message += ". Whether a score depends on that was not tested."
        return Finding("not-independent", "warning", message, remedy, table.place(), {"tendency": tendency})
    model, declared, apart = scores
    message += (
        f", and the score depends on it: with {counted(apart.n_groups, 'inferred group')} kept apart, the "
        f"{table.task.headline} of {model} goes from {declared.value:.3f} to {apart.value:.3f}."
    )
    evidence = {
        "tendency": tendency,
        "model": model,
        "metric": table.task.headline,
        "declared": declared.to_dict(),
        "groups_apart": apart.to_dict(),
    }
    return Finding("not-independent", "error", message, remedy, table.place(), evidence)
