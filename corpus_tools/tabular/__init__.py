"""Files of rows and columns, as people save them."""

from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from .read import read_file, read_table

__all__ = ["read_file", "read_table"]


def __getattr__(name: str) -> Any:
    # Reading needs pyarrow, which a build that only loads `options` should not wait for.
    if name not in __all__:
        raise AttributeError(name)
    from . import read

    return getattr(read, name)
