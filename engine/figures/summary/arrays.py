"""An array of any size in a few lines: in rows and columns, with what there is no room for counted."""

from collections.abc import Collection

import numpy as np

from ..canvas.drawing import Box, Label, text_width
from ..canvas.numbers import fitted, least_width
from ..canvas.scene import PADDING, Patch, Scene

MOST_ROWS = 6
_SIZE = 11
_REST = 130
"""The room for saying how many more values a row has."""


def window(count: int, focus: int, most: int) -> list[int]:
    """The first and the last, and as many as fit round the one in focus."""
    if count <= most:
        return list(range(count))
    start = max(1, min(focus - (most - 2) // 2, count - most + 1))
    return [0, *range(start, start + most - 2), count - 1]


def draw_array(
    scene: Scene, head: np.ndarray, shape: tuple[int, ...], lit: Collection[int], room: Box
) -> Box:
    """`head` is the first of its values, and `lit` are flat indices. Returns the room that it took."""
    values, (rows, columns) = head.ravel().tolist(), shape
    if not values:
        return room._replace(height=26)
    chosen = window(rows, min(lit, default=0) // columns, MOST_ROWS)
    names = text_width(f"row {rows - 1:,}", 10) + 6 if rows > 1 else 0
    room, height = room._replace(x=room.x + names, width=room.width - names), 26 if rows == 1 else 18
    need = max(map(least_width, values[:256])) * _SIZE + PADDING + 2
    numbered = need * columns <= room.width or columns > min(
        room.width / (1 if rows == 1 else 4), len(values)
    )
    count = columns
    if numbered and (need * columns > room.width or columns > len(values)):
        need = max(need, 22)
        count = min(len(values), max(1, int((room.width - _REST) // need)))
    width = min(56.0, room.width / count) if count == columns else need
    left, y = room.centre - width * count / 2 if count == columns else room.x, room.y
    for before, row in zip([-1, *chosen], chosen, strict=False):
        if row > before + 1:
            scene.write(Label(room.centre, y + 3, "…", 10, "muted"))
            y += 12
        indices = range(row * columns, row * columns + count)
        patch = Patch.even(indices, Box(left, y, width * count, height), count)
        texts = [fitted(value, width - PADDING, _SIZE) for value in values[indices.start : indices.stop]]
        scene.paint(
            patch, ["read" if index in lit else "live" for index in indices], texts if numbered else [], _SIZE
        )
        if count < columns:
            tail = Box(patch.bounds.right, y, room.right - patch.bounds.right, height)
            scene.paint(Patch.even(range(1), tail, 1), ["live"], [f"… {columns - count:,} more"], _SIZE)
        scene.write(Label(left - 5, y + height / 2, f"row {row:,}" if rows > 1 else "", 10, "muted", "end"))
        y += height + (not patch.tiles)
    return Box(left, room.y, width * count if count == columns else room.width, y - room.y)
