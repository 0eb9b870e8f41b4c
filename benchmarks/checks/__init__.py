"""Shortcuts, stress tests, wrong labels and the code audit."""
