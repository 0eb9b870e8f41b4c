"""Build the formulas of detection and of probabilities from their settings."""

from functools import partial

from voxeval.metrics import calibration, costs, tradeoffs
from voxeval.metrics.kinds import CalibrationFormula, LossFormula, RankFormula
from voxeval.metrics.settings import check_settings
from voxeval.metrics.tradeoffs import OfCurve


def min_dcf(p_target: float = 0.05, c_miss: float = 1, c_fa: float = 1) -> RankFormula:
    check_settings(p_target=p_target, c_miss=c_miss, c_fa=c_fa)
    weights = costs.error_weights(p_target, c_miss, c_fa)
    area = OfCurve(
        lambda curve: tradeoffs.min_dcf(curve, *weights),
        lambda positives, negatives: tradeoffs.near_least_cost(positives, negatives, *weights),
    )
    return RankFormula(area, leverage=weights, is_minimum=True)


def act_dcf(p_target: float = 0.05, c_miss: float = 1, c_fa: float = 1) -> RankFormula:
    check_settings(p_target=p_target, c_miss=c_miss, c_fa=c_fa)
    weights = costs.error_weights(p_target, c_miss, c_fa)
    return RankFormula(costs.act_dcf(*weights), leverage=weights)


def cllr() -> RankFormula:
    return RankFormula(costs.cllr, leverage=(1.0, 1.0))


def min_cllr() -> RankFormula:
    return RankFormula(OfCurve(tradeoffs.min_cllr), leverage=(1.0, 1.0), is_minimum=True)


def miss_rate_at(false_alarm_rate: float = 0.01) -> RankFormula:
    check_settings(false_alarm_rate=false_alarm_rate)
    area = OfCurve(partial(tradeoffs.miss_rate_at, false_alarm_rate=false_alarm_rate))
    return RankFormula(area, leverage=(1.0, _leverage_of_tail(false_alarm_rate)), is_minimum=True)


def false_alarm_rate_at(miss_rate: float = 0.01) -> RankFormula:
    check_settings(miss_rate=miss_rate)
    area = OfCurve(partial(tradeoffs.false_alarm_rate_at, miss_rate=miss_rate))
    return RankFormula(area, leverage=(_leverage_of_tail(miss_rate), 1.0), is_minimum=True)


def partial_auc(max_false_alarm_rate: float = 0.1) -> RankFormula:
    check_settings(max_false_alarm_rate=max_false_alarm_rate)
    area = OfCurve(partial(tradeoffs.partial_auc, max_false_alarm_rate=max_false_alarm_rate))
    return RankFormula(area, leverage=(0.5, 0.5 * _leverage_of_tail(max_false_alarm_rate)))


def expected_calibration_error(bins: int = 15) -> CalibrationFormula:
    check_settings(bins=bins)
    return CalibrationFormula(int(bins))


def brier_score() -> LossFormula:
    return LossFormula(calibration.brier_losses, rare_loss=1.0)


def top_k_accuracy(k: int = 2) -> LossFormula:
    check_settings(k=k)
    return LossFormula(partial(calibration.top_k_hits, k=k))


def _leverage_of_tail(rate: float) -> float:
    """Only the rows beyond a threshold place it. A rate of 0 is taken as a very small one."""
    return max(1.0, 0.25 / max(rate, 1e-6))
