"""A gate's verdicts as Markdown, for a pull request. Users' text stays text."""

from collections.abc import Iterator, Sequence

from voxeval.errors import counted, listing, markdown_text, printable
from voxeval.report.changes import ChangeTable, detail_tables, score_table
from voxeval.report.verdicts import (
    ACCEPTED,
    Verdicts,
    accepted_in,
    by_cause,
    notes_in,
    warnings_in,
    with_warnings,
)


def gate_markdown(verdicts: Verdicts, state: str, left_out: Sequence[str]) -> str:
    blocks = [f"## {with_warnings(f'Model gate {state}', verdicts)}", *_blocks(verdicts, left_out)]
    return "\n\n".join(blocks) + "\n"


def _blocks(verdicts: Verdicts, left_out: Sequence[str]) -> Iterator[str]:
    yield from (
        f"> **{markdown_text(each.message)}** ({markdown_text(str(each.place))})"
        for each in accepted_in(verdicts)
    )
    if scores := score_table(verdicts):
        yield _table(scores)
        if failed := [each["rule"] for each in verdicts if each["outcome"] == "failed"]:
            yield f"**Failed:** {markdown_text(listing(dict.fromkeys(failed)))}. The reasons are below."
    yield from map(markdown_text, (*left_out, *(note.message for note in notes_in(verdicts))))
    for table in detail_tables(verdicts):
        yield from (f"### {markdown_text(table.title)}", *([table.note] if table.note else []), _table(table))
    causes, judged = by_cause(verdicts)
    for cause in causes:
        yield f"### {markdown_text(cause.gate)}: what stopped the rules"
        yield from (_indented(cause.verdicts[0]["explanation"]), f"{markdown_text(cause.effect)}.")
    for each in judged:
        if each["outcome"] == "failed":
            yield f"### {markdown_text(each['gate'])}: {markdown_text(each['rule'])} failed"
            yield _indented(each["explanation"])
    if warnings := [each for each in warnings_in(verdicts) if each.code not in ACCEPTED]:
        yield "### Warnings"
        yield "\n".join(
            f"- {markdown_text(each.message)} ({markdown_text(str(each.place))})" for each in warnings
        )
    for outcome in ("skipped", "passed"):
        rows = [
            [each["gate"], each["rule"], each["summary"]] for each in judged if each["outcome"] == outcome
        ]
        if rows:
            yield f"<details><summary>{counted(len(rows), 'rule')} {outcome}</summary>"
            yield from (_table(ChangeTable("", ["Gate", "Rule", "Why"], rows, 3)), "</details>")


def _table(table: ChangeTable) -> str:
    sides = ["---" if column < table.n_names else "--:" for column in range(len(table.header))]
    rows = ([*map(markdown_text, row[: table.n_names]), *row[table.n_names :]] for row in table.rows)
    return "\n".join(f"| {' | '.join(cells)} |" for cells in (table.header, sides, *rows))


def _indented(text: str) -> str:
    return "\n".join(f"    {line}" for line in printable(text).splitlines())
