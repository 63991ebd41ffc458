"""Statistics from a table, and a versioned, published study from the same table.

    result = studypress.analyse(frame, contrast="solved", unit="task", arm="model", baseline="a")

What is public keeps working in every later release: the names in `__all__`, and those of their members that the
Python reference lists. Every submodule is internal. Importing this loads no numeric library.
"""

from corpus_tools.errors import InputError

from .api import Download, InputWarning, Project, Result, Study, Table, analyse, load
from .model import __version__ as __version__

__all__ = ["Download", "InputError", "InputWarning", "Project", "Result", "Study", "Table", "analyse", "load"]
