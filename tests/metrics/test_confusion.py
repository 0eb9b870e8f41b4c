import pickle

import numpy as np
import pytest

from voxeval.metrics import ConfusionMatrix, confusion_matrix

T, P = list("aaab"), list("abbb")


def test_both_orientations_hold_the_same_counts():
    plain, turned = confusion_matrix(T, P), confusion_matrix(T, P, rows="predicted")
    assert plain.axes == ("true", "predicted")
    assert turned.axes == ("predicted", "true")
    assert plain.to_dict() == {"labels": ["a", "b"], "rows": "true", "counts": [[1, 2], [0, 1]]}
    assert turned.tolist() == [[1, 0], [2, 1]]
    assert plain != turned
    assert plain.oriented(rows="predicted") == turned
    assert turned.cell(true="a", predicted="b") == 2
    assert turned.score("recall", pos_label="a") == 1 / 3
    assert (turned + plain).tolist() == [[2, 0], [4, 2]]
    assert repr(turned).splitlines() == [
        "predicted \\ true  a  b",
        "a                 1  0",
        "b                 2  1",
    ]


@pytest.mark.parametrize("rows", ["true", "predicted"])
@pytest.mark.parametrize("labels", [None, ["b", "a"], ["b", "c", "a"]])
def test_round_trips(rows, labels):
    matrix = confusion_matrix(T, P, labels=labels, rows=rows)
    assert ConfusionMatrix.from_array(**matrix.to_dict()) == matrix
    assert ConfusionMatrix.from_array(**matrix.to_dict()).score("recall_macro") == matrix.score(
        "recall_macro"
    )
    assert ConfusionMatrix.from_array(**matrix.to_dict()).score("f1", pos_label="b") == 0.5
    assert pickle.loads(pickle.dumps(matrix)) == matrix
    assert matrix.oriented(rows="true").labels == matrix.labels


def test_acts_as_an_array():
    matrix = ConfusionMatrix.from_array([[1, 2], [3, 4]])
    assert matrix.labels == (0, 1)
    assert matrix.shape == (2, 2)
    assert len(matrix) == 2
    assert matrix[1, 0] == 3
    assert matrix.ravel().tolist() == [cell for row in matrix for cell in row] == [1, 2, 3, 4]
    assert matrix == ConfusionMatrix.from_counts(tn=1, fp=2, fn=3, tp=4)
    assert np.asarray(matrix).dtype == np.int64
    assert matrix.__array__(np.float32).dtype == np.float32
    assert ConfusionMatrix.from_array([[0.5]]).tolist() == [[0.5]]
    assert matrix != "text"
    assert matrix != ConfusionMatrix.from_array([[1, 2], [3, 5]])


def test_class_counts():
    counts = confusion_matrix(T, P, labels=["b"]).class_counts()
    assert (
        repr([side.tolist() for side in (counts.tp, counts.fp, counts.fn, counts.tn)])
        == "[[1], [2], [0], [1]]"
    )


def test_sums_keep_chosen_labels_and_hidden_rows():
    first, second = confusion_matrix(T, P, labels=["z", "b"]), confusion_matrix(["c"], ["a"])
    assert (first + second).labels == ("z", "b", "a", "c")
    assert (second + first).labels == ("a", "c", "z", "b")
    assert (first + second).cell(true="a", predicted="b") == first.cell(true="a", predicted="b") == 2
    assert first.cell(true="z", predicted="b") == 0
    assert np.asarray(first + second).dtype.kind == "i"
    with pytest.raises(TypeError):
        first + 1


def test_zero_division_in_a_score():
    matrix = ConfusionMatrix.from_counts(tp=0, fp=0, tn=3, fn=1)
    assert matrix.score("precision") == 0
    assert matrix.score("precision", zero_division=1) == 1
    assert matrix.score("f1_harmonic_macro", zero_division=1) == pytest.approx(7 / 11)
    nothing = ConfusionMatrix.from_array([[0]])
    assert np.isnan([nothing.score("accuracy"), nothing.score("error_rate")]).all()


def test_a_large_matrix_prints_a_summary():
    assert repr(confusion_matrix(range(51), range(51))) == "<ConfusionMatrix of 51 classes, rows true>"
    assert len(repr(confusion_matrix(range(50), range(50))).splitlines()) == 51
