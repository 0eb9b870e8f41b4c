"""One class a clip.

A label is a class's name. A model gives a class in ``prediction``, ``score_<class>`` columns in which higher means
more likely, or both. The null model always guesses the most frequent class.
"""

from voxeval.tasks.classification.guesser import ClassGuesser
from voxeval.tasks.classification.models import ClassModels
from voxeval.tasks.classification.mutator import ClassMutator
from voxeval.tasks.classification.outputs import ClassOutputs
from voxeval.tasks.classification.reviewer import ClassReviewer
from voxeval.tasks.classification.scorer import ClassScorer
from voxeval.tasks.classification.simulator import ClassSimulator
from voxeval.tasks.classification.target import ClassTarget
from voxeval.tasks.task import ReportSection, Scoring, Task

CLASSIFICATION = Task(
    name="classification",
    schema=f"{__name__}.schema",
    target=ClassTarget(),
    outputs=ClassOutputs(),
    scoring=Scoring(
        ClassScorer,
        headline=ClassScorer.headline,
        companion="unweighted_average_recall",
        balanced="unweighted_average_recall",
        null_model="always guessing the most frequent class",
    ),
    section=ReportSection(
        ("classes",),
        companion_title="mean recall",
        is_better="more accurate",
        margin_title="Margin",
        margin_meaning="The margin is how far the predicted class outscored the true one.",
        draws_boundaries=True,
        illustrations=("curves", "reliability"),
    ),
    simulator=ClassSimulator(),
    mutator=ClassMutator,
    models=ClassModels(),
    guesser=ClassGuesser(),
    reviewer=ClassReviewer(),
)
