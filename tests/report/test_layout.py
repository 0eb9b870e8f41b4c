"""Every kind of page, with awkward labels, on a phone, on a desktop, in the dark and on paper.

Firefox and WebKit are tried where their WebDriver programs are on PATH.
"""

import html
import itertools
import json
import os
import shutil
import signal
import socket
import subprocess
import time
import urllib.request
from contextlib import contextmanager, suppress
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from teams import detections, predictions

import voxeval
from voxeval.audio.synthetic import PATTERN
from voxeval.audit.code import audit_code
from voxeval.audit.metric import audit_metric
from voxeval.audit.scores import audit_scores
from voxeval.gate.verdicts import Verdict
from voxeval.report.html.gate import gate_page
from voxeval.report.html.pages import fragment, page

pytestmark = pytest.mark.slow

LAYOUT, CONTRAST, PAPER = (
    (Path(__file__).parent / f"{name}.js").read_text() for name in ("layout", "contrast", "paper")
)
LONG = "Unbroken" * 12
SIRENS = [f"Emergency vehicle siren ({kind})" for kind in ("police", "ambulance", "fire engine")]
CHINESE = ["警车警笛", "救护车警笛", "消防车警笛", "狗叫声", "婴儿哭声", "下雨的声音"]
# The programs that each needs, the command that starts its driver, and the browser's options.
DRIVERS = {
    "firefox": (["geckodriver"], ["geckodriver"], {"moz:firefoxOptions": {"args": ["-headless"]}}),
    "webkit": (["WebKitWebDriver", "xvfb-run"], ["xvfb-run", "-a", "WebKitWebDriver"], {}),
}
OTHER_BROWSERS = [name for name, (needed, *_) in DRIVERS.items() if all(map(shutil.which, needed))]


def classes(names, size=240):
    """Speakers of very different sizes, one of them with a long name."""
    rng, codes = np.random.default_rng(0), np.arange(size) % len(names)
    scores = rng.dirichlet(np.ones(len(names)), size) * 0.8 + 0.2 * np.eye(len(names))[codes]
    speakers = np.array([LONG, *(f"s{each}" for each in range(11))])[(12 * rng.random(size) ** 3).astype(int)]
    return pd.DataFrame(scores, columns=[f"score_{name}" for name in names]).assign(
        label=np.array(names)[codes],
        prediction=np.array(names)[scores.argmax(1)],
        speaker=speakers,
        device=rng.choice([LONG, "phone"], size),
        path=[f"{LONG}/{row}.wav" for row in range(size)],
    )


@pytest.fixture(scope="module")
def pages(tmp_path_factory, voices, evaluation, leakage):
    folder, rng = tmp_path_factory.mktemp("pages"), np.random.default_rng(0)
    for name, accuracy in ((LONG, 0.9), ("old", 0.6)):
        predictions(accuracy).to_csv(folder / f"{name}.csv", index=False)
    (folder / "train.py").write_text(
        "from sklearn.preprocessing import StandardScaler\nfrom sklearn.model_selection import train_test_split\n"
        f"{LONG} = StandardScaler().fit_transform(X)\na, b, c, d = train_test_split({LONG}, y)\n"
    )
    shutil.copy(folder / "train.py", folder / f"{LONG}.py")
    clips, ratings = classes(SIRENS)[["path", "speaker"]], rng.uniform(1, 5, 240)
    tags = clips.assign(label=rng.choice([f"{LONG},dog", "dog", "rain"], 240))
    stress = voxeval.stress(voices, "knn", pattern=PATTERN, conditions=["white-noise(snr=0)", "gain"])
    results = {
        "sirens": voxeval.score(classes(SIRENS), slices="device", metrics=["f1_macro", "roc_auc"]),
        "chinese": voxeval.score(classes(CHINESE)),
        "long": voxeval.score(classes([LONG, *SIRENS, *CHINESE, "x", "y"])),
        "fifty": voxeval.score(classes([f"class number {code}" for code in range(50)], 600)),
        "sixty": voxeval.score(classes([f"{SIRENS[0]} {code}" for code in range(60)], 600)),
        "detection": voxeval.score(
            detections(share=0.25).replace("other", LONG), task="detection", positive="wake"
        ),
        "tagging": voxeval.score(
            tags.assign(**{f"score_{tag}": rng.random(240) for tag in (LONG, "dog", "rain")}), task="tagging"
        ),
        "rating": voxeval.score(clips.assign(label=ratings, prediction=ratings + rng.normal(size=240))),
        "features": evaluation,
        "voices": voxeval.evaluate(
            voices,
            pattern=PATTERN,
            models=["knn", "random-forest"],
            folds=2,
            features="mfcc",
            importance=True,
        ),
        "leakage": leakage,
        "cost": voxeval.check_leakage(predictions(speakers=range(2)), predictions(speakers=range(6))),
        "comparison": voxeval.compare(folder / f"{LONG}.csv", folder / "old.csv"),
        "stress": stress,
        "fits": audit_scores({"recall": "0.70", "precision": "0.8", "f1": "0.7"}, positives=20, negatives=20),
        "claims": audit_scores({"accuracy": "0.95", "recall": "0.686"}, matrix="455,32;19,70"),
        "metric": audit_metric(lambda y_true, y_pred: 0.5, as_metric="f1"),
        "code": audit_code(folder / "train.py"),
        "project": audit_code(folder),
        "corpus": voxeval.check(voices, pattern=PATTERN, audio_match=False),
    }
    verdicts = {
        "stress": Verdict("no drop is shown", attached=lambda: {"stress": stress.to_dict()}),
        "leakage": Verdict("the split leaks", leakage.findings),
        f"min-{LONG}": Verdict.failing(
            "limit-missed", f"the recall of {LONG} is 0.5", [], "Train for longer."
        ),
    }
    told = [{"gate": "sirens", "rule": rule, **each.to_dict()} for rule, each in verdicts.items()]
    texts = {
        name: page(result, audio=name in ("leakage", "stress", "sirens")) for name, result in results.items()
    }
    texts["gate"] = gate_page(told, "failed", "Rules: 2 failed, 1 passed.")
    for name in ("voices", "comparison", "fits", "stress"):
        texts[f"{name}-notebook"] = f'<!doctype html><meta charset="utf-8">{fragment(results[name])}'
    for name, text in texts.items():
        (folder / f"{name}.html").write_text(text, encoding="utf-8")
    return {name: folder / f"{name}.html" for name in texts}


def faults_in(browser, pages, check, *, width=1280, **media):
    tab, faults = browser.new_page(viewport={"width": width, "height": 800}, offline=True), {}
    tab.emulate_media(**media)
    for name, file in pages.items():
        tab.goto(file.as_uri())
        tab.evaluate("document.querySelectorAll('details').forEach(each => each.open = true)")
        tab.evaluate("new Promise(done => requestAnimationFrame(() => requestAnimationFrame(done)))")
        faults[name] = tab.evaluate(f"({check})(window)")
    tab.close()
    return {name: found for name, found in faults.items() if found}


@pytest.mark.parametrize("width", [390, 1280])
def test_every_page_fits(browser, pages, width):
    assert faults_in(browser, pages, LAYOUT, width=width) == {}


@pytest.mark.parametrize("scheme", ["light", "dark"])
def test_every_page_keeps_its_contrast(browser, pages, scheme):
    assert faults_in(browser, pages, CONTRAST, color_scheme=scheme) == {}


def test_paper_holds_all_that_the_screen_hides(browser, pages):
    hidden = """(_, all = selector => [...document.querySelectorAll(selector)]) => [
        ...all('.panel, .map, div[data-model], figcaption span').filter(each => !each.offsetHeight),
        ...all('table').filter(each => each.getBoundingClientRect().right > innerWidth + 1),
        ...all('.scroll').filter(each => each.scrollHeight > each.clientHeight + 1),
    ].map(each => each.textContent.trim().slice(0, 30))"""
    assert faults_in(browser, pages, hidden, width=700, media="print") == {}  # A4, less its margins


def test_paper_has_whole_words_readable_type_and_a_row_for_each_class(browser, pages):
    assert faults_in(browser, pages, PAPER, width=700, media="print") == {}


def test_paper_has_every_count_of_a_large_matrix_once(browser, pages):
    tab = browser.new_page(offline=True)
    tab.emulate_media(media="print")
    tab.goto(pages["fifty"].as_uri())
    counts = tab.locator(".matrix:visible tbody td").all_text_contents()
    tab.close()
    assert (len(counts), sum(map(int, counts))) == (50 * 50, 600)


@contextmanager
def webdriver(name):
    """Start a browser's driver on this machine, and yield a function that sends its session a command."""
    _, command, options = DRIVERS[name]
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    opener = urllib.request.build_opener(urllib.request.ProxyHandler({}))

    def send(path, body=None, method="POST"):
        data = json.dumps(body).encode() if method == "POST" else None
        headers = {"Content-Type": "application/json"}
        request = urllib.request.Request(f"http://127.0.0.1:{port}{path}", data, headers, method=method)
        with opener.open(request, timeout=90) as reply:
            return json.load(reply)["value"]

    driver = subprocess.Popen([*command, f"--port={port}"], start_new_session=True)
    try:
        for _ in range(100):
            with suppress(OSError):
                send("/status", method="GET")
                break
            time.sleep(0.2)
        session = "/session/" + send("/session", {"capabilities": {"alwaysMatch": options}})["sessionId"]
        try:
            yield lambda path, **body: send(session + path, body)
        finally:
            send(session, method="DELETE")
    finally:
        os.killpg(driver.pid, signal.SIGTERM)
        driver.wait()


if OTHER_BROWSERS:

    @pytest.mark.parametrize("name", OTHER_BROWSERS)
    def test_every_page_fits_in_other_browsers(pages, tmp_path, name):
        """A window cannot be as narrow as a phone, so each page stands in a frame."""
        script = f"""const done = arguments[0], view = frames[0];
            view.document.querySelectorAll('details').forEach(each => each.open = true);
            requestAnimationFrame(() => requestAnimationFrame(() => done(({LAYOUT})(view))));"""
        faults = {}
        with webdriver(name) as send:
            for (title, file), width in itertools.product(pages.items(), (390, 1280)):
                framed, text = (
                    tmp_path / f"{title}-{width}.html",
                    html.escape(file.read_text(encoding="utf-8")),
                )
                frame = f'<iframe width="{width}" height="800" srcdoc="{text}"></iframe>'
                framed.write_text(f'<!doctype html><meta charset="utf-8">{frame}', encoding="utf-8")
                send("/url", url=framed.as_uri())
                faults[title, width] = send("/execute/async", script=script, args=[])
        assert {where: found for where, found in faults.items() if found} == {}
