"""The site in tests/frozen/before-reader-corrections was released when a copied message still counted twice."""

import shutil
from pathlib import Path

import pytest

from tests.support import edit, git, page_text

HOW = "claude-code: What a copied, forked or resumed session repeats of another file is counted once."
BLAME = ("data changed", "same data now", "not the file", "not the source", "not the table", "does not bear out")


@pytest.fixture(autouse=True)
def old_site(tmp_path, monkeypatch):
    monkeypatch.chdir(shutil.copytree(Path(__file__).parents[2] / "frozen/before-reader-corrections", tmp_path / "s"))


def is_ours(said):
    return "studypress has corrected itself" in said and HOW in said and not any(words in said for words in BLAME)


def test_check_review_and_the_log_say_that_studypress_corrected_itself(cli):
    for command in (["init"], ["add", "-A"], ["commit", "-m", "Work"]):
        git(*command)
    outcome = cli("check", "copied")
    assert outcome.status == 1 and is_ours(outcome.out) and "2,200 -> 1,200" in outcome.out
    assert is_ours(cli("review", "copied", "--base", "main").out)
    assert "after studypress corrected itself" in cli("release", "copied", "--reason", "Counted twice.").out
    assert cli("check", "copied").status == 0
    edit("data/copied/logs/s2.jsonl", "200,", "300,")
    said = cli("check", "copied").out
    assert "The data changed" in said and "corrected itself" not in said


def test_a_file_that_only_the_corrected_reader_opens_is_no_change_of_data(cli, tmp_path):
    assert cli("check", "steady").status == 0
    assert is_ours(cli("check", "hidden").out)
    # Nor after a release that was made where the private files are absent.
    Path("data/hidden/logs").rename(tmp_path / "logs")
    edit("data/hidden/page.md", "They read", "It read")
    assert cli("release", "hidden", "--reason", "Wording.").status == 0
    (tmp_path / "logs").rename("data/hidden/logs")
    assert is_ours(cli("check", "hidden").out)


def test_verify_says_so_too_and_still_finds_an_altered_file(cli):
    outcome = cli("verify", "archives/copied-1.0.0.zip")
    assert outcome.status == 1 and is_ours(outcome.out) and "FAILED" not in outcome.out
    assert "2,200 -> 1,200" in outcome.out and "NOT CONFIRMED: every file is as released" in outcome.out
    assert [cli("verify", f"archives/{slug}-1.0.0.zip").status for slug in ("steady", "hidden")] == [0, 0]
    shutil.unpack_archive("archives/copied-1.0.0.zip", "unpacked")
    edit("unpacked/study/logs/s2.jsonl", "200,", "300,")
    said = cli("verify", "unpacked").out
    assert "s2.jsonl is not the file that was released" in said and "corrected itself" not in said


@pytest.mark.parametrize("options", [["--released", "--strict"], []])
def test_an_old_version_never_offers_a_table_as_it_is_read_now(cli, options):
    outcome = cli("build", *options)
    assert outcome.status == 0 and "offered only as source files: sessions, total." in outcome.err
    offered = {path.name for path in Path("site/studies").glob("*/1.0.0/*.csv")}
    assert {name for name in offered if "copied" in name} == {"copied-1.0.0-plain.csv"}
    assert "steady-1.0.0-alone.csv" in offered
    text = page_text(".", "copied/1.0.0")
    assert "They read 2,200 tokens" in text and "studypress has since corrected how it reads these files" in text


def test_a_corrected_method_is_named_and_the_data_are_not_blamed(cli, site):
    # Our own study has a version from before the correction, and a later one of the same data.
    shutil.copytree(Path(__file__).parents[3] / "data/context-policies", "data/ours")
    assert cli("build", "--released").status == 0
    earlier, later = (cli("verify", f"site/studies/ours/{v}/ours-{v}.zip") for v in ("2.0.0", "2.1.0"))
    assert (earlier.status, later.status) == (1, 0) and not any(words in earlier.out for words in BLAME)
    assert "NOT CONFIRMED" in earlier.out and "bounded-and-t: Skew widens" in earlier.out
