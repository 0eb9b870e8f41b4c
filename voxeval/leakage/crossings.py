"""Turn links between rows into findings. A link across the sides of a split is an error."""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
import pandas as pd

from voxeval.columns.cells import number_text
from voxeval.columns.usual_names import usual_column
from voxeval.data.table import Table
from voxeval.errors import counted, listing, option
from voxeval.findings import Finding, Place
from voxeval.leakage.links import SEGMENTS, Links
from voxeval.leakage.pairs import Pair
from voxeval.metrics.inputs import Array

_LISTED = 200
_LEAKS = {
    **dict.fromkeys(["same-file", SEGMENTS], ("shared-file", "are the same file")),
    **dict.fromkeys(["equal-features", "near-equal-features"], ("shared-features", "have the same features")),
    "overlapping-segments": ("overlapping-segments", "overlap in one recording"),
}


def straddling(codes: Array, sides: Array) -> Array:
    """Mark the rows whose code occurs on more than one side."""
    some_side = np.zeros(codes.max() + 2, sides.dtype)
    some_side[codes] = sides
    on_both = np.zeros(len(some_side), bool)
    on_both[codes[sides != some_side[codes]]] = True
    marked: Array = on_both[codes] & (codes >= 0)
    return marked


def leak_findings(table: Table, links: Links, sides: Array, kind: str) -> Iterator[Finding]:
    """``sides`` numbers each row's part, and ``kind`` says whether those are of a "fold" or a "split"."""
    where = "in more than one fold" if kind == "fold" else "on both sides of the split"
    for column, codes in links.ids.items():
        if (shared := straddling(codes, sides)).any():
            spellings = table.rows[column][shared].groupby(codes[shared]).unique()
            names = sorted(" = ".join(each) for each in spellings)
            message = (
                f"{counted(len(names), f'value of {column!r} is', f'values of {column!r} are')} {where}: "
                f"{listing(names)}. That affects {shared.sum():,} of {counted(len(table), 'clip')}."
            )
            evidence = {"values": names[:_LISTED], "n_values": len(names), "n_clips": int(shared.sum())}
            remedy = _remedy(table, sides, shared)
            if "+" not in column and (corpus := usual_column(table.rows.columns, "corpus")):
                remedy += (
                    f" If the same id means different ones in each {corpus}, use "
                    f"{option('group', f'{corpus}+{column}')}."
                )
            yield Finding("shared-group", "error", message, remedy, table.place(column=column), evidence)
    crossing: dict[tuple[str, str], list[Pair]] = {}
    for pair in links.pairs:
        if sides[pair.a] != sides[pair.b]:
            leak = _LEAKS.get(pair.kind, ("shared-audio", "hold the same audio"))
            crossing.setdefault(leak, []).append(pair)
    for (code, what), pairs in crossing.items():
        message = f"Clips that {what} are {where}, in {_examples(table, pairs)}."
        is_leaked = np.isin(np.arange(len(table)), [row for pair in pairs for row in (pair.a, pair.b)])
        remedy = _remedy(table, sides, is_leaked)
        yield Finding(code, "error", message, remedy, Place(table.name), _evidence(table, pairs))


def _remedy(table: Table, sides: Array, is_leaked: Array) -> str:
    again = (
        "with 'voxeval split TABLE --out NEW.csv', which keeps each speaker, recording and copy on one side."
    )
    if not table.parts:
        return f"Split again {again}"
    # That command takes one table, so two have to be joined first.
    join = f"the clips of both sides in one table, and split that {again}"
    if is_leaked[sides == 0].all():  # nothing would be left to train on
        return f"List {join}"
    return f"Remove those clips from {table.parts[0].name}, and train again. Or list {join}"


def duplicate_findings(table: Table, links: Links, sides: Array | None, remedy: str) -> Iterator[Finding]:
    """Report repeats that cross no split, and one sound under two labels or two ids."""
    repeats = [pair for pair in links.pairs if pair.kind != SEGMENTS]
    if within := [pair for pair in repeats if sides is None or sides[pair.a] == sides[pair.b]]:
        message = f"The same audio occurs more than once, in {_examples(table, within)}."
        evidence = _evidence(table, within)
        yield Finding("duplicate-audio", "warning", message, remedy, Place(table.name), evidence)
    for column, differing in conflicting_pairs(table, links).items():
        cells = number_text(table.rows[column].iloc[list(differing[0][:2])])
        message = (
            f"The same audio is filed under different values of {column!r}, such as {cells.iloc[0]!r} "
            f"and {cells.iloc[1]!r}, in {_examples(table, differing)}."
        )
        code = "conflicting-labels" if column == "label" else "conflicting-groups"
        remedy = "Listen to them, and correct the one that is wrong."
        yield Finding(
            code, "warning", message, remedy, table.place(column=column), _evidence(table, differing)
        )


def conflicting_pairs(table: Table, links: Links) -> dict[str, list[Pair]]:
    """Find the copies that differ in the label or in a group column, by column. Windows may differ in label."""
    copies = [pair for pair in links.pairs if pair.kind not in (SEGMENTS, "overlapping-segments")]
    columns = {"label": pd.factorize(table.rows["label"])[0]} if "label" in table and copies else {}
    return {
        column: differing
        for column, codes in {**columns, **links.ids}.items()
        if (differing := [pair for pair in copies if -1 != codes[pair.a] != codes[pair.b] != -1])
    }


def passage_finding(table: Table, places: Sequence[tuple[int, tuple[float, float]]]) -> Finding:
    """Report a passage that many unrelated clips share. ``places`` has a row and its seconds for each time."""
    names, n_clips = table.clip_names, len({row for row, _ in places})
    row, (begin, end) = places[0]
    message = (
        f"{counted(n_clips, 'clip')} that otherwise differ share one passage, such as {begin:.1f} to {end:.1f} s "
        f"of {names[row]}. That does not count as a copy; they were compared on the rest of their sound."
    )
    remedy = (
        "Listen to it. Cut out a chime or an announcement, which a model may learn. "
        "If it is the sound to be classified, give these clips one id in a 'recording' column."
    )
    listed = [{"clip": names[row], "seconds": list(seconds)} for row, seconds in places[:_LISTED]]
    evidence = {"places": listed, "n_clips": n_clips}
    return Finding("common-passage", "warning", message, remedy, Place(table.name), evidence)


def background_finding(table: Table, rows: Sequence[int]) -> Finding:
    names = [table.clip_names[row] for row in rows]
    message = (
        f"At least {counted(len(names), 'clip')} have a noise recording in common beneath different sounds, such as "
        f"{listing(names[:3])}. That does not count as a copy."
    )
    remedy = (
        "If that is augmentation, use other noise for validation. "
        "If it is one session, give those clips one id in a 'recording' column."
    )
    evidence = {"clips": names[:_LISTED], "n_clips": len(names)}
    return Finding("common-background", "warning", message, remedy, Place(table.name), evidence)


def remainder_finding(table: Table, rows: Sequence[int]) -> Finding:
    """Report the clips that have too little sound beside a common passage to be matched on."""
    names = [table.clip_names[row] for row in rows]
    message = (
        f"{counted(len(names), 'clip has', 'clips have')} too little sound, apart from a passage that many clips "
        f"share, for copies to be ruled out: {listing(names, 3)}."
    )
    remedy = "Listen to them. Cut the passage out, or give copies one id in a 'recording' column."
    evidence = {"clips": names[:_LISTED], "n_clips": len(names)}
    return Finding("copies-not-checked", "warning", message, remedy, Place(table.name), evidence)


def described(table: Table, pair: Pair) -> dict[str, Any]:
    """Return a pair as JSON values."""
    names = table.clip_names
    record = {"a": names[pair.a], "b": names[pair.b], "kind": pair.kind, "strength": pair.strength}
    if pair.overlap:
        record["a_seconds"], record["b_seconds"] = map(list, pair.overlap)
    return record | {"a_audio": table.stretch(pair.a)._asdict(), "b_audio": table.stretch(pair.b)._asdict()}


def _examples(table: Table, pairs: Sequence[Pair]) -> str:
    names = table.short_names
    shown = "; ".join(f"{names[pair.a]} and {names[pair.b]} ({pair.kind})" for pair in pairs[:3])
    return f"{counted(len(pairs), 'pair')}: {shown}{'; and more' if len(pairs) > 3 else ''}"


def _evidence(table: Table, pairs: Sequence[Pair]) -> dict[str, Any]:
    return {"pairs": [described(table, pair) for pair in pairs[:_LISTED]], "n_pairs": len(pairs)}
