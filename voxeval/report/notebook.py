"""A result as a notebook shows it: the top of the report, with no script and nothing slow."""

from voxeval.report.html import Reportable
from voxeval.report.html.pages import fragment


def notebook_html(result: Reportable) -> str:
    """Return an HTML fragment with the verdict, the findings and the main table."""
    return fragment(result)
