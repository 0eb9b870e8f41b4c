"""A model's outputs, as its own code writes them."""

import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from scipy.special import softmax
from sklearn import metrics
from teams import detections, predictions

from voxeval import InputError, init, score

NAMES = ["sad", "angry", "calm"]  # in the model's order, which is not the alphabet's
CLIPS = predictions().drop(columns="prediction")
IDS = CLIPS.label.map(NAMES.index).to_numpy()
LOGITS = np.random.default_rng(0).normal(2 * np.eye(3)[IDS]) + np.random.default_rng(1).normal(0, 3, (360, 1))
SHARES = softmax(LOGITS, axis=1)
EXPECTED = {
    "accuracy": metrics.accuracy_score(IDS, LOGITS.argmax(axis=1)),
    "roc_auc": metrics.roc_auc_score(IDS, SHARES, multi_class="ovr"),
    "log_loss": metrics.log_loss(IDS, SHARES),
}


@pytest.fixture(autouse=True)
def _in_a_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    CLIPS.to_csv("clips.csv", index=False)


def check(source, **options):
    card = score(source, metrics="log_loss", **options).best
    assert {name: card.metrics[name].value for name in EXPECTED} == pytest.approx(EXPECTED)
    assert set(card.breakdown.per_class) == set(NAMES)


@pytest.mark.parametrize(
    ("form", "values"),
    [
        ("prob_{}", SHARES),
        ("logit_{}", LOGITS),
        ("{}", SHARES),
        ("{}", LOGITS),
        ("{}_prob", SHARES),
        ("p_{}", SHARES),
    ],
)
def test_a_column_for_each_class(form, values):
    check(CLIPS.join(pd.DataFrame(values, columns=map(form.format, NAMES))))
    numbered = CLIPS.assign(label=IDS).join(pd.DataFrame(values, columns=map(form.format, range(3))))
    check(numbered, classes=NAMES)


def test_any_other_names_by_a_pattern_and_a_vector_in_one_cell():
    check(CLIPS.join(pd.DataFrame(LOGITS, columns=[f"head[{name}]" for name in NAMES])), scores="head[*]")
    CLIPS.assign(logits=LOGITS.tolist()).to_csv("p.csv", index=False)
    check("p.csv", classes=",".join(NAMES))


@pytest.mark.parametrize(
    "text",
    [
        json.dumps({"model_type": "ast", "id2label": dict(enumerate(NAMES))}),
        json.dumps({name: number for number, name in sorted(enumerate(NAMES), key=lambda each: each[1])}),
        json.dumps(NAMES),
        "sad\r\nangry\r\ncalm\r\n",
        "'angry' => 1\n'sad' => 0\n'calm' => 2\n================\n'starting_index' => 0\n",
        "index,name\n0,sad\n1,angry\n2,calm\n",
    ],
)
def test_an_array_beside_its_clips_and_class_names(text):
    np.save("logits.npy", LOGITS)
    Path("classes.txt").write_text(text)
    check("logits.npy", clips="clips.csv", classes="classes.txt")


@pytest.mark.usefixtures("flags")
def test_an_array_is_never_guessed_at():
    np.save("logits.npy", LOGITS)
    np.save("short.npy", LOGITS[1:])
    np.save("pickled.npy", np.array([{}] * 360), allow_pickle=True)
    np.savez("shuffled.npz", predictions=LOGITS[::-1], label_ids=np.sort(IDS))
    both = {"clips": "clips.csv", "classes": NAMES}
    for file, options, message in [
        ("logits.npy", {}, "--clips"),
        ("logits.npy", {"clips": "clips.csv"}, "--classes"),
        ("logits.npy", {**both, "classes": [*NAMES, "more"]}, "3 classes, but 4 were named"),
        ("short.npy", both, "359 rows and no ids"),
        ("pickled.npy", both, "never loaded"),
        ("shuffled.npz", both, "labels differ"),
    ]:
        with pytest.raises(InputError, match=message):
            score(file, **options)
    np.savez("whole.npz", predictions=LOGITS, label_ids=IDS, names=NAMES)
    check("whole.npz", **both)


def test_labels_as_noughts_and_ones_under_the_class_names_are_no_scores():
    with pytest.raises(InputError, match="no column 'prediction'"):
        score(CLIPS.join(pd.get_dummies(CLIPS.label, dtype=int)))


def test_a_score_file_is_joined_to_its_key_by_id():
    rows = detections(share=0.25).assign(path=lambda rows: "u" + rows.index.astype(str))
    expected = score(rows, metrics="equal_error_rate").best.metrics["equal_error_rate"]
    rows[["speaker", "path", "label"]].to_csv("key.txt", sep=" ", header=False, index=False)
    scores = rows[["path", "score_wake"]].sample(frac=1, random_state=0)
    options = {
        "columns": "id,score",
        "clips": "key.txt",
        "clips_columns": "speaker,id,label",
        "metrics": "eer",
    }

    def scored(table, **more):
        table.to_csv("scores.txt", sep=" ", header=False, index=False)
        return score("scores.txt", **options, **more)

    with pytest.raises(InputError, match="whether a high 'score' means 'other' or 'wake'"):
        scored(scores)
    assert scored(scores, positive="wake").best.metrics["eer"].value == expected.value
    changed = scored(scores.replace("u7", "stray"), positive="wake")
    assert {each.code: each.severity for each in changed.findings[:2]} == {
        "ids-missing": "error",
        "ids-extra": "warning",
    }


def test_a_lone_score_beside_the_predictions_is_not_mistaken_for_a_confidence():
    rows = detections(share=0.25)
    shares = 1 / (1 + np.exp(-rows.pop("score_wake")))
    assert score(rows.assign(score=shares)).best.metrics["roc_auc"].value > 0.95
    assert (
        "roc_auc"
        not in score(rows.assign(score=np.maximum(shares, 1 - shares)), positive="wake").best.metrics
    )


def test_the_short_names_of_metrics():
    found = score(predictions(), metrics=["uar", "balanced_accuracy"]).best.metrics
    assert found["uar"] == found["balanced_accuracy"] == found["unweighted_average_recall"]


@pytest.mark.parametrize("manifest", ["data/test/metadata.csv", "validation_manifest.json"])
def test_from_logits_to_a_gate_with_init_alone(pytester, manifest):
    names = {"path": "file_name" if "csv" in manifest else "audio_filepath"}
    train = predictions(speakers=range(20, 30)).drop(columns="prediction")
    for rows, file in (
        (CLIPS, manifest),
        (train, manifest.replace("test", "train").replace("validation", "train")),
    ):
        Path(file).parent.mkdir(parents=True, exist_ok=True)
        rows = rows.rename(columns=names)
        rows.to_csv(file, index=False) if "csv" in file else rows.to_json(file, orient="records", lines=True)
    Path("clips.csv").unlink(missing_ok=True)
    Path("config.json").write_text(json.dumps({"id2label": dict(enumerate(NAMES))}))
    np.save("label_ids.npy", IDS)
    np.save("predictions.npy", LOGITS)
    assert f"accuracy {EXPECTED['accuracy']:.3f}" in init().text
    assert pytester.runpytest().ret == 0
    np.save("predictions.npy", LOGITS + np.random.default_rng(2).normal(0, 1.5, LOGITS.shape))
    assert pytester.runpytest().ret == 1


def test_a_baseline_from_before_these_columns_were_recognised_still_pairs(pytester):
    rows = predictions()
    gate = '[gates.g]\npredictions = "p.csv"\nleakage = false\nbaseline = "b.json"'
    Path("voxeval.toml").write_text(gate)
    for then, now in (
        (rows.drop(columns="path"), rows.rename(columns={"path": "file"})),
        (rows, rows.assign(offset=1, duration=2)),
    ):
        then.to_csv("p.csv", index=False)
        pytester.runpytest("--voxeval-update")
        now.to_csv("p.csv", index=False)
        assert pytester.runpytest().ret == 0


def accuracy(source, **options):
    return score(source, **options).best.metrics["accuracy"].value


def test_the_scores_of_a_class_that_no_clip_has_still_count():
    rows = CLIPS.join(pd.DataFrame(SHARES, columns=NAMES))[CLIPS.label != "calm"]
    assert accuracy(rows) == (SHARES.argmax(axis=1) == IDS)[CLIPS.label != "calm"].mean()
    with pytest.raises(InputError, match="'calm' stands beside"):
        score(CLIPS.join(pd.DataFrame(LOGITS, columns=NAMES))[CLIPS.label != "calm"])


def test_ids_under_any_heading_join_and_shuffled_row_numbers_stop():
    outputs = pd.DataFrame(SHARES, columns=NAMES)
    check(outputs.assign(which=CLIPS.path).sample(frac=1, random_state=0), clips="clips.csv")
    outputs.sample(frac=1, random_state=0).to_csv("p.csv")
    with pytest.raises(InputError, match="not in the clips' order"):
        score("p.csv", clips="clips.csv")


def test_classes_that_are_digits_in_another_order():
    rows = CLIPS.assign(label=(IDS + 1) % 3, prediction=LOGITS.argmax(axis=1))
    assert "classes-permuted" in {each.code for each in score(rows).findings}
    assert accuracy(rows, classes=[1, 2, 0]) == EXPECTED["accuracy"]


def test_percentages_ranked_lists_and_withheld_labels():
    check(CLIPS.join(pd.DataFrame(100 * SHARES, columns=NAMES).add_prefix("prob_")))
    with pytest.raises(InputError, match="ranked"):
        score(CLIPS.assign(scores=(-np.sort(-SHARES)).tolist()), classes=NAMES)
    with pytest.raises(InputError, match="withheld"):
        score(CLIPS.assign(label=np.where(CLIPS.index % 5, IDS, -100), prediction=IDS))


@pytest.mark.parametrize(
    ("name", "marks"), [("mode", ["train", "test"]), ("is_train", [1, 0]), ("is_valid", [False, True])]
)
def test_training_rows_are_never_scored_whatever_marks_them(name, marks):
    parts = [
        predictions(1, range(20, 30)).assign(**{name: marks[0]}),
        predictions().assign(**{name: marks[1]}),
    ]
    rows = pd.concat(parts, ignore_index=True)
    assert accuracy(rows) == accuracy(predictions())
    unclear = rows.drop(columns=name).assign(split=rows.index // 330)
    assert "split-unclear" in {each.code for each in score(unclear).findings}
