"""What `export` does to its folder. None of this needs TeX."""

import json
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from studypress import InputError, Project
from studypress.writers.latex.pdf import Converter
from tests.generator.writers import boards
from tests.support import PAGE, STUDY, edit, scores_csv, write_files, write_study

NAMED = {"corpus/scores.csv": "Jane Roe", "people.csv": "Richard Roe"}
EXPORT = ("export", "demo", "--latex", "paper")


def contents(folder="paper"):
    files = (path for path in Path(folder).rglob("*") if path.is_file())
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in files}


@pytest.fixture
def study(site, cli):
    folder = write_study(site)
    assert cli(*EXPORT).status == 0
    return folder


def test_another_process_gives_the_same_bytes_and_only_an_export_loads_the_pdf_library(study):
    code = """import sys, studypress
site = studypress.Project(warn=print)
site.build(), site.study("demo").export("paper", check=True)
assert "typst" not in sys.modules
site.study("demo").export("again")
assert "typst" in sys.modules"""
    subprocess.run([sys.executable, "-c", code], check=True, capture_output=True)
    assert contents("again") == contents()


def test_check_fails_on_whatever_differs_and_writes_nothing(study, cli):
    Path("paper/study.bib").write_bytes(Path("paper/study.bib").read_bytes().replace(b"\n", b"\r\n"))
    write_files("paper", {"mine.tex": "Mine."})
    assert cli(*EXPORT, "--check").status == 0
    Path("paper/macros.tex").unlink()
    write_files("paper", {"study.bib": "Edited."})
    edit(study / "corpus/scores.csv", '"B","digest","north",a,3.2', '"B","digest","north",a,3')
    edit(study / "page.md", "{{ table(level) }}", "")
    before, checked = contents(), cli(*EXPORT, "--check")
    assert (checked.status, contents()) == (1, before)
    for fault in (
        "macros.tex is missing",
        "study.bib was edited",
        "score--b.pdf is out of date",
        "level.tex is no longer",
    ):
        assert fault in checked.out
    assert (cli("export", "demo", "--latex", "none", "--check").status, Path("none").exists()) == (1, False)


def test_it_removes_only_what_it_wrote(study, cli):
    write_files("paper", {"paper.tex": "Mine.", "figures/mine.pdf": "Mine."})
    (study / "page.md").write_text("No figures.")
    assert cli(*EXPORT).status == 0
    own = {"macros.tex", "numbers.tex", "study.bib", "studypress-export.json"}
    assert (contents().keys(), Path("paper/tables").exists()) == (own | {"paper.tex", "figures/mine.pdf"}, False)


@pytest.mark.parametrize("forgotten", [False, True])
def test_it_overwrites_nothing_of_the_authors(study, cli, forgotten):
    write_files("paper", {"tables/level.tex": "Mine."})
    if forgotten:
        Path("paper/studypress-export.json").unlink()
    before, refused = contents(), cli(*EXPORT)
    assert (refused.status, "'tables/level.tex'" in refused.err, contents()) == (2, True, before)


def test_it_refuses_a_folder_that_cannot_be_its_own(study, site, cli):
    write_study(site, "other")
    assert "another study" in cli("export", "other", "--latex", "paper").err
    assert "is a file" in cli("export", "demo", "--latex", "mkdocs.yml").err
    assert "only studypress writes" in cli("export", "demo", "--latex", "data/demo/versions/paper").err
    edit("paper/studypress-export.json", '"study.bib"', '"../mkdocs.yml"')
    assert "no export writes" in cli(*EXPORT).err
    edit("paper/studypress-export.json", '"files"', "<<<<<<< HEAD")
    assert "Restore it from git" in cli(*EXPORT).err


@pytest.fixture
def interrupted(study, cli, monkeypatch):
    """After the new numbers and the new record have moved in, and before the tables."""
    write_files(study, {"corpus/scores.csv": scores_csv(models=("B", "C"))})
    replace = Path.replace

    def fail_on_tables(path, target):
        if "tables" in Path(target).parts:
            raise OSError(28, "No space left on device")
        return replace(path, target)

    with monkeypatch.context() as patch:
        patch.setattr(Path, "replace", fail_on_tables)
        assert cli(*EXPORT).status == 2


def test_the_next_export_completes_an_interrupted_one(interrupted, study, cli):
    assert "is left from an interrupted export" in cli(*EXPORT, "--check").out
    write_files(study, {"corpus/scores.csv": scores_csv(models=("C", "D"))})
    assert cli(*EXPORT).status == cli("export", "demo", "--latex", "fresh").status == 0
    assert contents() == contents("fresh")


@pytest.mark.parametrize("name", ["tables/level.tex", "figures/score--a.pdf"])
def test_completing_it_loses_no_edit_that_was_made_meanwhile(interrupted, cli, name):
    assert Path("paper", name).exists()
    write_files("paper", {name: "Mine."})
    before, refused = contents(), cli(*EXPORT)
    assert (refused.status, repr(name) in refused.err, contents()) == (2, True, before)


def test_completing_it_removes_nothing_that_no_export_wrote(interrupted, cli):
    write_files("paper", {"paper.tex": "Mine.", "studypress-export-unfinished/removed": "paper.tex"})
    assert (cli(*EXPORT).status, Path("paper/paper.tex").read_text()) == (2, "Mine.")


def test_names_stay_when_figures_move(site):
    calls = ["score", 'score, caption="Again"', 'score, layout="bars", model="A"', 'level, id="Main"']
    exports = []
    for order in (calls, calls[::-1]):
        write_study(site, page="\n\n".join(f"{{{{ figure({call}) }}}}" for call in order))
        exports.append(Project(warn=print).study("demo").export("paper"))
    assert (exports[1].changes, len(exports[1].names["figures"])) == ({}, 4)
    assert exports[1].names["figures"][0] == "Main"
    assert "score-bars-model-a" in exports[1].names["figures"]


def test_an_old_version_exports_without_its_corpus_and_nothing_withdrawn_or_private(site, cli):
    study = STUDY.replace("tables:\n", "tables:\n  people: {from: people.csv, publish: false}\n")
    study = study.replace("design: {", "design: {table: scores, ")
    study += "  kept: {summary: score, table: people}\n"
    page = PAGE + '\n{{ table(scores) }}\n\n{{ figure(kept, layout="dots") }}\n'
    files = {name: scores_csv(companies=[who, "south", "east", "west"]) for name, who in NAMED.items()}
    folder = write_study(site, study=study, page=page, files=files)
    assert cli("release", "demo").status == cli(*EXPORT).status == 0
    assert [who for who in NAMED.values() if who.encode() in b"".join(contents().values())] == ["Jane Roe"]
    write_files(folder, {"corpus/scores.csv": scores_csv()})
    assert cli("release", "demo", "--reason", "No names.").status == 0
    assert cli("withdraw", "demo", "corpus/scores.csv", "--reason", "It names a person.").status == 0
    shutil.rmtree(folder / "corpus")
    old = cli(*EXPORT, "--version", "1.0.0")
    assert (old.status, "Superseded by version" in old.err, b"Superseded" in contents()["study.bib"]) == (0, True, True)
    assert b"Roe" not in b"".join(contents().values())
    assert json.loads(contents()["studypress-export.json"])["version"] == "1.0.0"
    with pytest.raises(InputError, match=r"no version '9\.0\.0'"):
        Project().study("demo", "9.0.0").export("paper")


def test_what_cannot_be_drawn_is_named(site, cli, monkeypatch):
    pie = json.dumps({"data": [{"type": "pie", "values": [1, 2]}], "layout": {}})
    files = {"corpus/scores.csv": scores_csv(models=["Яндекс", "通义"]), "shares.plotly.json": pie}
    write_study(site, page='{{ figure("shares.plotly.json") }}', files=files)
    monkeypatch.setattr(Converter, "_with_system_fonts", property(lambda converter: converter._own))
    outcome = cli(*EXPORT)
    assert (outcome.status, "Figure 1, 'Shares', is left out" in outcome.err) == (0, True)
    assert "no font here has these letters, so they are boxes: '通义'\n" in outcome.err


def test_a_lone_k_goes_without_saying_as_on_the_page(site, cli):
    results = "results:\n  twice: {summary: ok, table: lengths, pass_all: 2, compare: model, by: []}\n"
    write_study(site, study=boards.STUDY.partition("results:")[0] + results, page="", files=boards.files())
    assert cli(*EXPORT).status == 0
    for place in ("k={2},model={ash},", "model={ash},", "model={ash},versus={oak},"):
        assert f"{{cell}}{{twice}}{{{place}}}" in Path("paper/numbers.tex").read_text("utf-8")
