"""One of two classes, of which the positive one is to be detected.

A model gives a score for the positive class, in which higher means more likely. Its ``prediction`` is a decision
of its own, or follows from a threshold: a score at or over it is positive. The null model's scores know nothing.
"""

from voxeval.tasks.classification import CLASSIFICATION
from voxeval.tasks.classification.guesser import ClassGuesser
from voxeval.tasks.classification.reviewer import ClassReviewer
from voxeval.tasks.detection.models import DetectionModels
from voxeval.tasks.detection.mutator import DetectionMutator
from voxeval.tasks.detection.outputs import DetectionOutputs
from voxeval.tasks.detection.scorer import DetectionScorer
from voxeval.tasks.detection.simulator import DetectionSimulator
from voxeval.tasks.detection.target import DetectionTarget
from voxeval.tasks.task import ReportSection, Scoring, Task

DETECTION = Task(
    name="detection",
    schema=f"{__name__}.schema",
    target=DetectionTarget(),
    outputs=DetectionOutputs(),
    scoring=Scoring(
        DetectionScorer,
        headline=DetectionScorer.headline,
        companion="roc_auc",
        balanced="roc_auc",
        null_model="random scores",
    ),
    section=ReportSection(
        ("detection",),
        companion_title="AUC",
        is_better="better at detecting",
        margin_title="Past the threshold",
        margin_meaning="Clips are ranked by how far their score lay on the wrong side of the threshold.",
        draws_boundaries=True,
        illustrations=("reliability",),
    ),
    simulator=DetectionSimulator(),
    mutator=DetectionMutator,
    models=DetectionModels(),
    guesser=ClassGuesser(),
    reviewer=ClassReviewer(),
    of_decisions=CLASSIFICATION,
)
