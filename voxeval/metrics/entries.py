"""The registry's entries for scores, and the functions that build those of detection and probabilities.

A builder's parameters are the settings that its name takes in brackets.
"""

from collections.abc import Callable
from functools import partial
from typing import NamedTuple

import numpy as np

from voxeval.metrics import calibration, costs, tradeoffs
from voxeval.metrics.inputs import Floats
from voxeval.metrics.scores import Scored
from voxeval.metrics.settings import check_settings
from voxeval.metrics.tradeoffs import OfCurve


class RankMetric(NamedTuple):
    """A metric of one class's scores against the rest's, or its average over the classes.

    Two fields are for intervals. ``leverage`` is set if the metric moves with single errors, and says how many
    times as far as a plain rate it does so for a positive and for a negative. ``is_minimum`` marks the
    best value over choices that are made on the scored rows.
    """

    area: Callable[[Scored], float]
    average: str = "macro"
    higher_is_better: bool = True
    bounds: tuple[float, float] = (0.0, 1.0)
    leverage: tuple[float, float] | None = None
    is_minimum: bool = False


class LossMetric(NamedTuple):
    """The mean of a loss, or a gain, for each row. ``blunder`` is set if it may rest on rare losses that large."""

    losses: Callable[[Scored], Floats]
    higher_is_better: bool = False
    bounds: tuple[float, float] = (0.0, np.inf)
    blunder: float | None = None


class CalibrationMetric(NamedTuple):
    """The gap between probabilities and outcomes, in so many bins."""

    bins: int
    higher_is_better: bool = False
    bounds: tuple[float, float] = (0.0, 1.0)


class RateMetric(NamedTuple):
    """Events an hour, which takes predicted labels and the clips' durations."""

    higher_is_better: bool = False
    bounds: tuple[float, float] = (0.0, np.inf)


def min_dcf(p_target: float = 0.05, c_miss: float = 1, c_fa: float = 1) -> RankMetric:
    check_settings(p_target=p_target, c_miss=c_miss, c_fa=c_fa)
    weights = costs.error_weights(p_target, c_miss, c_fa)
    area = OfCurve(
        lambda curve: tradeoffs.min_dcf(curve, *weights),
        lambda positives, negatives: tradeoffs.near_least_cost(positives, negatives, *weights),
    )
    return RankMetric(area, higher_is_better=False, leverage=weights, is_minimum=True)


def act_dcf(p_target: float = 0.05, c_miss: float = 1, c_fa: float = 1) -> RankMetric:
    check_settings(p_target=p_target, c_miss=c_miss, c_fa=c_fa)
    weights = costs.error_weights(p_target, c_miss, c_fa)
    return RankMetric(costs.act_dcf(*weights), higher_is_better=False, bounds=(0.0, np.inf), leverage=weights)


def cllr() -> RankMetric:
    return RankMetric(costs.cllr, higher_is_better=False, bounds=(0.0, np.inf), leverage=(1.0, 1.0))


def min_cllr() -> RankMetric:
    return RankMetric(
        OfCurve(tradeoffs.min_cllr), higher_is_better=False, leverage=(1.0, 1.0), is_minimum=True
    )


def miss_rate_at(false_alarm_rate: float = 0.01) -> RankMetric:
    check_settings(false_alarm_rate=false_alarm_rate)
    area = OfCurve(partial(tradeoffs.miss_rate_at, false_alarm_rate=false_alarm_rate))
    return RankMetric(
        area, higher_is_better=False, leverage=(1.0, _leverage_of_tail(false_alarm_rate)), is_minimum=True
    )


def false_alarm_rate_at(miss_rate: float = 0.01) -> RankMetric:
    check_settings(miss_rate=miss_rate)
    area = OfCurve(partial(tradeoffs.false_alarm_rate_at, miss_rate=miss_rate))
    return RankMetric(
        area, higher_is_better=False, leverage=(_leverage_of_tail(miss_rate), 1.0), is_minimum=True
    )


def partial_auc(max_false_alarm_rate: float = 0.1) -> RankMetric:
    check_settings(max_false_alarm_rate=max_false_alarm_rate)
    area = OfCurve(partial(tradeoffs.partial_auc, max_false_alarm_rate=max_false_alarm_rate))
    return RankMetric(area, leverage=(0.5, 0.5 * _leverage_of_tail(max_false_alarm_rate)))


def expected_calibration_error(bins: int = 15) -> CalibrationMetric:
    check_settings(bins=bins)
    return CalibrationMetric(int(bins))


def brier_score() -> LossMetric:
    return LossMetric(calibration.brier_losses, blunder=1.0)


def top_k_accuracy(k: int = 2) -> LossMetric:
    check_settings(k=k)
    return LossMetric(partial(calibration.top_k_hits, k=k), higher_is_better=True, bounds=(0.0, 1.0))


def false_alarms_per_hour() -> RateMetric:
    return RateMetric()


def _leverage_of_tail(rate: float) -> float:
    """Only the rows beyond a threshold place it. A rate of 0 is taken as a very small one."""
    return max(1.0, 0.25 / max(rate, 1e-6))
