import shutil

from pyarrow import parquet

from studypress.releases.store import load_releases
from tests.support import edit, page_text


def test_private_rows_are_in_no_release_check_or_review(draft):
    draft.write_private()
    said = draft.run("release", "demo")
    draft.commit()
    draft.move_private([-2, -1, -1.5, -1])
    said += draft.run("check", status=1) + draft.review() + draft.run("release", "demo", "--reason", "x")
    assert said.count("private/{site}.csv") == 3 and draft.marker not in said
    assert all(draft.marker.encode() not in name.encode() + content for name, content in draft.stored().items())
    release = load_releases(draft.folder)[-1]
    assert parquet.read_table(release.stored_tables["totals"]).column_names == ["strategy", "total"]
    assert "secret" not in release.snapshot.points and "people" not in release.snapshot.rows


def test_without_the_private_files_results_are_attested(draft, site):
    draft.write_private()
    draft.release()
    draft.commit()
    shutil.rmtree(draft.folder / "private")
    attested = "Attested by version 1.0.0, not recomputed: secret."
    assert attested in (said := draft.run("check")) and "Recomputed: total, level." in said
    draft.run("build")
    assert attested in page_text(site)

    draft.add_prose()
    assert attested in draft.review()
    assert draft.release() == "1.0.1"
    assert not (draft.versions / "1.0.1/tables").exists()

    edit(draft.folder / "study.yml", "baseline: full", "baseline: window")
    assert "where the private files are" in draft.run("check", status=1)
    draft.run("release", "demo", "--reason", "x", status=2)


def test_private_files_that_are_here_and_refused_are_not_taken_for_absent(draft, tmp_path):
    draft.write_private()
    draft.release()
    draft.move_private([5, 6, 7, 8])
    (tmp_path / "outside.csv").write_text("a\n1\n")
    (draft.folder / f"private/{draft.marker}2.csv").symlink_to(tmp_path / "outside.csv")
    said = draft.run("check", status=2)
    assert "a link leads out" in said and draft.marker not in said
