"""Any number of tags a clip.

A table holds a clip's tags sorted, with bars between them. A model gives ``score_<tag>`` columns, its own tags in
``prediction``, or both. The null model's scores know nothing.
"""

from voxeval.tasks.tagging.models import TagGuesser, TagModels
from voxeval.tasks.tagging.mutator import TagMutator
from voxeval.tasks.tagging.outputs import TagOutputs
from voxeval.tasks.tagging.reviewer import TagReviewer
from voxeval.tasks.tagging.scorer import TagScorer
from voxeval.tasks.tagging.simulator import TagSimulator
from voxeval.tasks.tagging.target import TagTarget
from voxeval.tasks.task import ReportSection, Scoring, Task

TAGGING = Task(
    name="tagging",
    schema=f"{__name__}.schema",
    target=TagTarget(),
    outputs=TagOutputs(),
    scoring=Scoring(
        TagScorer,
        headline=TagScorer.headline,
        companion="f1_micro",
        balanced="mean_average_precision",
        null_model="random scores",
    ),
    section=ReportSection(
        ("tagging",),
        companion_title="micro F1",
        is_better="better at tagging",
        margin_title="Past the threshold",
        margin_meaning="Clips are ranked by how far a false tag scored over the threshold, or a missed one under it.",
        illustrations=("reliability",),
    ),
    simulator=TagSimulator(),
    mutator=TagMutator,
    models=TagModels(),
    guesser=TagGuesser(),
    reviewer=TagReviewer(),
)
