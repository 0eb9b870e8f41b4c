"""Bring any data to a feature table, with the ties between its rows."""

import os
from dataclasses import replace
from pathlib import Path
from typing import Unpack

from voxeval.data.files import check_replaceable
from voxeval.data.loading import Source, TableOptions, load
from voxeval.data.schemas import SETTINGS_COLUMN
from voxeval.data.table import Table
from voxeval.errors import InputError
from voxeval.features.extraction import feature_table
from voxeval.features.settings import FeatureSettings
from voxeval.features.summaries import MfccFrames, summary_for
from voxeval.leakage.crossings import duplicate_findings
from voxeval.leakage.inspection import Inspection, inspect
from voxeval.runtime import Runtime


def settings_of(features: str | FeatureSettings | None) -> FeatureSettings:
    return FeatureSettings(features=features) if isinstance(features, str) else features or FeatureSettings()


def with_features(
    table: Table,
    features: str | FeatureSettings | None,
    audio_match: bool,
    runtime: Runtime,
    *,
    frames: bool = False,
) -> Inspection:
    """A bag of features has no table: with ``frames`` allowed, each clip's frames come back as the values."""
    if table.kind == "features":
        if features is not None:
            raise InputError(
                f"{table.name} already holds features. Leave the feature settings out, or give the audio."
            )
        return inspect(table, runtime, audio_match=audio_match)
    if "path" not in table:
        raise InputError(
            f"{table.name} has neither audio paths nor features. Name the paths' column with --path."
        )
    summary = summary_for(settings_of(features))
    if isinstance(summary, MfccFrames) and not frames:
        raise InputError(
            "A bag of features is learnt inside each training fold, so a table of it would leak. "
            "Use it with 'voxeval evaluate'."
        )
    inspection = inspect(table, runtime, audio_match=audio_match, stages=[summary])
    if isinstance(summary, MfccFrames):
        return replace(
            inspection, values=[[clip.reshape(-1, summary.width) for clip in inspection.values[0]]]
        )
    return replace(inspection, table=feature_table(inspection.table, summary, inspection.values[0]))


def extract_features(
    data: Source,
    *,
    features: str | FeatureSettings | None = None,
    audio_match: bool = True,
    out: str | os.PathLike[str] | None = None,
    jobs: int | None = None,
    cache_dir: str | os.PathLike[str] | None = None,
    scheduler: str | None = None,
    **options: Unpack[TableOptions],
) -> Table:
    """Return the feature table of a folder of audio or a clips table, and write it to ``out`` if given."""
    if out is not None:
        check_replaceable(Path(out), SETTINGS_COLUMN)
    inspection = with_features(
        load(data, "clips", labelled=False, **options),
        features,
        audio_match,
        Runtime(jobs, cache_dir, scheduler),
    )
    remedy = "The table records this, so they will stay in one fold."
    repeats = duplicate_findings(inspection.table, inspection.links, None, remedy)
    table = inspection.table.noting([*inspection.findings, *repeats])
    if out is not None:
        table.save(out)
    return table
