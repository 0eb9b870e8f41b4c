"""Building blocks for the terminal. Users' text is only ever wrapped in ``Text``, so it stays text."""

import re
import textwrap
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

from rich import box
from rich.console import Console, ConsoleOptions, Group, RenderableType, RenderResult
from rich.padding import Padding
from rich.table import Table
from rich.text import Text

from voxeval.errors import printable
from voxeval.findings import Finding

STYLES = {"error": "bold red", "warning": "bold yellow", "info": "dim"}
_WIDTH_IN_LOGS = 160


def console(*, stderr: bool = False) -> Console:
    screen = Console(stderr=stderr, markup=False, emoji=False, highlight=False)
    if not screen.is_terminal:
        screen.width = _WIDTH_IN_LOGS
    return screen


def plain(value: object, style: str = "") -> Text:
    return Text(printable(value), style)


class _Prose(Text):
    def wrapped(self, width: int) -> Text:
        """Break between words only, so that a path stays in one piece, and keep each line's indent."""
        lines = []
        for line in self.plain.split("\n"):
            indent = line.removesuffix(line.lstrip())
            lines += textwrap.wrap(
                line, width, subsequent_indent=indent, break_long_words=False, break_on_hyphens=False
            ) or [""]
        return Text("\n".join(lines), self.style)


def prose(value: object, style: str = "") -> Text:
    """Sentences, which a terminal shows wrapped. Commands and code are ``plain``, so that they can be copied."""
    return _Prose(printable(value), style)


@dataclass(frozen=True)
class _Grid:
    header: list[Text]
    rows: list[list[Text]]
    left: int

    def __rich_console__(self, screen: Console, options: ConsoleOptions) -> RenderResult:
        columns = zip(self.header, *self.rows, strict=True)
        is_tight = sum(2 + max(cell.cell_len for cell in column) for column in columns) > options.max_width
        table = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, collapse_padding=True)
        for position, title in enumerate(self.header):
            table.add_column(title, justify="left" if position < self.left else "right", overflow="fold")
        # A long heading gives way before the rows' names do.
        table.columns[0].no_wrap = all(row[0].cell_len <= options.max_width // 3 for row in self.rows)
        for row in self.rows:
            figures = row[self.left :]
            table.add_row(*row[: self.left], *(map(_on_two_lines, figures) if is_tight else figures))
        yield Padding(table, (0, 0, 0, 2), expand=False)


def _on_two_lines(figure: Text) -> Text:
    """Put an interval under its value, where the table would break it in the middle."""
    return Text(re.sub(r" (?=[\[(])", "\n", figure.plain, count=1), figure.style)


def grid(header: Sequence[object], rows: Iterable[Sequence[object]], *, left: int = 1) -> RenderableType:
    """Lay out a table whose first ``left`` columns are names and whose others are figures."""
    cells = [[cell if isinstance(cell, Text) else plain(cell) for cell in row] for row in rows]
    return Group(_Grid(list(map(plain, header)), cells, left), "")


def finding_lines(findings: Iterable[Finding]) -> Iterator[Text]:
    for finding in findings:
        style = STYLES[finding.severity]
        yield Text.assemble((f"{finding.severity} [{finding.code}]", style), " ", plain(finding.place, "dim"))
        yield prose(f"  {finding.message}")
        if finding.remedy:
            yield prose(f"  {finding.remedy}", "italic")


def show(parts: Iterable[RenderableType], screen: Console | None = None) -> None:
    """In a log, nothing is wrapped but tables, so that a message can be searched for."""
    screen = screen or console()
    for part in parts:
        shown = part.wrapped(screen.width) if isinstance(part, _Prose) and screen.is_terminal else part
        screen.print(shown, soft_wrap=isinstance(part, Text | str))
