"""The animation: each step's values travel along their arrows, land, and rest for the caption to be read."""

import io
import math
from collections.abc import Callable, Iterator, Sequence

import numpy as np
from PIL import Image, ImageColor

from ..figures.canvas.drawing import Box, Drawing, Label, rectangle
from ..figures.canvas.palette import PALETTES, Theme
from ..figures.canvas.scene import Flight, text_on
from ..figures.sheets.still import Reel
from .svg import to_image, to_svg

TRAVEL_MS = 960
SECOND_STREAM = 0.6
"""The share of the travelling time after which the first operands set off."""
BEFORE_MS = 500
REST_MS = 1400
END_MS = 3000
FRAMES_PER_STEP = 16
MOST_FRAMES = 360
"""Pillow holds every frame in memory until it writes, so a long run gets fewer frames per step."""


def animation(
    reel: Reel, steps: Sequence[int], theme: Theme, width: int, progress: Callable[[float, str], object]
) -> bytes:
    frames = _frames(reel, steps, _Camera(reel.area, theme, width), progress)
    file = io.BytesIO()
    next(frames).save(file, "GIF", save_all=True, append_images=frames, loop=0)
    return file.getvalue()


def _frames(
    reel: Reel, steps: Sequence[int], camera: "_Camera", progress: Callable[[float, str], object]
) -> Iterator[Image.Image]:
    progress(0, "Choosing the colours")
    samples = dict.fromkeys(steps[index] for index in (0, len(steps) // 2, -1))
    stills = {step: camera.shoot(reel.scene(step)) for step in samples}
    palette = _Palette(list(stills.values()), camera.theme)
    travelling = min(FRAMES_PER_STEP, MOST_FRAMES // len(steps) - 3)
    for done, step in enumerate(steps):
        progress((done + 1) / (len(steps) + 1), f"Drawing step {step}")
        scene = reel.scene(step)
        still = stills.pop(step, None) or camera.shoot(scene)
        if scene.flights and travelling >= 3:
            for image, duration in _travel(camera, still, scene.flights, travelling):
                yield palette.frame(image, duration)
        yield palette.frame(still, END_MS if step == steps[-1] else REST_MS)


class _Camera:
    def __init__(self, area: Box, theme: Theme, width: int) -> None:
        self.area, self.theme, self.width = area, theme, width
        self.scale = width / area.width

    def shoot(self, drawing: Drawing, clear: bool = False) -> Image.Image:
        image = to_image(to_svg(drawing, self.area, self.theme, self.width, clear=clear))
        return image.convert("RGBA" if clear else "RGB")

    def pixels(self, box: Box) -> tuple[int, int, int, int]:
        left, top, right, bottom = (round(v * self.scale) for v in (box.x, box.y, box.right, box.bottom))
        return left, top, max(right, left + 1), max(bottom, top + 1)


def _travel(
    camera: _Camera, still: Image.Image, flights: Sequence[Flight], count: int
) -> Iterator[tuple[Image.Image, int]]:
    """The frames before `still`, with their durations. The cells written stay empty until values arrive."""
    covers = Drawing()
    for target in dict.fromkeys(flight.target for flight in flights if flight.size):
        covers.path("future", rectangle(target.grown(-0.6), _radius(target)))
    cover = camera.shoot(covers, clear=True)
    waiting = Image.composite(cover.convert("RGB"), still, cover)
    # The second operands cross first, so that the two streams do not hide each other on the way.
    flights = sorted(flights, key=lambda flight: flight.ink == "partner")
    starts = [SECOND_STREAM if flights[-1].ink == "partner" != flight.ink else 0 for flight in flights]
    numbered, blank = _sprites(camera, flights, True), _sprites(camera, flights, False)
    for frame in range(count + 1):
        shares = ((frame / count - start) / (1 - start) for start in starts)
        moving = {
            index: _along(flights[index], (1 - math.cos(math.pi * share)) / 2)
            for index, share in enumerate(shares)
            if share > 0
        }
        # A number that a moving cell covers in part is left out, so that no slivers of digits show.
        layers = [*enumerate(flight.source for flight in flights), *moving.items()]
        hidden, image = _covered([box for _, box in layers], len(flights)), waiting.copy()
        for place, (index, box) in enumerate(layers):
            if place >= len(flights) or (hidden[place] and flights[index].text):
                sprite = (blank if hidden[place] else numbered)[index]
                image.paste(sprite, camera.pixels(box)[:2], sprite)
        yield image, TRAVEL_MS // count if frame else BEFORE_MS
    yield Image.blend(image, still, 0.5), TRAVEL_MS // count


def _sprites(camera: _Camera, flights: Sequence[Flight], numbered: bool) -> list[Image.Image]:
    """Each flight's cell, cut out. One cell may fly in two inks, so each ink is drawn apart."""
    drawings = {flight.ink: Drawing() for flight in flights}
    for source, ink, text, size in dict.fromkeys((f.source, f.ink, f.text, f.size) for f in flights):
        drawings[ink].path(ink, rectangle(source.grown(-0.3 * _radius(source)), _radius(source)))
        drawings[ink].write(Label(source.centre, source.middle, text if numbered else "", size, text_on(ink)))
    sheets = {ink: camera.shoot(drawing, clear=True) for ink, drawing in drawings.items()}
    return [sheets[flight.ink].crop(camera.pixels(flight.source)) for flight in flights]


def _covered(boxes: Sequence[Box], first_moving: int) -> list[bool]:
    """For each box, whether a later one that moves reaches into its middle, where its number is."""
    x, y, width, height = np.array(boxes).T
    across = np.abs((x + width / 2)[:, None] - (x + width / 2)) < 0.3 * width[:, None] + width / 2
    down = np.abs((y + height / 2)[:, None] - (y + height / 2)) < 0.3 * height[:, None] + height / 2
    return np.triu(across & down, 1)[:, first_moving:].any(axis=1).tolist()


def _radius(box: Box) -> float:
    return 3 if min(box.width, box.height) >= 11 else 0


def _along(flight: Flight, t: float) -> Box:
    """The travelling cell, at `t` on the curve of its arrow."""
    source, target = flight.source, flight.target
    across = t * t * (3 - 2 * t)
    down = 0.9 * t * (1 - t) ** 2 + 2.1 * t * t * (1 - t) + t**3
    return source._replace(
        x=source.x + (target.centre - source.centre) * across,
        y=source.y + (target.middle - source.middle) * down,
    )


class _Palette:
    """One palette for all frames, so that nothing flickers. Pillow's own mapping would tint flat colours."""

    COMMONEST, BLENDED, UNSEEN = 32, 160, 255

    def __init__(self, samples: Sequence[Image.Image], theme: Theme) -> None:
        codes, counts = np.unique(
            np.concatenate([_codes(image).ravel() for image in samples]), return_counts=True
        )
        seen = _colours(codes[np.argsort(-counts, kind="stable")])
        blends = Image.fromarray(seen[None].astype(np.uint8)).quantize(self.BLENDED).getpalette() or []
        flat = [ImageColor.getrgb(colour) for colour in PALETTES[theme].values()]
        every = np.concatenate([flat, seen[: self.COMMONEST], np.reshape(blends, (-1, 3))[: self.BLENDED]])
        self.colours = np.unique(every, axis=0).astype(np.int32)[: self.UNSEEN]
        self.nearest = np.full(1 << 24, self.UNSEEN, np.uint8)

    def frame(self, image: Image.Image, duration: int) -> Image.Image:
        codes = _codes(image)
        indices = self.nearest[codes]
        if len(new := np.unique(codes[indices == self.UNSEEN])):
            self.nearest[new] = ((_colours(new)[:, None] - self.colours) ** 2).sum(axis=2).argmin(axis=1)
            indices = self.nearest[codes]
        result = Image.fromarray(indices)
        result.putpalette(self.colours.astype(np.uint8).tobytes())
        result.info["duration"] = duration
        return result


def _codes(image: Image.Image) -> np.ndarray:
    """Each pixel as one number."""
    return np.asarray(image.convert("RGBA")).view("<u4")[..., 0] & 0xFFFFFF


def _colours(codes: np.ndarray) -> np.ndarray:
    return (codes[:, None] >> np.array([0, 8, 16]) & 0xFF).astype(np.int32)
