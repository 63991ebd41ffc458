"""How a `summary` is declared and computed."""

import math
from typing import TYPE_CHECKING, ClassVar, Literal

from ....model.result import Cell, Explanation, Point
from ... import explanations as explain
from ...cells import NOT_FINITE, new_cell
from ...explanations import confidence, paragraph
from ...fields import Text
from ...spec import ResultSpec
from ...titles import in_a_sentence

if TYPE_CHECKING:
    from ...inference import Outcome
    from ...job import Computed, Job
    from ...selection import Selection

_NAMES = {"mean": "Mean", "median": "Median", "min": "Minimum", "max": "Maximum", "sum": "Total", "count": "Count"}
_MOST_ROWS_FOR_POINTS = 50_000


class Summary(ResultSpec):
    """A statistic of each arm, the baseline too. It is descriptive, and needs neither an `arm` nor a `unit`."""

    kind: ClassVar[str] = "summary"

    summary: Text
    """The column to describe. True and false are 1 and 0."""
    stat: Literal["mean", "median", "min", "max", "sum", "count"] = "mean"
    """`mean` is over units and has an interval. The others are over rows; `count` counts those that are not empty."""

    def number_columns(self) -> list[str]:
        return [] if self.stat == "count" else [self.summary]

    def other_columns(self) -> list[str]:
        return [self.summary] if self.stat == "count" else []

    def unused(self) -> set[str]:
        if self.stat != "mean":
            return {"baseline", "pair", "alpha"}
        return {"baseline"} if self.unit else {"baseline", "pair"}

    def compute(self, job: "Job") -> "Computed":
        from ...columns import label_sql
        from ...job import Computed

        metric, is_mean, is_count = job.describe(self.summary), self.stat == "mean", self.stat == "count"
        value = label_sql(job.table, self.summary, self.kind) if is_count else job.number(self.summary)
        rows = job.select({"y": value}, unit_optional=not is_mean)
        cells = self._over_units(job, rows) if is_mean and rows.unit else self._over_rows(job, rows)
        name = _NAMES[self.stat]
        if is_mean:
            method, explanations = self._about_the_mean(rows, [cell for cell, _ in cells])
        else:
            text = f"A {name.lower()} is taken over rows, and its n counts rows. It has no interval and is not tested."
            method, explanations = f"{name} over rows", [paragraph(f"The {name.lower()}", text)]
        return Computed(
            rows,
            cells,
            metric,
            "count" if is_count else "level",
            title=self._title(metric["label"]),
            method=method,
            explanations=explanations,
            n_counts=explain.units_counted(rows) if is_mean else "rows",
        )

    def _title(self, label: str) -> str:
        name = _NAMES[self.stat]
        needs_of = self.stat == "count" or label.lower().startswith(name.lower())
        return f"{name}{' of' * needs_of} {in_a_sentence(label)}"

    def _over_units(self, job: "Job", rows: "Selection") -> list[tuple[Cell, list[Point]]]:
        from ...inference import mean_of
        from ...means import one_dominates, pooled_units, unit_means

        cells = []
        for at, units in pooled_units(rows, unit_means(rows, ["y"]), ["y"]):
            weights = units["weight"]
            cell = _mean_cell(at, mean_of(units["y"], self.alpha), int(weights.sum()), one_dominates(rows, at, weights))
            cells.append((cell, job.points(rows, units, units["y"])))
        return cells

    def _over_rows(self, job: "Job", rows: "Selection") -> list[tuple[Cell, list[Point]]]:
        from ...columns import LARGEST
        from ...inference import mean_interval
        from ...means import dominated_cells

        aggregates = {"n": "count(*)", "estimate": f"{self.stat}(y)"}
        if self.stat != "count":
            aggregates["size"] = "max(abs(y))"  # To DuckDB, NaN is the largest number.
        if self.stat == "mean":
            aggregates |= {"spread": f"stddev_samp(y) filter (abs(y) < {LARGEST})", "binary": "bool_and(y in (0, 1))"}
        dominated = dominated_cells(rows, "y" if self.stat == "sum" else None)
        points = self._rows_as_points(job, rows)
        cells = []
        for at, total in rows.totals(**aggregates):
            n, key = total["n"], tuple(at.items())
            if not math.isfinite(size := total.get("size", 0)) or size >= LARGEST:
                cell = new_cell(at, None, n=n, rows=n, reason=NOT_FINITE)
            elif self.stat == "mean":
                outcome = mean_interval(total["estimate"], total["spread"], size, n, self.alpha, binary=total["binary"])
                cell = _mean_cell(at, outcome, n, dominated=False)
            else:
                cell = new_cell(at, total["estimate"], n=n, rows=n, dominated=key in dominated)
            cells.append((cell, points.get(key, [])))
        return cells

    def _rows_as_points(self, job: "Job", rows: "Selection") -> dict[tuple[tuple[str, str], ...], list[Point]]:
        if self.stat in ("sum", "count") or rows.rows > _MOST_ROWS_FOR_POINTS:
            return {}
        if not job.wants_points(min(rows.sizes.values())):
            return {}
        each = rows.each_row(["y"])
        parts = (part for columns in rows.cell_columns() for part in each.split(columns))
        return {tuple(at.items()): job.points(rows, part, part["y"]) for at, part in parts}

    def _about_the_mean(self, rows: "Selection", cells: list[Cell]) -> tuple[str, list[Explanation]]:
        # Of the two intervals, only Student's has degrees of freedom.
        wilson = {cell["df"] is None for cell in cells if cell["low"] is not None}
        level = confidence(self.alpha)
        names, found = [], explain.units(rows)
        if False in wilson:
            names.append("a t interval")
            text = f"A mean counts each unit once, and has a {level} t interval with df = n − 1. It is not tested."
            found.append(paragraph("The mean", text))
        if True in wilson:
            names.append("Wilson's interval")
            text = f"Where every unit's value is 0 or 1, the mean is a rate, with Wilson's {level} interval."
            found.append(paragraph("Rates", text))
        method = f"Mean of {'unit means' if rows.unit else 'rows'}" + (f", with {' or '.join(names)}" if names else "")
        return method, found + explain.pooling(rows)


def _mean_cell(at: dict[str, str], mean: "Outcome", rows: int, dominated: bool) -> Cell:
    numbers = {name: getattr(mean, name) for name in ("low", "high", "n", "df", "reason")}
    return new_cell(at, mean.estimate, **numbers, rows=rows, dominated=dominated)
