"""A study from its draft to its retraction, in a real git repository."""

import subprocess
from pathlib import Path
from xml.etree import ElementTree

import pytest

from tests.support import edit, git, page_html, page_text


def served_results():
    return {path.parent.name: path.read_bytes() for path in Path("site/studies/demo").glob("*/results.json")}


def test_the_whole_life_of_a_study(draft, site):
    lab = draft
    lab.commit()
    assert "a draft" in lab.run("check")
    lab.run("build")
    assert "Draft. This study has not been released" in page_text(site)
    lab.run("release", "demo")
    assert "First release, released as 1.0.0" in lab.review()
    lab.commit()
    lab.run("build", "--released")
    served = served_results()

    edits = [
        ("1.0.1", "+An opening.", lambda: edit(lab.folder / "page.md", "An introduction.", "An opening.")),
        ("1.1.0", "−1.65 points", lambda: lab.move(digest=[-1.0, -1.1, -1.2, -1.1])),
        ("2.0.0", "(digest-costs) | established | suggestive", lambda: lab.move(digest=[-2, 1, -1, 0.5])),
    ]
    for version, named, change in edits:
        change()
        assert f"which makes {version}" in lab.run("check", status=1)
        assert named in (review := lab.review()) and "Not released yet" in review
        assert lab.release(reason=f"Why {version}") == version
        assert f"matches version {version}" in lab.run("check", "--base", "main")
        assert named in (review := lab.review()) and f"Why {version}" in review and "Not released" not in review
        lab.commit()
        lab.run("build", "--released")
        assert served.items() < served_results().items()
        served = served_results()

    assert lab.release("--kind", "retraction", reason="It was wrong.") == "3.0.0"
    assert "Retraction, released as 3.0.0" in lab.review()
    lab.run("check", "--base", "main")
    lab.commit()
    assert lab.review() == "No study has changed since main.\n"
    lab.run("build", "--released", "--strict")
    assert served.items() < served_results().items()

    for address in ("demo", *(f"demo/{version}" for version in served_results())):
        assert page_text(site, address).startswith("Retracted. This study was retracted"), address
        assert ("Superseded." in page_text(site, address)) == (address not in ("demo", "demo/3.0.0"))
    assert "Retracted" in page_text(site, "")
    assert "sp-changed" in page_html(site, "demo/1.0.0").split("An introduction.")[1]
    log = page_text(site)
    assert "score (digest, pooled over model) −1.50 points (−1.69 to −1.31) −1.65 points (−1.84 to −1.46)" in log
    assert "Version 1.0.1 Editorial" in log and "Version 1.1.0 Correction" in log
    feed = ElementTree.parse("site/studies/corrections/feed.xml")
    kinds = [title.text.split(":")[0] for title in feed.findall("{*}entry/{*}title")]
    assert kinds == ["Retraction", "Correction", "Correction", "Editorial"]
    assert "Why 1.1.0" in page_text(site, "corrections")


def test_two_releases_made_side_by_side_conflict(published):
    """Even with different numbers, and with no edited file in common."""
    git("switch", "-c", "typo")
    published.add_prose()
    assert published.release() == "1.0.1"
    published.commit()
    git("switch", "main")
    published.move(digest=[-1.0, -1.1, -1.2, -1.1])
    assert published.release() == "1.1.0"
    published.commit()
    with pytest.raises(subprocess.CalledProcessError) as failed:
        git("merge", "typo")
    assert "Merge conflict in data/demo/versions/LATEST" in failed.value.stdout
    assert "side by side" in published.run("check", status=1)
    git("checkout", "--ours", "data/demo/versions/LATEST")
    assert "side by side" in published.run("check", status=1)

    git("restore", "--source", "main", "--staged", "--worktree", "--", "data/demo/versions")
    assert published.release() == "1.1.1"
    published.run("check", "--base", "main")
