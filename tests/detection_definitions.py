"""The detection and probability metrics from their definitions, and from what scikit-learn offers.

Neither route shares code with the package. Rows are (truth, score or scores, weight).
"""

import math
from fractions import Fraction
from itertools import pairwise, permutations

import numpy as np
from scipy.special import expit
from sklearn import metrics as sk
from sklearn.isotonic import IsotonicRegression

DETECTION = ("min_dcf", "act_dcf", "cllr", "min_cllr", "miss_rate_at", "false_alarm_rate_at", "partial_auc")
NAMES = (*DETECTION, "expected_calibration_error", "brier_score", "top_k_accuracy")
DEFAULTS = {
    "p_target": 0.05,
    "c_miss": 1,
    "c_fa": 1,
    "false_alarm_rate": 0.01,
    "miss_rate": 0.01,
    "max_false_alarm_rate": 0.1,
    "bins": 15,
    "k": 2,
}


def exactly(name, rows, **settings):
    settings = {key: Fraction(str(value)) for key, value in (DEFAULTS | settings).items()}
    rows = [(t, s, Fraction(w)) for t, s, w in rows if w]
    if name not in DETECTION:
        return _of_probabilities(name, rows, int(settings["bins"]), int(settings["k"]))
    if np.ndim(rows[0][1]) == 0:
        return _of_detector(name, rows, settings)
    codes = range(len(rows[0][1]))
    return np.mean(
        [float(_of_detector(name, [(t == c, s[c], w) for t, s, w in rows], settings)) for c in codes]
    )


def _of_detector(name, rows, settings):
    def mean(side, cost):
        return sum(w * cost(s) for t, s, w in rows if t == side) / sum(w for t, _, w in rows if t == side)

    def errors(threshold):
        return mean(True, lambda s: int(s < threshold)), mean(False, lambda s: int(s >= threshold))

    points = [errors(each) for each in [math.inf, *sorted({s for _, s, _ in rows}, reverse=True)]]
    a, b = settings["p_target"] * settings["c_miss"], (1 - settings["p_target"]) * settings["c_fa"]
    match name:
        case "min_dcf" | "act_dcf":
            tried = points if name == "min_dcf" else [errors(math.log(b / a))]
            return min(a * miss + b * alarm for miss, alarm in tried) / min(a, b)
        case "cllr":
            misses = mean(True, lambda s: math.log2(1 + math.exp(-s)))
            return (misses + mean(False, lambda s: math.log2(1 + math.exp(s)))) / 2
        case "min_cllr":
            return _pooled_bits([(m0 - m1, f1 - f0) for (m0, f0), (m1, f1) in pairwise(points)])
        case "miss_rate_at":
            return min(miss for miss, alarm in points if alarm <= settings["false_alarm_rate"])
        case "false_alarm_rate_at":
            return min(alarm for miss, alarm in points if miss <= settings["miss_rate"])
    limit, area = settings["max_false_alarm_rate"], 0
    for (m0, f0), (m1, f1) in pairwise(points):
        if (width := min(f1, limit) - f0) > 0:
            area += width * (1 - m0 + (m0 - m1) * width / (f1 - f0) / 2)
    return (1 + (area - limit**2 / 2) / (limit - limit**2 / 2)) / 2


def _pooled_bits(pools):
    """Merge neighbours, each a share of the positives and of the negatives, until their ratios fall."""
    for at, ((p0, n0), (p1, n1)) in enumerate(pairwise(pools)):
        if p0 * n1 < p1 * n0:
            return _pooled_bits([*pools[:at], (p0 + p1, n0 + n1), *pools[at + 2 :]])
    return sum(part * math.log2(sum(pool) / part) for pool in pools for part in pool if part) / 2


def _among_first(t, s, k):
    """The share of the orders of the classes that agree with the scores and have the true one early."""
    orders = [each for each in permutations(range(len(s))) if all(s[a] >= s[b] for a, b in pairwise(each))]
    return Fraction(sum(t in order[:k] for order in orders), len(orders))


def _of_probabilities(name, rows, bins, k):
    total, flat = sum(w for *_, w in rows), np.ndim(rows[0][1]) == 0
    wide = [(t, [1 - s, s] if flat else s, w) for t, s, w in rows]
    if name == "top_k_accuracy":
        return sum(w * _among_first(t, s, k) for t, s, w in wide) / total
    if name == "brier_score":
        squares = sum(w * (Fraction(p) - (t == c)) ** 2 for t, s, w in wide for c, p in enumerate(s))
        return squares / total / (2 if len(wide[0][1]) == 2 else 1)
    gaps = [0] * bins
    for t, s, w in rows:
        claimed, happened = (s, t) if flat else (max(s), _among_first(t, s, 1))
        gaps[next(b for b in range(bins) if claimed <= (b + 1) / bins)] += w * (happened - Fraction(claimed))
    return sum(map(abs, gaps)) / total


def by_sklearn(name, t, s, w=None, **settings):
    """scikit-learn has no calibration error and orders ties by column, so those two get the definition."""
    w = np.ones(len(t)) if w is None else np.array(w, float)
    if name == "brier_score":
        return sk.brier_score_loss(t, s, sample_weight=w)
    if name not in DETECTION:
        return float(exactly(name, zip(t.tolist(), s.tolist(), w, strict=True), **settings))
    if s.ndim == 2:
        return np.mean(
            [by_sklearn(name, t == code, column, w, **settings) for code, column in enumerate(s.T)]
        )
    t, s, w, settings = t[w > 0] == 1, s[w > 0], w[w > 0], DEFAULTS | settings
    alarms, hits, thresholds = sk.roc_curve(t, s, sample_weight=w, drop_intermediate=False)
    a, b = settings["p_target"] * settings["c_miss"], (1 - settings["p_target"]) * settings["c_fa"]
    costs = (a * (1 - hits) + b * alarms) / min(a, b)
    balanced = w / np.where(t, w[t].sum(), w[~t].sum())
    match name:
        case "min_dcf":
            return costs.min()
        case "act_dcf":
            return costs[thresholds >= np.log(b / a)][-1]
        case "cllr":
            return sk.log_loss(t, expit(s), sample_weight=balanced) / np.log(2)
        case "min_cllr":
            fitted = IsotonicRegression().fit_transform(s, t, sample_weight=balanced).clip(0, 1)
            return sk.log_loss(t, fitted, sample_weight=balanced) / np.log(2)
        case "miss_rate_at":
            return 1 - hits[alarms <= settings["false_alarm_rate"] + 1e-12].max()
        case "false_alarm_rate_at":
            return alarms[1 - hits <= settings["miss_rate"] + 1e-12].min()
    return sk.roc_auc_score(t, s, sample_weight=w, max_fpr=settings["max_false_alarm_rate"])
