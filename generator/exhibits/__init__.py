"""A study page's figures and tables, and the selector that drives them."""

from .data_tables import data_table
from .figures import figure
from .selectors import selector
from .tables import table

__all__ = ["data_table", "figure", "selector", "table"]
