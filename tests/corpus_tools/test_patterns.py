import unicodedata

import pytest

from corpus_tools.errors import InputError
from corpus_tools.patterns import Match, find, is_literal, match_path


@pytest.fixture
def root(tmp_path):
    names = ["a/x.csv", "a/y.csv", "b/x.csv", "b/deep/z.csv", "top [1].csv", "versions/1.0.0/x.csv"]
    litter = [".hidden/x.csv", "a/.x.csv", "a/~$x.csv", "__pycache__/x.csv"]
    for name in names + litter:
        (tmp_path / "study" / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / "study" / name).touch()
    (tmp_path / "secret.csv").touch()
    return tmp_path / "study"


@pytest.mark.parametrize(
    ("pattern", "paths"),
    [
        ("a/x.csv", ["a/x.csv"]),
        (".\\a\\x.csv", ["a/x.csv"]),
        ("b/../a/?.csv", ["a/x.csv", "a/y.csv"]),
        ("*/x.csv", ["a/x.csv", "b/x.csv"]),
        ("**/*.csv", ["a/x.csv", "a/y.csv", "b/deep/z.csv", "b/x.csv", "top [1].csv"]),
        ("b/**", ["b/deep/z.csv", "b/x.csv"]),
        ("**/**/z.csv", ["b/deep/z.csv"]),
        ("top [1].csv", ["top [1].csv"]),
        (".hidden/*", [".hidden/x.csv"]),
    ],
)
def test_finds_and_agrees_with_match_path(root, pattern, paths):
    assert [match.path for match in find(root, pattern, ["versions"])] == paths
    assert all(match_path(pattern, path) == {} for path in paths)


@pytest.mark.parametrize(
    ("pattern", "path", "columns"),
    [
        ("seed{n}/{module}.{judge}.json", "seed007/a.gpt-4.1.json", {"n": "007", "module": "a", "judge": "gpt-4.1"}),
        ("{m}/{m}_{x}.csv", "a_b/a_b_c.csv", {"m": "a_b", "x": "c"}),
        ("{m}/{m}.csv", "a/b.csv", None),
        ("{m}.csv", "a/b.csv", None),
        ("{m}.csv", "a.csv.csv", {"m": "a.csv"}),
        ("**/*.csv", ".git/a.csv", None),
        ("*a" * 40 + "b", "a" * 200, None),
    ],
)
def test_names_become_columns(pattern, path, columns):
    assert match_path(pattern, path) == columns


def test_is_literal():
    assert [is_literal(p) for p in ("a [1].csv", "*.csv", "a?", "{x}.csv")] == [True, False, False, False]


def test_accents_match_however_they_are_stored(tmp_path):
    name = unicodedata.normalize("NFD", "résumé-café.csv")
    (tmp_path / name).touch()
    assert find(tmp_path, "résumé-{place}.csv") == [Match(name, {"place": "café"})]


@pytest.mark.parametrize(
    ("pattern", "message"),
    [
        ("a/xx.csv", "Did you mean 'x.csv'"),
        ("a", "a/*"),
        ("b/{m}/*.json", "nothing in 'b/{m}' matches '*.json'"),
        ("/etc/x.csv", "absolute"),
        ("C:\\data\\x.csv", "absolute"),
        ("a/../../secret.csv", "leaves"),
        ("versions/1.0.0/x.csv", "generated"),
    ],
)
def test_refusals(root, pattern, message):
    with pytest.raises(InputError) as refused:
        find(root, pattern, ["versions"])
    assert message in str(refused.value)


def test_matched_names_stay_out_of_a_redacted_message(root):
    with pytest.raises(InputError) as refused:
        find(root, "b/{m}/*.json")
    assert "deep" in str(refused.value)
    assert "deep" not in str(refused.value.redacted())


@pytest.mark.parametrize(("target", "pattern"), [("secret.csv", "a/*"), (".", "a/link/*"), (".", "**/secret.csv")])
def test_a_link_may_not_leave(root, target, pattern):
    (root / "a/link").symlink_to(root.parent / target)
    with pytest.raises(InputError, match="link leads out"):
        find(root, pattern)


def test_links_inside_are_followed_but_not_in_circles_or_into_what_is_excluded(root):
    for name, target in [("loop", "."), ("old", "versions"), ("deep", "b/deep")]:
        (root / "a" / name).symlink_to(root / target)
    assert [match.path for match in find(root, "a/**", ["versions"])] == ["a/deep/z.csv", "a/x.csv", "a/y.csv"]
