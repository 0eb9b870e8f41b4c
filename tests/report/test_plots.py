import io
from dataclasses import replace

import matplotlib
import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import average_precision_score, roc_auc_score
from teams import predictions

import voxeval
from voxeval.report import plots
from voxeval.report.html import drawing
from voxeval.scoring import projection

NAMING_CLASSES = [
    "confusion_matrix",
    "decision_boundaries",
    "precision_recall_curves",
    "roc_curves",
    "tsne_map",
]


@pytest.mark.parametrize("name", plots.__all__)
def test_each_plot_draws_and_keeps_labels_as_text(evaluation, name):
    settings, picture = dict(matplotlib.rcParams), io.StringIO()
    figure = getattr(plots, name)(evaluation)
    assert dict(matplotlib.rcParams) == settings
    assert figure.canvas.manager is None
    with matplotlib.rc_context({"svg.fonttype": "none"}):
        figure.savefig(picture, format="svg")
    for label in (">$x_1$", ">_x", ">&lt;b&gt;x&lt;/b&gt;"):
        assert (label in picture.getvalue()) == (name in NAMING_CLASSES)


def test_the_matrix_has_true_classes_in_rows(worked):
    cells = {text.get_position(): text.get_text() for text in plots.confusion_matrix(worked).axes[0].texts}
    assert cells == {(0, 0): "455", (1, 0): "32", (0, 1): "19", (1, 1): "70"}


@pytest.mark.parametrize(
    ("plot", "options", "message"),
    [
        (plots.roc_curves, {}, "score_<class>"),
        (plots.roc_curves, {"labels": ["yess"]}, "Did you mean 'yes'"),
        (plots.tsne_map, {}, "no feature table"),
        (plots.importance, {}, "importance=True"),
        (plots.slices, {"model": "other"}, "no model 'other'"),
    ],
)
def test_a_plot_says_what_it_lacks(worked, plot, options, message):
    with pytest.raises(voxeval.InputError, match=message):
        plot(worked, **options)


def test_thinned_curves_keep_their_areas_and_one_column_serves_two_classes():
    rng = np.random.default_rng(0)
    true = rng.random(5000) < 0.3
    scores = rng.normal(size=5000) + true
    table = {
        "label": np.where(true, "b", "a"),
        "prediction": np.where(scores > 0, "b", "a"),
        "score_b": scores,
    }
    card = voxeval.score(pd.DataFrame(table), independent=True).models["model"]
    curves = card.breakdown.curves(["a", "b"])
    for label, ranked in {"a": (~true, -scores), "b": (true, scores)}.items():
        for curve, reference in zip(curves[label][:2], (roc_auc_score, average_precision_score), strict=True):
            assert len(curve.x) < 310
            assert curve.area == pytest.approx(reference(*ranked))
            assert abs(np.trapezoid(curve.y, curve.x)) == pytest.approx(curve.area, abs=0.005)


def test_the_surest_mistakes_come_first():
    table = {"label": list("aabb"), "prediction": list("baaa"), "score_b": [0.6, 0.1, 0.05, 0.3]}
    card = voxeval.score(pd.DataFrame(table).assign(path=list("wxyz")), independent=True).models["model"]
    worst = card.worst_mistakes(2)
    assert [(each.clip, round(each.margin, 2)) for each in worst] == [("y", 0.9), ("z", 0.4)]


def test_the_kernels_regions_lie_under_their_own_points(evaluation):
    points, classes, regions, *_ = evaluation.projections.boundaries
    columns, rows = (points * projection.GRID).astype(int).T
    assert all((grid[rows, columns] == classes.codes).mean() > 0.5 for grid in regions.values())


def test_features_that_never_vary_give_no_map(evaluation):
    table = evaluation.features
    flat = replace(table, rows=table.rows.assign(**dict.fromkeys(table.features, 1.0)))
    with pytest.raises(voxeval.InputError, match="two features that vary"):
        plots.tsne_map(replace(evaluation, features=flat))


def test_paths_have_y_upwards():
    assert drawing.line(np.array([0, 0, 0, 1]), np.array([0, 0.5, 1, 1]), 10) == "m0 10 0-10 10 0"
    grid = np.array([[0, 0], [0, 1]])
    assert drawing.region(grid, 1) == "M1 0.5h1"
    assert drawing.borders(grid) == "M1 1h1M1 0v1"


def test_long_labels_are_wrapped_and_never_cut():
    names = {
        name: f"An emergency vehicle's siren, heard from afar ({name})" for name in ("angry", "calm", "sad")
    }
    figure = voxeval.plots.confusion_matrix(voxeval.score(predictions().replace(names)))
    assert [" ".join(each.get_text().split()) for each in figure.axes[0].get_yticklabels()] == [
        *names.values()
    ]
