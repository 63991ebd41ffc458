from importlib.resources import files
from pathlib import Path

import pytest

from tests.support import edit, git, write_files


@pytest.mark.parametrize(
    ("name", "content", "role"),
    [
        ("overrides/assets/mine.js", "relabel()", "A template, style or script"),
        ("docs/hide.css", ".sp-label { display: none }", "A file that pages can load"),
        (".github/workflows/review.yml", "on: never", "A workflow"),
        ("studypress-constraints.txt", "scipy==1.0", "The installed libraries"),
    ],
)
def test_a_file_that_shapes_frozen_pages_is_reviewed_and_named_by_check(published, name, content, role):
    write_files(".", {name: content})
    review = published.review()
    assert review.startswith("## The site changed since main") and f"{role}: `{name}`" in review
    assert f"\n+{content}\n" in review
    assert name in published.run("check", "--base", "main")


def test_a_copied_template_shows_only_its_edit(published):
    original = (files("studypress.templates") / "pages/finding.md.jinja").read_text(encoding="utf-8")
    write_files(".", {"overrides/pages/finding.md.jinja": original + "Established\n"})
    assert [line for line in published.review().splitlines() if line.startswith("+")] == ["+Established"]


def test_the_theme_and_the_installed_studypress_are_reviewed(published):
    edit("mkdocs.yml", "font: false", "font: true")
    assert "The site's settings: `mkdocs.yml`" in published.review()
    edit("mkdocs.yml", "example.org/studypress.git", "example.org/fork.git")
    review = published.review()
    assert "The installed studypress" in review and "[-studypress-]{+fork+}" in review


def test_any_other_file_is_named_and_a_hook_is_shown(lab):
    write_files(
        ".", {"data/demo/hook.py": "", "notes/a.txt": "", "mkdocs.yml": "site_name: x\nhooks: [data/demo/hook.py]"}
    )
    lab.commit()
    write_files(".", {"data/demo/hook.py": "print(1)", "notes/a.txt": "Not shown", "untracked.csv": "Mine"})
    review = lab.review()
    assert "+print(1)" in review and "`notes/a.txt` (changed)" in review
    assert "Not shown" not in review and "untracked" not in review


def test_a_site_in_a_folder_sees_the_workflows_above_it_and_follows_no_link(lab, site):
    write_files("..", {".github/workflows/deploy.yml": "old", "beside.txt": "A secret"})
    for command in (["init"], ["add", "-A"], ["commit", "-m", "Work"]):
        git(*command, cwd=site.parent)
    write_files("..", {".github/workflows/deploy.yml": "new", "beside.txt": "A secret too"})
    Path("docs/link.css").symlink_to(site.parent / "beside.txt")
    review = lab.review()
    assert "\n-old\n+new\n" in review and "`docs/link.css` (added)" in review
    assert "secret" not in review and "beside" not in review


def test_the_review_marks_the_word_and_the_cell(published):
    edit(published.folder / "page.md", "An introduction.", "An honest introduction.")
    edit(published.folder / "corpus/scores.csv", '"digest","north",a,4.1', '"digest","north",a,4.2')
    review = published.review()
    assert "\n! An{+ honest+} introduction.\n" in review
    assert '\n! line 10: "A","digest","north",a,[-4.1-]{+4.2+}\n' in review


def test_an_edit_deep_in_a_long_paragraph_is_in_view(draft):
    draft.add_prose("Before it. " * 90 + "It helps. " + "After it. " * 90)
    draft.commit()
    edit(draft.folder / "page.md", "It helps", "It hurts")
    (line,) = (line for line in draft.review().splitlines() if line.startswith("!"))
    assert "It [-helps-]{+hurts+}." in line and len(line) < 120
