"""Link a table that has features, or gets them from its audio."""

from dataclasses import replace

from voxeval.columns.standard import SETTINGS_COLUMN
from voxeval.data.locating import has_audio
from voxeval.data.table import Table
from voxeval.errors import InputError, option
from voxeval.features.bag import BagFrames
from voxeval.features.extractor import Extractor
from voxeval.features.registry import extractor_for
from voxeval.features.tables import feature_table
from voxeval.pipeline.linking import Linked, link
from voxeval.pipeline.request import Request
from voxeval.sending import check_sendable


def with_features(
    table: Table,
    features: str | Extractor | None,
    request: Request,
    *,
    in_folds: bool = False,
    cues: bool = False,
    voices: bool = False,
    measures: bool = False,
    across_groups: bool = False,
) -> Linked:
    """A bag of features, learnt ``in_folds``, has no table."""
    runtime, audio_match = request.runtime, request.audio_match
    if (
        table.kind == "features"
        and features is not None
        and SETTINGS_COLUMN not in table
        and has_audio(table)
    ):
        table = replace(table, kind="clips", features=())  # the audio was asked for
    if table.kind == "features":
        if features is not None:
            raise InputError(
                f"{table.name} already holds features. Leave the feature settings out, or give the audio."
            )
        return link(table, runtime, audio_match, cues=cues, voices=voices)
    if "path" not in table:
        raise InputError(
            f"{table.name} has neither audio paths nor features. Name the paths with {option('path')}."
        )
    extractor = extractor_for(features)
    if isinstance(extractor, BagFrames) and not in_folds:
        raise InputError(
            "A bag of features is learnt inside each training fold, so a table of it would leak. "
            "Use it with 'voxeval evaluate'."
        )
    with extractor.opened(request.folder) as extractor:
        if runtime.scheduler is not None:
            check_sendable(extractor, extractor.features)
        linked = link(
            table,
            runtime,
            audio_match,
            extractor,
            cues=cues,
            voices=voices,
            measures=measures,
            across_groups=across_groups,
        )
    if isinstance(extractor, BagFrames):
        return linked
    return linked._replace(table=feature_table(linked.table, extractor, linked.features))
