"""How a `contrast` is declared and computed."""

from typing import TYPE_CHECKING, ClassVar, Literal, Self

from pydantic import model_validator

from corpus_tools.errors import InputError
from corpus_tools.yaml_text import Invalid

from ....model.formats import amount
from ....model.result import Explanation, MetricInfo, Quantity
from ... import explanations as explain
from ...explanations import confidence, paragraph
from ...fields import Positive, Text
from ...spec import ResultSpec
from ...titles import in_a_sentence

if TYPE_CHECKING:
    from ...job import Computed, Job
    from ...selection import Selection

FEWEST_TO_RESAMPLE = 30
MOST_TO_RESAMPLE = 200_000
_FIELLER = paragraph(
    "Fieller's interval",
    "The interval of a percent change holds every ratio r that the test of arm − r × baseline does not reject. So its "
    "p-value is that of the plain difference, and an uncertain baseline can leave it unbounded.",
)


class Contrast(ResultSpec):
    """Each arm against the baseline, with an interval and a verdict."""

    kind: ClassVar[str] = "contrast"

    contrast: Text
    """The column to compare. True and false are 1 and 0."""
    margin: Positive | None = None
    """The largest difference that does not matter, in place of the metric's; `null` for none. It is in percent under
    `scale: percent`."""
    wider_margin: Positive | None = None
    """A second, wider margin, to show how a claim of equivalence fares there. It never changes a verdict."""
    scale: Literal["difference", "percent"] = "difference"
    """`percent` gives the change as a percentage of the baseline's mean, with Fieller's interval."""
    weight: Literal["unit", "pair"] = "unit"
    """What counts once. `pair` lets a large unit weigh more, with a jackknife over the units."""
    method: Literal["t", "bootstrap", "welch"] = "t"
    """`t` is the paired t-test. `bootstrap` resamples the units and needs 30. `welch` is for arms with different
    units."""
    adjust: Literal["holm", "bh"] | None = None
    """Adjusts the verdicts for the number of cells, by Holm's method or Benjamini and Hochberg's."""

    @model_validator(mode="after")
    def _is_sound(self) -> Self:
        self.require_baseline()
        if self.method != "welch" and not self.unit:
            fix = "Add `unit: COLUMN`, such as the task. If each row stands alone and none match, use `method: welch`."
            raise Invalid("a contrast needs a `unit`: the independent thing that was measured under every arm", fix)
        if self.method != "welch" and self.arm in (*self.unit, *self.pair):
            fix = "Take it out of there. If the arms have different units, use `method: welch`."
            raise Invalid(f"the arm {self.arm!r} is also in `unit` or `pair`, so nothing could be matched", fix)
        if self.weight == "pair" and self.method == "welch":
            cause = "`weight: pair` counts matched pairs, and `method: welch` matches nothing"
            raise Invalid(cause, "Remove one of the two.", "weight")
        if self.weight == "pair" and self.method == "bootstrap":
            cause = "`weight: pair` has its own interval, which allows for a few large units as a bootstrap cannot"
            raise Invalid(cause, "Remove `method: bootstrap`.", "weight")
        if self.weight == "pair" and set(self.pair) <= set(self.unit):
            fix = "Add `pair: [COLUMN]` for what is matched inside a unit, or remove `weight`."
            raise Invalid("`weight: pair` needs a `pair` that is not the unit", fix, "weight")
        if self.adjust and self.method == "bootstrap":
            cause = "`adjust` works on p-values, and `method: bootstrap` decides by intervals and has none"
            raise Invalid(cause, "Remove one of the two.", "adjust")
        return self

    def number_columns(self) -> list[str]:
        return [self.contrast]

    def unused(self) -> set[str]:
        return set() if self.unit else {"pair"}

    def compute(self, job: "Job") -> "Computed":
        from ...inference import Question
        from ...job import Computed
        from ...sides import independent_sides, matched_sides
        from ...verdicts import judge

        metric, percent = job.describe(self.contrast), self.scale == "percent"
        margin = self._margin(job)
        rows = job.select({"y": job.number(self.contrast)})
        if self.method == "welch":
            sides, unmatched = independent_sides(job, rows)
        else:
            resampled, by_pair = self.method == "bootstrap", self.weight == "pair"
            sides, unmatched = matched_sides(job, rows, by_pair=by_pair, resampled=resampled, percent=percent)
        if self.method == "bootstrap":
            _check_resampling([side.sample.n for side in sides])

        cells = judge(sides, Question(self.alpha, margin, self.wider_margin, percent), self.adjust)
        for cell, side in zip(cells, sides, strict=True):
            cell["arm_level"], cell["baseline_level"] = side.sample.levels
            if self.method == "bootstrap":
                cell["p"] = None
                cell.pop("p_equivalence", None)
        quantity: Quantity = "percent" if percent else "difference"
        return Computed(
            rows,
            [(cell, side.points) for cell, side in zip(cells, sides, strict=True)],
            metric,
            quantity,
            title=f"{'Percent change' if percent else 'Change'} in {in_a_sentence(metric['label'])}",
            method=self._method_line(margin),
            explanations=self._explanations(rows) + self._equivalence(margin, metric, quantity),
            n_counts=explain.units_counted(rows) + (" in both arms" if self.method == "welch" else ""),
            margin=margin,
            unmatched=unmatched,
            extras=self.model_dump(include={"wider_margin", "adjust"}, exclude_none=True),
            settings={"margin": margin},
        )

    def _margin(self, job: "Job") -> float | None:
        margin = self.margin if "margin" in self.model_fields_set else job.metric(self.contrast).margin
        if self.wider_margin and not (margin and margin < self.wider_margin):
            fix = "Give the result or its metric a `margin`, and make `wider_margin` the larger of the two."
            raise InputError("`wider_margin` needs a narrower `margin` beside it", fix=fix)
        if self.scale == "percent" and margin and margin >= 100:
            cause = f"under `scale: percent` the margin is in percent, and {margin:g}% would allow a fall to nothing"
            raise InputError(cause, fix="Give this result its own `margin` in percent, or `margin: null`.")
        return margin

    def _method_line(self, margin: float | None) -> str:
        line = {
            "t": "Paired t-test on unit means" if self.weight == "unit" else "Mean over pairs, jackknifed by unit",
            "welch": "Welch's t-test on unit means",
            "bootstrap": "Percentile bootstrap, 10,000 resamples of the units",
        }[self.method]
        line += "; Fieller's interval" if self.scale == "percent" and self.method != "bootstrap" else ""
        line += "; TOST for equivalence" if margin and self.method != "bootstrap" else ""
        return line + explain.adjustment_name(self.adjust)

    def _explanations(self, rows: "Selection") -> list[Explanation]:
        found = explain.units(rows)
        if self.method != "welch":
            text = (
                "Each arm is compared with the baseline on the same units, and the same pairs if the result has any. "
                "What only one side has is left out, and counted as unmatched."
            )
            found.append(paragraph("Matching", text))
        text = (
            f"A difference is established when its {confidence(self.alpha)} interval excludes zero "
            f"(α = {self.alpha:g}, two-sided). Otherwise it is suggestive, which is no evidence of no effect."
        )
        found += [self._test(), paragraph("The bar", text)]
        if self.scale == "percent":
            text = "A percent change is 100 × (the arm's mean ÷ the baseline's mean − 1), not a mean of percentages."
            found += [paragraph("Percent change", text), *[_FIELLER] * (self.method != "bootstrap")]
        if self.weight == "unit":
            found += explain.pooling(rows)
        elif self.by:
            text = "Where pairs count once, pooling first averages each pair over the levels that it has."
            found.append(paragraph("Pooling", text))
        return [*found, explain.many_comparisons(self.adjust), explain.FRAGILITY]

    def _test(self) -> Explanation:
        if self.method == "bootstrap":
            return paragraph(
                "The bootstrap",
                "The units are resampled with replacement 10,000 times, from a fixed seed, and the interval is the "
                f"middle {confidence(self.alpha)} of the resampled estimates. There is no p-value.",
            )
        if self.method == "welch":
            return paragraph(
                "Welch's test",
                "The arms are treated as having different units, so nothing is matched. Welch's t-test compares the "
                "two sets of unit means without assuming equal variances. n counts both sides, and df is Welch and "
                "Satterthwaite's.",
            )
        if self.weight == "pair":
            return paragraph(
                "Counting every pair",
                "Every pair counts once, so a large unit weighs more. The error comes from leaving "
                "out one unit at a time (the jackknife), and df = (Σ size)² ÷ Σ size² − 1 over the units' sizes, "
                "which falls when a few units hold most of the pairs.",
            )
        return paragraph(
            "The paired t-test",
            "Each unit gives one difference, arm minus baseline, and counts once however large it is. A one-sample "
            "t-test with df = n − 1 is run on those differences. If every unit moves by the same amount there "
            "is no spread to test against, and the cell is only directional.",
        )

    def _equivalence(self, margin: float | None, metric: MetricInfo, quantity: Quantity) -> list[Explanation]:
        if margin is None:
            return []
        how = "" if self.method == "bootstrap" else " (two one-sided tests, or TOST)"
        rule = (
            f"An arm is equivalent to the baseline when its {confidence(2 * self.alpha)} interval lies wholly inside "
            f"the margin{how}. A difference that is established and also inside the margin is negligible."
        )
        size = f"The margin for {in_a_sentence(metric['label'])} is ±{amount(margin, metric, quantity, signed=False)}."
        if self.wider_margin:
            wider = amount(self.wider_margin, metric, quantity, signed=False)
            size += f" Equivalence is also reported at ±{wider}, which changes no verdict."
        adjusted = paragraph("Adjusted equivalence", "Where a result is adjusted, so are its tests of equivalence.")
        return [paragraph("Equivalence", rule), *[adjusted] * bool(self.adjust), paragraph("The margin", size)]


def _check_resampling(counts: list[int]) -> None:
    fix = "Remove `method: bootstrap`, to use the t-test."
    if min(counts) < FEWEST_TO_RESAMPLE:
        cause = f"a bootstrap's intervals are too narrow below {FEWEST_TO_RESAMPLE} units, and a cell has {min(counts)}"
        raise InputError(cause, fix=fix)
    if sum(counts) > MOST_TO_RESAMPLE:
        raise InputError(f"the cells hold more than the bootstrap's limit of {MOST_TO_RESAMPLE:,} units", fix=fix)
