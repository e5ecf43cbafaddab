"""Plotly charts as files. Only plotly.js can lay one out, so the reader's browser draws it, and sends SVG."""

import re
from html import unescape
from xml.etree import ElementTree

import plotly.graph_objects as go

from ..core.errors import InputError
from ..core.files import require_size
from ..figures.canvas.palette import FONT
from .formats import SIZES, Size, picture

NAMESPACE = "http://www.w3.org/2000/svg"
MARGIN = 0.02
"""The space around a chart, as a share of its size."""
MOST_BYTES = 8 * 2**20
_DRAWN = {
    f"{{{NAMESPACE}}}{tag}"
    for tag in ("svg", "g", "defs", "clipPath", "path", "rect", "line", "circle", "text", "tspan")
}

ElementTree.register_namespace("", NAMESPACE)


def chart_title(figure: go.Figure) -> str:
    return unescape(re.sub("<[^>]*>", "", figure.layout.title.text or "Chart"))


def chart_pixels(size: Size, height: int | None) -> tuple[int, int]:
    """The width and height at which to lay out a chart that is `height` tall on its page.

    A tall chart has a page's whole width there, and its labels need it; a small one gets larger type.
    """
    height = height or 450
    width = 1216 if height >= 400 else 800
    return width, max(height, width * 9 // 16) if size == "slide" else round(height * 1.2)


def chart_picture(svg: str, pixels: tuple[int, int], kind: str, size: Size) -> bytes:
    """A chart that was laid out at `pixels`, as PNG, SVG or PDF."""
    root = _shapes_and_text(svg)
    x, y = (-MARGIN * length for length in pixels)
    sheet = {"x": x, "y": y, "width": pixels[0] - 2 * x, "height": pixels[1] - 2 * y}
    if (background := root.find(f"{{{NAMESPACE}}}rect")) is not None:
        background.attrib |= {name: f"{value:g}" for name, value in sheet.items()}

    def drawn(width: float) -> str:
        root.attrib = {
            "width": f"{width:g}",
            "height": f"{width * pixels[1] / pixels[0]:g}",
            "font-family": FONT,
            "viewBox": " ".join(f"{value:g}" for value in sheet.values()),
        }
        return ElementTree.tostring(root, encoding="unicode")

    return picture(drawn, kind, SIZES[size])


def _shapes_and_text(svg: str) -> ElementTree.Element:
    """Parse a browser's SVG, without its images and links: the converter would read what they name."""
    require_size(len(svg), MOST_BYTES, "a chart")
    try:
        root = None if re.search("<!(DOCTYPE|ENTITY)", svg) else ElementTree.fromstring(svg)
    except (ElementTree.ParseError, ValueError):
        root = None
    if root is None or root.tag != f"{{{NAMESPACE}}}svg":
        raise InputError("The browser could not draw this chart. Reload the page, and try again.")
    for element in root.iter():
        element[:] = [child for child in element if child.tag in _DRAWN]
        element.attrib = {
            name: value for name, value in element.attrib.items() if not re.match("on|data-|.*href$", name)
        }
    return root
