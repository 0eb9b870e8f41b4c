"""Say what could not be compared, so that it is never called clean."""

from collections.abc import Iterator

import numpy as np

from voxeval.columns.groups import groups_nothing, has_one_inference, speaker_is_label
from voxeval.columns.standard import INFERRED_GROUP_COLUMN, SPLIT_GROUP_COLUMN
from voxeval.columns.usual_names import usual_column
from voxeval.data.folders import layout_hint
from voxeval.data.table import Table
from voxeval.errors import counted, in_a_gate, listing, option
from voxeval.findings import Finding, Severity
from voxeval.leakage.audio_ids import AudioCompared
from voxeval.leakage.results import Compared


def table_gaps(table: Table, *, is_vouched: bool = False) -> Iterator[Finding]:
    """Where the sound ``is_vouched`` for by the user and keeps the sides apart, ids are not missed."""
    place, tables = table.place(), table.parts
    if tables and all(each.features for each in tables) and not table.features:
        message = "The feature rows were not compared, as the tables have no feature column in common."
        yield Finding("features-not-checked", "warning", message, "Give the columns the same names.", place)
    if len({"path" in each for each in tables}) == 2:
        message = "Only one of the tables has paths, so files and audio were not compared."
        yield Finding("paths-not-checked", "warning", message, "Name the other table's column 'path'.", place)
    one_sided = [name for each in tables for name in each.groups if name not in table.groups]
    if one_sided and not is_vouched:
        message = f"Only one of the tables has {listing(map(repr, one_sided))}, so that was not checked."
        yield Finding("groups-not-checked", "warning", message, "Add the column to the other table.", place)
    elif table.groups:
        yield from ungrouped_findings(table, "warning", is_vouched=is_vouched)
    elif not table.independent and not is_vouched:
        why = (
            "the speaker is the label, and no column names a recording"
            if usual_column(table.rows.columns, "speaker")
            else "no column names them"
        )
        message = f"Speakers and recordings were not checked, as {why}."
        remedy = f"{how_to_group()} {_how_to_vouch()}".strip()
        yield Finding("groups-not-checked", "warning", message, remedy, place)


def ungrouped_findings(table: Table, severity: Severity, *, is_vouched: bool = False) -> Iterator[Finding]:
    """Report group columns that hold no two clips together. One that names speakers may be true, and only warns."""
    if has_inferred_groups(table):
        yield from _inferred_findings(table, is_vouched)
    elif table.groups and not table.independent and not is_grouped(table):
        columns = listing(map(repr, table.groups))
        message = (
            f"Nearly every clip has its own value of {columns}, so no speaker or recording is kept apart."
        )
        names_speakers = usual_column(table.groups, "speaker") is not None
        yield Finding(
            "groups-not-checked",
            "warning" if names_speakers else severity,
            message,
            how_to_group(),
            table.place(),
        )


def _inferred_findings(table: Table, is_vouched: bool) -> Iterator[Finding]:
    sizes = table.rows[INFERRED_GROUP_COLUMN].value_counts()
    message = (
        f"No column names the speakers or recordings, so groups were inferred from the sound: {len(sizes):,}, the "
        f"largest of {counted(int(sizes.max()), 'clip')}. A score that keeps them apart is an estimate."
    )
    if not is_grouped(table):
        message += " Hardly any clips sound alike, so this amounts to a split by clip, which may leak."
    hint = layout_hint(table.rows["path"].tolist()) if "path" in table else ""
    evidence = {"n_groups": len(sizes), "largest": int(sizes.max()), "n_alone": int((sizes == 1).sum())}
    remedy = f"{how_to_group()} {hint}".strip()
    yield Finding("groups-inferred", "warning", message, remedy, table.place(), evidence)
    if not table.parts and not has_one_inference(table):
        message = "The groups were inferred in separate runs, so two of them may be one voice."
        remedy = f"Infer them again, with {option('ignore', INFERRED_GROUP_COLUMN)}."
        yield Finding("groups-not-checked", "error", message, remedy, table.place())
    if not is_vouched:
        message = "The real speakers and recordings were not checked, so one may still be in several groups."
        yield Finding("groups-not-checked", "warning", message, _how_to_vouch(), table.place())


def has_inferred_groups(table: Table) -> bool:
    """Tell whether the groups are only those that voxeval inferred, now or when it wrote the table."""
    ours = {INFERRED_GROUP_COLUMN, SPLIT_GROUP_COLUMN}
    columns = {table.reading.roles.get(name, name) for name in table.groups}
    return INFERRED_GROUP_COLUMN in table and bool(columns) and columns <= ours


def _has_ids(table: Table) -> bool:
    return bool(table.groups) and not has_inferred_groups(table)


def lacks_ids(table: Table) -> bool:
    """Tell whether only the sound can say who spoke. Where that is the label, there is nothing to find out."""
    return not (_has_ids(table) or speaker_is_label(table))


def is_grouped(table: Table) -> bool:
    return not all(groups_nothing(table, column) for column in table.groups)


def nothing_checked(table: Table, compared: Compared, has_sides: bool) -> Iterator[Finding]:
    """Different paths alone show nothing, unless the clips were declared independent."""
    by_content = compared.identical_audio or compared.feature_rows
    by_groups = has_sides and _has_ids(table) and (table.independent or is_grouped(table))
    if not (by_content or by_groups or (compared.files and table.independent)):
        lacking = (
            "speakers, recordings, audio or feature rows" if has_sides else "split, audio or feature rows"
        )
        remedy = f"{how_to_group()} For the audio, use {option('path')} and {option('audio_dir')}."
        yield Finding(
            "nothing-checked", "error", f"There were no {lacking} to compare.", remedy, table.place()
        )


def how_to_group() -> str:
    return (
        f"Name the column with {option('group')}, or read it from the file names with {option('pattern')} or "
        f"{option('layout')}. If no two clips share a speaker or a recording, declare that with "
        f"{option('independent')}."
    )


def _how_to_vouch() -> str:
    """Only a gate fails for want of ids."""
    advice = (
        "With infer_groups = true, this also passes, but only if the two sets sound like different speakers or "
        "recordings."
    )
    return advice if in_a_gate() else ""


def audio_gaps(table: Table, compared: AudioCompared, audio_match: bool) -> Iterator[Finding]:
    place = table.place()
    remedy = f"Name the paths' column with {option('path')}, and their folder with {option('audio_dir')}."
    if not compared.rows.any():
        why = "none of the files was found" if "path" in table else "there is no path column"
        yield Finding("audio-not-checked", "warning", f"The audio was not compared, as {why}.", remedy, place)
    elif absent := [table.clip_names[row] for row in np.flatnonzero(~compared.rows)]:
        message = (
            f"{counted(len(absent), 'file is', 'files are')} absent, so not compared: {listing(absent, 3)}."
        )
        yield Finding("audio-not-checked", "warning", message, remedy, place, {"n_missing": len(absent)})
    elif not compared.altered:
        why = "that needs the audio files" if audio_match else "that was switched off"
        yield Finding(
            "copies-not-checked", "info", f"Altered copies were not searched for, as {why}.", place=place
        )
