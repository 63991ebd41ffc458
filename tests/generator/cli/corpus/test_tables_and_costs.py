import csv
import io

import pytest

from tests.logs import EXAMPLES, TEXT, TIME, lm_eval_results, write
from tests.vocabulary import install


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    install(monkeypatch)
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("STUDYPRESS_SECRET", "0123456789abcdef")
    for file, content in EXAMPLES.values():
        write(tmp_path / file, content)
    write(tmp_path / f"results_{TIME}.json", lm_eval_results({}, 2))
    (tmp_path / "card.yml").write_text("date: 2026-01-31\nper: 1\nmodels:\n  1.10: {input: 2, output: 10}\n")
    (tmp_path / "t.csv").write_text('model;user;input;output;note\n1.10;007;"1,5";3;=the cat\n')
    (tmp_path / "broken.jsonl").write_text('{"a": 1}\n{oops\n{}\n')


def rows(outcome):
    assert outcome.status == 0, outcome.err
    return list(csv.DictReader(io.StringIO(outcome.out)))


@pytest.mark.parametrize("reader", EXAMPLES)
def test_table_recognises_the_reader(cli, reader):
    outcome = cli("corpus", "table", EXAMPLES[reader][0])
    assert f"the {reader} reader" in outcome.err
    assert rows(outcome) == rows(cli("corpus", "table", EXAMPLES[reader][0], "--reader", reader)) != []
    assert TEXT not in outcome.out


def test_table_of_both_kinds_of_lm_eval_file(cli):
    results, samples = f"results_{TIME}.json", EXAMPLES["lm-eval"][0]
    table = rows(cli("corpus", "table", results, samples, "--file-column", "file"))
    assert [(row["file"], row["model"], row["item"]) for row in table] == [(samples, "lab/m", item) for item in "01"]
    assert "no rows" in cli("corpus", "table", results).err


def test_table_of_a_plain_file_takes_a_study_s_settings(cli):
    [row] = rows(cli("corpus", "table", "t.csv", "--set", "decimal=comma", "--set", "types={model: text}"))
    assert (row["model"], row["input"], row["note"]) == ("1.10", "1.5", "'=the cat")


def test_price_passes_other_columns_on_as_typed(cli):
    outcome = cli("corpus", "price", "t.csv", "--card", "card.yml", "--set", "decimal=comma")
    [row] = rows(outcome)
    assert (row["model"], row["user"], float(row["cost"])) == ("1.10", "007", 33)
    assert "rates of 2026-01-31" in outcome.err


@pytest.mark.parametrize("weights", ["1,1.25,0.1,5", "output=5, input=1, cache_read=0.1"])
def test_price_reads_logs(cli, weights):
    outcome = cli("corpus", "price", "responses.jsonl", "--weights", weights, "--assume-zero", "cache_write")
    assert [float(row["weighted"]) for row in rows(outcome)] == [40 + 6 + 100] * 2
    assert "Warning" not in outcome.err


def test_count(cli, tmp_path):
    (tmp_path / "a.txt").write_text("the cat sat")
    assert [(row["file"], row["tokens"]) for row in rows(cli("corpus", "count", "a.txt"))] == [("a.txt", "3")]
    [row] = rows(cli("corpus", "count", "t.csv", "--column", "note", "--keep", "user"))
    assert (row["user"], row["tokens"]) == ("007", "3")


def test_pseudonymize(cli, monkeypatch):
    [row] = rows(cli("corpus", "pseudonymize", "t.csv", "--column", "user"))
    assert (row["model"], row["user"][:3]) == ("1.10", "id_")
    [row] = rows(cli("corpus", "pseudonymize", "rollout.jsonl", "--column", "run"))
    assert (row["input"], row["run"][:3]) == ("6", "id_")
    monkeypatch.delenv("STUDYPRESS_SECRET")
    outcome = cli("corpus", "pseudonymize", "t.csv", "--column", "user")
    assert (outcome.status, outcome.out) == (2, "")


@pytest.mark.parametrize(
    ("command", "message"),
    [
        ("table responses.jsonl broken.jsonl", "broken.jsonl, line 2"),
        ("table responses.jsonl rollout.jsonl", "a command of their own"),
        ("table log.json --reader inspct", "Did you mean 'inspect'"),
        ("table absent.csv", "no such file"),
        ("table .", "is a folder"),
        ("table t.csv --set decimal", "KEY=VALUE"),
        ("table t.csv --set decimals=comma", "Did you mean 'decimal'"),
        ("count t.csv absent.txt", "no such file"),
        ("count t.csv --keep user", "--column"),
        ("count t.csv --column notes", "Did you mean 'note'"),
        ("price responses.jsonl", "either a card or weights"),
        ("price responses.jsonl --weights 1,5", "takes 4 numbers"),
        ("price responses.jsonl --card card.yml", "lacks the model"),
        ("price responses.jsonl --card absent.yml", "no such file"),
        ("pseudonymize t.csv --column user --column usr", "no column called 'usr'"),
    ],
)
def test_bad_input_prints_nothing(cli, command, message):
    outcome = cli("corpus", *command.split())
    assert (outcome.status, outcome.out) == (2, "")
    assert message in outcome.err
