"""What a narrow screen cannot hold."""

from itertools import pairwise

import pytest
from playwright.sync_api import expect

# Where each line of each tick's text starts and ends.
TICKS = """axes => axes.map(axis => [...axis.children].filter(tick => tick.offsetHeight).map(tick => {
    const range = new Range();
    range.selectNodeContents(tick);
    return [...range.getClientRects()].map(box => [box.left, box.right]);
}))"""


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
    table = read("studies/words/#table-2").locator("#table-2")
    expect(table.locator(".sp-sort")).to_have_count(5)
    assert table.locator(".sp-frame").evaluate("frame => frame.scrollWidth == frame.clientWidth")
    expect(table.locator(".sp-more")).to_have_count(0)


def test_on_a_phone_no_tick_breaks_or_touches_the_next_and_a_folded_row_keeps_its_numbers_apart(read):
    page = read("studies/example-leaderboard/", width=360)
    axes = page.locator(".sp-chart :is(.sp-ticks, .sp-steps)").evaluate_all(TICKS)
    assert len(axes) >= 4
    for ticks in axes:
        assert len(ticks) > 2 and all(len(lines) == 1 for lines in ticks), ticks
        assert all(left[0][1] < right[0][0] for left, right in pairwise(ticks)), ticks
    interval = page.locator("#figure-1 td.sp-other small").first
    assert interval.evaluate("small => getComputedStyle(small, '::before').content").startswith('"("')
    assert page.evaluate("document.documentElement.scrollWidth") <= 360


def test_a_folded_leaderboard_cuts_nothing_off_and_pins_nothing(read):
    board = read("studies/paper/#table-2", width=390).locator("#table-2")
    expect(board.get_by_text("could be first").first).to_be_in_viewport(ratio=1)
    assert board.locator(".sp-frame").evaluate("frame => frame.scrollWidth == frame.clientWidth")
    expect(board.locator(".sp-pinned, .sp-more")).to_have_count(0)
