"""Which clips have a copy, and which of those disagree with it."""

from collections.abc import Iterator

from voxeval.data.table import Table
from voxeval.leakage.crossings import conflicting_pairs
from voxeval.leakage.links import SEGMENTS, Links
from voxeval.probes.corpus.issues import Issue

COPY_CODES = ("duplicate-audio", "conflicting-labels", "conflicting-groups")


def copy_issues(table: Table, links: Links) -> Iterator[Issue]:
    conflicts = conflicting_pairs(table, links)
    of_groups = [pair for column, pairs in conflicts.items() if column != "label" for pair in pairs]
    repeats = [pair for pair in links.pairs if pair.kind != SEGMENTS]
    rows, names = table.rows.index.tolist(), table.short_names
    for code, pairs in zip(COPY_CODES, (repeats, conflicts.get("label", []), of_groups), strict=True):
        if code == "conflicting-labels" and "label" not in table:
            continue
        both_ways = (each for pair in pairs for each in ((pair.a, pair.b), (pair.b, pair.a)))
        yield Issue(code, "have a copy", {rows[own]: f"matches {names[other]}" for own, other in both_ways})
