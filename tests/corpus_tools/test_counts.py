from importlib.metadata import version

import pytest

from corpus_tools import counts
from corpus_tools.counts import count_column, count_files
from corpus_tools.errors import InputError
from tests.logs import write
from tests.vocabulary import install

# printf 'the cat sat' | sha256sum
SHA256 = "77255f02a3435d1feb590482a2f1ebc8895eec0b4264d4f59ad8a9ba0c1cfadf"


@pytest.fixture(autouse=True)
def made_up(monkeypatch):
    install(monkeypatch)


def test_a_file_s_count_comes_with_its_evidence(tmp_path):
    (path := tmp_path / "a.txt").write_text("the cat sat")
    assert count_files([path], "made_up").to_pylist() == [
        {"file": path.as_posix(), "tokens": 3, "encoding": "made_up", "tiktoken": version("tiktoken"), "sha256": SHA256}
    ]


@pytest.mark.parametrize(("content", "tokens"), [(b"", 0), (b"\xef\xbb\xbfthe", 1), (b"the\r\n", 3)])
def test_line_endings_count_and_a_byte_order_mark_does_not(tmp_path, content, tokens):
    (path := tmp_path / "a.txt").write_bytes(content)
    assert count_files([path])["tokens"].to_pylist() == [tokens]


@pytest.mark.parametrize(
    ("content", "message"),
    [(b"a\n\xe9", "line 2: this is not UTF-8"), ("the".encode("utf-16-le"), "not UTF-8"), (b"a" * 11, "limit")],
)
def test_bytes_are_not_passed_off_as_tokens(tmp_path, monkeypatch, content, message):
    monkeypatch.setattr(counts, "MOST_TEXT_BYTES", 10)
    (path := tmp_path / "a.txt").write_bytes(content)
    with pytest.raises(InputError, match=message):
        count_files([path])


def test_cells_are_counted_exactly_as_they_are(tmp_path):
    texts = ["the cat\n\n", "NA", "1.10", "", None]
    path, said = write(tmp_path / "t.jsonl", [{"row": "007", "text": text} for text in texts]), []
    table = count_column(path, "text", ["row"], warn=said.append).to_pydict()
    assert table["tokens"] == [4, 2, 4, 0, None]
    assert (table["row"], table["source_row"]) == ([1, 2, 3, 4, 5], ["007"] * 5)
    assert "text" not in table
    assert [warning.place for warning in said] == ["row 5"]
