"""What is printed, as read back from the PDF."""

import re

import pypdfium2
import pytest

from tests.browser.reader_site import PRINTED, site

# Playwright hands Firefox its inches as if they were centimetres.
A4 = {"chromium": {"format": "A4"}, "firefox": {"width": "21in", "height": "29.7in"}}
MODELS = {f"m{number:02}" for number in range(PRINTED)}
MARGIN = 70
"""The theme's 25 mm, in points."""


def lines_of(sheet):
    """From top to bottom, without any that runs into the right margin."""
    text = sheet.get_textpage()
    lines = []
    for line in re.finditer(r"\S[^\r\n]*(?<! )", text.get_text_range()):
        left, bottom, *_ = text.get_charbox(line.start(), loose=True)
        if text.get_charbox(line.end() - 1)[2] <= sheet.get_width() - MARGIN:
            lines.append((-round(bottom), left, line[0]))
    return " ".join(line for *_, line in sorted(lines))


@pytest.fixture(scope="module")
def sheets(windows, publish):
    """With a search of the leaderboard left standing, as a reader might leave it."""
    page = windows.take(java_script_enabled=True)
    page.bring_to_front()
    page.goto(site(publish) + "studies/paper/")
    page.locator("#figure-4").get_by_role("searchbox").fill("m07")
    page.emulate_media(media="null")
    printed = pypdfium2.PdfDocument(page.pdf(**A4[windows.browser.browser_type.name]))
    assert windows.put_back() == []
    return list(map(lines_of, printed))


def parts(sheets, name):
    """What stands under an exhibit's caption, on each sheet that has that caption."""
    found = (re.search(rf"{name} (.*?)(Figure \d|Table \d|FINDING|How the statistics|$)", sheet) for sheet in sheets)
    return [part[1] for part in found if part]


def models(*texts):
    return set(re.findall(r"m\d\d", " ".join(texts)))


def test_a_tall_figure_has_its_caption_and_axis_on_each_sheet_and_nowhere_else(sheets):
    tall = parts(sheets, "Figure 1")
    rows = [re.split(r"m\d\d [−+]", part) for part in tall]
    assert len(tall) > 1 and sum(len(each) - 1 for each in rows) == PRINTED
    for *_, last in rows:
        assert re.search(r"−1\.0 .*\+1\.0 .*Change in score", last), last
    (following,) = parts(sheets, "Figure 2")
    assert "+0.010" in following and not re.search(r"[−+]1\.0\b", following)


def test_a_wide_table_and_a_wide_grid_lose_no_column(sheets):
    table = " ".join(parts(sheets, "Table 1"))
    for column in range(30):
        assert f"Measure{column}" in table and f"1.{column + 11}7" in table and f"2.{column + 11}7" in table
    assert models(*parts(sheets, "Figure 3")) == MODELS


def test_a_finding_starts_on_one_sheet(sheets):
    starts = [start for sheet in sheets for start in re.split(r"FINDING \d", sheet)[1:]]
    assert len(starts) == 14
    assert all("Established" in start and "Its words" in start for start in starts)


@pytest.mark.chromium_only  # Firefox has no margin boxes. Its own header prints the tab's title.
def test_each_sheet_gives_the_state(sheets):
    assert all("DRAFT. This is not released" in sheet for sheet in sheets)


def test_a_leaderboard_has_every_row_and_its_heads_on_each_sheet(sheets):
    board = parts(sheets, "Figure 4")
    assert len(board) > 1 and models(*board) == MODELS
    assert len(re.findall(r"\d\.\d\d to \d\.\d\d", " ".join(board))) == PRINTED
    # The side columns: a mean with the ends of its interval, the most and the least.
    assert len(re.findall(r"\d\.\d{3}", " ".join(board))) == 5 * PRINTED
    assert all("Rank range" in part and "Mean score (points)" in part for part in board)


def test_a_matrix_a_frontier_and_a_trend_each_keep_to_one_sheet_with_their_keys(sheets):
    (matrix,), (frontier,), (trend,) = (parts(sheets, f"Figure {number}") for number in (5, 6, 7))
    assert models(matrix) == MODELS and "The row beats the column" in matrix
    assert "Mean fluency (points)" in frontier and "Mean score (points)" in frontier and models(frontier)
    assert "digest" in trend and "full" in trend and trend.count("95% CI") == 2


def test_an_authors_wide_figure_is_shrunk_to_the_sheet(sheets):
    assert "Drawn" in " ".join(parts(sheets, "Figure 8"))
