"""A drawing as SVG, with paths as paths and text as text; and any SVG as PNG or PDF."""

import io
import re
import unicodedata
from html import escape
from typing import TYPE_CHECKING

from ..core.text import visible
from ..figures.canvas.drawing import INKS, Box, Drawing, Label
from ..figures.canvas.listing import tokens_of
from ..figures.canvas.palette import FONT, MONO, PALETTES, Theme

if TYPE_CHECKING:
    from PIL import Image

BASELINE = 0.35
"""From the middle of a line of text down to its baseline, in ems."""

# The converter carries Liberation Sans, so text appears even on a machine that has no fonts.
_MONO = f"{MONO}, 'Liberation Sans'"


def writable(text: str) -> str:
    """The text with its control characters spelled out, since XML cannot hold most of them."""
    return re.sub("[\ufffe\uffff]", "\ufffd", visible(text))


def xml_text(text: str) -> str:
    return escape(writable(text))


def to_svg(
    drawing: Drawing, area: Box, theme: Theme, width: float, title: str = "", clear: bool = False
) -> str:
    """The part of the drawing within `area`, `width` units wide. `clear` leaves out the background."""
    colours = PALETTES[theme]
    place = f'x="{area.x:g}" y="{area.y:g}" width="{area.width:g}" height="{area.height:g}"'
    return "\n".join(
        [
            f'<svg xmlns="http://www.w3.org/2000/svg" width="{width:g}" '
            f'height="{width * area.height / area.width:g}" '
            f'viewBox="{area.x:g} {area.y:g} {area.width:g} {area.height:g}" role="img" '
            f'font-family="{FONT}" xml:space="preserve">',
            f"<title>{xml_text(title)}</title>",
            "" if clear else f'<rect {place} fill="{colours["background"]}"/>',
            *(_path(ink, data, colours) for ink, data in painted(drawing)),
            *(_text(label, colours) for label in drawing.labels),
            "</svg>\n",
        ]
    )


def painted(drawing: Drawing) -> list[tuple[str, str]]:
    """Each ink with all its path data, in the order of painting."""
    paths: dict[str, list[str]] = {ink: [] for ink in INKS}
    for piece in drawing.pieces:
        for ink, data in piece.paths:
            paths[ink].append(data)
    return [(ink, "".join(parts)) for ink, parts in paths.items() if parts]


def to_image(svg: str) -> "Image.Image":
    """The SVG as an image, with one pixel per unit."""
    import vl_convert
    from PIL import Image

    return Image.open(io.BytesIO(vl_convert.svg_to_png(_for_converter(svg))))


def to_png(svg: str, dots_per_inch: int) -> bytes:
    file = io.BytesIO()
    to_image(svg).convert("RGB").save(file, "PNG", dpi=(dots_per_inch, dots_per_inch))
    return file.getvalue()


def to_pdf(svg: str) -> bytes:
    """The SVG as a PDF file, with one point per unit."""
    import vl_convert

    return vl_convert.svg_to_pdf(_for_converter(svg))


def _path(name: str, data: str, colours: dict[str, str]) -> str:
    ink = INKS[name]
    style = f'fill="{colours[ink.fill] if ink.fill else "none"}"'
    if ink.line:
        style += f' stroke="{colours[ink.line]}" stroke-width="{ink.width:g}"'
    if ink.dash != "solid":
        style += f' stroke-dasharray="{ink.dash.replace("px", "")}"'
    if ink.opacity < 1:
        style += f' fill-opacity="{ink.opacity:g}" stroke-opacity="{ink.opacity:g}"'
    return f'<path class="{name}" {style} d="{data}"/>'


def _text(label: Label, colours: dict[str, str]) -> str:
    style = f'font-size="{label.size:.4g}" fill="{colours[label.colour]}" text-anchor="{label.anchor}"'
    style += {"plain": "", "bold": ' font-weight="bold"', "mono": f' font-family="{_MONO}"'}[label.face]
    spans = (
        xml_text(part)
        if colour == label.colour
        else f'<tspan fill="{colours[colour]}">{xml_text(part)}</tspan>'
        for colour, part in tokens_of(label)
    )
    return (
        f'<text x="{label.x:.1f}" y="{label.y + BASELINE * label.size:.1f}" {style}>{"".join(spans)}</text>'
    )


def _for_converter(svg: str) -> str:
    """The SVG with superscripts as small raised digits.

    Arial lacks most superscripts, and for one of them the converter may change the whole line's font.
    """

    def raised(digits: re.Match[str]) -> str:
        level = unicodedata.normalize("NFKC", digits[0])
        return f'<tspan baseline-shift="0.4em" font-size="70%">{level}</tspan>'

    return re.sub("[⁰¹²³⁴-⁹]+(?=[^<>]*<)", raised, svg)
