"""What a narrow screen cannot hold."""

import pytest
from playwright.sync_api import expect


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
