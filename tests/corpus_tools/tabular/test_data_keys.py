import json

import pytest

from corpus_tools.errors import InputError
from corpus_tools.patterns import Match
from corpus_tools.tabular import read_table
from corpus_tools.tabular.data_keys import find_data_keys
from corpus_tools.tabular.options import Expected, ReadOptions


@pytest.fixture
def read(tmp_path):
    def rows_and_warnings(*documents, uses=(), **settings):
        matches, warnings = [Match(f"{number}.json", {}) for number in range(len(documents))], []
        for match, document in zip(matches, documents, strict=True):
            (tmp_path / match.path).write_text(json.dumps(document))
        expected = Expected(named=frozenset(uses))
        table = read_table(tmp_path, matches, ReadOptions(**settings), expected, warnings.append)
        return [tuple(row.values()) for row in table.to_pylist()], "\n".join(map(str, warnings))

    return rows_and_warnings


ONE, NIL = {"ok": 1}, {"ok": 0}
SHAPES = [
    ([{"007": ONE}, {"b": NIL}], None, 1, [("007", 1), ("b", 0)]),
    ([[{"a": ONE}, {"b": NIL}]], None, 1, [("a", 1), ("b", 0)]),
    ([{"a": ONE, "b": NIL, "c": None}], None, 1, [("a", 1), ("b", 0), ("c", None)]),
    ([{"a": [ONE, NIL], "b": [NIL]}], None, 1, [("a", 1), ("a", 0), ("b", 0)]),
    ([{"m": {"a": ONE, "b": NIL}, "n": {"c": NIL}}], None, 2, [("m", "a", 1), ("m", "b", 0), ("n", "c", 0)]),
    ([{"v": 2, "r": {"s": {"a": ONE, "b": NIL, "c": ONE}}}], "r.s", 1, [("a", 1), ("b", 0), ("c", 1)]),
    ([{f"t{n}": n for n in range(6)}], None, 1, [(f"t{n}", n) for n in range(6)]),
]


@pytest.mark.parametrize(("documents", "records", "levels", "rows"), SHAPES)
def test_keys_that_are_data_are_recognised_and_read(read, tmp_path, documents, records, levels, rows):
    assert "the keys look like data" in read(*documents)[1]
    found = find_data_keys(sorted(tmp_path.iterdir()))
    assert (found.records, len(found.levels)) == (records, levels)
    assert read(*documents, records=records, keys=found.names) == (rows, "")
    assert not read(*documents, keys=[])[1]


@pytest.mark.parametrize(
    "document",
    [
        {"accuracy": 1, "f1": 0.5, "pass@1": 0.2, "pass@5": 0.4},
        {"config": {"model": "a"}, "metrics": {"score": 1}},
        [{"before": ONE, "after": NIL}, {"before": NIL, "after": NIL}],
        {"model": "a", "spent": {"input": {"tokens": 1}, "output": {"tokens": 2}}},
    ],
)
def test_ordinary_objects_draw_no_warning(read, document):
    assert not read(document)[1]


def test_a_study_may_mean_the_columns_unless_each_row_has_its_own(read):
    assert not read({"train": ONE, "test": NIL}, uses=["test.ok"])[1]
    assert "keys: [item]" in read({"a": ONE}, {"b": NIL}, uses=["a.ok"])[1]


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"keys": ["a", "b", "c"]}, "no object whose keys could be the column 'c'"),
        ({"keys": ["ok"]}, "a key differs from the 'ok' under it"),
        ({"keys": ["a", "A"]}, "a different name for each level"),
        ({"keys": ["a"], "records": "y"}, "nothing under 'y'"),
        ({"keys": ["a"], "reader": "csv"}, "is for JSON"),
        ({"records": "x"}, "set `keys` too"),
    ],
)
def test_keys_that_do_not_fit_are_refused(read, settings, message):
    with pytest.raises(InputError, match=message):
        read({"x": ONE}, **settings)
