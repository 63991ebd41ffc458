"""Each arm against the baseline."""

from ... import tested
from ...view import View

VIEW = View(
    fields=tested.FIELDS | tested.MARGIN_FIELDS | tested.SIDE_FIELDS,
    verdicts=tested.VERDICTS,
    claims=tested.CLAIMS,
    estimate_name="Change",
    against_baseline=True,
    points="estimates",
)
