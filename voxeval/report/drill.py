"""A drill as it is shown in a terminal."""

from collections.abc import Iterator

from rich.console import RenderableType

from voxeval.errors import listing
from voxeval.probes.drill.results import Drill, Tally, main_line
from voxeval.report.text import finding_lines, grid, plain, prose


def drill_view(result: Drill) -> Iterator[RenderableType]:
    for name, gate in result.gates.items():
        yield prose(f"{name}: {gate.group_words.with_rows(gate.n_clips, 'clip', gate.n_groups)}", "bold")
        rows = (
            [
                fault,
                each.meaning,
                plain(count_text(each), "bold red" if each.is_missed else ""),
                listing(each.rules, 2),
            ]
            for fault, each in gate.faults.items()
        )
        yield grid(["injected fault", "what happens", "caught", "by the rules"], rows, left=4)
        yield prose(false_alarm_sentence(gate.equally_good))
        yield prose(main_line(gate.metric, gate.smallest_drop), "bold")
        if gate.need is not None:
            yield prose(gate.need, "bold")
        yield ""
    yield from finding_lines(result.findings)


def count_text(tally: Tally) -> str:
    return f"{tally.n_failed} of {tally.n_trials}"


def false_alarm_sentence(tally: Tally) -> str:
    rules = f", on {listing(tally.rules, 3)}" if tally.rules else ""
    return (
        f"False alarms: an equally good model fails in {count_text(tally)} trials ({tally.share:.1%}){rules}."
    )
