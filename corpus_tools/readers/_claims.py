"""Which file a scored sample is counted with, when several have it."""

from collections import defaultdict
from collections.abc import Hashable, Sequence

from . import LogFile


class Claims:
    """The first file to claim a sample keeps it. So does one with other labels, whose arm would else lose rows."""

    def __init__(self, files: Sequence[LogFile]) -> None:
        self._files = files
        self._first: dict[Hashable, int] = {}
        self._first_by_labels: dict[Hashable, int] = {}
        self._repeats: dict[int, set[int]] = defaultdict(set)
        self._shares: dict[int, set[int]] = defaultdict(set)

    def keeps(self, index: int, *keys: Hashable) -> bool:
        """Any of the keys identifies the sample, and None is no key."""
        kept = True
        for key in filter(None, keys if len(self._files) > 1 else ()):
            if (first := self._first_by_labels.setdefault((key, self._files[index].labels), index)) != index:
                self._repeats[index].add(first)
                kept = False
            elif (first := self._first.setdefault(key, index)) != index:
                self._shares[index].add(first)
        return kept

    def repeats(self, index: int) -> list[LogFile]:
        return [self._files[other] for other in sorted(self._repeats[index])]

    def shares(self, index: int) -> list[LogFile]:
        return [self._files[other] for other in sorted(self._shares[index])]
