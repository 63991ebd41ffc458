import json
from dataclasses import replace

import pytest

from corpus_tools.errors import InputError
from studypress.document.tree import Document
from studypress.writers.html.exhibits import selector
from tests.generator.writers.pages import RENDER, figure, files, table
from tests.generator.writers.sample import HOSTILE


def test_a_long_table_has_a_row_for_each_cell(context, shown):
    markup = table(context, ["score"])
    assert shown(markup).rows()[:2] == [
        ["Strategy", "Change (points)", "95% CI", "p", "n", "Verdict"],
        ["Digests", "−1.50", "−1.69 to −1.31", "< 0.001", "4", "lower"],
    ]
    assert [row[:3] for row in shown(markup, "a").rows()[1:4]] == [
        ["Digests", "A", "−1.00"],
        ["Digests", "B", "−2.00"],
        ["Digests", "Pooled", "−1.50"],
    ]


def test_cost_per_success_is_pivoted_by_task(context, shown):
    assert shown(table(context, ["price"])).rows() == [
        ["Strategy", "x", "y"],
        ["Full context", "100 3 of 3 succeeded", "100 3 of 3 succeeded"],
        ["Digests", "40 3 of 3 succeeded", "40 3 of 3 succeeded"],
        ["Window", "never succeeded", "never succeeded"],
    ]
    assert shown(table(context, ["price"], columns="strategy")).rows()[0] == [
        "Task",
        "Full context",
        "Digests",
        "Window",
    ]


def test_several_results_get_a_column_each(context, shown):
    rows = shown(table(context, ["read", "written"])).rows()
    assert rows[:2] == [["Strategy", "Read (tokens)", "Written (tokens)"], ["Full context", "12,586", "1,240"]]


def test_large_numbers_can_be_compact(context, shown):
    assert shown(table(context, ["read", "written"], compact=True)).rows()[1] == ["Full context", "12.6k", "1.24k"]


def test_summaries_with_no_arm_share_a_caption_and_have_no_verdict(context, shown):
    both = shown(table(context, ["all_read", "all_written"]))
    assert both.texts("sp-caption")[0].endswith("Mean read and written")
    assert both.rows()[0] == ["Result", "Value (tokens)", "95% CI", "n", "Note"]
    mixed = shown(table(context, ["all_read", "written"]))
    assert mixed.texts("sp-caption")[0].endswith("Mean read and total written")


def test_a_querys_numbers_explain_themselves_and_a_files_do_not(context, shown):
    assert not shown(table(context, "ledger")).all("sp-number")
    assert shown(table(context, "many")).texts("sp-number")[:2] == ["0", "1"]
    assert list(context.queried.values())[1] == ("many", "Line, row 2", "1", 1)


def test_a_result_without_the_selectors_column_says_so(context, shown):
    both = shown(table(context, ["score", "overall"], labels=["Split", "Whole"]), "1")
    assert "Whole: Not broken down by model" in both.notes


def test_a_gate_lists_each_condition(context, shown):
    rows = shown(table(context, ["lean"], strategy="window")).rows()
    assert rows[1] == ["Window", "−70.0% median 100 → 30 tokens", "✗ rule not met"]
    assert [row[2] for row in rows[2:]] == ["✓ met", "✗ not met", "✓ met"]
    assert rows[3][0] == "it passes passed"
    with pytest.raises(InputError, match="only a gate"):
        table(context, ["score"], layout="conditions")


def test_rows_show_marks_years_and_only_web_links(context, shown):
    ledger = shown(table(context, "ledger"))
    assert ledger.rows()[1:3] == [
        ["Plain", "example.org/a?b=1&c=2", "2024", "9.5", "✓ pass"],
        ["Scripted", "javascript:alert(1)", "2025", "100.0", "✗ fail"],
    ]
    assert [link.get("href") for link in ledger.all("a", ledger.all("table")[0])] == ["https://example.org/a?b=1&c=2"]
    assert [row[0] for row in ledger.rows()[4:]] == HOSTILE
    assert context.shown_tables == {"ledger"}


def test_rows_can_be_filtered_and_their_columns_chosen(context, shown):
    options = {"columns": {"title": "Source", "passed": "Used"}, "links": {"title": "url"}, "marks": ["yes", "no"]}
    ledger = shown(table(context, "ledger", year=2024, **options))
    assert ledger.rows() == [["Source", "Used"], ["Plain", "✓ yes"]]
    assert files(context)["table-1.csv"] == b"title,passed,url\nPlain,true,https://example.org/a?b=1&c=2\n"


def test_cut_and_withdrawn_rows_are_explained(context, shown):
    assert "first 500 of 600 rows" in shown(table(context, "many")).notes
    assert "withdrawn" in shown(table(Document(replace(context.snapshot, rows={})), "ledger")).notes


@pytest.mark.parametrize(
    ("name", "options", "said"),
    [
        ("secret", {}, "is private"),
        ("ledger", {"columns": ["titel"]}, "Did you mean 'title'"),
        ("ledger", {"links": {"title": "ulr"}}, "Did you mean 'url'"),
        ("ledger", {"links": 3}, "must name columns"),
        ("ledger", {"title": "Plan"}, "Did you mean 'Plain'"),
    ],
)
def test_a_mistake_about_rows_is_refused(context, name, options, said):
    with pytest.raises(InputError, match=said):
        table(context, name, **options)


def test_the_selector_appears_only_when_it_drives_something(context, shown):
    figure(context, ["overall"])
    figure(context, ["score"], model="A")
    assert selector(RENDER, context) == ""
    table(context, ["score"])
    assert shown(selector(RENDER, context)).texts("option") == ["Pooled over model", "A", "B", "All side by side"]


def test_a_level_called_all_keeps_its_address(hostile_snapshot, shown):
    context = Document(hostile_snapshot)
    figure(context, ["score"])
    settings = json.loads(shown(selector(RENDER, context)).root.get("data-selector"))
    assert (set(settings["levels"]), settings["all"]) == (set(HOSTILE), "all*")
