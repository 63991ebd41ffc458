"""What each column of a table holds, as far as guessing its role needs."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import pyarrow as pa

from corpus_tools.tabular.columns import MISSING
from corpus_tools.tabular.numbers import parse

from ..results.labels import is_text, label_text
from ..tables.engine import Engine, identifier, literal
from . import words

_SAMPLED_LEVELS = 200
_LONGEST_LABEL = 100
_MOST_SETTINGS = 12


@dataclass(frozen=True)
class Column:
    name: str
    kind: pa.DataType
    count: int
    """Of distinct values."""
    empty: int
    levels: list[str]
    """The first distinct values, in the order of the rows."""
    is_setting: bool = False
    """Whether its numbers were set by the experiment, as a temperature or a number of shots is."""

    @property
    def head(self) -> str:
        return words.head(self.name)

    @property
    def present(self) -> set[str]:
        return {level.lower() for level in self.levels} - set(MISSING)

    @property
    def is_binary(self) -> bool:
        return self.present <= {"0", "1", "true", "false", "yes", "no"} or self.is_outcome

    @property
    def is_outcome(self) -> bool:
        """Whether it says pass and fail, or the like, in words."""
        return len(self.present) > 1 and self.present <= {*words.SUCCESS, *words.FAILURE}

    @property
    def is_measure(self) -> bool:
        if self.is_setting or not self.present or self.head in words.NOT_MEASURED or pa.types.is_date(self.kind):
            return False
        if self.head in words.LABELS and not (self.is_fractional and self.count > 10):
            return False
        if not is_text(self.kind):
            return True
        if self.is_binary:
            return self.is_outcome or words.holds(self.name, words.MEASURED)
        # Numbers that were left as text, for being quoted, ambiguous or mixed with words.
        numbers = [parse(level) for level in self.present]
        return sum(each.is_number for each in numbers) * 2 > len(numbers) and not any(n.is_code for n in numbers)

    @property
    def is_fractional(self) -> bool:
        return bool(pa.types.is_floating(self.kind)) and any("." in level for level in self.levels)

    @property
    def is_label(self) -> bool:
        is_short = sum(map(len, self.levels)) <= _LONGEST_LABEL * len(self.levels)
        is_hinted = self.is_setting or self.head in words.LABELS
        is_plain = is_text(self.kind) and is_short and self.head not in words.NOT_MEASURED
        return self.count > 0 and not self.is_measure and (is_hinted or is_plain)


class Profile:
    def __init__(self, table: pa.Table) -> None:
        self.table = table
        self.rows: int = table.num_rows
        self._engine = Engine({"t": table})
        self.columns: dict[str, Column] = {}
        for name, values in zip(table.column_names, table.columns, strict=True):
            distinct = values.unique().drop_null()
            levels = [label_text(value) for value in distinct[:_SAMPLED_LEVELS].to_pylist()]
            self.columns[name] = Column(name, values.type, len(distinct), values.null_count, levels)
        for column in self._settings():
            self.columns[column.name] = replace(column, is_setting=True)

    def _settings(self) -> list[Column]:
        """Columns of a few numbers whose every combination was run once under every combination of the labels."""
        few = [
            column
            for column in self.columns.values()
            if (column.is_measure or column.name.lower() == "temperature")
            and 2 <= column.count <= _MOST_SETTINGS
            and not (column.empty or words.holds(column.name, [*words.HIGHER, *words.METRIC_VALUE, "outcome"]))
        ]
        labels = [column.name for column in self.labels()]
        if not few or (combinations := self.combinations(labels)) < 4:
            return []
        found: list[Column] = []
        for column in few:
            if self.combinations([*labels, column.name]) == combinations * column.count:
                labels, combinations = [*labels, column.name], combinations * column.count
                found.append(column)
        leaves_a_measure = any(column not in found for column in self.measures())
        return found if combinations == self.rows and leaves_a_measure else []

    def labels(self) -> list[Column]:
        """The columns that could have a role in the design."""
        return [each for each in self.columns.values() if each.is_label and each.empty * 2 < self.rows]

    def measures(self) -> list[Column]:
        return [column for column in self.columns.values() if column.is_measure]

    def combinations(self, names: Sequence[str]) -> int:
        return int(self._value(f"select count(*) from (select distinct {_list(names)} from t)")) if names else 1

    def determines(self, names: Sequence[str], other: str) -> bool:
        return self.combinations([*names, other]) == self.combinations(names)

    def shared(self, names: Sequence[str], arm: str) -> float:
        """The share of these columns' combinations that occur in more than one arm."""
        arms = f"select count(distinct {identifier(arm)}) as arms from t group by {_list(names)}"
        return self._value(f"select avg((arms > 1)::int) from ({arms})")

    def arms_with(self, metric: str, arm: str) -> list[str]:
        """The arms that have a value of the metric, in the order of the rows."""
        arms = self.table[arm].filter(self.table[metric].is_valid()).unique().drop_null()
        return [label_text(level) for level in arms.to_pylist()]

    def arms_beside(self, baseline: str, metric: str, arm: str, keys: Sequence[str]) -> list[str]:
        """The other arms that have the metric for some combination of the keys for which the baseline has it."""
        name = identifier(arm)
        groups = f"partition by {_list(keys)}" if keys else ""
        beside = self._engine.query(
            f"select distinct {name} from t where {identifier(metric)} is not null "
            f"qualify bool_or({name}::varchar = {literal(baseline)}) over ({groups})"
        )
        found = set(map(label_text, beside[arm].drop_null().to_pylist())) - {baseline}
        return [level for level in self.arms_with(metric, arm) if level in found]

    def _value(self, sql: str) -> float:
        return self._engine.query(sql).column(0)[0].as_py() or 0


def _list(names: Sequence[str]) -> str:
    return ", ".join(map(identifier, dict.fromkeys(names)))
