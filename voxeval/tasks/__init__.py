"""All that depends on the kind of target. Code elsewhere uses a task's parts, and never asks which task it is."""

from voxeval.columns.sheet import Sheet
from voxeval.tasks.classification import CLASSIFICATION
from voxeval.tasks.detection import DETECTION
from voxeval.tasks.events import EVENTS
from voxeval.tasks.rating import RATING
from voxeval.tasks.tagging import TAGGING
from voxeval.tasks.task import Hints, Task
from voxeval.tasks.verification import VERIFICATION

DEFAULT_TASK = CLASSIFICATION
TASKS: dict[str, Task] = {
    task.name: task for task in [CLASSIFICATION, DETECTION, RATING, TAGGING, VERIFICATION, EVENTS]
}


def task_of(sheet: Sheet, hints: Hints, earlier: Task | None = None) -> Task:
    """Return the task that these labels and outputs show. Classification is what remains.

    ``earlier`` is the task that the labels were read for. Only classes may still turn out to be detected.
    """
    candidates = [VERIFICATION, EVENTS, RATING, TAGGING, DETECTION] if earlier is None else [DETECTION]
    if earlier not in (None, CLASSIFICATION):
        return earlier
    if not len(sheet):
        return CLASSIFICATION
    return next((task for task in candidates if task.target.fits(sheet, hints)), CLASSIFICATION)
