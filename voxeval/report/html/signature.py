"""The tag by which a report is recognised, so that no other file is overwritten."""

MARKER = '<meta name="generator" content="voxeval-report">'
