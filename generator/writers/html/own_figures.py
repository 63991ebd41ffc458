"""An author's own figure as HTML, and the file that it shows."""

import base64
import json

from markupsafe import Markup

from ...document.own_figure import Image, OwnFigure
from .inline import classes_of
from .templates import Render


def _file_name(figure: OwnFigure) -> str:
    return f"{figure.name}-own.{figure.image.suffix if figure.image else 'json'}"


def own_html(render: Render, figure: OwnFigure, still: Markup) -> Markup:
    """`still` is the plain redrawing of a Plotly figure, if there is one."""
    if not (figure.image or figure.plotly):
        return Markup()
    height = figure.plotly["layout"].get("height") if figure.plotly else None
    return render(
        "exhibits/own_figure.html",
        file=_file_name(figure),
        image=figure.image,
        alt=figure.alt,
        still=still,
        key=[(classes_of(item.style), item.words) for item in figure.key],
        height=min(max(round(height), 200), 1600) if isinstance(height, int | float) else 400,
    )


def own_files(figure: OwnFigure) -> dict[str, bytes]:
    if image := figure.image:
        return {_file_name(figure): _as_a_picture(image) if image.suffix == "svg" else image.data}
    return {_file_name(figure): json.dumps(figure.plotly, separators=(",", ":")).encode()} if figure.plotly else {}


def _as_a_picture(image: Image) -> bytes:
    """A browser runs and fetches nothing for an SVG that is an image. Wrapped so, it is one even at its own address."""
    size, data = f'width="{image.width}" height="{image.height}"', base64.b64encode(image.data).decode()
    return (
        f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {image.width} {image.height}" {size}>'
        f'<image {size} href="data:image/svg+xml;base64,{data}"/></svg>'
    ).encode()
