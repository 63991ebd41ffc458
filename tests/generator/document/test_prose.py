"""The digest's pooled differences are 1.5 × (−0.9, −1.0, −1.1, −1.0): mean −1.5, and ±0.195 at t(3) = 3.182."""

import contextlib
import re

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from corpus_tools.errors import InputError

DIGEST, FULL = 'score(strategy="digest")', 'level(strategy="full")'


@pytest.mark.parametrize(
    ("expression", "shown"),
    [
        (DIGEST, "−1.50 points"),
        (f"{DIGEST}.interval", "95% CI −1.69 to −1.31 points"),
        ('score(strategy="digest", model="B")', "−2.00 points"),
        ('score(at={"strategy": "digest"}).low', "−1.69"),
        (f"{DIGEST}.n", "4"),
        (f"{DIGEST}.p", "< 0.001"),
        (f"{DIGEST}.t", "−24.5"),
        (f"{DIGEST}.t_critical | round(3)", "3.182"),
        (f"{DIGEST}.equivalence_interval", "90% CI −1.64 to −1.36 points"),
        (f"({FULL} * 136_200) | compact", "851k"),
        (f"({FULL} * 997_000) | compact(1)", "6.2M"),
        (f"{FULL} | compact", "6.25 points"),
        (f"({DIGEST} / {FULL}) | percent | abs", "24%"),
        (f"({DIGEST} / {FULL}) | percent | round(1)", "−24.0%"),
        (f"-(({DIGEST} / {FULL}) | percent)", "24%"),
        (f"[({DIGEST} / {FULL}) | percent, 0] | min", "−24%"),
        ('relative(strategy="digest") | percent', "−24%"),
        (f"{DIGEST}.verdict", "lower"),
        (f"{DIGEST}.baseline_level", "6.25 points"),
        (f"{DIGEST} | abs", "1.50 points"),
        (f"{DIGEST} | round(1)", "−1.5 points"),
        (f"(-{DIGEST} / {FULL}) | percent", "24%"),
        (f"({FULL} / 2) | round(3)", "3.125"),
        (f"{FULL} / 0", "not defined"),
        (f'"%.1f!" | format({FULL}.estimate + 0.01)', "6.3!"),
        (f'[{DIGEST}, score(strategy="window")] | min', "−1.50 points"),
        (f'"by " ~ {DIGEST}', "by −1.50 points"),
        ('score.levels("model") | join(" and ")', "A and B"),
        ("score.margin", "±0.25 points"),
        (f'"down" if {DIGEST}.is_lower and {DIGEST} < 0 else "up"', "down"),
    ],
)
def test_numbers_format_themselves(as_text, expression, shown):
    assert as_text(f"{{{{ {expression} }}}}") == shown


def test_a_suggestive_number_stays_hollow_through_arithmetic(as_html):
    assert "sp-established" in as_html(f"{{{{ {DIGEST} }}}}")
    for expression in ('score(strategy="window")', 'score(strategy="window").estimate * 2'):
        assert "sp-suggestive" in as_html(f"{{{{ {expression} }}}}")


def test_a_note_follows_its_numbers_once_a_paragraph(as_text):
    number = '{{ late(strategy="digest") }}'
    seen = as_text(f"{number} and {number}.\n\n{{{{ late(strategy='digest') * 2 }}}}\n\n| a |\n|---|\n| {number} |")
    assert seen.count("Chosen *after* the fact.") == 3


def test_evidence_is_badged(as_text):
    seen = as_text('{{ replayed(strategy="full") }}, {{ level(strategy="full") }}')
    assert seen == "6.25 points measured replayed, 6.25 points"


def test_a_part_of_a_cell_has_its_notes_unless_the_cell_is_beside_it(as_text):
    assert as_text('{{ replayed(strategy="full").low }}').endswith(" replayed")
    cell = 'late(strategy="digest")'
    for parts in ([".baseline_level"], [".interval", ".p"], [".interval", ""]):
        seen = as_text(", ".join(f"{{{{ {cell}{part} }}}}" for part in parts))
        assert (len(re.findall(r"(?:\d|points)a\b", seen)), seen.count("a Chosen *after* the fact.")) == (1, 1)


def test_a_headlines_words_come_before_its_notes(as_text):
    seen = " ".join(as_text('{{ headline(late(strategy="digest"), "with digests") }}').split())
    assert seen == "−1.50 points with digestsa a Chosen *after* the fact."


def test_a_label_stays_text_in_prose_and_in_a_table(as_html, as_text, hostile):
    row = '| {{ arm }} | {{ arm ~ " " ~ score(strategy=arm).n }} |'
    page = '| Arm | n |\n|---|---|\n{% for arm in score.levels("strategy") %}\n' + row + "\n{% endfor %}"
    assert f"{hostile}\n{hostile} 4" in as_text(page)
    assert "<img" not in as_html(page)


def test_code_and_anchors_are_markdowns_alone(as_html):
    page = "## Items {#items}\n\n`{{ a }}` {# gone #}\n\n```yaml\nrun: ${{ matrix.os }} {% x %}\n```\n"
    markup = as_html(page)
    assert '<h2 id="items">' in markup
    assert "<code>{{ a }}</code>" in markup
    assert "gone" not in markup
    assert "matrix.os" in markup


def test_windows_prose_reads_the_same(prose):
    page = f"A\n\n```\n{{{{ x }}}}\n```\n\n{{{{ {DIGEST} }}}}\n"
    assert prose("\ufeff" + page.replace("\n", "\r\n")).body == prose(page).body


def test_a_tag_at_the_end_of_a_line_keeps_the_paragraphs_apart(as_html):
    assert as_html("One {% if true %}x{% endif %}\n\nTwo") == "<p>One x</p>\n<p>Two</p>"


def test_cited_figures_are_listed_once(prose):
    written = prose('{{ cited("255:1", "https://example.org/a") }} ' * 2 + '{{ cited("3%", "javascript:alert(1)") }}')
    assert [(c.figure, c.is_link) for c in written.citations] == [("255:1", True), ("3%", False)]
    assert written.warnings == []


@pytest.mark.parametrize(
    ("source", "said"),
    [
        ("{{ scor(strategy='digest') }}", "Did you mean 'score'?"),
        ("{{ score(strategy='digests') }}", "Did you mean 'digest'?"),
        ("{{ score(stratgy='digest') }}", "Did you mean 'strategy'?"),
        ("{{ score(strategy='full') }}", "is the baseline"),
        ("{{ score() }}", "Give 'strategy' too"),
        ("{{ score('digest') }}", "Name each coordinate"),
        ("{{ score }}", "a whole result"),
        ("{{ score.estimate }}", "a whole result"),
        ("{{ scores() }}", "is a table, not a result"),
        (f"{{{{ {DIGEST}.intervall }}}}", "Did you mean 'interval'?"),
        (f"{{{{ {DIGEST}.is_lower }}}}", "cannot be printed"),
        (f"{{{{ figure({DIGEST}) }}}}", "not a cell"),
        ("{{ figure(score, model='C') }}", "'C'"),
        ("{{ figure(scor) }}", "Did you mean 'score'?"),
        ("{{ score( }}", "Jinja is not valid"),
        ("{{ 1 / 0 }}", "cannot be worked out"),
        ("{% include 'study.yml' %}", "cannot read another file"),
        ("{{ ''.__class__ }}", "may not do this"),
        ("{{ score._page }}", "may not do this"),
        (f"{{{{ {DIGEST}.at.update(a=1) }}}}", "may not do this"),
        ("{{ '{:999999999}'.format(1) }}", "may not do this"),
        ("{{ 'a' * 10**10 }}", "limit"),
        ("{{ 9 ** 999999999 }}", "limit"),
        ("{% for a in range(9999) %}{% for b in range(9999) %}{% endfor %}{% endfor %}", "limit"),
        ("{% for a in range(9999) %}{{ 'a' * 99999 }}{% endfor %}", "limit"),
        ("{% set n = namespace(s='ab') %}{% for a in range(99) %}{% set n.s = n.s ~ n.s %}{% endfor %}", "limit"),
        ("{% macro m() %}{{ m() }}{% endmacro %}{{ m() }}", "calls itself"),
    ],
)
def test_a_mistake_gives_its_line_and_a_fix(prose, source, said):
    with pytest.raises(InputError) as refused:
        prose(f"```\n{{{{\n```\n{source}")
    assert (refused.value.file, refused.value.place) == ("page.md", "line 4")
    assert said in str(refused.value)


PIECES = [
    *(
        "{{",
        "}}",
        "{%",
        "%}",
        "{#",
        "#}",
        "`",
        "```",
        "\n",
        " ",
        "(",
        ")",
        "[",
        "]",
        ",",
        "|",
        "~",
        ".",
        "'a'",
        "1",
        "-",
    ),
    *(DIGEST, "score", "figure(", "table(", "cited(", "headline(", "finding(", "none", "abs", "min", "round", "join"),
    *(".is_lower", ".cells", " if ", " else ", " in ", "==", "<", "%", "\0", "\1", "](", "12%", "replace"),
]


@settings(max_examples=500, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.lists(st.sampled_from(PIECES), max_size=8).map("".join), st.booleans())
def test_any_page_is_written_or_refused(prose, as_markdown, text, in_braces):
    with contextlib.suppress(InputError):
        assert "\0" not in as_markdown(prose(f"{{{{ {text} }}}}" if in_braces else text).body)


def test_a_workflow_in_an_indented_code_block_is_left_alone(as_html):
    assert "<code>os: ${{ matrix.os }}" in as_html("A step:\n\n    os: ${{ matrix.os }}\n")


def test_front_matter_is_refused_not_shown(prose):
    with pytest.raises(InputError, match="line 1: a page has no front matter"):
        prose("---\ntitle: Mine\n---\n\nText.")


def test_a_document_holds_typed_parts_and_no_markup(prose):
    document = prose(f"*By* {{{{ {DIGEST} }}}} `x`{{{{ '<b>' }}}}{{{{ figure(score) }}}}")
    assert [type(part).__name__ for part in document.body if part != " "] == [
        "Markdown",
        "Number",
        "Code",
        "str",
        "Exhibit",
    ]
    (digest,) = (row for row in document.exhibits[0].chart[0].panels[0].rows if row.name.lower().startswith("digest"))
    assert digest.marks[-1].x == pytest.approx(-1.5)


@pytest.mark.parametrize(
    ("source", "shown"),
    [
        ("{% macro m(x) %} *by* {{ x }} {% endmacro %}({{ m(N) | trim }})", "(by −1.50 points)"),
        (
            "{% set s %}by {{ N }}{% endset %}{{ s | capitalize }} or {{ 'so ' + s }}",
            "By −1.50 points or so by −1.50 points",
        ),
        ("{% macro m() %}*{{ caller() }}*{% endmacro %}{% call m() %}{{ N }}{% endcall %}", "−1.50 points"),
        ("{% filter replace('X', '*a*') %}*X* {{ N }}{% endfilter %}", "*a* −1.50 points"),
        ("{{ N.interval | replace('95% CI ', '') }}", "−1.69 to −1.31 points"),
        ("{% set arm %}digest{% endset %}{{ score(strategy=arm) if arm == 'digest' }}", "−1.50 points"),
        ("{% autoescape true %}{% set s %}{{ N }}{% endset %}{{ s }}{% endautoescape %}", "−1.50 points"),
        ("{% raw %}{{ `a` }}{% endraw %} \ue000{{ N }}", "{{ a }} \ue000−1.50 points"),
    ],
)
def test_a_number_keeps_its_link_through_macros_and_filters(as_html, as_text, source, shown):
    source = f"{{% set N = {DIGEST} %}}{source}"
    assert as_text(source) == shown
    assert '<a class="sp-number' in as_html(source)


def test_a_caption_takes_numbers_but_no_figure(as_text, prose):
    assert "Figure 1 Down −1.50 points" in as_text(f"{{{{ figure(score, caption='Down ' ~ {DIGEST}) }}}}")
    with pytest.raises(InputError, match="line 1: a caption or a headline holds only text"):
        prose("{{ figure(score, caption=figure(score)) }}")
