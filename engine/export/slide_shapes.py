"""A drawing as PowerPoint's own shapes and text boxes: sharp at any size, and open to editing."""

import re
from collections.abc import Iterator
from itertools import count

from ..figures.canvas.drawing import INKS, Box, Drawing, Label
from ..figures.canvas.listing import tokens_of
from ..figures.canvas.palette import PALETTES, Theme
from .svg import painted, xml_text

EMU_PER_POINT = 12_700
TYPEFACES = {"plain": "Arial", "bold": "Arial", "mono": "Courier New"}
"""These fonts come with PowerPoint, and their letters are as wide as the layout assumes."""

_NAMESPACES = (
    'xmlns:a="http://schemas.openxmlformats.org/drawingml/2006/main" '
    'xmlns:p="http://schemas.openxmlformats.org/presentationml/2006/main"'
)
_COMMANDS = {"M": "moveTo", "L": "lnTo", "Q": "quadBezTo", "C": "cubicBezTo"}
_ALIGNMENTS = {"start": "l", "middle": "ctr", "end": "r"}


class ShapeGroup:
    """The part of a drawing within `area`, put on a slide at `place`, which is in points."""

    def __init__(self, area: Box, place: Box, theme: Theme, first_id: int) -> None:
        self.area, self.place, self.colours = area, place, PALETTES[theme]
        self.zoom = place.width / area.width
        self.ids = count(first_id)

    def xml(self, drawing: Drawing, name: str, description: str) -> str:
        x, y, width, height = self._emu(self.area)
        head = (
            f'<p:grpSp {_NAMESPACES}><p:nvGrpSpPr><p:cNvPr id="{next(self.ids)}" name="{name}" '
            f'descr="{xml_text(description)}"/><p:cNvGrpSpPr/><p:nvPr/></p:nvGrpSpPr><p:grpSpPr><a:xfrm>'
            f'<a:off x="{x}" y="{y}"/><a:ext cx="{width}" cy="{height}"/>'
            f'<a:chOff x="{x}" y="{y}"/><a:chExt cx="{width}" cy="{height}"/></a:xfrm></p:grpSpPr>'
        )
        paths = (self._freeform(ink, data) for ink, data in painted(drawing))
        return "".join([head, *paths, *map(self._text_box, drawing.labels), "</p:grpSp>"])

    def _length(self, pixels: float) -> int:
        return round(pixels * self.zoom * EMU_PER_POINT)

    def _emu(self, box: Box) -> tuple[int, int, int, int]:
        x = round(self.place.x * EMU_PER_POINT) + self._length(box.x - self.area.x)
        y = round(self.place.y * EMU_PER_POINT) + self._length(box.y - self.area.y)
        return x, y, self._length(box.width), self._length(box.height)

    def _shape(self, name: str, box: Box, looks: str, text: str = "") -> str:
        x, y, width, height = self._emu(box)
        kind = ' txBox="1"' if text else ""
        return (
            f'<p:sp><p:nvSpPr><p:cNvPr id="{next(self.ids)}" name="{name}"/><p:cNvSpPr{kind}/><p:nvPr/>'
            f'</p:nvSpPr><p:spPr><a:xfrm><a:off x="{x}" y="{y}"/><a:ext cx="{width}" cy="{height}"/></a:xfrm>'
            f"{looks}</p:spPr>{text}</p:sp>"
        )

    def _fill(self, colour: str | None, opacity: float = 1) -> str:
        if colour is None:
            return "<a:noFill/>"
        alpha = f'<a:alpha val="{round(opacity * 100_000)}"/>' if opacity < 1 else ""
        rgb = self.colours[colour][1:].upper()
        return f'<a:solidFill><a:srgbClr val="{rgb}">{alpha}</a:srgbClr></a:solidFill>'

    def _freeform(self, name: str, data: str) -> str:
        ink, area = INKS[name], self.area
        commands = []
        for command, points in segments(data):
            marks = "".join(
                f'<a:pt x="{self._length(x - area.x)}" y="{self._length(y - area.y)}"/>' for x, y in points
            )
            tag = _COMMANDS.get(command)
            commands.append(f"<a:{tag}>{marks}</a:{tag}>" if tag else "<a:close/>")
        unfilled = "" if ink.fill else ' fill="none"'
        dotted = ink.dash != "solid" and float(ink.dash.partition("px")[0]) < 3
        dash = "" if ink.dash == "solid" else f'<a:prstDash val="{"sysDot" if dotted else "dash"}"/>'
        looks = (
            '<a:custGeom><a:avLst/><a:gdLst/><a:ahLst/><a:cxnLst/><a:rect l="0" t="0" r="r" b="b"/>'
            f'<a:pathLst><a:path w="{self._length(area.width)}" h="{self._length(area.height)}"{unfilled}>'
            f"{''.join(commands)}</a:path></a:pathLst></a:custGeom>{self._fill(ink.fill, ink.opacity)}"
            f'<a:ln w="{self._length(ink.width)}">{self._fill(ink.line, ink.opacity)}{dash}</a:ln>'
        )
        return self._shape(name, area, looks)

    def _text_box(self, label: Label) -> str:
        box = label.box._replace(y=label.y - 0.6 * label.size, height=1.2 * label.size)
        runs = "".join(
            f'<a:r><a:rPr lang="en-US" noProof="1" sz="{round(label.size * self.zoom * 10) * 10}" '
            f'b="{int(label.face == "bold")}">{self._fill(colour)}'
            f'<a:latin typeface="{TYPEFACES[label.face]}"/></a:rPr><a:t>{xml_text(part)}</a:t></a:r>'
            for colour, part in tokens_of(label)
        )
        text = (
            '<p:txBody><a:bodyPr wrap="none" lIns="0" tIns="0" rIns="0" bIns="0" anchor="ctr"><a:noAutofit/>'
            f'</a:bodyPr><a:p><a:pPr algn="{_ALIGNMENTS[label.anchor]}"/>{runs}</a:p></p:txBody>'
        )
        return self._shape("label", box, '<a:prstGeom prst="rect"><a:avLst/></a:prstGeom><a:noFill/>', text)


def segments(data: str) -> Iterator[tuple[str, list[tuple[float, float]]]]:
    """The commands of a drawing's path data, each with its points; H and V become L."""
    x = y = 0.0
    for command, rest in re.findall(r"([A-Z])([^A-Z]*)", data):
        numbers = [float(number) for number in rest.replace(",", " ").split()]
        if command in "HV":
            command, numbers = "L", [numbers[0], y] if command == "H" else [x, numbers[0]]
        points = list(zip(numbers[::2], numbers[1::2], strict=True))
        x, y = points[-1] if points else (x, y)
        yield command, points
