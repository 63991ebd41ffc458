"""One warning for a fault that many rows share."""

from pathlib import Path

from ..errors import InputError, Warn


class Tally:
    """Counts each fault in a file, and keeps the place where it first occurs."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self._faults: dict[tuple[str, str, str | None], tuple[str, int]] = {}

    def add(self, place: str, noun: str, cause: str, fix: str | None = None) -> None:
        first, times = self._faults.get((noun, cause, fix), (place, 0))
        self._faults[noun, cause, fix] = first, times + 1

    def report(self, warn: Warn) -> None:
        for (noun, cause, fix), (place, times) in self._faults.items():
            extent = f"1 {noun}" if times == 1 else f"{times:,} {noun}s, of which this is the first"
            warn(InputError(f"{cause} ({extent})", file=self.path, place=place, fix=fix))
