"""Known mistakes in metrics of scores, tags and ratings."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from itertools import chain
from typing import cast

import numpy as np

from voxeval.audit.metric.cases import Case, Tagged
from voxeval.audit.metric.references import REFERENCES, KnownMistake, Reference, Wrong, margins, resolve
from voxeval.metrics import precision_recall_curve
from voxeval.metrics.inputs import Array
from voxeval.metrics.settings import base_name


def of_numbers(right: Reference) -> Iterator[KnownMistake]:
    if right.kind == "scores":
        return chain(_of_costs(right), _of_scores(right))
    return _of_tags(right) if right.kind == "tags" else _of_ratings(right)


def _of_scores(right: Reference) -> Iterator[KnownMistake]:
    def rescored(change: Callable[[Array], Array]) -> Wrong:
        return lambda case: right(replace(case, output=change(case.output)))

    def hard(scores: Array) -> Array:
        return 1.0 * (scores > 0.5 if scores.ndim == 1 else scores == scores.max(axis=1, keepdims=True))

    if not right.family.endswith("_loss"):
        yield KnownMistake("auc-from-labels", "scores are turned into labels first", rescored(hard))
    what = "class 0 counts as positive, or the scores are ranked the wrong way round"
    yield KnownMistake("wrong-positive-class", what, rescored(lambda scores: 1 - scores))
    yield KnownMistake("wrong-positive-class", what, lambda case: right(case.flipped()))
    if right.family == "average_precision":
        yield KnownMistake("other-metric", "it joins the precision-recall points with lines", _trapezoids)
    if right.family == "log_loss":
        yield KnownMistake("other-metric", "its logarithm has base 2", lambda case: right(case) / np.log(2))
        yield KnownMistake("other-metric", "its logarithm has base 10", lambda case: right(case) / np.log(10))
        yield KnownMistake("inverted", "the minus sign is missing", lambda case: -right(case))
    if right.family == "hinge_loss":
        what = "labels of 0 are not turned into -1"
        yield KnownMistake(
            "wrong-positive-class", what, lambda c: np.maximum(0, 1 - c.truth * margins(c.output)).mean()
        )


def _of_costs(right: Reference) -> Iterator[KnownMistake]:
    name, costs = base_name(right.family), dict(right.settings)
    if name.endswith("_dcf"):
        prior, miss, false_alarm = costs["p_target"], costs["c_miss"], costs["c_fa"]
        least = min(prior * miss, (1 - prior) * false_alarm)
        what = "it is not divided by the cost of the better constant decision"
        yield KnownMistake("not-normalised", what, lambda case: right(case) * least)
        for what, changed in {
            "the prior is that of the non-targets": f"p_target={1 - prior}, c_miss={miss}, c_fa={false_alarm}",
            "the two costs have changed places": f"p_target={prior}, c_miss={false_alarm}, c_fa={miss}",
            "it has a target prior of 0.01 and equal costs": "p_target=0.01",
        }.items():
            yield KnownMistake("other-costs", what, resolve(f"{name}({changed})"))
    if name.endswith("cllr"):
        yield KnownMistake("other-metric", "it is in nats, not in bits", lambda case: right(case) * np.log(2))
        yield KnownMistake(
            "missing-division", "the two classes' costs are summed", lambda case: 2 * right(case)
        )
    if name == "cllr":
        what = "it averages over all rows, so the larger class counts for more"
        yield KnownMistake("wrong-average", what, lambda case: REFERENCES["log_loss"](case) / np.log(2))


def _of_tags(right: Reference) -> Iterator[KnownMistake]:
    def pairs(case: Case) -> list[Case]:
        return [Case(*each, 2) for each in zip(cast(Tagged, case).tags.T, case.output.T, strict=True)]

    def by_clip(case: Case) -> Array:
        clips = zip(cast(Tagged, case).tags, case.output, strict=True)
        return np.asarray(np.mean([float(precision(Case(*each, 2))) for each in clips]))

    precision = REFERENCES["average_precision"]
    what = "scores are turned into tags first"
    yield KnownMistake(
        "auc-from-labels", what, lambda case: right(replace(case, output=1.0 * (case.output > 0.5)))
    )
    yield KnownMistake("wrong-average", "it averages over the clips, not over the tags", by_clip)
    if right.family == "mean_average_precision":
        yield KnownMistake(
            "micro-for-macro",
            "it ranks the cells of all tags together",
            lambda case: precision(Case(cast(Tagged, case).tags.ravel(), case.output.ravel(), 2)),
        )
        what = "it joins the precision-recall points with lines"
        yield KnownMistake(
            "other-metric", what, lambda case: np.mean([_trapezoids(each) for each in pairs(case)], axis=0)
        )


def _of_ratings(right: Reference) -> Iterator[KnownMistake]:
    def with_divisors(of_covariance: int, of_variances: int, is_squared: bool = True) -> Wrong:
        def formula(case: Case) -> Array:
            true, predicted = case.truth, case.output
            gap = true.mean() - predicted.mean()
            spread = true.var(ddof=of_variances) + predicted.var(ddof=of_variances)
            covariance = np.cov(true, predicted, ddof=of_covariance)[0, 1]
            return np.asarray(2 * covariance / (spread + (gap**2 if is_squared else abs(gap))))

        return formula

    if right.family == "concordance":
        for divisors in ((1, 0), (0, 1)):
            what = "the covariance and the variances divide by different counts, n and n - 1"
            yield KnownMistake("mixed-divisors", what, with_divisors(*divisors))
        yield KnownMistake(
            "mixed-divisors", "the moments divide by n - 1, where Lin's divide by n", with_divisors(1, 1)
        )
        yield KnownMistake(
            "wrong-denominator", "the gap between the means is not squared", with_divisors(0, 0, False)
        )
        yield KnownMistake("missing-factor-2", "the factor 2 is missing", lambda case: right(case) / 2)
    if right.family == "mean_squared_error":
        yield KnownMistake("other-metric", "the square root is taken", lambda case: np.sqrt(right(case)))
    if right.family == "root_mean_squared_error":
        yield KnownMistake("other-metric", "the square root is missing", lambda case: right(case) ** 2)


def _trapezoids(case: Case) -> Array:
    precision, recall, *_ = precision_recall_curve(case.truth, case.output)
    return np.asarray(abs(np.trapezoid(precision, recall)))
