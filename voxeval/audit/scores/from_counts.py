"""What the class counts alone say about some claims."""

from collections.abc import Iterator, Sequence
from itertools import chain, islice
from typing import Any, NamedTuple

import numpy as np

from voxeval.audit.scores.claims import Claim
from voxeval.audit.scores.coincidence import NEARBY, SELDOM
from voxeval.audit.scores.search import Binary, Runs
from voxeval.audit.scores.signs import auc_from_labels, unchecked
from voxeval.errors import counted, listing
from voxeval.findings import Finding
from voxeval.metrics.count_formulas import COUNT_FORMULAS
from voxeval.metrics.inputs import Array

_LISTED = 200
_INVENTED = 50
_OF_RIGHT_ROWS = ("accuracy", "error_rate", "recall_micro", "precision_micro", "f1_micro", "recall_weighted")


class Fits(NamedTuple):
    """The binary confusion matrices that give the claimed figures.

    Attributes
    ----------
    n_rounded : int
        How many fit if every figure was rounded.
    n_rounded_or_cut : int
        How many fit if figures may also have been cut off.
    matrices : list of dict
        Up to 200, each with ``tp``, ``fp``, ``tn``, ``fn``, its ``values``, and the claims that must
        have been ``cut_off``.
    """

    n_rounded: int
    n_rounded_or_cut: int
    matrices: list[dict[str, Any]]


def check_binary(claims: Sequence[Claim], counts: Binary) -> tuple[Fits | None, list[Finding]]:
    usable = [claim for claim in claims if claim.metric in COUNT_FORMULAS]
    findings = [unchecked(claim, "it needs the scores") for claim in claims if claim not in usable]
    if not usable:
        return None, findings
    rounded, either = (counts.fitting(usable, cut=cut) for cut in (False, True))
    candidates = chain(islice(rounded.cells(), _LISTED), islice(either.cells(), _LISTED))
    cells = sorted(islice(dict.fromkeys(candidates), _LISTED))
    fits = Fits(rounded.size, either.size, [_described(counts, usable, *cell) for cell in cells])
    among = f"{counts.positives:,} positives and {counts.negatives:,} negatives"
    if not either.size:
        message = f"No confusion matrix of {among} gives {listing(usable, 10)}, whether rounded or cut off."
        caveat = "Means over folds need not fit one matrix; ask for the predictions."
        remedy = " ".join([*_near_misses(counts, usable), caveat])
        return fits, [Finding("no-matrix-fits", "error", message, remedy), *findings]
    if not rounded.size:
        message = f"The figures fit {among} only if some were cut off rather than rounded."
        findings.append(Finding("figure-cut-off", "warning", message, "Ask for the confusion matrix."))
    findings += _hard_label_aucs(counts, claims, rounded if rounded.size else either)
    return fits, findings


def _described(counts: Binary, claims: Sequence[Claim], tp: int, fp: int) -> dict[str, Any]:
    values = {each.metric: float(counts.values(each.metric, np.array(tp), np.array(fp))) for each in claims}
    cut_off = [claim.metric for claim in claims if not claim.fits(values[claim.metric])]
    tn, fn = counts.negatives - fp, counts.positives - tp
    return {"tp": tp, "fp": fp, "tn": tn, "fn": fn, "values": values, "cut_off": cut_off}


def _near_misses(counts: Binary, claims: Sequence[Claim]) -> Iterator[str]:
    def renamed(names: dict[str, str]) -> list[Claim]:
        return [claim._replace(metric=names.get(claim.metric, claim.metric)) for claim in claims]

    swapped = renamed({"precision": "recall", "recall": "precision"})
    readings = {
        "the other class is the positive one": (Binary(counts.negatives, counts.positives), claims),
        "precision and recall were swapped": (counts, swapped),
    }
    for average in ("macro", "weighted"):
        averaged = renamed({name: f"{name}_{average}" for name in ("precision", "recall", "f1")})
        readings[f"they are {average} averages"] = counts, averaged
    tried = []
    for reading, (binary, read) in readings.items():
        tried.append((binary, read))
        if binary.fitting(read, cut=False).size and _chance_of_a_fit(tried) <= SELDOM:
            yield f"They would fit if {reading}."
    odd = [
        claim for claim in claims if counts.fitting([each for each in claims if each != claim], cut=True).size
    ]
    if odd and len(claims) > 1:
        yield f"The others fit without {' or without '.join(map(str, odd))}."


def _chance_of_a_fit(readings: Sequence[tuple[Binary, Sequence[Claim]]]) -> float:
    """Return how often invented figures near the claims fit one of these readings."""
    shifts = np.random.default_rng(0).uniform(-NEARBY, NEARBY, (_INVENTED, len(readings[0][1])))

    def fits(binary: Binary, claims: Sequence[Claim], by: Array) -> bool:
        moved = [claim._replace(value=claim.value + shift) for claim, shift in zip(claims, by, strict=True)]
        return bool(binary.fitting(moved, cut=False).size)

    return float(np.mean([any(fits(*reading, by) for reading in readings) for by in shifts]))


def _hard_label_aucs(counts: Binary, claims: Sequence[Claim], runs: Runs) -> Iterator[Finding]:
    ends = [counts.values("unweighted_average_recall", runs.tp, fp) for fp in (runs.stop - 1, runs.first)]
    low, high = float(ends[0].min()), float(ends[1].max())
    for claim in claims:
        # Where the figures leave the balanced accuracy wide open, a match with it means nothing.
        is_pinned = high - low <= max(2 * claim.step, 0.02)
        is_imperfect_auc = claim.metric == "roc_auc" and claim.value < 1
        if is_imperfect_auc and is_pinned and any(claim.fits(np.clip(claim.value, *ends))):
            yield auc_from_labels(claim, (low + high) / 2, "warning")


def check_total(claims: Sequence[Claim], total: int) -> Iterator[Finding]:
    """With more than two classes, only a share of right rows can be tested: it must be some count over the total."""
    for claim in claims:
        if claim.metric not in _OF_RIGHT_ROWS:
            yield unchecked(claim, "with more than two classes it needs the confusion matrix")
        elif not claim.fits(np.ceil(claim.window(cut=True)[0] * total) / total, cut=True):
            message = f"No whole number out of {counted(total, 'row')} gives {claim}."
            remedy = "Check the size of the test set, or ask for the predictions."
            yield Finding("no-matrix-fits", "error", message, remedy)
