"""Build the manual's site, and use it in a browser, from a server and from disk."""

import re
import shutil
import subprocess
import sys
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from threading import Thread

import pytest

pytestmark = pytest.mark.slow

ROOT = Path(__file__).parents[2]
QUIET = ["--disable-background-networking", "--disable-component-update", "--disable-sync", "--no-pings"]
CUT_OFF = """() => [document.documentElement, ...document.querySelectorAll("table, .md-typeset__scrollwrap")]
    .filter(each => each.scrollWidth > each.clientWidth + 1 || each.getBoundingClientRect().right > 390)
    .map(each => each.innerText.slice(0, 60))"""


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    """Broken links are left to the strict build in .ci/run."""
    pytest.importorskip("material")
    folder = tmp_path_factory.mktemp("site")
    subprocess.run(
        [sys.executable, "-m", "mkdocs", "build", "--no-strict", "-d", folder], cwd=ROOT, check=True
    )
    return folder


@pytest.fixture(scope="module")
def from_disk(site):
    return site.as_uri()


@pytest.fixture(scope="module")
def served(site):
    with ThreadingHTTPServer(("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=site)) as server:
        Thread(target=server.serve_forever, daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}"
        server.shutdown()


@pytest.fixture(scope="module")
def browser():
    if (chromium := shutil.which("chromium")) is None:
        pytest.skip("needs chromium on PATH")
    with pytest.importorskip("playwright.sync_api").sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium, args=QUIET)


@pytest.fixture
def page(browser):
    """A page that may have no error in a script, and ask no other host for anything. Such a request is not sent."""
    faults = []

    def refuse(route):
        faults.append(route.request.url)
        route.abort()

    with browser.new_context() as context:
        context.route(re.compile(r"^https?://(?!127\.0\.0\.1:)"), refuse)
        page = context.new_page()
        page.on("pageerror", lambda error: faults.append(str(error)))
        yield page
    assert faults == []


@pytest.mark.parametrize("opened", ["served", "from_disk"])
@pytest.mark.parametrize(
    ("query", "target"),
    [
        ("metrics.f1", "api/metrics.html#voxeval.metrics.f1"),
        ("--group", "reference/commands.html#-group-colcol"),
        ("--where", "reference/commands.html#-where-filter"),
        ("min_unchanged", "reference/gate-keys.html#stress-tests"),
        ("shared-speaker", "reference/findings.html#leaks"),
    ],
)
def test_the_search_finds(page, request, opened, query, target):
    address = request.getfixturevalue(opened)
    page.goto(f"{address}/api/stats.html")
    page.locator(".md-search__input").click()
    page.locator(".md-search-result__meta").filter(has_text="Type to start").wait_for()
    page.keyboard.insert_text(query)
    page.keyboard.press("End")
    shown = page.locator(".md-search-result__item:nth-child(-n+3) > a")
    shown.first.wait_for(timeout=10_000)
    links = [re.sub(r"\?[^#]*", "", link) for link in shown.evaluate_all("links => links.map(a => a.href)")]
    assert f"{address}/{target}" in links


def test_no_page_or_table_is_cut_off_on_a_phone(page, site):
    page.set_viewport_size({"width": 390, "height": 844})
    cut_off = {}
    for file in sorted(set(site.rglob("*.html")) - {site / "404.html"}):
        page.goto(file.as_uri())
        if found := page.evaluate(CUT_OFF):
            cut_off[str(file.relative_to(site))] = found
    assert cut_off == {}


@pytest.mark.parametrize(("preferred", "scheme"), [("light", "default"), ("dark", "slate")])
def test_the_site_follows_the_readers_dark_mode(page, from_disk, preferred, scheme):
    page.emulate_media(color_scheme=preferred)
    page.goto(f"{from_disk}/index.html")
    assert page.locator("body").get_attribute("data-md-color-scheme") == scheme


def test_names_that_share_a_description_are_shown_together(page, from_disk):
    page.goto(f"{from_disk}/api/metrics.html")
    entries = page.locator("li", has_text="The costs of a miss and of a false alarm").all_inner_texts()
    assert entries
    assert all(entry.split()[:2] == ["c_miss,", "c_fa"] for entry in entries)
