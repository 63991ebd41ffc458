import json
from dataclasses import replace

import pytest
from plotly.graph_objects import Figure

from studypress.document.tree import Document
from studypress.writers.plotly import inert, plotly_figure
from tests.generator.writers.pages import figure, files


def first_plot(document, name, **options):
    figure(document, [name], **options)
    return Figure(plotly_figure(document.exhibits[-1].chart[0].panels[0], lambda _: "black"))


def test_a_curve_holds_its_cells_own_values_in_a_group_for_each_series(context):
    traces = first_plot(context, "curve").data
    assert [trace.name for trace in traces if trace.showlegend] == ["Full context", "Digests", "Window"]
    ribbon, line, dots = (trace for trace in traces if trace.legendgroup == "Full context")
    assert (ribbon.fill, line.x, line.y[-1], dots.y) == ("toself", (1, 2, 3, 4, 5, 6, 10), 1015, line.y)


@pytest.mark.parametrize("stored", [True, False])
def test_a_scatter_has_its_line_even_from_a_release_that_stored_none(plain_snapshot, stored):
    result = plain_snapshot.results["link"]
    cells = [{k: v for k, v in c.items() if stored or k not in ("slope", "intercept")} for c in result["cells"]]
    line, _ = first_plot(Document(replace(plain_snapshot, results={"link": result | {"cells": cells}})), "link").data
    # The cost is twice the score and a half.
    assert line.y == pytest.approx([(x - 0.5) / 2 for x in line.x])


def test_only_plots_get_a_plotly_file_and_its_labels_are_text(hostile_snapshot):
    document = Document(hostile_snapshot)
    figure(document, ["score"])
    figure(document, ["level"], x="model")
    (name,) = (name for name in files(document) if name.endswith(".json"))
    said = " ".join(
        t for plot in json.loads(files(document)[name]) for d in plot["data"] for t in d.get("hovertext", ())
    )
    assert name == "figure-2-plotly.json"
    assert "&lt;" in said and "<" not in said.replace("<br>", "")


def test_two_prices_in_a_label_are_not_tex_to_a_notebook():
    assert [inert(label) for label in ("$5 to $6", "Cost ($)")] == ["&#36;5 to &#36;6", "Cost ($)"]
