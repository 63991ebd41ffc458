"""A marker is planted in everything that is private, and looked for in everything that is made or said."""

import io
import json
import shutil
import zipfile
from pathlib import Path

import pytest
from pyarrow import parquet

from corpus_tools.errors import InputError
from studypress.tables.disclosure import without_own_names
from tests.support import edit, git, page_text, write_files, write_study

MARKER = "zqmarker"

STUDY = """\
title: A private study
authors: [Example Lab]
tables:
  raw: {from: "corpus/{company}/*.csv", publish: false}
  kept: {sql: select * from raw}
  sizes: {sql: "select strategy, count(*) as runs from raw group by all order by all", publish: true}
  open: {from: open.csv}
design: {table: kept, unit: company, pair: [item], arm: strategy, baseline: full}
metrics:
  score: {better: higher}
results:
  score: {contrast: score}
  level: {summary: score}
  middle: {summary: score, stat: median}
  link: {correlation: [score, cost]}
  price: {per_success: cost, success: passed}
  rule: {gate: score, require: [passed]}
  raters: {agreement: score, rater: judge}
  runs: {value: runs, table: sizes}
  heights: {summary: height, table: open, unit: [], pair: [], arm: null}
files: ["corpus/**", "*.txt"]
"""
PAGE = """\
{% call finding("costs", "Digests cost quality", score(strategy="digest").is_lower) %}
By {{ score(strategy="digest") }}. {{ figure(score) }}
{% endcall %}

""" + "\n\n".join(
    f"{{{{ {show}({name}) }}}}"
    for name in ("level", "middle", "link", "price", "rule", "raters")
    for show in ("figure", "table")
)


def private_files(shift=0.0):
    files = {}
    for unit in range(5):
        lines = [f"strategy,item,judge,score,cost,passed,{MARKER}_column"]
        for strategy, base in (("full", 7), ("digest", 5 + unit / 10 + shift)):
            for item in range(9 if unit == 0 else 2):  # One unit dominates, so that a caution is about it.
                for judge in range(2):
                    labels = f"{strategy},{MARKER}-item{item},{MARKER}-judge{judge}"
                    lines.append(f"{labels},{base + item + judge / 2},{unit + 1},{item > 0},{MARKER}-text")
        files[f"corpus/{MARKER}-unit{unit}/{MARKER}-file.csv"] = "\n".join(lines) + "\n"
    return files


@pytest.fixture
def study(site):
    return write_study(
        site, study=STUDY, page=PAGE, files=private_files() | {"open.csv": "height\n1\n2\n4\n", "a.txt": "a"}
    )


def contents(name, data):
    """The bytes, and whatever is packed in them."""
    yield name, name.encode() + data
    if data.startswith(b"PK\x03\x04"):
        with zipfile.ZipFile(io.BytesIO(data)) as archive:
            for member in archive.namelist():
                yield from contents(f"{name}!{member}", archive.read(member))
    elif data.startswith(b"PAR1"):
        yield name, repr(parquet.read_table(io.BytesIO(data)).to_pydict()).encode()


def leaks(site):
    files = [path for path in site.rglob("*") if path.is_file()]
    made = [path for path in files if not {"corpus", ".git"} & set(path.relative_to(site).parts[:3])]
    found = (part for path in made for part in contents(str(path.relative_to(site)), path.read_bytes()))
    return sorted({name for name, data in found if MARKER.encode() in data.lower()})


def test_the_marker_is_in_no_generated_byte_and_the_release_stands_in_for_the_rows(site, study, cli):
    said = []

    def run(*arguments, status=0):
        outcome = cli(*arguments)
        assert outcome.status == status, outcome.out + outcome.err
        said.append(outcome.out + outcome.err)
        return said[-1]

    git("init")
    with Path(".gitignore").open("a") as ignored:
        ignored.write("\ncorpus/\n")
    run("release", "demo")
    git("add", "-A")
    git("commit", "-m", "First")
    write_files(study, private_files(shift=0.5))
    run("results", "demo")
    run("check", status=1)
    assert "score" in run("review", "--base", "main")
    run("build")
    assert Path("site/studies/demo/demo-draft-sizes.csv").is_file()
    assert leaks(site) == []

    run("release", "demo", "--reason", "New scores")
    fingerprint = json.loads((study / "versions/1.1.0/description.json").read_text())["tables"]["raw"]["fingerprint"]
    shutil.rmtree(study / "corpus")
    assert "Attested by version 1.1.0, not recomputed: score, level" in run("check")
    run("build")
    report = run("verify", "site/studies/demo/1.1.0/demo-1.1.0.zip")
    assert "attested by the authors, not recomputed: score, level, middle, link, price, rule, raters\n" in report
    assert "Results recomputed: runs, heights\n" in report
    text = page_text(site)
    assert "Attested: score, level, middle, link, price, rule, raters." in text
    assert "Recomputed from public tables: runs, heights." in text
    assert fingerprint in text
    assert leaks(site) == []
    assert MARKER not in "".join(said).lower()

    (study / "open.csv").unlink()
    assert cli("check").status != 0
    assert cli("build").status == 2


def test_the_search_finds_the_marker_once_the_table_is_public(site, study, cli):
    edit(study / "study.yml", ", publish: false", "")
    assert cli("release", "demo").status == cli("build").status == 0
    found = leaks(site)
    assert "site/studies/demo/1.0.0/demo-1.0.0.zip!tables/kept.parquet" in found
    assert "site/studies/demo/index.html" in found


BAD_FILE = f"corpus/{MARKER}-unit9/{MARKER}-bad.csv"
HEADER = "strategy,item,judge,score,cost,passed"


@pytest.mark.parametrize(
    "content",
    [
        f"{HEADER}\nfull,a,b,{MARKER},1,true\n",
        f"{HEADER}\nfull,a,b,1,1,true,{MARKER},x\nfull,a,b,1,1,true\n",
        f'{HEADER}\nfull,"{MARKER},b,1,1,true\n',
        f"{HEADER},{MARKER},{MARKER}\nfull,a,b,1,1,true,1,2\n",
        f"{HEADER},company\nfull,a,b,1,1,true,{MARKER}\n",
        f"{HEADER}\nfull,{MARKER}\xe9,b,1,1,true\n".encode("latin-1"),
        f"{HEADER}\n{MARKER},a,b,1,1,true\n{HEADER}\n",
        "",
    ],
    ids=range(8),
)
def test_a_fault_in_a_private_file_names_nothing_in_it(study, cli, content):
    write_files(study, {BAD_FILE: content})
    outcome = cli("results", "demo")
    assert "corpus/{company}/*.csv" in outcome.err
    assert MARKER not in outcome.err.lower()


@pytest.mark.parametrize(
    ("old", "new", "said"),
    [
        ("select * from raw}", '"select *, item::int as i from raw"}', "mixes text with numbers"),
        ("select * from raw}", "select zqmarke_column from raw}", "column that does not exist"),
        ("count(*) as runs", "max(error(item)) as runs", "the SQL failed"),
        ("{contrast: score}", "{contrast: item}", "needs numbers"),
        ("{contrast: score}", "{contrast: zqmarke_column}", "no column"),
        ("{contrast: score}", "{contrast: score, arm: judge, baseline: zqmarke-judge}", "is not an arm"),
        ("{contrast: score}", '{contrast: score, where: "company::int > 1"}', "mixes text with numbers"),
        ("{contrast: score}", "{value: item}", "would copy rows"),
        ("{summary: score}", "{summary: score, by: [company]}", "names of the units"),
        ("{summary: score}", "{summary: score, by: [company], unit: []}", "names of the units"),
        ("{summary: score}", "{summary: score, table: raw, arm: company, unit: item, pair: []}", "names of the units"),
        ("false}", "false, price: {weights: {input: 1}, tokens: {input: zqmarke_column}}}", "no column called"),
        ("{from: open.csv}", '{from: "corpus/*/*.csv"}', "a private table reads too"),
        ('"*.txt"', "corpus/zqmarke-unit1/a.md", "there is no file"),
        ('"*.txt"', '"corpus/*/*.md"', "matches no file"),
        ("{company}/*.csv", "zqmarke-unit1/a.csv", "there is no file"),
    ],
)
def test_a_fault_in_the_study_file_quotes_nothing_private(study, cli, old, new, said):
    edit(study / "study.yml", old, new)
    outcome = cli("results", "demo")
    assert outcome.status == 2
    assert said in outcome.err
    assert MARKER not in outcome.err.lower()


def test_a_suggestion_keeps_only_names_that_the_study_file_has():
    error = InputError("there is no column called 'scor'", fix=f"Did you mean '{MARKER}'?")
    assert MARKER not in str(hidden := without_own_names(error, "scor"))
    assert hidden.cause == error.cause
    assert without_own_names(error, f"scor {MARKER}").fix == error.fix
    fix = f"If the column is text, set `types: {{{MARKER}: text}}`."
    error = InputError(f"{MARKER!r} should be a number", place=f"line 3, column {MARKER + chr(39)!r}", fix=fix)
    assert str(without_own_names(error, "")) == (
        "line 3, column (not shown): (not shown) should be a number\n"
        "  Fix: If the column is text, set `types: {COLUMN: text}`."
    )


def test_a_page_cannot_show_a_private_table(study, cli):
    write_files(study, {"page.md": '{{ table("kept") }}'})
    outcome = cli("build")
    assert (outcome.status, "private" in outcome.err, MARKER in outcome.err) == (2, True, False)


def test_an_unreadable_private_file_is_not_named(study, cli, monkeypatch):
    def refuse(_, path):
        raise PermissionError(13, "Permission denied", path)

    monkeypatch.setattr("corpus_tools.at_hand.AtHand.fingerprint", refuse)
    outcome = cli("results", "demo")
    assert (outcome.status, "Permission denied" in outcome.err, MARKER in outcome.err) == (2, True, False)


def test_files_leaves_out_a_link_to_a_private_file_and_refuses_a_copy(site, study, cli):
    private = next(study.glob("corpus/*/*.csv"))
    (study / "link.txt").symlink_to(private.relative_to(study))
    assert cli("release", "demo").status == 0
    assert leaks(study / "versions") == []
    shutil.copyfile(private, study / "copy.txt")
    outcome = cli("release", "demo", "--reason", "More files")
    assert (outcome.status, "a copy of a private file" in outcome.err) == (2, True)


def test_warnings_of_what_would_get_out(study, cli):
    assert "Warning" not in cli("results", "demo").err
    git("init")
    git("add", "-A")
    write_files(study, {f"corpus/{MARKER}-unit1/notes.md": "Notes"})
    edit(study / "study.yml", "{summary: score}", '{summary: score, where: "cost = 2"}')
    warnings = cli("results", "demo").err
    assert "5 of the private files ('corpus/{company}/*.csv') are tracked by git" in warnings
    assert "1 published files are in folders that 'corpus/{company}/*.csv' matched" in warnings
    assert "2 of this result's cells rest on one private unit" in warnings
    assert MARKER not in warnings


def test_making_a_released_file_private_points_to_withdraw(study, cli):
    assert cli("release", "demo").status == 0
    edit(study / "study.yml", "{from: open.csv}", "{from: open.csv, publish: false}")
    assert "studypress withdraw demo" in cli("results", "demo").err
