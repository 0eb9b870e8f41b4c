"""Phrases that the terminal and the pages share."""

from dataclasses import replace
from pathlib import PurePath
from typing import TYPE_CHECKING

from voxeval.errors import counted, listing
from voxeval.scoring.differences import as_shown, shown_difference

if TYPE_CHECKING:
    from voxeval.scoring.comparison import ModelComparison
    from voxeval.scoring.ranking import ModelRanking
    from voxeval.scoring.raters import RaterAgreement
    from voxeval.scoring.results import Evaluation
    from voxeval.scoring.scorecard import Scorecard


def leaky_split(name: str) -> str:
    """Put the name of a leaky split so that it can stand in a sentence.

    >>> leaky_split("split by clip"), leaky_split("as given")
    ('a leaky split by clip', 'the leaky split as given')
    """
    return "the leaky split as given" if name == "as given" else f"a leaky {name}"


def comparison_verdict(result: "ModelComparison") -> str:
    better, is_better = result.better_name(result.task.headline), result.task.section.is_better
    return f"{better} is {is_better}" if better else f"Neither model is significantly {is_better}"


def ranking_verdict(result: "ModelRanking") -> str:
    if level := result.level_with(result.best):
        return f"{result.best} leads, but does not differ significantly from {listing(level, 4)}"
    return f"{result.best} is {result.task.section.is_better} than each of the others"


def headline_difference(result: "ModelComparison") -> str:
    """The better model is the subject, so that no minus sign seems to contradict the verdict."""
    (a, b), metric = result.names, result.task.headline
    test, name = as_shown(result.metrics[metric]), metric.replace("_", " ")
    if (better := result.better_name(metric)) is None:
        return f"In {name}, {a} minus {b} is {test}."
    own, other = (test.a, test.b) if better == a else (test.b, test.a)
    low, high = (test.low, test.high) if test.a > test.b else (-test.high, -test.low)
    return (
        f"Its {name} is {own:.3f} against {other:.3f}: {'higher' if own > other else 'lower'} by "
        f"{abs(test.difference):.3f} [{low:z.3f}, {high:z.3f}], p = {test.p_value:.2g}."
    )


def column_names(result: "ModelComparison") -> tuple[str, str]:
    """Name the two tables by what tells them apart: their folders, if the files are called the same."""
    a, b = map(PurePath, result.names)
    if a.name == b.name and a.parent.name and b.parent.name:
        return str(a.parent), str(b.parent)
    return result.names


def gap_sentences(result: "Evaluation", column: str) -> list[str]:
    sentences = []
    for metric, gap in result.gaps(column).items():
        best, worst = (result.slices[column][name].scores[metric].value for name in (gap.best, gap.worst))
        size = replace(gap.size, value=abs(shown_difference(best, worst)))
        sentences.append(f"The gap in {metric} between {gap.best} and {gap.worst} is {size}.")
    return sentences


def agreement_sentence(raters: "RaterAgreement", model: "Scorecard | None" = None) -> str:
    who = f"{counted(raters.n_raters, 'rater')} gave" if raters.n_raters else "There are"
    text = f"{who} {counted(raters.n_votes, 'vote')}"
    if raters.one_rater is None:
        return f"{text}, too few for each clip to measure their agreement."
    metric = raters.metric.replace("_", " ")
    text += f"; Krippendorff's alpha is {raters.alpha:.3f}. "
    text += f"One rater's {metric} against the others is {raters.one_rater}"
    return (
        f"{text}, and the model's against all is {model.scorer.interval(raters.metric)}."
        if model
        else f"{text}."
    )
