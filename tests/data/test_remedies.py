"""Where two readings differ, voxeval asks. Each answer that it offers is followed here, and gives that reading."""

import json
import re
import shlex

import numpy as np
import pandas as pd
import pytest
from scipy.special import expit, softmax
from sklearn import metrics as sk

from voxeval import InputError, compare, evaluate, load, score

rng = np.random.default_rng(0)
N = 120
CLIPS = pd.DataFrame(
    {"path": [f"c{at}.wav" for at in range(N)], "speaker": [f"s{at % 8}" for at in range(N)]}
)
NAMES = np.array(["owl", "wren", "crow"])
TRUE = rng.integers(3, size=N)
LOGITS = (2 * np.eye(3)[TRUE] + rng.normal(size=(N, 3)) + 3 * rng.normal(size=(N, 1))).round(4)
GUESSED = LOGITS.argmax(axis=1)
TAGS = rng.random((N, 3)) < 0.4
TAGS[:, 0] |= ~TAGS.any(axis=1)
TAG_LOGITS = (3 * TAGS - 1.5 + rng.normal(size=(N, 3))).round(4)
RATINGS = rng.integers(2, 11, N) / 2
RATED = (RATINGS + rng.integers(-1, 2, N) / 2).clip(1, 5)


def cells(marks, sign=";"):
    return [sign.join(NAMES[row]) for row in marks]


def columns(word, values):
    return {f"{word}_{name}": column for name, column in zip(NAMES, values.T, strict=True)}


def changed(values, at, value):
    values = np.array(values, object)
    values[at] = value
    return values


def question(name, table, figure, answers, *flags):
    return pytest.param(CLIPS.assign(**table), flags, figure, answers, id=name)


CLASSES = {"label": NAMES[TRUE], "prediction": NAMES[GUESSED]}
ACCURACY = np.mean(TRUE == GUESSED)
MICRO_F1 = sk.f1_score(TAGS, TAG_LOGITS >= 0, average="micro")
ONE_HOT = np.eye(3)[TRUE]
QUESTIONS = [
    question(
        "codes or ratings",
        {"label": RATINGS, "prediction": RATED},
        {"rating": "mean_absolute_error", "classification": "accuracy"},
        {"--task rating": np.abs(RATINGS - RATED).mean(), "--task classification": np.mean(RATINGS == RATED)},
    ),
    question(
        "spaces",
        {"label": cells(TAGS, " "), "prediction": cells(TAG_LOGITS >= 0, " ")},
        "f1_micro",
        {"--tag-separator space": MICRO_F1},
    ),
    question(
        "one cell of several tags",
        CLASSES | {"prediction": changed(NAMES[GUESSED], np.argmax(TRUE != GUESSED), "owl;wren")},
        "accuracy",
        {"--task classification": ACCURACY},
    ),
    question(
        "clips without tags",
        {"label": cells(ONE_HOT * [1, 1, 0] > 0), "prediction": cells(np.eye(3)[GUESSED] * [1, 1, 0] > 0)},
        "f1_micro",
        {"--task tagging": sk.f1_score(TRUE, GUESSED, labels=[0, 1], average="micro")},
    ),
    question(
        "probabilities that are named logits",
        {"label": NAMES[TRUE], **columns("logit", softmax(LOGITS, axis=1))},
        "roc_auc",
        {
            "--score-kind probability": sk.roc_auc_score(ONE_HOT, softmax(LOGITS, axis=1)),
            "--score-kind logit": sk.roc_auc_score(ONE_HOT, softmax(softmax(LOGITS, axis=1), axis=1)),
        },
    ),
    question(
        "logits that are named scores",
        {"label": NAMES[TRUE], **columns("score", LOGITS)},
        "roc_auc",
        {
            "--score-kind logit": sk.roc_auc_score(ONE_HOT, softmax(LOGITS, axis=1)),
            "--score-kind other": sk.roc_auc_score(ONE_HOT, LOGITS),
        },
    ),
    question(
        "a score of -1",
        {"label": cells(TAGS), **columns("score", changed(expit(TAG_LOGITS), (5, 1), -1))},
        "mean_average_precision",
        {
            "--score-kind other": sk.average_precision_score(
                TAGS, changed(TAG_LOGITS, (5, 1), -99).astype(float)
            )
        },
    ),
    question(
        "a threshold in logits",
        {"label": (TRUE == 0).astype(int), "logit": LOGITS[:, 0]},
        "recall",
        {"--threshold 0.880797078": np.mean(LOGITS[TRUE == 0, 0] >= 2)},
        *("--threshold", "2"),
    ),
    question(
        "a withheld rating",
        {"label": changed(RATINGS, 3, -100), "prediction": RATED + 0.1},
        "mean_absolute_error",
        {"--where 'label!=-100'": np.delete(np.abs(RATINGS - RATED - 0.1), 3).mean()},
    ),
    question(
        "a tag in two spellings",
        {
            "label": [cell.replace("owl", "barn owl") for cell in cells(TAGS)],
            "prediction": [cell.replace("owl", "barn_owl") for cell in cells(TAG_LOGITS >= 0)],
        },
        "f1_micro",
        {"--map 'barn_owl=barn owl'": MICRO_F1},
    ),
]


@pytest.mark.parametrize(("rows", "flags", "figure", "answers"), QUESTIONS)
def test_each_answer_gives_its_reading(tmp_path, cli, rows, flags, figure, answers):
    rows.to_csv(file := tmp_path / "t.csv", index=False)
    message = re.sub(r"\s+", " ", "".join(cli("score", file, *flags)[1:]))
    for answer, expected in answers.items():
        assert answer in message
        status, output, _ = cli("score", file, *flags, *shlex.split(answer), "--json")
        result = json.loads(output)
        name = figure if isinstance(figure, str) else figure[result["task"]]
        assert (status, result["models"]["t"]["metrics"][name]["value"]) == (0, pytest.approx(expected))


def value(name, rows, **options):
    return score(rows, metrics=name, **options).best.metrics[name].value


@pytest.mark.parametrize("column", ["birds", "label", "species", "prediction"])
def test_a_key_is_never_scored_against_itself(column):
    key, submission = (
        CLIPS.assign(**{column: NAMES[TRUE]}),
        CLIPS[["path"]].assign(**{column: NAMES[GUESSED]}),
    )
    assert value("accuracy", submission[::-1], clips=key, label=column, prediction=column) == ACCURACY
    with pytest.raises(InputError, match="scored against itself"):
        score(key, label=column, prediction=column)


def test_a_submission_is_never_scored_against_itself():
    submission, key = CLIPS[["path"]].assign(birds=NAMES[GUESSED]), CLIPS.assign(label=NAMES[TRUE])
    with pytest.raises(InputError, match="scored against itself"):
        score(submission, clips=key, label="birds", prediction="birds")


@pytest.mark.parametrize("column", ["prediction", "y_pred", "score_owl", "logit_owl", "score"])
def test_outputs_in_the_table_of_clips_are_never_scored(column):
    key = CLIPS.assign(
        label=NAMES[TRUE], **{column: NAMES[TRUE] if "pred" in column else 99.5 * (TRUE == 0) + 0.25}
    )
    assert value("accuracy", CLIPS[["path"]].assign(**columns("logit", LOGITS)), clips=key) == ACCURACY


def test_ids_in_two_columns_are_found_under_other_names():
    trials = pd.DataFrame(
        {"enroll": CLIPS.speaker, "test": [f"u{at // 8}" for at in range(N)], "label": TRUE == 0}
    )
    scores = trials.drop(columns="label").set_axis(["model", "segment"], axis=1).assign(score=LOGITS[:, 0])
    found = value("roc_auc", scores[::-1], clips=trials, group="enroll")
    assert found == pytest.approx(sk.roc_auc_score(TRUE == 0, LOGITS[:, 0]))


@pytest.mark.usefixtures("flags")
def test_compared_tables_without_ids_must_agree():
    rows = CLIPS.drop(columns="path").assign(**CLASSES).sort_values("label")
    with pytest.raises(InputError, match=r"column 'speaker'.*--ignore speaker"):
        compare(rows, rows.assign(speaker=np.roll(rows.speaker, 1)))


@pytest.mark.parametrize("scale", [1, 40])
def test_logits_of_any_size_keep_their_ranks_and_their_threshold(tmp_path, scale):
    logits, is_owl = scale * LOGITS, TRUE == 0
    detector = CLIPS.assign(label=is_owl, logit=logits[:, 0])
    assert value("recall", detector, threshold=0.95) == np.mean(logits[is_owl, 0] >= np.log(19))
    assert value("roc_auc", detector) == pytest.approx(sk.roc_auc_score(is_owl, logits[:, 0]))
    two = CLIPS.assign(label=np.where(is_owl, "owl", "wren"), logit_owl=logits[:, 0], logit_wren=logits[:, 1])
    assert value("roc_auc", two) == pytest.approx(sk.roc_auc_score(is_owl, logits[:, 0] - logits[:, 1]))
    tagger = CLIPS.assign(label=cells(TAGS), **columns("logit", scale * TAG_LOGITS))
    load(tagger, "predictions", threshold=0.9).save(tmp_path / "saved.csv")
    assert load(tmp_path / "saved.csv").reading.score_kind == "logit"
    for source in (tagger, tmp_path / "saved.csv"):
        assert value("mean_average_precision", source) == pytest.approx(
            sk.average_precision_score(TAGS, TAG_LOGITS)
        )
        expected = sk.f1_score(TAGS, scale * TAG_LOGITS >= np.log(9), average="micro")
        assert value("f1_micro", source, threshold=0.9) == pytest.approx(expected)


def test_metrics_of_probabilities_get_those_of_the_logits():
    rows = CLIPS.assign(label=NAMES[TRUE], **columns("logit", LOGITS))
    assert value("log_loss", rows) == pytest.approx(sk.log_loss(TRUE, softmax(LOGITS, axis=1)))


@pytest.mark.parametrize("scores", [columns("logit", LOGITS), columns("prob", softmax(LOGITS, axis=1))])
def test_merged_classes_add_their_probabilities(scores):
    rows, merged = CLIPS.assign(label=NAMES[TRUE], **scores), 1 - softmax(LOGITS, axis=1)[:, 0]
    assert value("accuracy", rows, map="crow=wren") == np.mean((merged > 0.5) == (TRUE > 0))
    assert value("log_loss", rows, map={"crow": "wren"}) == pytest.approx(sk.log_loss(TRUE > 0, merged))


def test_merged_tags_take_the_higher_score():
    rows = CLIPS.assign(label=cells(TAGS), **columns("logit", TAG_LOGITS))
    truth, scores = (np.column_stack([each[:, 0], each[:, 1:].max(axis=1)]) for each in (TAGS, TAG_LOGITS))
    found = value("mean_average_precision", rows, map="crow=wren")
    assert found == pytest.approx(sk.average_precision_score(truth, scores))


@pytest.mark.parametrize(
    ("given", "message"), [("corw=raven", "Did you mean 'crow'"), (["crow=wren", "wren=owl"], "too")]
)
def test_a_map_that_would_be_misread_is_refused(given, message):
    with pytest.raises(InputError, match=message):
        score(CLIPS.assign(**CLASSES), map=given)


@pytest.mark.parametrize("column", ["score", "score_owl"])
def test_one_score_is_of_the_positive_class_against_the_rest(column):
    rows = CLIPS.assign(label=NAMES[TRUE], **{column: LOGITS[:, 0]})
    assert value("roc_auc", rows, positive="owl") == pytest.approx(sk.roc_auc_score(TRUE == 0, LOGITS[:, 0]))


@pytest.mark.parametrize("has_labels", [True, False])
def test_a_row_for_each_clip_and_tag(has_labels):
    long = CLIPS.loc[CLIPS.index.repeat(3)].assign(tag=np.tile(NAMES, N), logit=TAG_LOGITS.ravel())
    options = {} if has_labels else {"clips": CLIPS.assign(label=cells(TAGS))}
    long = (long.assign(label=TAGS.ravel().astype(int)) if has_labels else long).sample(
        frac=1, random_state=0
    )
    found = value("mean_average_precision", long.reset_index(drop=True), **options)
    assert found == pytest.approx(sk.average_precision_score(TAGS, TAG_LOGITS))
    with pytest.raises(InputError, match="1 of 360 scores are missing"):
        score(long.iloc[1:].reset_index(drop=True), **options)


@pytest.mark.parametrize("labels_are_ids", [True, False])
@pytest.mark.parametrize("outputs", ["ids", "logits"])
def test_classes_that_are_named_by_digits(labels_are_ids, outputs):
    names, ids = np.array(sorted(map(str, range(12)))), np.arange(N) % 12
    given = (
        {"prediction": ids}
        if outputs == "ids"
        else {f"logit_{at}": 9.5 * (ids == at) - 1 for at in range(12)}
    )
    table = load(
        CLIPS.assign(label=ids if labels_are_ids else names[ids], **given), "predictions", classes=list(names)
    )
    assert table.rows["label"].tolist() == table.rows["prediction"].tolist() == names[ids].tolist()


def test_thousands_are_read_where_a_point_shows_them_and_else_asked_about():
    rows = CLIPS.assign(label=[f"{400 * each + 0.5:,}" for each in RATINGS], prediction=400 * RATED + 0.25)
    assert load(rows).rows["label"].tolist() == (400 * RATINGS + 0.5).tolist()
    with pytest.raises(InputError, match=r"may mean \d{4} or \d\.\d{3}"):
        load(rows.assign(label=[f"{400 * each:,.0f}" for each in RATINGS]), task="rating")


@pytest.mark.parametrize("cell", [-1, None, "yes"])
def test_a_tag_that_was_not_annotated_is_named(cell):
    rows = CLIPS.assign(
        **columns("label", changed(TAGS.astype(int), (7, 1), cell)), **columns("logit", TAG_LOGITS)
    )
    with pytest.raises(InputError, match="row 8, column 'label_wren'"):
        score(rows)


def test_the_first_line_names_the_column_behind_each_role(cli, tmp_path):
    paths = [f"03-01-0{1 + at % 2}-01-01-01-{1 + at // 2:02}.wav" for at in range(12)]
    pd.DataFrame({"file": paths, "y_pred": "calm"}).to_csv(tmp_path / "t.csv", index=False)
    (read_as,) = score(tmp_path / "t.csv", layout="ravdess", slices="sex").read_as
    used, _, unused = read_as.partition("Not used")
    assert all(
        each in used for each in ("label from 'emotion'", "prediction from 'y_pred'", "slices from sex")
    )
    assert not re.search("emotion|sex", unused)
    assert "audio was not opened" in cli("validate", tmp_path / "t.csv", "--layout", "ravdess")[1]


@pytest.mark.parametrize(("truth", "metric"), [(TRUE, "accuracy"), (TAGS, "mean_average_precision")])
def test_labels_in_an_array(tmp_path, truth, metric):
    np.save(tmp_path / "truth.npy", truth)
    np.save(tmp_path / "outputs.npy", LOGITS)
    found = value(metric, tmp_path / "outputs.npy", clips=tmp_path / "truth.npy", independent=True)
    assert found == pytest.approx(ACCURACY if truth.ndim == 1 else sk.average_precision_score(TAGS, LOGITS))


def test_probabilities_may_be_rounded_past_one():
    probabilities = softmax(9 * LOGITS, axis=1) + 1e-5
    table = load(CLIPS.assign(label=NAMES[TRUE], **columns("p", probabilities)), "predictions")
    assert table.reading.score_kind == "probability"
    assert table.rows[table.score_columns].to_numpy() == pytest.approx(probabilities, abs=2e-5)


def test_transcripts_are_no_classes():
    sentences = [f"the bird has sung {at} times" for at in range(N)]
    with pytest.raises(InputError, match="transcripts"):
        score(CLIPS.assign(label=sentences, prediction=sentences))


def test_a_name_that_is_not_there_to_map_is_an_error_unless_the_rival_has_it():
    rows = CLIPS.assign(**CLASSES)
    merged = rows.replace("crow", "wren")
    assert "nothing-to-map" in {each.code for each in score(merged, map="crow=wren").findings}
    assert "nothing-to-map" in {each.code for each in compare(merged, merged, map="crow=wren").findings}
    assert "nothing-to-map" not in {each.code for each in compare(merged, rows, map="crow=wren").findings}


def long_form(**more):
    rows = CLIPS.loc[CLIPS.index.repeat(3)].reset_index(drop=True)
    return rows.assign(
        tag=np.tile(NAMES, N), logit=TAG_LOGITS.ravel(), label=TAGS.ravel().astype(int), **more
    )


def test_no_column_of_a_row_for_each_tag_is_lost():
    decided = TAG_LOGITS > 1
    found = value("f1_micro", long_form(y_pred=decided.ravel()))
    assert found == pytest.approx(sk.f1_score(TAGS, decided, average="micro"))
    assert "'rank' went unused" in score(long_form(rank=np.tile([1, 2, 3], N))).read_as[0]
    with pytest.raises(InputError, match="labels differ"):
        score(long_form(), clips=CLIPS.assign(label=cells(~TAGS)))


@pytest.mark.parametrize(("column", "row"), [("logit", 8), ("label", 8), ("speaker", 7)])
def test_an_odd_cell_in_a_row_for_each_tag_is_named(column, row):
    rows = long_form()
    with pytest.raises(InputError, match=f"row {row}, column '{column}'"):
        score(rows.assign(**{column: changed(rows[column], 7, "x")}))


def test_a_score_of_minus_one_in_a_row_for_each_tag_is_named():
    rows = (
        long_form().assign(logit=changed(expit(TAG_LOGITS).ravel(), 7, -1)).rename(columns={"logit": "score"})
    )
    with pytest.raises(InputError, match="row 8, column 'score'"):
        score(rows)
    assert score(rows, score_kind="other").task.name == "tagging"


@pytest.mark.parametrize(("ours", "theirs"), [("trial", "path"), ("path", "trial"), ("Unnamed: 0", "id")])
@pytest.mark.usefixtures("flags")
def test_tables_that_both_have_ids_are_never_joined_in_order(ours, theirs):
    ids = (np.arange(N), rng.permutation(N)) if theirs == "id" else ("T" + CLIPS.path, CLIPS.path)
    outputs = pd.DataFrame({ours: ids[0], "prediction": NAMES[GUESSED]})
    clips = pd.DataFrame({theirs: ids[1], "label": NAMES[TRUE]})
    with pytest.raises(InputError, match=f"--ignore '?{ours}"):
        score(outputs, clips=clips, independent=True)
    assert value("accuracy", outputs, clips=clips, independent=True, ignore=ours) == ACCURACY


@pytest.mark.parametrize("pattern", [None, "logprob_*"])
def test_log_probabilities_of_tags(pattern):
    rows = CLIPS.assign(label=cells(TAGS), **columns("logprob", np.log(expit(TAG_LOGITS))))
    assert value("f1_micro", rows, scores=pattern) == pytest.approx(MICRO_F1)


@pytest.mark.parametrize(
    ("outputs", "options"),
    [
        (columns("logit", LOGITS), {"map": "crow=wren"}),
        ({"score": LOGITS[:, 0]}, {"positive": "owl", "score_kind": "logit"}),
    ],
)
def test_what_was_stated_of_outputs_is_saved_before_they_are_read(tmp_path, outputs, options):
    rows = CLIPS.assign(label=NAMES[TRUE], **outputs)
    load(rows, **options).save(tmp_path / "saved.csv")
    assert value("log_loss", tmp_path / "saved.csv") == pytest.approx(value("log_loss", rows, **options))


def test_a_threshold_cuts_the_scores_of_a_model_that_came_trained():
    rows = CLIPS.assign(label=(TRUE == 0).astype(int), f_0=LOGITS[:, 0]).drop(columns="path")
    options = {"threshold": 0.9, "score_kind": "logit", "shortcuts": False}
    result = evaluate(rows, models={"own": lambda features: {"score": features["f_0"]}}, **options)
    assert result.best.metrics["recall"].value == np.mean(LOGITS[TRUE == 0, 0] >= np.log(9))
    with pytest.raises(InputError, match="makes its own decisions"):
        evaluate(rows, models="logistic", **options)


def test_a_clip_with_a_row_for_each_of_its_labels_is_not_so_many_clips():
    rows = CLIPS.assign(label=NAMES[TRUE])
    (finding,) = load(pd.concat([rows, rows.iloc[[4]].assign(label="lark")], ignore_index=True)).findings
    assert (finding.code, finding.severity, finding.place.row) == ("repeated-rows", "error", N + 1)


def test_predictions_with_a_row_for_each_rater_are_told_of_the_option():
    rows = CLIPS.assign(label=NAMES[TRUE], prediction=NAMES[GUESSED])
    rated = pd.concat([rows.assign(who=who) for who in "xyz"], ignore_index=True)
    (finding,) = (each for each in score(rated).findings if each.code == "repeated-rows")
    assert "the keyword 'rater'" in finding.remedy
    mended = score(rated, rater="who")
    assert mended.n_clips == N
    assert "repeated-rows" not in {each.code for each in mended.findings}


def test_outputs_that_repeat_an_id_are_an_error_even_without_paths():
    key = CLIPS.rename(columns={"path": "probe"}).assign(label=NAMES[TRUE])
    outputs = key[["probe"]].assign(prediction=NAMES[GUESSED])
    found = score(pd.concat([outputs, outputs.iloc[:2]], ignore_index=True), clips=key).findings
    assert [each.evidence["n_rows"] for each in found if each.code == "repeated-rows"] == [2]
