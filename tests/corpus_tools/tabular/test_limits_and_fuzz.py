import contextlib
import csv
import gzip
import io
import json

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from corpus_tools.errors import InputError
from corpus_tools.tabular import limits, text

reusing_files = settings(suppress_health_check=[HealthCheck.function_scoped_fixture], max_examples=80)
PIECES = [*'",;\t\n\r {}[]:-.%\0é', "arm", "score", "used", "1", "234", "e9", "Total", "true", "null", "\ufeff", "sep="]


@pytest.mark.parametrize(
    ("limit", "name", "content"),
    [
        ("TEXT_BYTES", "t.csv", "a\n" * 60),
        ("TEXT_BYTES", "t.csv.gz", gzip.compress(b"a" * 500, mtime=0)),
        ("DOCUMENT_BYTES", "t.json", " " * 60 + "{}"),
        ("LINE_CHARACTERS", "t.csv", "a" * 60),
        ("LINES", "t.jsonl", "\n" * 60),
        ("ROW_CELLS", "t.csv", "a" + "," * 60),
        ("JSON_VALUES", "t.json", str([[]] * 30)),
        ("ROWS", "t.jsonl", '{"a": 1}\n' * 60),
        ("COLUMNS", "t.json", json.dumps({f"c{n}": n for n in range(60)})),
        ("CELLS", "t.csv", "a,b\n" + "1,2\n" * 30),
        ("NESTING", "t.json", '{"a":' * 60 + "1" + "}" * 60),
        ("NESTING", "t.json", "[" * 5000),
    ],
    ids=lambda value: str(value)[:16],
)
def test_limits(files, monkeypatch, limit, name, content):
    monkeypatch.setattr(limits, limit, 50)
    assert "past the limit of 50 " in files.refusal(content, name)


@pytest.mark.parametrize("encoding", ["hex", "a\0", "unicode_escape", "klingon"])
def test_an_encoding_that_gives_no_text(files, encoding):
    assert "`encoding`" in files.refusal("a\n\\ud800\n", encoding=encoding)


@reusing_files
@given(st.lists(st.sampled_from(PIECES), max_size=30), st.sampled_from(["t.csv", "t.json", "t.jsonl"]))
def test_any_text_is_read_or_refused(files, pieces, name):
    with contextlib.suppress(InputError):
        files.write(name, "".join(pieces))
        files.table(name).validate(full=True)


@reusing_files
@given(
    st.lists(st.tuples(st.text('ab01.,;"\n\t =', min_size=1), st.floats(allow_nan=False, allow_infinity=False))),
    st.sampled_from(",;\t"),
)
def test_what_the_csv_module_writes_is_read_back(files, rows, delimiter):
    stream = io.StringIO()
    csv.writer(stream, delimiter=delimiter).writerows([("arm", "score"), *rows])
    read = files.read(stream.getvalue(), decimal="point", totals="keep")
    assert read == {"arm": [arm.strip() or None for arm, _ in rows], "score": [score for _, score in rows]}


@reusing_files
@given(st.text("ab\r\n\u2028"))
def test_blocks_split_no_line(monkeypatch, content):
    monkeypatch.setattr(text, "_BLOCK", 3)
    assert list(text.lines(content)) == io.StringIO(content, newline="").readlines()
