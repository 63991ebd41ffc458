import csv
import datetime
import io

import pyarrow as pa
from hypothesis import given
from hypothesis import strategies as st

from corpus_tools.csv_out import table_rows, write_csv


def written(columns, rows):
    stream = io.StringIO(newline="")
    write_csv(stream, columns, rows)
    return stream.getvalue()


def test_formulas_stay_text_and_negative_numbers_stay_numbers():
    rows = [("=1+1", -1.5), (" @x", "-2"), ("-2+3", None), ("a;=1", True), ("+1", float("nan"))]
    assert written(["=a", "b"], rows) == "'=a,b\n'=1+1,-1.5\n' @x,-2\n'-2+3,\n\"a;=1\",true\n'+1,\n"


@given(st.lists(st.lists(st.text('a",;\r\n é'), min_size=1, max_size=3), min_size=1))
def test_the_csv_module_reads_it_back(rows):
    expected = [["'" + cell if cell.startswith("\r") else cell for cell in row] for row in rows]
    assert list(csv.reader(io.StringIO(written(rows[0], rows[1:]), newline=""))) == expected


def test_table_rows():
    day = datetime.date(2024, 2, 1)
    table = pa.table({"a": pa.array(["x", None]).dictionary_encode(), "b": [day, None]})
    assert list(table_rows(table)) == [("x", day), (None, None)]
