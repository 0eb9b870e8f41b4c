"""A corpus check as it is shown in a terminal: one screen, worst first."""

from collections.abc import Iterator
from typing import TYPE_CHECKING

from rich.console import RenderableType
from rich.text import Text

from voxeval.errors import counted
from voxeval.findings import Finding
from voxeval.report.text import STYLES, finding_lines, grid, plain, prose
from voxeval.report.wording import agreement_sentence

if TYPE_CHECKING:
    from voxeval.probes.corpus.makeup import Portion
    from voxeval.probes.corpus.results import CorpusCheck

_SHOWN = 5


def corpus_view(result: "CorpusCheck", *, verbose: bool = False) -> Iterator[RenderableType]:
    yield prose(size_of(result), "bold")
    yield from (prose(f"  {line}") for line in make_up_lines(result))
    if result.raters:
        yield prose(f"  {agreement_sentence(result.raters)}")
    yield ""
    if verbose:
        for column, values in result.make_up.items():
            rows = (
                [name, f"{each.n_clips:,}", f"{each.minutes:,.1f}" if each.minutes else ""]
                for name, each in values.items()
            )
            yield grid([column, "clips", "minutes"], rows)
    brief = (
        []
        if verbose
        else [each for each in result.findings if each.code in result.issues and each.severity != "error"]
    )
    if brief:
        yield grid(
            ["issue", "the worst clip", "clips", "share"], (_row(result, each) for each in brief), left=2
        )
    if (
        doubtful := result.flagged("doubtful-label", None if verbose else _SHOWN)
        if "labels" in result.checked
        else []
    ):
        yield grid(["doubtful label", "why"], ([each.clip, each.detail] for each in doubtful), left=2)
    yield from finding_lines(each for each in result.findings if each not in brief)
    is_clean = all(each.severity == "info" for each in result.findings)
    yield prose(f"{'Nothing found. ' * is_clean}{checked_sentence(result)}", "bold green" if is_clean else "")
    if not verbose:
        yield prose(
            "--verbose explains each issue, --out FILE.csv lists every clip, "
            "and --report FILE.html --report-audio plays them.",
            "dim",
        )


def _row(result: "CorpusCheck", finding: Finding) -> list[Text | str]:
    issue, (worst,) = result.issues[finding.code], result.flagged(finding.code, 1)
    example = f"{worst.clip} ({worst.detail.partition('. ')[0]})"
    return [
        plain(finding.code, STYLES[finding.severity]),
        example,
        f"{len(issue.clips):,}",
        f"{result.shares[finding.code]:.1%}",
    ]


def checked_sentence(result: "CorpusCheck") -> str:
    checked = "; ".join(f"{name} ({how})" for name, how in result.checked.items())
    return f"Checked: {checked or 'only the table'}."


def size_of(result: "CorpusCheck") -> str:
    minutes = "" if result.minutes is None else f", {result.minutes:,.1f} minutes"
    return f"{result.table.name}: {counted(len(result.table), 'clip')}{minutes}"


def make_up_lines(result: "CorpusCheck") -> Iterator[str]:
    for column, values in result.make_up.items():
        names = list(values)
        most, least = (_portion(name, values[name]) for name in (names[0], names[-1]))
        yield (
            f"{column}: {counted(len(names), 'value')}; the largest is {most}, and the smallest {least}"
            if len(names) > 1
            else f"{column}: {most}"
        )


def _portion(name: str, portion: "Portion") -> str:
    minutes = f", {portion.minutes:,.1f} min" if portion.minutes else ""
    return f"{name} ({counted(portion.n_clips, 'clip')}{minutes})"
