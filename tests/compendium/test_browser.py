"""A built book in headless Chromium, with no network. `make test-browser` sets MARKERCHECK_BOOK."""

import os
import shutil
from pathlib import Path
from urllib.parse import unquote, urlsplit

import pytest
from bs4 import BeautifulSoup

pytestmark = pytest.mark.skipif("MARKERCHECK_BOOK" not in os.environ, reason="needs a built book")

BOOK = Path(os.environ.get("MARKERCHECK_BOOK", "no book")).resolve()
PAGES = sorted(path for path in BOOK.rglob("*.html") if "_static" not in path.parts)
REPORTS = [Path(path).resolve() for path in [os.environ.get("MARKERCHECK_REPORT")] if path]
WIDTHS = {"desktop": 1280, "phone": 375}

# Whatever reaches past the window without being inside a box that scrolls.
OVERFLOWING = """() => [...document.querySelectorAll('main :is(table,img,pre,.math,p)')].filter(element => {
    let box = element;
    for (let up = element.parentElement; !up.matches('article, main'); up = up.parentElement)
        if (['auto', 'scroll'].includes(getComputedStyle(up).overflowX)) box = up;
    const edge = (element.closest('article') || element.closest('main')).getBoundingClientRect().right;
    return element.checkVisibility() && box.getBoundingClientRect().right > Math.min(edge, innerWidth) + 1;
}).map(element => element.outerHTML.slice(0, 150))"""
SCROLLING = """() => [...document.querySelectorAll('main table')]
    .filter(table => table.checkVisibility() && table.offsetWidth > table.parentElement.clientWidth + 1)
    .map(table => table.innerText.slice(0, 100))"""


@pytest.fixture(scope="module")
def browser():
    from playwright.sync_api import sync_playwright

    found = next(filter(None, map(shutil.which, ["chromium", "chromium-browser", "google-chrome"])), None)
    assert found, "Chromium is not on PATH"
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=found)


@pytest.fixture(params=WIDTHS)
def page(browser, request):
    """A tab that can reach only the book, as if served from a web host, and fails on any error."""
    context = browser.new_context(viewport={"width": WIDTHS[request.param], "height": 800}, offline=True)
    faults = []

    def serve(route):
        address = urlsplit(route.request.url)
        path = BOOK / unquote(address.path).lstrip("/")
        if address.scheme == "file":
            route.continue_()
        elif address.netloc == "localhost" and path.is_file():
            route.fulfill(path=path)
        else:
            faults.append(f"requested {route.request.url}")
            route.abort()

    context.route("**/*", serve)
    tab = context.new_page()
    tab.on("pageerror", lambda error: faults.append(str(error)))
    yield tab
    context.close()
    assert faults == []


def address(path):
    return path.as_uri() if path in REPORTS else f"http://localhost/{path.relative_to(BOOK).as_posix()}"


@pytest.mark.parametrize("path", PAGES + REPORTS, ids=lambda path: path.stem)
def test_page_fits_and_shows_its_maths_and_figures(page, path):
    page.goto(address(path))
    page.wait_for_function("[...document.querySelectorAll('main .math')].every(m => m.querySelector('svg'))")
    assert page.locator("[data-mjx-error]").count() == 0
    assert page.evaluate("[...document.images].filter(i => !i.naturalWidth || !i.alt).map(i => i.src)") == []
    assert page.evaluate(OVERFLOWING) == []
    assert page.evaluate("document.documentElement.scrollWidth <= innerWidth")
    # On a phone a wide table scrolls inside its box. On a desktop it must fit.
    assert page.viewport_size["width"] < 1000 or page.evaluate(SCROLLING) == []
    assert page.locator("details.code[open]").count() == 0


def test_the_book_has_maths_to_show():
    assert any('class="math' in path.read_text("utf-8") for path in PAGES)


def test_search_finds_a_page(page):
    page.goto(address(BOOK / "index.html"))
    page.locator("button.search-button__button:visible").last.click()
    page.keyboard.type("provenance\n")
    page.locator("#search-results a[href^='provenance.html']").first.click()
    page.wait_for_url("**/provenance.html*")


def test_search_takes_a_hyphenated_term_whole_and_puts_prose_before_code(page):
    page.goto(address(BOOK / "search.html") + "?q=c-index")
    page.get_by_text("Search finished").wait_for()
    found = page.eval_on_selector_all("#search-results li > a", "links => links.map(a => a.pathname)")
    assert "/studies/shuffle-test.html" in found[:2]
    assert found == sorted(found, key=lambda path: path == "/api.html")
    page.locator("#search-results a[href^='studies/shuffle-test.html']").first.click()
    page.locator("article .highlighted").first.wait_for()
    assert {words.lower() for words in page.locator(".highlighted").all_text_contents()} == {"c-index"}


def test_the_menu_opens_and_leads_to_a_page(page):
    page.goto(address(BOOK / "index.html"))
    if page.viewport_size["width"] == WIDTHS["phone"]:
        page.locator(".primary-toggle:visible").click()
    page.locator(".bd-links a[href='provenance.html']:visible").click()
    page.wait_for_url("**/provenance.html")


def test_no_link_within_the_book_is_broken():
    pages = {path: BeautifulSoup(path.read_bytes(), "html.parser") for path in PAGES}
    anchors = {path: {"", *(tag["id"] for tag in page.select("[id]"))} for path, page in pages.items()}
    broken = []
    for path, page in pages.items():
        for link in (urlsplit(tag["href"]) for tag in page.select("a[href]")):
            target = (path.parent / unquote(link.path)).resolve() if link.path else path
            found = unquote(link.fragment) in anchors[target] if target in anchors else target.is_file()
            if not (link.scheme or found):
                broken.append(f"{path.name}: {link.geturl()}")
    assert pages and broken == []
