"""voxeval tells you whether an audio classifier's score is real.

``__init__.pyi`` lists the public names. Each loads on first use, as pytest imports the package in every run.
"""

import lazy_loader

from voxeval.findings import Result

__version__ = "0.1.0"
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)


def _notebook_html(result: Result) -> str:
    from voxeval.report.html.pages import fragment

    return fragment(result)


# Results lie beneath the views, so it is the package that gives them theirs.
Result._repr_html_ = _notebook_html
