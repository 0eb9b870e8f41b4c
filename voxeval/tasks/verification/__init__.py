"""Trials: are two clips of one speaker? It is detection, in which a row is a pair of clips.

``path`` is the enrolment clip and ``test`` the other. Their speakers are ``speaker`` and ``test_speaker``.
"""

from dataclasses import replace

from voxeval.tasks.detection import DETECTION
from voxeval.tasks.task import RowShape
from voxeval.tasks.verification.outputs import VerificationOutputs
from voxeval.tasks.verification.scorer import VerificationScorer
from voxeval.tasks.verification.simulator import VerificationSimulator
from voxeval.tasks.verification.target import VerificationTarget

VERIFICATION = replace(
    DETECTION,
    name="verification",
    schema=f"{__name__}.schema",
    target=VerificationTarget(),
    outputs=VerificationOutputs(),
    scoring=DETECTION.scoring._replace(scorer=VerificationScorer),
    section=DETECTION.section._replace(
        is_better="better at telling speakers apart",
        margin_meaning="Trials are ranked by how far their score lay on the wrong side of the threshold.",
        draws_boundaries=False,
    ),
    simulator=VerificationSimulator(),
    models=None,
    guesser=None,
    rows=RowShape("trial", is_pair=True),
)
