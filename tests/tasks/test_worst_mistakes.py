"""Each task ranks its mistakes in its own way, and words them for a reader."""

import pandas as pd
import pytest

import voxeval
from voxeval.report.html.pages import page

TAGS = {
    "label": ["", "dog", "dog|rain", "rain", "dog"],
    "score_dog": [0.9, 0.2, 0.8, 0.6, 0.7],
    "score_rain": [0.1, 0.1, 0.45, 0.9, 0.1],
}
TRIALS = {"label": ["wake", "wake", "other", "other", "other"], "score": [0.05, 0.9, 0.25, 0.6, 0.1]}


def scored(columns, **options):
    return voxeval.score(pd.DataFrame(columns).assign(path=list("abcde")), independent=True, **options)


def worst(result):
    return {each.clip: round(each.margin, 3) for each in result.best.worst_mistakes(10)}.items()


@pytest.mark.parametrize(
    ("options", "expected"),
    [
        ({}, {"a": 0.4, "b": 0.3, "d": 0.1, "c": 0.05}),
        ({"threshold": 0.65}, {"b": 0.45, "a": 0.25, "c": 0.2}),
    ],
)
def test_tags_are_ranked_by_the_worst_wrong_tag_even_if_one_side_has_none(options, expected):
    result = scored(TAGS, task="tagging", **options)
    assert list(worst(result)) == list(expected.items())
    text = page(result, audio=False)
    assert 'data-name="true">no tags<' in text
    assert 'data-name="predicted">no tags<' in text
    assert "cannot be ranked" not in text


def test_detections_are_ranked_by_their_distance_from_the_threshold():
    result = scored(TRIALS, positive="wake", threshold=0.2)
    assert list(worst(result)) == [("d", 0.4), ("a", 0.15), ("c", 0.05)]
    assert "outscored" not in page(result, audio=False)


def test_a_models_own_decisions_show_its_threshold():
    decided = {**TRIALS, "prediction": ["other", "wake", "wake", "wake", "other"]}
    assert list(worst(scored(decided, task="detection", positive="wake"))) == [
        ("d", 0.35),
        ("a", 0.2),
        ("c", 0),
    ]


def test_a_rating_has_an_error_and_is_rounded():
    text = page(
        scored({"label": [1, 2, 3, 4, 5], "prediction": [-0.96414220, 2, 3, 4, 5]}, task="rating"),
        audio=False,
    )
    assert 'data-name="predicted">-0.964</td><td class="n" data-name="error">1.964<' in text
    assert "The margin" not in text


def test_only_a_few_labels_are_called_the_weakest():
    names = list("abcdefghij")
    rows = pd.DataFrame({"label": names * 2, "prediction": names + names[::-1]})
    weakest, commonest = voxeval.score(rows, independent=True).best.scorer.weaknesses()
    assert weakest == "Weakest classes: a (1 of 2 correct), b (1 of 2 correct), c (1 of 2 correct)."
    assert "more" not in commonest
    assert "rain" not in scored(TAGS, task="tagging").best.scorer.weaknesses()[0]
