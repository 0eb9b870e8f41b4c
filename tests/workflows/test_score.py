import json

import numpy as np
import pandas as pd
import pytest
from teams import predictions

from voxeval import InputError, compare, evaluate, metrics, score, stats
from voxeval.audio.synthetic import PATTERN


def test_score_gives_the_intervals_of_stats(cli, tmp_path):
    rows = predictions().assign(sex=lambda rows: np.where(rows.speaker < "s4", "f", None))
    rows.to_csv(tmp_path / "cnn.csv", index=False)
    arguments = ["score", tmp_path / "cnn.csv", "--metric", "recall", "--positive", "sad", "--slice", "sex"]
    result = json.loads(cli(*arguments, "--json", "--out", tmp_path / "out")[1])
    scores = result["models"]["cnn"]["metrics"]
    assert scores["f1_macro"] == pytest.approx(
        stats.interval(rows.label, rows.prediction, metric="f1_macro", groups=rows.speaker).to_dict()
    )
    assert (
        scores["recall"]["value"] == metrics.classification_report(rows.label, rows.prediction)["sad"].recall
    )
    assert {name: each["n_clips"] for name, each in result["slices"]["sex"].items()} == {
        "f": 180,
        "(missing)": 180,
    }
    assert "(missing)" in cli(*arguments)[1]


def test_saved_predictions_score_as_they_were_evaluated(voices, tmp_path):
    card = evaluate(voices, pattern=PATTERN, models="knn", out=tmp_path).models["knn"]
    again = score(tmp_path / "predictions-knn.csv").models["knn"]
    for name, interval in card.metrics.items():
        assert again.metrics[name].to_dict() == pytest.approx(interval.to_dict())


@pytest.mark.usefixtures("flags")
def test_one_score_column_is_enough_for_two_classes():
    rows = pd.DataFrame(
        {"label": ["fake", "real"] * 2, "prediction": "fake", "score_fake": [0.9, 0.1, 0.4, 0.4]}
    )
    assert score(rows, independent=True).models["model"].metrics["roc_auc"].value == 0.875
    with pytest.raises(InputError, match="--independent"):
        score(rows)


def test_votes_and_their_ties():
    rows = pd.DataFrame(
        {"recording": list("rrrsstt"), "label": list("aaaaabb"), "prediction": list("aabbaab"), "speaker": 1}
    )
    voted = score(rows, vote="recording").models["model"].predictions.rows
    assert voted["path"].tolist() == list("rst")
    assert voted["prediction"].tolist() == list("aba")
    scored = rows.assign(score_a=[1, 1, 0, 0.4, 1, 0.6, 0], score_b=[0, 0, 1, 0.6, 0, 0.4, 1])
    assert score(scored, vote="recording").models["model"].metrics["accuracy"].value == 1
    with pytest.raises(InputError, match="several labels"):
        score(rows, vote="speaker")


def test_compare_pairs_rows_by_path(cli, tmp_path):
    a, b = predictions(0.85), predictions(0.7, seed=1)
    a.to_csv(tmp_path / "a.csv", index=False)
    (tmp_path / "deep").mkdir()
    b.assign(path="../" + b.path).sample(frac=1, random_state=0).to_csv(tmp_path / "deep/b.csv", index=False)
    result = json.loads(
        cli("compare", tmp_path / "a.csv", tmp_path / "deep/b.csv", "--metric", "error_rate", "--json")[1]
    )
    expected = stats.compare(a.label, a.prediction, b.prediction, groups=a.speaker)
    assert result["metrics"]["accuracy"] == pytest.approx({**expected.to_dict(), "better": "A"})
    assert result["metrics"]["error_rate"]["better"] == "A"
    assert "no significant difference" in cli("compare", tmp_path / "a.csv", tmp_path / "a.csv")[1]


def test_compare_by_vote():
    a, b = (
        predictions(accuracy).assign(recording=lambda rows: rows.speaker + rows.label) for accuracy in (1, 0)
    )
    result = compare(a, b[::-1], vote="recording")
    assert result.n_clips == 36
    assert result.n_groups == 12
    assert result.only_a_right == 36


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda rows: rows[1:], "1 clip is only in A"),
        (lambda rows: rows.assign(label="sad"), "labelled differently"),
        (lambda rows: pd.concat([rows, rows[:1]]), "more than one row"),
    ],
)
def test_compare_refuses_other_clips(change, message):
    with pytest.raises(InputError, match=message):
        compare(predictions(), change(predictions()))
