"""The page as a person uses it, in headless Chromium with no network."""

import numpy as np
import pytest
from teams import detections

import voxeval
from voxeval.audio.synthetic import PATTERN
from voxeval.audit.code import CodeAudit
from voxeval.findings import Finding, Place
from voxeval.report.html import write_report


@pytest.fixture
def visit(browser, tmp_path):
    """Open a result's report. The page may log no error, and ask for nothing but itself."""
    problems = []

    def open_report(result, *, width=1200, audio=False, scripts=True):
        file = tmp_path / "report.html"
        write_report(result, file, audio=audio)
        page = browser.new_page(
            viewport={"width": width, "height": 800}, offline=True, java_script_enabled=scripts
        )
        page.on("pageerror", problems.append)
        page.on("console", lambda message: message.type == "error" and problems.append(message.text))
        page.on(
            "request", lambda sent: sent.url.startswith((file.as_uri(), "data:")) or problems.append(sent.url)
        )
        page.goto(file.as_uri())
        return page

    yield open_report
    for context in browser.contexts:
        context.close()
    assert problems == []


def panel(page):
    return " ".join(page.locator(".panel:visible").inner_text().split())


def test_clicking_a_class_shows_its_counts_and_arithmetic(visit, worked):
    page = visit(worked)
    for shown in ("TP 70", "FP 32", "TN 455", "FN 19", "70 / (70 + 19) = 0.787", "70 / (70 + 32) = 0.686"):
        assert shown in panel(page)
    page.get_by_role("radio", name="no").click()
    for shown in ("TP 455", "FP 19", "455 / (455 + 32) = 0.934", "(455 + 70) / 576 = 0.911"):
        assert shown in panel(page)
    assert page.locator(".in-row .in-column").inner_text() == "455"
    page.get_by_role("rowheader", name="yes").click()
    assert "TP 70" in panel(page)


def test_the_keyboard_alone_changes_the_model_and_the_class(visit, evaluation, awkward_labels):
    page = visit(evaluation)
    for name in ("model", "class"):
        for _ in range(30):
            page.keyboard.press("Tab")
            if page.evaluate("document.activeElement.name") == name:
                break
        page.keyboard.press("ArrowRight")
    label, card = sorted(awkward_labels)[1], evaluation.models[evaluation.leaderboard[1].model]
    assert f"TP {card.breakdown.confusion.cell(true=label, predicted=label)} {label}, and found" in panel(
        page
    )
    assert page.locator(".matrix:visible td:not(.corner)").all_inner_texts() == list(
        map(str, card.breakdown.confusion.ravel())
    )
    page.get_by_role("link", name="ROC").click()
    assert page.locator("#curves figcaption:visible").first.inner_text().startswith(f"{label}: area")
    assert page.locator(".chosen:visible").count() == 2
    assert page.locator("label:has([name=class]:checked)").all_inner_texts() == [label, label]


def test_the_map_turns_to_speakers_and_picks_one_out(visit, evaluation, awkward_labels):
    page = visit(evaluation)
    page.get_by_role("heading", name="Map of the features").click()
    assert page.locator(".legend:visible label").all_inner_texts() == ["all", *sorted(awkward_labels)]
    page.get_by_role("radio", name="speaker").click()
    page.get_by_role("radio", name="<i>2").click()
    assert page.locator(".map:visible .dots path:not(.faint)").text_content() == "<i>2"


def test_fifty_classes_fit_a_phone_and_are_chosen_from_a_list(visit, scored):
    page = visit(scored(50), width=360)
    page.get_by_role("combobox", name="Positive class").select_option(label="class 037")
    assert "class 037, and found" in panel(page)
    assert page.evaluate("document.documentElement.scrollWidth") == 360


def test_every_section_fits_a_phone(visit, evaluation):
    assert visit(evaluation, width=360).evaluate("document.documentElement.scrollWidth") == 360


def test_without_scripts_every_class_is_in_sight(visit, worked):
    assert visit(worked, scripts=False).locator(".panel:visible").count() == 2


def test_the_players_play(visit, leakage):
    player = visit(leakage, audio=True).locator("audio").first
    player.press("Space")
    assert player.evaluate("async audio => { await audio.play(); return audio.duration }") > 0.1


def test_one_player_sounds_at_a_time(visit, leakage):
    page = visit(leakage, audio=True)
    page.get_by_role("heading", level=1).click()
    play_all = """async players => {
        for (const player of players) { player.loop = true; await player.play() }
        return players.map(player => player.paused)
    }"""
    assert page.locator("audio").evaluate_all(play_all) == [True, False]


def test_a_dark_screen_gets_a_dark_page_and_paper_a_white_one(visit, worked):
    page = visit(worked)
    for media, paper in (("screen", "rgb(18, 23, 29)"), ("print", "rgb(255, 255, 255)")):
        page.emulate_media(media=media, color_scheme="dark")
        assert page.evaluate("getComputedStyle(document.body).backgroundColor") == paper


def test_printing_opens_what_is_folded_and_then_folds_it_again(visit, worked):
    page = visit(worked)
    for event, n_open in (("beforeprint", page.locator("details").count()), ("afterprint", 0)):
        page.evaluate("name => dispatchEvent(new Event(name))", event)
        assert page.locator("details[open]").count() == n_open


def test_the_slider_moves_the_four_counts(visit):
    rows = detections(share=0.25).drop(columns="prediction")
    page = visit(voxeval.score(rows))
    page.get_by_role("slider").press("Home")
    counts = [page.locator(f'[data-count="{name}"]').inner_text() for name in ("tp", "fn", "fp", "tn")]
    assert counts == ["350", "0", "1,050", "0"]


def slider_state(page):
    counts = [int(text.replace(",", "")) for text in page.locator("[data-count]").all_inner_texts()]
    return page.locator("output").inner_text(), counts


@pytest.mark.parametrize("source", ["number", "outside the scores", "these rows", "other rows", "the model"])
def test_the_slider_opens_at_the_scored_threshold_and_comes_back_to_it(visit, source):
    own = detections(share=0.25)
    rows = own if source == "the model" else own.drop(columns="prediction")
    given = {"number": 0.123456, "outside the scores": 50, "other rows": detections(share=0.25, seed=1)}
    options = {"threshold": given[source]} if source in given else {}
    result = voxeval.score(rows, task="detection", positive="wake", **options)
    page, matrix = visit(result), result.best.breakdown.confusion
    threshold, counts = opened = slider_state(page)
    assert counts == [matrix.cell(true=a, predicted=b) for a in ("wake", "other") for b in ("wake", "other")]
    assert threshold == "0" if source == "the model" else f"of {threshold} or more" in result.read_as[0]
    page.get_by_role("slider").press("ArrowLeft")
    lower, counts = slider_state(page)
    assert float(lower) < float(threshold)
    assert counts[0] + counts[2] == (rows.score_wake >= float(lower)).sum()
    page.get_by_role("slider").press("ArrowRight")
    assert slider_state(page) == opened


def test_decisions_that_follow_no_threshold_open_as_they_were_scored(visit):
    rows = detections(share=0.25)
    page = visit(voxeval.score(rows.assign(prediction=rows.label), task="detection", positive="wake"))
    assert slider_state(page) == ("as scored", [350, 0, 0, 1050])


def test_the_slider_shows_the_rates_and_moves_its_mark_along_the_curve(visit):
    page = visit(voxeval.score(detections(share=0.25).drop(columns="prediction")))
    slider, places = page.get_by_role("slider"), []
    for key in ("ArrowLeft", "Home", "PageUp", "End"):
        slider.press(key)
        _, (tp, fn, fp, tn) = slider_state(page)
        rates = [float(text.rstrip("%")) for text in page.locator("[data-rate]").all_inner_texts()]
        assert rates == pytest.approx([100 * fn / (tp + fn), 100 * fp / (fp + tn)], abs=0.051)
        assert "missed" in slider.get_attribute("aria-valuetext")
        on_curve = """mark => {
            const { e: x, f: y } = mark.transform.baseVal[0].matrix;
            return [x, mark.previousElementSibling.isPointInStroke(new DOMPoint(x, y))];
        }"""
        x, is_on_curve = page.locator(".operating").evaluate(on_curve)
        assert is_on_curve
        places.append(x)
    assert places[1] > places[2] > places[0] > places[3]


@pytest.mark.parametrize("width", [390, 1200])
def test_arrow_keys_in_the_model_bar_leave_the_page_where_it_is(visit, evaluation, width):
    page = visit(evaluation, width=width)
    page.locator("[name=model]:checked").focus()
    page.get_by_role("link", name="Confusion matrix").evaluate("link => link.click()")
    heading = page.locator("#classes h2")
    bar, before = page.locator(".model-bar").bounding_box(), heading.bounding_box()["y"]
    assert bar["y"] == 0
    assert before >= bar["height"]
    page.locator("[name=model]:checked").evaluate("button => button.focus({ preventScroll: true })")
    for chosen in "1010":
        scrolled, before = page.evaluate("scrollY"), heading.bounding_box()["y"]
        page.keyboard.press("ArrowRight")
        assert page.locator("[name=model]:checked").input_value() == chosen
        # Where the models' tables differ in height, the browser keeps either the offset or what is in sight.
        assert min(abs(page.evaluate("scrollY") - scrolled), abs(heading.bounding_box()["y"] - before)) < 2


def test_a_tags_worst_clips_are_chosen_and_a_hidden_player_stops(visit, voices):
    clips = voxeval.load(voices, pattern=PATTERN)
    rng = np.random.default_rng(0)
    scores = {f"score_{tag}": rng.random(len(clips)) for tag in clips.label_names}
    rows = clips.rows.assign(path=clips.files, **scores)
    page = visit(voxeval.score(rows, task="tagging"), audio=True)
    page.get_by_role("heading", level=1).click()
    player = page.locator("audio").first
    player.evaluate("async audio => { audio.loop = true; await audio.play() }")
    page.get_by_role("radio", name="oh").click()
    assert player.evaluate("audio => audio.paused")
    past = np.where(rows.label == "oh", 0.5 - rows.score_oh, rows.score_oh - 0.5)
    assert page.locator("#mistakes td.n:visible").all_inner_texts() == [
        f"{each:.3f}" for each in np.sort(past)[::-1][:5]
    ]
    assert set(page.locator(".fault:visible").all_inner_texts()) <= {"missed: oh", "false: oh"}


def test_illustrations_are_folded_and_every_link_of_the_contents_leads_to_something(visit, evaluation):
    page = visit(evaluation)
    assert page.locator("#map svg:visible, #boundaries figure:visible, #curves svg:visible").count() == 0
    for link in page.locator("nav a").all():
        link.click()
        section = page.locator(link.get_attribute("href"))
        assert section.locator("h2").inner_text().startswith(link.inner_text())
        assert section.locator(":is(table, svg, article, summary):visible").count()
    assert page.locator(".folded > details:not([open])").count() == 0


def test_an_audit_is_indexed_by_file_with_the_worst_first(visit):
    findings = tuple(
        Finding("early-fit", severity, "It saw all rows.", place=Place(f"team/project/{name}", line=3))
        for name, severity in (("a.py", "warning"), ("b.py", "error"))
    )
    page = visit(CodeAudit(tuple(f"team/project/{name}.py" for name in "abc"), findings, ()))
    assert page.locator("#files a").all_inner_texts() == ["b.py", "a.py"]
    page.get_by_role("link", name="a.py").click()
    assert page.locator(":target").inner_text().startswith("a.py")
