"""The model-quality gate: configuration, rules and the pytest plugin. Importing this package loads nothing."""
