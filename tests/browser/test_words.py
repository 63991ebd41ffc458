"""A page speaks its reader's words, in the order written, and its commands work as pasted."""

import re

from playwright.sync_api import expect

from tests.browser.reader_site import copied, explanation, search

# Each signed number whose characters are not drawn from left to right, or that a label has changed places with.
REORDERED = r"""root => {
    const wrong = [];
    let checked = 0;
    for (const block of root.querySelectorAll("p, td, th, dd, h2, .sp-row, .sp-showing, li:not(:has(p))")) {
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
        for (const {0: number, index} of text.matchAll(/[−+±]\d+\.\d+/g)) {
            const letter = text.slice(0, index).search(/\p{L}\P{L}*$/u);
            const order = [...boxes.slice(letter, letter + 1), ...boxes.slice(index, index + number.length)];
            checked += order.at(-1).width > 0;
            if (!order.every((box, at) => !at || isAfter(order[at - 1], box))) wrong.push(text);
        }
    }
    return {checked, wrong};
}"""


def test_no_label_reorders_a_number_in_prose_findings_exhibits_the_log_or_a_pop_over(read):
    page = read("studies/directions/")
    page.locator("article details").evaluate_all("all => all.forEach(each => each.open = true)")
    for part in (".sp-finding", ".sp-exhibit", ".sp-log"):
        found = [each.evaluate(REORDERED) for each in page.locator(part).all()]
        assert all(each["checked"] and each["wrong"] == [] for each in found), (part, found)
    for number in page.locator("#figure-1 .sp-number:visible").all():
        number.click()
        found = explanation(page).evaluate(REORDERED)
        assert found["checked"] and found["wrong"] == []
        page.keyboard.press("Escape")


def test_the_log_names_a_result_as_the_page_does(read):
    rows = read("studies/words/").locator(".sp-log tbody th")
    expect(rows.filter(has_text="Change in score, for the first item alone (digest, model A)")).to_have_count(1)
    expect(rows.filter(has_text="score_sans_b")).to_have_count(0)


def test_a_filter_has_its_plain_name_and_a_vanished_arm_is_named(read):
    page = read("studies/words/")
    notes, row = page.locator("#figure-1 .sp-notes"), page.locator(".sp-methods tbody tr").first
    expect(notes).not_to_contain_text("<>")
    page.locator("#figure-1 .sp-number:visible").first.click()
    for place in (notes, row, explanation(page)):
        expect(place).to_contain_text("the first item alone")
        expect(place).to_contain_text(re.compile("[Tt]here is no cell for (A, )?ghost"))
    expect(row).to_contain_text("item <> 'b'")


def test_a_sign_means_one_thing_and_a_caption_stays_short(read):
    page = read("studies/words/")
    expect(page.locator(".sp-finding .sp-aside")).to_have_text(["a One judge scored it.", "b Chosen late."])
    expect(page.locator("#table-1 .sp-caption")).to_have_text("Table 1 Total score, and 4 other results")


def test_the_data_section_installs_into_an_environment_of_its_own(read):
    page = read("studies/words/#data")
    commands = copied(page.locator(".sp-archive .sp-copy")).splitlines()
    assert commands[:3] == ["python3 -m venv studypress-env", ". studypress-env/bin/activate", "pip install ./source"]


def test_a_manuals_copy_button_takes_the_commands_alone_and_search_finds_a_flag(read, searchable):
    page = read("manual/")
    commands = copied(page.locator("article [data-clipboard-target]"))
    assert commands == "studypress release demo \\\n    --amend\nstudypress build"
    expect(search(page, "--amend").first).to_contain_text("Rewrite a version")
