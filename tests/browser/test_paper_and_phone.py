"""What is printed, as read back from the PDF, and what a narrow screen cannot hold."""

import re

import pypdfium2
import pytest
from playwright.sync_api import expect

from tests.browser.reader_site import site


def printed(page):
    """Each sheet's pieces of text from top to bottom, leaving out any that fall off its side."""
    sheets = []
    for sheet in pypdfium2.PdfDocument(page.pdf(format="A4")):
        text = sheet.get_textpage()
        boxes = sorted(map(text.get_rect, range(text.count_rects())), key=lambda box: (-round(box[1] / 4), box[0]))
        sheets.append(" ".join(text.get_text_bounded(*box) for box in boxes if box[2] <= sheet.get_width()))
    return sheets


@pytest.fixture(scope="module")
def sheets(tab, publish):
    tab.goto(site(publish) + "studies/paper/")
    return printed(tab)


def test_a_tall_figure_has_its_axis_under_its_rows_on_each_sheet_and_nowhere_else(sheets):
    before, after = "\f".join(sheets).split("Figure 2")
    tall = before.partition("Figure 1")[2].split("\f")
    with_rows = [sheet for sheet in tall if re.search(r"m\d\d", sheet)]
    assert len(with_rows) > 1
    for sheet in with_rows:
        assert re.search(r"−1(\.0)? .*\+1(\.0)? .*Change in score", re.split(r"m\d\d", sheet)[-1]), sheet
    assert not re.search(r"[−+]1(\.0)?\b", after.partition("Table 1")[0])


def test_a_wide_table_and_a_wide_grid_lose_no_column(sheets):
    text = " ".join(sheets)
    table, grid = text.partition("Table 1")[2].partition("Finding")[0].split("Figure 3")
    for column in range(30):
        assert f"Measure{column}" in table and f"1.{column + 11}7" in table and f"2.{column + 11}7" in table
    assert {f"m{number:02}" for number in range(18)} <= set(re.findall(r"m\d\d", grid))


def test_a_finding_starts_on_one_sheet_and_each_sheet_gives_the_state(sheets):
    starts = [start for sheet in sheets for start in re.split(r"F ?I ?N ?D ?I ?N ?G \d", sheet)[1:]]
    assert len(starts) == 14
    assert all("Established" in start and "Its words" in start for start in starts)
    assert all("DRAFT. This is not released" in sheet for sheet in sheets)


@pytest.mark.parametrize("name", ["table-1", "figure-3"])
def test_on_a_phone_a_wide_table_says_that_it_scrolls_and_keeps_its_row_names(read, name):
    exhibit = read(f"studies/paper/#{name}", width=390).locator(f"#{name}")
    cue, frame = exhibit.locator(".sp-more:visible"), exhibit.locator(".sp-frame:visible")
    expect(cue).to_have_text("Scroll sideways for more columns →")
    frame.evaluate("frame => frame.scrollLeft = 9999")
    expect(cue).to_have_text("← Scroll sideways for more columns")
    row = frame.locator("tbody tr").first.locator("th, td")
    expect(row.first).to_be_in_viewport(ratio=0.99)
    expect(row.last).to_be_in_viewport(ratio=0.9)
    assert row.first.bounding_box()["width"] < 200


def test_a_table_that_fits_has_no_cue(read):
    page = read("studies/words/#table-1")
    expect(page.locator("#table-1 table:visible")).to_be_in_viewport()
    expect(page.locator("#table-1 .sp-more")).to_have_count(0)
