import os
import shutil

import pytest

from studypress.releases.store import load_releases
from tests.support import git


def interrupt(lab, monkeypatch, after):
    """Ctrl-C in a release, after this many of its renames. Whether it got that far."""
    steps, replace = iter(range(after)), os.replace

    def counted(*paths):
        if next(steps, None) is None:
            raise KeyboardInterrupt
        replace(*paths)

    with monkeypatch.context() as patch:
        patch.setattr(os, "replace", counted)
        return lab.cli("release", "demo", "--reason", "x").status != 0


@pytest.mark.parametrize("after", [1, 3, 8])
def test_git_undoes_an_interrupted_release_whole(published, monkeypatch, after):
    before = published.stored()
    published.move(digest=[-1.0, -1.1, -1.2, -1.1])
    assert interrupt(published, monkeypatch, after)
    git("restore", ".")
    git("clean", "-fd")
    assert "matches version 1.0.0" in published.run("check")
    assert published.stored() == before and git("status", "--porcelain") == ""


def test_it_is_finished_whole_though_what_had_arrived_was_deleted(published, monkeypatch):
    published.move(digest=[-1.0, -1.1, -1.2, -1.1])
    assert interrupt(published, monkeypatch, 4)
    shutil.rmtree(published.versions / "1.1.0")
    assert "matches version 1.1.0" in published.run("check")


def test_it_is_not_finished_on_top_of_other_releases(published, monkeypatch):
    published.add_prose()
    published.release()
    published.commit()
    published.add_prose()
    assert interrupt(published, monkeypatch, 1)
    git("checkout", "-f", "HEAD~")
    assert "left from an interrupted change" in published.run("check", status=1)
    shutil.rmtree(published.versions / ".decided")
    assert [release.version for release in load_releases(published.folder)] == ["1.0.0"]
