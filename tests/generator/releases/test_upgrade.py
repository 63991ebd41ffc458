import errno
from pathlib import Path

import pytest
import yaml

from studypress.study.rewrite import with_key
from tests.support import edit, results_of, write_study

STUDY = """\
# Collected in June.
title: Near the ceiling  # a comment
tables: {runs: {from: runs.csv}}
design: {unit: task, arm: arm, baseline: old}
results:
  solved: {contrast: ok}
"""
PAGE = '{% call finding("loses", "It loses", solved(arm="new").is_lower) %}{{ solved(arm="new") }}{% endcall %}\n'
# Four losses in twenty: the t-test gives p = 0.042, and the exact interval of the losses reaches further.
RUNS = "task,arm,ok\n" + "".join(f"{n},old,1\n{n},new,{int(n > 3)}\n" for n in range(20))
GIVEN = "title: Given\ntables: {r: {from: r.csv}}\nresults:\n  d:\n    value: y\n    low: lo  # theirs\n    high: hi\n"


@pytest.mark.parametrize(
    "text",
    [
        STUDY,
        "format: 1 # old\n" + STUDY,
        "format:\n" + STUDY,
        "\ufeff---\r\n" + STUDY.replace("\n", "\r\n"),
        '{"title": "x", "format": "1"}',
        '{"title": "x"}',
        "  title: x\n  strict: true\n",
    ],
)
def test_setting_a_key_changes_nothing_else(text):
    changed = with_key(text, (), "format", "2")
    assert yaml.safe_load(changed) == yaml.safe_load(text) | {"format": 2}
    assert changed.count("#") == text.count("#") and ("\r" not in text or changed.count("\r") == changed.count("\n"))


def test_check_notes_a_label_that_upgrade_takes_away_and_the_release_logs_it(site, cli):
    folder = write_study(site, study=STUDY, page=PAGE, files={"runs.csv": RUNS})
    assert cli("release", "demo").status == 0
    checked = cli("check")
    assert checked.status == 0 and "would take the label from 1 finding and 1 cell" in checked.out
    assert "It loses (loses): established -> suggestive" in checked.out

    upgraded = cli("upgrade", "demo")
    assert upgraded.status == 0 and "established -> suggestive" in upgraded.out and "format: 1 -> 2" in upgraded.out
    assert (folder / "study.yml").read_text() == STUDY.replace("title:", "format: 2\ntitle:")
    assert cli("check").status == 1
    assert "2.0.0 (correction)" in cli("release", "demo", "--reason", "A test that suits a rate.").out
    assert "Note" not in cli("check").out and "already" in cli("upgrade", "demo").out
    assert cli("build", "--strict").status == 0
    for version in ("1.0.0", "2.0.0"):
        assert cli("verify", f"site/studies/demo/{version}/demo-{version}.zip").status == 0


def test_an_upgrade_that_cannot_finish_writing_leaves_the_study_file_whole(site, cli, monkeypatch):
    file, write = write_study(site, study=STUDY, page=PAGE, files={"runs.csv": RUNS}) / "study.yml", Path.write_bytes

    def on_a_full_disk(path, content):
        if path.name == file.name:
            write(path, content[:10])
            raise OSError(errno.ENOSPC, "No space left on device", str(path))
        return write(path, content)

    monkeypatch.setattr(Path, "write_bytes", on_a_full_disk)
    assert "No space left" in cli("upgrade", "demo").err and file.read_text() == STUDY


def test_check_is_silent_where_no_label_would_go(site, cli):
    write_study(site)
    assert cli("check").out == "ok     demo: a draft, and it builds\n"


def test_upgrade_asks_about_an_interval_that_could_be_a_ratios(site, cli):
    write_study(site, study=GIVEN, page="{{ d() }}", files={"r.csv": "y,lo,hi\n1.02,0.7,1.5\n"})
    assert "`against: 1` for a ratio" in cli("check").out
    refused = cli("upgrade", "demo")
    assert refused.status == 2 and "line 4" in refused.err and Path("data/demo/study.yml").read_text() == GIVEN
    edit("data/demo/study.yml", "    high: hi\n", "    high: hi\n    against: 1\n")
    assert cli("upgrade", "demo").status == 0
    assert results_of(cli)["results"]["d"]["cells"][0]["verdict"] == "inconclusive"


def test_upgrade_states_the_zero_of_a_difference(site, cli):
    write_study(site, study=GIVEN, page="{{ d() }}", files={"r.csv": "y,lo,hi\n-0.4,-0.7,-0.1\n"})
    assert "against: 0" in cli("upgrade", "demo").out
    assert "    against: 0\n    low: lo  # theirs\n" in Path("data/demo/study.yml").read_text()
    assert results_of(cli)["results"]["d"]["cells"][0]["verdict"] == "lower"


def test_a_test_with_a_new_name_moves_no_number(site, cli):
    runs = "task,arm,ok\n" + "".join(f"{n},old,{n}\n{n},new,{2 * n + 3}\n" for n in range(4))
    write_study(site, study=STUDY, page=PAGE, files={"runs.csv": runs})
    assert "What moves: 1 change of method." in cli("upgrade", "demo").out
