import pandas as pd
import pytest

from voxeval import InputError, load, metrics, score


def predictions(label, prediction, **more):
    return pd.DataFrame({"label": label, "prediction": prediction, **more})


@pytest.mark.parametrize(
    ("label", "prediction"),
    [([0, 1], [False, True]), (["FALSE", "TRUE"], [0.0, 1.0]), (["FALSE", "TRUE"], [False, True])],
)
def test_truth_values_meet_numbers(label, prediction):
    rows = load(predictions(label, prediction)).rows
    assert rows["label"].tolist() == rows["prediction"].tolist() == ["0", "1"]


@pytest.mark.parametrize(
    ("label", "prediction", "message"),
    [
        ([0, 1], ["tensor(0)", "tensor(1)"], "No prediction"),
        (["sad", "calm"], [0, 1], "No prediction"),
        ([0, 1], [0.0, 0.93], "looks like a probability"),
        (["0", "1", "NA"], ["0", "1", "NA"], "looks like a missing value"),
        (["sad", "calm"], ["sad", "nan"], "looks like a missing value"),
    ],
)
def test_columns_that_do_not_speak_of_the_same_classes(label, prediction, message):
    with pytest.raises(InputError, match=message):
        load(predictions(label, prediction))


def test_score_columns_find_their_classes():
    assert load(predictions([0.0, 1.0], [0, 1], **{"score_1.0": [0, 1]})).score_columns == ["score_1"]
    assert load(predictions(["calm"], ["calm"], SCORE_CALM=[1])).score_columns == ["score_calm"]


def test_a_repeated_header_is_no_clip(tmp_path):
    (tmp_path / "p.csv").write_text("label,prediction\na,a\n" * 2)
    assert len(load(tmp_path / "p.csv")) == 2


def test_a_redundant_score_column_changes_nothing():
    rows = predictions([0, 0, 0, 1], [0, 0, 1, 1], score_1=[0.1, 0.2, 0.9, 0.8]).assign(
        score_0=lambda rows: 1 - rows.score_1
    )
    for columns in (["score_0"], ["score_1"], []):
        card = score(rows.drop(columns=columns), independent=True, metrics=["average_precision"]).models[
            "model"
        ]
        assert card.metrics["average_precision"].value == metrics.average_precision(rows.label, rows.score_1)


def test_repeated_rows_are_no_more_evidence():
    result = score(pd.concat([predictions([0, 1], [0, 1], path=["a", "b"])] * 30), independent=True)
    assert result.n_groups == 2
    assert result.findings[0].code == "repeated-rows"


def test_one_hot_copies_of_the_label_are_not_features():
    rows = pd.DataFrame({"label": list("abc") * 4, "x": [0.1 * row**2 for row in range(12)]})
    assert load(rows.join(pd.get_dummies(rows["label"], prefix="is"))).features == ("x",)
    with pytest.raises(InputError, match="is the label"):
        load(rows, group="label")
