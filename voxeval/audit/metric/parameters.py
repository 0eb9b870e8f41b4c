"""Read from a function's parameter names what each of them may be for."""

import inspect
import re
from collections.abc import Callable, Mapping
from typing import Any, NamedTuple

from voxeval.audit.metric.references import words
from voxeval.errors import InputError, refuse_unknown

COUNTS = {
    "tp": r"n?tps?|(t_|true_?)pos\w*",
    "fp": r"n?fps?|(f_|false_?)pos\w*",
    "fn": r"n?fns?|(f_|false_?)neg\w*",
    "tn": r"n?tns?|(t_|true_?)neg\w*",
}
_TOTALS = {"predicted": r"n?_?(sys|pred\w*)", "true": r"n?_?(ref|true|gold|actual|support)"}
RATIOS = {
    "precision": r"p|pre|prec\w*|ppv",
    "recall": r"r|rec|recalls?|sens\w*|tpr",
    "specificity": r"spec\w*|tnr",
}
CLASS_SCORES = {
    "positive_scores": r"(pos|posi|positives?|target|tar|genuine|bona_?fide|client)(_scores|_llrs?)?",
    "negative_scores": r"(neg|nega|negatives?|non_?target|non|impost[eo]r|spoof)(_scores|_llrs?)?",
}
_SETTINGS = {
    "row_count": r"n|total(_?size)?|size|length|(n|num)_?(samples|examples|rows|items)",
    "class_count": r"(n|nb|no|num|number|number_of)_?(class|classes|labels?|cls|categories)|class_?(num|count)|k|nc",
    "class_list": r"classes|(class|label|target)_(names|list|labels|ids|set)|(all|unique)_(labels|classes)",
    "positive": r"pos(itive)?(_?(label|class|value))?|(target_)?(cls|class)_?(i|id|idx|index|label)?|c",
    "beta": r"beta|b",
    "beta_squared": r"beta_?(2|sq\w*)",
    "average": r"average|avg|averaging",
    "threshold": r"thr\w*|th|cut_?off",
    "epsilon": r"eps\w*",
    "p_target": r"p_?(tar|tgt|target)|(target_)?prior|prior_tar\w*",
    "p_nontarget": r"p_?(spoof|non\w*)",
    "c_miss": r"c(ost)?_?(miss|fr|fn)",
    "c_fa": r"c(ost)?_?(fa|fp)",
    "batch_size": r"(batch|chunk)_?size|bs",
}
# Positive for the truth, negative for predictions; the first that fits counts, so `pred_labels` is predicted.
_SIDES = (
    (-2.0, r"y?pred\w*|y?hat|hyp\w*|guess\w*|est|estimat\w*|yp"),
    (2.0, r"y?true\w*|truths?|gold\w*|gts?|ground\w*|actuals?|real|refs?|references?|expected|yt|t|answers?"),
    (-2.0, r"out|outputs?|y?scores?|y?prob\w*|logits?|llrs?|p|sys|system|decisions?|results?"),
    (1.5, r"targets?|targs?|tgt|labels?|lbls?|y?test|observed|obs"),
    (0.5, r"ys?"),
)
_RATES = r"(f[anpr]r|p_?(miss|fa))s?"
_UNKNOWN = ("class_count", "class_list", "positive", "row_count")


class Parameters(NamedTuple):
    """``data`` carry the rows, or figures made from them. ``settings`` has the roles that the others may have."""

    all: Mapping[str, inspect.Parameter]
    data: Mapping[str, str]
    settings: Mapping[str, tuple[str, ...]]
    order: str | None = None

    def is_required(self, name: str) -> bool:
        return self.all[name].default is inspect.Parameter.empty


def role_among(roles: Mapping[str, str], name: str) -> str | None:
    plain = re.sub(r"^(n|num|total)_(?=[tf])|_(count|score|val|value)$", "", "_".join(words(name)))
    return next((role for role, pattern in roles.items() if re.fullmatch(pattern, plain)), None)


def _side(name: str) -> float:
    return next((side for side, pattern in _SIDES if any(re.fullmatch(pattern, w) for w in words(name))), 0.0)


def _declared(function: Callable[..., Any]) -> dict[str, inspect.Parameter]:
    try:
        declared = list(inspect.signature(getattr(function, "forward", function)).parameters.values())
    except (TypeError, ValueError):
        declared = [inspect.Parameter("args", inspect.Parameter.VAR_POSITIONAL)]
    if declared and declared[0].kind is inspect.Parameter.VAR_POSITIONAL:
        declared[:1] = (inspect.Parameter(name, inspect.Parameter.POSITIONAL_ONLY) for name in ("a", "b"))
    return {each.name: each for each in declared if each.kind not in (each.VAR_POSITIONAL, each.VAR_KEYWORD)}


def read_parameters(function: Callable[..., Any], given: Mapping[str, object], target: str) -> Parameters:
    declared = _declared(function)
    refuse_unknown("parameter", sorted(given), declared, target)
    free = [name for name in declared if name not in given]
    required = [name for name in free if declared[name].default is inspect.Parameter.empty]
    data, order = _data(free, required)
    if not data:
        raise InputError(f"{target} takes no data. Name a function of the truth and the predictions.")
    if all(re.fullmatch(_RATES, name.lower()) for name in data):
        raise InputError(
            f"{target} takes error rates ({', '.join(data)}). Wrap it, with what computes those, in a function of "
            "the truth and the scores."
        )
    settings: dict[str, tuple[str, ...]] = {}
    for name in (name for name in free if name not in data):
        role = role_among(_SETTINGS, name)
        if name in required:  # `classes` may be a number or a list, and `k` a count or one class
            settings[name] = (role,) if role and role not in _UNKNOWN else (role or "class_list", *_UNKNOWN)
        elif role and name != "k":
            settings[name] = (role,)
    return Parameters(declared, data, settings, order)


def _data(free: list[str], required: list[str]) -> tuple[dict[str, str], str | None]:
    has_hits = any(role_among(COUNTS, name) == "tp" for name in free)
    for roles in (COUNTS | _TOTALS if has_hits else COUNTS, RATIOS, CLASS_SCORES):
        named = {name: role for name in free if (role := role_among(roles, name))}
        if len(set(named.values())) >= 2:
            return named, None
    likely = [name for name in free if name in required or _side(name)]
    rows = [name for name in likely if not role_among(_SETTINGS, name) or name == "b"] or free[:1]
    if len(rows) < 2 or _is_matrix(rows[0]):
        return dict.fromkeys(rows[:1], "whole"), None
    first, second = rows[:2]
    lead = _side(first) - _side(second)
    order = None if abs(lead) < 1 else "truth-first" if lead > 0 else "prediction-first"
    return {first: "first", second: "second"}, order


def _is_matrix(name: str) -> bool:
    return not _side(name) and bool(re.search(r"conf|^cm$|^hist$|^mat(rix)?$", name.lower()))
