"""All that depends on the kind of target. Code elsewhere asks a table's task, and never which task it is."""

from voxeval.tasks.base import Task
from voxeval.tasks.classification import Classification

DEFAULT_TASK: Task = Classification()
TASKS = {task.name: task for task in [DEFAULT_TASK]}
