"""A statistic of each arm, the baseline too."""

from ... import tested
from ...view import View

VIEW = View(fields=tested.FIELDS, verdicts=tested.VERDICTS, claims=tested.CLAIMS, points="estimates")
