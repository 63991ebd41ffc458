"""The selector never leaves a wrong idea of what is showing, however many levels it has."""

import re

import pytest
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect

from tests.browser.reader_site import CHECKPOINTS, explanation

FETCHED = "performance.getEntriesByType('resource').filter(entry => /studies.*(html|json)$/.test(entry.name)).length"


def pick(page, words):
    page.get_by_role("button", name="Model:").click()
    page.keyboard.type(words)
    page.keyboard.press("Enter")


def test_what_cannot_follow_the_selector_says_so(read):
    page = read(f"studies/crowd/?model={CHECKPOINTS[7]}#figure-2")
    note = page.locator("#figure-2 .sp-fallback")
    expect(note).to_contain_text(re.compile("does not follow the selector.*0007"))
    expect(page.locator("#figure-1 .sp-showing:visible")).to_contain_text("0007")
    expect(note).to_be_in_viewport()
    expect(page.locator(".sp-headlines")).to_contain_text("do not follow the selector")
    pick(page, "pooled")
    expect(page.locator(".sp-fallback")).to_have_count(0)


def test_a_numbers_link_does_not_outlive_the_choice_and_back_restores_both(read):
    page = read("studies/words/?model=A")
    number = page.locator("#figure-1 .sp-number:visible").first
    first = number.inner_text()
    number.click()
    page.get_by_role("link", name="Link to this number").click()
    expect(page).to_have_url(re.compile(r"model=A#n-"))
    page.get_by_role("combobox", name="Model").select_option("B")
    expect(page).to_have_url(re.compile(r"model=B$"))
    expect(explanation(page)).to_have_count(0)
    number.click()
    expect(explanation(page)).to_contain_text("model B")
    page.go_back()
    expect(explanation(page)).to_contain_text("model A")
    expect(explanation(page).locator(".sp-trace-value")).to_contain_text(first)
    page.go_forward()
    expect(explanation(page)).to_have_count(0)


def test_one_of_300_long_names_is_found_by_keyboard_and_shown_whole(read):
    page = read("studies/crowd/", width=390)
    assert page.evaluate(FETCHED) == 0
    button = page.get_by_role("button", name="Model:")
    button.press("Enter")
    page.keyboard.type("TUNED 027")
    expect(page.get_by_role("option")).to_have_text([CHECKPOINTS[27], *CHECKPOINTS[270:280]])
    found = Axe().run(page, context=".sp-selector").response["violations"]
    assert [(fault["id"], fault["nodes"][0]["html"]) for fault in found] == []
    page.keyboard.press("ArrowDown")
    page.keyboard.press("Enter")
    expect(button).to_have_text(CHECKPOINTS[270])
    expect(button).to_be_focused()
    assert button.evaluate("b => b.scrollWidth <= b.clientWidth && b.scrollHeight <= b.clientHeight")
    assert page.evaluate("document.documentElement.scrollWidth") <= 390
    for name in ("figure-1", "table-1"):
        expect(page.locator(f"#{name} .sp-number:visible")).to_have_text(re.compile(r"^−[01]\.\d\d$"))
    expect(page.locator("#table-1 .sp-sort").first).to_be_attached()


def test_a_shared_link_reaches_a_number_that_is_fetched(read):
    page = read(f"studies/crowd/?model={CHECKPOINTS[7]}")
    expect(page.locator("#figure-1 .sp-showing:visible")).to_contain_text("0007")
    page = read(page.locator("#figure-1 .sp-number:visible").evaluate("a => 'studies/crowd/' + a.search + a.hash"))
    expect(page.locator("#figure-1 .sp-number[aria-expanded]")).to_be_in_viewport()
    expect(explanation(page)).to_contain_text("0007")


def test_a_level_that_cannot_be_fetched_is_not_passed_off_as_shown(read):
    page = read("studies/crowd/")
    page.route("**/*.html", lambda route: route.fulfill(body="Sign in to use this network."))
    pick(page, "0007")
    expect(page.locator("#figure-1 .sp-fallback")).to_contain_text("could not be loaded")
    page.unroute_all()
    page.get_by_role("button", name="Next model").click()
    expect(page.locator("#figure-1 .sp-showing:visible")).to_contain_text("0008")


def test_a_caution_names_a_few_levels_and_counts_the_rest(read):
    caution = read("studies/crowd/").locator(".sp-caveats-warn").first
    expect(caution).to_contain_text(re.compile("0004 and 197 others, and lower for .*0006 and 97 others"))


@pytest.mark.chromium_only
def test_without_scripts_every_level_is_one_link_away(read):
    page = read("studies/crowd/", script=False)
    expect(page.locator("#figure-1 circle:visible")).to_have_count(1)
    page.get_by_role("link", name="See every level of this table").click()
    assert page.title().startswith("[Draft] A crowd")
    expect(page.locator("tbody tr:visible")).to_have_count(301)
