import html
import re
import subprocess
import sys
from dataclasses import dataclass, replace

import pytest
from teams import GATE, detections, predictions

import voxeval
from voxeval.audio.synthetic import PATTERN
from voxeval.audit.metric import audit_metric
from voxeval.audit.scores import audit_scores
from voxeval.findings import Finding, Place
from voxeval.gate.verdicts import Verdict
from voxeval.report.html import check_report_file, write_report
from voxeval.report.html.gate import gate_page
from voxeval.report.html.pages import fragment as notebook_html


@pytest.fixture
def written(tmp_path):
    def write(result, **options):
        write_report(result, tmp_path / "new" / "report.html", **options)
        return (tmp_path / "new" / "report.html").read_text(encoding="utf-8")

    return write


def words(page):
    return " ".join(html.unescape(re.sub(r"(?s)<(style|script)>.*?</\1>|<[^>]*>", " ", page)).split())


def test_the_verdict_leads_and_labels_stay_text(written, evaluation, awkward_labels):
    page = written(evaluation)
    titles = ["Leaderboard", "Worst mistakes", "Confusion matrix", "Accuracy by speaker", "importance", "ROC"]
    assert "on unseen speakers" in words(page.partition("<nav")[0])
    places = [words(page.partition("</nav>")[2]).index(title) for title in [*titles, "t-SNE", "illustration"]]
    assert places == sorted(places)
    assert all(label in words(page) for label in awkward_labels)
    assert "<b>x" not in page
    assert "<i>2" not in page
    assert page.count("</script>") == 1
    assert written(evaluation) == page


def test_the_verdict_claims_no_more_than_was_checked(worked, leakage):
    assert "leakage was not checked" in notebook_html(worked)
    assert "cannot be trusted" in notebook_html(replace(worked, findings=leakage.findings))
    assert "not significantly better than guessing" in notebook_html(
        voxeval.score(predictions().assign(prediction="sad"))
    )
    assert "The split leaks" in notebook_html(leakage)
    unheard = (Finding("audio-not-checked", "warning", "The audio was not compared."),)
    assert "but not all could be" in notebook_html(replace(leakage, findings=unheard))
    assert "No leak found" in notebook_html(replace(leakage, findings=()))


def test_audio_is_held_only_on_request(written, leakage, voices):
    clips = voxeval.load(voices, pattern=PATTERN)
    rows = clips.rows.assign(path=clips.files, prediction="ah", start=0.05, end=0.2)
    for result, players in ((leakage, 2), (voxeval.score(rows), 10)):
        assert "data:audio" not in written(result)
        assert written(result, audio=True).count("data:audio/mpeg") == players


def test_a_clip_that_cannot_be_played_says_so(written, worked):
    assert words(written(worked, audio=True)).count("No audio.") == 10


def test_too_many_classes_for_a_matrix_give_the_common_mistakes(written, scored):
    assert "the 100 classes with the lowest recall" in written(scored(101))


def test_a_leak_is_shown_with_what_it_is_worth(written):
    result = voxeval.check_leakage(predictions(speakers=range(2)), predictions(speakers=range(6)))
    text = words(written(result))
    assert all(f"{name} {share.score}" in text for name, share in result.cost.items())
    assert "Score on leaked and clean clips" in text


def test_a_comparison_names_the_better_file(written, tmp_path):
    for name, accuracy in (("old", 0.5), ("new", 0.95)):
        (tmp_path / name).mkdir()
        predictions(accuracy).to_csv(tmp_path / name / "out.csv", index=False)
    result = voxeval.compare(tmp_path / "old/out.csv", tmp_path / "new/out.csv")
    assert '"title">new/out.csv is more accurate' in written(result)
    assert written(result).count('data-name="better">new/out.csv<') == len(result.metrics)
    assert "(A) is more accurate" in written(voxeval.compare(predictions(0.95), predictions(0.5)))


def test_a_difference_is_that_of_the_figures_beside_it(written):
    result = voxeval.compare(predictions(0.95), predictions(0.5))
    test = replace(result.metrics["accuracy"], a=0.8334, b=0.6666, difference=0.1668)
    text = words(written(replace(result, metrics={"accuracy": test})))
    assert "0.833 0.667 +0.166" in text
    assert "0.167" not in text


@pytest.mark.parametrize(("change", "flatters"), [(0.05, True), (-0.05, False), (0.0, False)])
def test_only_a_better_score_is_said_to_flatter(evaluation, change, flatters):
    card = evaluation.best
    card = replace(card, inflated=replace(card.headline, value=card.headline.value + change))
    text = words(notebook_html(replace(evaluation, models={"one": card})))
    assert f"{change:+.3f}, which {'flatters' if flatters else 'does not flatter'}" in text
    assert ("would have claimed" in text) == flatters
    assert "inflated" not in text.lower()


def test_a_lower_error_rate_flatters():
    card = voxeval.score(detections(share=0.25), task="detection", positive="wake").best
    assert replace(card, inflated=replace(card.headline, value=0.0)).is_flattered
    assert not replace(card, inflated=replace(card.headline, value=0.5)).is_flattered


def test_the_worst_mistakes_include_a_class_without_scores(written):
    rows = predictions(0.5)
    rows = rows.assign(**{f"score_{name}": (rows.prediction == name) * 0.9 for name in ("angry", "calm")})
    result = voxeval.score(rows)
    mistakes = result.best.worst_mistakes(10)
    assert ["sad" in (each.label, each.prediction) for each in mistakes] == [False] * 5 + [True] * 5
    assert "there is no score column for sad" in words(written(result))


def test_a_missing_clip_is_said_in_words(written):
    assert words(written(voxeval.score(predictions()), audio=True)).count("The file was not found.") == 10


def test_a_gate_opens_with_what_failed_and_repeats_no_finding():
    doubt = Finding("too-few-clips", "warning", "There are few clips.")
    verdicts = {
        "schema": Verdict("all is valid", (doubt,)),
        "min-recall": Verdict("recall is low", (doubt, Finding("limit-missed", "error", "recall is low."))),
    }
    told = [{"gate": "words", "rule": rule, **each.to_dict()} for rule, each in verdicts.items()]
    text = words(gate_page(told, "failed", "").partition("</nav>")[2])
    assert text.index("failed min-recall") < text.index("passed schema") < text.index("Findings")
    assert text.count("There are few clips.") == 1
    assert "words::schema, min-recall" in text


def test_an_audit_of_scores_shows_fits_and_claims(written):
    fitted = audit_scores({"recall": "0.70"}, positives=10, negatives=2)
    assert "rounded 7 1 1 3 0.7000" in words(written(fitted))
    recomputed = audit_scores({"accuracy": "0.95"}, matrix="455,32;19,70")
    assert "0.95 0.9115" in words(written(recomputed))


def test_any_result_with_findings_gets_a_page(written):
    @dataclass
    class OwnAudit:
        findings: tuple

        def to_dict(self):
            return {"files": ["train.py"]}

    evidence = {"trail": ["read <rows>", "fitted"], "cases": [{"got": 0.5, "expected": None}]}
    finding = Finding(
        "early-fit", "error", "It saw\x1b all.", "Split first.", Place("train.py", line=7), evidence
    )
    text = words(written(OwnAudit((finding,))))
    for shown in ("1 error", "train.py, line 7", r"It saw\x1b all.", "Split first.", "read <rows> fitted"):
        assert shown in text


@pytest.mark.parametrize("name", ["report.txt", "mine.html", "folder.html", "mine.html/report.html"])
def test_only_a_report_is_ever_replaced(tmp_path, worked, name):
    (tmp_path / "mine.html").write_text("<p>mine")
    (tmp_path / "folder.html").mkdir()
    for attempt in (check_report_file, lambda file: write_report(worked, file)):
        with pytest.raises(voxeval.InputError, match="Give"):
            attempt(tmp_path / name)
    assert (tmp_path / "mine.html").read_text() == "<p>mine"


def test_a_notebook_gets_a_small_fragment_without_scripts(evaluation):
    fragment = notebook_html(evaluation)
    assert "Leaderboard" in fragment
    assert not re.search("<(script|html|svg|input)", fragment)
    assert len(fragment) < 15_000


def test_the_gate_writes_a_page(pytester):
    predictions(0.5).to_csv(pytester.mkdir("out") / "validation.csv", index=False)
    predictions(speakers=range(20, 30)).to_csv(pytester.mkdir("data") / "train.csv", index=False)
    for gate, expected in ((GATE, "failed min-accuracy"), ("[gates", "not valid TOML")):
        (pytester.path / "voxeval.toml").write_text(gate)
        pytester.runpytest("--voxeval-report=gate.html")
        text = words((pytester.path / "gate.html").read_text(encoding="utf-8"))
        assert "The gate failed" in text
        assert expected in text
    (pytester.path / "mine.html").write_text("mine")
    assert pytester.runpytest("--voxeval-report=mine.html").ret == pytest.ExitCode.USAGE_ERROR


def test_a_run_without_a_report_loads_no_plot():
    code = "import sys, voxeval.workflows.evaluate, voxeval.report.html.pages; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert not {"matplotlib", "voxeval.scoring.projection"} & set(loaded)


@pytest.mark.parametrize(
    ("module", "library"),
    [
        ("workflows.evaluate", "sklearn"),
        ("leakage.matching.confirming", "pandas"),
        ("features.mfcc", "scipy"),
    ],
)
@pytest.mark.slow
def test_what_starts_first_or_in_a_worker_loads_no_library_that_it_can_do_without(module, library):
    code = f"import sys, voxeval.{module}; sys.exit({library!r} in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0


def test_checking_a_file_name_loads_nothing_heavy():
    code = "import sys, voxeval.gate.summary; print({'jinja2', 'matplotlib', 'numpy'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "set()"


def test_a_validation_is_headed_as_one(written):
    text = words(written(voxeval.validate(predictions().assign(label=""))))
    assert "The validation found 1 error" in text
    assert "audit" not in text


def test_the_maps_are_made_once_for_all_views(written, evaluation, monkeypatch):
    page = written(evaluation)
    monkeypatch.setattr("sklearn.manifold.TSNE.fit_transform", None)
    monkeypatch.setattr("sklearn.svm.SVC.fit", None)
    assert written(evaluation) == page
    assert voxeval.plots.tsne_map(evaluation).axes


def test_a_file_name_that_looks_like_a_segment_is_played(written, voices, tmp_path):
    (tmp_path / "a (1 s to 2 s)").write_bytes((voices / "ah/voice01_1.wav").read_bytes())
    rows = predictions(1)[:30]
    rows.loc[0, ["path", "prediction"]] = [str(tmp_path / "a (1 s to 2 s)"), "sad"]
    assert written(voxeval.score(rows), audio=True).count("data:audio/mpeg") == 1


@pytest.mark.parametrize("order", [1, -1])
def test_a_comparisons_headline_is_told_from_the_better_side(order):
    result = voxeval.compare(*[predictions(0.95), predictions(0.5)][::order])
    assert re.search(
        r"Its accuracy is 0\.9\d+ against 0\.\d+: higher by 0\.\d+ \[0\.\d+, 0", notebook_html(result)
    )
    trials = [detections(recall, share=0.25) for recall in (0.99, 0.3)][::order]
    result = voxeval.compare(*trials, task="detection", positive="wake")
    assert re.search(r"equal error rate is .*: lower by 0\.\d+ \[0\.\d+, 0", notebook_html(result))


def test_a_metrics_audit_has_a_row_for_each_check(written):
    audit = audit_metric(lambda y_true, y_pred: 0.5, as_metric="f1")
    text = words(written(audit))
    assert audit.untested
    for name, reason in audit.untested.items():
        assert f"not tested {name} {reason}" in text
    assert text.count("many-rows") == 1


def test_a_slices_size_has_its_unit(written):
    assert words(written(voxeval.score(predictions()))).count("30 clips") == 12


def test_a_phone_names_the_cues_columns_as_the_caption_does(written, voices):
    result = voxeval.evaluate(voices, pattern=PATTERN, models="knn", features="mfcc", folds=2)
    cue = next(iter(result.shortcuts.cues.values()))
    cues = {"level": cue._replace(against=cue.score, n_against=20)}
    page = written(replace(result, shortcuts=replace(result.shortcuts, cues=cues)))
    table = page.partition('id="shortcuts"')[2].partition("</table>")[0]
    names = set(re.findall(r'data-name="(.*?)"', table))
    assert "model where cue misleads" in names
    assert names <= set(re.findall(r">([^<]+)</th>", table.lower()))
