from pathlib import Path
from xml.etree import ElementTree

import pytest

from tests.browser.exhibit_site import MANY, in_view, studies

# Firefox saves a blob without telling Playwright, and gives text a taller box than it draws.
pytestmark = pytest.mark.chromium_only
OUTSIDE = """() => { const page = document.documentElement.getBoundingClientRect();
    const boxes = [...document.querySelectorAll("text")].map((text) => [text, text.getBoundingClientRect()]);
    const touch = (a, b) => a.left < b.right && b.left < a.right && a.top + 2 < b.bottom && b.top + 2 < a.bottom;
    return boxes.filter(([text, box]) => box.left < 0 || box.right > page.right || box.bottom > page.bottom
        || boxes.some(([other, own]) => other !== text && touch(box, own))).map(([text]) => text.textContent); }"""


def download(page, name="figure-1"):
    with page.expect_download() as started:
        in_view(page, name).get_by_role("link", name="SVG").click()
    root = ElementTree.fromstring(Path(started.value.path()).read_bytes())
    return started.value.suggested_filename, " ".join(" ".join(root.itertext()).split())


def test_the_svg_follows_the_selector_and_names_its_study(publish, visit):
    page = visit(studies(publish) + "layouts/")
    assert not page.evaluate("performance.getEntriesByType('resource').some((each) => /figure.*svg/.test(each.name))")
    for level, file, digest in (("B", "figure-1-B.svg", "−2.00"), ("", "figure-1.svg", "−1.50")):
        page.get_by_role("combobox", name="Model").select_option(level)
        name, words = download(page)
        assert (name, f"Digests {digest}" in words) == (file, True)
        assert "Figure 1 of “Every layout”, draft. This study has not been released. http" in words


def test_it_follows_a_selector_of_many_levels(publish, visit):
    page = visit(studies(publish) + "many/?model=" + MANY[6])
    page.locator("#figure-1[data-levels]").wait_for()
    assert "digest −7.00" in download(page)[1]


def test_no_words_touch_or_leave_the_drawing(publish, visit):
    page = visit(studies(publish) + "hostile/figure-1.svg")
    for address in ("hostile/figure-1", *(f"layouts/figure-{number}" for number in range(1, 9))):
        page.goto(f"{studies(publish)}{address}.svg")
        assert (page.locator("text").count() > 8, page.evaluate(OUTSIDE)) == (True, []), address
