"""One generator of checks, behind both the report and pytest."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from functools import cache
from typing import Any, TypeAlias, TypedDict, Unpack
from unittest import SkipTest

from voxeval.audit.metric.checks import CHECKS, run_checks
from voxeval.audit.metric.isolation import run_in_child
from voxeval.audit.metric.loading import Loaded
from voxeval.audit.metric.references import resolve
from voxeval.audit.metric.request import AuditRequest
from voxeval.audit.metric.result import MetricAudit
from voxeval.errors import InputError, option
from voxeval.findings import errors_in
from voxeval.metrics import resolving
from voxeval.metrics.built_in import BUILT_IN
from voxeval.metrics.registry import REGISTRY
from voxeval.models.specs import is_own

Target: TypeAlias = str | Callable[..., Any]
TIMEOUT = 30.0


class Options(TypedDict, total=False):
    """Each overrides something that is otherwise worked out, as the option of the same name does."""

    beta: float | None
    takes: str | None
    order: str | None
    container: str | None
    labels: str | None
    classes: int | None
    scores_of: int | None
    output: str | None
    arguments: Mapping[str, object]


@dataclass(frozen=True)
class MetricCheck:
    """Call it in a test: it fails on an error, and is skipped if it could not be made.

    Attributes
    ----------
    name : str
        The check, such as "values".
    audit : callable
        Returns the whole :class:`MetricAudit`, running it on the first call.
    """

    name: str
    audit: Callable[[], MetricAudit]

    def __str__(self) -> str:
        return self.name

    def __call__(self) -> None:
        __tracebackhide__ = True
        audit = self.audit()
        outcome = audit.checks[self.name]
        # A function that is not recognised has been held to nothing, so it must not pass.
        if errors := errors_in(outcome.findings) if audit.metric else list(outcome.findings):
            raise AssertionError("\n".join(f"[{e.code}] {e}\n\n{e.evidence.get('test', '')}" for e in errors))
        if outcome.untested:
            raise SkipTest(outcome.untested)


def metric_checks(
    target: Target, as_metric: Target | None = None, *, timeout: float = TIMEOUT, **options: Unpack[Options]
) -> Iterator[MetricCheck]:
    """Yield the checks, for ``pytest.mark.parametrize``. The function is not run until one is called.

    Parameters
    ----------
    target : str or callable
        "FILE.py:FUNCTION", "NOTEBOOK.ipynb:FUNCTION" or "module:function", which run in a child
        process, or a callable, which runs in this one.
    as_metric : str or callable, optional
        The metric that it should compute: a registered name, an alias, or your own right function, given
        as the target is. By default it is identified.
    timeout : float, default=30
        Seconds allowed to the child process. A callable has no limit.
    **options
        ``beta``, ``takes``, ``order``, ``container``, ``labels``, ``classes``, ``scores_of``, ``output`` and
        ``arguments``, as for :func:`audit_metric`.

    Yields
    ------
    MetricCheck
        One for each check. They share one audit.

    Examples
    --------
    >>> check = next(metric_checks(lambda tp, fn: tp / (tp + fn), "recall"))
    >>> check.name
    'values'
    >>> check()
    """
    request = _request(as_metric, options)
    if not 0 < timeout < float("inf"):
        raise InputError(f"{option('timeout')} is {timeout:g}. Give a number of seconds above 0.")

    @cache
    def audit() -> MetricAudit:
        if not callable(target):
            return run_in_child(str(target), request, timeout)
        name = f"{getattr(target, '__module__', '')}:{getattr(target, '__qualname__', type(target).__name__)}"
        return run_checks(Loaded(target), name, request)

    for name in CHECKS:
        yield MetricCheck(name, audit)


def _request(as_metric: Target | None, options: Options) -> AuditRequest:
    """A child process knows only the built-in metrics, so any other that is at hand travels with the request."""
    if not isinstance(as_metric, str | None):
        name = f"reference {getattr(as_metric, '__name__', '')}".strip()
        request = AuditRequest(name, own=resolving.as_metric(as_metric), **options)
    elif as_metric is not None and as_metric in REGISTRY and as_metric not in BUILT_IN:
        request = AuditRequest(as_metric, own=REGISTRY[as_metric], **options)
    else:
        request = AuditRequest(as_metric, **options)
    if request.as_metric is not None and request.own is None and not is_own(request.as_metric):
        resolve(request.as_metric, request.beta)
    elif request.beta is not None:
        raise InputError(f"{option('beta')} needs a metric. Add {option('as_metric', 'fbeta')}.")
    return request


def audit_metric(
    target: Target, as_metric: Target | None = None, *, timeout: float = TIMEOUT, **options: Unpack[Options]
) -> MetricAudit:
    """Test a metric function against voxeval's own metrics. Any ``options`` left out are inferred.

    Parameters
    ----------
    target : str or callable
        "FILE.py:FUNCTION", "NOTEBOOK.ipynb:FUNCTION" or "module:function", which run in a child
        process, or a callable, which runs in this one.
    as_metric : str or callable, optional
        The metric that it should compute: a registered name, an alias, or your own right function, given
        as the target is. By default it is identified.
    timeout : float, default=30
        Seconds allowed to the child process. A callable has no limit.
    beta : float, optional
        The beta of an F-score.
    takes : str, optional
        The form of the predictions: "labels", "one-hot", "scores", "logits", "score-rows",
        "logit-rows", "batches", "matrix" or "ratings".
    order : {"truth-first", "prediction-first"}, optional
        The order of its arguments; for a matrix, what the rows are.
    container : {"numpy", "list", "torch", "pandas"}, optional
        What holds the input.
    labels : {"from-zero", "from-one", "signs", "booleans", "floats", "text"}, optional
        How classes are written.
    classes : int, optional
        A fixed number of classes.
    scores_of : {0, 1}, optional
        The class whose scores it takes, of two. By default it is 1.
    output : str, optional
        The key, name or index of the figure in its result.
    arguments : mapping, optional
        Values for its other parameters.

    Returns
    -------
    MetricAudit
        What it computes, and the outcome of each check.

    Examples
    --------
    >>> def f1(precision, recall):
    ...     return precision * recall / (precision + recall)
    >>> [finding.code for finding in audit_metric(f1, "f1").findings]
    ['missing-factor-2']
    """
    return next(metric_checks(target, as_metric, timeout=timeout, **options)).audit()
