import pytest

from corpus_tools.patterns import Match
from corpus_tools.tabular import read_table
from corpus_tools.tabular.options import Expected, ReadOptions
from tests.logs import TEXT, write


@pytest.fixture(params=[1, -1], ids=["in order", "in reverse"])
def table(request, tmp_path):
    """Reads files as one table, with the same result in either order. A file's folder is its `arm`."""

    def rows_and_warnings(reader, files, uses=(), labels=(), **settings):
        matches, warnings = [], []
        for name, content in list(files.items())[:: request.param]:
            write(tmp_path / name, content)
            matches.append(Match(name, {"arm": name.split("/")[0]} if "/" in name else {}))
        expected = Expected(labels=frozenset(labels), named=frozenset([*uses, *labels]))
        rows = read_table(tmp_path, matches, ReadOptions(reader=reader, **settings), expected, warnings.append)
        assert TEXT not in repr(rows.to_pylist())
        return rows.to_pylist(), "\n".join(map(str, warnings))

    return rows_and_warnings
