"""voxeval tells you whether an audio classifier's score is real.

``__init__.pyi`` lists the public names. Each loads on first use, as pytest imports the package in every run.
"""

import sys

# "python -m voxeval" puts the working directory first on the path. In a folder under audit, a typer.py
# would then be run in place of the library. This must come before any other import.
if (
    sys.argv[0] == "-m"
    and not sys.flags.safe_path
    and sys.orig_argv[-len(sys.argv)].removeprefix("-m") == __name__
):
    del sys.path[0]

import lazy_loader

from voxeval.findings import Result
from voxeval.version import __version__ as __version__

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)


def _notebook_html(result: Result) -> str:
    from voxeval.report.html.pages import fragment

    return fragment(result)


# Results lie beneath the views, so it is the package that gives them theirs.
Result._repr_html_ = _notebook_html
