"""macOS can store é as two characters, and git then checks it out elsewhere as one."""

from unicodedata import normalize

import pytest

from tests.support import STUDY, scores_csv, write_files

HEAD, *ROWS = scores_csv().splitlines(keepends=True)


@pytest.mark.parametrize("publish", ["true", "false"])
@pytest.mark.parametrize(("then", "now"), [("NFD", "NFC"), ("NFC", "NFD")])
def test_a_name_is_the_same_however_its_accents_are_stored(draft, then, now, publish):
    # The two spellings sort on either side of f.csv.
    files = {normalize(then, "runs/é.csv"): HEAD + "".join(ROWS[:24]), "runs/f.csv": HEAD + "".join(ROWS[24:])}
    draft.write(STUDY.replace("corpus/scores.csv", f"'runs/*.csv', publish: {publish}"), files=files)
    draft.release()
    file = (draft.folder / normalize(then, "runs/é.csv")).rename(draft.folder / normalize(now, "runs/é.csv"))
    assert "matches version 1.0.0" in draft.run("check")
    write_files(".", {file: file.read_text().replace(",a,5\n", ",a,5.1\n", 1)})
    assert draft.run("check", status=1).count("(changed)") == 1
    version = draft.release()
    draft.run("build")
    draft.run("verify", f"site/studies/demo/{version}/demo-{version}.zip")
