"""The groups that a split must keep whole, and what to say when there are too few."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np
import pandas as pd

from voxeval.columns.groups import speaker_is_label
from voxeval.columns.standard import INFERRED_GROUP_COLUMN
from voxeval.columns.usual_names import usual_column
from voxeval.data.folders import layout_hint
from voxeval.data.table import Table
from voxeval.errors import InputError, counted, listing, option
from voxeval.findings import Finding
from voxeval.leakage.crossings import duplicate_findings
from voxeval.leakage.gaps import how_to_group, is_grouped
from voxeval.leakage.links import SEGMENTS, Links, recorded_links
from voxeval.metrics.inputs import Array
from voxeval.stats.jackknife import read_groups


def require_groups(table: Table) -> None:
    """Stop unless the table says which clips belong together, or the user says that none do."""
    if table.independent and is_grouped(table):
        raise InputError(
            f"{table.name}: the clips were declared independent, but {listing(map(repr, table.groups))} links "
            f"them together. Leave {option('independent')} out."
        )
    if table.independent or table.groups:
        return
    speaker = usual_column(table.rows.columns, "speaker")
    if speaker_is_label(table):
        problem = (
            "the speaker is the label, and no column names a recording or a session to keep apart instead"
        )
    else:
        problem = "no column says which clips share a speaker or a recording, so a score could not be trusted"
    hint = layout_hint(table.rows["path"].tolist()) if "path" in table and speaker is None else ""
    raise InputError(f"{table.name}: {problem}. {how_to_group()} {hint}".strip())


def stated_links(table: Table) -> Links:
    """Return the links that the table's own columns state. Stops if they do not say which clips belong together."""
    require_groups(table)
    links = recorded_links(table)
    if "path" in table and not table.groups:  # rows of one file are never independent
        return replace(links, ids={"path": pd.factorize(table.rows["path"])[0]})
    return links


def groups_by_name(table: Table, links: Links) -> Array:
    """Number the groups for scoring as ``stats`` numbers their ids, so that both deal them into the same blocks."""
    groups = links.groups()
    if not table.groups:
        return groups
    ids = links.ids[table.groups[0]]
    first_rows = np.zeros(ids.max() + 1, np.intp)
    first_rows[ids[::-1]] = np.arange(len(ids))[::-1]
    names = table.rows[table.groups[0]].iloc[first_rows]
    least = np.full(groups.max() + 1, len(names))
    np.minimum.at(least, groups[first_rows], read_groups(names, names))
    numbers: Array = least.argsort().argsort()[groups]
    return numbers


def stable_groups(links: Links, order: Array) -> Array:
    """Number the groups for splitting, by their first row in the table's canonical order, whatever order it came in."""
    groups = np.empty(len(order), np.intp)
    groups[order] = pd.factorize(links.groups()[order])[0]
    return groups


def joined_findings(table: Table, links: Links, groups: Array) -> Iterator[Finding]:
    """Say which clips were linked by more than their ids."""
    before, after = int(Links(len(table), links.ids, ()).groups().max()) + 1, int(groups.max()) + 1
    outcome = (
        f"That joined {before:,} groups into {after:,}"
        if after < before
        else "They were already in one group"
    )
    return duplicate_findings(
        table, links, None, f"{outcome}, so each pair stays on one side of every split."
    )


def require_enough(table: Table, links: Links, groups: Array, needed: int) -> None:
    """Stop if the groups are too few, and say which links chained them together."""
    n_groups = int(groups.max()) + 1
    if n_groups >= needed:
        return
    causes = [
        f"{column!r} has {counted(int(codes.max()) + 1, 'value')}" for column, codes in links.ids.items()
    ]
    if INFERRED_GROUP_COLUMN in links.ids:
        causes = ["they were inferred from the sound, and the segments of one file count as one source"]
    by_ids = Links(len(table), links.ids, ()).groups()
    if len(links.ids) > 1:
        one_key = option("group", "+".join(links.ids))
        causes.append(
            f"together these columns leave {counted(int(by_ids.max()) + 1, 'group')} (for one key, use {one_key})"
        )
    remedy = "Ask for fewer parts, remove the clips that join groups, or add more speakers."
    if bridges := [pair for pair in links.pairs if by_ids[pair.a] != by_ids[pair.b]]:
        names = table.clip_names
        shown = [f"{names[a]} with {names[b]} ({kind})" for a, b, kind, *_ in bridges if kind != SEGMENTS]
        causes += [f"the same audio joins {listing(shown, 5)}"] if shown else []
        if len(shown) < len(bridges):
            causes.append("the segments of one file count as one recording, and stay together")
            remedy = "If a file joins separate recordings, cut it into one file for each. Otherwise, add recordings."
    raise InputError(
        f"{table.name}: the clips form {counted(n_groups, 'group')}, and {needed} are needed: "
        f"{'; '.join(causes) or 'there are too few clips'}. {remedy}"
    )
