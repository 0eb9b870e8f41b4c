"""Tables with a row for each clip and rater."""

from itertools import permutations

import numpy as np
import pandas as pd
import pytest
from hypothesis import assume, given
from hypothesis import strategies as st

import voxeval
from voxeval import InputError
from voxeval.metrics.agreement import alpha_of


def votes(labels, n_raters=3):
    rows = pd.DataFrame({"label": labels})
    clips = rows.index // n_raters
    return rows.assign(
        path=[f"c{at}.wav" for at in clips], speaker=clips % 4, who=[f"r{at % n_raters}" for at in rows.index]
    )


@given(st.lists(st.tuples(st.integers(0, 5), st.integers(1, 5)), min_size=4, max_size=30))
def test_alpha_is_as_it_is_defined(given_votes):
    by_unit = [[value for own, value in given_votes if own == unit] for unit in range(6)]
    paired = [values for values in by_unit if len(values) > 1]
    every = [value for values in paired for value in values]
    assume(len(set(every)) > 1)
    units, values = np.array(given_votes).T
    for distance, vectors in (
        (lambda a, b: (a - b) ** 2, values[:, None]),
        (lambda a, b: a != b, np.eye(6)[values]),
    ):
        observed = sum(distance(*pair) / (len(own) - 1) for own in paired for pair in permutations(own, 2))
        expected = sum(distance(*pair) for pair in permutations(every, 2)) / (len(every) - 1)
        assert alpha_of(vectors, units) == pytest.approx(1 - observed / expected)


@pytest.mark.parametrize(
    ("task", "labels", "agreed"),
    [
        ("classification", list("abbaacabc"), ["b", "a"]),
        ("tagging", ["a|b", "a", "b|a", "c", "", "c|a", "b", "b", "b"], ["a|b", "c", "b"]),
        ("rating", [1, 2, 3, 4, 4, 5.5, 1, 1, 1], [2, 4.5, 1]),
    ],
)
@pytest.mark.parametrize("apart", [False, True])
def test_labels_become_the_majority_or_the_mean_on_every_route(task, labels, agreed, apart):
    rows = votes(labels).sample(frac=1, random_state=0)
    outputs = pd.DataFrame({"path": ["c0.wav", "c1.wav", "c2.wav"], "prediction": labels[::3]})
    source = {"source": outputs, "clips": rows} if apart else {"source": rows.merge(outputs)}
    table = voxeval.load(**source, rater="who", task=task)
    assert table.rows.sort_values("path")["label"].tolist() == agreed
    assert [each.evidence["n_rows"] for each in table.findings if each.code == "tied-votes"] == [1] * (
        3 - len(agreed)
    )


def test_numbers_may_be_ratings_or_classes():
    with pytest.raises(InputError, match="their mean"):
        voxeval.load(votes([1, 2, 3, 4, 4, 5]), rater="who")


def test_rows_of_one_file_that_are_other_clips_are_not_merged():
    rows = pd.concat([votes(list("aab")).assign(system=name) for name in "xy"], ignore_index=True)
    with pytest.raises(InputError, match="the rows of one clip differ in 'system'"):
        voxeval.load(rows, rater="who")
    assert len(voxeval.load(rows, rater="who", path="system+path")) == 2


def test_a_rater_who_stands_apart_is_named_and_can_be_left_out(cli, tmp_path):
    rng, true = np.random.default_rng(0), np.arange(60).repeat(5) % 2
    is_wrong = rng.random(300) < np.tile([0.05, 0.05, 0.05, 0.05, 0.6], 60)
    rows = votes(np.array(["no", "yes"])[true ^ is_wrong], 5).assign(
        score=true + np.arange(60).repeat(5) / 100
    )
    result = voxeval.score(rows, rater="who", positive="yes")
    assert result.raters.apart == ["r4"]
    rows.to_csv(tmp_path / "votes.csv", index=False)
    output = cli(
        "score", tmp_path / "votes.csv", "--rater", "who", "--positive", "yes", "--where", "who!=r4"
    )[1]
    assert "4 raters gave 240 votes" in output
    assert "rater-apart" not in output


def test_ties_that_are_written_or_counted_are_left_out():
    written = pd.DataFrame(
        {"label": ["A", "F", "A:F", "F", "x:y"], "prediction": list("AFAFA"), "speaker": range(5)}
    )
    assert voxeval.score(written).n_clips == 4
    counted = pd.DataFrame({"path": ["a.wav", "b.wav", "c.wav"], "A": [5, 2, 0], "F": [1, 2, 3]})
    assert voxeval.load(counted, vote_counts="A,F").rows["label"].tolist() == ["A", "F"]


def test_a_clip_with_tied_raters_may_still_have_been_trained_on():
    assert voxeval.check_leakage(
        votes(list("aababcccc")), votes(list("aaa")).assign(path="x.wav", speaker=1), rater="who"
    ).leaks


def test_a_vote_of_ratings_averages_both_sides():
    rows = pd.DataFrame(
        {"system": list("aabbcc"), "label": [1, 2, 2, 4, 4, 5.0], "prediction": [2, 1, 3.5, 2.5, 5, 4]}
    )
    result = voxeval.score(rows, task="rating", group="system", vote="system")
    assert result.best.metrics["mean_absolute_error"].value == 0


def test_neither_a_repeated_row_nor_the_spelling_of_a_path_changes_a_vote():
    rows = votes(list("abbbaa"))
    untidy = pd.concat([rows, rows[::3], rows[::3]], ignore_index=True)
    untidy.loc[1, "path"] = "./c0.wav"
    assert voxeval.load(untidy, rater="who").rows["label"].tolist() == ["b", "a"]


def test_a_code_for_no_answer_is_not_averaged():
    with pytest.raises(InputError, match=r"row 61.*far outside the scale"):
        voxeval.load(votes([1, 2, 3, 4, 5] * 12 + [99, 3, 3]), rater="who", task="rating")
