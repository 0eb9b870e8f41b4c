"""voxeval tells you whether an audio classifier's score is real.

Names load on first use, so that importing the package, as pytest does in every run, costs nothing.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    import voxeval.report.plots as plots  # noqa: F401
    from voxeval import audit as audit
    from voxeval import metrics as metrics
    from voxeval import stats as stats
    from voxeval.data.download import fetch as fetch
    from voxeval.data.loading import load as load
    from voxeval.data.loading import validate as validate
    from voxeval.data.table import Table as Table
    from voxeval.errors import InputError as InputError
    from voxeval.features.cache import inspect_cache as inspect_cache
    from voxeval.features.settings import FeatureSettings as FeatureSettings
    from voxeval.findings import Finding as Finding
    from voxeval.gate.starter import init as init
    from voxeval.leakage.check import check_leakage as check_leakage
    from voxeval.models.evaluation import evaluate as evaluate
    from voxeval.models.fronts import BagOfFeatures as BagOfFeatures
    from voxeval.models.fronts import TsneEmbedding as TsneEmbedding
    from voxeval.models.kernels import ExponentialSVC as ExponentialSVC
    from voxeval.models.predictions import compare as compare
    from voxeval.models.predictions import score as score
    from voxeval.models.preparation import extract_features as extract_features
    from voxeval.models.results import Evaluation as Evaluation
    from voxeval.models.splitters import GroupHoldout as GroupHoldout
    from voxeval.models.splitters import LeaveOneGroupOut as LeaveOneGroupOut
    from voxeval.models.splitters import StratifiedGroupKFold as StratifiedGroupKFold
    from voxeval.models.splitting import split as split
    from voxeval.report.html import write_report as write_report

__version__ = "0.1.0"

_PACKAGES = {name: name for name in ("audit", "metrics", "stats", "strategies", "testing")} | {
    "plots": "report.plots"
}
_HOMES = {
    "BagOfFeatures": "models.fronts",
    "Evaluation": "models.results",
    "ExponentialSVC": "models.kernels",
    "FeatureSettings": "features.settings",
    "Finding": "findings",
    "GroupHoldout": "models.splitters",
    "InputError": "errors",
    "LeaveOneGroupOut": "models.splitters",
    "StratifiedGroupKFold": "models.splitters",
    "Table": "data.table",
    "TsneEmbedding": "models.fronts",
    "check_leakage": "leakage.check",
    "compare": "models.predictions",
    "evaluate": "models.evaluation",
    "extract_features": "models.preparation",
    "fetch": "data.download",
    "init": "gate.starter",
    "inspect_cache": "features.cache",
    "load": "data.loading",
    "score": "models.predictions",
    "split": "models.splitting",
    "validate": "data.loading",
    "write_report": "report.html",
}


def __dir__() -> list[str]:
    return [*_HOMES, *_PACKAGES, "__version__"]


if not TYPE_CHECKING:

    def __getattr__(name: str) -> Any:
        if name in _PACKAGES:
            return import_module(f"voxeval.{_PACKAGES[name]}")
        if name in _HOMES:
            return getattr(import_module(f"voxeval.{_HOMES[name]}"), name)
        raise AttributeError(f"module 'voxeval' has no attribute {name!r}")
