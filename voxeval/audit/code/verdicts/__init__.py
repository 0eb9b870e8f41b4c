"""The faults that only show once the whole program has been followed.

An error needs the whole story: rows that were split, a model, and a score from the held-out rows. Where a
part of it is not in the code, the finding is a warning that asks for that part.
"""

from voxeval.audit.code.clues import Clues
from voxeval.audit.code.ledger import Ledger
from voxeval.audit.code.verdicts import choices, scores, splits


def conclude(ledger: Ledger, clues: Clues) -> None:
    splits.judge(ledger, clues)
    choices.judge(ledger, clues)
    scores.judge(ledger)
