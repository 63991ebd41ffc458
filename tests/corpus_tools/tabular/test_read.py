import subprocess
import sys

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from corpus_tools.errors import InputError
from tests.logs import EXAMPLES, write


def test_files_of_any_format_make_one_table(files):
    files.write("007/a.csv", "Score,x\n1,a\n2,b\n")
    files.write("1.10/a.json", '{"score": 2.5, "y": true}')
    files.write("empty/a.csv", "score,x\n")
    files.write("no/a.parquet", "")
    pq.write_table(pa.table({"score": [4], "y": [False]}), files.root / "no/a.parquet")
    assert files.table("{run}/a.*").to_pydict() == {
        "run": ["007", "007", "1.10", "no"],
        "score": [1, 2, 2.5, 4],
        "x": ["a", "b", None, None],
        "y": [None, None, True, False],
    }


def test_a_fault_names_its_own_file(files):
    for name, score in [("a", 1), ("b", '"x"'), ("c", 3)]:
        files.write(f"{name}.json", f'{{"score": {score}}}')
    with pytest.raises(InputError) as refused:
        files.table("*.json")
    assert refused.value.file == str(files.root / "b.json")


def test_a_path_and_a_file_must_agree(files):
    files.write("a.csv", "arm,score\na,1\n,2\n")
    assert files.table("{arm}.csv")["arm"].to_pylist() == ["a", "a"]
    files.write("b.csv", "arm,score\nc,1\n")
    with pytest.raises(InputError, match=r"b\.csv, line 2, column 'arm'"):
        files.table("{arm}.csv")


def test_a_file_that_lacks_a_metric_is_warned_of(files):
    files.write("a.csv", "arm,score\na,1\n")
    files.write("b.csv", "arm,scores\nb,1\n")
    files.table("*.csv")
    assert files.warnings[0].file.endswith("b.csv")


@pytest.mark.parametrize("patterns", [("a.csv", "*.csv"), ("a.*",)])
def test_the_same_rows_twice(files, patterns):
    files.write("a.csv", "arm,score\na,1\nb,2\n")
    files.write("a.json", '[{"arm": "a", "score": 1}, {"arm": "b", "score": 2}]')
    with pytest.raises(InputError, match="`duplicates: drop`"):
        files.table(*patterns)
    assert files.table(*patterns, duplicates="drop")["score"].to_pylist() == [1, 2]
    assert files.table(*patterns, duplicates="keep")["score"].to_pylist() == [1, 2, 1, 2]
    assert files.table("a.{copy}").num_rows == 4


def test_a_reader_of_another_tools_files(files):
    line = '{"id": "r1", "type": "message", "model": "007", "usage": {"input_tokens": 5, "output_tokens": 2}}\n'
    read = files.read(line, "t.jsonl", reader="usage")
    assert (read["model"], read["input"], read["cache_read"]) == (["007"], [5], [None])
    assert "Did you mean 'jsonl'" in files.refusal(line, reader="jsonl2")


def test_the_options_load_without_pyarrow():
    code = "import sys, corpus_tools.tabular.options, corpus_tools.csv_out; sys.exit('pyarrow' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code], check=False).returncode == 0


@pytest.mark.parametrize("size", [3, 60_000])
def test_a_combined_file_beside_its_parts(files, size):
    parts = {arm: [f"t{task},{task + len(arm)}\n" for task in range(size)] for arm in ("a", "bb")}
    for arm, lines in parts.items():
        files.write(f"{arm}.csv", "task,score\n" + "".join(lines))
    files.write("all.csv", "arm,task,score\n" + "".join(f"{a},{line}" for a in parts for line in parts[a][::-1]))
    with pytest.raises(InputError, match="rows are all in another"):
        files.table("*.csv")
    assert files.table("*.csv", duplicates="drop")["arm"].to_pylist() == ["a"] * size + ["bb"] * size


@pytest.mark.parametrize(
    ("smaller", "larger"), [("a,1\nb,2\nc,3\n", "a,1\nb,2\nc,4\nd,3\n"), ("a,1\na,0\n" * 2, "a,1\na,0\n" * 3)]
)
def test_files_that_are_alike_by_chance_are_both_read(files, smaller, larger):
    files.write("a.csv", "arm,score\n" + smaller)
    files.write("b.csv", "arm,score\n" + larger)
    assert files.table("*.csv").num_rows == (smaller + larger).count("\n")


def test_a_log_that_is_read_as_plain_rows_is_warned_of(files):
    write(files.root / "t.jsonl", EXAMPLES["claude-code"][1])
    files.table("t.jsonl", reader="jsonl")
    assert not files.warnings
    files.table("t.jsonl")
    assert "holds prompts and replies" in files.warnings[0].cause
    assert "`reader: claude-code`" in files.warnings[0].fix
    assert "`reader: inspect`" in files.refusal("x", "t.eval")
