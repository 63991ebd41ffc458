"""How well several raters agree on the same items."""

from ... import tested
from ...view import View

VIEW = View(claims=tested.CLAIMS, estimate_name="α")
