"""Keeps pyarrow from importing pandas on our account.

Wherever pandas is installed, pyarrow imports it on the first `pa.array(…)`, only to ask whether the argument is a
Series. That would take a large part of a build, and pyarrow has no setting against it.
"""

import inspect
import sys
from importlib.machinery import ModuleSpec
from types import FrameType, ModuleType


def _package(frame: FrameType) -> str:
    return str(frame.f_globals.get("__name__")).partition(".")[0]


def is_ours(frame: FrameType) -> bool:
    return _package(frame) in ("studypress", "corpus_tools")


class _Finder:
    """Refuses pandas to pyarrow while it works for us, and steps aside as soon as anyone else asks."""

    refused = False

    def find_spec(self, name: str, _path: object, _target: object = None) -> ModuleSpec | None:
        if name != "pandas":
            return None
        frame = (own := inspect.currentframe()) and own.f_back
        while frame and _package(frame) in ("importlib", "_frozen_importlib", "pyarrow"):
            frame = frame.f_back
        if frame and is_ours(frame) and frame.f_code is not import_pandas.__code__:
            self.refused = True
            raise ModuleNotFoundError("pandas is not needed here", name=name)
        others = (finder.find_spec(name, None) for finder in sys.meta_path if finder is not self)
        if self.refused and (spec := next(filter(None, others), None)) and spec.loader:
            execute = spec.loader.exec_module

            def execute_and_tell_pyarrow(module: ModuleType) -> None:
                execute(module)
                # It remembers a refusal, and would take a Series for a plain list. A conversion makes it look again.
                sys.modules["pyarrow"].nulls(0).to_pandas()

            spec.loader.exec_module = execute_and_tell_pyarrow  # type: ignore[method-assign]
            return spec
        return None


_FINDER = _Finder()


def keep_pandas_unloaded() -> None:
    if "pandas" not in sys.modules and _FINDER not in sys.meta_path:
        sys.meta_path.insert(0, _FINDER)


def import_pandas() -> ModuleType:
    import pandas

    return pandas  # type: ignore[no-any-return]
