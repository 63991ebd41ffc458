import pytest
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect

from tests.browser.exhibit_site import centre, drawn, studies
from tests.generator.exhibits.sample import HOSTILE

# The centre of each light shape, and of each that Plotly drew.
CENTRES = """exhibit => [".sp-marks :is(circle, rect)", ".sp-plotly .point"].map(shapes =>
    [...exhibit.querySelectorAll(shapes)].filter(shape => shape.closest(".sp-panel").offsetWidth)
        .map(shape => shape.getBoundingClientRect()).map(box => [box.x + box.width / 2, box.y + box.height / 2]))"""


@pytest.mark.parametrize("width", [1280, 390])
def test_plotly_loads_once_when_wanted_and_takes_over_in_place(publish, visit, width):
    page = visit(studies(publish) + "layouts/", width=width)
    loads = "performance.getEntriesByType('resource').filter(entry => entry.name.includes('plotly')).length"
    page.wait_for_load_state("networkidle")
    assert page.evaluate(loads) == 0
    height = page.evaluate("document.body.scrollHeight")
    for number in range(1, 8):
        light, plotted = drawn(page, f"figure-{number}").evaluate(CENTRES)
        assert len(light) == len(plotted) > 0
        assert all(any(abs(x - u) < 1.5 and abs(y - v) < 1.5 for u, v in plotted) for x, y in light), number
    assert page.evaluate(loads) == 1
    assert page.evaluate("document.body.scrollHeight") == height
    assert page.evaluate("document.documentElement.scrollWidth") <= width


def test_markers_are_solid_or_hollow_and_follow_the_theme_and_palette(publish, visit):
    page = visit(studies(publish) + "layouts/")
    solid, hollow = drawn(page, "figure-1").locator(".point").all()
    expect(hollow).to_have_css("fill", "rgb(255, 255, 255)")
    page.add_style_tag(content="[data-md-color-scheme=slate] {--sp-accent: hsl(0 100% 50%); --sp-page: #010203}")
    page.evaluate("document.body.dataset.mdColorScheme = 'slate'")
    expect(solid).to_have_css("fill", "rgb(255, 0, 0)")
    expect(hollow).to_have_css("fill", "rgb(1, 2, 3)")


def test_a_click_on_a_marker_explains_its_number(publish, visit):
    page = visit(studies(publish) + "layouts/")
    figure = drawn(page, "figure-1")
    page.mouse.move(*centre(figure.locator(".point").first))
    expect(figure.locator(".hovertext")).to_contain_text("−1.50 points")
    page.mouse.click(*centre(figure.locator(".point").first))
    expect(page.get_by_role("dialog", name="About this number")).to_contain_text("−1.50 points")


def test_the_table_takes_the_charts_place_and_the_csv_is_there(publish, visit):
    page = visit(studies(publish) + "layouts/")
    figure = drawn(page, "figure-1")
    figure.get_by_role("button", name="Table").press("Enter")
    expect(figure.get_by_role("row")).to_have_count(3)
    expect(figure.locator(".sp-chart")).to_be_hidden()
    figure.get_by_role("button", name="Chart").press("Enter")
    expect(figure.locator(".point").first).to_be_visible()
    with page.expect_download() as download:
        figure.get_by_role("link", name="CSV").click()
    assert "score,B,digest,-2" in download.value.path().read_text()


def test_without_scripts_every_figure_shows_its_drawing_and_every_level_as_a_table(publish, visit):
    page = visit(studies(publish) + "layouts/", script=False, width=390)
    expect(page.locator("#figure-1 circle:visible")).to_have_count(6)
    expect(page.locator("#figure-1 tbody tr:visible")).to_have_count(6)
    for number in range(1, 10):
        expect(page.locator(f"#figure-{number} .sp-numbers table").first).to_be_visible()
    expect(page.locator(".sp-selector:visible, .sp-switch:visible")).to_have_count(0)


def test_print_gets_the_light_drawing_of_the_chosen_level(publish, visit):
    page = visit(studies(publish) + "layouts/?model=all")
    figure = drawn(page, "figure-1")
    page.emulate_media(media="print")
    expect(figure.locator("circle:visible")).to_have_count(6)
    expect(page.locator(".sp-plotly:visible, .sp-tools:visible, .sp-selector:visible")).to_have_count(0)


def test_hostile_labels_stay_text_under_the_pointer(publish, visit):
    page = visit(studies(publish) + "hostile/?model=all*", width=390)
    figure = drawn(page, "figure-1")
    for label in HOSTILE:
        row = figure.locator(".sp-row:visible", has=page.get_by_text(label, exact=True)).first
        row.evaluate("row => row.scrollIntoView({block: 'center'})")
        page.mouse.move(*centre(row.locator("circle")))
        hover = figure.locator(".hovertext")
        # Wrapping takes out spaces.
        page.wait_for_function(
            "text => document.querySelector('.hovertext')?.textContent.replaceAll(' ', '').includes(text)",
            arg="model" + label.replace(" ", ""),
        )
        box = hover.bounding_box()
        assert 0 <= box["x"] <= 390 - box["width"]
    assert page.evaluate("[window.hacked, document.querySelector('.sp-exhibit img')]") == [None, None]
    assert page.evaluate("document.documentElement.scrollWidth") <= 390


@pytest.mark.parametrize(("width", "dark"), [(1280, False), (390, True)])
def test_no_layout_has_an_accessibility_violation(publish, visit, width, dark):
    page = visit(studies(publish) + "layouts/", width=width, dark=dark)
    drawn(page, "figure-1")
    page.locator("#figure-3").get_by_role("button", name="Table").click()
    found = Axe().run(page, context=".sp-exhibit, .sp-selector").response["violations"]
    assert [(fault["id"], fault["nodes"][0]["html"]) for fault in found] == []
