"""Numbers, dates and text that were worked out elsewhere, a cell for each row."""

from ... import tested
from ...view import View

VIEW = View(verdicts=tested.VERDICTS, claims=tested.CLAIMS, n_in_table=False, given=True)
