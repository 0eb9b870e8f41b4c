"""Detection, tagging and rating, from a table to a gate."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from scipy.special import expit
from scipy.stats import pearsonr, spearmanr
from sklearn import metrics as oracle
from sklearn.ensemble import RandomForestClassifier
from teams import detections, predictions

import voxeval
from voxeval import InputError, metrics, stats, strategies, testing

SIZE, TAGS = 720, ["bird", "dog", "rain", "wind"]
CLIPS = pd.DataFrame({"path": [f"v{n}.wav" for n in range(SIZE)], "speaker": np.arange(SIZE) // 60})
TRUTH = np.random.default_rng(9).random((SIZE, 4)) < [0.1, 0.4, 0.3, 0.2]
RATINGS = np.random.default_rng(9).uniform(1, 5, SIZE).round(1)


def written(marks, separator=","):
    return [separator.join(np.array(TAGS)[row]) for row in marks]


def detector(quality=2.5, seed=0):
    scores = np.random.default_rng(seed).normal(quality * (TRUTH[:, 1] - 0.5))
    return CLIPS.assign(label=np.where(TRUTH[:, 1], "bonafide", "spoof"), score_bonafide=scores)


def tagger(quality=2.5, seed=0):
    scores = expit(np.random.default_rng(seed).normal(quality * (TRUTH - 0.5)))
    return CLIPS.assign(label=written(TRUTH)).join(pd.DataFrame(scores, columns=TAGS).add_prefix("prob_"))


def rater(quality=2.5, seed=0):
    noise = np.random.default_rng(seed).normal(size=SIZE)
    return CLIPS.assign(
        label=RATINGS, prediction=3 + (quality * (RATINGS - 3) + noise) / np.hypot(quality, 1)
    )


MODELS = {"detection": detector, "tagging": tagger, "rating": rater}


@pytest.fixture(autouse=True)
def _in_a_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def values(rows, **options):
    return {name: each.value for name, each in voxeval.score(rows, **options).best.metrics.items()}


def codes(result):
    return {finding.code: finding.severity for finding in result.findings}


def test_detection_gives_the_metrics_own_values_under_their_settings():
    rows, name = detector(), "min_dcf(p_target=0.95, c_miss=1, c_fa=10)"
    found, pair = values(rows, metrics=name), (TRUTH[:, 1], rows.score_bonafide)
    assert found["roc_auc"] == pytest.approx(oracle.roc_auc_score(*pair))
    assert found[name] == pytest.approx(metrics.min_dcf(*pair, p_target=0.95, c_miss=1, c_fa=10))
    assert found["cllr"] == pytest.approx(metrics.cllr(*pair))


def test_a_table_with_predictions_stays_a_classification():
    assert voxeval.score(detections()).task.name == "classification"
    assert voxeval.score(detections(), task="detection").task.name == "detection"


def test_a_threshold_is_given_or_from_other_rows_or_called_optimistic():
    rows, other = detector(), detector(seed=1).assign(path=lambda rows: "d" + rows.path)
    assert "accuracy" not in values(rows)
    assert values(rows, threshold=0.3)["accuracy"] == ((rows.score_bonafide >= 0.3) == TRUTH[:, 1]).mean()
    assert "optimistic-threshold" not in codes(voxeval.score(rows, threshold=other))
    for threshold in (None, rows):
        assert "optimistic-threshold" in codes(voxeval.score(rows, threshold=threshold))
    voxeval.score(rows, out="result")
    assert "optimistic-threshold" in codes(voxeval.score("result/predictions-model.csv", task="detection"))
    testing.assert_gate(rows, leakage=False, threshold=0, min={"accuracy": 0.7})
    with pytest.raises(AssertionError, match="optimistic"):
        testing.assert_gate(rows, leakage=False, min={"accuracy": 0.7})


def test_false_alarms_an_hour_where_durations_are_known():
    rows = detector().assign(duration=2)
    alarms = ((rows.score_bonafide >= 0) & ~TRUTH[:, 1]).sum()
    assert values(rows, threshold=0)["false_alarms_per_hour"] == pytest.approx(
        alarms * 1800 / (~TRUTH[:, 1]).sum()
    )


def test_an_attack_is_scored_against_all_rows_of_the_other_class():
    rows = detector().assign(attack=np.where(TRUTH[:, 1], "-", np.where(np.arange(SIZE) % 2, "A1", "A2")))
    rows.loc[rows.attack == "A2", "score_bonafide"] += 2
    result, kept = voxeval.score(rows, slices="attack", metrics="roc_auc"), rows[rows.attack != "A1"]
    expected = oracle.roc_auc_score(kept.label == "bonafide", kept.score_bonafide)
    assert result.slices["attack"]["A2"].scores["roc_auc"].value == pytest.approx(expected)
    gap = result.to_dict()["slice_gaps"]["attack"]["equal_error_rate"]
    assert (gap["best"], gap["worst"]) == ("A1", "A2")
    assert 0 < gap["low"] < gap["value"] < gap["high"]


@pytest.mark.parametrize("form", ["commas", "reversed", "lists", "columns", "marked", "logits"])
def test_tags_in_every_form(form):
    rows = tagger()
    scores = rows.filter(like="prob_").to_numpy()
    marks = pd.DataFrame(TRUTH * 1, columns=TAGS)
    rows = {
        "commas": rows,
        "reversed": rows.assign(label=[";".join(cell.split(",")[::-1]) for cell in rows.label]),
        "lists": rows.assign(label=[cell.split(",") if cell else [] for cell in rows.label]),
        "columns": rows.drop(columns="label").join(marks),
        "marked": rows.drop(columns="label").join(marks.add_prefix("label_")),
        "logits": rows[[*CLIPS, "label"]].join(
            pd.DataFrame(np.log(scores / (1 - scores)), columns=TAGS).add_prefix("logit_")
        ),
    }[form]
    rows.to_csv("p.csv", index=False)
    for found in (values(rows), values("p.csv")):
        assert found["mean_average_precision"] == pytest.approx(oracle.average_precision_score(TRUTH, scores))
        assert found["f1_micro"] == pytest.approx(oracle.f1_score(TRUTH, scores >= 0.5, average="micro"))


def test_the_order_of_tags_is_nothing_and_a_tag_without_positives_is_left_out():
    rows = CLIPS.assign(
        label=written(TRUTH), prediction=[",".join(cell.split(",")[::-1]) for cell in written(TRUTH)]
    )
    assert set(values(rows).values()) == {1}
    result = voxeval.score(tagger().assign(prob_siren=0.9))
    assert result.best.headline.value == voxeval.score(tagger()).best.headline.value
    assert result.best.breakdown.without_positives == ["siren"]


def test_a_tag_may_have_a_comma_in_its_name():
    rows = tagger().rename(columns={"prob_dog": "prob_organ, electric"})
    assert values(rows.assign(label=rows.label.str.replace("dog", "organ, electric"))) == pytest.approx(
        values(tagger())
    )


@pytest.mark.parametrize("labels", [RATINGS, RATINGS.round()])
def test_ratings_are_not_classes(labels):
    rows = rater().assign(label=labels)
    rows.rename(columns={"label": "y_true", "prediction": "y_pred"}).to_csv(
        "p.csv", index=False, sep=";", decimal=","
    )
    for found in (values(rows), values("p.csv")):
        assert found["pearson"] == pytest.approx(pearsonr(labels, rows.prediction)[0])
        assert found["spearman"] == pytest.approx(spearmanr(labels, rows.prediction)[0])
        assert found["mean_absolute_error"] == pytest.approx(
            oracle.mean_absolute_error(labels, rows.prediction)
        )


@pytest.mark.parametrize(
    ("rows", "options", "message"),
    [
        (
            rater().astype(str).replace(str(RATINGS[0]), "good"),
            {},
            "row 1, column 'label': 'good' is not a finite",
        ),
        (rater(), {"metrics": "accuracy"}, "no metric of ratings"),
        (tagger().drop(columns="prob_dog"), {}, "no scores for the tags 'dog'"),
        (predictions(), {"task": "detection"}, "two classes"),
        (predictions(), {"metrics": "concordance"}, "not of classes"),
    ],
    ids=range(5),
)
def test_what_does_not_suit_the_task_is_refused(rows, options, message):
    with pytest.raises(InputError, match=message):
        voxeval.score(rows, **options)


@pytest.mark.parametrize("task", MODELS)
def test_score_compare_vote_and_split(task, cli):
    model = MODELS[task]
    model().to_csv("a.csv", index=False)
    assert f"a.csv: {task};" in cli("score", "a.csv", "--slice=speaker", "--report=a.html")[1]
    compared = voxeval.compare(model(), model(1, seed=1))
    assert compared.better[compared.task.headline] == "A"
    assert "no-better-than-null" in codes(voxeval.score(model(0)))
    thrice = pd.concat(model(seed=n).assign(unit=CLIPS.path, path=CLIPS.path + str(n)) for n in range(3))
    voted = voxeval.score(thrice, vote="unit")
    assert voted.n_clips == SIZE
    assert abs(voted.best.headline.value - voted.null_score) > abs(
        voxeval.score(model()).best.headline.value - voted.null_score
    )
    parts = voxeval.split(model()[[*CLIPS, "label"]], folds=3).parts
    assert len({tuple(part.classes) for part in parts.values()}) == 1


def features(task):
    rng, rows = np.random.default_rng(0), MODELS[task]()[["speaker", "label"]]
    signal = RATINGS[:, None] if task == "rating" else TRUTH
    return rows.join(pd.DataFrame(rng.normal(np.tile(1.5 * signal, 2))).add_prefix("f"))


@pytest.mark.parametrize(
    ("task", "model"),
    [
        *((task, None) for task in MODELS),
        ("rating", "gradient-boosting"),
        ("rating", "ridge(alpha=[1, 10])"),
        ("tagging", "svc-linear(C=[0.01, 1])"),
        ("tagging", {"own": RandomForestClassifier(20, random_state=0)}),
    ],
)
def test_evaluate(task, model):
    options = {"task": task, "positive": "bonafide"} if task == "detection" else {}
    result = voxeval.evaluate(features(task), models=model, folds=3, importance=True, **options)
    assert result.task.name == task
    assert all(card.beats_null and card.inflated for card in result.models.values())
    assert abs(result.best.headline.value - result.null_score) > 0.3


def test_built_in_models_offer_their_probabilities():
    rows = features("detection")
    result = voxeval.evaluate(
        rows, models=["logistic", "adaboost"], folds=3, metrics=["log_loss", "brier_score"]
    )
    assert all(card.metrics["log_loss"].value < np.log(2) for card in result.models.values())
    assert sum(each.n_rows for each in result.best.breakdown.reliability()) == SIZE


@pytest.mark.parametrize("task", MODELS)
def test_init_leaves_a_gate_that_tells_a_worse_model_from_a_retrained_one(pytester, task):
    model = MODELS[task]
    model().to_csv("validation.csv", index=False)
    model()[[*CLIPS, "label"]].assign(path="t" + CLIPS.path, speaker=CLIPS.speaker + 50).to_csv(
        "train.csv", index=False
    )
    assert f'task = "{task}"' in voxeval.init().text
    model(seed=1).to_csv("validation.csv", index=False)
    assert pytester.runpytest().ret == 0
    model(1.5).to_csv("validation.csv", index=False)
    pytester.runpytest().stdout.fnmatch_lines(
        [f"  failed  no-regression-{voxeval.load('validation.csv', 'predictions').task.headline} *"]
    )
    model(0).to_csv("validation.csv", index=False)
    pytester.runpytest().stdout.fnmatch_lines(["  failed  better-than-null *"])


def test_a_tag_that_collapses_is_named(pytester):
    Path("voxeval.toml").write_text('[gates.g]\npredictions = "p.csv"\nleakage = false\nbaseline = "b.json"')
    tagger().to_csv("p.csv", index=False)
    pytester.runpytest("--voxeval-update")
    tagger().assign(prob_bird=0.1).to_csv("p.csv", index=False)
    pytester.runpytest().stdout.fnmatch_lines(
        ["  failed  no-regression-classes *average precision of tag 'bird' fell*"]
    )


def test_a_team_s_own_metric_by_function_or_by_module(pytester):
    def matches(true, predicted):
        return np.mean(true == predicted)

    pytester.makepyfile(own="def matches(true, predicted): return (true == predicted).mean()")
    found = values(predictions(), metrics=[matches, "own:matches"])
    assert found["matches"] == found["own:matches"] == found["accuracy"]
    predictions().to_csv("p.csv", index=False)
    for limit, status in ((0.7, 0), (0.9, 1)):
        Path("voxeval.toml").write_text(
            f'[gates.g]\npredictions = "p.csv"\nleakage = false\nmin."own:matches" = {limit}'
        )
        assert pytester.runpytest().ret == status


def test_the_assertions_and_intervals_take_tags_ratings_and_scores_alone():
    scores, groups = tagger().filter(like="prob_").to_numpy(), CLIPS.speaker
    cases = [
        (TRUTH, None, dict(zip(TAGS, scores.T, strict=True)), "mean_average_precision", scores),
        (RATINGS, rater().prediction, None, "concordance", rater().prediction),
        (TRUTH[:, 1], None, {1: scores[:, 1]}, "roc_auc", scores[:, 1]),
    ]
    for true, predicted, by_label, metric, outputs in cases:
        value = stats.interval(true, outputs, metric=metric, groups=groups).value
        assert stats.compare_to_null(true, outputs, metric=metric, groups=groups).low > 0
        testing.assert_better_than_null(true, predicted, groups=groups, scores=by_label)
        testing.assert_scores(true, predicted, groups=groups, scores=by_label, min={metric: value - 1e-9})
        with pytest.raises(AssertionError, match="must be at least"):
            testing.assert_scores(true, predicted, groups=groups, scores=by_label, min={metric: value + 1e-3})


@given(strategies.tagged(), strategies.ratings())
def test_the_strategies_give_valid_input(tagged, rated):
    assert 0 < metrics.lwlrap(*tagged) <= 1
    assert 0 <= metrics.mean_absolute_error(*rated) <= 4


def test_speakers_who_record_the_same_items_in_order_do_not_raise_the_null():
    truth = np.tile(TRUTH[:60], (12, 1))
    scores = pd.DataFrame(np.random.default_rng(0).normal(4 * truth), columns=TAGS).add_prefix("score_")
    result = voxeval.score(CLIPS.assign(label=written(truth)).join(scores))
    assert result.best.beats_null
    assert result.null_score == pytest.approx(truth.mean(), abs=0.03)


def test_huge_logits_keep_their_order_and_a_threshold_off_the_scale_is_named():
    rows = detector()
    huge = rows.drop(columns="score_bonafide").assign(logit=100 * rows.score_bonafide)
    assert values(huge, positive="bonafide")["roc_auc"] == values(rows)["roc_auc"]
    assert "threshold-out-of-range" in codes(voxeval.score(tagger(), threshold=50))


def test_a_matrix_of_probabilities_is_scores():
    scores = tagger().filter(like="prob_").to_numpy()
    least = oracle.average_precision_score(TRUTH, scores) - 1e-9
    testing.assert_scores(TRUTH, scores, groups=CLIPS.speaker, min={"mean_average_precision": least})


def test_own_functions_may_return_lists_of_tags_or_one_score():
    def tags(table):
        return [cell.split(",") if cell else [] for cell in written(TRUTH[table.row.astype(int)])]

    rows = features("tagging").assign(row=np.arange(SIZE))
    assert voxeval.evaluate(rows, models={"own": tags}, feature_columns="row").best.headline.value == 1
    options = {"task": "detection", "positive": "bonafide"}
    assert voxeval.evaluate(
        features("detection"), models={"own": lambda table: table.f1}, **options
    ).best.beats_null


@pytest.mark.usefixtures("flags")
def test_a_regressor_on_labels_that_were_read_as_classes_is_told_of_ratings():
    for model in ("ridge", "sklearn.linear_model:Ridge"):
        with pytest.raises(InputError, match="--task rating"):
            voxeval.evaluate(features("rating").assign(label=RATINGS.round()), models=model)


def test_a_threshold_makes_two_score_columns_a_detection_and_binary_features_are_no_tags():
    rows = detector().assign(score_spoof=lambda rows: -rows.score_bonafide)
    assert voxeval.score(rows, threshold=0, positive="bonafide").task.name == "detection"
    unlabelled = features("rating").drop(columns="label").assign(voiced=TRUTH[:, 0] * 1, loud=TRUTH[:, 1] * 1)
    assert {"voiced", "loud"} <= set(voxeval.load(unlabelled, labelled=False).features)
