import os
import subprocess
import sys
from pathlib import Path

import pytest

from studypress.model import files
from tests.support import PAGE, git, page_text, write_files, write_study


def configure(text):
    Path("mkdocs.yml").write_text(Path("mkdocs.yml").read_text() + text)


@pytest.mark.parametrize(
    ("setting", "lost"),
    [
        ("exclude_docs: studies/demo/1.0.0/", "studies/demo/1.0.0/"),
        ("exclude_docs: '*.zip'", "demo-1.0.0.zip"),
        ("draft_docs: corrections/", "studies/corrections/index.html"),
        ("exclude_docs: studies/demo/1.0.0/results.json", "1.0.0/results.json"),
    ],
)
def test_a_build_that_loses_a_promised_address_is_refused(site, cli, setting, lost):
    write_study(site)
    cli("release", "demo")
    write_files(site, {"overrides/theme/studies/demo/1.0.0/results.json": "{}"})
    configure(setting)
    outcome = cli("build", "--released")
    assert (outcome.status, "promised" in outcome.err, lost in outcome.err) == (2, True, True), outcome.err
    assert not (site / "site").exists()


def test_a_draft_may_be_left_out(site, cli):
    write_study(site), write_study(site, "draft")
    cli("release", "demo")
    configure("exclude_docs: studies/draft/")
    assert cli("build").status == 0


@pytest.mark.parametrize(
    ("name", "content", "said"),
    [
        ("docs/a.md", "---\nhide: 3\n---\n", f"Error: {Path('docs/a.md')}: MkDocs could not build this page"),
        (
            "mkdocs.yml",
            "site_name: x\ntheme: materia",
            "Error: mkdocs.yml: MkDocs could not build the site: Config value 'theme'",
        ),
    ],
)
def test_a_mistake_that_mkdocs_finds_has_its_cause(site, cli, name, content, said):
    write_files(site, {name: content})
    outcome = cli("build")
    assert (outcome.status, said in outcome.err) == (2, True), outcome.err


def test_a_killed_build_leaves_the_site_and_nothing_for_git(site, cli):
    write_study(site)
    cli("build")
    for command in (["init"], ["add", "-A"], ["commit", "-m", "Work"]):
        git(*command)
    script = """if True:
        import os, studypress.cli, studypress.model.files as files
        move = files._move
        files._move = lambda new, target: (move(new, target), target.name == "site" and os._exit(9))
        studypress.cli.main(["build"])
    """
    assert subprocess.run([sys.executable, "-c", script]).returncode == 9
    assert "An introduction." in page_text(site) and git("status", "--porcelain") == ""
    write_study(site, page=PAGE + "More.")
    assert cli("build").status == 0 and not list(site.glob(".site*"))


@pytest.mark.parametrize("hidden", [{}, {".git/HEAD": "kept"}])
def test_a_folder_is_never_missing_while_it_is_replaced(tmp_path, monkeypatch, hidden):
    write_files(target := tmp_path / "site", {"a/index.html": "old", "stale/x": "", "b": "", **hidden})
    seen = []

    def watched(step):
        return lambda *paths: (step(*paths), seen.append((target / "a/index.html").read_text()))

    for name in ("rename", "replace"):
        monkeypatch.setattr(os, name, watched(getattr(os, name)))
    with files.staged(target) as new:
        write_files(new, {"a/index.html": "new", "b/c": ""})
    assert files.files_in(target) == {"a/index.html", "b/c", *hidden} and (target / "a/index.html").read_text() == "new"
    # Without hidden files to keep, it is one step and no rename.
    assert bool(seen) == bool(hidden)
