from datetime import date

import pytest


def column(files, name, *values, delimiter=",", **options):
    text = f"arm{delimiter}{name}\n" + "".join(f'a{delimiter}"{value}"\n' for value in values)
    return files.read(text, **options)[name]


@pytest.mark.parametrize(
    ("name", "values", "expected"),
    [
        ("x", ["1", "-2", "NA", ""], [1, -2, None, None]),
        ("x", ["1", "2.5", "1e-3", "+.5", "−1"], [1.0, 2.5, 0.001, 0.5, -1.0]),
        ("x", ["true", "TRUE", "False", "null"], [True, True, False, None]),
        ("x", ["12%", "1.1 %", "7%"], [0.12, 0.011, 0.07]),
        ("x", ["1,234.5", "1,234", "1,234,567"], [1234.5, 1234.0, 1234567.0]),
        ("x", ["$1.50", "-$2"], [1.5, -2.0]),
        ("x", ["9007199254740993"], [9007199254740993]),
        ("x", ["2024-02-01", "N/A"], [date(2024, 2, 1), None]),
        ("used", ["01/02/2024", "13/02/2024"], [date(2024, 2, 1), date(2024, 2, 13)]),
        ("score", ["007", "true"], [7, 1]),
        ("score", ["yes", "No"], [True, False]),
        ("score", ["1\u00a0234,5", "0,5"], [1234.5, 0.5]),
        ("task", [" 007 ", "", "cafe\u0301", "None"], ["007", None, "café", "None"]),
    ],
)
def test_values(files, name, values, expected):
    read = column(files, name, *values)
    assert (read, list(map(type, read))) == (expected, list(map(type, expected)))


@pytest.mark.parametrize(
    "values",
    [
        *(["007", "12"], ["yes", "no"], ["None", "a"], ["None"], ["1,2", "3"], ["1,234"], ["1", "inf"], ["1" * 25]),
        *(["1_000"], ["1e999"], ["01/02/2024"], ["2024-02-30"], ["$1", "€1"], ["10²"], ["2024-02-01 10:00"]),
    ],
)
def test_what_is_in_doubt_stays_text_where_the_study_does_not_use_it(files, values):
    assert column(files, "x", *values) == values


@pytest.mark.parametrize("value", ["inf", "-Infinity", "1e999", "#DIV/0!", "about 3", "1.2.3", "1,23.4", "1 2"])
@pytest.mark.parametrize("name", ["score", "used"])
def test_text_among_numbers_is_refused_and_kept_out_of_private_logs(files, name, value):
    with pytest.raises(Exception, match=f"line 4, column '{name}'") as refused:
        column(files, name, "1", "2", value)
    assert value in str(refused.value)
    assert value not in str(refused.value.redacted("t"))


@pytest.mark.parametrize(
    ("text", "point", "comma"),
    [
        ('arm,score\na,"1,234"\n', 1234, 1.234),
        ("arm;score\na;1,234\n", 1234, 1.234),
        ("arm;score\na;1.234\n", 1.234, 1234),
    ],
)
def test_a_lone_mark_before_three_digits_is_ambiguous(files, text, point, comma):
    assert "`decimal: point`" in files.refusal(text)
    assert [files.read(text, decimal=mark)["score"] for mark in ("point", "comma")] == [[point], [comma]]


def test_each_file_settles_its_own_decimal_mark(files):
    files.write("de.csv", "score;x\n1,234;0,5\n")
    files.write("us.csv", 'score,x\n"1,234",0.5\n')
    files.write("z.json", '{"score": 1.234}')
    assert files.table("*")["score"].to_pylist() == [1.234, 1234, 1.234]


def test_a_point_is_not_taken_for_thousands_in_a_file_of_commas(files):
    assert files.read('score,x\n1.234,"1,5"\n')["score"] == [1.234]
    assert "`decimal" in files.refusal('arm,score\na,1.234\na,"1,5"\n')


def test_day_and_month(files):
    assert "`dates: day-first`" in files.refusal("arm,used\na,01/02/2024\n")
    assert column(files, "used", "01/02/2024", dates="day-first") == [date(2024, 2, 1)]
    assert column(files, "used", "01/02/2024", dates="month-first") == [date(2024, 1, 2)]


def test_types_override(files):
    types = {"task": "number", "x": "text", "y": "boolean", "z": "date"}
    read = files.read("task,X,y,z\n007,1.10,1,2024-02-01T10:00\n", types=types)
    assert read == {"task": [7], "x": ["1.10"], "y": [True], "z": [date(2024, 2, 1)]}
    assert "'tusk'" in files.refusal("task\na\n", types={"tusk": "text"})
    assert "line 2" in files.refusal("y\nmaybe\n", types={"y": "boolean"})
    assert "line 2" in files.refusal("z\nsoon\n", types={"z": "date"})


@pytest.mark.parametrize("other", ["Full", "full.", "fu\u200bll"])
def test_labels_that_look_alike_are_warned_of(files, other):
    assert column(files, "task", "full", other) == ["full", other]
    assert files.warnings[0].place == "line 3, column 'task'"


def test_a_bare_number_among_percentages_is_warned_of(files):
    assert column(files, "score", "12%", "13") == [0.12, 13]
    assert files.warnings[0].found == "'13'"
