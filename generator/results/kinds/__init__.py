"""One module for each kind of result. Each defines a `ResultSpec` subclass, and is found by being here."""

import pkgutil
from functools import cache
from importlib import import_module

from ..spec import ResultSpec


@cache
def all_kinds() -> dict[str, type[ResultSpec]]:
    modules = [import_module(f"{__name__}.{module.name}") for module in pkgutil.iter_modules(__path__)]
    classes = (value for module in modules for value in vars(module).values() if isinstance(value, type))
    return {spec.kind: spec for spec in classes if issubclass(spec, ResultSpec) and "kind" in vars(spec)}
