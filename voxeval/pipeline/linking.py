"""The link stage: decode each clip once, find the clips that belong together, and keep what later stages need."""

from collections.abc import Mapping
from contextlib import nullcontext
from tempfile import TemporaryDirectory
from types import MappingProxyType
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from voxeval.data.table import Table
from voxeval.findings import Finding
from voxeval.leakage.audio_ids import AudioCompared, with_audio_ids
from voxeval.leakage.files import on_disk
from voxeval.leakage.giveaways import format_findings
from voxeval.leakage.linking import find_links
from voxeval.leakage.links import Links, recorded_links
from voxeval.leakage.pairs import Pair
from voxeval.metrics.inputs import Array
from voxeval.runtime import Runtime
from voxeval.splits.grouping import stable_groups

if TYPE_CHECKING:  # a check of tables alone loads no audio library
    from voxeval.audio.decoding import Clip
    from voxeval.features.extractor import Extractor
    from voxeval.features.scan import Scan, Stage


class Linked(NamedTuple):
    """``table`` is without the clips that were skipped. ``features`` are the extractor's values for each row.

    ``voices`` has a row that describes each clip's source, if that was asked for and all the audio is at hand.
    """

    table: Table
    links: Links
    audio: AudioCompared
    findings: list[Finding]
    features: list[Array]
    cues: Array | None = None  # a record for each row whose audio was decoded
    voices: Array | None = None
    facts: Array | None = None  # these two also have a record for each decoded row
    measures: Array | None = None
    unreadable: "Mapping[Clip, str]" = MappingProxyType({})  # what is wrong with each clip that was skipped

    def groups(self) -> Array:
        """Number the sets of linked rows, whatever order the rows came in."""
        return stable_groups(self.links, self.table.canonical_order())


def link(
    table: Table,
    runtime: Runtime,
    audio_match: bool,
    extractor: "Extractor | None" = None,
    *,
    cues: bool = False,
    voices: bool = False,
    measures: bool = False,
    across_groups: bool = False,
) -> Linked:
    """``cues`` asks for what shortcuts are probed with, and ``voices`` for what groups are inferred from.

    ``measures`` are those of each recording's quality. ``across_groups`` is for folds that keep the table's groups
    whole: a copy within a group cannot change them, so the slowest kinds are not searched for there.
    """
    files, audio = on_disk(table), AudioCompared.recorded(table)
    findings: list[Finding] = []
    matches: list[Pair] = []
    values: dict[str, list[Array]] = {}
    facts, unreadable = None, {}
    wanted = np.full(len(table), True) if extractor else _worth_decoding(files >= 0, audio, audio_match)
    if wanted.any():
        clips = table.take(np.flatnonzero(wanted))
        with TemporaryDirectory(prefix="voxeval-") if audio_match else nullcontext("") as folder:
            scanned = _scanned(clips, runtime, extractor, folder, cues, voices, measures)
            pairs, passages = _matches(scanned, folder, runtime, across_groups) if audio_match else ([], [])
        if scanned.unreadable:
            from voxeval.features.unreadable import skipped_clips

            skipped, finding = skipped_clips(table, scanned.unreadable)
            table, files, wanted = table.take(np.flatnonzero(~skipped)), files[~skipped], wanted[~skipped]
            findings.append(finding)
        findings += scanned.findings
        if "label" in table and table.rows["label"].notna().all():
            findings += format_findings(scanned.clips, scanned.facts)
        rows = np.flatnonzero(wanted).tolist()
        matches = [pair._replace(a=rows[pair.a], b=rows[pair.b]) for pair in pairs]
        findings += passages
        table = with_audio_ids(
            table, wanted, scanned.facts["digest"], matches if audio_match else None, across_groups
        )
        audio, values = AudioCompared(wanted, audio_match), scanned.values
        facts, unreadable = scanned.facts, scanned.unreadable
    elif (cues or voices) and (files >= 0).all():  # the table has recorded all else that its audio shows
        scanned = _scanned(table, runtime, None, "", cues, voices, False)
        values = {} if scanned.unreadable else scanned.values
    return Linked(
        table,
        find_links(table, files, audio, matches),
        audio,
        findings,
        values.get("features", []),
        np.concatenate(values["cues"]) if values.get("cues") else None,
        np.stack(values["voices"]) if values.get("voices") and audio.rows.all() else None,
        facts,
        np.concatenate(values["measures"]) if values.get("measures") else None,
        unreadable,
    )


def _worth_decoding(present: Array, recorded: AudioCompared, audio_match: bool) -> Array:
    """Mark the rows whose files can tell more than the table has recorded."""
    can_match = audio_match and not recorded.altered and present.all()
    return present if can_match or not recorded.rows.any() else np.zeros_like(present)


def _scanned(
    clips: Table,
    runtime: Runtime,
    extractor: "Extractor | None",
    folder: str,
    cues: bool,
    voices: bool,
    measures: bool,
) -> "Scan":
    """With a temporary ``folder``, the clips are also fingerprinted."""
    from voxeval.features.scan import scan

    stages: dict[str, Stage] = {"features": extractor} if extractor else {}
    if folder:
        from voxeval.leakage.matching.fingerprints import Fingerprints
        from voxeval.leakage.matching.takes import FingerprintsWithSamples

        is_local = runtime.scheduler is None
        stages["fingerprints"] = FingerprintsWithSamples(folder, len(clips)) if is_local else Fingerprints()
    if cues:
        from voxeval.probes.shortcuts.cues import Cues

        stages["cues"] = Cues()
    if voices:
        from voxeval.leakage.voices.descriptors import Descriptors

        stages["voices"] = Descriptors()
    if measures:
        from voxeval.probes.corpus.measures import Measures

        stages["measures"] = Measures()
    return scan(clips, stages, runtime)


def _matches(
    scanned: "Scan", folder: str, runtime: Runtime, across_groups: bool
) -> tuple[list[Pair], list[Finding]]:
    from voxeval.leakage.matching.copies import matching_pairs

    groups = recorded_links(scanned.clips).groups() if across_groups and len(scanned.clips) else None
    return matching_pairs(
        scanned.clips, scanned.facts, scanned.values["fingerprints"], folder, runtime, groups
    )
