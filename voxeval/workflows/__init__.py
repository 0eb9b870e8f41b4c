"""The jobs that users run. Each reads from top to bottom as a recipe."""
