"""A whole exhibit as one Plotly figure, whatever its layout, with its panels one under the other."""

from ..document.exhibits import Exhibit, Plot
from ..document.layouts.notes import is_footnote
from ..document.text import plain
from .plotly import Paint, inert
from .plotly_panels import PLOT_PIXELS, Json, drawn

_GAP_PIXELS, _TOP_PIXELS, _LINE_PIXELS, _BOTTOM_PIXELS = 100, 70, 17, 90


def exhibit_figure(exhibit: Exhibit, paint: Paint) -> Json:
    """Of its first view, which is the only one where there is no selector."""
    panels = exhibit.chart[0].panels
    parts = [drawn(panel, exhibit.key, paint) for panel in panels]
    height = sum(each.pixels for each in parts) + _GAP_PIXELS * max(0, len(parts) - 1) or PLOT_PIXELS
    # The signs beside the numbers need their words, wherever the figure ends up.
    under = [" · ".join(parts) for _, parts in exhibit.showing[:1]] + [n for _, n in exhibit.notes if is_footnote(n)]
    above = _TOP_PIXELS + _LINE_PIXELS * len(under)
    layout: Json = {
        "title": {
            "text": inert(plain(*exhibit.caption)),
            "subtitle": {"text": "<br>".join(map(inert, under))},
            "x": 0.01,
            "y": 1,
            "yanchor": "top",
            "pad": {"t": 16},
        },
        "template": "none",
        "height": height + above + _BOTTOM_PIXELS,
        "margin": {"t": above, "b": _BOTTOM_PIXELS, "l": 20, "r": 20},
        "paper_bgcolor": paint("paper"),
        "plot_bgcolor": paint("paper"),
        "font": {"color": paint("ink")},
        "hovermode": "closest",
        "hoverlabel": {"align": "left"},
        "barmode": "overlay",
        "legend": {"orientation": "h", "yref": "container", "y": 0, "yanchor": "bottom"},
        "shapes": [],
        "annotations": [],
    }
    data, listed, top = [], set(), float(height)
    for index, (panel, each) in enumerate(zip(panels, parts, strict=True)):
        n = str(index + 1) if index else ""
        domain = [max(0, (top - each.pixels) / height), top / height]
        top -= each.pixels + _GAP_PIXELS
        layout[f"xaxis{n}"] = each.x | {"anchor": f"y{n}", "automargin": True}
        layout[f"yaxis{n}"] = each.y | {"anchor": f"x{n}", "domain": domain, "automargin": True}
        for trace in each.traces:
            is_new = bool(trace.get("showlegend")) and trace["name"] not in listed
            listed |= {trace["name"]} if is_new else set()
            data.append(trace | {"xaxis": f"x{n}", "yaxis": f"y{n}", "showlegend": is_new})
        if each.beside:
            other = len(parts) + index + 1
            layout[f"yaxis{other}"] = each.beside | {"anchor": f"x{n}", "overlaying": f"y{n}", "matches": f"y{n}"}
            # An axis is drawn only if some trace uses it.
            data.append({"type": "scatter", "x": [None], "y": [None], "xaxis": f"x{n}", "yaxis": f"y{other}"})
            data[-1]["showlegend"] = False
        layout["shapes"] += [shape | {"xref": f"x{n}", "yref": f"y{n} domain"} for shape in each.shapes]
        if title := ": ".join(filter(None, (panel.title, plain(*panel.summary) if isinstance(panel, Plot) else ""))):
            place = {"xref": f"x{n} domain", "yref": f"y{n} domain", "x": 0, "y": 1, "yanchor": "bottom"}
            layout["annotations"].append(place | {"text": f"<b>{inert(title)}</b>", "showarrow": False})
    return {"data": data, "layout": layout | {"showlegend": bool(listed)}}
