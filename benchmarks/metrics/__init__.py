"""The speed of metrics and of scoring."""
