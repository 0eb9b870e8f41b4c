import numpy as np
import pytest
from definitions import OF_TWO_COLUMNS, SCORED, ours, split

from benchmarks.intervals.scarce import SCARCE, output_for, population_value
from benchmarks.intervals.speakers import POPULATIONS, plain_jackknife
from voxeval import InputError, metrics, stats
from voxeval.metrics.built_in import OF_CLASSIFIERS
from voxeval.metrics.registry import lookup
from voxeval.stats.arrays import Arguments
from voxeval.stats.estimates import jackknives_of
from voxeval.stats.intervals import interval_of
from voxeval.stats.jackknife import Jackknife

pytestmark = pytest.mark.filterwarnings("ignore::voxeval.errors.UndefinedMetricWarning")


def problem(name, rows=120, classes=3):
    rng = np.random.default_rng(0)
    classes = 2 if split(name)[1] == "binary" else classes
    t = rng.integers(classes, size=rows)
    scores = rng.integers(1, 5, (rows, classes)) + 2 * np.eye(classes)[t]
    output = scores / scores.sum(axis=1, keepdims=True) if name in SCORED else scores.argmax(axis=1)
    return t, output, rng.integers(6, size=rows)


@pytest.mark.parametrize("name", OF_TWO_COLUMNS)
def test_every_metric_is_jackknifed_as_if_recomputed_without_each_group(name):
    t, p, groups = problem(name)
    if name not in SCORED and t.max() == 2:
        t[0], groups[0] = 7, 0  # a class that leaves with its group
    (jackknife,) = jackknives_of(Arguments(lookup(name), t, [p], groups, None))
    assert jackknife.left_out == pytest.approx([ours(name)(t[groups != g], p[groups != g]) for g in range(6)])
    result = stats.interval(t, p, metric=name, groups=groups)
    assert result.low < result.value == pytest.approx(ours(name)(t, p))
    assert result.value < result.high <= metrics.REGISTRY[name].bounds[1]


@pytest.mark.parametrize("name", ["accuracy", "f1_macro", "recall", "roc_auc"])
def test_without_groups_each_row_is_one(name):
    t, p, _ = problem(name)
    alone, own = (stats.interval(t, p, metric=name, groups=groups) for groups in (None, np.arange(len(t))))
    assert (alone.low, alone.high, alone.n_groups) == pytest.approx((own.low, own.high, 120))


def test_independent_rows_give_about_the_textbook_interval():
    result = stats.interval([1] * 1000, [1] * 800 + [0] * 200)
    assert (result.low, result.high) == pytest.approx((0.774, 0.824), abs=0.002)  # Wilson's


def test_many_groups_of_many_classes_are_dealt_into_blocks():
    t = np.arange(60_000) % 3000
    p = np.where(np.random.default_rng(0).random(len(t)) < 0.8, t, 0)
    result = stats.interval(t, p)
    assert result.high - result.low == pytest.approx(2 * 1.96 * np.sqrt(0.16 / len(t)), rel=0.15)


def test_auc_is_averaged_over_folds():
    t, s, folds = [0, 1, 0, 1, 1], [1, 2, 30, 40, 0], [1, 1, 2, 2, 3]
    for name in ("roc_auc", "average_precision"):
        assert stats.interval(t, s, metric=name, folds=folds).value == 1
    assert stats.interval(t, s, metric="roc_auc").value == 0.5


def test_two_opposite_speakers_give_a_very_wide_interval():
    result = stats.interval([1] * 100, [1] * 50 + [0] * 50, groups=["A"] * 50 + ["B"] * 50)
    assert result.value == 0.5
    assert result.low < 0.05
    assert result.high > 0.95


@pytest.mark.parametrize("name", OF_TWO_COLUMNS)
@pytest.mark.parametrize("speakers", [2, 24])
def test_a_perfect_score_or_equal_speakers_never_give_zero_width(name, speakers):
    t, groups = np.arange(speakers * 4) % 2, np.arange(speakers * 4) // 4
    for p in (t, np.tile([0, 1, 1, 1], speakers)):
        result = stats.interval(t, p, metric=name, groups=groups)
        assert result.low < result.high


def test_fewer_mistakes_never_lower_the_bound():
    t, groups = np.ones(240, int), np.arange(240) % 12
    lows = [stats.interval(t, np.arange(240) >= wrong, groups=groups).low for wrong in range(12)]
    assert lows == sorted(lows, reverse=True)


def test_what_rests_on_one_group_spans_the_whole_range():
    lone = stats.interval([1, 0], [1, 1], groups=["a", "a"])
    assert lone.low == 0
    assert lone.high == 1
    assert str(lone) == "0.500 (one group)"
    assert (
        str(stats.interval([1, 0, 0], [1, 0, 0], metric="recall", groups=list("abc")))
        == "1.000 [0.000, 1.000]"
    )
    assert str(stats.interval([1, 0], [0, 0], metric="precision")) == "undefined"


@pytest.mark.parametrize("setting", POPULATIONS)
@pytest.mark.slow
def test_coverage_and_width(setting):
    rng, population = np.random.default_rng(1), POPULATIONS[setting]
    truth, covered, by_clip = metrics.accuracy(*population.sample(rng, 20_000)[:2]), [], []
    for run in range(900):
        t, p, groups = population.sample(rng, (6, 12, 24)[run % 3])
        result, naive = stats.interval(t, p, groups=groups), stats.interval(t, p)
        covered.append(result.low <= truth <= result.high)
        by_clip.append(naive.low <= truth <= naive.high)
        (jackknife,) = jackknives_of(Arguments(lookup("accuracy"), t, [p], groups, None))
        if jackknife.variance > result.value * (1 - result.value) / len(t):
            assert result.high - result.low <= 1.3 * np.ptp(plain_jackknife(jackknife))
    assert np.mean(covered) >= 0.92
    assert np.mean(by_clip) < 0.7


@pytest.mark.parametrize(
    ("setting", "name", "widest"),
    [
        ("500 classes of about 5 clips", "f1_macro", 0.1),
        ("500 classes of about 5 clips", "precision_weighted", 0.1),
        ("500 classes of exactly 5 clips", "precision_macro", 0.1),
        ("100 long-tailed classes", "recall_macro", 0.35),
        ("3% positives in 360 clips, AUC 0.99", "average_precision", 0.5),
        ("3 positive speakers of 24", "roc_auc", 0.6),
        ("3 positive speakers of 24", "equal_error_rate", 0.6),
        ("3 positive speakers of 24", "unweighted_average_recall", 0.6),
        ("one label a speaker among 12", "roc_auc", 0.5),
        ("one label a speaker among 12", "equal_error_rate", 0.5),
    ],
)
@pytest.mark.slow
def test_coverage_and_width_with_scarce_classes(setting, name, widest):
    rng, population = np.random.default_rng(1), SCARCE[setting][0]
    truth, results = population_value(population, name, rng), []
    for _ in range(500):
        t, output, groups = population.sample(rng)
        results.append(stats.interval(t, output_for(name, output), metric=name, groups=groups))
    assert np.mean([each.low <= truth <= each.high for each in results]) >= 0.92
    assert np.mean([each.high - each.low for each in results]) <= widest


@pytest.mark.parametrize("name", [metric.name for metric in OF_CLASSIFIERS])
def test_plenty_of_every_class_needs_no_allowance(name):
    t, p, groups = problem(name, rows=1200)
    (jackknife,) = jackknives_of(Arguments(lookup(name), t, [p], groups, None))
    bounds = metrics.REGISTRY[name].bounds
    ours, bare = interval_of(jackknife, bounds), interval_of(Jackknife(*jackknife[:5]), bounds)
    assert (ours.low, ours.high) == pytest.approx((bare.low, bare.high), abs=0.002)


@pytest.mark.parametrize("name", OF_TWO_COLUMNS)
@pytest.mark.filterwarnings("error::RuntimeWarning")
def test_tiny_tables_give_an_interval_around_the_score(name):
    rng, (least, most) = np.random.default_rng(0), metrics.REGISTRY[name].bounds
    classes = 2 if name in SCORED or split(name)[1] == "binary" else 5
    for rows in [2, 3, 5, 12] * 10:
        t, p = rng.integers(classes, size=(2, rows))
        t[:2] = 0, 1
        groups = None if rng.random() < 0.3 else rng.integers(4, size=rows)
        result = stats.interval(t, p, metric=name, groups=groups)
        assert np.isnan(result.value) or least <= result.low <= result.value <= result.high <= most


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"metric": "acuracy"}, "Did you mean 'accuracy'"),
        ({"groups": ["a"]}, "groups has 1"),
        ({"groups": ["a", None]}, "groups has a missing value in row 1"),
        ({"confidence": 95}, "between 0 and 1"),
        ({"pos_label": 1}, "no positive class"),
        ({"labels": [0, 1]}, "columns of scores"),
    ],
)
def test_refusals(options, message):
    with pytest.raises(InputError, match=message):
        stats.interval([0, 1], [0, 1], **options)


def test_one_misordered_pair_leaves_the_interval_of_a_perfect_ranking():
    truth, scores = np.repeat([0, 1], 100), np.arange(200.0)
    perfect = stats.interval(truth, scores, metric="roc_auc", groups=np.arange(200) % 20)
    scores[[99, 100]] = 100, 99
    nearly = stats.interval(truth, scores, metric="roc_auc", groups=np.arange(200) % 20)
    assert nearly.low == pytest.approx(perfect.low, abs=0.01)
