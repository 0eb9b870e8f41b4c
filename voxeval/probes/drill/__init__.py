"""The faults that a drill injects into any task's predictions, and its result."""
