"""A page that asks for what has rows and no cell is told why, and not that it may have misspelled it."""

import pytest

from tests.support import scores_csv, write_study

# No row of `ghost` has a match, and nor has any of `digest` for model C.
ROWS = scores_csv() + '"A","ghost","nowhere",a,1\n"C","digest","north",a,1\n"C","full","south",a,1\n'
ROWS += '"C","window","south",a,2\n'
WHY = "has rows but no cell, because every value is empty or has no match in the baseline"


@pytest.mark.parametrize(
    ("asked", "said"),
    [
        ('score(strategy="ghost")', f"strategy 'ghost' {WHY}"),
        ('figure(score, strategy=["digest", "ghost"])', f"strategy 'ghost' {WHY}"),
        ('score(strategy="digest", model="C")', f"strategy 'digest', model 'C' {WHY}"),
        ('table(score, strategy="digest", model="C")', f"strategy 'digest', model 'C' {WHY}"),
        ('score(strategy="digst")', "Did you mean"),
    ],
)
def test_the_error_names_it_and_says_why(site, cli, asked, said):
    write_study(site, page=f"{{{{ {asked} }}}}", files={"corpus/scores.csv": ROWS})
    outcome = cli("build")
    assert (outcome.status, said in outcome.err) == (2, True), outcome.err
