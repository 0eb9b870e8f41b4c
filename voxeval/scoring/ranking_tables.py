"""A ranking as a table for a paper or a pull request. The models' names stay text."""

from collections.abc import Callable, Sequence
from pathlib import Path

from voxeval.errors import InputError, listing, markdown_text, printable
from voxeval.findings import errors_in
from voxeval.scoring.ranking import ModelRanking
from voxeval.storage import check_output, write_text

_MARK = "A ranking by voxeval"
_LATEX = {
    "\\": r"\textbackslash{}",
    "~": r"\textasciitilde{}",
    "^": r"\textasciicircum{}",
    "|": r"\textbar{}",
}
_LATEX |= {
    "<": r"\textless{}",
    ">": r"\textgreater{}",
    **{sign: f"\\{sign}" for sign in "&%$#_{}"},
    "[": "{[}",
}


def check_table_file(file: Path) -> None:
    if file.suffix.lower() not in (".md", ".tex"):
        raise InputError(f"{file} must end in .md for Markdown, or in .tex for LaTeX. Give such a name.")
    check_output(file, lambda earlier: _MARK.encode() in earlier.read_bytes().partition(b"\n")[0])


def write_ranking(ranking: ModelRanking, metrics: Sequence[str], file: Path, *, has_runs: bool) -> None:
    """The table travels alone, so its caption has the caveats."""
    sentences = [
        _method(ranking),
        *["The scores of a model with several training runs are their means."] * has_runs,
    ]
    if any(each.code == "optimistic-threshold" for each in ranking.findings):
        sentences.append("Scores of decisions are optimistic, as the threshold was chosen on these clips.")
    if errors := dict.fromkeys(each.code for each in errors_in(ranking.findings)):
        sentences.append(f"These scores cannot be trusted, as the checks found errors: {listing(errors)}.")
    written = _latex if file.suffix.lower() == ".tex" else _markdown
    write_text(file, written(ranking, metrics, " ".join(sentences)))


def _method(ranking: ModelRanking) -> str:
    return (
        f"{ranking.group_words.with_rows(ranking.n_clips, ranking.task.rows.noun, ranking.n_groups)}. Brackets hold "
        f"95% intervals over {ranking.group_words.many}. Bold marks the best "
        f"{ranking.task.headline.replace('_', ' ')}, and those that are not significantly worse, by paired tests "
        "with Holm's correction."
    )


def _rows(
    ranking: ModelRanking, metrics: Sequence[str], text: Callable[[str], str], bold: str
) -> list[list[str]]:
    """The first metric is the headline."""
    leading, rows = {ranking.best, *ranking.level_with(ranking.best)}, []
    for name, scores in ranking.scores.items():
        first, *others = (str(scores[metric]) for metric in metrics)
        rows.append([text(name), bold.format(first) if name in leading else first, *others])
    return [["Model", *(text(metric.replace("_", " ")) for metric in metrics)], *rows]


def _markdown(ranking: ModelRanking, metrics: Sequence[str], caption: str) -> str:
    head, *rows = _rows(ranking, metrics, markdown_text, "**{}**")
    lines = [f"| {' | '.join(cells)} |" for cells in (head, [":--", *["--:"] * len(metrics)], *rows)]
    return "\n".join([f"<!-- {_MARK} -->", "", *lines, "", caption, ""])


def _latex(ranking: ModelRanking, metrics: Sequence[str], caption: str) -> str:
    def text(words: str) -> str:
        return printable(" ".join(words.split())).translate(str.maketrans(_LATEX))

    head, *rows = (" & ".join(cells) + r" \\" for cells in _rows(ranking, metrics, text, r"\textbf{{{}}}"))
    table = [
        rf"\begin{{tabular}}{{l{'r' * len(metrics)}}}",
        r"\hline",
        head,
        r"\hline",
        *rows,
        r"\hline",
        r"\end{tabular}",
    ]
    caption_line = rf"\caption{{{text(caption)}}}"
    return "\n".join(
        [f"% {_MARK}", r"\begin{table}", r"\centering", caption_line, *table, r"\end{table}", ""]
    )
