"""A build evaluates each page once, and templates that were copied from a release still fit it."""

import shutil
from pathlib import Path

import pytest

from studypress.document.evaluation import evaluate
from studypress.writers.html import prose
from tests.generator.writers import sample
from tests.support import edit, write_study

COPIED = Path(__file__).parents[2] / "frozen/overrides"
PAGE = """\
{{ headline(score(strategy="digest"), "with digests") }}

{% call finding("costs", "Digests cost", score(strategy="digest").is_lower) %}
It was {{ cited("3%", "https://example.org") }}. [Home](../../index.md) `[code](../kept)`

{{ figure(score) }} {{ figure(link) }}
{% endcall %}
{% call finding("window", "Windows help", score(strategy="window").is_higher) %}
{{ table(score) }}
{% endcall %}
"""


@pytest.fixture
def study(site, cli):
    folder = write_study(site, "demo", sample.STUDY, PAGE, sample.files())
    assert cli("release", "demo").status == 0
    return folder


def counted(monkeypatch, module, name):
    calls, original = [], getattr(module, name)
    monkeypatch.setattr(module, name, lambda *given: calls.append(name) or original(*given))
    return calls


def test_each_state_of_a_page_is_evaluated_once_and_only_a_build_draws(study, cli, monkeypatch):
    evaluated, drawn = counted(monkeypatch, evaluate, "PageFunctions"), counted(monkeypatch, prose, "exhibit_html")
    assert (cli("check").status, cli("results", "demo").status, drawn) == (0, 0, [])
    evaluated.clear()
    assert (cli("build").status, len(evaluated), len(drawn)) == (0, 1, 3)
    permanent = Path("docs/studies/demo/1.0.0/index.md").read_text("utf-8")
    assert "[Home](../../../index.md) `[code](../kept)`" in permanent
    edit(study / "page.md", "It was", "It was 26%, or")
    built = cli("build")
    assert (built.status, len(evaluated)) == (0, 2)
    assert "data/demo/page.md, line 4" in built.err


def test_templates_copied_from_the_first_release_still_work(study, site, cli):
    edit(study / "page.md", "It was", "It is")
    assert cli("release", "demo", "--reason", "A better tense.").status == 0
    shutil.copytree(COPIED, site / "overrides")
    assert cli("build", "--strict").status == 0
    old = (site / "site/studies/demo/1.0.0/index.html").read_text("utf-8")
    for part in ("Superseded", "A better tense.", "Finding 1.", "Why this is not a finding", "sp-headline", "Figure 2"):
        assert part in old
    assert "sp-tested" not in old
