"""The library under the commands. Its methods return data, print nothing, never exit, and raise `InputError`.

Each imports what it needs when it runs, so that importing this package loads no numeric library.
"""

from .project import Project
from .study import Study

__all__ = ["Project", "Study"]
