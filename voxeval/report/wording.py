"""Phrases that the terminal and the pages share."""

from dataclasses import replace
from typing import TYPE_CHECKING

from voxeval.scoring.differences import shown_difference

if TYPE_CHECKING:
    from voxeval.scoring.comparison import ModelComparison
    from voxeval.scoring.results import Evaluation


def leaky_split(name: str) -> str:
    """Put the name of a leaky split so that it can stand in a sentence.

    >>> leaky_split("split by clip"), leaky_split("as given")
    ('a split by clip', 'the split as given')
    """
    return "the split as given" if name == "as given" else f"a {name}"


def comparison_verdict(result: "ModelComparison") -> str:
    better, is_better = result.better_name(result.task.headline), result.task.is_better
    return f"{better} is {is_better}" if better else f"Neither model is shown to be {is_better}"


def gap_sentences(result: "Evaluation", column: str) -> list[str]:
    sentences = []
    for metric, gap in result.gaps(column).items():
        best, worst = (result.slices[column][name].scores[metric].value for name in (gap.best, gap.worst))
        size = replace(gap.size, value=abs(shown_difference(best, worst)))
        sentences.append(f"The gap in {metric} between {gap.best} and {gap.worst} is {size}.")
    return sentences
