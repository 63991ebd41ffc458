import csv
import io
import re
import subprocess
import sys
from dataclasses import replace
from itertools import pairwise, product

import pytest
from hypothesis import given
from hypothesis import strategies as st

from corpus_tools.errors import InputError
from studypress.document.layouts.axes import PLAIN, axis_for
from studypress.document.layouts.figures import LAYOUTS
from studypress.document.tree import Document
from tests.generator.writers.pages import figure, files, table
from tests.generator.writers.sample import HOSTILE


@pytest.mark.parametrize(
    ("names", "layout"),
    [
        ("score", "forest"),
        ("level", "bars"),
        ("price", "bars"),
        ("link", "scatter"),
        ("curve", "line"),
        ("lean", "dots"),
        ("size", "before-after"),
        ("read written", "stacked"),
        ("score overall", "forest"),
    ],
)
def test_a_fitting_layout_is_chosen(context, shown, names, layout):
    assert shown(figure(context, names.split())).layout == layout


def test_a_forest_puts_each_estimate_on_the_axis_with_its_marker(context, shown):
    forest = shown(figure(context, ["score"]))
    digest, window = forest.all("circle")
    assert (forest.value_at(digest.get("cx")), forest.value_at(window.get("cx"))) == (-1.5, 0.15)
    assert forest.all("sp-hollow", forest.all("sp-chart")[0]) == [window]
    # The differences are 1.5 times (-0.9, -1, -1.1, -1), and t(3) is 3.182.
    whisker = forest.all("line", forest.all("sp-marks")[0])[0]
    assert (forest.value_at(whisker.get("x1")), forest.value_at(whisker.get("x2"))) == (-1.6949, -1.3051)
    assert forest.value_at(forest.all("sp-zero")[0].get("x1")) == 0
    assert forest.value_at(forest.all("rect")[0].get("x")) == -0.25
    assert forest.texts("sp-showing") == [
        "Pooled over model · against Full context · 95% confidence intervals · n = 4 units (company; each counts once)"
    ]
    assert "A caveat." in forest.notes


def test_each_level_has_a_view_on_the_same_axis(context, shown):
    markup = figure(context, ["score"])
    views = [shown(markup, key) for key in ("p", "0", "1", "a")]
    assert len({view.all("sp-plot")[0].get("data-x") for view in views}) == 1
    assert [view.texts("sp-number")[0] for view in views[:3]] == ["−1.50", "−1.00", "−2.00"]
    assert views[2].texts("sp-showing")[0].startswith("Model: B")
    assert views[3].texts("sp-name") == ["A", "B", "Pooled"] * 2


def test_a_filter_pins_a_figure_and_orders_it(context, shown):
    pinned = shown(figure(context, ["score"], model="B", at={"strategy": ["window", "digest"]}))
    assert pinned.root.get("data-levels") is None
    assert pinned.texts("sp-name") == ["Window", "Digests"]
    assert shown(figure(context, ["by_item"], item=None)).texts("sp-name") == ["Digests", "Window"]


def test_a_stack_adds_its_parts(context, shown):
    # Steps sum to 31. Under `full`, four companies read 100 to 103 a step, and each writes 10.
    stack = shown(figure(context, ["read", "written"]))
    assert stack.texts("sp-value")[0] == f"{31 * 406 + 31 * 40:,}"
    assert stack.value_at(stack.all("sp-part")[1].get("x")) == 31 * 406
    shares = shown(figure(context, ["read", "written"], share=True))
    assert shares.texts("sp-number")[:3] == ["13,826", "91.0%", "9.0%"]
    formula, _, cells, _ = next(iter(context.worked.values()))
    assert (formula, len(cells)) == ('read(strategy="full").estimate + written(strategy="full").estimate', 2)
    alone = figure(Document(context.snapshot), ["read", "written"], share=True)
    # Three totals, and six parts both as shares and, in the table, as amounts.
    assert alone.count(' id="n-') == 15
    assert stack.texts("sp-evidence") == ["replayed"]


def test_a_line_spaces_numeric_steps_by_value(context, shown):
    line = shown(figure(context, ["curve"], strategy="full"))
    dots = line.all("circle")
    assert [line.value_at(dot.get("cx")) for dot in dots] == [1, 2, 3, 4, 5, 6, 10]
    assert line.value_at(dots[-1].get("cy"), "y") == 1015
    assert len(line.all("polygon")) == 1


def test_a_scatter_draws_every_unit_and_their_line(context, shown):
    scatter = shown(figure(context, ["link"]))
    assert len(scatter.all("circle")) == 4
    # The cost is twice the score and a half.
    (fit,) = scatter.all("line", scatter.all("sp-marks")[0])
    x, y = scatter.value_at(fit.get("x2")), scatter.value_at(fit.get("y2"), "y")
    assert y == (x.expected - 0.5) / 2
    assert files(context)["figure-1-points.csv"].startswith(b"result,model,name,x,y\n")


def test_a_gate_shows_each_run_beside_the_medians(context, shown):
    dots = shown(figure(context, ["lean"]))
    assert dots.texts("sp-name") == ["Full context", "Digests", "Window"]
    assert dots.texts("sp-value") == ["100 baseline", "40 −60.0%, rule met", "30 −70.0%, rule not met"]
    assert [len(dots.all("circle", row)) for row in dots.all("sp-row")] == [6, 6, 6]
    assert [row[0] for row in dots.rows(1)[1:]] == ["Full context"] * 6 + ["Digests"] * 6 + ["Window"] * 6


def test_before_comes_before_after(context, shown):
    assert shown(figure(context, ["size"])).texts("sp-value") == ["100 → 30", "200 → 90"]


def test_no_success_gets_words_and_no_bar(context, shown):
    bars = shown(figure(context, ["price"], task="x"))
    assert bars.texts("sp-value")[-1] == "never succeeded"
    assert len(bars.all("rect")) == 2


def test_a_grid_marks_established_cells_and_counts_them_against_chance(context, shown):
    grid = shown(figure(context, ["by_item"], layout="grid"))
    assert grid.texts("sp-marked", grid.all("table")[0]) == ["−1.50"] * 3
    assert "2 of 4 tested cells clear the bar" in grid.notes
    assert "about 0.2." in grid.notes


def test_opposite_effects_are_pointed_out_where_they_are_pooled(context, shown):
    markup = figure(context, ["opposed"])
    assert "hides opposite effects: higher for B, and lower for A" in shown(markup).notes
    assert "opposite" not in shown(markup, "0").notes


def test_evidence_classes_are_named_where_they_meet(context, shown):
    both = shown(figure(context, ["level", "read"]))
    assert both.texts("sp-evidence") == ["measured", "replayed"]
    assert both.texts("sp-panel-title") == ["Mean score (measured)", "Total read (replayed)"]
    assert not shown(figure(context, ["level"])).all("sp-evidence")


def test_private_and_withdrawn_points_are_explained_in_place(context, shown):
    for markup in (figure(context, ["hidden_link"]), figure(context, ["hidden"], layout="dots")):
        assert "because the data are private" in shown(markup).notes
        assert "north" not in markup
    withdrawn = Document(replace(context.snapshot, points={}))
    assert "no longer available" in shown(figure(withdrawn, ["lean"])).notes


def test_a_level_that_is_a_bare_number_gets_its_columns_name(context, shown):
    bars = shown(figure(context, ["curve"], layout="bars", strategy="full", step=[2, 10]))
    assert bars.texts("sp-name") == ["Step 2", "Step 10"]


def test_a_lone_pooled_number_is_joined_by_its_levels_unless_the_author_objects(context, shown):
    assert shown(figure(context, ["score"], strategy="digest")).texts("sp-name") == ["A", "B", "Pooled"]
    assert shown(figure(context, ["score"], strategy="digest", side_by_side=False)).texts("sp-name") == ["Digests"]


def test_too_many_cells_are_refused(context):
    result = context.snapshot.results["score"]
    crowded = replace(context.snapshot, results={"score": {**result, "cells": result["cells"] * 1000}}, points={})
    with pytest.raises(InputError, match="6,000 cells, and the limit is 5,000"):
        figure(Document(crowded), ["score"])


def test_the_csv_holds_every_level_unrounded(context):
    figure(context, ["score"], strategy="window")
    rows = list(csv.DictReader(io.StringIO(files(context)["figure-1.csv"].decode())))
    assert {row["model"]: float(row["estimate"]) for row in rows} == pytest.approx({"A": 0.1, "B": 0.2, "": 0.15})
    assert {(row["strategy"], row["label"], row["evidence"]) for row in rows} == {("window", "suggestive", "measured")}


@pytest.mark.parametrize(
    ("names", "options", "said"),
    [
        ("score", {"layout": "forrest"}, "Did you mean 'forest'"),
        ("score", {"captoin": "x"}, "Did you mean 'caption'"),
        ("score", {"strategy": "digets"}, "Did you mean 'digest'"),
        ("score", {"strategy": "full"}, "it is the baseline"),
        ("score", {"at": {"modle": "A"}}, "Did you mean 'model'"),
        ("score", {"model": []}, "is empty"),
        ("score", {"caption": 3}, "must be text"),
        ("score", {"labels": ["a", "b"]}, "a list of 1"),
        ("score", {"layout": "forest", "share": True}, "does nothing"),
        ("score", {"layout": "stacked"}, "do not add up"),
        ("score", {"layout": "scatter"}, "needs a correlation"),
        ("level", {"layout": "before-after"}, "exactly two sides"),
        ("level", {"x": "modl"}, "Did you mean 'model'"),
        ("lean", {"side_by_side": "yes"}, "true or false"),
        ("level read", {"layout": "stacked"}, "same unit"),
        ("price", {"task": None}, "not pooled"),
        ("curve read", {"x": "step"}, "'read' is not broken down by 'step'"),
        ("when", {}, "holds text"),
        ("score score", {}, "different results"),
    ],
)
def test_a_mistake_is_refused_with_a_fix(context, names, options, said):
    with pytest.raises(InputError, match=said) as refusal:
        figure(context, names.split(), **options)
    assert refusal.value.fix
    assert refusal.value.file is None


@pytest.mark.parametrize(
    ("make", "layout"), [*product([figure], LAYOUTS), *product([table], ["long", "pivot", "ranks"])]
)
def test_every_layout_draws_or_refuses_any_results(hostile_snapshot, shown, make, layout):
    names = list(hostile_snapshot.results)
    drawn = 0
    for chosen in [
        *([name] for name in names),
        *pairwise(names),
        *zip(names, names[5:], strict=False),
    ]:
        try:
            markup = make(Document(hostile_snapshot), list(chosen), layout=layout)
        except InputError:
            continue
        drawn += 1
        assert all(map(str.strip, markup.split("\n")))
        exhibit = shown(markup, "a")
        assert exhibit.all("table")
        assert set(re.findall('href="#(.*?)"', markup)) <= set(re.findall(' id="(.*?)"', markup))
        assert not exhibit.all("img") + exhibit.all("script")
        places = [
            part.get(name) for part in exhibit.all("circle") + exhibit.all("line") for name in ("cx", "cy", "x1", "y1")
        ]
        assert all(0 <= float(place.rstrip("%")) <= 100 for place in places if place), chosen
    assert drawn


def test_hostile_labels_stay_text(hostile_snapshot, shown):
    context = Document(hostile_snapshot)
    forest = shown(figure(context, ["score"], strategy="digest", caption="<i>as typed</i>"), "a")
    assert set(forest.texts("sp-name")) == {*HOSTILE, "Pooled"}
    assert "<i>as typed</i>" in forest.texts("sp-caption")[0]
    assert b",'=1+1," in files(context)["figure-1.csv"]


@given(st.lists(st.floats(-1e15, 1e15) | st.floats(-1e-6, 1e-6), max_size=3), st.booleans())
def test_an_axis_holds_its_values_and_has_distinct_ticks(values, from_zero):
    axis = axis_for(values, PLAIN, "level", from_zero=from_zero)
    assert all(0 <= axis.place(value) <= 100 for value in values)
    assert 2 <= len({label for _, label in axis.ticks}) == len(axis.ticks) <= 7


def test_ticks_carry_the_unit_and_shorten_large_numbers():
    def labels(high, unit):
        return [label for _, label in axis_for([high], {**PLAIN, "unit": unit}, "level", from_zero=True).ticks]

    assert labels(0.7, "proportion") == ["0%", "20%", "40%", "60%"]
    assert labels(70_000, "$") == ["$0", "$20k", "$40k", "$60k"]


def test_exhibits_load_no_numeric_library():
    code = "import sys, studypress.document.evaluation.evaluate, studypress.writers.html.prose; print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout.split()
    assert not {"numpy", "pyarrow", "duckdb", "pydantic", "plotly"} & set(loaded)


def test_a_forest_is_drawn_around_what_its_result_is_tested_against(plain_snapshot, shown):
    against = replace(plain_snapshot, results={"score": plain_snapshot.results["score"] | {"against": 3}})
    forest = shown(figure(Document(against), ["score"]))
    ((line,), (band,)) = forest.all("sp-zero"), forest.all("rect")
    assert (forest.value_at(line.get("x1")), forest.value_at(band.get("x"))) == (3, 2.75)
