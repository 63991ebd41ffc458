import contextlib

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from corpus_tools.errors import InputError
from corpus_tools.yaml_text import load_yaml


def test_scalars_stay_as_typed():
    text = "a: [007, 1.10, no, None, NA, 1e3, 2026-01-02, 12:30, 'null']\nb: null\nc:\n007: x"
    typed = ["007", "1.10", "no", "None", "NA", "1e3", "2026-01-02", "12:30", "null"]
    assert load_yaml(text, "f").value == {"a": typed, "b": None, "c": None, "007": "x"}


def test_windows_text_reads_the_same():
    assert load_yaml("\ufeffa: |\r\n  one\r\n  two\r\nb: é\r\n", "f").value == {"a": "one\ntwo\n", "b": "é"}


def test_aliases_and_merges_work():
    text = "a: &base {x: 1, y: 2}\nb: {<<: *base, y: 3}"
    assert load_yaml(text, "f").value["b"] == {"x": "1", "y": "3"}


def test_a_tag_runs_nothing():
    assert load_yaml("a: !!python/object/apply:os.getcwd []", "f").value == {"a": []}


LAUGHS = "a0: &a0 [x, x]\n" + "".join(f"a{n}: &a{n} [*a{n - 1}, *a{n - 1}, *a{n - 1}]\n" for n in range(1, 25))


@pytest.mark.parametrize(
    ("text", "place", "cause"),
    [
        ("a: 1\nb:\n  c: 1\n  c: 2", "line 4", "'c' is repeated; it is first given on line 3"),
        ("a:\n\tb: 1", "line 2", "not valid YAML"),
        ("a: b: c", "line 1", "not valid YAML"),
        ("a: 1\n---\nb: 2", "line 2", "not valid YAML"),
        ("a: {{x}}", "line 1", "a key must be plain text"),
        ("a: " + "[" * 5000, "line 1", "nested more than 30"),
        ("a: &a [*a]", "line 1", "expands to more than"),
        (LAUGHS, "line ", "expands to more than"),
    ],
    ids=range(8),
)
def test_bad_yaml_is_refused_with_its_line(text, place, cause):
    with pytest.raises(InputError) as refused:
        load_yaml(text, "study.yml")
    assert refused.value.file == "study.yml"
    assert refused.value.place.startswith(place)
    assert cause in refused.value.cause


@settings(max_examples=400)
@given(
    st.lists(st.sampled_from([*"ab:-[]{}&*!|>?,'\"#%\n \t\\\0", "<<", ": ", "\\U", "9" * 9, "&a ", "*a"])).map("".join)
)
def test_any_text_is_read_or_refused(text):
    with contextlib.suppress(InputError):
        assert isinstance(load_yaml(text, "f").value, dict | list | str | None)


@pytest.mark.parametrize(
    ("text", "fix"),
    [("a:\n\tb: 1", "tabs"), ("a:\xa01\nb: 2", "no-break"), ("```yaml\na: 1", "```"), ("a: b: c", "quotes")],
)
def test_the_fix_names_what_was_pasted_in(text, fix):
    with pytest.raises(InputError) as refused:
        load_yaml(text, "f")
    assert fix in refused.value.fix
