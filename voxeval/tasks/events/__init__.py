"""Sounds with an onset and an offset in a recording.

A row is a recording, and its ``label`` lists its events, as in ``1.2-2.7 dog|3-4 bell``. A model gives such a list in
``prediction``, or scores for each frame. The null model places the same detections at random.
"""

from dataclasses import replace

from voxeval.tasks.events.mutator import EventMutator, FrameMutator
from voxeval.tasks.events.outputs import EventOutputs
from voxeval.tasks.events.scorer import EventScorer, FrameScorer
from voxeval.tasks.events.simulator import EventSimulator
from voxeval.tasks.events.target import EventTarget
from voxeval.tasks.task import ReportSection, RowShape, Scoring, Task

_OF_LISTS = Task(
    name="events",
    schema=f"{__name__}.schema",
    target=EventTarget(),
    outputs=EventOutputs(),
    scoring=Scoring(
        EventScorer,
        headline=EventScorer.headline,
        companion="segment_f1_macro",
        balanced=EventScorer.headline,
        null_model="the same detections at random places",
        of_one_label=EventScorer.headline,
    ),
    section=ReportSection(
        ("events",),
        companion_title="segment F1",
        is_better="better at finding events",
        margin_title="Errors",
        margin_meaning="Recordings are ranked by their missed events and false detections together.",
    ),
    simulator=EventSimulator(),
    mutator=EventMutator,
    rows=RowShape("recording", is_recording=True),
)
_OF_FRAMES = replace(
    _OF_LISTS,
    scoring=_OF_LISTS.scoring._replace(
        scorer=FrameScorer, headline="psds1", companion="psds2", balanced="psds1"
    ),
    section=_OF_LISTS.section._replace(templates=("events", "psd_roc"), companion_title="PSDS 2"),
    mutator=FrameMutator,
)
EVENTS = replace(_OF_LISTS, of_frames=_OF_FRAMES)
