"""Building blocks for the terminal. Users' text is only ever wrapped in ``Text``, so it stays text."""

from collections.abc import Iterable, Iterator, Sequence

from rich import box
from rich.console import Console, Group, RenderableType
from rich.padding import Padding
from rich.table import Table
from rich.text import Text

from voxeval.errors import printable
from voxeval.findings import Finding

_STYLES = {"error": "bold red", "warning": "bold yellow", "info": "dim"}
_WIDTH_IN_LOGS = 160


def console(*, stderr: bool = False) -> Console:
    screen = Console(stderr=stderr, markup=False, emoji=False, highlight=False)
    if not screen.is_terminal:
        screen.width = _WIDTH_IN_LOGS
    return screen


def plain(value: object, style: str = "") -> Text:
    return Text(printable(value), style)


def grid(header: Sequence[object], rows: Iterable[Sequence[object]], *, left: int = 1) -> RenderableType:
    """Lay out a table whose first ``left`` columns are names and whose others are figures."""
    table = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, collapse_padding=True)
    for position, title in enumerate(header):
        table.add_column(plain(title), justify="left" if position < left else "right", overflow="fold")
    for row in rows:
        table.add_row(*(cell if isinstance(cell, Text) else plain(cell) for cell in row))
    return Group(Padding(table, (0, 0, 0, 2), expand=False), "")


def finding_lines(findings: Iterable[Finding]) -> Iterator[Text]:
    for finding in findings:
        style = _STYLES[finding.severity]
        yield Text.assemble((f"{finding.severity} [{finding.code}]", style), " ", plain(finding.place, "dim"))
        yield plain(f"  {finding.message}")
        if finding.remedy:
            yield plain(f"  {finding.remedy}", "italic")


def show(parts: Iterable[RenderableType], screen: Console | None = None) -> None:
    """Lines are left for the terminal to wrap, so that a path can be copied in one piece."""
    screen = screen or console()
    for part in parts:
        screen.print(part, soft_wrap=isinstance(part, Text | str))
