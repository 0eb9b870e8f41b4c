import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.spatial.distance import cdist
from sklearn.svm import SVC

from voxeval import (
    BagOfFeatures,
    ExponentialSVC,
    FeatureSettings,
    InputError,
    TsneEmbedding,
    evaluate,
    extract_features,
)
from voxeval.audio.synthetic import PATTERN
from voxeval.models.builtin import KINDS, built_in
from voxeval.models.specs import parse_model
from voxeval.models.svc import MarginSVC


def table(signal=3.0, speakers=8):
    rng = np.random.default_rng(0)
    labels = np.arange(speakers * 18) % 3
    columns = {f"tone_{code}": rng.normal(size=len(labels)) + signal * (labels == code) for code in range(3)}
    columns |= {f"noise_{code}": rng.normal(size=len(labels)) for code in range(3)}
    return pd.DataFrame(columns).assign(
        label=np.array(list("abc"))[labels], speaker=np.arange(len(labels)) // 18
    )


def accuracy(result):
    return result.leaderboard[0].score.value


@pytest.mark.parametrize("name", [*KINDS, "sklearn.naive_bayes:GaussianNB(var_smoothing=0.01)"])
@pytest.mark.slow
def test_every_model_learns_and_repeats_at_any_jobs(name):
    one, two = (
        evaluate(table(), models=name, folds=2, inflation=False, balanced=":" not in name, jobs=jobs)
        for jobs in (1, 2)
    )
    assert one.models[name].predictions.rows.equals(two.models[name].predictions.rows)
    assert accuracy(one) == pytest.approx(1 / 3) if name == "most-frequent" else accuracy(one) > 0.8


def test_the_exponential_kernel():
    rows = table(1)
    features = rows.iloc[:, :6].to_numpy()
    expected = SVC(C=10, kernel=lambda a, b: np.exp(-cdist(a, b) / (2 * 1.5**2))).fit(features, rows.label)
    ours = ExponentialSVC(sigma=1.5).fit(features, rows.label)
    assert ours.decision_function(features + 0.1) == pytest.approx(
        expected.decision_function(features + 0.1), abs=1e-3
    )


@pytest.mark.slow
def test_a_hard_margin_needs_separable_classes():
    assert accuracy(evaluate(table(9), models="svc-linear(margin=hard)", folds=2)) == 1
    with pytest.raises(InputError, match="No hard margin"):
        evaluate(table(0), models="svc-linear(margin=hard)", folds=2)


def test_settings_and_tuning():
    models = ["svc-rbf(gamma=1000)", "svc-rbf(gamma=[1000, 0.1])"]
    result = evaluate(table(), models=models, folds=2, inflation=False)
    assert [(rank.model, rank.score.value > 0.8) for rank in result.leaderboard] == [
        (models[1], True),
        (models[0], False),
    ]
    assert (
        "GridSearchCV" in evaluate(table(), models="knn", tune=True, folds=2).settings.training.models["knn"]
    )


def test_the_leaderboard_says_which_differences_are_supported():
    ranks = evaluate(
        table(), models=["most-frequent", "svc-linear", "svc-linear(C=0.2)"], inflation=False
    ).leaderboard
    assert ranks[2].model == "most-frequent"
    assert [rank.supported for rank in ranks] == [False, False, True]


def test_importance_finds_the_family_that_carries_the_label():
    result = evaluate(
        table(), models=["extra-trees(n_estimators=30)", "knn"], importance=True, folds=3, inflation=False
    )
    trees, neighbours = result.importance.values()
    for importance in (trees, neighbours):
        tone, noise = importance.families["tone"], importance.families["noise"]
        assert tone.together > 0.4
        assert abs(noise.together) < 0.05
        assert tone.permutation == pytest.approx(
            sum(importance.permutation[f"tone_{code}"] for code in range(3))
        )
    assert trees.families["tone"].trees > 0.7
    assert neighbours.trees is None


@pytest.mark.parametrize("reduce", ["pca", "pca:3", "tsne"])
def test_reduction(reduce):
    assert accuracy(evaluate(table(5), models="knn", reduce=reduce, folds=2, inflation=False)) > 0.75


def test_new_rows_do_not_move_the_embedding():
    features = table().iloc[:, :6].to_numpy()
    embedding = TsneEmbedding()
    before = embedding.fit_transform(features[:60])
    assert embedding.transform(features[60:]).shape == (84, 2)
    assert np.asarray(embedding.embedding_) == pytest.approx(before)


def test_the_codebook_is_learnt_from_each_training_fold_alone(voices, monkeypatch):
    seen, fit = [], BagOfFeatures.fit
    monkeypatch.setattr(
        BagOfFeatures, "fit", lambda bag, clips, labels=None: seen.append(len(clips)) or fit(bag, clips)
    )
    settings = FeatureSettings(features="bag-of-features", n_codewords=16)
    result = evaluate(voices, pattern=PATTERN, features=settings, inflation=False)
    assert seen == [60] * 6
    assert result.settings.training.features.n_features == 16
    with pytest.raises(InputError, match="would leak"):
        extract_features(voices, features=settings)


def test_a_bag_is_a_histogram():
    low, high = np.zeros((3, 2), np.float32), np.full((1, 2), 9, np.float32)
    bag = BagOfFeatures(2).fit([low, high])
    assert sorted(bag.transform([np.vstack([low, high])])[0]) == [0.25, 0.75]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"models": "svc-rbf(c=3)"}, "Did you mean 'C'"),
        ({"models": "svc-rbf(C=-1)"}, "'C' parameter"),
        ({"models": "svc-rbf(C=open('x'))"}, "cannot be read"),
        ({"models": "gradient-boosting(early_stopping=true)"}, "without regard for their groups"),
        ({"models": "math:pi"}, "Name a scikit-learn estimator"),
        ({"reduce": "umap"}, "Use pca"),
        ({"reduce": "pca:99"}, "Ask for fewer"),
        ({"reduce": "pca", "importance": True}, "differ from fold to fold"),
    ],
)
def test_unusable_settings(options, message):
    with pytest.raises(InputError, match=message):
        evaluate(table(), **options)


@given(st.text("knC(),=[]1.'*-\0 ", max_size=14))
def test_any_model_text_is_parsed_or_refused(text):
    try:
        name, settings = parse_model(text)
    except InputError:
        assert "(" in text
    else:
        assert name in text
        assert all(key in text for key in settings)


@pytest.mark.parametrize(
    ("kernel", "gamma"), [("linear", "scale"), ("rbf", "scale"), ("rbf", 0.3), ("poly", "auto")]
)
def test_a_kernel_that_is_computed_beforehand_gives_libsvms_own_scores(kernel, gamma):
    rng = np.random.default_rng(0)
    rows, labels = rng.normal(0, 2, (90, 5)), rng.integers(3, size=90)
    ours, theirs = (
        model(kernel=kernel, gamma=gamma, C=2).fit(rows[:60], labels[:60]) for model in (MarginSVC, SVC)
    )
    np.testing.assert_allclose(
        ours.decision_function(rows[60:]), theirs.decision_function(rows[60:]), atol=1e-6
    )


@pytest.mark.filterwarnings("error::FutureWarning")
def test_logistic_takes_c_in_every_version_of_scikit_learn():
    rows, labels = np.random.default_rng(0).normal(size=(60, 3)), np.arange(60) % 2

    def spread(spec, tune=False):
        model = built_in(spec, balanced=False, tune=tune, seed=0)
        return model.fit(rows + labels[:, None], labels).predict_proba(rows)[:, 1].std()

    assert (
        spread("logistic(C=0.001)")
        < spread("logistic")
        == spread("logistic(C=0.1)")
        < spread("logistic(C=9)")
    )
    assert spread("logistic", tune=True) in [spread(f"logistic(C={each})") for each in (0.01, 0.1, 1.0)]
