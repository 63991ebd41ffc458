"""How well several raters agree on the same items."""

from ... import tested
from ...view import View

VIEW = View(fields=tested.FIELDS, verdicts=tested.VERDICTS, claims=tested.CLAIMS, estimate_name="α")
