"""A right-to-left label or unit reorders no number."""

from playwright.sync_api import expect

from tests.browser.exhibit_site import centre, drawn
from tests.browser.reader_site import HEBREW, explanation

# Each number whose characters are not drawn from left to right, or that a label has changed places with.
REORDERED = r"""root => {
    const BLOCKS = "p, td, th, dd, h2, .sp-row, .sp-showing, .sp-tip, li:not(:has(p)), text";
    const wrong = [];
    let checked = 0;
    for (const block of [root, ...root.querySelectorAll("*")].filter(each => each.matches(BLOCKS))) {
        const [boxes, walker] = [[], document.createTreeWalker(block, NodeFilter.SHOW_TEXT)];
        let text = "";
        for (let node; (node = walker.nextNode()); text += node.data) {
            for (let at = 0; at < node.length; at++) {
                const range = new Range();
                range.setStart(node, at), range.setEnd(node, at + 1);
                boxes.push(range.getBoundingClientRect());
            }
        }
        const isAfter = (a, b) => !a.width || !b.width || Math.abs(a.y - b.y) > 6 || a.x < b.x;
        for (const {0: number, index} of text.matchAll(/[−+±]?\d+\.\d+/g)) {
            const letter = text.slice(0, index).search(/\p{L}\P{L}*$/u);
            const order = [...boxes.slice(letter, letter + 1), ...boxes.slice(index, index + number.length)];
            checked += order.at(-1).width > 0;
            if (!order.every((box, at) => !at || isAfter(order[at - 1], box))) wrong.push(text);
        }
    }
    return {checked, wrong};
}"""


def assert_in_order(parts):
    found = [each.evaluate(REORDERED) for each in parts.all()]
    assert any(each["checked"] for each in found) and not any(each["wrong"] for each in found), found


def test_in_prose_figures_tables_and_the_log(read):
    page = read("studies/directions/")
    page.locator("article details").evaluate_all("all => all.forEach(each => each.open = true)")
    page.locator("#figure-2 .sp-who a").first.click()
    page.locator("#figure-3 .sp-squares").press("ArrowDown")
    expect(page.locator("#figure-3 .sp-readout")).to_contain_text("adjusted")
    expect(page.locator("#figure-2 .sp-versus").first).to_contain_text("adjusted")
    for part in (".sp-headlines", ".sp-finding", "#table-1", "#figure-1", "#figure-2", "#figure-3", ".sp-log"):
        assert_in_order(page.locator(part))
    page.locator("#figure-1").evaluate("(figure, label) => figure.innerHTML = `<p>${label} −0.67</p>`", HEBREW)
    assert page.locator("#figure-1").evaluate(REORDERED)["wrong"] == [f"{HEBREW} −0.67"]


def test_in_pop_overs_and_tooltips(read):
    page = read("studies/directions/")
    for number in page.locator(".sp-headline .sp-number, #figure-1 .sp-number:visible").all()[:4]:
        number.click()
        expect(explanation(page)).to_be_visible()
        assert_in_order(explanation(page))
        page.keyboard.press("Escape")
    page.locator("#figure-1 circle:visible").first.hover()
    assert_in_order(page.get_by_role("tooltip"))
    for name in ("figure-4", "figure-5"):
        page.mouse.move(*centre(drawn(page, name).locator(".point").last))
        expect(page.locator(f"#{name} .hovertext").first).to_be_visible()
        assert_in_order(page.locator(f"#{name}"))
