import os
from concurrent.futures import ThreadPoolExecutor

import pytest

from corpus_tools.errors import InputError
from studypress.api import Project
from tests.support import DIFFERENCES, git, page_text, scores_csv, write_files, write_study


@pytest.fixture
def two(cli, tmp_path, monkeypatch):
    """Two sites whose studies share a name, seen from a third folder that must stay empty."""
    monkeypatch.chdir(tmp_path)
    projects = []
    for name, move in (("one", -1), ("two", -2)):
        cli("init", name, "--url", "https://a.org/", "--repository", "https://a.org/r", "--install", "x")
        moves = [move + noise for noise in (0.1, 0, -0.1, 0)]
        write_study(name, files={"corpus/scores.csv": scores_csv(DIFFERENCES | {"digest": moves})})
        projects.append(Project(name))
    (elsewhere := tmp_path / "elsewhere").mkdir()
    monkeypatch.chdir(elsewhere)
    yield projects
    assert not os.listdir()  # noqa: PTH208


def test_two_projects_build_side_by_side_with_their_own_data_and_overrides(two, capsys):
    one, other = (project.paths.root for project in two)
    write_files(one, {"overrides/site/index.md.jinja": "Only in one"})
    with ThreadPoolExecutor() as pool:
        assert [built.folder for built in pool.map(Project.build, two)] == [one / "site", other / "site"]
    assert "moves by −1.50 points" in page_text(one) and "moves by −3.00 points" in page_text(other)
    assert ["Only in one" in page_text(root, "") for root in (one, other)] == [True, False]
    assert capsys.readouterr() == ("", "")


def test_a_study_is_released_checked_and_reviewed_from_another_folder(two, capsys):
    project = two[0]
    study, root = project.study("demo"), project.paths.root
    assert study.release().manifest.version == "1.0.0"
    for command in (["init"], ["add", "-A"], ["commit", "-m", "Work"]):
        git(*command, cwd=root)
    assert ([report.status for report in project.check(base="main")], project.review(base="main").studies) == ([0], [])
    write_study(root, page="It falls by 24%.")
    with pytest.warns(UserWarning, match="line 1: '24%'"):
        assert [report.status for report in project.check()] == [1]
    assert [review.due for review in project.review(base="main").studies] == ["2.0.0"]
    assert len(project.study("demo", "1.0.0").snapshot().findings) == 2
    with pytest.raises(InputError, match="Did you mean 'demo'"):
        project.study("deno")
    assert capsys.readouterr() == ("", "")
