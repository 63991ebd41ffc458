"""What each `format` of the study file means: a table of defaults, so that there is one code path."""

from typing import NamedTuple


class StudyFormat(NamedTuple):
    number: int
    fits_the_test: bool
    """A result's test follows from its metric, and an agreement has an interval. Otherwise the test is a plain t."""
    needs_against: bool
    """A `value` with an interval must say what it is tested against. Otherwise that is zero."""
    holds_claims_to_tests: bool
    """A plain condition cannot order two uncertain estimates, and a title that ranks needs a claim that does."""
    differences_keep_units: bool
    """`a - b` of two cells prints in their unit. Otherwise it is a bare number."""
    warns_of_lost_cells: bool
    warns_of_huge_proportions: bool
    reads_notation: bool
    """`$…$` is maths and `[@key]` a citation. Otherwise they are text."""
    refuses_web_images: bool
    """An image from the web cannot be released. Otherwise it draws a warning."""
    settles_halves: bool
    """The order of a sum's terms does not decide which way a half is rounded. Otherwise its last bits do."""
    reads_all_braces: bool
    """`{{ … }}` in a title or a caption must work out. Otherwise what names nothing on the page is text."""


FORMATS = {
    1: StudyFormat(1, *[False] * 10),
    2: StudyFormat(2, *[True] * 10),
}
NEWEST = FORMATS[2]
