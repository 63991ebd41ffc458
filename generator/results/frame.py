"""The engine's aggregates as NumPy arrays, to be pooled and split into cells."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import combinations, pairwise

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from .labels import label_text

Floats = NDArray[np.float64]
Indices = NDArray[np.intp]
SHARE = "share"
"""The number by which a frame's rows are weighed when they are averaged, if it has one."""


def subsets(by: Sequence[str]) -> list[list[str]]:
    """Every subset of the `by` columns, the most pooled first."""
    return [list(kept) for size in range(len(by) + 1) for kept in combinations(by, size)]


@dataclass(frozen=True)
class Frame:
    codes: dict[str, NDArray[np.int32]]
    """For each label column, each row's place among that column's `labels`."""
    labels: dict[str, pa.Array]
    numbers: dict[str, Floats]

    @classmethod
    def of(cls, answer: pa.Table, aliases: Mapping[str, str], coded: Mapping[str, pa.Array]) -> "Frame":
        """`aliases` gives each label column's name in the query, and `coded` the labels of those that are codes."""
        codes, labels = {}, {}
        for column, alias in aliases.items():
            if column in coded:
                labels[column] = pa.concat_arrays([coded[column], pa.nulls(1, pa.string())])
                codes[column] = answer[alias].fill_null(len(coded[column])).to_numpy()
            else:
                encoded = answer[alias].combine_chunks().dictionary_encode(null_encoding="encode")
                codes[column], labels[column] = encoded.indices.to_numpy(), encoded.dictionary
        others = (name for name in answer.column_names if name not in aliases.values())
        return cls(codes, labels, {name: np.asarray(answer[name].to_numpy(), dtype=float) for name in others})

    @classmethod
    def joined(cls, parts: Sequence["Frame"]) -> "Frame":
        """Parts of one frame, one after the other."""
        codes = {column: np.concatenate([part.codes[column] for part in parts]) for column in parts[0].codes}
        return cls(codes, parts[0].labels, {n: np.concatenate([part[n] for part in parts]) for n in parts[0].numbers})

    def __len__(self) -> int:
        return len(next(iter(self.numbers.values())))

    def __getitem__(self, name: str) -> Floats:
        return self.numbers[name]

    def take(self, rows: Indices | NDArray[np.bool_] | slice) -> "Frame":
        codes = {column: array[rows] for column, array in self.codes.items()}
        return Frame(codes, self.labels, {name: array[rows] for name, array in self.numbers.items()})

    def beside(self, numbers: Mapping[str, Floats]) -> "Frame":
        return Frame(self.codes, self.labels, {**self.numbers, **numbers})

    def groups(self, columns: Sequence[str]) -> tuple[Indices, int]:
        """Each row's group, numbered from zero with no gaps, and how many groups there are."""
        ids, count = np.zeros(len(self), dtype=np.intp), min(1, len(self))
        for column in dict.fromkeys(columns):
            width = len(self.labels[column])
            ids, count = _without_gaps(ids * width + self.codes[column], count * width)
        return ids, count

    def collapse(self, columns: Sequence[str], means: Sequence[str] = (), *, in_order: bool = False) -> "Frame":
        """A row for each group, with `means` averaged and the other numbers added up.

        The rows are in the order of `groups` if any were merged, or if that is asked for.
        """
        ids, count = self.groups(columns)
        if count == len(self) and not in_order:
            return Frame({column: self.codes[column] for column in columns}, self.labels, self.numbers)
        member = np.empty(count, dtype=np.intp)
        member[ids] = np.arange(len(self))
        shares = self.numbers.get(SHARE)
        sizes = np.bincount(ids, shares)
        numbers = {
            name: np.bincount(ids, v if shares is None else v * shares) / sizes
            if name in means
            else np.bincount(ids, v)
            for name, v in self.numbers.items()
        }
        return Frame({column: self.codes[column][member] for column in columns}, self.labels, numbers)  # type: ignore[arg-type]

    def split(self, columns: Sequence[str]) -> Iterator[tuple[dict[str, str], "Frame"]]:
        """Each group's coordinates and its rows."""
        if not columns and len(self):
            yield {}, self
            return
        ids, count = self.groups(columns)
        order = np.argsort(ids.astype(np.min_scalar_type(count)), kind="stable")
        for start, stop in pairwise([0, *np.cumsum(np.bincount(ids))]):
            part = self.take(order[start:stop])
            yield {column: label_text(self.labels[column][part.codes[column][0]].as_py()) for column in columns}, part

    def names(self, columns: Sequence[str]) -> list[str]:
        """Each row's labels in those columns, as one name."""
        values = (self.labels[column].take(self.codes[column]).to_pylist() for column in dict.fromkeys(columns))
        return [" / ".join(label_text(v) for v in row if v is not None) for row in zip(*values, strict=True)]


def _without_gaps(keys: Indices, bound: int) -> tuple[Indices, int]:
    if bound > 4 * len(keys):
        distinct, ids = np.unique(keys, return_inverse=True)
        return ids, len(distinct)
    # Marking is several times quicker than sorting.
    seen = np.zeros(bound, dtype=bool)
    seen[keys] = True
    return (np.cumsum(seen) - 1)[keys], int(seen.sum())
