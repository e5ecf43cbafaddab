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
    covers, tokens = Drawing(), Drawing()
    for target in dict.fromkeys(flight.target for flight in flights if flight.size):
        covers.path("future", rectangle(target.grown(-0.6), _radius(target)))
    for source, ink, text, size in dict.fromkeys((f.source, f.ink, f.text, f.size) for f in flights):
        tokens.path(ink, rectangle(source.grown(-0.3 * _radius(source)), _radius(source)))
        tokens.write(Label(source.centre, source.middle, text, size, text_on(ink)))
    cover, sheet = camera.shoot(covers, clear=True), camera.shoot(tokens, clear=True)
    waiting = Image.composite(cover.convert("RGB"), still, cover)
    sprites = [sheet.crop(camera.pixels(flight.source)) for flight in flights]
    paired = any(flight.ink == "partner" for flight in flights)
    for frame in range(count + 1):
        image = waiting.copy()
        for flight, sprite in sorted(zip(flights, sprites, strict=True), key=lambda f: f[0].ink == "partner"):
            # The second operands cross first, so that the two streams do not hide each other on the way.
            start = SECOND_STREAM if paired and flight.ink != "partner" else 0
            share = max(frame / count - start, 0) / (1 - start)
            place = _along(flight, (1 - math.cos(math.pi * share)) / 2)
            image.paste(sprite, camera.pixels(place)[:2], sprite)
        yield image, TRAVEL_MS // count if frame else BEFORE_MS
    yield Image.blend(image, still, 0.5), TRAVEL_MS // count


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
