"""A pop-over explains the number that was selected."""

import re

import pytest
from playwright.sync_api import expect

from tests.browser.exhibit_site import centre, drawn
from tests.browser.reader_site import EXAMPLES, explanation

# Hidden numbers too, since the selector, the Table button or a mark brings up each of them.
OPEN_EACH = """async () => {
    const seen = new Map();
    for (const link of document.querySelectorAll("article a.sp-number")) {
        const key = [link.hash, link.dataset.part, link.textContent].join();
        if (seen.has(key)) continue;
        const opened = new Promise(done => document.addEventListener("studypress:added", done, {once: true}));
        link.click();
        await Promise.race([opened, new Promise(done => setTimeout(done, 5000))]);
        const said = name => document.querySelector(`.sp-trace .sp-trace-${name}`)?.textContent ?? "";
        seen.set(key, [link.textContent, said("value"), said("computed"), link.dataset.part ?? "", said("title")]);
        document.querySelector(".sp-trace-close")?.click();
    }
    return [...seen.values()];
}"""
SIZES = {"k": 1e3, "M": 1e6, "B": 1e9, "": 1}


def size_and_step(text):
    digits, decimals, suffix = re.search(r"(\d[\d,]*)\.?(\d*)([kMB]\b)?", text).groups("")
    return float(f"{digits.replace(',', '')}.{decimals}") * SIZES[suffix], 10 ** -len(decimals) * SIZES[suffix]


@pytest.mark.parametrize("slug", [*EXAMPLES, "paper"])
def test_every_number_opens_with_itself(read, slug):
    page = read(f"studies/{slug}/")
    page.add_style_tag(content=".sp-trace { display: none }")  # Laying out hundreds of them is most of the time.
    opened = page.evaluate(OPEN_EACH)
    assert opened
    for text, value, computed, part, title in opened:
        assert value.startswith(text) and title and part in ("", title), (text, value, title)
        if computed:
            (shown, step), (exact, own_step) = size_and_step(text), size_and_step(computed)
            assert abs(shown - exact) <= 0.5001 * (step + own_step), (text, computed)


def test_a_share_opens_as_a_share_of_its_parts(read):
    page = read("studies/example-paired-comparison/")
    share = page.locator(".sp-layout-stacked .sp-under .sp-number:visible").first
    share.click()
    expect(explanation(page).locator(".sp-trace-title")).to_have_text("Reading, as a share of the total")
    reading, writing = (size_and_step(text)[0] for text in explanation(page).locator(".sp-number").all_inner_texts())
    assert size_and_step(share.inner_text())[0] == pytest.approx(100 * reading / (reading + writing), abs=2)


def test_a_ratio_from_a_query_shows_the_query_and_its_two_numbers(read):
    page = read("studies/example-cost-per-success/")
    ratio = page.locator(".sp-finding p .sp-number", has_text="×").first
    ratio.click()
    expect(explanation(page)).to_contain_text("keep.estimate / search.estimate")
    expect(explanation(page)).not_to_contain_text("As given")
    inputs = explanation(page).locator("p:has(.sp-number)")
    expect(inputs).to_contain_text(["Search the transcript, task Triage", "Keep everything, task Triage"])
    search, keep = (size_and_step(text)[0] for text in inputs.all_inner_texts())
    assert f"{keep / search:.1f}×" == ratio.inner_text()


def test_a_count_says_what_it_counts(read):
    page = read("studies/example-replay/")
    page.locator(".sp-headline .sp-number").first.click()
    expect(explanation(page).locator(".sp-trace-title")).to_contain_text("Number of rows")
    expect(explanation(page).locator(".sp-trace-value")).to_contain_text(re.compile(r"^\d+\s*sessions"))


def test_one_side_of_a_change_opens_under_its_own_name_and_has_its_own_link(read):
    page = read("studies/words/")
    side = page.locator(".sp-finding .sp-number[data-part]")
    side.click()
    link = page.get_by_role("link", name="Link to this number").evaluate("a => a.hash")
    page = read(f"studies/words/{link}")
    expect(explanation(page).locator(".sp-trace-title").first).to_have_text("Score: the mean for full")
    expect(explanation(page).locator(".sp-trace-value")).to_have_text("5.75 points")


def test_on_a_line_chart_it_opens_at_the_point_and_gives_the_focus_back(read):
    page = read("studies/example-replay/")
    figure = drawn(page, page.locator(".sp-layout-line").first.get_attribute("id"))
    x, y = centre(figure.locator(".point").last)
    page.mouse.move(x, y)
    expect(page.locator(".hovertext")).to_be_visible()
    page.mouse.click(x, y)
    expect(explanation(page)).to_be_focused()
    box = explanation(page).bounding_box()
    assert box["x"] < x < box["x"] + box["width"] and min(abs(box["y"] - y), abs(box["y"] + box["height"] - y)) < 30
    page.keyboard.press("Escape")
    expect(figure).to_be_focused()


def test_on_a_phone_the_close_button_stays_in_view(read):
    page = read("studies/words/", width=320)
    page.locator(".sp-finding .sp-number").first.click()
    assert explanation(page).evaluate("sheet => (sheet.scrollTop = 9999, sheet.scrollTop)") > 50
    expect(page.get_by_role("button", name="Close")).to_be_in_viewport(ratio=1)
