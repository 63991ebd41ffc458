"""Cells that were all tested against each other, as a leaderboard or a matrix holds them."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

from ..model.result import Cell
from ..results.rankings import Ranking


@dataclass(eq=False)
class Family:
    """What grows with the square of its size is worked out only for a writer that asks."""

    ranking: Ranking
    cells: Sequence[Cell]
    names: Sequence[str]

    @cached_property
    def standings(self) -> list[list[int]]:
        """1 where a row's cell is established as better than a column's, −1 where as worse, and else 0."""
        return self.ranking.standings(self.cells)

    @cached_property
    def pairs(self) -> list[list[Cell]]:
        """Each cell less each of those after it. They are written as `ranking.differences` says."""
        return [[self.ranking.pair(cell, later) for later in self.cells[i + 1 :]] for i, cell in enumerate(self.cells)]
