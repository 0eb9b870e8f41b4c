"""What the terminal shows by default, and on request."""

import io
import re
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from rich.console import Console
from teams import predictions

import voxeval
from voxeval.audio.synthetic import PATTERN
from voxeval.cli.commands import app
from voxeval.findings import Finding
from voxeval.models.builtin import KINDS, REGRESSORS
from voxeval.probes.stress.findings import drop_findings
from voxeval.probes.stress.results import Stressed
from voxeval.report import terminal
from voxeval.report.stress import drop_text
from voxeval.report.text import finding_lines, grid, show
from voxeval.scoring.scored import ScoredTable
from voxeval.workflows.compare import _notes

AUDITS = ["audit code", "audit metric", "audit scores"]


def on_screen(view):
    screen = Console(
        file=io.StringIO(), width=80, force_terminal=True, color_system=None, legacy_windows=False
    )
    show(view, screen)
    return [line.rstrip() for line in screen.file.getvalue().splitlines()]


def test_an_evaluation_is_one_screen(voices):
    lines = on_screen(terminal.evaluation(voxeval.evaluate(voices, pattern=PATTERN, folds=3)))
    assert lines[0] == "Is this score real?"
    assert len(lines) <= 25  # the corpus's long path takes one
    assert max(map(len, lines)) <= 80


def test_verbose_adds_the_tables_and_flags_bring_their_own(cli, tmp_path):
    predictions().to_csv(file := tmp_path / "out.csv", index=False)
    brief, verbose = cli("score", file)[1], cli("score", file, "--verbose")[1]
    assert "Weakest classes" in brief
    for detail in ("true \\ predicted", "f1_macro"):
        assert detail in verbose
        assert detail not in brief
    asked = cli("score", file, "--metric", "f1_macro", "--slice", "speaker", "--positive", "sad")[1]
    assert re.search(r"f1_macro +\S+ +0\.\d+ \[", asked)
    assert "The gap in accuracy" in asked
    assert "For sad, recall is" in asked
    assert "true \\ predicted" not in asked


def test_importance_and_cues_are_shown_when_asked_for(cli, voices):
    out = cli("evaluate", voices, "--pattern", PATTERN, "--model", "knn", "--features", "mfcc", "--folds", 2,
              "--importance", "--cue", "take")[1]  # fmt: skip
    assert "Feature importance of knn" in out
    assert "from each cue alone" in out


def test_a_message_breaks_between_words_and_keeps_a_path_whole():
    path = "some-folder/" * 8
    lines = on_screen(finding_lines([Finding("code", "info", f"{'several words ' * 8}{path}")]))
    assert len(lines) == 4
    assert lines[-1] == f"  {path}"


def test_a_tight_table_puts_intervals_under_their_values():
    lines = on_screen(
        [grid(["model", "a", "b", "c"], [["gradient-boosting", *["0.828 [0.723, 0.897]"] * 3]])]
    )
    assert lines[2].split() == ["gradient-boosting", "0.828", "0.828", "0.828"]
    assert lines[3].count("[0.723, 0.897]") == 3


def test_a_comparison_leads_with_the_better_file(cli, tmp_path):
    for name, accuracy in (("old", 0.5), ("new", 0.95)):
        predictions(accuracy).to_csv(tmp_path / f"{name}.csv", index=False)
    out = cli("compare", tmp_path / "old.csv", tmp_path / "new.csv")[1]
    assert "\nnew.csv is more accurate." in out
    rows = re.findall(r"(\d\.\d{3}) +(\d\.\d{3}) +([+-]\d\.\d{3})", out)
    assert len(rows) == 5
    assert all(float(a) - float(b) == pytest.approx(float(difference)) for a, b, difference in rows)


@pytest.mark.parametrize(("clean", "altered"), [(0.8334, 0.6666), (0.6666, 0.8334)])
def test_a_drop_adds_up_whichever_way_the_metric_runs(clean, altered):
    condition = {"score": {"value": altered}, "drop": {"value": 0.1668, "low": 0.1, "high": 0.2}}
    assert drop_text(condition, clean) == "+0.166 [+0.100, +0.200]"


@pytest.mark.parametrize("command", ["", "evaluate", "split", "audit", "audit code"])
def test_flags_show_no_type(cli, command):
    out = cli(*command.split(), "--help")[1]
    assert "Show this message" in out
    assert "bool" not in out.lower().replace("booleans", "")


@pytest.mark.parametrize("command", [*(each.callback.__name__ for each in app.registered_commands), *AUDITS])
def test_help_shows_no_python_type(cli, command):
    assert not re.search(r"<[\w|\[\]]+>", cli(*command.split(), "--help")[1])


def test_help_names_every_built_in_model(cli):
    assert {*KINDS, *REGRESSORS} <= set(re.findall(r"[\w-]+", cli("evaluate", "--help")[1]))


@pytest.mark.parametrize("command", [*AUDITS, "compare"])
def test_a_report_without_clips_offers_no_audio(cli, command):
    assert "--report-audio" not in cli(*command.split(), "--help")[1]


def test_audio_without_a_report_is_refused(cli, tmp_path):
    predictions().to_csv(file := tmp_path / "out.csv", index=False)
    assert cli("score", file, "--report-audio")[0] == 2


def test_a_comparisons_columns_are_headed_by_the_files(tmp_path):
    files = [tmp_path / "before.csv", tmp_path / "after_more_epochs.csv"]
    for file, accuracy in zip(files, (0.5, 0.95), strict=True):
        predictions(accuracy).to_csv(file, index=False)
    lines = on_screen(terminal.comparison(voxeval.compare(*files)))
    assert any(line.split()[:2] == ["metric", "before.csv"] for line in lines)
    assert any(line.startswith("  unweighted_average_recall ") for line in lines)


def test_rounding_error_is_no_difference_that_more_groups_would_show():
    table = voxeval.load(predictions())
    ranking = voxeval.compare(table, table).ranking
    test = replace(ranking.pairs[0].test, low=-0.1, high=0.1, p_value=0.9)
    for difference, codes in ((-2.8e-17, []), (0.01, ["too-few-to-tell"])):
        pair = ranking.pairs[0]._replace(test=replace(test, a=test.b + difference, difference=difference))
        told = _notes(replace(ranking, pairs=[pair]), has_runs=False)
        assert [each.code for each in told] == codes


def test_a_drop_is_one_number_in_the_table_and_the_findings():
    rows = pd.DataFrame(
        {"label": ["a", "b"] * 90, "speaker": np.arange(180) % 5, "path": np.arange(180).astype(str)}
    )
    wrong = rows.label.map({"a": "b", "b": "a"})
    clean, altered = (
        voxeval.load(rows.assign(prediction=rows.label.where(rows.index < n, wrong))) for n in (152, 32)
    )
    stressed = Stressed.of(None, ScoredTable.of(clean), altered, np.ones(180, bool))
    told = {"score": stressed.score.to_dict(), "drop": stressed.drop.to_dict()}
    assert drop_text(told, 152 / 180).startswith("+0.666")  # 0.844 - 0.178, where the exact drop reads 0.667
    assert "telephone by 0.666" in next(drop_findings({"telephone": stressed}, clean)).message
