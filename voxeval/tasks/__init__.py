"""All that depends on the kind of target. Code elsewhere asks a table's task, and never which task it is."""

import pandas as pd

from voxeval.tasks.base import Task
from voxeval.tasks.classification import Classification
from voxeval.tasks.detection import Detection
from voxeval.tasks.rating import Rating
from voxeval.tasks.tagging import Tagging

DEFAULT_TASK: Task = Classification()
TASKS: dict[str, Task] = {task.name: task for task in [DEFAULT_TASK, Detection(), Rating(), Tagging()]}


def task_of(rows: pd.DataFrame) -> Task:
    """Return the task that alone fits these labels and outputs, or else the default."""
    return next((task for task in TASKS.values() if task.fits(rows)), DEFAULT_TASK)
