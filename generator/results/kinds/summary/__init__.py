"""A statistic of each arm, the baseline too."""

from ... import tested
from ...view import View

VIEW = View(claims=tested.CLAIMS, points="estimates")
