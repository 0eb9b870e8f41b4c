"""What a job does where no column names the speakers: infer groups, and check what was claimed."""

from dataclasses import replace
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd
from xxhash import xxh3_64_hexdigest

from voxeval.columns.groups import speaker_is_label
from voxeval.columns.standard import INFERRED_GROUP_COLUMN
from voxeval.data.locating import has_audio
from voxeval.data.table import Table
from voxeval.errors import InputError, counted
from voxeval.leakage.gaps import how_to_group, lacks_ids
from voxeval.leakage.links import codes_of
from voxeval.leakage.results import Mixing
from voxeval.leakage.sides import side_columns, sides_of
from voxeval.leakage.voices.findings import CLEAR_TENDENCY, mixing_findings, split_kept
from voxeval.metrics.inputs import Array
from voxeval.pipeline.linking import Linked, link
from voxeval.runtime import Runtime
from voxeval.splits.grouping import require_groups

if TYPE_CHECKING:  # a check of tables with ids loads none of this
    from voxeval.leakage.voices.space import Space

_FEWEST_CLIPS, _FEWEST_FEATURES = 20, 8


def needs_voices(table: Table) -> bool:
    """Tell whether groups are to be inferred, or independence checked. Stop if there is no way to groups."""
    can_infer = not table.groups and lacks_ids(table) and has_audio(table)
    if not can_infer:
        require_groups(table)
    return can_infer or table.independent


def grouped(held_out: Table, runtime: Runtime, audio_match: bool) -> Linked:
    """Link clips that are only scored, with inferred groups for the intervals if they have no others."""
    voices = needs_voices(held_out) and not held_out.independent
    linked = link(held_out, runtime, audio_match, voices=voices)
    return with_inferred_groups(linked, runtime, keep_split=False)


def with_inferred_groups(linked: Linked, runtime: Runtime, *, keep_split: bool) -> Linked:
    """Give a table without groups inferred ones. With ``keep_split``, its own split stays unless it is mixed."""
    table = linked.table
    if table.groups or table.independent:
        return linked
    if (space := space_of(linked, runtime)) is None:
        why = (
            "all the audio is needed"
            if linked.voices is None
            else f"{counted(len(table), 'clip is', 'clips are')} too few"
        )
        raise InputError(
            f"{table.name}: no column says which clips share a speaker or a recording, and {why} to infer "
            f"that. {how_to_group()}"
        )
    return grouped_by(space, linked, runtime, keep_split=keep_split)


def grouped_by(space: "Space", linked: Linked, runtime: Runtime, *, keep_split: bool) -> Linked:
    from voxeval.leakage.voices.clusters import infer_groups
    from voxeval.leakage.voices.mixing import mixing_of

    table, links, findings = linked.table, linked.links, linked.findings
    groups = infer_groups(space, links.groups(), runtime)
    if keep_split and (column := next(iter(side_columns(table)), None)):
        sides = sides_of(table, column)[0]
        mixing = mixing_of(space, sides, runtime)
        findings = [*findings, *mixing_findings(table, mixing)]
        if mixing.verdict != "mixed":  # a few clips in the wrong group must not condemn a sound split
            groups = groups * (sides.max() + 1) + sides
            findings.append(split_kept(table, mixing))
    # The names are of this run alone, so that the groups of two tables are never taken for the same.
    run = xxh3_64_hexdigest(space.centred.tobytes())[:6]
    numbers = pd.factorize(groups[space.rows])[0][space.rows.argsort()] + 1
    table = table.with_columns({INFERRED_GROUP_COLUMN: [f"{run}-{number}" for number in numbers]})
    ids = {INFERRED_GROUP_COLUMN: codes_of(table.rows[INFERRED_GROUP_COLUMN])}
    return linked._replace(
        table=replace(table, groups=(INFERRED_GROUP_COLUMN,)),
        links=replace(links, ids=ids),
        findings=findings,
    )


def sides_mixing(linked: Linked, sides: Array, runtime: Runtime) -> Mixing | None:
    """Judge a split by its sound, if there is one and its clips were described."""
    if not sides.any() or (space := space_of(linked, runtime)) is None:
        return None
    from voxeval.leakage.voices.mixing import mixing_of

    return mixing_of(space, sides, runtime)


def doubtful_clusters(
    linked: Linked, runtime: Runtime, least: float = CLEAR_TENDENCY
) -> "tuple[Space, float] | None":
    """Return the space and the tendency of clips that were declared independent, if that is at ``least`` so high."""
    table = linked.table
    if not table.independent or speaker_is_label(table):
        return None
    from voxeval.leakage.voices.tendency import clustering_tendency

    # A table's own features are enough to raise a doubt, though not to vouch for groups.
    if linked.voices is None and len(table.features) >= _FEWEST_FEATURES:
        linked = linked._replace(voices=table.feature_matrix())
    if (space := space_of(linked, runtime)) is None:
        return None
    tendency = clustering_tendency(space, runtime)
    return (space, tendency) if tendency >= least else None


def space_of(linked: Linked, runtime: Runtime) -> "Space | None":
    """Return None if the clips were not described, or are too few to learn from."""
    table = linked.table
    if linked.voices is None or len(table) < _FEWEST_CLIPS:
        return None
    from voxeval.leakage.voices.space import learn_space

    strata = table.strata.to_numpy(object) if "label" in table else np.zeros(len(table))
    return learn_space(linked.voices, strata, linked.links.copy_sets(), runtime)
