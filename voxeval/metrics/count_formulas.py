"""The formulas of the metrics that need only counts, by name."""

from collections.abc import Iterator, Mapping
from types import MappingProxyType

import numpy as np

from voxeval.errors import InputError, unknown
from voxeval.metrics import formulas
from voxeval.metrics.kinds import CountFormula
from voxeval.metrics.settings import ALIASES

_RATIOS = {
    "recall": formulas.recall,
    "precision": formulas.precision,
    "f1": formulas.f1,
    "f2": formulas.fbeta(2),
    "f0_5": formulas.fbeta(0.5),
    "specificity": formulas.specificity,
    "false_positive_rate": formulas.false_positive_rate,
    "false_negative_rate": formulas.false_negative_rate,
}


def _averaged(ratio: formulas.Ratio, average: str) -> CountFormula:
    return CountFormula(
        lambda counts, pos_label, undefined: formulas.averaged(ratio, counts, average, pos_label, undefined),
        ratio,
        average,
    )


def _ratio_formulas() -> Iterator[tuple[str, CountFormula]]:
    for name, ratio in _RATIOS.items():
        yield name, _averaged(ratio, "binary")
        for average in ("macro", "micro", "weighted"):
            yield f"{name}_{average}", _averaged(ratio, average)


COUNT_FORMULAS: Mapping[str, CountFormula] = MappingProxyType(
    {
        "accuracy": CountFormula(lambda counts, *_: formulas.accuracy(counts)),
        "error_rate": CountFormula(lambda counts, *_: formulas.error_rate(counts)),
        "unweighted_average_recall": CountFormula(
            lambda counts, *_: formulas.unweighted_average_recall(counts)
        ),
        **dict(_ratio_formulas()),
        "f1_harmonic_macro": CountFormula(
            lambda counts, _, undefined: formulas.fbeta_harmonic_macro(counts, 1, undefined), average="macro"
        ),
        "matthews_correlation": CountFormula(lambda counts, *_: formulas.matthews_correlation(counts, 0.0)),
        "cohen_kappa": CountFormula(lambda counts, *_: formulas.cohen_kappa(counts, np.nan)),
    }
)


def count_formula(name: str) -> CountFormula:
    if (formula := COUNT_FORMULAS.get(ALIASES.get(name, name))) is None:
        raise InputError(
            f"{unknown('metric of counts', name, COUNT_FORMULAS)} "
            "For one that needs scores or labels row by row, use the rows."
        )
    return formula
