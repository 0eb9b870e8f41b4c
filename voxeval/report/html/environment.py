"""The templates, and how values are written into them. Users' text is always escaped."""

import base64
import hashlib
import json
import math
from functools import cache
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup

from voxeval.columns import group_names
from voxeval.errors import counted, listing, printable
from voxeval.probes.drill.results import main_line
from voxeval.report.drill import count_text, false_alarm_sentence
from voxeval.report.html import names
from voxeval.report.html.contents import by_file, contents
from voxeval.report.html.headlines import tally
from voxeval.report.html.marks import COLOURS, ON_DARK
from voxeval.report.html.matrix import column_heads, paper_columns
from voxeval.report.html.signature import MARKER
from voxeval.report.html.snr_chart import snr_chart
from voxeval.report.stress import by_harm, drop_text, share_text
from voxeval.report.wording import agreement_sentence, gap_sentences, leaky_split
from voxeval.scoring.differences import as_shown
from voxeval.storage import json_text
from voxeval.version import __version__

_LOADER = PackageLoader("voxeval.report.html")


def render(template: str, **values: Any) -> str:
    return _environment().get_template(template).render(values)


@cache
def _environment() -> Environment:
    environment = Environment(
        loader=_LOADER,
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        finalize=lambda value: value if isinstance(value, Markup) else printable(value),
    )
    script = _LOADER.get_source(environment, "page.js")[0]
    environment.filters.update(
        figure=_figure, along=_along, counted=counted, listing=listing, tally=tally, plain=_plain
    )
    environment.filters.update(share=share_text, drop=drop_text, snr_chart=snr_chart)
    environment.filters.update(contents=contents, by_file=by_file, by_harm=by_harm)
    environment.filters.update(percent=_percent, threshold=_threshold)
    environment.filters.update(column_heads=column_heads, paper_columns=paper_columns)
    environment.filters.update(
        as_shown=as_shown,
        gap_sentences=gap_sentences,
        leaky_split=leaky_split,
        agreement_sentence=agreement_sentence,
    )
    environment.filters.update(
        count_text=count_text, false_alarm_sentence=false_alarm_sentence, main_line=main_line
    )
    environment.tests.update(finite=math.isfinite)
    environment.globals.update(
        marker=Markup(MARKER),
        version=__version__,
        naming=names,
        group_names=group_names,
        mark_colours=COLOURS,
        mark_colours_on_dark=ON_DARK,
        sound_of=None,  # a page that may hold audio replaces it
        script=Markup(script),
        script_hash=base64.b64encode(hashlib.sha256(script.encode()).digest()).decode(),
    )
    return environment


def _figure(value: float | None, digits: int = 3) -> str:
    if isinstance(value, int):
        return f"{value:,}"
    return "undefined" if value is None or math.isnan(value) else f"{value:z.{digits}f}"


def _percent(rate: float) -> str:
    """A rare event must not read as none, nor a rare exception as all.

    >>> _percent(0.25), _percent(0.00004), _percent(0.99996), _percent(0)
    ('25.0%', '0.0040%', '99.9960%', '0.0%')
    """
    if math.isnan(rate):
        return "undefined"
    nearest = 100 * min(rate, 1 - rate)
    return f"{rate:.{max(1, 1 - math.floor(math.log10(nearest + 1e-9))) if nearest else 1}%}"


def _threshold(value: float) -> str:
    """Write all its digits, so that it gives the same counts when it is typed in."""
    return repr(value).removesuffix(".0")


def _along(share: float) -> str:
    """Return a position on a track as a CSS length."""
    return f"{0 if math.isnan(share) else 100 * min(max(share, 0), 1):.1f}%"


def _plain(value: object) -> Any:
    """Return a value as it would stand in the JSON output."""
    return json.loads(json_text(value))
