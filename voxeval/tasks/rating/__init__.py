"""A number a clip, such as arousal or a mean opinion score.

A model gives a number in ``prediction``. The null model always guesses the mean, and its concordance is 0.
"""

from voxeval.tasks.rating.models import RatingGuesser, RatingModels
from voxeval.tasks.rating.mutator import RatingMutator
from voxeval.tasks.rating.outputs import RatingOutputs
from voxeval.tasks.rating.reviewer import RatingReviewer
from voxeval.tasks.rating.scorer import RatingScorer
from voxeval.tasks.rating.simulator import RatingSimulator
from voxeval.tasks.rating.target import RatingTarget
from voxeval.tasks.task import ReportSection, Scoring, Task

RATING = Task(
    name="rating",
    schema=f"{__name__}.schema",
    target=RatingTarget(),
    outputs=RatingOutputs(),
    scoring=Scoring(
        RatingScorer,
        headline=RatingScorer.headline,
        companion="mean_absolute_error",
        balanced="concordance",
        null_model="always guessing the mean",
        label_parts="bands",
    ),
    section=ReportSection(
        ("rating",),
        companion_title="mean absolute error",
        is_better="more concordant",
        margin_title="Error",
        margin_meaning="The error is the distance between the predicted and the true rating.",
    ),
    simulator=RatingSimulator(),
    mutator=RatingMutator,
    models=RatingModels(),
    guesser=RatingGuesser(),
    reviewer=RatingReviewer(),
)
