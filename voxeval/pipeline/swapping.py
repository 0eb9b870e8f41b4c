"""Test a strong cue directly: let the clips trade it at random, and run the model again."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace

import numpy as np
import pandas as pd

from voxeval.audio.alterations.base import resampled
from voxeval.audio.decoding import decode_all
from voxeval.audio.gathering import NATIVE
from voxeval.errors import InputError
from voxeval.importing import failing_as
from voxeval.leakage.cues import Shortcuts, Swap
from voxeval.pipeline.job import Job
from voxeval.pipeline.stress_setup import Setup, set_up
from voxeval.probes.shortcuts.probing import rare_first
from voxeval.probes.shortcuts.swaps import SWAPS
from voxeval.probes.shortcuts.weighing import explains
from voxeval.probes.stress.batches import Item
from voxeval.probes.stress.predictions import OutputReader
from voxeval.probes.stress.predictors import Sound
from voxeval.scoring.scored import ScoredTable

_MOST_CLIPS, _MOST_SAMPLES = 120, 1 << 25
_FEWEST_CLIPS = 20
_LEAST_KEPT = 0.5  # of the model's gain, for a run on the clips to stand for its score
_WHOLE = "whole clip"


def with_swaps(shortcuts: Shortcuts, job: Job, model: str) -> Shortcuts:
    """A model that cannot be run on altered audio leaves the other evidence to decide."""
    strong = [
        name for name, cue in shortcuts.cues.items() if explains(cue, shortcuts) and not cue.is_artefact
    ]
    if not (names := [name for name in strong if name in SWAPS]) or job.table.kind != "clips":
        return shortcuts
    swaps = {}
    with suppress(InputError), job.own_code(), set_up(job, model) as setup, failing_as(model):
        swaps = dict(_swaps(names, setup, shortcuts, job))
    return replace(
        shortcuts, cues={name: cue._replace(swapped=swaps.get(name)) for name, cue in shortcuts.cues.items()}
    )


def _swaps(names: Sequence[str], setup: Setup, shortcuts: Shortcuts, job: Job) -> Iterator[tuple[str, Swap]]:
    items = {item.row: item for workload in setup.workloads for item in workload.items}
    sounds = dict(_decoded([items[row] for row in rare_first(setup.clips)[:_MOST_CLIPS].tolist()]))
    if len(sounds) < _FEWEST_CLIPS:
        return
    rows = list(sounds)
    order = np.random.default_rng(0).permutation(len(rows))
    donors, clips = (
        dict(zip(rows, (rows[each] for each in order), strict=True)),
        setup.clips.take(np.array(rows)),
    )

    def outputs(cue: str | None) -> pd.DataFrame:
        parts = [
            predictor.outputs(_with_cue(cue, sounds[row], sounds[donors[row]]) for row in own).set_axis(own)
            for predictor, items in setup.workloads
            if (own := [item.row for item in items if item.row in sounds])
        ]
        return pd.concat(parts).loc[rows].reset_index(drop=True)

    def scores(cue: str | None) -> list[float]:
        """Against the clips' own labels, and against their donors'."""
        table = reader.clean if cue is None else reader.altered(outputs(cue))
        as_donors = table.with_columns({"label": table.rows["label"].array.take(order)})
        groups = np.zeros(len(table), np.intp)
        return [
            ScoredTable.of(each, groups).scorer.jackknife(shortcuts.metric).value
            for each in (table, as_donors)
        ]

    reader = OutputReader(clips, outputs(None), None, job.request.reading.get("threshold"))
    before = scores(None)[0]
    assert shortcuts.model is not None
    if not shortcuts.kept(before, shortcuts.model.value) >= _LEAST_KEPT:
        return
    # A model that goes by a file's name, or by a cache, would seem to need no cue.
    if setup.control is None or shortcuts.kept(scores(_WHOLE)[1], before) >= _LEAST_KEPT:
        yield from ((name, Swap(before, *scores(name))) for name in names)


def _decoded(items: Sequence[Item]) -> Iterator[tuple[int, Sound]]:
    """Stop when the memory's share is full."""
    n_samples = 0
    for item in items:
        ((_, audio),) = decode_all([item.clip], [NATIVE])
        if isinstance(audio, InputError):
            raise audio
        if (n_samples := n_samples + audio.length) > _MOST_SAMPLES:
            return
        yield item.row, Sound(audio.at(NATIVE), audio.rate, item.file)


def _with_cue(cue: str | None, own: Sound, donor: Sound) -> Sound:
    if cue is None:
        return own
    given = resampled(donor.samples, donor.rate, own.rate)
    return own._replace(samples=given if cue == _WHOLE else SWAPS[cue](own.samples, given, own.rate))
