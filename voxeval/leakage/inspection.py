"""Find every tie between a table's rows, listening to the audio where it is at hand."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd
from xxhash import xxh3_64_hexdigest

from voxeval.data.schemas import AUDIO_GROUP_COLUMN, AUDIO_ID_COLUMN, SETTINGS_COLUMN
from voxeval.data.table import Table
from voxeval.errors import InputError, counted, listing
from voxeval.findings import Finding, FindingsError
from voxeval.leakage.files import on_disk, same_file, same_file_pairs
from voxeval.leakage.links import SEGMENTS, Links, Pair, codes_of, edges_of, recorded_links
from voxeval.leakage.rows import repeated_rows
from voxeval.leakage.segments import overlapping_pairs
from voxeval.leakage.shortcuts import format_findings, giveaway_findings
from voxeval.metrics.inputs import Array
from voxeval.runtime import Runtime

if TYPE_CHECKING:
    from voxeval.features.scan import Stage

# Of several reasons for one pair, the plainest is told.
_PLAINNESS = {
    "same-file": 3,
    "identical-audio": 2,
    "overlapping-segments": 1,
    "matching-audio": -1,
    SEGMENTS: -2,
}


@dataclass(frozen=True)
class Inspection:
    """``heard`` marks the rows whose audio was compared, now or when the table was made.

    ``matched`` says whether altered copies were searched for among them.
    """

    table: Table
    links: Links
    heard: Array
    matched: bool
    values: list[list[Array]]
    findings: list[Finding]


def inspect(
    table: Table,
    runtime: Runtime,
    *,
    audio_match: bool = True,
    stages: Sequence["Stage"] = (),
    written: "pd.Series[str] | None" = None,
) -> Inspection:
    """``stages`` run on the same decoded audio. ``written`` are the paths as their own tables gave them."""
    try:
        return _inspect(table, runtime, audio_match, stages, written)
    except FindingsError as error:
        if any(finding.code != "unreadable-audio" for finding in error.findings):
            raise
        if not table.skip_unreadable:
            remedy = "To go on without them, use --skip-unreadable."
            total = Finding(
                "unreadable-audio", "error", f"{counted(len(error.findings), 'file')} cannot be read.", remedy
            )
            raise FindingsError([total, *error.findings]) from None
        reasons = {finding.place.file: finding.message for finding in error.findings}
    unread = table.located.isin(reasons).to_numpy(bool)
    if unread.all():
        raise InputError(
            f"{table.name}: no clip can be read. {next(iter(reasons))}: {next(iter(reasons.values()))}"
        )
    result = _inspect(
        table.take(np.flatnonzero(~unread)),
        runtime,
        audio_match,
        stages,
        None if written is None else written[~unread],
    )
    by_class = table.rows["label"][unread].value_counts().sort_index().to_dict() if "label" in table else {}
    classes = f" ({listing((f'{label}: {size:,}' for label, size in by_class.items()), 50)})" * bool(by_class)
    size = int(unread.sum())
    message = f"Skipped {counted(size, 'unreadable clip')} of {len(table):,}{classes}: {listing(reasons, 3)}."
    skipped = Finding(
        "clips-skipped",
        "warning",
        message,
        place=table.place(),
        evidence={"by_class": by_class, "files": reasons},
    )
    return replace(result, findings=[skipped, *result.findings])


def _inspect(
    table: Table,
    runtime: Runtime,
    audio_match: bool,
    stages: Sequence["Stage"],
    written: "pd.Series[str] | None",
) -> Inspection:
    heard = np.full(len(table), AUDIO_ID_COLUMN in table and not stages)
    runs: Any = (
        table.rows[AUDIO_GROUP_COLUMN].str.replace(":.*", "", regex=True).unique()
        if AUDIO_GROUP_COLUMN in table
        else []
    )
    matched = (
        len(runs) == 1 and bool(runs[0]) and not stages
    )  # rows of two runs were never matched with each other
    result = Inspection(table, recorded_links(table), heard, matched, [], [])
    pairs: list[Pair] = []
    sources, segments = np.full(len(table), -1), table.segments()
    if "path" in table:
        found = on_disk(table)
        sources = same_file(table, found, table.rows["path"] if written is None else written)
        pairs += same_file_pairs(sources, segments)
        if (
            stages
            or ((found >= 0).all() and audio_match and not matched)
            or ((found >= 0).any() and not heard.any())
        ):
            result = _listen(table, (found >= 0) | bool(stages), stages, audio_match, runtime)
    if np.isfinite(segments[:, 1]).any():
        # Times are into the file where there is one to hear, and else may be into the recording.
        if "recording" in table and not result.heard.any():
            sources = np.where(np.isfinite(segments[:, 1]), codes_of(table.rows["recording"]), -1)
        pairs += overlapping_pairs(sources, segments)
    findings = result.findings
    if table.features:
        pairs += [] if result.heard.all() else repeated_rows(table.feature_matrix())
        findings += giveaway_findings(table) if "label" in table and SETTINGS_COLUMN not in table else ()
    ranked = sorted([*pairs, *result.links.pairs], key=lambda pair: _PLAINNESS.get(pair.kind, 0))
    plainest = {pair[:2]: pair for pair in ranked}
    return replace(result, links=replace(result.links, pairs=sorted(plainest.values())), findings=findings)


def _listen(
    table: Table, present: Array, stages: Sequence["Stage"], audio_match: bool, runtime: Runtime
) -> Inspection:
    from voxeval.features.fingerprints import Fingerprints
    from voxeval.features.scan import scan
    from voxeval.leakage.matching import matching_pairs

    rows = np.flatnonzero(present)
    audible = table if present.all() else table.take(rows)
    facts, values, findings = scan(audible, [*stages, *([Fingerprints()] if audio_match else [])], runtime)
    digests = np.zeros(len(table), "U32")
    digests[rows] = facts["digest"].astype(str)
    columns = table.rows.drop(columns=AUDIO_GROUP_COLUMN, errors="ignore").assign(
        **{AUDIO_ID_COLUMN: digests}
    )
    links = recorded_links(replace(table, rows=columns))
    if audio_match:
        matches = matching_pairs(audible, facts, values.pop(), runtime)
        moved = [pair._replace(a=int(rows[pair.a]), b=int(rows[pair.b])) for pair in matches]
        links = replace(links, pairs=[*links.pairs, *moved])
        groups = links.audio_groups()
        ordered = digests.argsort()
        least = digests[ordered[np.unique(groups[ordered], return_index=True)[1]]]
        run = xxh3_64_hexdigest(digests[ordered].tobytes())
        columns[AUDIO_GROUP_COLUMN] = f"{run}:" + np.where(
            np.isin(groups, groups[edges_of(moved)]), least[groups], ""
        )
    if "label" in table:
        findings += format_findings(audible, facts)
    return Inspection(replace(table, rows=columns), links, present, audio_match, values, findings)
