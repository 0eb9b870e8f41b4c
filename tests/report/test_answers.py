"""A page answers the reader's questions: which parts are weakest, what a threshold costs, and what went wrong."""

import re
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from rich.console import Console
from teams import detections, predictions

import voxeval
from voxeval.audio.synthetic import PATTERN
from voxeval.findings import Finding
from voxeval.report import terminal
from voxeval.report.html import headlines
from voxeval.report.html.pages import page
from voxeval.report.stress import stress_view
from voxeval.report.text import show
from voxeval.tasks import TASKS


def section(result, name):
    return page(result, audio=False).partition(f'<section id="{name}"')[2].partition("</section>")[0]


def row_names(markup):
    return re.findall(r'<th scope="row"[^>]*>(?:<span>)?([^<]+)', markup)


def printed(parts):
    screen = Console(width=120)
    with screen.capture() as captured:
        show(parts, screen)
    return captured.get()


@pytest.mark.parametrize("task", ["classification", "detection", "tagging", "rating", "events"])
def test_the_weakest_thirty_are_the_weakest_by_the_figure_that_is_shown(task):
    simulator, rng = TASKS[task].simulator, np.random.default_rng(1)
    rows = simulator.labels(1200, list("abc"), rng)
    rows = rows.assign(**simulator.outputs(rows, 1.5, rng), speaker=np.arange(len(rows)) % 60)
    card = voxeval.score(rows.assign(path=[f"{row}.wav" for row in rows.index]), task=task).best
    values = [part.score.value for part in card.slices("speaker")[0].values()]
    weakest = sorted((each for each in values if not np.isnan(each)), reverse=task == "detection")[:30]
    assert [part.score.value for part in card.slices("speaker", 30)[0].values()] == pytest.approx(weakest)


def test_the_largest_errors_are_chosen_by_the_error():
    rng = np.random.default_rng(0)
    rows = pd.DataFrame({"speaker": np.arange(1200) % 60, "label": rng.uniform(1, 5, 1200)})
    rows["prediction"] = rows.label + rng.normal(size=1200)
    errors = (rows.prediction - rows.label).abs().groupby(rows.speaker).mean()
    assert row_names(section(voxeval.score(rows), "ratings")) == list(map(str, errors.nlargest(30).index))


def test_the_genuine_class_is_not_ranked_among_the_attacks():
    rows = detections(share=0.5)
    attack = np.where(rows.label == "wake", np.where(rows.index % 4, "easy", "hard"), "genuine")
    rows = rows.assign(attack=attack, score_wake=rows.score_wake - 2 * (attack == "hard"))
    result = voxeval.score(rows, task="detection", positive="wake", slices="attack")
    slices = section(result, "slices")
    assert row_names(slices)[:2] == ["hard", "easy"]
    assert "genuine" not in row_names(slices)
    assert "Not ranked: “genuine” holds all 700 clips" in slices
    text = printed(terminal.evaluation(result))
    assert text.index("easy") < text.index("genuine (not ranked)")
    assert "genuine" in result.to_dict()["slices"]["attack"]


@pytest.mark.parametrize("scale", ["one far-off score", "saturated probabilities"])
def test_every_stop_of_the_slider_has_other_rates_and_can_be_typed_in(scale):
    rows = detections(share=0.25).drop(columns="prediction")
    rows["score_wake"] = (
        rows.score_wake.mask(rows.index == 0, 1e4)
        if scale == "one far-off score"
        else 1 / (1 + np.exp(-6 * rows.score_wake))
    )
    result = voxeval.score(rows)
    points, scored = result.best.breakdown.operating_points()
    assert len({point[2:] for point in points}) == len(points)
    assert sum(point.fn > 0 and point.fp > 0 for point in points) > 40
    stops = re.search(r'data-points="(.*?)\|"', page(result, audio=False))[1].split("|")
    for at, (stop, point) in enumerate(zip(stops, points, strict=True)):
        assert at == scored or (rows.score_wake >= float(stop.split(";")[0])).sum() == point.tp + point.fp


def test_the_det_axis_has_a_place_for_every_rate():
    breakdown = voxeval.score(detections(share=0.25), task="detection", positive="wake").best.breakdown
    places = breakdown.along_det_axis(np.arange(1051) / 1050)
    assert (np.diff(places) > 0).all()
    assert places[[0, -1]] == pytest.approx([0, 1])


def test_a_mistake_names_the_tag_of_its_figure():
    scores = {"score_dog": [0.1, 0.8, 0.6], "score_rain": [0.7, 0.05, 0.2]}
    rows = pd.DataFrame({"path": list("abc"), "label": ["dog", "rain", "dog|rain"], **scores})
    card = voxeval.score(rows, task="tagging", independent=True).best

    def worst(*tag):
        return [(each.clip, each.fault, round(each.margin, 2)) for each in card.worst_mistakes(5, *tag)]

    assert worst() == [("b", "missed: rain", 0.45), ("a", "missed: dog", 0.4), ("c", "missed: rain", 0.3)]
    assert worst("dog") == [("a", "missed: dog", 0.4), ("b", "false: dog", 0.3)]


def test_numbered_classes_stand_in_the_order_of_their_numbers():
    labels = np.repeat(np.arange(1, 13), np.arange(1, 13))
    result = voxeval.score(
        pd.DataFrame({"label": labels, "prediction": labels}), task="classification", independent=True
    )
    names, matrix = list(map(str, range(1, 13))), section(result, "classes")
    assert row_names(matrix) == re.findall(r'class="h5">(\d+)', matrix) == names
    assert re.findall(r"<option[^>]*>(\d+)", matrix) == names
    for grid in result.best.breakdown.details():
        assert [(row[0], max(each for each in row if isinstance(each, int))) for row in grid.rows] == [
            (name, int(name)) for name in names
        ]
    axes = voxeval.plots.confusion_matrix(result).axes[0]
    assert [label.get_text() for label in axes.get_yticklabels()] == names


def test_sections_with_nothing_to_show_are_left_out():
    text = page(voxeval.score(predictions(1)), audio=False)
    assert re.findall(r'<section id="(.*?)"', text) == ["score", "classes", "slices", "method"]


def test_the_page_uses_the_users_column_and_file_and_shortens_paths(tmp_path):
    rows = predictions().rename(columns={"speaker": "actor"})
    rows.assign(path="/corpora/audio/" + rows.path).to_csv(tmp_path / "tags.csv", index=False)
    result = voxeval.score(tmp_path / "tags.csv", speaker="actor")
    for shown in ("The model behind tags.csv scores", "12 actors", "over actors", "Accuracy by actor"):
        assert shown in page(result, audio=False)
    assert section(result, "mistakes").count("/corpora/audio/") == 1


def test_a_banner_names_its_cause(evaluation):
    def cause(*findings):
        return headlines.of_evaluation(replace(evaluation, findings=findings)).cause

    leakage = voxeval.check_leakage(predictions(speakers=range(2)), predictions(speakers=range(6)))
    assert "2 values of 'speaker', such as s0" in headlines.of_leakage(leakage).cause
    assert "2 values of 'speaker'" in cause(*leakage.findings)
    evidence = {"cue": "level", "score": {"value": 0.9}, "chance": 0.25}
    assert "'level' alone predicts the label" in cause(Finding("shortcut", "error", "", evidence=evidence))
    assert cause(Finding("fewer-folds", "warning", "There are 3 folds.")) == "There are 3 folds."
    assert cause() == ""


def test_shared_speakers_are_counted_where_no_clip_is_shared():
    train = predictions(speakers=range(4))
    text = page(voxeval.check_leakage(train[["speaker"]], train[["speaker"]][60:]), audio=False)
    assert "Values of speaker on both sides</span><b>2<" in text
    assert "Pairs of duplicates" not in text


@pytest.mark.parametrize("leak", ["a speaker", "every speaker", "a file"])
def test_the_remedy_for_two_tables_works(tmp_path, leak):
    rows = predictions().drop(columns="prediction")
    is_held_out = {"a speaker": rows.index >= 260, "every speaker": rows.index % 5 == 0}
    validation = rows[is_held_out.get(leak, rows.index >= 270)]
    train = rows.drop(index=validation.index)
    if leak == "a file":
        train = pd.concat([train, validation[:1].assign(speaker="s0")])
    for name, table in (("train", train), ("validation", validation)):
        table.to_csv(tmp_path / f"{name}.csv", index=False)
    finding = voxeval.check_leakage(tmp_path / "train.csv", tmp_path / "validation.csv").findings[0]

    assert (
        "both sides in one table, and split that with 'voxeval split TABLE --out NEW.csv'" in finding.remedy
    )
    pd.concat([train, validation]).to_csv(tmp_path / "all.csv", index=False)
    voxeval.split(tmp_path / "all.csv", out=tmp_path / "split.csv")
    assert not voxeval.check_leakage(tmp_path / "split.csv").leaks

    is_removal = finding.remedy.startswith(f"Remove those clips from {tmp_path / 'train.csv'}")
    assert is_removal == (leak != "every speaker")
    if is_removal:
        kept = ~train.speaker.isin(finding.evidence.get("values", [])) & ~train.path.isin(validation.path)
        train[kept].to_csv(tmp_path / "train.csv", index=False)
        assert not voxeval.check_leakage(tmp_path / "train.csv", tmp_path / "validation.csv").leaks


def test_the_most_harmful_condition_comes_first(voices):
    conditions = ["gain(db=2)", "white-noise(snr=0)"]
    result = voxeval.stress(voices, "knn", pattern=PATTERN, conditions=conditions)
    assert row_names(section(result, "conditions")) == conditions[::-1]
    assert re.findall(r"(?m)^ +(\S+) +[\d.]+%", printed(stress_view(result))) == conditions[::-1]
    assert list(result.to_dict()["conditions"]) == conditions
