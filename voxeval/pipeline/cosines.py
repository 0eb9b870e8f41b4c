"""Score trials from their audio: by the cosine of the two clips' features."""

import numpy as np

from voxeval.data.loading import load
from voxeval.data.table import Table
from voxeval.data.trial_scores import by_cosine
from voxeval.errors import InputError, option
from voxeval.pipeline.features import with_features
from voxeval.pipeline.job import Job
from voxeval.pipeline.models import refuse_unused_settings
from voxeval.pipeline.request import Request
from voxeval.splits.grouping import require_groups


def scored_by_cosine(job: Job) -> Table:
    modelling, trials = job.modelling, job.table
    refuse_unused_settings(modelling, trains=False, takes_features=True)
    if modelling.balanced or modelling.tune or job.request.cues:
        names = f"{option('balanced')}, {option('tune')} and {option('cue')}"
        raise InputError(
            f"Nothing is trained or probed for trials, so {names} have no effect. Leave them out."
        )
    require_groups(trials)
    request = Request(trials, {}, audio_match=False, runtime=job.request.runtime)
    clips = trials.named_clips()
    clips = clips.take(np.flatnonzero(~clips.rows["path"].duplicated()))
    embeddings = with_features(clips, modelling.features, request).table
    return load(
        by_cosine(embeddings, trials),
        "predictions",
        scores="score",
        score_kind="other",
        threshold=job.request.reading.get("threshold"),
    )
